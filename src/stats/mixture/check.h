/* The checks of a mixture that a user gives. */
#ifndef KB_STATS_MIXTURE_CHECK_H
#define KB_STATS_MIXTURE_CHECK_H

#include <kobai/mixture.h>

/* That it has d dimensions, finite numbers, weights with a positive sum, and symmetric covariances,
 * as far as it has weights and covariances. Their definiteness is left to the factorisation. */
kb_status kb_check_mixture(const kb_mixture *mixture, size_t d, char *message);

kb_status kb_check_components(size_t k, char *message);
kb_status kb_refuse_indefinite(size_t component, char *message);

#endif
