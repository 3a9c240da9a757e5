/* A divergence is summed from terms that are never negative, so nothing cancels between them.
 * Within a term the cancellation is done by hand, through log((1 + s)/(1 − s)) = 2 atanh s. */
#ifndef KB_STATS_DIVERGENCE_TERMS_H
#define KB_STATS_DIVERGENCE_TERMS_H

#include <kobai/divergence.h>

#include "core/dispatch.h"

#include <math.h>

static inline kb_divergence_result kb_no_divergence(void)
{
    return (kb_divergence_result){KB_OK, "", NAN, NAN, NAN, NAN, NAN, NAN};
}

typedef struct kb_counts {
    const double *counts;
    double total;
    size_t mode;
    double log_mode; /* log(1 − the others' share), which rounding would spoil near certainty */
} kb_counts;

typedef struct kb_divergence_sums {
    double entropy, cross_entropy;
    double divergence, reverse; /* Σ (p log(p/q) − p + q), and the same with p and q exchanged */
    double excess;              /* Σ (p − q) */
} kb_divergence_sums;

typedef struct kb_divergence_kernels {
    /* Over the outcomes first <= i < end. */
    kb_divergence_sums (*outcomes)(const kb_counts *p, const kb_counts *q, size_t first,
                                   size_t end);
    /* Σ (x − log(1 + x)), for |x| <= 0.4 */
    double (*log_defects)(size_t n, const double *x);
} kb_divergence_kernels;
KB_DECLARE_KERNELS(kb_divergence_kernels);

#endif
