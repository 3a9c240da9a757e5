/* Problems with a planted solution, in random units. That solution, rounded to any number of
 * digits, is right. With the last digit of one entry changed by 1, it is wrong. */
#include "support/test.h"

#include <kobai/check.h>

#include "core/text.h"

enum {
    N = 3,
    TRIALS = 60,
};

typedef struct planted {
    kb_random *random;
    double x[N], unit[N]; /* the solution, and the size of each variable */
    double M[N][N];       /* well conditioned, for variables of size 1 */
    double weight[N];     /* the size of each equation */
    kb_text text;
} planted;

static double between(planted *p, double least, double most)
{
    return least + (most - least) * kb_random_uniform(p->random);
}

static void plant(planted *p, int decades)
{
    for (size_t j = 0; j < N; j++) {
        p->unit[j] = pow(10, round(between(p, -decades, decades)));
        p->weight[j] = pow(10, round(between(p, -decades, decades)));
        p->x[j] = between(p, 1.5, 9) * p->unit[j];
        for (size_t i = 0; i < N; i++)
            p->M[i][j] = between(p, -1, 1) + 3 * (i == j);
    }
    p->text.length = 0;
}

/* x to so many digits, with `shift` added to the last digit of entry j. */
static const char *typed(const char *name, const double *x, int digits, size_t j, int shift)
{
    static char text[200];
    size_t length = kb_format_into(text, sizeof text, "%s[", name);
    for (size_t k = 0; k < N; k++) {
        double last = pow(10, floor(log10(fabs(x[k]))) - digits + 1);
        length +=
            kb_format_into(text + length, sizeof text - length, "%.*e%c", digits - 1,
                           (round(x[k] / last) + (k == j) * shift) * last, k + 1 < N ? ' ' : ']');
    }
    return text;
}

/* Row i of M at the distance from the solution, which is 0 there. */
static void add_row(planted *p, size_t i, const char *before, const char *after)
{
    kb_text_format(&p->text, "%s(0", before);
    for (size_t j = 0; j < N; j++)
        kb_text_format(&p->text, "%+.17g*(x%zu-%.17g)", p->M[i][j] / p->unit[j], j + 1, p->x[j]);
    kb_text_format(&p->text, ")%s", after);
}

static void add_weight(planted *p, size_t i)
{
    kb_text_format(&p->text, "%g*", p->weight[i]);
}

static kb_status by_solve(planted *p, const char *answer, kb_verdict *verdict)
{
    double A[N][N], b[N] = {0};
    for (size_t i = 0; i < N; i++)
        for (size_t j = 0; j < N; j++) {
            A[i][j] = p->weight[i] * p->M[i][j] / p->unit[j];
            b[i] += A[i][j] * p->x[j];
        }
    return kb_check_solve(kb_view(*A, N, N), b, answer, verdict);
}

/* Triangular, with the solution on its diagonal. Its entries have one unit. */
static kb_status by_eigenvalues(planted *p, const char *answer, kb_verdict *verdict)
{
    double A[N][N] = {{0}};
    for (size_t i = 0; i < N; i++)
        for (size_t j = i; j < N; j++)
            A[i][j] = i == j ? p->x[i] : p->M[i][j] * p->unit[0] * p->weight[i] / p->weight[j];
    return kb_check_eig(kb_view(*A, N, N), (kb_const_matrix){0}, answer, verdict);
}

static kb_status by_roots(planted *p, const char *answer, kb_verdict *verdict)
{
    for (size_t i = 0; i < N; i++) {
        add_weight(p, i);
        add_row(p, i, "sinh", ";");
    }
    kb_equations *equations;
    kb_status status = kb_equations_new(p->text.data, NULL, 0, &equations, NULL);
    if (status == KB_OK)
        status =
            kb_check_roots((kb_fit_problem[]){kb_equations_problem(equations)}, answer, verdict);
    kb_equations_free(equations);
    return status;
}

static kb_status by_formula(planted *p, const char *constraints, const char *answer,
                            kb_verdict *verdict)
{
    kb_formula *formula;
    kb_inequalities *rows = NULL;
    kb_status status = kb_formula_new(p->text.data, NULL, 0, &formula, NULL);
    if (status == KB_OK && constraints)
        status = kb_inequalities_new(constraints, kb_formula_variables(formula), N, &rows, NULL);
    if (status == KB_OK) {
        kb_objective f = kb_formula_objective(formula);
        kb_constraints c = rows ? kb_inequalities_constraints(rows) : (kb_constraints){0};
        status = kb_check_optimum(&(kb_optimum_problem){&f, .constraints = rows ? &c : NULL},
                                  answer, verdict);
    }
    kb_inequalities_free(rows);
    kb_formula_free(formula);
    return status;
}

static kb_status by_minimize(planted *p, const char *answer, kb_verdict *verdict)
{
    for (size_t i = 0; i < N; i++) {
        add_weight(p, 0);
        add_row(p, i, "cosh", i + 1 < N ? "+" : "");
    }
    return by_formula(p, NULL, answer, verdict);
}

/* The least of r₀ + r₁² + r₂² with r₀ ≥ 0. */
static void add_bowl(planted *p)
{
    for (size_t i = 0; i < N; i++) {
        add_weight(p, 0);
        add_row(p, i, "", i == 0 ? "+" : i + 1 < N ? "^2+" : "^2");
    }
}

static kb_status by_constrained(planted *p, const char *answer, kb_verdict *verdict)
{
    char constraint[300];
    add_weight(p, 1);
    add_row(p, 0, "sinh", ">=0");
    kb_format_into(constraint, sizeof constraint, "%s", p->text.data);
    p->text.length = 0;
    add_bowl(p);
    return by_formula(p, constraint, answer, verdict);
}

static kb_status by_program(planted *p, bool quadratic, const char *answer, kb_verdict *verdict)
{
    kb_text_add(&p->text, "min ");
    if (quadratic)
        add_bowl(p);
    for (size_t i = 0; i < N && !quadratic; i++) {
        add_weight(p, 0);
        add_row(p, i, "", i + 1 < N ? "+" : "");
    }
    for (size_t i = 0; i < (quadratic ? 1 : N); i++) {
        kb_text_format(&p->text, "; %g*", p->weight[N - 1 - i]);
        add_row(p, i, "", ">=0");
    }
    kb_lp_model *model;
    kb_status status = kb_lp_model_parse(
        p->text.data, &(kb_lp_read_options){.quadratic = quadratic}, &model, NULL);
    if (status == KB_OK)
        status = kb_check_program(model, answer, verdict);
    kb_lp_model_free(model);
    return status;
}

static kb_status by_lp(planted *p, const char *answer, kb_verdict *verdict)
{
    return by_program(p, false, answer, verdict);
}

static kb_status by_qp(planted *p, const char *answer, kb_verdict *verdict)
{
    return by_program(p, true, answer, verdict);
}

/* Each row twice, with errors that cancel. */
static kb_status by_fit(planted *p, const char *answer, kb_verdict *verdict)
{
    double A[2 * N][N], y[2 * N];
    for (size_t i = 0; i < KB_LENGTH(y); i++) {
        y[i] = i < N ? p->weight[0] : -p->weight[0];
        for (size_t j = 0; j < N; j++) {
            A[i][j] = p->weight[0] * p->M[i % N][j] / p->unit[j];
            y[i] += A[i][j] * p->x[j];
        }
    }
    kb_design design = {kb_view(*A, KB_LENGTH(y), N), y};
    kb_fit_problem problem = kb_design_problem(&design);
    return kb_check_fit(&problem, (double[N]){0}, NULL, answer, verdict);
}

static kb_status (*const kinds[])(planted *, const char *, kb_verdict *) = {
    by_solve, by_eigenvalues, by_roots, by_minimize, by_constrained, by_lp, by_qp, by_fit};

static void expect_verdict(planted *p, int kind, const char *answer, kb_status expected)
{
    kb_verdict verdict = {0};
    p->text.length = 0;
    kb_status status = kinds[kind](p, answer, &verdict);
    ck_assert_msg(status == expected, "%s for (%.10g, %.10g, %.10g) is %s: %s\n%s", answer, p->x[0],
                  p->x[1], p->x[2], kb_status_name(status), verdict.message,
                  kb_text_string(&p->text));
    size_t failed = 0;
    for (size_t k = 0; k < verdict.count; k++)
        failed += !verdict.conditions[k].holds;
    ck_assert(verdict.count > 0 && (failed > 0) == (status == KB_WRONG));
}

TEST_EACH(rounding_passes_and_a_slip_in_the_last_digit_fails, KB_LENGTH(kinds))
{
    planted p = {.random = kb_random_new((uint32_t)_i)};
    for (int trial = 0; trial < TRIALS; trial++) {
        plant(&p, trial % 2 ? 9 : 0);
        bool spectrum = kinds[_i] == by_eigenvalues;
        for (size_t j = 0; j < N && spectrum; j++)
            p.x[j] = between(&p, 1.5, 2.5) * p.unit[0] + 3 * (double)j * p.unit[0];
        int digits = 2 + trial % 7;
        const char *name = spectrum ? "values=" : "";
        expect_verdict(&p, _i, typed(name, p.x, digits, 0, 0), KB_OK);
        expect_verdict(
            &p, _i, typed(name, p.x, digits, kb_random_below(p.random, N), trial % 4 < 2 ? 1 : -1),
            KB_WRONG);
    }
    kb_free(p.text.data);
    kb_random_free(p.random);
}

/* The matrix s(I + uuᵀ) has the eigenvector u, and the whole plane at right angles to it. */
TEST(any_rounded_vector_of_an_eigenspace_passes)
{
    planted p = {.random = kb_random_new(11)};
    for (int trial = 0; trial < TRIALS; trial++) {
        plant(&p, 9);
        double u[N], A[N][N], along[N], across[N], scale = (trial % 2 ? 1 : -1) * p.weight[1];
        for (size_t j = 0; j < N; j++)
            along[j] = scale * (u[j] = between(&p, 2, 4));
        for (size_t i = 0; i < N; i++) {
            across[i] = scale * (u[(i + 1) % N] * p.M[0][(i + 2) % N] -
                                 u[(i + 2) % N] * p.M[0][(i + 1) % N]);
            for (size_t j = 0; j < N; j++)
                A[i][j] = p.weight[0] * ((i == j) + u[i] * u[j]);
        }
        int digits = 3 + trial % 6;
        kb_const_matrix S = kb_view(*A, N, N), none = {0};
        kb_verdict verdict;
        expect_status(kb_check_eig(S, none, typed("v=", along, digits, 0, 0), &verdict), KB_OK);
        expect_status(kb_check_eig(S, none, typed("v=", across, digits, 0, 0), &verdict), KB_OK);
        expect_status(
            kb_check_quadform(S, none, NULL, typed("argmin=", across, digits, 0, 0), &verdict),
            KB_OK);
        expect_status(
            kb_check_quadform(S, none, NULL, typed("argmax=", across, digits, 0, 0), &verdict),
            KB_WRONG);
        /* Another scale explains up to three units of the last digit. */
        expect_status(kb_check_eig(S, none, typed("v=", along, digits, 1, 4), &verdict), KB_WRONG);
    }
    kb_random_free(p.random);
}

/* Of all the loads of six items, just those pass that a search of them all finds best. */
TEST(every_optimal_load_passes_and_no_other)
{
    kb_random *random = kb_random_new(5);
    for (int trial = 0; trial < 20; trial++) {
        double weights[6], values[6], value[64], best = 0, unit = pow(10, trial - 10);
        for (size_t k = 0; k < 6; k++) {
            weights[k] = 1 + (double)kb_random_below(random, 4);
            values[k] = 1 + (double)kb_random_below(random, 3);
        }
        for (int load = 0; load < 64; load++) {
            double weight = value[load] = 0;
            for (int k = 0; k < 6; k++) {
                weight += (load >> k & 1) * weights[k];
                value[load] += (load >> k & 1) * values[k];
            }
            value[load] = weight <= 7 ? value[load] : -1;
            best = fmax(best, value[load]);
        }
        for (size_t k = 0; k < 6; k++)
            values[k] *= unit;
        for (int load = 0; load < 64; load++) {
            char answer[] = "0 0 0 0 0 0";
            for (size_t k = 0; k < 6; k++)
                answer[2 * k] = "01"[load >> k & 1];
            expect_status(kb_check_knapsack(&(kb_knapsack){6, weights, values, 7, false}, NULL,
                                            answer, &(kb_verdict){0}),
                          value[load] == best ? KB_OK : KB_WRONG);
        }
    }
    kb_random_free(random);
}

static kb_status check_a_slip(void *user)
{
    planted p = {.random = kb_random_new(3)};
    if (!p.random)
        return KB_NO_MEMORY;
    char room[4000]; /* so that only the library allocates */
    plant(&p, 0);
    p.text = (kb_text){room, 0, sizeof room, false};
    int kind = *(int *)user;
    kb_status status = kinds[kind](&p, typed("", p.x, 3, 1, 1), &(kb_verdict){0});
    kb_random_free(p.random);
    return status == KB_WRONG ? KB_OK : status;
}

TEST_EACH(a_check_survives_no_memory, KB_LENGTH(kinds))
{
    expect_survives_no_memory(check_a_slip, &_i);
}

static kb_status check_named_parts(void *user)
{
    (void)user;
    kb_const_matrix A = kb_view((const double[]){6, 2, 2, 3}, 2, 2), none = {0};
    kb_knapsack sack = {2, (const double[]){1, 1}, (const double[]){3, 5}, 1, false};
    kb_verdict verdict;
    kb_status status = kb_check_eig(A, none, "λ₁=2, v₁=(1,-2)/√5, λ₂=7, v₂=(2,1)", &verdict);
    if (status == KB_OK)
        status = kb_check_quadform(A, none, NULL, "values=(9±5)/2, argmax=[2 1]", &verdict);
    if (status == KB_OK)
        status = kb_check_knapsack(&sack, (const char *[]){"map", "pen"}, "items=pen", &verdict);
    return status;
}

TEST(named_parts_survive_no_memory)
{
    expect_survives_no_memory(check_named_parts, NULL);
}
