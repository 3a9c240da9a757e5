#include "support/test.h"

TEST(usage_faults_are_named)
{
    expect_refused(run_program(NULL, (const char *const[]){KOBAI_COMMAND, NULL}), "no command");
    expect_refused(run_kobai("eigs"), "\"eigs\" is no command");
    expect_refused(run_kobai("eig"), "kobai eig ");
    expect_refused(run_kobai("eig", "[1", "2]"), "put quotes around");
    expect_refused(run_kobai("eig", "[1]", "--stepz"), "no option --stepz");
    expect_refused(run_kobai("eig", "[1]", "--steps=3"), "--steps takes no value");
    expect_refused(run_kobai("eig", "[1]", "--format"), "--format needs a value");
    expect_refused(run_kobai("eig", "[1]", "--format", "pdf"), "markdown or latex, not \"pdf\"");
    expect_refused(run_kobai("eig", "[1]", "--digits", "18"), "from 1 to 17");
    expect_refused(run_kobai("eig", "[1]", "--threads", "-1"), "--threads");
    expect_refused(run_kobai("diff", "x*y", "--at", "x=1", "--at", "y=2"), "given twice");
}

TEST(a_mistyped_word_gets_a_suggestion)
{
    expect_refused(run_kobai("minimise", "x^2"), "did you mean minimize?");
    expect_refused(run_kobai("eigenvalues"), "did you mean eig?");
    expect_refused(run_kobai("fti"), "did you mean fit?");
    expect_refused(run_kobai("--verison"), "did you mean --version?");
    expect_refused(run_kobai("eig", "[1]", "--diagonalise"), "did you mean --diagonalize?");
    expect_refused(run_kobai("eig", "[1]", "--fromat=json"), "did you mean --format?");
    expect_refused(run_kobai("eig", "[1]", "--method", "jacoby"), "did you mean jacobi?");
    expect_refused(run_kobai("dp", "napsack"), "did you mean knapsack?");
    ck_assert(!strstr(run_kobai("integrate").err, "did you mean"));
    ck_assert(!strstr(run_kobai("eig", "[1]", "--colour-scheme").err, "did you mean"));
}

TEST(options_stand_anywhere_and_a_formula_may_begin_with_a_minus)
{
    outcome run = run_kobai("diff", "--at=x=3", "-x^2", "--format", "JSON");
    expect_answer(number_at(run, "f"), -9);
    run = run_kobai("diff", "--format=json", "--at", "x=3", "--", "-x");
    expect_answer(number_at(run, "f"), -3);
}

TEST(digits_round_the_text)
{
    expect_contains(run_kobai("eig", "[1/3]", "--digits", "3").out, " 0.333\n");
}

TEST(a_result_that_cannot_be_written_is_no_success)
{
    const char *line = "'" KOBAI_COMMAND "' eig [1] >/dev/full";
    expect_refused(run_program(NULL, (const char *const[]){"sh", "-c", line, NULL}),
                   "cannot write");
}

TEST(bytes_that_are_not_utf8_are_mended_in_a_path_and_refused_in_a_name)
{
    const char *path = scratch_file("caf\xE9.csv", "x,y\n1,2\n2,3\n4,4\n");
    outcome run = run_kobai("fit", "y = a*x", path, "--format", "json");
    ck_assert_int_eq(run.exit_status, 0);
    expect_contains(run.out, "caf\uFFFD.csv");
    expect_refused(run_kobai("diff", "'i\xFF' + 1"), "0xFF");
    ck_assert_int_eq(run_kobai("diff", "'é θ' + 1").exit_status, 0);
}

TEST(endless_steps_are_refused)
{
    expect_refused(run_kobai("roots", "x^3-2x+2", "--from", "x=0", "--method", "newton",
                             "--max-iterations", "1000000000", "--steps"),
                   "the limit of 256 MB");
}
