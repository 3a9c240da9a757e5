/* A user's E and M steps as a model for the EM iteration. */
#include "stats/em.h"

#include "core/fail.h"
#include "core/memory.h"
#include "core/vector.h"

#include <math.h>

typedef struct user_model {
    const kb_em_problem *problem;
    double *sizes; /* the largest that each parameter has had */
} user_model;

static double expect(const double *theta, bool last, void *user)
{
    (void)last;
    const kb_em_problem *problem = ((user_model *)user)->problem;
    if (kb_first_not_finite(problem->n, theta) < problem->n)
        return NAN;
    return problem->expect(theta, problem->user);
}

static bool maximize(double *theta, void *user)
{
    const kb_em_problem *problem = ((user_model *)user)->problem;
    problem->maximize(theta, problem->user);
    return false;
}

static double distance(const double *from, const double *to, void *user)
{
    const user_model *model = user;
    double largest = 0;
    for (size_t j = 0; j < model->problem->n; j++) {
        model->sizes[j] = fmax(model->sizes[j], fmax(fabs(from[j]), fabs(to[j])));
        if (to[j] != from[j])
            largest = fmax(largest, fabs(to[j] - from[j]) / model->sizes[j]);
    }
    return largest;
}

static kb_status solve(const kb_em_problem *problem, double *theta, const kb_em_options *options,
                       kb_em_result *result)
{
    if (!problem || !problem->expect || !problem->maximize || !theta || problem->n == 0)
        return kb_fail(result->message, KB_BAD_INPUT,
                       "EM needs an E step, an M step and at least one parameter");
    KB_TRY(kb_em_check_options(options, result->message));
    size_t n = problem->n, bad = kb_first_not_finite(n, theta);
    if (bad < n)
        return kb_fail(result->message, KB_BAD_INPUT, "parameter %zu of the start is not finite",
                       bad + 1);
    double *sizes = kb_alloc_zeroed(n, (KB_EM_WORK + 1) * sizeof *sizes);
    if (!sizes)
        return kb_no_memory(result->message);
    user_model user = {problem, sizes};
    kb_em_model model = {n, expect, maximize, distance, &user, .rounding = 1e-9};
    kb_status status = kb_em_iterate(&model, theta, sizes + n, options, result);
    kb_free(sizes);
    return status;
}

kb_status kb_em(const kb_em_problem *problem, double *theta, const kb_em_options *options,
                kb_em_result *result)
{
    kb_em_options defaults = kb_em_defaults();
    kb_em_result unwanted;
    result = result ? result : &unwanted;
    *result = (kb_em_result){0};
    return result->status = solve(problem, theta, options ? options : &defaults, result);
}
