/* The best of EM's limits from many starts. */
#ifndef KB_STATS_MIXTURE_SEARCH_H
#define KB_STATS_MIXTURE_SEARCH_H

#include "stats/mixture/model.h"

/* Leaves the answer in the model, how EM came to it in `climb`, and the counts of starts or the
 * message of a failure in `result`. KB_OK means only that there is an answer. The run to the end is
 * cut short after about `most_work`, in the units of kb_pass_work. */
kb_status kb_mixture_search(kb_mixture_model *m, double most_work, kb_trace trace,
                            kb_em_result *climb, kb_mixture_result *result);

#endif
