/* Searching a box for the best value of a function that is dear to evaluate and has no derivatives,
 * such as a model's error on validation data. */
#ifndef KOBAI_TUNE_H
#define KOBAI_TUNE_H

#include <kobai/matrix.h>
#include <kobai/trace.h>

#include <stdint.h>

KB_BEGIN_PUBLIC

enum {
    KB_TUNE_MAX_PARAMETERS = 100,
    KB_TUNE_MAX_TRIALS = 1000000,
    KB_TUNE_MAX_BAYESIAN_TRIALS = 1000,
};

typedef struct kb_tune_parameter {
    const char *name;
    double lower, upper; /* both belong to the range; if they are equal, the parameter is fixed */
    bool logarithmic;    /* equal ratios get equal attention; the range must be positive */
    bool whole;          /* it takes whole numbers only, and so must the ends */
    size_t grid_points;  /* in a grid search; those with 0 share what the trials allow */
} kb_tune_parameter;

typedef struct kb_tune_problem {
    size_t n;
    const kb_tune_parameter *parameters;
    /* A trial that fails returns NaN or an infinity, and the search goes on. */
    double (*value)(size_t n, const double *x, void *user);
    void *user;
} kb_tune_problem;

typedef enum kb_tune_method {
    /* After a Latin hypercube, each trial is where a Gaussian process that is fitted to the earlier
     * ones expects the greatest improvement. It takes a failed trial for as bad as the worst. */
    KB_TUNE_BAYESIAN,
    KB_TUNE_RANDOM,
    KB_TUNE_GRID, /* evenly spaced from end to end; the last parameter changes fastest */
} kb_tune_method;

/* A step is a trial, counted from 1, and is reported as soon as it ends. Its record holds "x",
 * "value" (NaN if it failed) and "best". A Bayesian search adds what it foresaw: "predicted" and
 * "expected_improvement", which are NaN for a trial that the process did not choose. */
typedef struct kb_tune_options {
    kb_tune_method method; /* KB_TUNE_BAYESIAN */
    size_t trials;         /* at most so many (30) */
    bool maximize;         /* false */
    uint32_t seed;         /* 1 */
    kb_trace trace;
} kb_tune_options;

kb_tune_options kb_tune_defaults(void);

typedef struct kb_tune_result {
    kb_status status;
    char message[KB_MESSAGE_SIZE]; /* with KB_OK, says if the best is at the end of a range */
    kb_tune_method method;
    bool maximized;
    kb_matrix points; /* a row for each trial that was made, in order */
    double *values;   /* likewise; NaN where it failed */
    size_t failures;
    size_t best;  /* the first of the best trials, from 0 */
    double value; /* its value; NaN if all failed */
} kb_tune_result;

/* `x` receives the best trial's parameters, if there is one, and may be NULL. KB_OK says that the
 * trials were made and that one succeeded: no such search can prove an optimum. KB_STALLED if all
 * failed; after KB_STOPPED the result holds the trials so far. No point is tried twice, so a search
 * over few whole numbers may end early. */
kb_status kb_tune(const kb_tune_problem *problem, double *x, const kb_tune_options *options,
                  kb_tune_result *result);

/* Safe after any outcome. */
void kb_tune_result_free(kb_tune_result *result);

KB_END_PUBLIC
#endif
