/* Quadratic programs from a model: the choice of the method, and the way to and from its arrays.
 * The methods minimise, so a maximum is found as the minimum of the negated objective. */
#include <kobai/qp.h>

#include "core/fail.h"
#include "core/memory.h"
#include "core/value.h"
#include "optim/lp/model.h"
#include "optim/qp/interior.h"
#include "optim/qp/shift.h"

#include <string.h>

enum {
    /* Up to here the dense method gives a second opinion, where the other has none or finds the
     * problem not convex. */
    MAX_SECOND_OPINION = 1000,
    MAX_DENSE_ENTRIES = 4000000,
    MAX_SHIFTS = 4,
    MAX_ROUNDS = 6,  /* of adding the bounds that a step crosses */
    MAX_VALUES = 12, /* of a step record */
};

typedef struct job {
    const kb_lp_model *model;
    kb_qp_options options;
    kb_qp_result *result;
    size_t n, m;
    double sign;
    kb_qp_problem problem;
    kb_sparse Q;
    kb_qp_answer answer;
    double *activities, *shown;
    int8_t *active;
    size_t records;
    double constant;  /* of the objective, in the model's sense, at the origin in use */
    double objective; /* at the answer */
    bool has_certificate;
} job;

kb_qp_options kb_qp_defaults(void)
{
    return (kb_qp_options){.method = KB_QP_AUTOMATIC, .max_iterations = SIZE_MAX};
}

static const char *name_of(const kb_lp_model *model, size_t v)
{
    return v < model->A.cols ? model->variables[v] : model->rows[v - model->A.cols];
}

/* Passes a record on, in the model's sense and with its constant. */
static int translate_step(const kb_step *step, void *user)
{
    job *t = user;
    kb_value values[MAX_VALUES];
    for (size_t k = 0; k < step->count; k++) {
        kb_value *value = memcpy(&values[k], &step->values[k], sizeof *value);
        if (strcmp(value->name, "objective") == 0)
            value->number = t->sign * value->number + t->model->constant;
        if (strcmp(value->name, "multipliers") == 0) {
            for (size_t v = 0; v < value->cols; v++)
                t->shown[v] = t->sign * value->numbers[v] + 0.0;
            value->numbers = t->shown;
        }
    }
    kb_trace trace = t->options.trace;
    return trace.on_step(&(kb_step){t->records++, step->count, values}, trace.user);
}

static kb_trace trace_of(job *t)
{
    return (kb_trace){t->options.trace.on_step ? translate_step : NULL, t};
}

static void spread_out(const kb_sparse *S, kb_matrix dense)
{
    memset(dense.data, 0, dense.rows * dense.cols * sizeof(double));
    for (size_t j = 0; j < S->cols; j++)
        for (kb_index k = S->starts[j]; k < S->starts[j + 1]; k++)
            KB_AT(dense, (size_t)S->indices[k], j) = S->values[k];
}

static void keep_dense_result(job *t, const kb_active_set_result *r)
{
    size_t n = t->n, m = t->m;
    t->answer.iterations = r->iterations;
    t->answer.verdict =
        (kb_qp_verdict){r->is_kkt_point, NAN, r->objective, r->dual_value, r->evidence};
    if (r->bound_duals) {
        memcpy(t->answer.multipliers, r->bound_duals, n * sizeof(double));
        memcpy(t->answer.multipliers + n, r->duals, m * sizeof(double));
    }
    if (r->certificate)
        memcpy(t->answer.certificate, r->certificate,
               (r->status == KB_INFEASIBLE ? m : n) * sizeof(double));
    t->has_certificate = r->certificate != NULL;
    t->result->active = memcpy(t->active, r->active, n + m);
}

static kb_status by_active_set(job *t)
{
    size_t n = t->n, m = t->m;
    const kb_qp_problem *p = &t->problem;
    char *message = t->result->message;
    kb_active_set *solver;
    kb_error error;
    kb_status status = kb_active_set_new(n, m, &solver, &error);
    if (status != KB_OK)
        return kb_fail(message, status, "%s", error.message);
    double *entries = kb_alloc(kb_times(n + m, n), sizeof *entries);
    if (!entries) {
        kb_active_set_free(solver);
        return kb_no_memory(message);
    }
    kb_matrix Q = kb_matrix_of(entries, n, n), A = kb_matrix_of(entries + n * n, m, n);
    spread_out(p->Q.sparse, Q);
    spread_out(p->A.sparse, A);
    kb_dense_qp problem = {kb_const(Q),  p->c,     kb_const(A), p->lower + n,
                           p->upper + n, p->lower, p->upper};
    kb_active_set_options options = {t->options.start, t->options.max_iterations, trace_of(t)};
    kb_active_set_result result;
    status = kb_active_set_solve(solver, &problem, t->answer.x, &options, &result);
    memcpy(message, result.message, strlen(result.message) + 1);
    if (kb_status_has_result(status))
        keep_dense_result(t, &result);
    kb_free(entries);
    kb_active_set_free(solver);
    return status;
}

static kb_status by_interior_point(job *t)
{
    kb_interior_options options = {t->options.max_iterations, t->sign * t->constant, trace_of(t)};
    char *message = t->result->message;
    kb_status claim = kb_interior_solve(&t->problem, &options, &t->answer, message);
    if (!kb_status_has_result(claim))
        return claim;
    t->has_certificate =
        t->answer.verdict.holds && (claim == KB_INFEASIBLE || claim == KB_UNBOUNDED);
    return kb_qp_conclude(claim, &t->answer.verdict, t->answer.iterations, message);
}

static kb_status run(job *t, kb_qp_method method)
{
    t->result->method = method;
    t->result->active = NULL;
    t->answer.iterations = 0;
    t->answer.verdict = kb_qp_no_verdict;
    return method == KB_QP_ACTIVE_SET ? by_active_set(t) : by_interior_point(t);
}

/* The dense method makes about n changes at n (n + m) operations each. The other takes a few dozen
 * factorisations, whose cost follows the entries. The factor between them is empirical. */
static kb_qp_method method_for(const job *t)
{
    double n = (double)t->n, m = (double)t->m;
    double entries = (double)(kb_sparse_count(&t->model->A) + kb_sparse_count(&t->Q));
    bool dense = t->options.start || t->n <= KB_QP_ALWAYS_DENSE ||
                 n * n * (n + m) <= 400 * (entries + 2 * (n + m));
    return dense ? KB_QP_ACTIVE_SET : KB_QP_INTERIOR_POINT;
}

static kb_status solve(job *t)
{
    if (t->options.method != KB_QP_AUTOMATIC)
        return run(t, t->options.method);
    kb_qp_method first = method_for(t);
    kb_status status = run(t, first);
    if (first == KB_QP_ACTIVE_SET)
        return status == KB_INACCURATE ? run(t, KB_QP_INTERIOR_POINT) : status;
    bool doubtful = status == KB_INACCURATE || status == KB_NOT_CONVEX;
    bool small = t->n <= MAX_SECOND_OPINION && t->n * t->m <= MAX_DENSE_ENTRIES;
    return doubtful && small ? run(t, KB_QP_ACTIVE_SET) : status;
}

static kb_status check_request(const kb_lp_model *model, const kb_qp_options *options,
                               char *message)
{
    KB_TRY(kb_lp_model_check(model, message));
    if ((unsigned)options->method > KB_QP_INTERIOR_POINT)
        return kb_fail(message, KB_BAD_INPUT, "the method is none of kb_qp_method");
    for (size_t j = 0; j < model->A.cols && !options->relax; j++)
        if (model->integer[j])
            return kb_fail(message, KB_BAD_INPUT,
                           "%s is an integer variable, and only the relaxation of such a model can "
                           "be solved; ask for that with the option relax",
                           model->variables[j]);
    return KB_OK;
}

static kb_status set_up(job *t)
{
    const kb_lp_model *model = t->model;
    size_t n = t->n, m = t->m, total = n + m;
    size_t negated = model->maximize ? kb_sparse_count(&model->Q) : 0;
    double *c, *lower, *upper, *Q_values;
    t->result->store = KB_ALLOC_PARTS(
        KB_PART(c, n), KB_PART(lower, total), KB_PART(upper, total), KB_PART(Q_values, negated),
        KB_PART(t->answer.x, n), KB_PART(t->answer.multipliers, total),
        KB_PART(t->answer.certificate, total), KB_PART(t->activities, m), KB_PART(t->shown, total),
        KB_PART(t->active, total));
    if (!t->result->store)
        return kb_no_memory(t->result->message);
    t->Q = model->Q;
    for (size_t k = 0; k < negated; k++)
        Q_values[k] = -model->Q.values[k];
    if (negated)
        t->Q.values = Q_values;
    for (size_t j = 0; j < n; j++) {
        c[j] = t->sign * model->cost[j];
        t->answer.x[j] = 0;
    }
    t->problem = (kb_qp_problem){n, m, {.sparse = &t->Q}, {.sparse = &model->A}, c, lower, upper};
    for (size_t v = 0; v < total; v++) {
        lower[v] = v < n ? model->lower[v] : model->row_lower[v - n];
        upper[v] = v < n ? model->upper[v] : model->row_upper[v - n];
        if (lower[v] > upper[v])
            return kb_fail(t->result->message, KB_INFEASIBLE,
                           "the lower bound of %s, %g, is above its upper bound, %g",
                           name_of(model, v), lower[v], upper[v]);
    }
    return KB_OK;
}

/* Sets the objective at the answer, and returns the sum of the sizes of its terms. */
static double find_objective(job *t)
{
    const double *x = t->answer.x;
    long double sum = t->sign * t->constant;
    double terms = fabs(t->constant);
    for (size_t j = 0; j < t->n; j++) {
        long double slope = t->problem.c[j];
        double size = fabs(t->problem.c[j]);
        for (kb_index k = t->Q.starts[j]; k < t->Q.starts[j + 1]; k++) {
            slope += 0.5L * t->Q.values[k] * x[t->Q.indices[k]];
            size += fabs(t->Q.values[k] * x[t->Q.indices[k]]) / 2;
        }
        sum += slope * x[j];
        terms += size * fabs(x[j]);
    }
    t->objective = t->sign * (double)sum + 0.0;
    return terms;
}

/* How far off the objective may be: the duality gap, and the rounding of its terms. */
static double doubt_of(const job *t, double terms)
{
    return fabs(t->answer.verdict.objective - t->answer.verdict.dual_value) + 1e-15 * terms;
}

/* The methods measure their accuracy against the bounds, so one that is far away would coarsen a
 * short step. Each is left out until a step crosses it. `all` has them, and s->problem those in
 * force. */
static kb_status solve_for_step(job *s, const kb_qp_shifted *all, double *lower, double *upper,
                                kb_qp_method method)
{
    size_t n = s->n, total = n + s->m;
    s->problem.lower = lower;
    s->problem.upper = upper;
    for (size_t v = 0; v < total; v++) {
        double multiplier = s->answer.multipliers[v];
        bool equation = all->lower[v] == all->upper[v];
        lower[v] = equation || all->lower[v] >= 0 || (multiplier > 0 && method == KB_QP_ACTIVE_SET)
                       ? all->lower[v]
                       : -INFINITY;
        upper[v] = equation || all->upper[v] <= 0 || (multiplier < 0 && method == KB_QP_ACTIVE_SET)
                       ? all->upper[v]
                       : INFINITY;
    }
    for (int round = 1;; round++) {
        kb_status status = run(s, method);
        if (!kb_status_has_result(status) || status == KB_INFEASIBLE)
            return status;
        kb_sparse_apply(&s->model->A, s->answer.x, s->activities);
        bool give_up = status != KB_OK || round == MAX_ROUNDS;
        bool added = false;
        for (size_t v = 0; v < total; v++) {
            double value = v < n ? s->answer.x[v] : s->activities[v - n];
            double below = give_up || value < all->lower[v] ? all->lower[v] : lower[v];
            double above = give_up || value > all->upper[v] ? all->upper[v] : upper[v];
            added |= below != lower[v] || above != upper[v];
            lower[v] = below;
            upper[v] = above;
        }
        if (!added)
            return status;
    }
}

/* Solves again for the step from the answer, and takes it. *terms is 0 if another step would not
 * help. */
static kb_status step_from_answer(job *t, double *terms)
{
    size_t n = t->n, total = n + t->m;
    kb_qp_result result = {0};
    job s = *t;
    s.result = &result;
    s.options.trace = (kb_trace){0};
    s.options.start = NULL;
    kb_qp_shifted shifted;
    double *lower, *upper;
    void *block =
        KB_ALLOC_PARTS(KB_PART(lower, total), KB_PART(upper, total), KB_PART(shifted.c, n),
                       KB_PART(shifted.lower, total), KB_PART(shifted.upper, total),
                       KB_PART(s.answer.x, n), KB_PART(s.answer.multipliers, total),
                       KB_PART(s.answer.certificate, total), KB_PART(s.active, total));
    kb_status status = block ? kb_qp_shift(t->model, t->answer.x, &shifted) : KB_NO_MEMORY;
    *terms = 0;
    if (status == KB_OK) {
        t->objective = s.constant = shifted.constant;
        for (size_t j = 0; j < n; j++) {
            shifted.c[j] *= t->sign;
            s.answer.x[j] = 0;
        }
        s.problem.c = shifted.c;
        memcpy(s.answer.multipliers, t->answer.multipliers, total * sizeof(double));
        status = solve_for_step(&s, &shifted, lower, upper, t->result->method);
    }
    if (status == KB_OK) {
        double size = find_objective(&s);
        t->objective = fabs(s.objective) > 2 * doubt_of(&s, size) ? s.objective : 0;
        for (size_t j = 0; j < n; j++) {
            double x = t->answer.x[j] + s.answer.x[j];
            *terms = x != t->answer.x[j] ? size : *terms;
            t->answer.x[j] = kb_smaller(kb_larger(x, t->problem.lower[j]), t->problem.upper[j]);
        }
        t->answer.verdict = s.answer.verdict;
        memcpy(t->answer.multipliers, s.answer.multipliers, total * sizeof(double));
        if (result.active)
            memcpy(t->active, s.active, total);
        t->result->status = KB_OK;
        t->result->message[0] = '\0';
    }
    /* Equations that agree only to rounding have no exact solution, and the first answer stands. A
     * wider conflict was hidden by the size of x. */
    if (status == KB_INFEASIBLE && t->answer.verdict.evidence.feasibility > 1e-13) {
        t->answer.verdict = s.answer.verdict;
        t->has_certificate = s.has_certificate;
        memcpy(t->answer.certificate, s.answer.certificate, t->m * sizeof(double));
        t->result->status = kb_fail(t->result->message, status, "%s", result.message);
    }
    kb_free(block);
    if (status == KB_OK || status == KB_INFEASIBLE)
        return t->result->status;
    if (status == KB_NO_MEMORY)
        return kb_no_memory(t->result->message);
    return kb_fail(t->result->message, KB_INACCURATE,
                   "the terms of the objective cancel, and rounding hides whether it is least");
}

/* Squares that were multiplied out cancel near their minimum, and take the digits of the objective
 * with them. About an origin at the answer, to which the model is moved exactly, they do not. */
static kb_status refine(job *t)
{
    const double wanted = 1e-9, cancelled = 1e3;
    kb_status status = t->result->status;
    double terms = find_objective(t);
    for (int k = 0;
         k < MAX_SHIFTS && (status == KB_OK || status == KB_INACCURATE) && isfinite(terms) &&
         terms > cancelled * fabs(t->objective) && doubt_of(t, terms) > wanted * fabs(t->objective);
         k++)
        status = step_from_answer(t, &terms);
    return status;
}

static void fill_result(job *t)
{
    kb_qp_result *r = t->result;
    const kb_qp_verdict *verdict = &t->answer.verdict;
    r->iterations = t->answer.iterations;
    r->evidence = verdict->evidence;
    r->certificate = t->has_certificate ? t->answer.certificate : NULL;
    if (r->status == KB_INFEASIBLE || (r->status == KB_NOT_CONVEX && !verdict->holds)) {
        r->active = NULL;
        return;
    }
    r->x = t->answer.x;
    kb_sparse_apply(&t->model->A, r->x, t->activities);
    r->activities = t->activities;
    if (isnan(verdict->evidence.stationarity))
        return;
    for (size_t v = 0; v < t->n + t->m; v++)
        t->answer.multipliers[v] = t->sign * t->answer.multipliers[v] + 0.0;
    r->bound_duals = t->answer.multipliers;
    r->duals = t->answer.multipliers + t->n;
    r->objective = t->objective;
    if (r->status == KB_OK)
        r->dual_value = r->objective + t->sign * (verdict->dual_value - verdict->objective);
}

kb_status kb_qp(const kb_lp_model *model, const kb_qp_options *options, kb_qp_result *result)
{
    if (!result)
        return KB_BAD_INPUT;
    *result = (kb_qp_result){.objective = NAN, .dual_value = NAN};
    job t = {.model = model, .options = options ? *options : kb_qp_defaults(), .result = result};
    result->status = check_request(model, &t.options, result->message);
    if (result->status != KB_OK)
        return result->status;
    t.n = model->A.cols;
    t.m = model->A.rows;
    t.constant = model->constant;
    t.sign = model->maximize ? -1 : 1;
    t.answer.verdict = kb_qp_no_verdict;
    result->status = set_up(&t);
    if (result->status == KB_OK)
        result->status = solve(&t);
    if (kb_status_has_result(result->status) && !isnan(t.answer.verdict.evidence.stationarity))
        result->status = refine(&t);
    if (kb_status_has_result(result->status))
        fill_result(&t);
    return result->status;
}

void kb_qp_result_free(kb_qp_result *result)
{
    if (!result)
        return;
    kb_free(result->store);
    result->store = NULL;
    result->x = result->activities = result->duals = result->bound_duals = NULL;
    result->certificate = NULL;
    result->active = NULL;
}
