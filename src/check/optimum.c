/* Local minima and maxima, with constraints or without. */
#include "check/nonlinear.h"

#include <kobai/differences.h>

#include "core/vector.h"

#include <string.h>

typedef struct job {
    kb_judge *judge;
    kb_optimum_problem p;
    size_t n;
    kb_bounds bounds;
    kb_box typed;
    kb_functions values; /* f, and then the rows of the constraints */
    double *gradient, *clamped;
    bool no_memory;
} job;

/* Where a solver ended. */
typedef struct end {
    kb_status status;
    kb_error cause;
    double *x, f;
    kb_point_kind kind;
    kb_miss distance;
} end;

static void evaluate_values(const double *x, double *F, void *user)
{
    const job *j = user;
    const kb_objective *f = j->p.objective;
    const kb_constraints *c = j->p.constraints;
    for (size_t k = 0; k < j->n; k++) /* no callback is called outside the bounds */
        j->clamped[k] = fmin(fmax(x[k], j->bounds.lower ? j->bounds.lower[k] : -INFINITY),
                             j->bounds.upper ? j->bounds.upper[k] : INFINITY);
    x = j->clamped;
    F[0] = f->value ? f->value(f->n, x, f->user)
                    : f->value_and_gradient(f->n, x, j->gradient, f->user);
    if (c && c->m > 0)
        c->evaluate(f->n, x, F + 1, NULL, c->user);
}

static void evaluate_gradient(const double *x, double *gradient, void *user)
{
    job *j = user;
    const kb_objective *f = j->p.objective;
    if (f->value_and_gradient)
        f->value_and_gradient(f->n, x, gradient, f->user);
    else
        j->no_memory |= kb_numerical_gradient(f, x, gradient, NULL) == KB_NO_MEMORY;
}

/* What is asked of a solver. */
typedef struct attempt {
    const double *start;
    const kb_constraints *constraints;
    bool maximize;
    bool any_stationary; /* undamped Newton steps, or with constraints the start alone */
} attempt;

static void run_constrained(const job *j, attempt a, end *e)
{
    kb_constrained_options options = kb_constrained_defaults();
    options.maximize = a.maximize;
    options.max_iterations *= !a.any_stationary;
    kb_constrained_result result;
    e->status = kb_minimize_subject_to(j->p.objective, a.constraints, e->x, &options, &result);
    e->f = result.f;
    e->kind = result.kind;
    kb_set_message(e->cause.message, "%s", result.message);
    kb_constrained_result_free(&result);
}

static void run_free(const job *j, attempt a, end *e)
{
    kb_minimize_options options = kb_minimize_defaults();
    options.maximize = a.maximize;
    options.method = a.any_stationary ? KB_UNDAMPED_NEWTON : KB_AUTOMATIC;
    options.max_iterations = a.any_stationary ? 200 : options.max_iterations;
    kb_minimize_result result;
    e->status = kb_minimize(j->p.objective, e->x, &options, &result);
    e->f = result.f;
    e->kind = result.kind;
    kb_set_message(e->cause.message, "%s", result.message);
}

/* The solvers stall at a corner, as that of |x − 1|. With one variable, worse values on both sides
 * prove an optimum between them. A bound stands for a worse value. */
static bool is_bracketed(job *j, attempt a, double x)
{
    if (j->n > 1 || j->values.m > 1)
        return false;
    double h = fmax(j->typed.radius[0] / 1000, KB_ITERATED_ACCURACY * fabs(x)), f;
    evaluate_values(&x, &f, j);
    for (int side = -1; side <= 1; side += 2) {
        double beside = f; /* 0 has no size, so there the step grows until it shows */
        for (double t = fmax(h, 1e-100);
             beside == f && t <= (h > 0 ? fmax(h, 1e-100) : KB_ITERATED_ACCURACY); t *= 1000)
            evaluate_values(&(double){x + side * t}, &beside, j);
        if (j->clamped[0] != x && !(a.maximize ? beside < f : beside > f))
            return false;
    }
    return true;
}

static kb_status run(job *j, attempt a, end *e)
{
    KB_JUDGE_ALLOC(j->judge, e->x, j->n);
    memcpy(e->x, a.start, j->n * sizeof(double));
    (a.constraints ? run_constrained : run_free)(j, a, e);
    if (e->status == KB_NO_MEMORY || e->status == KB_TOO_LARGE)
        return kb_undecided(j->judge, e->status, e->cause.message);
    if (e->status == KB_STALLED && is_bracketed(j, a, e->x[0]))
        e->status = KB_OK;
    e->distance = kb_witness_distance(&j->values, &j->typed, e->x);
    return KB_OK;
}

static double gain_of(const job *j, double f, const end *e)
{
    return j->p.maximize ? e->f - f : f - e->f;
}

static bool is_witness(const end *e)
{
    return e->status == KB_OK && kb_is_within(e->distance);
}

static kb_status find_witness(job *j, end *witness)
{
    attempt a = {j->typed.centre, j->p.constraints, j->p.maximize, false};
    KB_TRY(run(j, a, witness));
    if (is_witness(witness))
        return KB_OK;
    kb_bounds box;
    KB_TRY(kb_bounds_of(j->judge, &j->typed, j->bounds, &box));
    kb_constraints within = a.constraints ? *a.constraints : (kb_constraints){0};
    within.lower = box.lower;
    within.upper = box.upper;
    end inside, released;
    KB_TRY(run(j, (attempt){a.start, &within, a.maximize, false}, &inside));
    a.start = inside.x;
    KB_TRY(run(j, a, &released));
    *witness = is_witness(&released) ? released : *witness;
    return KB_OK;
}

/* Where the slope is infinite or undefined, as at the tip of a cone, a solver may not start, and
 * may not end exactly. It starts beside the point instead, and counts only if it finds a better
 * one. */
static kb_status look_past_corner(job *j, end *e)
{
    double *x, *slope;
    KB_JUDGE_ALLOC(j->judge, x, j->n);
    KB_JUDGE_ALLOC(j->judge, slope, j->n);
    kb_find_changes(&j->values, j->typed.centre, NULL, 0);
    double f = j->values.F[0];
    evaluate_gradient(memcpy(x, j->clamped, j->n * sizeof *x), slope, j);
    if (j->no_memory)
        return kb_no_memory(j->judge->message);
    if (!isfinite(f) || (e->status != KB_BAD_INPUT && isfinite(kb_dot(j->n, slope, slope))))
        return KB_OK;
    attempt a = {x, j->p.constraints, j->p.maximize, false};
    if (is_bracketed(j, a, x[0])) {
        *e = (end){KB_OK, .x = x, .f = f, .distance = kb_distance(&j->typed, x, 0)};
        return KB_OK;
    }
    if (e->status != KB_BAD_INPUT)
        return KB_OK;
    for (size_t k = 0; k < j->n; k++)
        x[k] += 1e-6 * (x[k] != 0 ? fabs(x[k]) : 1) / sqrt((double)k + 2);
    KB_TRY(run(j, a, e));
    if (!is_witness(e) && !(kb_status_has_result(e->status) && gain_of(j, f, e) > 0)) {
        *e = (end){KB_STALLED, .x = e->x, .f = f};
        kb_set_message(e->cause.message,
                       "the problem has no derivative there, and no better point is found");
    }
    return KB_OK;
}

static bool require_feasible(job *j, bool witnessed)
{
    const kb_constraints *c = j->p.constraints;
    kb_find_changes(&j->values, j->typed.centre, j->typed.radius, KB_ITERATED_ACCURACY);
    kb_miss miss = kb_bounds_miss(&j->typed, j->bounds);
    if (!kb_is_within(miss))
        return kb_require(j->judge, "the constraints are met", miss, "%s passes its bound",
                          j->p.names[miss.index]);
    const double *F = j->values.F;
    for (size_t i = 0; i < j->values.m; i++)
        if (!isfinite(F[i]) && !witnessed)
            return kb_require(j->judge, "the point is in the domain", kb_unless(false),
                              "%s is not defined there", i ? "a constraint" : "the function");
    if (!c)
        return true;
    for (size_t i = 0; i < c->m; i++)
        kb_keep_worst(&miss, i,
                      fmax(c->row_lower ? c->row_lower[i] - F[i + 1] : 0,
                           c->row_upper ? F[i + 1] - c->row_upper[i] : 0),
                      j->values.changes[i + 1]);
    bool bounded = false;
    for (size_t k = 0; k < j->n; k++)
        bounded |= (c->lower && isfinite(c->lower[k])) || (c->upper && isfinite(c->upper[k]));
    return kb_require(j->judge, "the constraints are met", kb_excused(miss, witnessed),
                      "constraint %zu%s fails", miss.index + 1,
                      bounded ? " (not counting bounds on one variable)" : "");
}

static kb_status require_stationary(job *j, bool witnessed)
{
    kb_functions g = {j->n, j->n, evaluate_gradient, .user = j};
    KB_TRY(kb_functions_init(j->judge, &g));
    kb_find_changes(&g, j->typed.centre, j->typed.radius, KB_ITERATED_ACCURACY);
    if (j->no_memory)
        return kb_no_memory(j->judge->message);
    kb_miss miss = {0};
    for (size_t k = 0; k < j->n; k++)
        if (isfinite(g.F[k]))
            kb_keep_worst(&miss, k, fabs(g.F[k]), g.changes[k]);
    if (!kb_is_within(miss) || isfinite(kb_dot(j->n, g.F, g.F))) /* a corner has no gradient */
        kb_require(j->judge, "∇f = 0", kb_excused(miss, witnessed),
                   "the point is not stationary: ∂f/∂%s misses 0", j->p.names[miss.index]);
    return KB_OK;
}

/* What the box holds instead of an optimum: another kind of stationary point, or none. */
static kb_status find_impostor(job *j, kb_point_kind *kind)
{
    attempt a = {j->typed.centre, j->p.constraints, j->p.maximize, true};
    end e;
    *kind = KB_NOT_STATIONARY;
    KB_TRY(run(j, a, &e));
    if (e.status == KB_SADDLE && kb_is_within(e.distance))
        *kind = e.kind;
    KB_TRY(run(j, (attempt){a.start, a.constraints, !a.maximize, false}, &e));
    if (is_witness(&e))
        *kind = a.maximize ? KB_MINIMUM : KB_MAXIMUM;
    return KB_OK;
}

static kb_status explain_failure(job *j, const end *e)
{
    const char *goal = j->p.maximize ? "maximum" : "minimum";
    const char *name = j->p.maximize ? "it is a local maximum" : "it is a local minimum";
    /* Towards a cusp of the region the solver loses half of its digits, or more. */
    bool at_cusp = e->status == KB_SINGULAR &&
                   (kb_is_within(e->distance) || e->distance.size <= 1e-5 * kb_max_abs(j->n, e->x));
    if (at_cusp ||
        (kb_is_within(e->distance) && (e->status == KB_STALLED || e->status == KB_ITERATION_LIMIT)))
        return kb_undecided(j->judge, e->status, e->cause.message);
    kb_point_kind kind;
    KB_TRY(find_impostor(j, &kind));
    kb_find_changes(&j->values, j->typed.centre, j->typed.radius, KB_ITERATED_ACCURACY);
    double gain = gain_of(j, j->values.F[0], e);
    bool improves = e->status != KB_INFEASIBLE && gain > 0 &&
                    (gain > j->values.changes[0] || e->distance.size > 10 * e->distance.allowed);
    bool other_kind = kind == KB_SADDLE_POINT || kind == (j->p.maximize ? KB_MINIMUM : KB_MAXIMUM);
    kb_miss miss = improves && e->status == KB_OK ? (kb_miss){0, gain, 0} : kb_unless(false);
    if (kind == KB_NOT_STATIONARY && !improves && e->status == KB_OK)
        kb_require_digits(j->judge, &j->typed, j->p.names, e->distance);
    else if (e->status == KB_INFEASIBLE)
        kb_require(j->judge, name, miss, "no point near it meets all the constraints");
    else
        kb_require(j->judge, name, miss, "the point is %s%s%sno %s: from there f %s%s",
                   other_kind ? "a " : "", other_kind ? kb_point_kind_name(kind) : "",
                   other_kind ? ", and " : "", goal, j->p.maximize ? "rises" : "falls",
                   e->status == KB_UNBOUNDED ? " without limit" : "");
    return KB_OK;
}

static void require_best(job *j, const end *witness, end rival, double noise)
{
    kb_find_changes(&j->values, rival.x, NULL, KB_ITERATED_ACCURACY);
    double loss = gain_of(j, witness->f, &rival);
    /* Near a flat optimum f is all rounding, so the two are also held against the way down. */
    double found = j->values.changes[0];
    j->values.evaluate(j->p.start, j->values.F, j);
    double allowed = noise + found + KB_DIRECT_ACCURACY * fabs(j->values.F[0] - rival.f);
    kb_require(j->judge, "none that is found from the start is better",
               (kb_miss){0, kb_is_within(rival.distance) ? 0 : fmax(loss, 0), allowed},
               "the point is only a local %s: the one that is found from the start is better",
               j->p.maximize ? "maximum" : "minimum");
}

static kb_status judge_point(job *j, const kb_box *value)
{
    end witness, rival = {.status = KB_STALLED};
    KB_TRY(find_witness(j, &witness));
    if (!is_witness(&witness))
        KB_TRY(look_past_corner(j, &witness));
    if (j->p.start)
        KB_TRY(run(j, (attempt){j->p.start, j->p.constraints, j->p.maximize, false}, &rival));
    /* Only a start gives a scale to an optimum at 0, for which the solver may have 1e-31. */
    witness = !is_witness(&witness) && is_witness(&rival) ? rival : witness;
    bool witnessed = is_witness(&witness);
    if (require_feasible(j, witnessed) && !j->p.constraints)
        KB_TRY(require_stationary(j, witnessed));
    if (j->judge->wrong)
        return KB_OK;
    if (!witnessed)
        return explain_failure(j, &witness);
    kb_require(j->judge, j->p.maximize ? "it is a local maximum" : "it is a local minimum",
               kb_unless(true), "it is none");
    kb_require_digits(j->judge, &j->typed, j->p.names, witness.distance);
    kb_find_changes(&j->values, witness.x, NULL, KB_ITERATED_ACCURACY);
    double noise = 4 * j->values.changes[0] + KB_DIRECT_ACCURACY * fabs(witness.f);
    if (rival.status == KB_OK)
        require_best(j, &witness, rival, noise);
    kb_require_value(j->judge, "f is the value there", "f", value, witness.f, noise);
    return KB_OK;
}

static kb_status check(kb_judge *judge, const kb_optimum_problem *problem)
{
    const kb_objective *f = problem ? problem->objective : NULL;
    const kb_constraints *c = problem ? problem->constraints : NULL;
    if (!f || !(f->value || f->value_and_gradient) || (c && c->m > 0 && !c->evaluate))
        return kb_fail(judge->message, KB_BAD_INPUT, "a function of the problem is NULL");
    job j = {.judge = judge, .p = *problem, .n = f->n};
    KB_TRY(kb_limit_unknowns(judge, j.n));
    j.p.names = kb_names_or_numbers(judge, problem->names, j.n);
    j.bounds = c ? (kb_bounds){c->lower, c->upper} : j.bounds;
    kb_box value;
    KB_TRY(kb_take_point(judge, j.p.names, j.n, "|x|", &j.typed));
    KB_TRY(kb_read_reals(judge, kb_take_optimum(judge, problem->maximize), 1, &value));
    KB_TRY(kb_nothing_else(judge, "a value for each variable, and perhaps f"));
    if (j.typed.count == 0)
        return kb_fail(judge->message, KB_BAD_INPUT, "the answer lacks %s: f is judged at a point",
                       j.p.names[0]);
    KB_JUDGE_ALLOC(judge, j.gradient, j.n);
    KB_JUDGE_ALLOC(judge, j.clamped, j.n);
    j.values = (kb_functions){1 + (c ? c->m : 0), j.n, evaluate_values, .user = &j};
    KB_TRY(kb_functions_init(judge, &j.values));
    return judge_point(&j, &value);
}

kb_status kb_check_optimum(const kb_optimum_problem *problem, const char *answer,
                           kb_verdict *verdict)
{
    kb_judge judge;
    kb_status status = kb_judge_begin(&judge, answer, verdict);
    return kb_judge_end(&judge, status == KB_OK ? check(&judge, problem) : status);
}
