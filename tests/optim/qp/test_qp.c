#include "planted.h"

#include <stdio.h>

static const kb_lp_read_options quadratic = {.quadratic = true};
static const char *const methods[] = {"active-set", "interior-point"};

static outcome run_qp(const char *model, int method)
{
    return run_kobai("qp", model, "--method", methods[method], "--format", "json", "--steps");
}

static void expect_near(outcome run, const char *path, double expected)
{
    expect_within(number_at(run, path), expected, 1e-7, 1e-7);
}

TEST_EACH(one_equation_and_its_multiplier, 2)
{
    outcome run = run_qp("min x^2+2y^2+3z^2; x+y+z=1", _i);
    expect_near(run, "x.x", 6.0 / 11);
    expect_near(run, "x.y", 3.0 / 11);
    expect_near(run, "x.z", 2.0 / 11);
    expect_near(run, "duals.c1", 12.0 / 11);
    expect_near(run, "objective", 6.0 / 11);
}

TEST_EACH(a_maximum_has_no_duality_gap, 2)
{
    outcome run = run_qp("max 4x+6y-2x^2-2xy-2y^2; x+2y<=2; x>=0; y>=0", _i);
    expect_near(run, "x.x", 1.0 / 3);
    expect_near(run, "x.y", 5.0 / 6);
    expect_near(run, "duals.c1", 1);
    expect_near(run, "bound_duals.x", 0);
    expect_near(run, "objective", 25.0 / 6);
    expect_near(run, "dual_value", 25.0 / 6);
    expect_near(run, "kkt.stationarity", 0);
    if (_i == 0) /* the dual function l²/2 − l + 14/3 at l = 0 */
        expect_near(run, "steps.0.objective", 14.0 / 3);

    /* The dual solution gives x: it is the free maximum of the Lagrangian. */
    run = run_qp("max 4x+6y-2x^2-2xy-2y^2-(x+2y-2)", _i);
    expect_near(run, "x.y", 5.0 / 6);
    expect_near(run, "objective", 25.0 / 6);
}

TEST_EACH(a_positive_diagonal_is_not_convexity, 2)
{
    outcome run = run_qp("min x^2+6xy+y^2; x+y<=5; -1<=x<=1; -1<=y<=1", _i);
    ck_assert_int_eq(run.exit_status, 1);
    ck_assert_str_eq(string_at(run, "status"), "not_convex");
    if (_i == 0) {
        expect_near(run, "objective", -4);
        double x = number_at(run, "certificate.x"), y = number_at(run, "certificate.y");
        ck_assert(x * x + 6 * x * y + y * y < 0);
    }
}

TEST_EACH(convexity_counts_along_the_equations_alone, 2)
{
    outcome run = run_qp("max xy; x+y=10", _i);
    ck_assert_str_eq(string_at(run, "status"), "ok");
    expect_near(run, "objective", 25);
    expect_near(run, "duals.c1", 5);
    ck_assert_str_eq(string_at(run_qp("max xy; x+y<=10", _i), "status"), "not_convex");
    run = run_qp("min xy; x+2y=8", _i);
    ck_assert_str_eq(string_at(run, "status"), "not_convex");
    if (_i == 0)
        expect_near(run, "x.x", 4);
}

TEST_EACH(no_optimum_comes_with_a_proof, 2)
{
    outcome run = run_qp("min (x-y)^2-x-y; x+y>=1", _i);
    ck_assert_str_eq(string_at(run, "status"), "unbounded");
    expect_near(run, "certificate.x", 1);
    expect_near(run, "certificate.y", 1);
    run = run_qp("min x^2+y^2; x+y>=3; 2x+2y<=2", _i);
    ck_assert_str_eq(string_at(run, "status"), "infeasible");
    expect_near(run, "certificate.c1", 1);
    expect_near(run, "certificate.c2", -0.5);
}

TEST(what_is_no_quadratic_program_is_refused)
{
    expect_refused(run_kobai("qp", "min x^3; x>=1"), "^");
    expect_refused(run_kobai("qp", "min x^2; x^2+y<=1"), "^");
    expect_refused(run_kobai("qp", "min x^2", "--method", "simplex"), "active-set");
    outcome run =
        run_kobai("qp", "min x^2+y^2; x+y>=1", "--max-iterations", "0", "--format", "json");
    ck_assert_str_eq(string_at(run, "status"), "iteration_limit");
}

TEST_EACH(both_methods_find_what_was_planted, KINDS)
{
    kb_random *random = kb_random_new(100 + (uint32_t)_i);
    for (int trial = 0; trial < 60; trial++) {
        planted p;
        plant(&p, (planted_kind)_i, random);
        if (trial % 2)
            change_units(&p, random);
        kb_lp_model *model = model_of(&p);
        kb_qp_options options = kb_qp_defaults();
        for (int method = KB_QP_ACTIVE_SET; method <= KB_QP_INTERIOR_POINT; method++) {
            kb_qp_result result;
            options.method = (kb_qp_method)method;
            if (kb_qp(model, &options, &result) != p.status)
                ck_abort_msg("trial %d, method %d: %s", trial, method, result.message);
            if (p.status == KB_OK)
                expect_within(result.objective, p.objective, 0, 1e-7 * p.objective_terms);
            kb_qp_result_free(&result);
        }
        kb_lp_model_free(model);
    }
    kb_random_free(random);
}

typedef struct request {
    const kb_lp_model *model;
    kb_qp_method method;
} request;

static kb_status solve_and_print(void *user)
{
    const request *r = user;
    kb_steps *steps = kb_steps_new();
    if (!steps)
        return KB_NO_MEMORY;
    kb_qp_options options = kb_qp_defaults();
    options.method = r->method;
    options.trace = kb_steps_trace(steps);
    kb_qp_result result;
    kb_status status = kb_qp(r->model, &options, &result);
    if (status == KB_STOPPED) {
        status = KB_NO_MEMORY;
    } else if (kb_status_has_result(status)) {
        kb_print_options print = kb_print_defaults();
        print.steps = steps;
        FILE *stream = fopen(scratch_path("report"), "w");
        status = kb_print_qp(stream, r->model, &result, &print);
        fclose(stream);
    }
    kb_qp_result_free(&result);
    kb_steps_free(steps);
    return status;
}

TEST_EACH(quadratic_programs_survive_no_memory, 2)
{
    kb_lp_model *model;
    const char *text = _i ? "min (x-y)^2-x-y; x+y>=1" : "min x^2+y^2; x+y>=1; x<=0";
    expect_status(kb_lp_model_parse(text, &quadratic, &model, NULL), KB_OK);
    expect_survives_no_memory(solve_and_print, &(request){model, KB_QP_ACTIVE_SET});
    expect_survives_no_memory(solve_and_print, &(request){model, KB_QP_INTERIOR_POINT});
    kb_lp_model_free(model);
}

/* The same problem with its variables in reverse, and everything in other units. */
static kb_lp_model *disguised(const kb_lp_model *model, double objective, kb_random *random)
{
    size_t n = model->A.cols;
    kb_sparse *rows;
    expect_status(kb_sparse_transpose(&model->A, &rows, NULL), KB_OK);
    double *unit = calloc(2 * n, sizeof *unit), *values = unit + n;
    kb_index *places = calloc(n, sizeof *places), last = (kb_index)n - 1;
    ck_assert(unit && places);
    kb_lp_builder *builder = kb_lp_builder_new(false);
    for (size_t j = n; j-- > 0;) {
        unit[j] = pow(10, 12 * kb_random_uniform(random) - 6);
        kb_lp_add_variable(builder, NULL, objective * model->cost[j] * unit[j],
                           model->lower[j] / unit[j], model->upper[j] / unit[j]);
    }
    const kb_sparse *Q = &model->Q;
    for (kb_index j = 0; j <= last; j++)
        for (kb_index k = Q->starts[j]; k < Q->starts[j + 1]; k++)
            kb_lp_add_quadratic(builder, last - Q->indices[k], last - j,
                                objective * Q->values[k] / 2 * unit[Q->indices[k]] * unit[j]);
    for (size_t i = rows->cols; i-- > 0;) {
        double factor = pow(10, 12 * kb_random_uniform(random) - 6);
        size_t count = 0;
        for (kb_index k = rows->starts[i]; k < rows->starts[i + 1]; k++, count++) {
            places[count] = last - rows->indices[k];
            values[count] = factor * rows->values[k] * unit[rows->indices[k]];
        }
        kb_lp_add_row(builder, NULL, count, places, values, factor * model->row_lower[i],
                      factor * model->row_upper[i]);
    }
    kb_lp_model *result;
    expect_status(kb_lp_model_new(builder, &result, NULL), KB_OK);
    result->constant = objective * model->constant;
    kb_lp_builder_free(builder);
    kb_sparse_free(rows);
    free(places);
    free(unit);
    return result;
}

DATA_TEST_EACH(maros_meszaros_problems_reach_their_optima, 2)
{
    kb_random *random = kb_random_new(1);
    FILE *list = fopen(data_path("maros-meszaros/optima.tsv"), "r");
    ck_assert(list && fscanf(list, "%*[^\n]") == 0);
    char name[32], optimum[32], path[64];
    size_t count = 0;
    for (; fscanf(list, "%31s %*s %*s %31s", name, optimum) == 2; count++) {
        kb_lp_model *model;
        kb_qp_result result;
        snprintf(path, sizeof path, "maros-meszaros/%s.qps.gz", name);
        expect_status(kb_lp_model_read(data_path(path), &quadratic, &model, NULL), KB_OK);
        double unit = _i == 0 ? 1 : count % 2 ? 1e12 : 1e-12;
        if (_i == 1) {
            kb_lp_model *given = model;
            model = disguised(given, unit, random);
            kb_lp_model_free(given);
        }
        kb_status expected = strcmp(name, "values") == 0 ? KB_NOT_CONVEX : KB_OK;
        double listed = strtod(optimum, NULL);
        ck_assert_msg(kb_qp(model, NULL, &result) == expected, "%s: %s", name, result.message);
        expect_within(result.objective / unit, listed, 0, 1e-6 * fmax(1, fabs(listed)));
        kb_qp_result_free(&result);
        kb_lp_model_free(model);
    }
    ck_assert_uint_gt(count, 0);
    fclose(list);
    kb_random_free(random);
}

TEST(an_objective_far_from_the_origin_keeps_its_digits)
{
    outcome run = run_kobai("qp", "min (x-1e8)^2 + y^2; x + y <= 99999998", "--format", "json");
    expect_within(number_at(run, "objective"), 2, 1e-2, 0);
}

/* The nearest point of x + y = 2a to (a, a + 1) is half a unit from it in each coordinate. */
TEST_EACH(squares_about_a_far_centre_keep_their_digits, 2)
{
    static const char *const centres[] = {"1e3", "1e6", "1e9", "(1e9/3)", "(0.1-1e12)"};
    for (size_t k = 0; k < KB_LENGTH(centres); k++) {
        const char *a = centres[k];
        char model[200];
        (void)snprintf(model, sizeof model, "min (x-%s)^2/3+(y-%s-1)^2/3; x+y<=2*%s", a, a, a);
        outcome run = run_qp(model, _i);
        ck_assert_str_eq(string_at(run, "status"), "ok");
        expect_near(run, "objective", 1.0 / 6);
        expect_near(run, "duals.c1", -1.0 / 3);
        expect_within(number_at(run, "x.y") - number_at(run, "x.x"), 1, 0, 1e-3);
    }
    outcome run = run_qp("max -1-(x-1e9)^2-(y-3)^2; 0<=x<=2e9; 0<=y<=1", _i);
    expect_near(run, "objective", -5);
    expect_near(run, "x.y", 1);
    expect_near(run_qp("min (x-y-1)^2+(x-1e9)^2; y>=1e9", _i), "objective", 0.5);
    run = run_qp("min (x-1e9)^2+(y-1e9)^2; x+y<=2e9; x+2y>=3e9+2; 2x+y>=3e9+2", _i);
    ck_assert_str_eq(string_at(run, "status"), "infeasible");
    expect_within(number_at(run_qp("min (x-1e9-0.1)^2", _i), "objective"), 0, 0, 1e-20);
}
