/* The checks of sample.h. */
#include "stats/sample.h"

#include "core/memory.h"
#include "core/text.h"
#include "core/vector.h"
#include "linalg/checks.h"
#include "linalg/dense.h"

#include <math.h>
#include <string.h>

enum {
    MOST_NAMED = 4, /* columns in a message */
    NAME_BYTES = 36
};

/* A column that others explain up to this share of its variance depends on them. The rounding of a
 * covariance is a few 1e-16, and this leaves room for large coefficients. */
static const double UNEXPLAINED = 1e-13;

/* `count` columns, of which `first` has as many as are named. */
static kb_column_words columns_called(const char *const *names, const size_t *first, size_t count)
{
    kb_column_words words;
    char *at = words.text, *end = at + sizeof words.text;
    at += kb_format_into(at, (size_t)(end - at), count == 1 ? "column" : "columns");
    for (size_t k = 0; k < kb_min_size(count, MOST_NAMED); k++) {
        const char *joint = k == 0 ? " " : k + 1 == count ? " and " : ", ";
        const char *name = names ? names[first[k]] : NULL;
        size_t length = name ? strnlen(name, NAME_BYTES) : 0;
        while (length > 0 && kb_utf8_continues(name[length]))
            length--;
        at += length
                  ? kb_format_into(at, (size_t)(end - at), "%s\"%.*s\"", joint, (int)length, name)
                  : kb_format_into(at, (size_t)(end - at), "%s%zu", joint, first[k] + 1);
    }
    if (count > MOST_NAMED)
        kb_format_into(at, (size_t)(end - at), " and %zu more", count - MOST_NAMED);
    return words;
}

kb_column_words kb_column_called(const char *const *names, size_t j)
{
    return columns_called(names, &j, 1);
}

kb_status kb_check_sample_shape(kb_const_matrix X, const double *weights, size_t least_rows,
                                char *message)
{
    KB_TRY(kb_check_view("the data", X, message));
    if (X.cols == 0)
        return kb_fail(message, KB_BAD_INPUT, "the data has no columns");
    size_t rows = X.rows;
    for (size_t i = 0; weights && i < X.rows; i++) {
        if (!(weights[i] >= 0 && isfinite(weights[i])))
            return kb_fail(message, KB_BAD_INPUT,
                           "the weight of row %zu is %g, but must be finite and not negative",
                           i + 1, weights[i]);
        rows -= weights[i] == 0;
    }
    least_rows = kb_max_size(least_rows, 1);
    if (rows < least_rows)
        return kb_fail(message, KB_BAD_INPUT,
                       "the data has %zu row%s%s, but at least %zu %s needed", rows,
                       rows == 1 ? "" : "s", rows < X.rows ? " of positive weight" : "", least_rows,
                       least_rows == 1 ? "is" : "are");
    return KB_OK;
}

kb_status kb_check_sample_entries(kb_const_matrix X, const char *const *names, bool missing,
                                  char *message)
{
    if (X.stride == X.cols && kb_max_abs(X.rows * X.cols, X.data) >= 0)
        return KB_OK;
    for (size_t i = 0; i < X.rows; i++)
        for (size_t j = 0; j < X.cols; j++) {
            double x = KB_AT(X, i, j);
            if (isinf(x) || (isnan(x) && !missing))
                return kb_fail(message, KB_BAD_INPUT, "row %zu of the data has %s in %s", i + 1,
                               isnan(x) ? "NaN" : "an infinite value",
                               kb_column_called(names, j).text);
        }
    for (size_t j = 0; missing && X.rows > 0 && j < X.cols; j++) {
        size_t i = 0;
        while (i < X.rows && isnan(KB_AT(X, i, j)))
            i++;
        if (i == X.rows)
            return kb_fail(message, KB_BAD_INPUT, "every value of %s is missing",
                           kb_column_called(names, j).text);
    }
    return KB_OK;
}

kb_status kb_check_not_constant(size_t d, const double *mean, const double *variances, size_t step,
                                const char *const *names, char *message)
{
    size_t first[MOST_NAMED], count = 0;
    for (size_t j = 0; j < d; j++)
        if (variances[j * step] <= kb_rounding_variance(mean[j]) && count++ < MOST_NAMED)
            first[count - 1] = j;
    if (count == 0)
        return KB_OK;
    return kb_fail(message, KB_BAD_INPUT, "%s %s constant",
                   columns_called(names, first, count).text, count == 1 ? "is" : "are");
}

/* Column j is Σ βₖ (column k), in units of their standard deviations. */
static kb_status refuse_dependent(size_t j, const double *beta, const char *const *names,
                                  char *message)
{
    size_t first[MOST_NAMED], count = 0;
    double least = 1e-5 * kb_max_abs(j, beta);
    for (size_t k = 0; k < j; k++)
        if (fabs(beta[k]) >= least && count++ < MOST_NAMED)
            first[count - 1] = k;
    return kb_fail(message, KB_BAD_INPUT, "%s is a linear function of %s",
                   kb_column_called(names, j).text, columns_called(names, first, count).text);
}

/* Cholesky's method on the correlations, column by column. Pivot j is the share of column j's
 * variance that its regression on the columns before it leaves unexplained. */
kb_status kb_check_independent(const double *mean, kb_const_matrix covariance,
                               const char *const *names, char *message)
{
    size_t d = covariance.rows;
    KB_TRY(kb_check_not_constant(d, mean, covariance.data, covariance.stride + 1, names, message));
    kb_matrix R = kb_matrix_of(NULL, d, d);
    double *deviation, *beta;
    void *block =
        KB_ALLOC_PARTS(KB_PART(R.data, kb_times(d, d)), KB_PART(deviation, d), KB_PART(beta, d));
    if (!block)
        return kb_no_memory(message);
    kb_status status = KB_OK;
    for (size_t j = 0; status == KB_OK && j < d; j++) {
        kb_const_matrix before = kb_const_block(kb_const(R), 0, 0, j, j);
        deviation[j] = sqrt(KB_AT(covariance, j, j));
        for (size_t k = 0; k < j; k++)
            beta[k] = KB_AT(covariance, k, j) / deviation[k] / deviation[j];
        kb_solve_upper_transposed(before, beta);
        for (size_t k = 0; k < j; k++)
            KB_AT(R, k, j) = beta[k];
        double pivot = 1 - kb_dot(j, beta, beta);
        kb_solve_upper(before, beta);
        double noise = UNEXPLAINED + kb_rounding_variance(mean[j] / deviation[j]);
        for (size_t k = 0; k < j; k++)
            noise += beta[k] * beta[k] * (0x1p-50 + kb_rounding_variance(mean[k] / deviation[k]));
        if (j > 0 && pivot <= noise)
            status = refuse_dependent(j, beta, names, message);
        else
            KB_AT(R, j, j) = sqrt(pivot);
    }
    kb_free(block);
    return status;
}
