/* Expectation-maximisation for any model: you give the two steps. Gaussian mixtures are in
 * mixture.h. */
#ifndef KOBAI_EM_H
#define KOBAI_EM_H

#include <kobai/trace.h>

KB_BEGIN_PUBLIC

typedef struct kb_em_problem {
    size_t n; /* parameters */
    /* The E step keeps in `user` what is expected of the hidden data, given theta. It returns the
     * log-likelihood of the observed data, or NaN if theta is not allowed. */
    double (*expect)(const double *theta, void *user);
    /* The M step overwrites theta with the best parameters for the last E step's expectations. */
    void (*maximize)(double *theta, void *user);
    void *user;
} kb_em_problem;

/* Step records hold "theta", "log_likelihood" and "gain", and with `accelerate` also "kind". */
typedef struct kb_em_options {
    size_t max_iterations; /* (10000) */
    double tolerance;      /* on the result's `remaining` (1e-9) */
    /* From the 20th step on, extrapolate by Anderson's method wherever that does not lower the
     * likelihood. A jump counts as an iteration. (false) */
    bool accelerate;
    kb_trace trace;
} kb_em_options;

kb_em_options kb_em_defaults(void);

typedef struct kb_em_result {
    kb_status status;
    char message[KB_MESSAGE_SIZE];
    size_t iterations;
    double log_likelihood;
    /* The evidence. EM's steps shrink by a steady factor, the rate, so the way that is left is the
     * last step times rate / (1 − rate). Each parameter is measured against the largest size that
     * it has had. Both are NaN while the steps do not shrink. */
    double rate, remaining;
} kb_em_result;

/* `theta` holds the start and receives the answer. EM cannot lower the likelihood, so if it falls
 * by more than rounding, a step is wrong: the status is KB_DIVERGED, and theta the point before. */
kb_status kb_em(const kb_em_problem *problem, double *theta, const kb_em_options *options,
                kb_em_result *result);

KB_END_PUBLIC
#endif
