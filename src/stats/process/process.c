/* With K = signal² C + noise² I and α = K⁻¹(y − mean):
 *
 *     log L      = −(y − mean)ᵀα/2 − log det K/2 − n log(2π)/2
 *     ∂log L/∂θ  = tr((ααᵀ − K⁻¹) ∂K/∂θ)/2
 *     f(x) has the mean kᵀα and the variance signal² − kᵀK⁻¹k, where kᵢ = signal² C(x, xᵢ). */
#include "stats/process/process.h"

#include "core/memory.h"
#include "core/order.h"
#include "core/vector.h"
#include "linalg/checks.h"
#include "linalg/dense.h"
#include "stats/process/kernels.h"

#include <math.h>

enum {
    BLOCK = 96 /* columns of a triangular solve */
};

static const double jitter = 1e-10;

static kb_gp_point point_of(const kb_gp *p, size_t i)
{
    return (kb_gp_point){p->U.data + i, p->U.stride};
}

static kb_const_matrix points_from(const kb_gp *p, size_t i)
{
    return kb_const(kb_block(p->U, 0, i, p->d, p->n - i));
}

/* The mean of greatest likelihood is 1ᵀK⁻¹y / 1ᵀK⁻¹1. On entry alpha holds R⁻ᵀy. */
static void take_out_mean(kb_gp *p)
{
    double *ones = p->spare;
    kb_fill(kb_matrix_of(ones, 1, p->n), 1);
    kb_solve_upper_transposed(kb_const(p->R), ones);
    if (!p->mean_known)
        p->mean = kb_dot(p->n, ones, p->alpha) / kb_dot(p->n, ones, ones);
    kb_axpy(p->n, -p->mean, ones, p->alpha);
}

double kb_gp_condition(kb_gp *p)
{
    size_t n = p->n;
    double signal = p->theta[KB_GP_SIGNAL], noise = p->theta[KB_GP_NOISE];
    for (size_t j = 0; j < p->d; j++)
        kb_scale(n, 1 / p->theta[KB_GP_LENGTHS + j], &KB_AT(p->X, j, 0), &KB_AT(p->U, j, 0));
    for (size_t i = 0; i < n; i++) {
        KB_KERNELS(kb_gp_kernels)
            ->covariances(p->kernel, points_from(p, i), point_of(p, i), signal * signal,
                          &KB_AT(p->R, i, i));
        KB_AT(p->R, i, i) += noise * noise + jitter * signal * signal;
        p->alpha[i] = p->y[i];
    }
    if (kb_cholesky_in_place(p->R) < n)
        return NAN;

    kb_solve_upper_transposed(kb_const(p->R), p->alpha);
    take_out_mean(p);
    double log_likelihood = -(kb_dot(n, p->alpha, p->alpha) + (double)n * log(2 * M_PI)) / 2;
    for (size_t i = 0; i < n; i++)
        log_likelihood -= log(KB_AT(p->R, i, i));
    kb_solve_upper(kb_const(p->R), p->alpha);
    return log_likelihood;
}

/* K⁻¹ = VᵀV with V = R⁻ᵀ. Going by blocks skips the zeros above V's diagonal. */
void kb_gp_invert(const kb_gp *p, kb_matrix V, kb_matrix W)
{
    size_t n = p->n;
    kb_fill(V, 0);
    for (size_t i = 0; i < n; i++)
        KB_AT(V, i, i) = 1;
    for (size_t j = 0; j < n; j += BLOCK)
        kb_solve_triangle(kb_const(kb_block(p->R, j, j, n - j, n - j)), KB_UPPER_TRANSPOSED,
                          kb_block(V, j, j, n - j, kb_min_size(BLOCK, n - j)));
    kb_fill(W, 0);
    for (size_t i = 0; i < n; i += BLOCK) {
        size_t end = kb_min_size(i + BLOCK, n);
        kb_subtract_gram(kb_const(kb_block(V, i, 0, end - i, end)), kb_block(W, 0, 0, end, end));
    }
}

void kb_gp_gradient(kb_gp *p, kb_const_matrix W, double *gradient)
{
    size_t n = p->n;
    double signal = p->theta[KB_GP_SIGNAL], noise = p->theta[KB_GP_NOISE];
    double *by_lengths = gradient + KB_GP_LENGTHS, *w = p->spare, trace = 0, misfit = 0;
    kb_fill(kb_matrix_of(by_lengths, 1, p->d), 0);
    for (size_t i = 0; i < n; i++) { /* w is row i of ααᵀ − K⁻¹, from the diagonal on */
        kb_scale(n - i, p->alpha[i], p->alpha + i, w);
        kb_axpy(n - i, 1, &KB_AT(W, i, i), w);
        trace += w[0];
        misfit += (p->y[i] - p->mean) * p->alpha[i];
        KB_KERNELS(kb_gp_kernels)
            ->add_slopes(p->kernel, points_from(p, i), point_of(p, i), w, by_lengths);
    }
    kb_scale(p->d, signal * signal, by_lengths, by_lengths);
    gradient[KB_GP_NOISE] = noise * noise * trace;
    /* Scaling signal and noise alike scales K, so their derivatives add up to tr((ααᵀ − K⁻¹)K). */
    gradient[KB_GP_SIGNAL] = misfit - (double)n - gradient[KB_GP_NOISE];
}

/* Z is d × m and K is n × m, for the m rows of X. */
static void predict_block(const kb_gp *p, kb_const_matrix X, kb_matrix Z, kb_matrix K,
                          double *means, double *deviations)
{
    size_t m = X.rows;
    double variance = p->theta[KB_GP_SIGNAL] * p->theta[KB_GP_SIGNAL];
    for (size_t j = 0; j < p->d; j++)
        for (size_t c = 0; c < m; c++)
            KB_AT(Z, j, c) = (KB_AT(X, c, j) - p->origin[j]) / p->lengths[j];
    for (size_t i = 0; i < p->n; i++)
        KB_KERNELS(kb_gp_kernels)
            ->covariances(p->kernel, kb_const(Z), point_of(p, i), variance, &KB_AT(K, i, 0));
    kb_matvec_transposed(kb_const(K), p->alpha, means);
    for (size_t c = 0; c < m; c++)
        means[c] = p->centre + p->spread * (p->mean + means[c]);
    if (!deviations)
        return;

    kb_solve_triangle(kb_const(p->R), KB_UPPER_TRANSPOSED, K);
    kb_fill(kb_matrix_of(deviations, 1, m), variance);
    for (size_t i = 0; i < p->n; i++)
        for (size_t c = 0; c < m; c++)
            deviations[c] -= KB_AT(K, i, c) * KB_AT(K, i, c);
    for (size_t c = 0; c < m; c++)
        deviations[c] = p->spread * sqrt(kb_larger(deviations[c], 0));
}

kb_status kb_gp_predict(const kb_gp *process, kb_const_matrix X, double *means, double *deviations,
                        kb_error *error)
{
    char *message = KB_MESSAGE_OF(error);
    if (!process || (!means && X.rows > 0))
        return kb_fail(message, KB_BAD_INPUT, "the process or the output is NULL");
    KB_TRY(kb_check_shape("X", X, X.rows, process->d, message));
    KB_TRY(kb_check_finite("X", X, message));
    size_t n = process->n, d = process->d, width = kb_min_size(BLOCK, X.rows);
    double *Z, *K;
    void *block = KB_ALLOC_PARTS(KB_PART(Z, d * width), KB_PART(K, n * width));
    if (!block)
        return kb_no_memory(message);
    for (size_t first = 0; first < X.rows; first += width) {
        size_t m = kb_min_size(width, X.rows - first);
        predict_block(process, kb_const_block(X, first, 0, m, d), kb_matrix_of(Z, d, m),
                      kb_matrix_of(K, n, m), means + first, deviations ? deviations + first : NULL);
    }
    kb_free(block);
    return KB_OK;
}
