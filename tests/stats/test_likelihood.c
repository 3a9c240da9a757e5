#include "support/test.h"

#include <kobai/print_likelihood.h>

enum {
    N = 8
};

static const double sample[N] = {1.2, 0.4, 2.9, 3.3, 0.9, 1.7, 5.1, 2.2};
static const double sample_mean = 2.2125, sample_variance = 2.03609375;

/* The sample times move[0], plus move[1], from N(p[0], p[1]²). */
static double normal_with_gradient(size_t n, const double *p, double *gradient, void *user)
{
    (void)n;
    const double *move = user;
    double sum = 0, squares = 0;
    for (size_t i = 0; i < N; i++) {
        double z = (sample[i] * move[0] + move[1] - p[0]) / p[1];
        sum += z;
        squares += z * z;
    }
    gradient[0] = sum / p[1];
    gradient[1] = (squares - N) / p[1];
    return -N * log(p[1]) - squares / 2;
}

static double normal(size_t n, const double *p, void *user)
{
    return normal_with_gradient(n, p, (double[2]){0}, user);
}

TEST_EACH(a_normal_model_has_its_known_errors_in_any_units, 10)
{
    double moves[][2] = {{1, 0}, {1e12, 0}, {1e-12, 0}, {1, -sample_mean}, {1, 1e9}};
    double *move = moves[_i / 2], p[] = {move[0] + move[1], move[0]};
    double sigma = sqrt(sample_variance) * move[0], accuracy = move[1] > 1 ? 1e-4 : 1e-6;
    kb_objective f = {2, normal, _i % 2 ? normal_with_gradient : NULL, NULL, move};
    kb_likelihood_result r;
    ck_assert_msg(kb_maximum_likelihood(&f, p, NULL, &r) == KB_OK, "%s", r.message);
    expect_within(p[0], sample_mean * move[0] + move[1], 0, accuracy * sigma);
    expect_within(p[1], sigma, accuracy, 0);
    expect_within(r.standard_errors[0], sigma / sqrt(N), accuracy, 0);
    expect_within(r.standard_errors[1], sigma / sqrt(2 * N), accuracy, 0);
    kb_likelihood_result_free(&r);
}

/* A line over the years 2000 to 2007, whose estimates have a correlation of −0.9999993. */
static double trend(size_t n, const double *p, void *user)
{
    (void)n, (void)user;
    double sum = 0;
    for (size_t i = 0; i < N; i++)
        sum -= pow(sample[i] - p[0] - p[1] * (2000 + (double)i), 2) / 2;
    return sum;
}

TEST(differences_resolve_correlated_estimates)
{
    double p[] = {0, 0};
    kb_likelihood_result r;
    expect_status(kb_maximum_likelihood(&(kb_objective){2, .value = trend}, p, NULL, &r), KB_OK);
    expect_within(r.standard_errors[1], 1 / sqrt(42), 1e-6, 0);
    expect_within(r.standard_errors[0], sqrt(1.0 / N + 2003.5 * 2003.5 / 42), 1e-6, 0);
    kb_likelihood_result_free(&r);
}

static double redundant(size_t n, const double *p, void *product)
{
    return normal(n, (double[]){product ? p[0] * p[1] : p[0] + p[1], p[2]}, (double[]){1, 0});
}

TEST_EACH(redundant_parameters_get_no_errors_from_differences, 2)
{
    double p[] = {1, 2, 1};
    kb_objective f = {3, .value = redundant, .user = _i ? p : NULL};
    kb_likelihood_result r;
    expect_status(kb_maximum_likelihood(&f, p, NULL, &r), KB_SINGULAR);
    ck_assert(isnan(r.standard_errors[0]));
    expect_within(_i ? p[0] * p[1] : p[0] + p[1], sample_mean, 1e-6, 0);
    kb_likelihood_result_free(&r);
}

static kb_status fit_typed(const char *text, const char *start, kb_data data, double *p,
                           kb_likelihood_result *result, FILE *stream)
{
    kb_assignments *values;
    kb_typed_likelihood *likelihood = NULL;
    *result = (kb_likelihood_result){0};
    kb_status status = kb_assignments_new(start, &values, NULL);
    if (status != KB_OK)
        return status;
    memcpy(p, values->values, values->count * sizeof *p);
    status = kb_typed_likelihood_new(text, (const char *[]){"x"}, 1,
                                     &(kb_model_options){.start = values}, &likelihood, NULL);
    if (status == KB_OK)
        status = kb_typed_likelihood_fit(likelihood, data, p, NULL, result);
    if (status == KB_OK && stream)
        status = kb_print_likelihood(stream, likelihood, p, result, NULL);
    kb_typed_likelihood_free(likelihood);
    kb_assignments_free(values);
    return status;
}

static const double *const columns[] = {sample};
static const char gamma_model[] = "(k-1)*log(x) - x/s - k*log(s) - lgamma(k)";

/* scipy.stats.gamma.fit, and the inverse of Fisher's information with scipy's trigamma. */
TEST(a_gamma_distribution_agrees_with_scipy)
{
    double p[2];
    kb_likelihood_result r;
    ck_assert(fit_typed(gamma_model, "k=1,s=1", kb_data_of(columns, N), p, &r, NULL) == KB_OK);
    expect_answer(p[0], 2.166708757567);
    expect_answer(p[1], 1.021134009023);
    expect_answer(r.standard_errors[0], 1.011078550128);
    expect_answer(r.standard_errors[1], 0.535921712561);
    kb_likelihood_result_free(&r);
}

/* Enough rows for threads. Those of weight 0 lie outside the domain. */
TEST(weights_count_rows)
{
    static double x[40001], w[40001];
    double count = 0, sum = 0, p[1];
    for (size_t i = 0; i < KB_LENGTH(x); i++) {
        count += w[i] = (double)(i % 3);
        x[i] = w[i] == 0 ? -5 : (double)(i % 7);
        sum += w[i] * x[i];
    }
    kb_likelihood_result r;
    kb_data data = {(const double *[]){x}, KB_LENGTH(x), w, NULL};
    ck_assert(fit_typed("x*log(m) - m - lgamma(x+1)", "m=1", data, p, &r, NULL) == KB_OK);
    expect_answer(p[0], sum / count);
    expect_answer(r.standard_errors[0], sqrt(sum) / count);
    kb_likelihood_result_free(&r);
}

TEST(models_without_a_proper_maximum_are_not_solved)
{
    static const char *const cases[][3] = {
        {"-log(s) - (x-a*b)^2/(2s^2)", "a=1,b=2,s=1", "do not determine a, b:"},
        {"-(x-a-b)^2", "a=1,b=2", "do not determine a, b:"},
        {"-log(1 + exp(-b*x))", "b=0", ""}, /* classes that a threshold separates */
        {"-abs(x-m)", "m=2", ""},
        {"-log(s) + 0*x", "s=1", ""},
        {"r*exp(-r*x)", "r=1", "looks like a density"},
        {"log(x-m)", "m=1", "row 2: the log-likelihood is undefined"},
    };
    for (size_t k = 0; k < KB_LENGTH(cases); k++) {
        double p[3];
        kb_likelihood_result r;
        kb_status status = fit_typed(cases[k][0], cases[k][1], kb_data_of(columns, N), p, &r, NULL);
        ck_assert_msg(status != KB_OK && r.message[0], "%s", cases[k][0]);
        expect_contains(r.message, cases[k][2]);
        kb_likelihood_result_free(&r);
    }
}

TEST(a_gaussian_has_the_samples_moments)
{
    double X[] = {1e9, 0, 1e9 + 1, 2, 1e9 + 2, 1, 1e9 + 3, 3};
    kb_gaussian_options options = kb_gaussian_defaults();
    kb_gaussian_result r;
    for (int ddof = 0; ddof < 2; ddof++) {
        double divisor = 4 - ddof;
        options.ddof = ddof;
        expect_status(kb_gaussian_fit(kb_view(X, 4, 2), &options, &r), KB_OK);
        ck_assert(r.mean[0] == 1e9 + 1.5 && r.mean[1] == 1.5);
        expect_answer(KB_AT(r.covariance, 0, 0), 5 / divisor);
        expect_answer(KB_AT(r.covariance, 1, 0), 4 / divisor);
        expect_answer(r.log_likelihood, -4 * log(2 * M_PI * 3 / divisor) - divisor);
        kb_gaussian_result_free(&r);
    }
    expect_status(kb_gaussian_fit(kb_view((double[]){1, 3, 2, 6, 4, 12}, 3, 2), NULL, &r),
                  KB_SINGULAR);
    expect_contains(r.message, "column 2 is a linear function of column 1");
    kb_gaussian_result_free(&r);
}

static kb_status fit_and_print(void *stream)
{
    double p[] = {1, 1};
    kb_likelihood_result r;
    kb_gaussian_result g = {0};
    kb_status status =
        kb_maximum_likelihood(&(kb_objective){2, normal, .user = (double[]){1, 0}}, p, NULL, NULL);
    if (status != KB_OK)
        return status;
    status = fit_typed(gamma_model, "k=1,s=1", kb_data_of(columns, N), p, &r, stream);
    kb_likelihood_result_free(&r);
    if (status == KB_OK)
        status = kb_gaussian_fit(kb_view(sample, N / 2, 2), NULL, &g);
    if (status == KB_OK)
        status = kb_print_gaussian(stream, &g, NULL);
    kb_gaussian_result_free(&g);
    return status;
}

TEST(likelihoods_survive_no_memory)
{
    FILE *stream = tmpfile();
    expect_survives_no_memory(fit_and_print, stream);
    ck_assert(fclose(stream) == 0);
}
