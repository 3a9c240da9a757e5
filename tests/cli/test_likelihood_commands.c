#include "support/test.h"

#include "core/text.h"

static outcome solved(outcome run)
{
    ck_assert_msg(run.exit_status == 0, "%s%s", run.out, run.err);
    return run;
}

#define run_json(...) solved(run_kobai(__VA_ARGS__, "--format", "json"))

/* The line is the published one, and the standard errors are ODRPACK's. */
DATA_TEST_EACH(pearson_york_needs_no_options_in_any_units, 5)
{
    static const double moves[][3] = {
        {1, 1, 0}, {1e12, 1e12, 0}, {1e-12, 1e12, 0}, {1e3, 1e-12, 0}, {1, 1, 1e9}};
    const char *path = data_path("tables/pearson-york.csv");
    double a = moves[_i][0], b = moves[_i][1], shift = moves[_i][2];
    if (_i > 0) {
        kb_table *table;
        kb_text text = {0};
        expect_status(kb_table_read(path, NULL, &table, NULL), KB_OK);
        kb_text_add(&text, "x,y,weight_x,weight_y\n");
        for (size_t i = 0; i < kb_table_rows(table); i++)
            kb_text_format(
                &text, "%.17g,%.17g,%.17g,%.17g\n", kb_table_column(table, 0)[i] * a + shift,
                kb_table_column(table, 1)[i] * b + shift, kb_table_column(table, 2)[i] / a / a,
                kb_table_column(table, 3)[i] / b / b);
        path = scratch_file("moved.csv", text.data);
        kb_free(text.data);
        kb_table_free(table);
    }
    outcome run = _i % 2 ? run_json("line", path, "--errors", "input") : run_json("line", path);
    double slope = number_at(run, "slope"), accuracy = shift > 0 ? 1e-6 : 1e-8;
    expect_within(slope, -0.48053341 * b / a, accuracy, 0);
    expect_within(number_at(run, "intercept") - shift * (1 - slope), 5.47991022 * b, accuracy, 0);
    expect_within(number_at(run, "slope_error"), 0.0579850089 * b / a, accuracy, 0);
}

static const char *table_headed(const char *header)
{
    kb_text text = {0};
    kb_text_format(&text, "%s\n0,0,4,1\n1,2,4,1\n2,1,4,1\n3,3,4,1\n", header);
    const char *path = scratch_file("points.csv", text.data);
    kb_free(text.data);
    return path;
}

/* Deming's slope for these points, when the variance in y is δ times that in x. */
static double deming(double delta)
{
    return (5 - 5 * delta + hypot(5 - 5 * delta, 8 * sqrt(delta))) / 8;
}

TEST(errors_are_known_by_their_headings)
{
    static const struct {
        const char *header;
        double delta;
    } cases[] = {{"x,y,sx,sy", 1.0 / 16},
                 {"x,y,yerr,xerr", 16},
                 {"y,x,sx,sy", 1.0 / 16},
                 {"X,Y,W(X),W(Y)", 4},
                 {"Time (s),Height (m),time error (s),σ height", 1.0 / 16},
                 {"t,h,var_x,var_y", 0.25}};
    for (size_t k = 0; k < KB_LENGTH(cases); k++)
        expect_answer(number_at(run_json("line", table_headed(cases[k].header)), "slope"),
                      deming(cases[k].delta));
}

TEST(options_choose_the_errors)
{
    const char *path = table_headed("x,y,a,b");
    expect_answer(number_at(run_json("line", path, "--sigma-x", "a", "--weight-y", "b"), "slope"),
                  deming(1.0 / 16));
    expect_answer(number_at(run_json("line", path, "--columns", "x,y", "--ratio", "3"), "slope"),
                  deming(9));
    expect_answer(
        number_at(run_json("line", path, "--columns", "1,2", "--sigma-x", "1", "--sigma-y", "2"),
                  "slope"),
        deming(4));
    path = table_headed("x,y,sx,sy");
    outcome run = run_json("line", path, "--errors", "output");
    expect_answer(number_at(run, "slope"), 0.8);
    expect_answer(number_at(run, "slope_error"), sqrt(0.2));
    expect_refused(run_kobai("line", path, "--ratio", "2"), "not both");
    expect_refused(run_kobai("line", path, "--columns", "x,y,sx"), "--sigma-y");
    expect_refused(run_kobai("line", path, "--sigma-x", "z"), "z is none");
    expect_refused(run_kobai("line", scratch_file("w.csv", "x,y,wy\n0,1,1\n1,2,0\n2,2,1\n")),
                   "line 3: wy is 0");
    expect_refused(run_kobai("line", "[1; 2; 3]"), "two columns");
}

TEST(places_are_written_beside_the_rows)
{
    const char *out = scratch_path("out.csv");
    run_json("line", table_headed("x,y,a,b"), "--columns", "x,y", "--errors", "input", "--out",
             out);
    kb_table *table;
    expect_status(kb_table_read(out, NULL, &table, NULL), KB_OK);
    expect_answer(kb_table_column(table, kb_table_find(table, "fitted_x"))[1], 1.5);
    expect_answer(kb_table_column(table, kb_table_find(table, "distance"))[1], M_SQRT1_2);
    kb_table_free(table);
}

TEST(a_typed_likelihood_finds_its_columns)
{
    const char *path = scratch_file("t.csv", "Time (s),count,note\n2,2,a\n4,1,b\n-9,0,c\n");
    outcome run =
        run_json("likelihood", "log(r) - r*time", path, "--from", "r=1", "--weights", "count");
    expect_answer(number_at(run, "parameters.r"), 3.0 / 8);
    expect_answer(number_at(run, "std_errors.r"), sqrt(3) / 8);
    expect_refused(run_kobai("likelihood", "-(log(time) - m)^2", path, "--from", "m=0"), "line 4");
    expect_refused(run_kobai("likelihood", "log(r) - r*time*z", path, "--from", "r=1"),
                   "z is no column");
    expect_refused(run_kobai("likelihood", "count = r", path, "--from", "r=1"), "not an equation");
    expect_refused(run_kobai("likelihood", "r*count", path), "--from");
}

TEST(the_small_commands_give_their_keys)
{
    expect_answer(number_at(run_json("entropy", "[2 1 1]", "--bits"), "entropy"), 1.5);
    expect_answer(
        number_at(run_json("entropy", "--gaussian", "[0]", "[1]", "[1]", "[2]"), "divergence"),
        M_LN2 / 2);
    expect_refused(run_kobai("entropy", "[1 1]", "[1 1 1]"), "q has 3");
    expect_answer(number_at(run_json("gaussian", "[0 0; 1 2; 2 1; 3 3]"), "covariance.0.1"), 1);
    expect_answer(number_at(run_json("gaussian", "[2 4 9]"), "mean.0"), 5);
    outcome run = run_json("gp", "[0 1; 1 3]", "--kernel", "gaussian", "--length", "1", "--signal",
                           "1", "--noise", "0", "--mean", "0", "--at", "[0.5]");
    expect_answer(number_at(run, "predictions.0"), 4 * exp(-0.125) / (1 + exp(-0.5)));
}

/* ψ(1) = −γ, ψ′(1/2) = π²/2, ψ″(1) = −2ζ(3) and Γ(1/2) = √π */
TEST(the_gamma_function_has_its_known_values)
{
    outcome run =
        run_json("diff", "lgamma(x) + polygamma(1, y) + lgamma(z)", "--at", "x=1,y=1,z=0.5");
    expect_within(number_at(run, "f"), M_PI * M_PI / 6 + log(M_PI) / 2, 1e-14, 0);
    expect_within(number_at(run, "gradient.x"), -0.57721566490153286, 1e-14, 0);
    expect_within(number_at(run, "gradient.y"), -2 * 1.2020569031595943, 1e-14, 0);
    expect_within(number_at(run, "hessian.2.2"), M_PI * M_PI / 2, 1e-14, 0);
}

/* The last row is certain, and adds nothing. The others give a = −log 2 and b = 2 log 2, with the
 * variances 3/2 and 3. */
TEST_EACH(a_far_row_does_not_spoil_a_logistic_regression, 2)
{
    const char *formula =
        _i ? "y*(a+b*x) + log(1/(1+exp(a+b*x)))" : "y*(a+b*x) - log(1+exp(a+b*x))";
    outcome run = run_json("likelihood", formula, "[0 0; 0 0; 0 1; 1 0; 1 1; 1 1; 400 1]", "--from",
                           "a=0,b=0");
    expect_within(number_at(run, "parameters.b"), 2 * M_LN2, 1e-6, 0);
    expect_within(number_at(run, "std_errors.b"), sqrt(3), 1e-6, 0);
}

TEST(a_group_of_one_class_has_no_likeliest_odds)
{
    outcome run = run_kobai("likelihood", "y*(a+b*x) - log(1+exp(a+b*x))",
                            "[0 0; 0 1; 0 0; 0 1; 1 1; 1 1]", "--from", "a=0,b=0");
    ck_assert_int_eq(run.exit_status, 1);
}

TEST(the_chain_rule_survives_a_large_divisor)
{
    expect_within(number_at(run_json("diff", "log(1+exp(x))", "--at", "x=400"), "hessian.0.0"), 0,
                  0, 1e-15);
    expect_answer(number_at(run_json("diff", "log(1/(1+exp(x)))", "--at", "x=400"), "gradient.x"),
                  -1);
}

TEST(a_process_predicts_y_wherever_it_stands)
{
    const char *out = scratch_path("out.csv");
    outcome run = run_json("gp", scratch_file("yx.csv", "y,x\n1,0\n3,1\n"), "--kernel", "gaussian",
                           "--length", "1", "--signal", "1", "--noise", "0", "--mean", "0", "--at",
                           scratch_file("at.csv", "note,x\na,0.5\n"), "--out", out);
    ck_assert_str_eq(string_at(run, "target"), "y");
    kb_table *table;
    expect_status(kb_table_read(out, NULL, &table, NULL), KB_OK);
    expect_answer(kb_table_column(table, kb_table_find(table, "predicted"))[0],
                  4 * exp(-0.125) / (1 + exp(-0.5)));
    kb_table_free(table);
}

TEST(a_column_headed_target_is_not_passed_over)
{
    const char *path = table_headed("a,b,target,id");
    expect_refused(run_kobai("gp", path), "--target");
    expect_refused(run_kobai("line", path), "--columns");
    expect_answer(number_at(run_json("line", path, "--columns", "a,b"), "slope"), 0.8);
}
