#include "support/test.h"

#include <kobai/print_likelihood.h>

static const double four_points[] = {0, 0, 1, 2, 2, 1, 3, 3};

static kb_line_options with(kb_error_model errors)
{
    kb_line_options options = kb_line_defaults();
    options.errors = errors;
    return options;
}

TEST(exercise_s5)
{
    kb_line_options input = with(KB_INPUT_ERRORS);
    kb_line_result r;
    expect_status(kb_line_fit(kb_view(four_points, 4, 2), NULL, &r), KB_OK);
    expect_answer(r.slopes[0], 0.8);
    expect_answer(r.intercept, 0.3);
    expect_answer(r.sum_of_squares, 1.8);
    expect_answer(r.slope_errors[0], sqrt(0.9 / 5));
    expect_answer(r.intercept_error, sqrt(0.9 * 14 / 20));
    kb_line_result_free(&r);

    expect_status(kb_line_fit(kb_view(four_points, 4, 2), &input, &r), KB_OK);
    expect_answer(r.slopes[0], 1);
    expect_answer(r.intercept, 0);
    expect_answer(r.sum_of_squares, 1);
    kb_line_result_free(&r);

    kb_const_matrix upright = kb_view((double[]){2, 0, 2, 1, 2, 3}, 3, 2);
    expect_status(kb_line_fit(upright, NULL, &r), KB_SINGULAR);
    expect_contains(r.message, "column 1 is constant");
    kb_line_result_free(&r);
    for (int york = 0; york < 2; york++) {
        input.sigma_x = input.sigma_y = york ? (double[]){1, 2, 3} : NULL;
        expect_status(kb_line_fit(upright, &input, &r), KB_OK);
        ck_assert(r.normal[0] == 1 && r.normal[1] == 0 && r.offset == 2 && isnan(r.slopes[0]));
        kb_line_result_free(&r);
    }
}

/* The expected values are ODRPACK's, through scipy.odr. */
TEST(a_plane_with_known_ratios_agrees_with_odrpack)
{
    double X[] = {0, 0, 1, 1, 0, 3.2, 0, 1, -0.3, 1, 1, 2.1, 2, 1, 3.7, 1, 3, 0.4};
    kb_line_options options = with(KB_INPUT_ERRORS);
    options.ratios = (double[]){1, 0.5, 2};
    kb_line_result r;
    expect_status(kb_line_fit(kb_view(X, 6, 3), &options, &r), KB_OK);
    expect_answer(r.intercept, 0.9186209331);
    expect_answer(r.slopes[0], 1.9993235781);
    expect_answer(r.slopes[1], -0.9013905816);
    expect_answer(r.intercept_error, 0.2341487061);
    expect_answer(r.slope_errors[0], 0.2033307665);
    expect_answer(r.slope_errors[1], 0.1392466580);
    expect_answer(r.sum_of_squares, 0.04002664932);
    kb_line_result_free(&r);
}

enum {
    MOST = 600
};

typedef struct cloud {
    size_t n;
    double X[2 * MOST], sx[MOST], sy[MOST], r[MOST];
} cloud;

/* With errors of very different sizes, and often no trend, χ² has several minima. */
static void draw_cloud(kb_random *random, size_t n, cloud *c)
{
    double slope = kb_random_normal(random) * (double)kb_random_below(random, 2);
    c->n = n;
    for (size_t i = 0; i < n; i++) {
        double t = kb_random_normal(random);
        c->X[2 * i] = t + kb_random_normal(random);
        c->X[2 * i + 1] = slope * t + kb_random_normal(random);
        c->sx[i] = exp(kb_random_normal(random));
        c->sy[i] = exp(kb_random_normal(random));
        c->r[i] = 1.6 * kb_random_uniform(random) - 0.8;
    }
}

static double chi_squared(const cloud *c, double slope)
{
    double mass = 0, sum = 0, squares = 0;
    for (size_t i = 0; i < c->n; i++) {
        double a = slope * c->sx[i], b = c->sy[i], w = 1 / (a * a - 2 * c->r[i] * a * b + b * b);
        double e = c->X[2 * i + 1] - slope * c->X[2 * i];
        mass += w;
        sum += w * e;
        squares += w * e * e;
    }
    return squares - sum * sum / mass;
}

TEST(no_slope_beats_yorks)
{
    kb_random *random = kb_random_new(3);
    static cloud c;
    for (int trial = 0; trial < 300; trial++) {
        draw_cloud(random, 3 + kb_random_below(random, 12), &c);
        kb_line_options options = {KB_INPUT_ERRORS, .sigma_x = c.sx, c.sy, c.r};
        kb_line_result r;
        expect_status(kb_line_fit(kb_view(c.X, c.n, 2), &options, &r), KB_OK);
        expect_within(r.sum_of_squares, chi_squared(&c, r.slopes[0]), 1e-9, 1e-11);
        for (int k = 0; k < 1000; k++)
            if (chi_squared(&c, tan(k * M_PI / 1000 + 0.001)) < r.sum_of_squares * (1 - 1e-9))
                ck_abort_msg("trial %d, angle %d", trial, k);
        kb_line_result_free(&r);
    }
    kb_random_free(random);
}

static void expect_same_line(const kb_line_result *a, const kb_line_result *b)
{
    expect_answer(a->slopes[0], b->slopes[0]);
    expect_answer(a->intercept, b->intercept);
    expect_answer(a->sum_of_squares, b->sum_of_squares);
    double factor = a->known_errors == b->known_errors ? 1 : a->noise;
    expect_answer(a->slope_errors[0] * factor, b->slope_errors[0]);
    expect_answer(a->intercept_error * factor, b->intercept_error);
}

/* Without errors in x it is weighted least squares, and with equal errors the closed form. */
TEST_EACH(yorks_line_has_the_others_as_special_cases, 2)
{
    kb_random *random = kb_random_new(4);
    static cloud c;
    draw_cloud(random, MOST - 1, &c);
    for (size_t i = 0; i < c.n; i++) {
        c.sx[i] = _i ? 0.5 : 0;
        c.sy[i] = _i ? 3 : c.sy[i];
    }
    kb_line_options york = {KB_INPUT_ERRORS, .sigma_x = c.sx, .sigma_y = c.sy};
    kb_line_options other[] = {{KB_OUTPUT_ERRORS, .sigma_y = c.sy},
                               {KB_INPUT_ERRORS, .ratios = (double[]){0.5, 3}}};
    kb_line_result a, b;
    expect_status(kb_line_fit(kb_view(c.X, c.n, 2), &york, &a), KB_OK);
    expect_status(kb_line_fit(kb_view(c.X, c.n, 2), &other[_i], &b), KB_OK);
    expect_same_line(&a, &b);
    kb_line_result_free(&a);
    kb_line_result_free(&b);
    kb_random_free(random);
}

/* The output-error model, known ratios, and York's, with each axis in units of its own. */
TEST_EACH(units_and_shifts_do_not_matter, 3)
{
    static const double moves[][3] = {
        {1, 1, 0}, {1e12, 1e12, 0}, {1e-12, 1e12, 0}, {1e12, 1e-12, 0}, {1, 1, 1e9}};
    static cloud c;
    double slope = 0, error = 0, squares = 0, places[2 * 20], distances[20];
    for (size_t m = 0; m < KB_LENGTH(moves); m++) {
        kb_random *random = kb_random_new(5);
        draw_cloud(random, 20, &c);
        kb_random_free(random);
        for (size_t i = 0; i < c.n; i++) {
            c.X[2 * i + 1] = (c.X[2 * i + 1] + c.X[2 * i]) * moves[m][1] - moves[m][2];
            c.X[2 * i] = c.X[2 * i] * moves[m][0] + moves[m][2];
            c.sx[i] *= moves[m][0];
            c.sy[i] *= moves[m][1];
        }
        kb_line_options options[] = {{KB_OUTPUT_ERRORS, .sigma_y = c.sy},
                                     {KB_INPUT_ERRORS, .ratios = moves[m]},
                                     {KB_INPUT_ERRORS, .sigma_x = c.sx, c.sy, c.r}};
        kb_line_result r;
        expect_status(kb_line_fit(kb_view(c.X, c.n, 2), &options[_i], &r), KB_OK);
        if (m == 0) {
            slope = r.slopes[0];
            error = r.slope_errors[0];
            squares = r.sum_of_squares;
        }
        double unit = moves[m][1] / moves[m][0], accuracy = moves[m][2] > 0 ? 1e-5 : 1e-11, sum = 0;
        expect_within(r.slopes[0], slope * unit, accuracy, 0);
        expect_within(r.slope_errors[0], error * unit, accuracy, 0);
        expect_within(r.sum_of_squares, squares, accuracy, 0);
        expect_status(kb_line_places(kb_view(c.X, c.n, 2), &options[_i], &r,
                                     kb_matrix_of(places, c.n, 2), distances, NULL),
                      KB_OK);
        for (size_t i = 0; i < c.n; i++) {
            sum += distances[i] * distances[i];
            expect_within(places[2 * i + 1], r.intercept + r.slopes[0] * places[2 * i], 1e-13,
                          1e-12 * moves[m][1]);
            ck_assert((distances[i] > 0) ==
                      (c.X[2 * i + 1] > r.intercept + r.slopes[0] * c.X[2 * i]));
        }
        expect_within(sum, squares, accuracy, 0);
        kb_line_result_free(&r);
    }
}

/* Columns of very different sizes, and a fit that is exact but for rounding. */
TEST_EACH(exact_planes_are_found, 2)
{
    static double X[MOST * 9];
    kb_random *random = kb_random_new(6);
    kb_line_options options = with((kb_error_model)_i);
    for (size_t d = 2; d <= 9; d++) {
        size_t n = d % 2 ? d : 60 * d;
        for (size_t i = 0; i < n; i++) {
            X[i * d + d - 1] = 7;
            for (size_t j = 0; j + 1 < d; j++) {
                X[i * d + j] = kb_random_normal(random) * pow(100, (double)j - 3);
                X[i * d + d - 1] += X[i * d + j] * pow(-100, 3 - (double)j);
            }
        }
        kb_line_result r;
        expect_status(kb_line_fit(kb_view(X, n, d), &options, &r), KB_OK);
        expect_answer(r.intercept, 7);
        for (size_t j = 0; j + 1 < d; j++)
            expect_within(r.slopes[j], pow(-100, 3 - (double)j), 1e-10, 0);
        kb_line_result_free(&r);
    }
    kb_random_free(random);
}

TEST(level_and_upright_lines_survive_rounding)
{
    kb_line_options input = with(KB_INPUT_ERRORS);
    kb_line_result r;
    expect_status(kb_line_fit(kb_view((double[]){0, 0.3, 1, 0.1 + 0.2, 5, 0.3}, 3, 2), NULL, &r),
                  KB_OK);
    ck_assert(r.slopes[0] == 0);
    kb_line_result_free(&r);
    double cross[] = {-0.1, 0.7, 0.1, 0.7, -0.1, -0.3, 0.1, -0.3};
    expect_status(kb_line_fit(kb_view(cross, 4, 2), &input, &r), KB_OK);
    expect_contains(r.message, "vertical");
    kb_line_result_free(&r);
}

TEST(undetermined_lines_are_reported)
{
    static const struct {
        kb_error_model errors;
        bool york;
        size_t d;
        double X[12];
        const char *message;
    } cases[] = {
        {KB_INPUT_ERRORS, false, 2, {0.1, 0.1, 0.1, 0.3, 0.3, 0.1, 0.3, 0.3}, "every direction"},
        {KB_INPUT_ERRORS, true, 2, {0.1, 0.1, 0.1, 0.3, 0.3, 0.1, 0.3, 0.3}, "every direction"},
        {KB_INPUT_ERRORS, false, 2, {1, 2, 1, 2, 1, 2, 1, 2}, "all the same"},
        {KB_INPUT_ERRORS, true, 2, {1, 2, 1, 2, 1, 2, 1, 2}, "all the same"},
        {KB_INPUT_ERRORS, false, 3, {0.1, 0.2, 0.3, 1, 2, 3, 2, 4, 6, 7, 14, 21}, "many planes"},
        {KB_OUTPUT_ERRORS,
         false,
         3,
         {0.1, 0.3, 5, 1, 3, 3, 2, 6, 6, 7, 21, 1},
         "column 2 is a linear function of column 1"},
    };
    for (size_t k = 0; k < KB_LENGTH(cases); k++) {
        kb_line_options options = with(cases[k].errors);
        options.sigma_x = options.sigma_y = cases[k].york ? (double[]){1, 1, 1, 1} : NULL;
        kb_line_result r;
        expect_status(kb_line_fit(kb_view(cases[k].X, 4, cases[k].d), &options, &r), KB_SINGULAR);
        expect_contains(r.message, cases[k].message);
        ck_assert(isnan(r.slopes[0]) && isnan(r.normal[0]));
        kb_line_result_free(&r);
    }
}

static kb_status fit_and_print(void *options)
{
    kb_line_result r;
    FILE *stream = tmpfile();
    kb_status status = kb_line_fit(kb_view(four_points, 4, 2), options, &r);
    if (status == KB_OK)
        status = kb_print_line(stream, options, NULL, &r, NULL);
    kb_line_result_free(&r);
    ck_assert(fclose(stream) == 0);
    return status;
}

TEST(lines_survive_no_memory)
{
    kb_line_options options = with(KB_INPUT_ERRORS);
    expect_survives_no_memory(fit_and_print, NULL);
    expect_survives_no_memory(fit_and_print, &options);
    options.sigma_x = options.sigma_y = (double[]){1, 2, 3, 4};
    expect_survives_no_memory(fit_and_print, &options);
}
