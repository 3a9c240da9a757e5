/* Means and covariances. Σxxᵀ/N − mmᵀ loses its digits when the mean m is large, so the sums are
 * taken about a centre c near m: with δ = Σ(x − c)/N,
 *
 *     m = c + δ,    covariance = Σ(x − c)(x − c)ᵀ/N − δδᵀ. */
#include "stats/sample.h"

#include "core/fail.h"
#include "core/memory.h"
#include "core/vector.h"
#include "linalg/dense.h"

#include <float.h>
#include <math.h>

enum {
    BLOCK_ROWS = 256
};

/* The weighted mean of the numbers in each column, taken about one of them, so that it is exact for
 * a constant column. `total` becomes their weight. */
static void find_centre(kb_const_matrix X, const double *weights, double *centre, double *total,
                        double *sum)
{
    for (size_t j = 0; j < X.cols; j++)
        centre[j] = total[j] = sum[j] = 0;
    for (size_t i = 0; i < X.rows; i++) {
        double w = weights ? weights[i] : 1;
        for (size_t j = 0; j < X.cols; j++) {
            double x = KB_AT(X, i, j);
            if (isnan(x))
                continue;
            centre[j] = total[j] > 0 ? centre[j] : x;
            sum[j] += w * (x - centre[j]);
            total[j] += w;
        }
    }
    for (size_t j = 0; j < X.cols; j++)
        centre[j] += sum[j] / total[j];
}

static kb_status check_divisor(double total, double ddof, char *message)
{
    if (ddof >= 0 && total > ddof)
        return KB_OK;
    return kb_fail(message, KB_BAD_INPUT,
                   "ddof is %g, but must be at least 0 and below the number of rows, %g", ddof,
                   total);
}

/* Whether column j, whose variance is below the range of a double, varies all the same. */
static bool varies(kb_const_matrix X, const double *weights, size_t j, double mean)
{
    for (size_t i = 0; i < X.rows; i++)
        if (islessgreater(KB_AT(X, i, j), mean) && (!weights || weights[i] > 0))
            return true;
    return false;
}

static kb_status check_range(kb_const_matrix X, const double *weights, const char *const *names,
                             size_t j, double mean, double variance, char *message)
{
    bool large = !isfinite(variance);
    if (!large &&
        (variance >= DBL_MIN / DBL_EPSILON || fabs(mean) > 1e-100 || !varies(X, weights, j, mean)))
        return KB_OK;
    return kb_fail(message, KB_BAD_INPUT,
                   "the values of %s are too %s for their squares to be held; change their unit",
                   kb_column_called(names, j).text, large ? "large" : "small");
}

kb_status kb_sample_covariance(kb_const_matrix X, const double *weights, const char *const *names,
                               double ddof, double *mean, kb_matrix covariance, char *message)
{
    KB_TRY(kb_check_sample_entries(X, names, false, message));
    size_t d = X.cols;
    double *rows, *totals, *delta;
    void *block = KB_ALLOC_PARTS(KB_PART(rows, kb_times(kb_min_size(X.rows, BLOCK_ROWS), d)),
                                 KB_PART(totals, d), KB_PART(delta, d));
    if (!block)
        return kb_no_memory(message);
    find_centre(X, weights, mean, totals, delta);
    double total = totals[0];
    kb_fill(covariance, 0);
    kb_fill(kb_matrix_of(delta, 1, d), 0);
    for (size_t top = 0; top < X.rows; top += BLOCK_ROWS) {
        kb_matrix B = kb_matrix_of(rows, kb_min_size(BLOCK_ROWS, X.rows - top), d);
        for (size_t i = 0; i < B.rows; i++) {
            double root = weights ? sqrt(weights[top + i]) : 1;
            for (size_t j = 0; j < d; j++) {
                KB_AT(B, i, j) = root * (KB_AT(X, top + i, j) - mean[j]);
                delta[j] += root * KB_AT(B, i, j);
            }
        }
        kb_subtract_gram(kb_const(B), covariance);
    }
    kb_status status = check_divisor(total, ddof, message);
    for (size_t j = 0; status == KB_OK && j < d; j++) {
        for (size_t k = j; k < d; k++)
            KB_AT(covariance, j, k) = KB_AT(covariance, k, j) =
                (0 - KB_AT(covariance, j, k) - delta[j] / total * delta[k]) / (total - ddof);
        mean[j] += delta[j] / total;
        status = check_range(X, weights, names, j, mean[j], KB_AT(covariance, j, j), message);
    }
    kb_free(block);
    return status;
}

kb_status kb_sample_variances(kb_const_matrix X, const double *weights, const char *const *names,
                              double ddof, double *mean, double *variances, char *message)
{
    KB_TRY(kb_check_sample_entries(X, names, true, message));
    size_t d = X.cols;
    double *totals, *delta;
    void *block = KB_ALLOC_PARTS(KB_PART(totals, d), KB_PART(delta, d));
    if (!block)
        return kb_no_memory(message);
    find_centre(X, weights, mean, totals, delta);
    for (size_t j = 0; j < d; j++)
        delta[j] = variances[j] = 0;
    for (size_t i = 0; i < X.rows; i++) {
        double w = weights ? weights[i] : 1;
        for (size_t j = 0; j < d; j++) {
            double y = isnan(KB_AT(X, i, j)) ? 0 : KB_AT(X, i, j) - mean[j];
            delta[j] += w * y;
            variances[j] += w * y * y;
        }
    }
    kb_status status = KB_OK;
    for (size_t j = 0; status == KB_OK && j < d; j++) {
        variances[j] = (variances[j] - delta[j] / totals[j] * delta[j]) / (totals[j] - ddof);
        mean[j] += delta[j] / totals[j];
        status = check_divisor(totals[j], ddof, message);
        if (status == KB_OK)
            status = check_range(X, weights, names, j, mean[j], variances[j], message);
    }
    kb_free(block);
    return status;
}
