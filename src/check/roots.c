#include "check/nonlinear.h"

#include <kobai/roots.h>

#include "optim/roots/evidence.h"

#include <string.h>

static void evaluate(const double *x, double *F, void *user)
{
    kb_root_probe *probe = user;
    kb_root_residual(probe, x);
    memcpy(F, probe->F, probe->problem->rows * sizeof *F);
}

/* Where the slope is infinite, as that of √x at 0, the solver does not start. The point is a root
 * if each equation is exactly 0 there, and not also around it, as by underflow. */
static bool is_exact_root(kb_functions *f, const double *x, double *radii)
{
    const double around = 1e-6;
    for (size_t j = 0; j < f->n; j++)
        radii[j] = x[j] == 0 ? around : 0;
    kb_find_changes(f, x, radii, around);
    bool exact = true;
    for (size_t i = 0; i < f->m; i++)
        exact &= f->F[i] == 0 && f->changes[i] > 0;
    return exact;
}

/* The distance to the root that is found from x, or NaN if none is. */
static kb_status reach_root(kb_judge *judge, kb_functions *f, const kb_box *typed, double *x,
                            kb_miss *distance)
{
    const kb_root_probe *probe = f->user;
    kb_roots_result result;
    kb_status status = kb_roots(probe->problem, x, NULL, &result);
    if (status == KB_NO_MEMORY || status == KB_TOO_LARGE)
        return kb_undecided(judge, status, result.message);
    double *radii;
    KB_JUDGE_ALLOC(judge, radii, f->n);
    bool found = status == KB_OK || (status == KB_BAD_INPUT && is_exact_root(f, x, radii));
    *distance = found ? kb_witness_distance(f, typed, x) : kb_unless(false);
    return KB_OK;
}

static kb_status find_witness(kb_judge *judge, kb_functions *f, const kb_box *typed,
                              kb_miss *distance)
{
    double *x;
    KB_JUDGE_ALLOC(judge, x, f->n);
    KB_TRY(reach_root(judge, f, typed, memcpy(x, typed->centre, f->n * sizeof *x), distance));
    if (kb_is_within(*distance))
        return KB_OK;

    /* Each equation counts by how much the box can change it, whatever its units. */
    double *weights;
    KB_JUDGE_ALLOC(judge, weights, f->m);
    kb_find_changes(f, typed->centre, typed->radius, KB_ITERATED_ACCURACY);
    for (size_t i = 0; i < f->m; i++)
        weights[i] = isnormal(pow(f->changes[i], -2)) ? pow(f->changes[i], -2) : 0;
    kb_fit_problem problem = *((const kb_root_probe *)f->user)->problem;
    problem.weights = weights;
    kb_bounds box;
    KB_TRY(kb_bounds_of(judge, typed, (kb_bounds){0}, &box));
    kb_fit_options options = kb_fit_defaults();
    options.lower = box.lower;
    options.upper = box.upper;
    kb_fit_result result;
    kb_status status =
        kb_fit(&problem, memcpy(x, typed->centre, f->n * sizeof *x), &options, &result);
    kb_fit_result_free(&result);
    if (status == KB_NO_MEMORY)
        return kb_no_memory(judge->message);
    kb_miss second = {0};
    KB_TRY(reach_root(judge, f, typed, x, &second));
    *distance = kb_is_within(second) ? second : *distance;
    return KB_OK;
}

static kb_status judge_point(kb_judge *judge, kb_root_probe *probe, const kb_box *typed,
                             const char *const *names)
{
    kb_functions f = {probe->problem->rows, typed->count, evaluate, .user = probe};
    KB_TRY(kb_functions_init(judge, &f));
    kb_miss distance = {0}, miss = {0};
    KB_TRY(find_witness(judge, &f, typed, &distance));
    kb_find_changes(&f, typed->centre, typed->radius, KB_ITERATED_ACCURACY);
    for (size_t i = 0; i < f.m; i++)
        kb_keep_worst(&miss, i, isfinite(f.F[i]) ? fabs(f.F[i]) : NAN, f.changes[i]);
    if (!kb_require(judge, "the equations are met", kb_excused(miss, kb_is_within(distance)),
                    "equation %zu %s", miss.index + 1,
                    isnan(miss.size) ? "is not defined there" : "fails"))
        return KB_OK;
    if (isnan(distance.size))
        kb_require(judge, "a solution rounds to the digits typed", distance,
                   "the equations are nearly met, but no root is found near the point");
    else
        kb_require_digits(judge, typed, names, distance);
    return KB_OK;
}

static kb_status check(kb_judge *judge, const kb_fit_problem *problem)
{
    if (!problem || !problem->evaluate || problem->rows == 0)
        return kb_fail(judge->message, KB_BAD_INPUT, "there are no equations");
    size_t n = problem->parameters;
    KB_TRY(kb_limit_unknowns(judge, n));
    if (problem->rows < n || problem->fixed)
        return kb_fail(judge->message, KB_BAD_INPUT,
                       "%zu unknowns need as many equations, and none may be fixed", n);
    const char *const *names = kb_names_or_numbers(judge, problem->names, n);
    kb_box typed;
    KB_TRY(kb_take_point(judge, names, n, "|x|", &typed));
    KB_TRY(kb_nothing_else(judge, "a value for each unknown"));
    kb_root_probe probe;
    if (!kb_root_probe_init(&probe, problem))
        return kb_no_memory(judge->message);
    kb_status status = judge_point(judge, &probe, &typed, names);
    kb_free(probe.memory);
    return status;
}

kb_status kb_check_roots(const kb_fit_problem *equations, const char *answer, kb_verdict *verdict)
{
    kb_judge judge;
    kb_status status = kb_judge_begin(&judge, answer, verdict);
    return kb_judge_end(&judge, status == KB_OK ? check(&judge, equations) : status);
}
