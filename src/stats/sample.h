/* What the statistical methods share: checks of a data matrix X, one sample a row, and its moments.
 *
 * `weights` has a number for each row, which counts like so many copies of it, or is NULL.
 * `names` has a name for each column, or is NULL; messages then number the columns from 1.
 * A check gives KB_OK, or KB_BAD_INPUT with a message. No working set grows with the rows. */
#ifndef KB_STATS_SAMPLE_H
#define KB_STATS_SAMPLE_H

#include <kobai/matrix.h>

/* That X is a view with a column and at least `least_rows` rows of positive weight, and that the
 * weights are finite and not negative. It does not look at the entries. */
kb_status kb_check_sample_shape(kb_const_matrix X, const double *weights, size_t least_rows,
                                char *message);

/* That the entries are finite. With `missing` they may be NaN, though not a whole column. */
kb_status kb_check_sample_entries(kb_const_matrix X, const char *const *names, bool missing,
                                  char *message);

/* The mean and the whole covariance matrix, divided by the sum of the weights less ddof. They keep
 * their digits however far the data lies from 0, and a constant column has a variance of exactly 0.
 * The shape must have been checked. It refuses entries that are not finite, and a spread whose
 * square is beyond the range of a double. */
kb_status kb_sample_covariance(kb_const_matrix X, const double *weights, const char *const *names,
                               double ddof, double *mean, kb_matrix covariance, char *message);

/* The same for the variances alone, except that it passes over NaN as missing. */
kb_status kb_sample_variances(kb_const_matrix X, const double *weights, const char *const *names,
                              double ddof, double *mean, double *variances, char *message);

/* The variance that rounding alone can give to numbers of the size of `mean`. */
static inline double kb_rounding_variance(double mean)
{
    double spacing = 0x1p-52 * mean;
    return spacing * spacing;
}

/* That each of d columns varies by more than rounding. Variance j is variances[j * step], so a step
 * of stride + 1 reads a covariance's diagonal. */
kb_status kb_check_not_constant(size_t d, const double *mean, const double *variances, size_t step,
                                const char *const *names, char *message);

/* That, besides, no column is a linear function of others, in whatever units each is measured. The
 * message is like: column "total" is a linear function of columns "a" and "b". A caller may add the
 * consequence. It can also give KB_NO_MEMORY. */
kb_status kb_check_independent(const double *mean, kb_const_matrix covariance,
                               const char *const *names, char *message);

/* For messages: column "height", or column 2. */
typedef struct kb_column_words {
    char text[200];
} kb_column_words;

kb_column_words kb_column_called(const char *const *names, size_t j);

#endif
