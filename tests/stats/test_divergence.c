#include "support/test.h"

#include <kobai/divergence.h>

static kb_divergence_result compare(const double *p, const double *q, size_t n)
{
    kb_divergence_result r;
    expect_status(kb_divergence(p, q, n, NULL, &r), KB_OK);
    return r;
}

TEST(zeros_count_as_the_limits_say)
{
    kb_divergence_result r = compare((double[]){1, 1, 0, 0}, (double[]){0.25, 0.25, 0.5, 0}, 4);
    expect_answer(r.entropy, M_LN2);
    expect_answer(r.cross_entropy, 2 * M_LN2);
    expect_answer(r.divergence, M_LN2);
    ck_assert(r.reverse_divergence == INFINITY && !r.message[0]);
    r = compare((double[]){1e300, 1e-300}, (double[]){1, 0}, 2);
    ck_assert(r.divergence == INFINITY && r.cross_entropy == INFINITY);
    expect_contains(r.message, "outcome 2");
    r = compare((double[]){0, 5}, NULL, 2);
    ck_assert(r.entropy == 0 && !signbit(r.entropy) && isnan(r.divergence));
    expect_answer(compare((double[]){0, 1}, (double[]){1e300, 1e-300}, 2).divergence, 600 * M_LN10);
}

TEST(the_steps_hold_the_books_terms)
{
    kb_steps *steps = kb_steps_new();
    kb_divergence_result r;
    expect_status(kb_divergence((double[]){5, 5, 0}, (double[]){6, 1, 3}, 3,
                                &(kb_divergence_options){kb_steps_trace(steps)}, &r),
                  KB_OK);
    double terms[] = {log(5.0 / 6) / 2, log(5) / 2, 0};
    for (size_t i = 0; i < 3; i++)
        expect_answer(kb_step_find(kb_steps_at(steps, i), "divergence")->number, terms[i]);
    kb_steps_free(steps);
}

TEST(exercise_n6_without_the_offset)
{
    double truth[10] = {[2] = 1}, output[] = {0.1, 0.05, 0.6, 0, 0.05, 0.1, 0, 0.1, 0, 0};
    expect_answer(compare(truth, output, 10).cross_entropy, 0.5108256238);
}

/* Against a fair coin, (1 ± t)/2 has t²/2 + t⁴/12 + ..., and the other way −log(1 − t²)/2. */
TEST(nearly_equal_distributions_keep_their_digits)
{
    for (int k = 16; k <= 48; k += 4) {
        double t = ldexp(1, -k);
        kb_divergence_result r = compare((double[]){3 + 3 * t, 3 - 3 * t}, (double[]){7, 7}, 2);
        expect_within(r.divergence, t * t / 2 * (1 + t * t / 6), 1e-14, 0);
        expect_within(r.reverse_divergence, -log1p(-t * t) / 2, 1e-14, 0);
    }
    ck_assert(compare((double[]){0.1, 0.2, 0.7}, (double[]){0.1, 0.2, 0.7}, 3).divergence == 0);
    expect_within(compare((double[]){1e-20, 1}, NULL, 2).entropy, 1e-20 * (1 + 20 * M_LN10), 1e-14,
                  0);
}

TEST(random_distributions_agree_with_the_definitions)
{
    kb_random *random = kb_random_new(1);
    for (int trial = 0; trial < 200; trial++) {
        double p[9], q[9], P = 0, Q = 0, entropy = 0, forward = 0, backward = 0;
        for (size_t i = 0; i < 9; i++) {
            P += p[i] = kb_random_uniform(random);
            Q += q[i] = 100 * kb_random_uniform(random);
        }
        for (size_t i = 0; i < 9; i++) {
            entropy -= p[i] / P * log(p[i] / P);
            forward += p[i] / P * log(p[i] / P / (q[i] / Q));
            backward -= q[i] / Q * log(p[i] / P / (q[i] / Q));
        }
        kb_divergence_result r = compare(p, q, 9);
        expect_within(r.entropy, entropy, 1e-14, 0);
        expect_within(r.divergence, forward, 0, 1e-14);
        expect_within(r.reverse_divergence, backward, 0, 1e-14);
        expect_within(r.cross_entropy, entropy + forward, 1e-14, 0);
    }
    kb_random_free(random);
}

/* p is q times 1 + t, so both λ are 1 + t. Its determinant is 3 (1 + t)², in any such units. */
TEST_EACH(gaussians_agree_with_the_closed_form, 5)
{
    double t = ((double[]){3, 0.25, -0.25, -1 + 0x1p-40, 0x1p-40})[_i], u = 0x1p30;
    double Q[] = {2 * u * u, 1, 1, 2 / u / u}, P[4];
    for (size_t k = 0; k < 4; k++)
        P[k] = Q[k] * (1 + t);
    kb_gaussian p = {NULL, kb_view(P, 2, 2)}, q = {NULL, kb_view(Q, 2, 2)};
    kb_divergence_result r;
    expect_status(kb_gaussian_divergence(&p, &q, &r), KB_OK);
    double expected = fabs(t) < 1e-6 ? t * t * (0.5 - t / 3) : t - log1p(t);
    expect_within(r.divergence, expected, 1e-13, 0);
    expect_answer(r.entropy, log(2 * M_PI * M_E * sqrt(3) * (1 + t)));

    p.mean = (double[]){u, 0};
    expect_status(kb_gaussian_divergence(&p, &q, &r), KB_OK);
    expect_answer(r.divergence, expected + 1.0 / 3);
    expect_answer(r.reverse_divergence, log1p(t) + (1.0 / 3 - t) / (1 + t));
}

static kb_status compare_gaussians(void *covariance)
{
    kb_divergence_result r;
    kb_gaussian p = {NULL, kb_view(covariance, 2, 2)};
    return kb_gaussian_divergence(&p, &p, &r);
}

TEST(what_is_no_distribution_is_refused)
{
    kb_divergence_result r;
    expect_status(kb_divergence((double[]){1, -1}, NULL, 2, NULL, &r), KB_BAD_INPUT);
    expect_contains(r.message, "entry 2 of p");
    expect_status(kb_divergence((double[]){1, 1}, (double[]){0, 0}, 2, NULL, &r), KB_BAD_INPUT);
    expect_contains(r.message, "of q add up to 0");
    expect_status(compare_gaussians((double[]){0.1, 0.3, 0.3, 0.9}), KB_BAD_INPUT);
    expect_status(compare_gaussians((double[]){2, 1, 0, 2}), KB_BAD_INPUT);
    expect_survives_no_memory(compare_gaussians, (double[]){2, 1, 1, 2});
}
