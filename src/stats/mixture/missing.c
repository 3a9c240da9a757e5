/* The E step for rows with gaps. Split a row's entries into the observed, o, and the missing, m,
 * and let P = Σ⁻¹. Given z_o, the rest is normal with covariance P_mm⁻¹ and mean
 *
 *     μ_m − P_mm⁻¹ P_mo (z_o − μ_o),
 *
 * and the density of z_o is that of the row so completed over the height of that normal's peak.
 * Only P_mm is factorised, so a row with few gaps costs little more than a complete one. */
#include "stats/mixture/pass.h"

#include "core/memory.h"
#include "core/order.h"
#include "core/vector.h"
#include "linalg/dense.h"

#include <math.h>

typedef struct gappy_row {
    const kb_gaussians *g;
    size_t m;
    size_t *gaps;  /* the m columns */
    double *z;     /* d, with NaN */
    double *y, *u; /* d each, of scratch */
    double *R;     /* the Cholesky factor of P_mm */
    double *E;     /* k × d: the completed row less each mean */
} gappy_row;

size_t kb_mixture_gap_scratch(const kb_gaussians *g)
{
    return (3 + g->k) * g->d + g->area;
}

static bool factorise_gaps(const gappy_row *row, size_t c)
{
    size_t m = row->m, d = row->g->d;
    const double *P = row->g->precisions + c * d * d;
    for (size_t a = 0; a < m; a++)
        for (size_t b = a; b < m; b++)
            row->R[a * m + b] = P[row->gaps[a] * d + row->gaps[b]];
    return kb_cholesky_in_place(kb_matrix_of(row->R, m, m)) == m;
}

/* Completes the row for component c, and returns log πN(z_o | μ_o, Σ_oo). */
static double log_joint(const gappy_row *row, size_t c)
{
    const kb_gaussians *g = row->g;
    size_t m = row->m, d = g->d;
    const double *W = g->W + c * g->area, *mean = g->means + c * d;
    double *e = row->E + c * d, log_peak = -0.5 * (double)m * KB_LOG_2PI;
    for (size_t j = 0; j < d; j++)
        e[j] = isnan(row->z[j]) ? 0 : row->z[j] - mean[j];
    if (g->diagonal) {
        for (size_t a = 0; a < m; a++)
            log_peak += log(W[row->gaps[a]]);
        for (size_t j = 0; j < d; j++)
            row->y[j] = W[j] * e[j];
    } else {
        if (!factorise_gaps(row, c))
            return NAN;
        for (size_t a = 0; a < m; a++) {
            row->u[a] = -kb_dot(d, g->precisions + (c * d + row->gaps[a]) * d, e);
            log_peak += log(row->R[a * m + a]);
        }
        kb_solve_cholesky(kb_view(row->R, m, m), row->u);
        for (size_t a = 0; a < m; a++)
            e[row->gaps[a]] = row->u[a];
        kb_matvec(kb_view(W, d, d), e, row->y);
    }
    return g->log_factors[c] - 0.5 * kb_dot(d, row->y, row->y) - log_peak;
}

/* The covariance of the gaps, times r, joins the second moments. */
static void add_uncertainty(const gappy_row *row, size_t c, double r, double *second)
{
    size_t m = row->m, d = row->g->d;
    if (row->g->diagonal) {
        const double *W = row->g->W + c * d;
        for (const size_t *j = row->gaps; j < row->gaps + m; j++)
            second[*j] += r / (W[*j] * W[*j]);
        return;
    }
    factorise_gaps(row, c);
    for (size_t a = 0; a < m; a++) {
        for (size_t b = 0; b < m; b++)
            row->u[b] = a == b ? r : 0;
        kb_solve_cholesky(kb_view(row->R, m, m), row->u);
        for (size_t b = a; b < m; b++)
            second[row->gaps[a] * d + row->gaps[b]] += row->u[b];
    }
}

static void add_moments(const gappy_row *row, size_t c, double r, double *moments)
{
    const kb_gaussians *g = row->g;
    size_t d = g->d;
    double *e = row->E + c * d, *first = moments + 1, *second = first + d;
    for (size_t j = 0; j < d; j++)
        e[j] += g->means[c * d + j] - g->centres[c * d + j];
    moments[0] += r;
    for (size_t a = 0; a < d; a++) {
        double weighted = r * e[a];
        first[a] += weighted;
        if (g->diagonal)
            second[a] += weighted * e[a];
        else
            for (size_t b = a; b < d; b++)
                second[a * d + b] += weighted * e[b];
    }
    add_uncertainty(row, c, r, second);
}

/* Sets the row's responsibilities, KB_MIXTURE_PITCH apart, and returns its log density. */
static double weigh(const gappy_row *row, double weight, double *r, double *moments)
{
    const kb_gaussians *g = row->g;
    size_t pitch = KB_MIXTURE_PITCH;
    double largest = -INFINITY, total = 0;
    for (size_t c = 0; c < g->k; c++)
        largest = kb_larger(r[c * pitch] = log_joint(row, c), largest);
    for (size_t c = 0; c < g->k; c++) {
        double gap = r[c * pitch] - largest;
        total += r[c * pitch] = gap <= g->cutoff ? 0 : exp(gap);
    }
    for (size_t c = 0; c < g->k; c++) {
        r[c * pitch] *= weight / total;
        if (moments && r[c * pitch] > 0)
            add_moments(row, c, r[c * pitch], moments + c * kb_moments_size(g));
    }
    return largest + log(total);
}

double kb_mixture_weigh_gaps(const kb_mixture_rows *rows, const kb_gaussians *g,
                             const kb_mixture_block *block, double *moments)
{
    size_t d = g->d;
    double *scratch = block->scratch, L = 0;
    gappy_row row = {g,
                     .gaps = block->columns,
                     .z = scratch,
                     .y = scratch + d,
                     .u = scratch + 2 * d,
                     .R = scratch + 3 * d,
                     .E = scratch + 3 * d + g->area};
    for (size_t i = 0; i < block->count; i++) {
        double weight = rows->weights ? rows->weights[block->first + i] : 1;
        if (block->w[i] > 0 || weight == 0)
            continue;
        row.m = 0;
        for (size_t j = 0; j < d; j++) {
            row.z[j] = (KB_AT(rows->X, block->first + i, j) - rows->origin[j]) * rows->scale[j];
            if (isnan(row.z[j]))
                row.gaps[row.m++] = j;
        }
        block->log_densities[i] = weigh(&row, weight, block->R + i, moments);
        L += weight * block->log_densities[i];
    }
    return L;
}
