/* A pass over the data: the E step, fused with the sums that the M step needs, so that the
 * responsibilities are never stored. */
#ifndef KB_STATS_MIXTURE_PASS_H
#define KB_STATS_MIXTURE_PASS_H

#include <kobai/mixture.h>

#include "stats/mixture/pass_kernels.h"

#define KB_LOWEST_CUTOFF (-700.0) /* above the subnormal numbers */

typedef struct kb_mixture_pass {
    kb_mixture_rows rows; /* may be changed between passes, for others with as many columns */
    kb_gaussians g;
    double *moments; /* of each component, after kb_mixture_sum */
    size_t threads, share;
    double *shares; /* each thread's moments and block: `share` doubles */
    double *likelihoods;
    uint32_t *gaps;
    void *memory;
} kb_mixture_pass;

/* A measure of a pass's time, in units of very roughly 0.05 ns. */
static inline double kb_pass_work(const kb_gaussians *g, size_t rows)
{
    return (double)rows * (double)g->k * (double)(16 + g->area);
}

/* False without memory. Release pass->memory with kb_free. */
bool kb_mixture_pass_begin(kb_mixture_pass *pass, kb_mixture_rows rows, size_t k, bool diagonal);

/* Takes on these components, in standardised units, with the moments' centres at the means.
 * Returns k, or the first component with a negative weight or an indefinite covariance. */
size_t kb_mixture_pass_set(kb_mixture_pass *pass, const double *weights, const double *means,
                           const double *covariances, bool tied);

/* The log-likelihood of the standardised rows. */
double kb_mixture_sum(kb_mixture_pass *pass, bool with_moments);

/* The same, with the outputs for each row. */
double kb_mixture_judge(kb_mixture_pass *pass, kb_mixture_outputs outputs);

#endif
