/* The covariance of an estimate, from the curvature of the log-likelihood at its maximum. */
#ifndef KB_STATS_LIKELIHOOD_INFORMATION_H
#define KB_STATS_LIKELIHOOD_INFORMATION_H

#include <kobai/likelihood.h>

/* Fills the result's covariance, standard errors and remaining step, or gives KB_SINGULAR and
 * leaves them alone. The result has the log-likelihood at p. */
kb_status kb_invert_information(const kb_objective *log_likelihood, const double *p,
                                const char *const *names, kb_likelihood_result *result);

#endif
