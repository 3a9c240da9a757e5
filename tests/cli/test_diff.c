#include "support/test.h"

TEST(diff_gives_numbers_at_a_point_and_formulas_without_one)
{
    outcome run = run_kobai("diff", "x^2*y+y^3", "--at", "x=1,y=2", "--format", "json");
    ck_assert_int_eq(run.exit_status, 0);
    ck_assert_double_eq(number_at(run, "f"), 10);
    ck_assert_double_eq(number_at(run, "gradient.y"), 13);
    ck_assert_double_eq(number_at(run, "hessian.1.1"), 12);
    expect_answer(number_at(run, "differences.x"), 4);

    run = run_kobai("diff", "x^2*y+y^3", "--format", "json");
    ck_assert_str_eq(string_at(run, "f"), "x^2*y + y^3");
    ck_assert_str_eq(string_at(run, "gradient.y"), "x^2 + 3y^2");
    ck_assert_str_eq(string_at(run, "hessian.1.0"), "2x");
}

TEST(a_formula_may_begin_with_a_minus_sign)
{
    ck_assert_double_eq(
        number_at(run_kobai("diff", "-x^2", "--at", "x=3", "--format", "json"), "f"), -9);
}

TEST(the_steps_of_diff_back_propagate)
{
    outcome run = run_kobai("diff", "(a·m + o·n)·tax", "--at", "a=100,m=2,o=150,n=3,tax=1.1",
                            "--steps", "--format", "json");
    const double adjoints[] = {2.2, 110, 3.3, 165, 650, 1.1, 1.1, 1.1, 1};
    json_t *steps = json_at(run, "steps");
    ck_assert_uint_eq(json_array_size(steps), KB_LENGTH(adjoints));
    for (size_t i = 0; i < KB_LENGTH(adjoints); i++)
        expect_answer(json_number_value(json_object_get(json_array_get(steps, i), "adjoint")),
                      adjoints[i]);
    ck_assert_str_eq(string_at(run, "steps.8.definition"), "v3*tax");
    expect_answer(number_at(run, "steps.8.value"), 715);
}

TEST(diff_writes_latex_in_which_names_stay_text)
{
    expect_contains(run_kobai("diff", "sqrt(1+x^2)", "--format", "latex").out,
                    "\\frac{x}{\\sqrt{1 + {x}^{2}}}");
    const char *out = run_kobai("diff", "'5% \\input'^2", "--steps", "--format", "latex").out;
    expect_contains(out, "5\\%");
    ck_assert_ptr_null(strstr(out, "\\input"));
}

TEST(diff_refuses_bad_input_and_reports_an_infinite_slope)
{
    expect_refused(run_kobai("diff", "x$+1", "--at", "x=3"), "x$+1\n   ^");
    expect_refused(run_kobai("diff", "x+y", "--at", "x=1"), "y is not one of the variables");
    expect_refused(run_kobai("diff", "x", "--at", "x=1,x=2"), "--at: x is given twice");
    expect_refused(run_kobai("diff", "x^2 + sqrt(x-3)", "--at", "x=1"), "sqrt(x-3) is undefined");
    outcome run = run_kobai("diff", "sqrt(x)", "--at", "x=0", "--format", "json");
    ck_assert_int_eq(run.exit_status, 1);
    ck_assert_str_eq(string_at(run, "status"), "singular");
    ck_assert(json_is_null(json_at(run, "gradient.x")));
}

TEST(several_formulas_give_their_jacobian)
{
    outcome run = run_kobai("diff", "x^2; y*x; 3", "--format", "json");
    ck_assert_str_eq(string_at(run, "jacobian.0.0"), "2x");
    ck_assert_str_eq(string_at(run, "jacobian.0.1"), "0");
    ck_assert_str_eq(string_at(run, "jacobian.1.1"), "x");
    run = run_kobai("diff", "x+y; sqrt(x)", "--at", "x=0,y=1", "--format", "json");
    ck_assert_str_eq(string_at(run, "status"), "singular");
    expect_refused(run_kobai("diff", "x; x+z", "--at", "x=1"), "z");
}

TEST(a_formula_that_would_not_survive_typesetting_is_given_in_words)
{
    outcome run = run_kobai("diff", "x*y*z", "--format", "markdown");
    expect_contains(run.out, "$y \\thinspace  z$");
    expect_contains(run_kobai("diff", "2*'a%'^2", "--format", "markdown").out, "- f: 2");
    run = run_kobai(
        "diff",
        "1/(x+2x^2+3x^3+4x^4+5x^5+6x^6+7x^7+8x^8+9x^9+x^10+x^11+x^12+x^13+x^14+x^15+x^16+x^17)",
        "--format", "latex");
    expect_contains(run.out, "f: 1/\\allowbreak{}(");
}
