/* What the tests of mixtures share. */
#ifndef KB_TESTS_STATS_MIXTURES_H
#define KB_TESTS_STATS_MIXTURES_H

#include "support/test.h"

#include <kobai/mixture.h>

/* Three overlapping clusters, by a formula that another program can follow. Free the data. */
static inline kb_matrix wavy_rows(size_t n, size_t d)
{
    kb_matrix X = {malloc(n * (d + 1) * sizeof(double)), n, d, d + 1};
    for (size_t row = 1; row <= n; row++)
        for (size_t column = 1; column <= d; column++) {
            double i = (double)row, j = (double)column;
            KB_AT(X, row - 1, column - 1) = sin(i * j * 0.7 + j * j) * (1 + 0.1 * j) +
                                            (double)(row % 3) * cos(j) * 1.5 + 0.3 * sin(i * 1.3);
        }
    return X;
}

enum {
    MOST_COLUMNS = 21
};

/* The first three rows, with unit covariances. */
typedef struct first_rows {
    kb_mixture mixture;
    double means[3 * MOST_COLUMNS], covariances[3 * MOST_COLUMNS * MOST_COLUMNS];
} first_rows;

static inline kb_mixture_options from_first_rows(kb_matrix X, first_rows *start, size_t iterations)
{
    size_t d = X.cols;
    *start = (first_rows){.mixture = {3, d, NULL, start->means, start->covariances}};
    for (size_t at = 0; at < 3 * d; at++) {
        start->means[at] = KB_AT(X, at / d, at % d);
        start->covariances[at * d + at % d] = 1;
    }
    kb_mixture_options options = kb_mixture_defaults();
    options.start = &start->mixture;
    options.em.max_iterations = iterations;
    return options;
}

static inline void expect_same_mixture(const kb_mixture *a, const kb_mixture *b, double tolerance)
{
    ck_assert_uint_eq(a->k, b->k);
    for (size_t c = 0; c < b->k; c++)
        expect_within(a->weights[c], b->weights[c], 0, tolerance);
    for (size_t at = 0; at < b->k * b->d; at++)
        expect_within(a->means[at], b->means[at], tolerance, tolerance);
    for (size_t at = 0; at < b->k * b->d * b->d; at++)
        expect_within(a->covariances[at], b->covariances[at], tolerance, tolerance);
}

#endif
