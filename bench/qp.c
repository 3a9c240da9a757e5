/* The row `qp`: the Maros-Meszaros problems, and small dense ones as in predictive control.
 *
 * A time counts if x is feasible to 1e-6 of each constraint's terms and its objective is right to
 * 1e-6. Ours is through kb_qp for the files, and through a solver that is kept for the arrays. */
#include "lp/models.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct contest {
    const kb_lp_model *model;
    double optimum;
    kb_dense_qp dense;
    kb_active_set *solver; /* or NULL */
    double *x;
} contest;

static bool is_within(double value, double lower, double upper, double terms)
{
    return value >= lower - 1e-6 * (1 + terms) && value <= upper + 1e-6 * (1 + terms);
}

static bool is_solution(const double *x, size_t count, void *user)
{
    const contest *c = user;
    const kb_lp_model *model = c->model;
    size_t m = model->A.rows, n = model->A.cols;
    if (count != n)
        return false;
    double *Qx = bench_zeros(n + 2 * m), *Ax = Qx + n, *terms = Ax + m, objective = model->constant;
    kb_sparse_apply(&model->Q, x, Qx);
    kb_sparse_apply(&model->A, x, Ax);
    bool feasible = true;
    for (size_t j = 0; j < n; j++) {
        objective += (model->cost[j] + Qx[j] / 2) * x[j];
        feasible &= is_within(x[j], model->lower[j], model->upper[j], fabs(x[j]));
        for (kb_index k = model->A.starts[j]; k < model->A.starts[j + 1]; k++)
            terms[model->A.indices[k]] += fabs(model->A.values[k] * x[j]);
    }
    for (size_t i = 0; i < m; i++)
        feasible &= is_within(Ax[i], model->row_lower[i], model->row_upper[i], terms[i]);
    free(Qx);
    return feasible && fabs(objective - c->optimum) <= 1e-6 * fmax(1, fabs(c->optimum));
}

static void run_ours(void *state)
{
    contest *c = state;
    if (c->solver) {
        kb_active_set_result result;
        if (kb_active_set_solve(c->solver, &c->dense, c->x, NULL, &result) != KB_OK)
            c->x[0] = NAN;
        return;
    }
    kb_qp_result result;
    kb_status status = kb_qp(c->model, NULL, &result);
    c->x[0] = NAN;
    if (result.x && (status == KB_OK || status == KB_NOT_CONVEX))
        memcpy(c->x, result.x, c->model->A.cols * sizeof *c->x);
    kb_qp_result_free(&result);
}

static bool ours_is_correct(void *state)
{
    contest *c = state;
    return is_solution(c->x, c->model->A.cols, c);
}

static void race(bench *b, bench_python *python, const char *name, contest *c)
{
    bench_python_model(python, c->model);
    c->x = bench_zeros(c->model->A.cols);
    bench_python_peer peers[] = {{python, "by_osqp", is_solution, c},
                                 {python, "by_daqp", is_solution, c},
                                 {python, "by_highs", is_solution, c}};
    bench_entrant entrants[] = {{"kobai", run_ours, ours_is_correct, c},
                                bench_python_entrant("OSQP", &peers[0]),
                                bench_python_entrant("DAQP", &peers[1]),
                                bench_python_entrant("HiGHS", &peers[2])};
    bench_case(b, name, entrants, 4);
    free(c->x);
}

/* Q = BᵀB/n + I/10 and two-sided rows, round a planted optimum at which some of them are active. */
static void race_dense(bench *b, bench_python *python, size_t least_n, size_t rows_per_variable)
{
    kb_random *random = kb_random_new((uint32_t)kb_random_below(bench_random(b), 1U << 30));
    size_t n = least_n + kb_random_below(random, least_n / 2), m = rows_per_variable * n;
    double *B = bench_zeros(2 * n * n + m * n + 2 * n + 2 * m), *Q = B + n * n, *A = Q + n * n;
    double *x = A + m * n, *cost = x + n, *lower = cost + n, *upper = lower + m, optimum = 0;
    for (double *p = B; p < cost; p++)
        *p = kb_random_normal(random);
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < n; j++) {
            double sum = i == j ? 0.1 : 0;
            for (size_t k = 0; k < n; k++)
                sum += B[k * n + i] * B[k * n + j] / (double)n;
            Q[i * n + j] = sum;
            cost[i] -= sum * x[j];
            optimum += x[i] * sum * x[j] / 2;
        }
    for (size_t i = 0; i < m; i++) {
        bool active = 10 * kb_random_below(random, m) < 7 * n;
        double value = 0, multiplier = active ? kb_random_uniform(random) : 0;
        for (size_t j = 0; j < n; j++) {
            value += A[i * n + j] * x[j];
            cost[j] += multiplier * A[i * n + j];
        }
        lower[i] = value - (active ? 0 : kb_random_uniform(random));
        upper[i] = value + 0.01 + kb_random_uniform(random);
    }

    kb_lp_builder *builder = kb_lp_builder_new(false);
    kb_index *all = calloc(n + 1, sizeof *all);
    for (size_t j = 0; all && j < n; j++) {
        optimum += cost[j] * x[j];
        all[j] = kb_lp_add_variable(builder, NULL, cost[j], -INFINITY, INFINITY);
        for (size_t i = 0; i <= j; i++)
            kb_lp_add_quadratic(builder, all[i], all[j], Q[i * n + j] / (i == j ? 2 : 1));
    }
    for (size_t i = 0; all && i < m; i++)
        kb_lp_add_row(builder, NULL, n, all, A + i * n, lower[i], upper[i]);
    kb_lp_model *model;
    contest c = {.optimum = optimum,
                 .dense = {kb_view(Q, n, n), cost, kb_view(A, m, n), lower, upper, NULL, NULL}};
    if (kb_lp_model_new(builder, &model, NULL) != KB_OK ||
        kb_active_set_new(n, m, &c.solver, NULL) != KB_OK)
        abort();
    c.model = model;
    char name[64];
    snprintf(name, sizeof name, "dense, %zu x %zu", m, n);
    if (bench_wants(b, name))
        race(b, python, name, &c);
    kb_active_set_free(c.solver);
    kb_lp_model_free(model);
    kb_lp_builder_free(builder);
    kb_random_free(random);
    free(all);
    free(B);
}

typedef struct arena {
    bench *b;
    bench_python *python;
} arena;

static void race_listed(const char *title, const kb_lp_model *model, double optimum, void *user)
{
    const arena *a = user;
    race(a->b, a->python, title, &(contest){.model = model, .optimum = optimum});
}

int main(int argc, char **argv)
{
    bench *b = bench_begin("qp", 2, argc, argv);
    arena a = {b, bench_python_start("qp", "qp.py")};
    for (size_t n = 4; n <= 128; n *= 2) {
        race_dense(b, a.python, n, 2);
        race_dense(b, a.python, n, 5);
    }
    bench_collection files = {"maros-meszaros", true, 0, SIZE_MAX};
    bool complete = bench_each_model(b, files, race_listed, &a);
    bench_python_stop(a.python);
    return bench_end(b) || !complete;
}
