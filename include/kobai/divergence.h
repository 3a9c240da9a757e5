/* Entropy, cross-entropy and the Kullback-Leibler divergence, in nats. Divide by log 2 for bits. */
#ifndef KOBAI_DIVERGENCE_H
#define KOBAI_DIVERGENCE_H

#include <kobai/matrix.h>
#include <kobai/trace.h>

KB_BEGIN_PUBLIC

/* Without q, all that needs it is NaN. The divergence is not found as cross_entropy − entropy, so
 * it keeps its digits when p and q are nearly equal, and is never negative. */
typedef struct kb_divergence_result {
    kb_status status;
    char message[KB_MESSAGE_SIZE]; /* with KB_OK, says why the divergence is infinite if it is */
    double entropy;                /* H(p) = −Σ p log p */
    double cross_entropy;          /* H(p, q) = −Σ p log q */
    double divergence;             /* KL(p ‖ q) = Σ p log(p/q) */
    double reverse_divergence;     /* KL(q ‖ p) */
    double p_total, q_total;       /* by which discrete p and q were divided; NaN for Gaussians */
} kb_divergence_result;

/* A step is an outcome, counted from 1. Its record holds "p" and "entropy", and with q also "q",
 * "cross_entropy" and "divergence": the terms of the sums above. */
typedef struct kb_divergence_options {
    kb_trace trace;
} kb_divergence_options;

/* p and q are probabilities or counts of n outcomes, and each is divided by its sum. q may be NULL.
 * An outcome with p = 0 adds nothing, and one with p > 0 = q makes the divergence infinite. */
kb_status kb_divergence(const double *p, const double *q, size_t n,
                        const kb_divergence_options *options, kb_divergence_result *result);

typedef struct kb_gaussian {
    const double *mean;         /* NULL: 0 */
    kb_const_matrix covariance; /* symmetric and positive definite */
} kb_gaussian;

/* The same for densities, whose entropy may be negative. q may be NULL. */
kb_status kb_gaussian_divergence(const kb_gaussian *p, const kb_gaussian *q,
                                 kb_divergence_result *result);

KB_END_PUBLIC
#endif
