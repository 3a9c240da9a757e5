/* The likeliest Gaussian has the mean and the covariance of the sample, divided by N. With Σ
 * divided by N − ddof instead, log L = −(N log det 2πΣ + (N − ddof) d)/2. */
#include <kobai/likelihood.h>

#include "core/fail.h"
#include "core/memory.h"
#include "core/value.h"
#include "core/vector.h"
#include "linalg/dense.h"
#include "stats/sample.h"

#include <math.h>

enum {
    MOST_COLUMNS = 20000
};

kb_gaussian_options kb_gaussian_defaults(void)
{
    return (kb_gaussian_options){0};
}

static kb_status find_likelihood(kb_gaussian_result *r)
{
    size_t d = r->cols;
    kb_matrix R = kb_matrix_of(kb_alloc(d * d, sizeof(double)), d, d);
    if (!R.data)
        return kb_no_memory(r->message);
    kb_copy_matrix(kb_const(r->covariance), R);
    bool definite = kb_cholesky_in_place(R) == d;
    double log_determinant = 0;
    for (size_t j = 0; definite && j < d; j++)
        log_determinant += log(2 * M_PI) + 2 * log(KB_AT(R, j, j));
    kb_free(R.data);
    if (!definite)
        return kb_fail(r->message, KB_SINGULAR, "the covariance is singular to within rounding");
    r->log_likelihood = -(r->count * log_determinant + (r->count - r->ddof) * (double)d) / 2;
    return KB_OK;
}

static kb_status report(kb_trace trace, kb_gaussian_result *r)
{
    size_t d = r->cols;
    kb_matrix scatter = kb_matrix_of(kb_alloc(d * d, sizeof(double)), d, d);
    if (!scatter.data)
        return kb_no_memory(r->message);
    kb_scale(d * d, r->count - r->ddof, r->covariance.data, scatter.data);
    bool stop = KB_TRACE(trace, 0, kb_real("count", r->count), kb_list("mean", r->mean, d),
                         KB_GRID("scatter", scatter));
    kb_free(scatter.data);
    return stop ? kb_stopped(r->message) : KB_OK;
}

static kb_status fit(kb_const_matrix X, const kb_gaussian_options *options, kb_gaussian_result *r)
{
    size_t d = X.cols;
    KB_TRY(kb_check_sample_shape(X, options->weights, 1, r->message));
    if (d > MOST_COLUMNS)
        return kb_fail(r->message, KB_TOO_LARGE, "a Gaussian takes at most %d columns, not %zu",
                       MOST_COLUMNS, d);
    r->count = options->weights ? 0 : (double)X.rows;
    for (size_t i = 0; options->weights && i < X.rows; i++)
        r->count += options->weights[i];
    if (!(r->ddof >= 0 && r->ddof < r->count))
        return kb_fail(r->message, KB_BAD_INPUT, "ddof is %g, but must be from 0 to below N = %g",
                       r->ddof, r->count);
    r->mean = kb_alloc((d + 2) * d, sizeof *r->mean);
    if (!r->mean)
        return kb_no_memory(r->message);
    r->mean_errors = r->mean + d;
    r->covariance = kb_matrix_of(r->mean + 2 * d, d, d);
    KB_TRY(kb_sample_covariance(X, options->weights, options->names, r->ddof, r->mean,
                                r->covariance, r->message));
    for (size_t j = 0; j < d; j++)
        r->mean_errors[j] = sqrt(KB_AT(r->covariance, j, j) / r->count);
    if (options->trace.on_step)
        KB_TRY(report(options->trace, r));

    kb_error cause;
    kb_status status =
        X.rows <= d
            ? kb_fail(cause.message, KB_BAD_INPUT, "there are no more rows than columns")
            : kb_check_independent(r->mean, kb_const(r->covariance), options->names, cause.message);
    if (status == KB_BAD_INPUT)
        return kb_fail(r->message, KB_SINGULAR, "%s, so the likelihood has no maximum",
                       cause.message);
    return status == KB_OK ? find_likelihood(r) : kb_no_memory(r->message);
}

kb_status kb_gaussian_fit(kb_const_matrix X, const kb_gaussian_options *options,
                          kb_gaussian_result *result)
{
    if (!result)
        return KB_BAD_INPUT;
    kb_gaussian_options chosen = options ? *options : kb_gaussian_defaults();
    *result = (kb_gaussian_result){.cols = X.cols, .ddof = chosen.ddof, .log_likelihood = NAN};
    result->status = fit(X, &chosen, result);
    if (!kb_status_has_result(result->status))
        kb_gaussian_result_free(result);
    return result->status;
}

void kb_gaussian_result_free(kb_gaussian_result *result)
{
    if (!result)
        return;
    kb_free(result->mean);
    result->mean = result->mean_errors = result->covariance.data = NULL;
}
