/* Checks the data of a mixture, and chooses the standardised units. */
#include "stats/mixture/model.h"

#include "core/fail.h"
#include "core/memory.h"
#include "stats/sample.h"

#include <math.h>

enum {
    PROBES = 9
};

/* The median of a few entries. Unlike the mean it is not drawn off by a wild value, which would
 * cost all other rows their digits. */
static double typical_value(kb_const_matrix X, const double *weights, size_t j, double mean)
{
    double sorted[PROBES];
    size_t count = 0;
    for (size_t i = 0; i < X.rows; i += X.rows / PROBES + 1) {
        double x = KB_AT(X, i, j);
        if (isnan(x) || (weights && weights[i] == 0))
            continue;
        size_t at = count++;
        for (; at > 0 && sorted[at - 1] > x; at--)
            sorted[at] = sorted[at - 1];
        sorted[at] = x;
    }
    return count > 0 ? sorted[count / 2] : mean;
}

/* Each column's standard deviation, or one for all if the components are spheres. A constant column
 * has only its size to go by. */
static void choose_scales(const kb_mixture_data *data, size_t d, bool alike, double *scale)
{
    double common = 0;
    for (size_t j = 0; alike && j < d; j++)
        common += data->variances[j] / (double)d;
    for (size_t j = 0; j < d; j++) {
        double variance = alike ? common : data->variances[j];
        double mean = data->mean[alike ? 0 : j];
        bool varies = variance > (alike ? 0 : kb_rounding_variance(mean));
        scale[j] = varies ? 1 / sqrt(variance) : fabs(mean) > 1e-100 ? 1 / fabs(mean) : 1;
    }
}

static void count_rows(kb_mixture_data *data)
{
    const kb_mixture_rows *rows = &data->rows;
    data->weighted_rows = rows->X.rows;
    data->total = rows->weights ? 0 : (double)rows->X.rows;
    for (size_t i = 0; rows->weights && i < rows->X.rows; i++) {
        data->total += rows->weights[i];
        data->weighted_rows -= rows->weights[i] == 0;
    }
}

/* Each value that is present adds the logarithm of its column's scale to the offset. */
static void count_gaps(kb_mixture_data *data)
{
    kb_mixture_rows *rows = &data->rows;
    for (size_t j = 0; j < rows->X.cols; j++) {
        double absent = 0;
        for (size_t i = 0; rows->missing && i < rows->X.rows; i++)
            if (isnan(KB_AT(rows->X, i, j))) {
                data->missing_values++;
                absent += rows->weights ? rows->weights[i] : 1;
            }
        data->offset += (data->total - absent) * log(rows->scale[j]);
    }
    rows->missing = data->missing_values > 0;
}

kb_status kb_mixture_survey(kb_const_matrix X, const kb_mixture_options *options,
                            kb_mixture_data *data, char *message)
{
    const double *weights = options->row_weights;
    *data = (kb_mixture_data){.rows = {X, weights, .missing = options->missing}};
    KB_TRY(kb_check_sample_shape(X, weights, 2, message));
    KB_TRY(kb_check_sample_entries(X, options->names, options->missing, message));
    size_t d = X.cols;
    double *origin, *scale;
    data->memory =
        KB_ALLOC_PARTS(KB_PART(data->mean, d), KB_PART(data->variances, d),
                       KB_PART(data->resolution, d), KB_PART(origin, d), KB_PART(scale, d));
    if (!data->memory)
        return kb_no_memory(message);
    KB_TRY(
        kb_sample_variances(X, weights, options->names, 0, data->mean, data->variances, message));
    choose_scales(data, d, options->covariance == KB_COVARIANCE_SPHERICAL, scale);
    for (size_t j = 0; j < d; j++) {
        origin[j] = typical_value(X, weights, j, data->mean[j]);
        data->resolution[j] = kb_rounding_variance(origin[j] * scale[j]);
    }
    data->rows.origin = origin;
    data->rows.scale = scale;
    count_rows(data);
    count_gaps(data);
    return KB_OK;
}

double kb_mixture_count(const kb_mixture_data *data)
{
    return fmax(data->total, (double)data->weighted_rows);
}
