/* The search for a Gaussian process's parameters of greatest likelihood. */
#ifndef KB_STATS_PROCESS_TRAINING_H
#define KB_STATS_PROCESS_TRAINING_H

#include "stats/process/process.h"

/* Fills the entries of p->theta that are NaN, and leaves p conditioned. Sets all of the result that
 * does not merely describe p. */
kb_status kb_gp_train(kb_gp *p, const kb_gp_options *options, kb_gp_result *result);

/* The parameters in the data's units. The lengths are p's. */
kb_gp_parameters kb_gp_in_units(kb_gp *p);

#endif
