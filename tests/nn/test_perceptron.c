#include "support/test.h"

#include <kobai/print_perceptron.h>

static const double pairs[] = {0, 0, 0, 1, 1, 0, 1, 1};

static void expect_column(outcome run, size_t column, const double *expected)
{
    for (size_t i = 0; i < 4; i++) {
        json_t *row = json_array_get(json_at(run, "table"), i);
        ck_assert(json_number_value(json_array_get(row, column)) == expected[i]);
    }
}

TEST(n1_three_gates_and_xor_from_them)
{
    outcome run =
        run_kobai("gates", "[0.5 0.5 -0.7; -0.5 -0.5 0.7; 0.5 0.5 -0.2]", "--format", "json");
    expect_column(run, 2, (double[]){0, 0, 0, 1});
    expect_column(run, 3, (double[]){1, 1, 1, 0});
    expect_column(run, 4, (double[]){0, 1, 1, 1});
    ck_assert_str_eq(string_at(run, "gates.y2"), "NAND");
    run = run_kobai("gates", "[-0.5 -0.5 0.7; 0.5 0.5 -0.2]", "[0.5 0.5 -0.7]", "--steps",
                    "--format", "json");
    expect_column(run, 4, (double[]){0, 1, 1, 0});
    ck_assert_str_eq(string_at(run, "gates.y"), "XOR");
    expect_answer(number_at(run, "steps.3.s1"), -0.3);
    expect_answer(number_at(run, "steps.3.y"), -0.2);
}

TEST(n2_and_is_learned)
{
    double unit[3] = {0};
    kb_perceptron_result result;
    expect_status(kb_perceptron(kb_view(pairs, 4, 2), kb_gate_outputs("and"), unit, NULL, &result),
                  KB_OK);
    const size_t mistakes[] = {1, 3, 3, 2, 1, 0};
    ck_assert_uint_eq(result.epochs, KB_LENGTH(mistakes));
    ck_assert_mem_eq(result.mistakes, mistakes, sizeof mistakes);
    ck_assert(unit[0] == 2 && unit[1] == 1 && unit[2] == -2 && result.misclassified == 0);
    kb_perceptron_result_free(&result);
}

TEST(n2_xor_is_not)
{
    outcome run = run_kobai("perceptron", "xor", "--epochs", "8", "--format", "json");
    ck_assert_int_eq(run.exit_status, 1);
    ck_assert_str_eq(string_at(run, "status"), "cycling");
    const int mistakes[] = {2, 3, 4, 4, 4, 4, 4, 4};
    ck_assert_uint_eq(json_array_size(json_at(run, "mistakes")), 8);
    for (size_t e = 0; e < 8; e++)
        ck_assert(json_number_value(json_array_get(json_at(run, "mistakes"), e)) == mistakes[e]);
}

/* Novikoff's bound: from zero there are at most (R / γ)² mistakes. */
TEST_EACH(separable_samples_are_separated_within_the_bound, 8)
{
    enum {
        ROWS = 60,
        N = 5
    };
    kb_random *random = kb_random_new((uint32_t)_i);
    double plane[N + 1], X[ROWS][N], targets[ROWS], unit[N + 1] = {0}, squared_length = 0;
    for (size_t j = 0; j <= N; j++) {
        plane[j] = kb_random_normal(random) * (j < N ? 1 : 0.1);
        squared_length += plane[j] * plane[j];
    }
    const double gamma = 0.1;
    for (size_t i = 0; i < ROWS;) {
        double sum = plane[N];
        for (size_t j = 0; j < N; j++)
            sum += plane[j] * (X[i][j] = 2 * kb_random_uniform(random) - 1);
        targets[i] = sum > 0;
        i += fabs(sum) >= gamma * sqrt(squared_length);
    }
    kb_perceptron_result result;
    expect_status(kb_perceptron(kb_view(X[0], ROWS, N), targets, unit, NULL, &result), KB_OK);
    size_t total = 0;
    for (size_t e = 0; e < result.epochs; e++)
        total += result.mistakes[e];
    ck_assert((double)total <= (N + 1) / (gamma * gamma) && result.margin >= 0);
    for (size_t i = 0; i < ROWS; i++)
        ck_assert(kb_perceptron_fires(unit, X[i], N) == (targets[i] == 1));
    kb_perceptron_result_free(&result);
    kb_random_free(random);
}

TEST(a_table_gives_its_classes_in_order)
{
    const char *table = scratch_file("and.csv", "p,q,both\n1,1,yes\n0,0,no\n0,1,no\n1,0,no\n");
    outcome run = run_kobai("perceptron", table, "--target", "both", "--format", "json");
    ck_assert_str_eq(string_at(run, "classes.1"), "yes");
    double b = number_at(run, "b"), p = number_at(run, "w.0"), q = number_at(run, "w.1");
    ck_assert(p + q + b > 0 && p + b <= 0 && q + b <= 0 && b <= 0);
    expect_refused(run_kobai("perceptron", "[1 0; 2 1; 3 2]", "--target", "2"), "has 3");
}

TEST(bad_samples_and_layers_are_refused)
{
    expect_refused(run_kobai("perceptron", "[0 0; 1 1]", "[1 -1]"), "target 2 is -1");
    expect_refused(run_kobai("perceptron", "[0 0; 1 1]", "[1 0 1]"), "but 3 targets");
    expect_refused(run_kobai("perceptron", "and", "--from", "[1 2]"), "needs 3");
    expect_refused(run_kobai("perceptron", "and", "--rate", "0"), "positive");
    expect_refused(run_kobai("gates", "[1 1 0]", "[1 1 0]"), "need 2");
    expect_refused(run_kobai("gates", "[1 1 1 1 1 1 1 1 1 1 1 1 1 0]"), "at most 12");
}

static kb_scalar bill(kb_scalar_graph *graph, kb_scalar *x)
{
    const char *names[] = {"a", "m", "o", "n", "tax"};
    const double values[] = {100, 2, 150, 3, 1.1};
    for (size_t j = 0; j < 5; j++)
        x[j] = kb_scalar_input(graph, names[j], values[j]);
    return kb_scalar_mul(kb_scalar_add(kb_scalar_mul(x[0], x[1]), kb_scalar_mul(x[2], x[3])), x[4]);
}

TEST(n8_from_c_and_typed)
{
    kb_scalar_graph *graph = kb_scalar_graph_new();
    kb_scalar x[5], total = bill(graph, x);
    expect_status(kb_scalar_backward(total, NULL), KB_OK);
    expect_answer(kb_scalar_value(total), 715);
    outcome run = run_kobai("diff", "(a*m+o*n)*tax", "--at", "a=100,m=2,o=150,n=3,tax=1.1",
                            "--steps", "--format", "json");
    const double gradient[] = {2.2, 110, 3.3, 165, 650};
    for (size_t j = 0; j < 5; j++) {
        json_t *step = json_array_get(json_at(run, "steps"), j);
        expect_answer(kb_scalar_gradient(x[j]), gradient[j]);
        expect_answer(json_number_value(json_object_get(step, "adjoint")), gradient[j]);
    }
    kb_scalar_graph_free(graph);
}

TEST_EACH(scalar_operations_agree_with_typed_formulas, 2)
{
    double at[] = {_i ? 0.7 : 2.5, 1.3}, value, gradient[2];
    kb_formula *f;
    expect_status(kb_formula_new("sqrt(x^2 + exp(-y)) / ln(x + y) - tanh(x y) + 1/(1 + exp(-x)) * "
                                 "max(x - y, 0)",
                                 NULL, 0, &f, NULL),
                  KB_OK);
    kb_formula_evaluate(f, at, &value, gradient, NULL);
    kb_scalar_graph *graph = kb_scalar_graph_new();
    kb_scalar x = kb_scalar_input(graph, "x", at[0]), y = kb_scalar_input(graph, "y", at[1]);
    kb_scalar z = kb_scalar_add(kb_scalar_square(x), kb_scalar_exp(kb_scalar_neg(y)));
    z = kb_scalar_div(kb_scalar_sqrt(z), kb_scalar_log(kb_scalar_add(x, y)));
    z = kb_scalar_sub(z, kb_scalar_tanh(kb_scalar_mul(x, y)));
    z = kb_scalar_add(z, kb_scalar_mul(kb_scalar_sigmoid(x), kb_scalar_relu(kb_scalar_sub(x, y))));
    expect_status(kb_scalar_backward(z, NULL), KB_OK);
    expect_within(kb_scalar_value(z), value, 1e-14, 0);
    expect_within(kb_scalar_gradient(x), gradient[0], 1e-13, 0);
    expect_within(kb_scalar_gradient(y), gradient[1], 1e-13, 0);
    kb_scalar_graph_free(graph);
    kb_formula_free(f);
}

TEST(a_scalar_graph_names_what_is_not_finite)
{
    kb_scalar_graph *graph = kb_scalar_graph_new();
    kb_scalar zero = kb_scalar_input(graph, "x", 0);
    kb_error error;
    expect_status(kb_scalar_backward(kb_scalar_sqrt(zero), &error), KB_SINGULAR);
    expect_status(kb_scalar_backward(kb_scalar_exp(kb_scalar_log(zero)), &error), KB_BAD_INPUT);
    expect_contains(error.message, "node 3 (log)");
    kb_scalar_graph_free(graph);
}

static kb_status use_everything(void *stream)
{
    kb_scalar_graph *graph = kb_scalar_graph_new();
    kb_scalar x[5];
    kb_status status = kb_scalar_backward(bill(graph, x), NULL);
    if (status == KB_OK)
        status = kb_print_scalar_graph(stream, graph, NULL);
    kb_scalar_graph_free(graph);

    double unit[3] = {0};
    kb_const_matrix X = kb_view(pairs, 4, 2), layer = kb_view(unit, 1, 3);
    kb_perceptron_result result = {0};
    if (status == KB_OK)
        status = kb_perceptron(X, kb_gate_outputs("or"), unit, NULL, &result);
    if (status == KB_OK)
        status = kb_print_perceptron(stream, X, kb_gate_outputs("or"), NULL, unit, &result, NULL);
    kb_perceptron_result_free(&result);

    kb_truth_table *table = NULL;
    if (status == KB_OK)
        status = kb_truth_table_new(&layer, 1, &table, NULL);
    if (status == KB_OK)
        status = kb_print_truth_table(stream, &layer, 1, table, NULL);
    kb_truth_table_free(table);
    return status;
}

TEST(the_basics_survive_no_memory)
{
    FILE *stream = fopen(scratch_path("printed"), "w");
    expect_survives_no_memory(use_everything, stream);
    fclose(stream);
}

TEST(a_sum_that_is_zero_on_paper_does_not_fire)
{
    expect_column(run_kobai("gates", "[0.1 0.2 -0.3]", "--format", "json"), 2, (double[4]){0});
    ck_assert(kb_perceptron_fires((double[]){0.1, 0.2, -0.3 + 1e-12}, (double[]){1, 1}, 2));
}

/* A rate of 1 on whole numbers is exact. */
TEST_EACH(from_zero_the_rate_only_scales_the_answer, 20)
{
    double X[8][3], targets[8], exact[4] = {0}, scaled[4] = {0};
    kb_random *random = kb_random_new((uint32_t)_i + 1);
    for (size_t i = 0; i < 8; i++) {
        for (size_t j = 0; j < 3; j++)
            X[i][j] = (double)kb_random_below(random, 7) - 3;
        targets[i] = X[i][0] + 2 * X[i][1] > X[i][2] + 1;
    }
    kb_random_free(random);
    kb_perceptron_options options = kb_perceptron_defaults();
    expect_status(kb_perceptron(kb_view(X[0], 8, 3), targets, exact, &options, NULL), KB_OK);
    options.rate = 0.1;
    expect_status(kb_perceptron(kb_view(X[0], 8, 3), targets, scaled, &options, NULL), KB_OK);
    for (size_t j = 0; j < 4; j++)
        expect_within(scaled[j], 0.1 * exact[j], 1e-12, 0);
}
