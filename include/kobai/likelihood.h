/* Maximum likelihood: of any model, with standard errors, and of one Gaussian. For a typed
 * log-likelihood see typed_likelihood.h, and for lines and planes line.h. */
#ifndef KOBAI_LIKELIHOOD_H
#define KOBAI_LIKELIHOOD_H

#include <kobai/minimize.h>

KB_BEGIN_PUBLIC

enum {
    KB_LIKELIHOOD_MAX_PARAMETERS = 1000
};

typedef struct kb_likelihood_options {
    size_t max_iterations;    /* 10000 */
    const char *const *names; /* of the parameters, for messages (NULL: p1, p2, ...) */
    kb_trace trace;           /* each iterate: x, log_likelihood, gradient_norm */
} kb_likelihood_options;

kb_likelihood_options kb_likelihood_defaults(void);

typedef struct kb_likelihood_result {
    kb_status status;
    char message[KB_MESSAGE_SIZE];
    size_t parameters, iterations;
    double log_likelihood;
    /* The inverse of the observed information, which is minus the Hessian, and the roots of its
     * diagonal. They hold for large samples, and are NaN unless the status is KB_OK. */
    kb_matrix covariance;
    double *standard_errors;
    /* The evidence, which has no units: the length of Newton's step, in standard errors. */
    double remaining_step;
} kb_likelihood_result;

/* Climbs from p to a local maximum of the log-likelihood of all the data, which is NaN or −∞ where
 * the parameters make no sense. KB_SINGULAR if the data do not determine them there, or if there is
 * no Hessian, as at a corner. The other outcomes are those of kb_minimize. */
kb_status kb_maximum_likelihood(const kb_objective *log_likelihood, double *p,
                                const kb_likelihood_options *options, kb_likelihood_result *result);

/* Safe after any outcome. */
void kb_likelihood_result_free(kb_likelihood_result *result);

typedef struct kb_gaussian_options {
    const double *weights;    /* a row counts like so many copies of it (NULL: ones) */
    double ddof;              /* the covariance divides by N − ddof; 1 makes it unbiased (0) */
    const char *const *names; /* of the columns, for messages (NULL) */
    kb_trace
        trace; /* one step: "count", "mean" and "scatter", which is Σ w (x − mean)(x − mean)ᵀ */
} kb_gaussian_options;

kb_gaussian_options kb_gaussian_defaults(void);

typedef struct kb_gaussian_result {
    kb_status status;
    char message[KB_MESSAGE_SIZE];
    size_t cols;
    double count, ddof;  /* N is the sum of the weights */
    double *mean;        /* and the standard error of each entry, */
    double *mean_errors; /* which rests on the covariance as it is given here */
    kb_matrix covariance;
    double log_likelihood; /* summed over the rows */
} kb_gaussian_result;

/* The likeliest Gaussian for the rows of X. If they lie in a plane, the likelihood has no maximum:
 * the outcome is KB_SINGULAR, with the mean, the covariance and a message that names the columns.
 */
kb_status kb_gaussian_fit(kb_const_matrix X, const kb_gaussian_options *options,
                          kb_gaussian_result *result);

/* Safe after any outcome. */
void kb_gaussian_result_free(kb_gaussian_result *result);

KB_END_PUBLIC
#endif
