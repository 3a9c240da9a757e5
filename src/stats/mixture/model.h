/* A Gaussian mixture as a model for the EM iteration, in standardised units.
 *
 * θ holds the k weights, the k means, and k covariances: whole matrices, or their diagonals for the
 * diagonal and spherical kinds. */
#ifndef KB_STATS_MIXTURE_MODEL_H
#define KB_STATS_MIXTURE_MODEL_H

#include "stats/mixture/pass.h"

/* The data, surveyed once for every k. */
typedef struct kb_mixture_data {
    kb_mixture_rows rows;
    double *mean, *variances; /* of the columns, in their own units */
    double *resolution;       /* the standardised variance that the rounding of the input has */
    double total;             /* of the weights */
    size_t weighted_rows, missing_values;
    double offset; /* turns a log-likelihood of z into that of x */
    void *memory;
} kb_mixture_data;

/* Checks X and the options that describe it. Release data->memory with kb_free in any case. */
kb_status kb_mixture_survey(kb_const_matrix X, const kb_mixture_options *options,
                            kb_mixture_data *data, char *message);

/* The number of observations. Weights that add up to less than the rows are shares, not counts. */
double kb_mixture_count(const kb_mixture_data *data);

typedef struct kb_mixture_model {
    const kb_mixture_data *data;
    const kb_mixture_options *options;
    kb_mixture_pass pass;
    size_t k, d, area, n;
    double *theta;
    double *floors; /* k: the options', or that of a collapsed component */
    kb_component_state *states;
    double *em_work, *scratch;
    void *memory;
} kb_mixture_model;

static inline double *kb_mean_in(const kb_mixture_model *m, double *theta, size_t c)
{
    return theta + m->k + c * m->d;
}

static inline double *kb_covariance_in(const kb_mixture_model *m, double *theta, size_t c)
{
    return theta + m->k * (1 + m->d) + c * m->area;
}

/* From one diagonal entry of a covariance to the next. */
static inline size_t kb_diagonal_step(const kb_mixture_model *m)
{
    return m->pass.g.diagonal ? 1 : m->d + 1;
}

/* False without memory. End it in any case. */
bool kb_mixture_model_begin(kb_mixture_model *m, const kb_mixture_data *data, size_t k,
                            const kb_mixture_options *options);
void kb_mixture_model_end(kb_mixture_model *m);

/* Runs EM on m->theta, over m->pass.rows, and sets the states, except for KB_COMPONENT_THIN. */
kb_status kb_mixture_climb(kb_mixture_model *m, const kb_em_options *options, kb_em_result *result);

/* Of m->theta, in standardised units; NaN if a covariance is not positive definite. */
double kb_mixture_likelihood(kb_mixture_model *m);

/* Makes the covariances in m->theta of the options' kind. */
void kb_mixture_impose_kind(kb_mixture_model *m);

/* Σ πᵢΣᵢ */
void kb_mixture_pool(const kb_mixture_model *m, double *pooled);

/* The variance of each column given those before it: Cholesky's pivots. They are 0 from the first
 * that is not positive. It uses the first `area` numbers of m->scratch. */
void kb_mixture_pivots(const kb_mixture_model *m, const double *covariance, double *pivots);

/* In verdict.c. Marks the thin components, and returns the log-likelihood that they owe to being
 * thin. */
double kb_mixture_mark_thin(kb_mixture_model *m);

/* Whether two components are the same; `pair` then receives them. */
bool kb_mixture_find_twins(const kb_mixture_model *m, size_t pair[2]);

/* Whether component c rests on a floor that the options did not ask for, or is empty. */
bool kb_mixture_has_failed(const kb_mixture_model *m, size_t c);

/* The status and the message of a fit, from those of its EM iteration. */
kb_status kb_mixture_verdict(const kb_mixture_model *m, const kb_em_result *climb, char *message);

#endif
