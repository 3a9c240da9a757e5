/* Split a row's entries into the observed, o, and the missing, m, and let P = Σ⁻¹. Given z_o, the
 * rest is normal with covariance P_mm⁻¹ and mean
 *
 *     μ_m − P_mm⁻¹ P_mo (z_o − μ_o),
 *
 * and the density of z_o is that of the row so completed over the height of that normal's peak. So
 * each component in turn fills the gaps, and the kernels for complete rows do the rest. Rows with
 * equally many gaps share a vector, wherever their gaps are. */
#include "stats/mixture/gap_kernels.h"

#include "core/memory.h"
#include "core/simd_math.h"
#include "stats/mixture/pick.h"

enum {
    PITCH = KB_MIXTURE_PITCH
};

/* Lanes past `count` repeat the last row. */
typedef struct group {
    size_t m, count;
    uint32_t rows[KB_LANES];
    const uint32_t *gaps; /* the a-th gap of each row is at a KB_LANES + lane */
} group;

typedef struct grouping {
    size_t count;
    group groups[KB_MIXTURE_BLOCK];
} grouping;

/* Lists the columns of a group's gaps, and returns the end of the list. */
static uint32_t *close_group(group *set, const kb_mixture_block *block, uint32_t *gaps)
{
    set->gaps = gaps;
    for (size_t lane = 0; lane < KB_LANES; lane++) {
        const double *z =
            block->Z + (set->rows[lane] = set->rows[kb_min_size(lane, set->count - 1)]);
        for (size_t j = 0, a = 0; a < set->m; j++) {
            gaps[a * KB_LANES + lane] = (uint32_t)j;
            a += isnan(z[j * PITCH]) != 0;
        }
    }
    return gaps + set->m * KB_LANES;
}

static void find_groups(size_t d, const kb_mixture_block *block, grouping *all)
{
    double *tally = block->totals;
    for (size_t i = 0; i < block->count; i += KB_LANES) {
        kb_vec gaps = {0}, zero = {0};
        for (size_t j = 0; j < d; j++)
            gaps += kb_select(kb_vabs(kb_load(block->Z + j * PITCH + i)) >= 0, zero, kb_splat(1));
        kb_store(tally + i, gaps);
    }
    uint32_t *latest = memset(block->gaps, 0, (d + 1) * sizeof *latest); /* group, from 1, by m */
    all->count = 0;
    for (size_t i = 0; i < block->count; i++) {
        size_t m = (size_t)tally[i];
        if (m == 0)
            continue;
        if (latest[m] == 0 || all->groups[latest[m] - 1].count == KB_LANES) {
            all->groups[all->count++] = (group){.m = m};
            latest[m] = (uint32_t)all->count;
        }
        group *set = all->groups + latest[m] - 1;
        set->rows[set->count++] = (uint32_t)i;
    }
    uint32_t *gaps = block->gaps;
    for (size_t s = 0; s < all->count; s++)
        gaps = close_group(all->groups + s, block, gaps);
}

/* In each lane, A = LDLᵀ: the lower triangle of A becomes L, and `pivots` D. */
static void factorise(size_t m, kb_vec *A, kb_vec *pivots)
{
    for (size_t p = 0; p < m; p++) {
        kb_vec reciprocal = 1 / (pivots[p] = A[p * m + p]);
        for (size_t a = m - 1; a > p; a--) {
            kb_vec factor = A[a * m + p] * reciprocal;
            for (size_t b = p + 1; b <= a; b++)
                A[a * m + b] -= factor * A[b * m + p];
            A[a * m + p] = factor;
        }
    }
}

/* x becomes A⁻¹x. */
static void solve(size_t m, const kb_vec *L, const kb_vec *pivots, kb_vec *x)
{
    for (size_t a = 0; a < m; a++)
        for (size_t b = 0; b < a; b++)
            x[a] -= L[a * m + b] * x[b];
    for (size_t a = m; a-- > 0;) {
        x[a] /= pivots[a];
        for (size_t b = a + 1; b < m; b++)
            x[a] -= L[b * m + a] * x[b];
    }
}

/* Moves the gaps from μ_m to their conditional mean, and leaves the factors of P_mm. */
static void regress(const kb_gaussians *one, const group *set, double *Z, kb_vec *L, kb_vec *pivots)
{
    size_t m = set->m, d = one->d;
    kb_vec *pull = pivots + d; /* P_mo (z_o − μ_o) */
    for (size_t a = 0; a < m; a++) {
        const uint32_t *gap = set->gaps + a * KB_LANES;
        for (size_t b = 0; b <= a; b++) {
            uint32_t places[KB_LANES];
            for (size_t lane = 0; lane < KB_LANES; lane++)
                places[lane] = gap[lane] * (uint32_t)d + set->gaps[b * KB_LANES + lane];
            L[a * m + b] = kb_pick(one->precisions, places);
        }
        pull[a] = kb_splat(0);
    }
    for (size_t j = 0; j < d; j++) {
        kb_vec e = kb_pick(Z + j * PITCH, set->rows) - one->means[j];
        for (size_t a = 0; a < m; a++)
            pull[a] += kb_pick(one->precisions + j * d, set->gaps + a * KB_LANES) * e;
    }
    factorise(m, L, pivots);
    solve(m, L, pivots, pull);
    for (size_t a = 0; a < m; a++)
        for (size_t lane = 0; lane < set->count; lane++)
            Z[(size_t)set->gaps[a * KB_LANES + lane] * PITCH + set->rows[lane]] -= pull[a][lane];
}

/* Fills a group's gaps as one component expects them. Returns the scratch: the pivots of P_mm, from
 * entry d a spare list, and from entry 2d its factor L, unless it is diagonal. */
static kb_vec *complete(const kb_gaussians *one, const group *set, const kb_mixture_block *block)
{
    kb_vec *pivots = (kb_vec *)block->scratch;
    for (size_t a = 0; a < set->m; a++) {
        const uint32_t *gap = set->gaps + a * KB_LANES;
        for (size_t lane = 0; lane < set->count; lane++)
            block->Z[(size_t)gap[lane] * PITCH + set->rows[lane]] = one->means[gap[lane]];
        if (one->diagonal)
            pivots[a] = kb_pick(one->W, gap) * kb_pick(one->W, gap);
    }
    if (!one->diagonal)
        regress(one, set, block->Z, pivots + 2 * one->d, pivots);
    return pivots;
}

/* The one list of R becomes log πN(z_o | μ_o, Σ_oo). */
static void log_joint(const kb_gaussians *one, const grouping *all, const kb_mixture_block *block)
{
    double log_peaks[KB_MIXTURE_BLOCK] = {0};
    for (const group *set = all->groups; set < all->groups + all->count; set++) {
        const kb_vec *pivots = complete(one, set, block);
        kb_vec sum = {0};
        for (size_t a = 0; a < set->m; a++)
            sum += KB_SLEEF(log, u35)(pivots[a] * (0.5 / M_PI));
        for (size_t lane = 0; lane < set->count; lane++)
            log_peaks[set->rows[lane]] = 0.5 * sum[lane];
    }
    KB_KERNELS(kb_mixture_kernels)->log_joint((kb_const_matrix){0}, one, block);
    for (size_t i = 0; i < block->count; i += KB_LANES)
        kb_store(block->R + i, kb_load(block->R + i) - kb_load(log_peaks + i));
}

/* The completed rows join the moments, and so does the covariance of their gaps. */
static void accumulate(const kb_gaussians *one, const grouping *all, const kb_mixture_block *block,
                       double *moments)
{
    size_t d = one->d;
    double *second = moments + 1 + d;
    for (const group *set = all->groups; set < all->groups + all->count; set++) {
        kb_vec r = kb_pick(block->R, set->rows);
        kb_vec *pivots = complete(one, set, block), *share = pivots + d;
        for (size_t a = 0; a < set->m; a++) {
            if (one->diagonal) {
                share[a] = r / pivots[a];
            } else {
                memset(share, 0, set->m * sizeof *share);
                share[a] = r;
                solve(set->m, pivots + 2 * d, pivots, share);
            }
            for (size_t b = a; b < (one->diagonal ? a + 1 : set->m); b++) {
                const uint32_t *row = set->gaps + a * KB_LANES, *column = set->gaps + b * KB_LANES;
                for (size_t lane = 0; lane < set->count; lane++)
                    second[(one->diagonal ? 0 : row[lane] * d) + column[lane]] += share[b][lane];
            }
        }
    }
    KB_KERNELS(kb_mixture_kernels)->accumulate(one, block, moments);
}

/* Component c as a mixture of its own. */
static kb_gaussians component(const kb_gaussians *g, size_t c)
{
    kb_gaussians one = *g;
    one.k = 1;
    one.W += c * g->area;
    one.shifts += c * g->d;
    one.log_factors += c;
    one.means += c * g->d;
    one.precisions += c * g->area;
    one.centres += c * g->d;
    return one;
}

static double weigh(const kb_mixture_rows *rows, const kb_gaussians *g,
                    const kb_mixture_block *block, bool each_row, double *moments)
{
    const kb_mixture_kernels *kernels = KB_KERNELS(kb_mixture_kernels);
    grouping all;
    kernels->load(rows, block);
    find_groups(g->d, block, &all);
    kb_mixture_block own = *block;
    for (size_t c = 0; c < g->k; c++, own.R += PITCH) {
        kb_gaussians one = component(g, c);
        log_joint(&one, &all, &own);
    }
    for (size_t i = 0; i < block->count; i += KB_LANES) {
        kb_vec largest = kb_load(block->R + i);
        for (size_t c = 1; c < g->k; c++)
            largest = kb_vmax(largest, kb_load(block->R + c * PITCH + i));
        kb_store(block->log_densities + i, largest);
    }
    double L = kernels->share_out(g, block, each_row);
    own.R = block->R;
    for (size_t c = 0; moments && c < g->k; c++, own.R += PITCH) {
        kb_gaussians one = component(g, c);
        accumulate(&one, &all, &own, moments + c * kb_moments_size(g));
    }
    return L;
}

KB_DEFINE_KERNELS(kb_gap_kernels) = {weigh};
