/* k-means with a unit for each column: the plain method, on a copy that is divided by the units. */
#include "stats/kmeans/clustering.h"

#include "core/fail.h"
#include "core/memory.h"
#include "core/value.h"
#include "stats/sample.h"

#include <math.h>
#include <string.h>

enum {
    MOST_VALUES = 5 /* in a step record */
};

typedef struct scaled {
    const double *scales;
    kb_matrix X, centers;
    kb_matrix shown; /* a step's centres, in the user's units */
    kb_trace trace;
} scaled;

kb_status kb_kmeans_scales(kb_const_matrix X, const double *weights, double *scales,
                           kb_error *error)
{
    char *message = KB_MESSAGE_OF(error);
    KB_TRY(kb_check_sample_shape(X, weights, 1, message));
    KB_TRY(kb_check_sample_entries(X, NULL, false, message));
    if (!scales)
        return kb_fail(message, KB_BAD_INPUT, "there is no array for the scales");
    double *mean = kb_alloc(X.cols, sizeof *mean);
    if (!mean)
        return kb_no_memory(message);
    kb_status status = kb_sample_variances(X, weights, NULL, 0, mean, scales, message);
    for (size_t j = 0; status == KB_OK && j < X.cols; j++)
        scales[j] = scales[j] > kb_rounding_variance(mean[j]) ? sqrt(scales[j]) : 1;
    kb_free(mean);
    return status;
}

static void divide(kb_const_matrix from, const double *scales, kb_matrix to)
{
    for (size_t i = 0; i < to.rows; i++)
        for (size_t j = 0; j < to.cols; j++)
            KB_AT(to, i, j) = KB_AT(from, i, j) / scales[j];
}

static void multiply(kb_const_matrix from, const double *scales, kb_matrix to)
{
    for (size_t i = 0; i < to.rows; i++)
        for (size_t j = 0; j < to.cols; j++)
            KB_AT(to, i, j) = KB_AT(from, i, j) * scales[j];
}

/* Fills s->X, whose data is the block to free, and makes room for k centres. */
static kb_status begin(scaled *s, kb_const_matrix X, size_t k, char *message)
{
    size_t d = X.cols;
    for (size_t j = 0; j < d; j++)
        if (!(s->scales[j] > 0 && isfinite(s->scales[j])))
            return kb_fail(message, KB_BAD_INPUT,
                           "the scale of column %zu is %g, but must be positive and finite", j + 1,
                           s->scales[j]);
    double *data = kb_alloc(kb_times(X.rows + 2 * k, d), sizeof *data);
    if (!data)
        return kb_no_memory(message);
    s->X = kb_matrix_of(data, X.rows, d);
    s->centers = kb_matrix_of(data + X.rows * d, k, d);
    s->shown = kb_matrix_of(s->centers.data + k * d, k, d);
    divide(X, s->scales, s->X);
    return KB_OK;
}

static int show_step(const kb_step *step, void *user)
{
    const scaled *s = user;
    const kb_value *centers = kb_step_find(step, "centers");
    multiply((kb_const_matrix){centers->numbers, centers->rows, centers->cols, centers->stride},
             s->scales, s->shown);
    kb_value values[MOST_VALUES];
    memcpy(values, step->values, step->count * sizeof *values);
    values[centers - step->values] = KB_GRID("centers", s->shown);
    return s->trace.on_step(&(kb_step){step->index, step->count, values}, s->trace.user);
}

kb_status kb_cluster_scaled(kb_const_matrix X, kb_matrix centers, size_t *labels,
                            const kb_kmeans_options *options, kb_kmeans_result *result)
{
    scaled s = {.scales = options->scales, .trace = options->trace};
    KB_TRY(begin(&s, X, centers.rows, result->message));
    if (options->start == KB_KMEANS_GIVEN)
        divide(kb_const(centers), s.scales, s.centers);
    kb_kmeans_options plain = *options;
    plain.scales = NULL;
    plain.trace = (kb_trace){s.trace.on_step ? show_step : NULL, &s};
    kb_status status = kb_kmeans(kb_const(s.X), s.centers, labels, &plain, result);
    if (kb_status_has_result(status))
        multiply(kb_const(s.centers), s.scales, centers);
    kb_free(s.X.data);
    return status;
}

kb_status kb_assign_scaled(kb_const_matrix X, kb_const_matrix centers, const double *scales,
                           size_t *labels, kb_error *error)
{
    scaled s = {.scales = scales};
    KB_TRY(begin(&s, X, centers.rows, KB_MESSAGE_OF(error)));
    divide(centers, scales, s.centers);
    kb_status status = kb_kmeans_assign(kb_const(s.X), kb_const(s.centers), NULL, labels, error);
    kb_free(s.X.data);
    return status;
}
