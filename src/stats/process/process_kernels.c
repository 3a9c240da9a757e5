#include "stats/process/kernels.h"

#include "core/memory.h"
#include "core/simd_math.h"

KB_INLINE kb_vec squared_distances(kb_const_matrix U, size_t i, size_t lanes, kb_gp_point z)
{
    kb_vec rr = {0};
    for (size_t j = 0; j < U.rows; j++) {
        kb_vec difference = kb_load_first(&KB_AT(U, j, i), lanes) - z.u[j * z.stride];
        rr += difference * difference;
    }
    return rr;
}

/* C(r), or its slope −C′(r)/r. What is below e⁻¹⁰⁰ becomes 0, since subnormal products would slow
 * the factorisation. */
KB_INLINE kb_vec correlation(kb_gp_kernel kernel, kb_vec rr, bool slope)
{
    kb_vec a = kernel == KB_GP_GAUSSIAN ? rr / 2 : kb_vsqrt(5 * rr);
    kb_vec c = KB_SLEEF(exp, u10)(-a);
    if (kernel == KB_GP_MATERN)
        c *= slope ? (5.0 / 3) * (1 + a) : 1 + a + a * a * (1.0 / 3);
    return kb_select(a < 100, c, kb_splat(0));
}

static void covariances(kb_gp_kernel kernel, kb_const_matrix U, kb_gp_point z, double variance,
                        double *k)
{
    for (size_t i = 0; i < U.cols; i += KB_LANES) {
        size_t lanes = kb_min_size(KB_LANES, U.cols - i);
        kb_vec c = correlation(kernel, squared_distances(U, i, lanes, z), false);
        kb_store_first(k + i, variance * c, lanes);
    }
}

/* ∂C/∂log lengthⱼ = −C′(r)/r (uⱼ − zⱼ)² */
static void add_slopes(kb_gp_kernel kernel, kb_const_matrix U, kb_gp_point z, double *w,
                       double *sums)
{
    for (size_t i = 0; i < U.cols; i += KB_LANES) {
        size_t lanes = kb_min_size(KB_LANES, U.cols - i);
        kb_vec slope = correlation(kernel, squared_distances(U, i, lanes, z), true);
        kb_store_first(w + i, kb_load_first(w + i, lanes) * slope, lanes);
    }
    for (size_t j = 0; j < U.rows; j++) {
        kb_vec sum = {0};
        for (size_t i = 0; i < U.cols; i += KB_LANES) {
            size_t lanes = kb_min_size(KB_LANES, U.cols - i);
            kb_vec difference = kb_load_first(&KB_AT(U, j, i), lanes) - z.u[j * z.stride];
            sum += kb_load_first(w + i, lanes) * difference * difference;
        }
        sums[j] += kb_lane_sum(sum);
    }
}

KB_DEFINE_KERNELS(kb_gp_kernels) = {.covariances = covariances, .add_slopes = add_slopes};
