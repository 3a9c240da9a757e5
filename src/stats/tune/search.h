/* What the three searches share. */
#ifndef KB_STATS_TUNE_SEARCH_H
#define KB_STATS_TUNE_SEARCH_H

#include <kobai/random.h>
#include <kobai/tune.h>

#include "core/name_table.h"

typedef struct kb_tuning {
    const kb_tune_problem *problem;
    kb_tune_result *result; /* the trials so far */
    size_t trials;          /* those that are planned */
    kb_random *random;
    kb_name_table tried; /* the bytes of their points */
} kb_tuning;

static inline bool kb_was_tried(const kb_tuning *t, const double *x)
{
    return kb_name_table_find(&t->tried, (const char *)x, t->problem->n * sizeof *x) != KB_NO_NAME;
}

typedef struct kb_bayesian kb_bayesian;

/* What the process says of the point that it proposes. */
typedef struct kb_forecast {
    double value, improvement;
} kb_forecast;

kb_bayesian *kb_bayesian_new(const kb_tuning *t); /* NULL without memory */
void kb_bayesian_free(kb_bayesian *b);

/* The next point, and the forecast if there is one. KB_STALLED if the trials so far are too few or
 * too alike for a process, or if it finds no new point. */
kb_status kb_bayesian_propose(kb_bayesian *b, double *x, kb_forecast *forecast);

#endif
