/* Random numbers for the tests of networks, and comparing arrays of them. */
#ifndef KB_TESTS_NETWORKS_H
#define KB_TESTS_NETWORKS_H

#include "support/test.h"

#include <kobai/learner.h>

static inline size_t between(kb_random *random, size_t least, size_t most)
{
    return least + kb_random_below(random, most - least + 1);
}

/* Numbers that a float holds exactly. Release with free. */
static inline double *normal_numbers(kb_random *random, size_t count, double deviation)
{
    double *x = calloc(count + 1, sizeof *x);
    for (size_t i = 0; i < count; i++)
        x[i] = (float)(deviation * kb_random_normal(random));
    return x;
}

/* Biases of zero would hide mistakes. */
static inline void randomise(kb_net *net, kb_random *random, double deviation)
{
    double *parameters = normal_numbers(random, kb_net_parameter_count(net), deviation);
    expect_status(kb_net_set_parameters(net, parameters, NULL), KB_OK);
    free(parameters);
}

/* To within a share of the largest expected number. */
static inline void expect_alike(size_t count, const double *actual, const double *expected,
                                double share)
{
    ck_assert_ptr_nonnull(actual);
    double largest = 0;
    for (size_t i = 0; i < count; i++)
        largest = fmax(largest, fabs(expected[i]));
    for (size_t i = 0; i < count; i++)
        expect_within(actual[i], expected[i], 0, share * largest);
}

static inline double rounding_of(kb_precision precision)
{
    return precision == KB_FLOAT ? 2e-5 : 1e-12;
}

#endif
