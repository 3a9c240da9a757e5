/* The E step on a block of rows that stays in the cache. A vector's lanes are rows. */
#ifndef KB_STATS_MIXTURE_PASS_KERNELS_H
#define KB_STATS_MIXTURE_PASS_KERNELS_H

#include <kobai/matrix.h>

#include "core/dispatch.h"

#include <stdint.h>

enum {
    KB_MIXTURE_BLOCK = 256,
    KB_MIXTURE_PITCH = KB_MIXTURE_BLOCK + 8, /* keeps a block's columns in different cache sets */
};

/* The data. All work is done on z = (x − origin) scale, which is of order 1 in any units. */
typedef struct kb_mixture_rows {
    kb_const_matrix X;
    const double *weights; /* or NULL */
    bool missing;          /* whether there may be NaN */
    const double *origin, *scale;
} kb_mixture_rows;

/* The components, ready for log πN(z | μ, Σ) = log_factor − ½|Wz + shift|², where WᵀW = Σ⁻¹. */
typedef struct kb_gaussians {
    size_t k, d;
    bool diagonal;
    size_t area;    /* the numbers in a covariance, a W or a precision: d if diagonal, or d² */
    double *W;      /* k lower triangles */
    double *shifts; /* k × d: −Wμ */
    double *log_factors; /* k */
    double *means;       /* k × d */
    double *precisions;  /* Σ⁻¹, if values are missing; or NULL */
    double *centres;     /* k × d: where moments are taken, near the means to come */
    double cutoff;       /* a responsibility below e^cutoff of the row's largest is 0 */
} kb_gaussians;

/* A component's moments are Σr, then Σrc, then the upper triangle or the diagonal of Σrccᵀ, where r
 * is a row's responsibility times its weight, and c = z − centre. */
static inline size_t kb_moments_size(const kb_gaussians *g)
{
    return 1 + g->d + g->area;
}

/* Rows from `first`. Each list has KB_MIXTURE_PITCH numbers. */
typedef struct kb_mixture_block {
    size_t first, count;
    double *Z;             /* d lists */
    double *w;             /* the weight; 0 past the count */
    double *R;             /* k lists */
    double *log_densities; /* one list */
    double *totals;        /* one list of scratch */
    double *scratch;       /* d lists */
    uint32_t *gaps;        /* scratch, if values are missing */
} kb_mixture_block;

typedef struct kb_mixture_kernels {
    /* Sets Z and w. */
    void (*load)(const kb_mixture_rows *rows, const kb_mixture_block *block);
    /* R becomes log πN(z | μ, Σ), and `log_densities` the largest of these for each row. Meanwhile
     * the next block of X is fetched. */
    void (*log_joint)(kb_const_matrix X, const kb_gaussians *g, const kb_mixture_block *block);
    /* Turns R into the responsibilities times the weights, and returns the log-likelihood. With
     * `each_row`, which weights other than 0 and 1 need, it also sets the log densities. */
    double (*share_out)(const kb_gaussians *g, const kb_mixture_block *block, bool each_row);
    /* Adds the rows to the moments of each component. */
    void (*accumulate)(const kb_gaussians *g, const kb_mixture_block *block, double *moments);
} kb_mixture_kernels;
KB_DECLARE_KERNELS(kb_mixture_kernels);

#endif
