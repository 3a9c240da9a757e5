#include "support/test.h"

#include <kobai/print_tune.h>

enum {
    ROWS = 40,
    MANY = 211 /* more than two blocks */
};

static double X[2 * MANY], y[MANY];

static void make_data(double x_unit, double y_unit, double shift)
{
    for (size_t row = 0; row < MANY; row++) {
        double i = (double)row, a = 5 * fmod(0.618 * i, 1), b = 2 * fmod(0.7549 * i, 1);
        X[2 * row] = a * x_unit;
        X[2 * row + 1] = b + shift;
        y[row] = (sin(a) + 0.5 * cos(2 * b) + 0.1 * sin(i * i)) * y_unit + shift;
    }
}

/* scikit-learn's GaussianProcessRegressor, with a constant times Matern(nu=2.5) or RBF plus a
 * WhiteKernel: at given parameters, and at its optimum. */
static const struct {
    double log_likelihood, means[2], deviations[2];
    double greatest, signal, noise, lengths[2];
} sklearn[] = {
    {-6.974298674,
     {0.5826363065, -0.01340258128},
     {0.1215687567, 1.150813858},
     17.35334675,
     0.9884145424,
     0.06434979268,
     {2.226929724, 1.74549561}},
    {-0.4372597583,
     {0.5845625753, -0.01342750809},
     {0.09243936517, 1.098926977},
     18.7856266,
     0.9668009944,
     0.07293624657,
     {1.747959385, 1.171719347}},
};

TEST_EACH(agrees_with_scikit_learn, 2)
{
    make_data(1, 1, 0);
    kb_gp_options options = kb_gp_defaults();
    options.kernel = (kb_gp_kernel)_i;
    options.known = (kb_gp_parameters){0, 1.2, 0.2, (double[]){1.5, 0.8}};
    kb_gp_result r;
    double at[] = {1, 1, 6, -1}, means[2], deviations[2];
    expect_status(kb_gp_fit(kb_view(X, ROWS, 2), y, &options, &r), KB_OK);
    expect_status(kb_gp_predict(r.process, kb_view(at, 2, 2), means, deviations, NULL), KB_OK);
    expect_within(r.log_likelihood, sklearn[_i].log_likelihood, 0, 1e-6);
    for (size_t i = 0; i < 2; i++) {
        expect_answer(means[i], sklearn[_i].means[i]);
        expect_answer(deviations[i], sklearn[_i].deviations[i]);
    }
    kb_gp_result_free(&r);

    options.known = (kb_gp_parameters){0, NAN, NAN, NULL};
    expect_status(kb_gp_fit(kb_view(X, ROWS, 2), y, &options, &r), KB_OK);
    expect_within(r.log_likelihood, sklearn[_i].greatest, 0, 1e-6);
    expect_within(r.parameters.signal, sklearn[_i].signal, 1e-3, 0);
    expect_within(r.parameters.noise, sklearn[_i].noise, 1e-3, 0);
    for (size_t j = 0; j < 2; j++)
        expect_within(r.parameters.lengths[j], sklearn[_i].lengths[j], 1e-3, 0);
    kb_gp_result_free(&r);
}

TEST(units_and_shifts_do_not_matter)
{
    kb_gp_result plain, moved;
    make_data(1, 1, 0);
    expect_status(kb_gp_fit(kb_view(X, ROWS, 2), y, NULL, &plain), KB_OK);
    make_data(1e-12, 1e12, 1e9);
    expect_status(kb_gp_fit(kb_view(X, ROWS, 2), y, NULL, &moved), KB_OK);
    expect_within(moved.parameters.lengths[0], 1e-12 * plain.parameters.lengths[0], 1e-3, 0);
    expect_within(moved.parameters.lengths[1], plain.parameters.lengths[1], 1e-3, 0);
    expect_within(moved.parameters.noise, 1e12 * plain.parameters.noise, 1e-3, 0);
    expect_within(moved.log_likelihood, plain.log_likelihood - ROWS * log(1e12), 0, 1e-4);
    kb_gp_result_free(&plain);
    kb_gp_result_free(&moved);
}

static double likelihood_at(kb_gp_parameters known)
{
    kb_gp_options options = kb_gp_defaults();
    options.known = known;
    kb_gp_result r;
    expect_status(kb_gp_fit(kb_view(X, MANY, 2), y, &options, &r), KB_OK);
    kb_gp_result_free(&r);
    return r.log_likelihood;
}

TEST(no_neighbour_of_the_fit_is_likelier)
{
    make_data(1, 1, 0);
    kb_gp_result r;
    expect_status(kb_gp_fit(kb_view(X, MANY, 2), y, NULL, &r), KB_OK);
    expect_within(r.parameters.noise, 0.1 * M_SQRT1_2, 0.15, 0);
    expect_within(r.left_out_ratio, 1, 0.1, 0);
    for (int k = 0; k < 10; k++) {
        double lengths[] = {r.parameters.lengths[0], r.parameters.lengths[1]};
        kb_gp_parameters p = r.parameters;
        p.lengths = lengths;
        double *changed[] = {&p.mean, &p.signal, &p.noise, &lengths[0], &lengths[1]};
        *changed[k / 2] *= k % 2 ? 1.01 : 0.99;
        ck_assert(likelihood_at(p) < r.log_likelihood);
    }
    kb_gp_result_free(&r);
}

TEST(left_out_error_is_that_of_fits_without_each_row)
{
    make_data(1, 1, 0);
    kb_gp_options options = kb_gp_defaults();
    options.known = (kb_gp_parameters){0.3, 1.2, 0.2, (double[]){1.5, 0.8}};
    kb_gp_result r;
    double squares = 0, mean;
    for (size_t i = 0; i < 10; i++) { /* rows i to i + 9 are the first ten, rotated */
        memcpy(X + 2 * (i + 10), X + 2 * i, 2 * sizeof *X);
        y[i + 10] = y[i];
        expect_status(kb_gp_fit(kb_view(X + 2 * (i + 1), 9, 2), y + i + 1, &options, &r), KB_OK);
        expect_status(kb_gp_predict(r.process, kb_view(X + 2 * i, 1, 2), &mean, NULL, NULL), KB_OK);
        squares += (mean - y[i]) * (mean - y[i]);
        kb_gp_result_free(&r);
    }
    expect_status(kb_gp_fit(kb_view(X, 10, 2), y, &options, &r), KB_OK);
    expect_answer(r.left_out_error, sqrt(squares / 10));
    kb_gp_result_free(&r);
}

TEST_EACH(exact_values_are_interpolated, 4)
{
    double x[MANY], means[MANY], deviations[MANY], frequency = _i < 2 ? 1 : 12;
    for (size_t i = 0; i < MANY; i++) {
        x[i] = (double)i / 20;
        y[i] = sin(frequency * x[i]);
    }
    kb_gp_options options = kb_gp_defaults();
    options.kernel = (kb_gp_kernel)(_i % 2);
    kb_gp_result r;
    expect_status(kb_gp_fit(kb_view(x, MANY, 1), y, &options, &r), KB_OK);
    for (size_t i = 0; i < MANY; i++)
        x[i] += 0.02;
    expect_status(kb_gp_predict(r.process, kb_view(x, MANY, 1), means, deviations, NULL), KB_OK);
    for (size_t i = 0; i + 1 < MANY; i++)
        expect_within(means[i], sin(frequency * x[i]), 0, fmin(0.01, 5 * deviations[i]));
    kb_gp_result_free(&r);
}

TEST(bad_data_is_named)
{
    kb_gp_result r;
    double flat[] = {1, 7, 2, 7, 3, 7}, x[] = {1, 2, 3};
    expect_status(kb_gp_fit(kb_view(flat, 3, 2), x, NULL, &r), KB_BAD_INPUT);
    expect_contains(r.message, "column 2 is constant");
    expect_status(kb_gp_fit(kb_view(x, 3, 1), (double[]){0.1, 0.1, 0.1}, NULL, &r), KB_BAD_INPUT);
    expect_contains(r.message, "y is constant");
    expect_status(kb_gp_fit(kb_view(x, 3, 1), (double[]){1, NAN, 2}, NULL, &r), KB_BAD_INPUT);
    expect_status(kb_gp_fit(kb_view(x, KB_GP_MAX_ROWS + 1, 1), x, NULL, &r), KB_TOO_LARGE);
}

TEST(an_iteration_limit_is_reported)
{
    make_data(1, 1, 0);
    kb_gp_options options = kb_gp_defaults();
    options.max_iterations = 1;
    kb_gp_result r;
    expect_status(kb_gp_fit(kb_view(X, ROWS, 2), y, &options, &r), KB_ITERATION_LIMIT);
    kb_gp_result_free(&r);
}

static kb_status fit_and_print(void *stream)
{
    kb_gp_result r;
    kb_status status = kb_gp_fit(kb_view(X, 10, 2), y, NULL, &r);
    if (status == KB_OK)
        status = kb_print_gp(stream, &r, "y", kb_view(X, 2, 2), NULL);
    kb_gp_result_free(&r);
    return status;
}

TEST(a_process_survives_no_memory)
{
    make_data(1, 1, 0);
    FILE *stream = tmpfile();
    expect_survives_no_memory(fit_and_print, stream);
    ck_assert(fclose(stream) == 0);
}
