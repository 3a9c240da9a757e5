#include "support/test.h"

#include <kobai/print_tune.h>

static const double least_of_branin = 5 / (4 * M_PI);
static const kb_tune_parameter branin_box[] = {{.name = "x", .lower = -5, .upper = 10},
                                               {.name = "y", .lower = 0, .upper = 15}};

static double branin(size_t n, const double *x, void *user)
{
    (void)n;
    double a = x[0] / M_PI, b = x[1] - 1.275 * a * a + 5 * a - 6;
    double f = b * b + 10 * (1 - 1 / (8 * M_PI)) * cos(x[0]) + 10;
    return user ? f * *(double *)user : f;
}

static kb_tune_options options_for(kb_tune_method method, size_t trials)
{
    kb_tune_options options = kb_tune_defaults();
    options.method = method;
    options.trials = trials;
    return options;
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median_of_seeds(const kb_tune_problem *problem, kb_tune_method method, uint32_t seeds)
{
    double best[20];
    kb_tune_options options = options_for(method, 30);
    for (options.seed = 0; options.seed < seeds; options.seed++) {
        kb_tune_result r;
        expect_status(kb_tune(problem, NULL, &options, &r), KB_OK);
        ck_assert_uint_eq(r.points.rows, 30);
        best[options.seed] = r.value;
        kb_tune_result_free(&r);
    }
    qsort(best, seeds, sizeof *best, ascending);
    return (best[(seeds - 1) / 2] + best[seeds / 2]) / 2;
}

TEST(bayesian_search_beats_random_search_on_branin)
{
    kb_tune_problem problem = {2, branin_box, branin, NULL};
    double bayesian = median_of_seeds(&problem, KB_TUNE_BAYESIAN, 20) - least_of_branin;
    double random = median_of_seeds(&problem, KB_TUNE_RANDOM, 20) - least_of_branin;
    ck_assert_msg(bayesian >= 0 && bayesian < random / 20, "%g against %g", bayesian, random);
}

/* Least at a rate of 0.01 and 64 units. Past 0.1 it blows up, and past 1 it fails. */
static double training_loss(size_t n, const double *x, void *user)
{
    (void)n, (void)user;
    double a = log10(x[0]) + 2, b = log2(x[1]) - 6;
    return x[0] > 1 ? NAN : x[0] > 0.1 ? 1e30 * x[0] : a * a + b * b / 10;
}

static const kb_tune_parameter training_box[] = {{"rate", 1e-5, 10, true, false, 0},
                                                 {"units", 4, 1024, true, true, 0},
                                                 {"fixed", 3, 3, false, false, 0}};

TEST(failures_and_blow_ups_do_not_spoil_the_process)
{
    kb_tune_problem problem = {3, training_box, training_loss, NULL};
    ck_assert_double_lt(median_of_seeds(&problem, KB_TUNE_BAYESIAN, 7),
                        median_of_seeds(&problem, KB_TUNE_RANDOM, 7) / 3);
}

TEST_EACH(every_trial_is_in_range_and_in_the_result, 3)
{
    kb_tune_problem problem = {3, training_box, training_loss, NULL};
    kb_tune_options options = options_for((kb_tune_method)_i, 20);
    kb_steps *steps = kb_steps_new();
    options.trace = kb_steps_trace(steps);
    kb_tune_result r;
    double best[3];
    expect_status(kb_tune(&problem, best, &options, &r), KB_OK);
    ck_assert_uint_eq(kb_steps_count(steps), r.points.rows);
    size_t failures = 0;
    for (size_t i = 0; i < r.points.rows; i++) {
        const double *x = &KB_AT(r.points, i, 0);
        ck_assert(x[0] >= 1e-5 && x[0] <= 10 && x[1] >= 4 && x[1] <= 1024 && x[2] == 3);
        ck_assert(x[1] == round(x[1]) && !(r.values[i] < r.value));
        ck_assert(x[0] > 1 ? isnan(r.values[i]) : r.values[i] == training_loss(3, x, NULL));
        failures += x[0] > 1;
    }
    ck_assert(failures > 0 && failures == r.failures && training_loss(3, best, NULL) == r.value);
    kb_tune_result_free(&r);
    kb_steps_free(steps);
}

TEST(maximising_in_other_units_makes_the_same_trials)
{
    double plain[2], scaled[2], unit = -0x1p-40;
    kb_tune_options options = options_for(KB_TUNE_BAYESIAN, 15);
    expect_status(kb_tune(&(kb_tune_problem){2, branin_box, branin, NULL}, plain, &options, NULL),
                  KB_OK);
    options.maximize = true;
    expect_status(kb_tune(&(kb_tune_problem){2, branin_box, branin, &unit}, scaled, &options, NULL),
                  KB_OK);
    expect_answer(scaled[0], plain[0]);
    expect_answer(scaled[1], plain[1]);
}

TEST(a_grid_shares_its_trials)
{
    kb_tune_parameter box[] = {{"rate", 1e-4, 0.1, true, false, 4}, {"units", 1, 9, true, true, 0}};
    kb_tune_options options = options_for(KB_TUNE_GRID, 30);
    kb_tune_problem problem = {2, box, training_loss, NULL};
    kb_tune_result r;
    expect_status(kb_tune(&problem, NULL, &options, &r), KB_OK);
    ck_assert_uint_eq(r.points.rows, 28);
    for (size_t i = 0; i < 28; i++) {
        expect_within(KB_AT(r.points, i, 0), ((double[]){1e-4, 1e-3, 0.01, 0.1})[i / 7], 1e-15, 0);
        ck_assert(KB_AT(r.points, i, 1) == ((double[]){1, 2, 3, 4, 5, 6, 9})[i % 7]);
    }
    expect_contains(r.message, "units is at the upper end");
    kb_tune_result_free(&r);
    options.trials = 7;
    expect_status(kb_tune(&problem, NULL, &options, &r), KB_BAD_INPUT);
    expect_contains(r.message, "at least 8 points");
}

static double count_visit(size_t n, const double *x, void *visits)
{
    (void)n;
    ((int *)visits)[(int)(x[0] + 1 + 3 * (x[1] - 1))]++;
    return x[0] * x[1];
}

TEST_EACH(a_small_space_is_tried_once, 3)
{
    kb_tune_parameter box[] = {{"a", -1, 1, false, true, 0}, {"b", 1, 4, true, true, 0}};
    int visits[12] = {0};
    kb_tune_options options = options_for((kb_tune_method)_i, 30);
    expect_status(kb_tune(&(kb_tune_problem){2, box, count_visit, visits}, NULL, &options, NULL),
                  KB_OK);
    for (size_t i = 0; i < 12; i++)
        ck_assert_int_eq(visits[i], 1);
}

static double constant(size_t n, const double *x, void *value)
{
    (void)n, (void)x;
    return *(double *)value;
}

static int stop_at_third(const kb_step *step, void *user)
{
    (void)user;
    return step->index == 3;
}

TEST(level_failing_and_stopped_searches_keep_their_trials)
{
    static const kb_status outcomes[] = {KB_OK, KB_STALLED, KB_STOPPED};
    for (size_t i = 0; i < 3; i++) {
        double value = i == 1 ? -INFINITY : 1;
        kb_tune_options options = kb_tune_defaults();
        options.trace.on_step = i == 2 ? stop_at_third : NULL;
        kb_tune_result r;
        expect_status(
            kb_tune(&(kb_tune_problem){2, branin_box, constant, &value}, NULL, &options, &r),
            outcomes[i]);
        ck_assert_uint_eq(r.points.rows, i == 2 ? 3 : 30);
        kb_tune_result_free(&r);
    }
}

TEST(bad_ranges_are_named)
{
    static const struct {
        kb_tune_parameter range;
        const char *message;
    } cases[] = {
        {{"rate", 0, 1, true, false, 0}, "rate, from 0 to 1, must be positive"},
        {{"rate", 2, 1, false, false, 0}, "lower end first"},
        {{"rate", 0, INFINITY, false, false, 0}, "must be finite"},
        {{"units", 0.5, 3, false, true, 0}, "whole numbers"},
        {{NULL, 0, 1, false, false, 0}, "no name"},
    };
    for (size_t i = 0; i < KB_LENGTH(cases); i++) {
        kb_tune_result r;
        expect_status(kb_tune(&(kb_tune_problem){1, &cases[i].range, branin, NULL}, NULL, NULL, &r),
                      KB_BAD_INPUT);
        expect_contains(r.message, cases[i].message);
    }
}

static kb_status search_and_print(void *stream)
{
    kb_tune_problem problem = {2, branin_box, branin, NULL};
    kb_tune_options options = options_for(KB_TUNE_BAYESIAN, 4);
    kb_print_options printing = kb_print_defaults();
    printing.format = KB_JSON;
    kb_tune_result r;
    kb_status status = kb_tune(&problem, NULL, &options, &r);
    if (status == KB_OK)
        status = kb_print_tune(stream, &problem, NULL, &r, &printing);
    kb_tune_result_free(&r);
    return status;
}

TEST(a_search_survives_no_memory_and_prints_its_trials)
{
    FILE *stream = tmpfile();
    expect_survives_no_memory(search_and_print, stream);
    rewind(stream);
    outcome printed = {.json = json_loadf(stream, JSON_DISABLE_EOF_CHECK, NULL)};
    double x[] = {number_at(printed, "best.x"), number_at(printed, "best.y")};
    expect_answer(number_at(printed, "value"), branin(2, x, NULL));
    ck_assert(number_at(printed, "trials.3.2") >= number_at(printed, "value"));
    json_decref(printed.json);
    ck_assert(fclose(stream) == 0);
}
