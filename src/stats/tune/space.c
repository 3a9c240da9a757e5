#include "stats/tune/space.h"

#include "core/fail.h"
#include "core/memory.h"

#include <math.h>
#include <string.h>

static kb_status check_range(const kb_tune_parameter *range, char *message)
{
    const char *fault = NULL;
    if (!isfinite(range->upper - range->lower))
        fault = "must be finite";
    else if (range->lower > range->upper)
        fault = "must have its lower end first";
    else if (range->logarithmic && range->lower <= 0)
        fault = "must be positive, since it is logarithmic";
    else if (range->whole &&
             (range->lower != round(range->lower) || range->upper != round(range->upper) ||
              fmax(-range->lower, range->upper) > 1e15))
        fault = "must end at whole numbers, of at most 1e15";
    return fault ? kb_fail(message, KB_BAD_INPUT, "the range of %s, from %g to %g, %s", range->name,
                           range->lower, range->upper, fault)
                 : KB_OK;
}

kb_status kb_check_space(const kb_tune_problem *problem, char *message)
{
    if (problem->n == 0 || !problem->parameters)
        return kb_fail(message, KB_BAD_INPUT, "there are no parameters to search");
    if (problem->n > KB_TUNE_MAX_PARAMETERS)
        return kb_fail(message, KB_TOO_LARGE, "a search takes at most %d parameters, not %zu",
                       KB_TUNE_MAX_PARAMETERS, problem->n);
    for (size_t j = 0; j < problem->n; j++) {
        const char *name = problem->parameters[j].name;
        if (!name || !name[0])
            return kb_fail(message, KB_BAD_INPUT, "parameter %zu has no name", j + 1);
        for (size_t k = 0; k < j; k++)
            if (strcmp(name, problem->parameters[k].name) == 0)
                return kb_fail(message, KB_BAD_INPUT, "two parameters are named %s", name);
        KB_TRY(check_range(&problem->parameters[j], message));
    }
    return KB_OK;
}

double kb_range_size(const kb_tune_parameter *range)
{
    double width = range->upper - range->lower;
    return range->whole || width == 0 ? width + 1 : INFINITY;
}

/* The range widened by `margin` at each end, on its own scale. Base 10 keeps 0.001 exact. */
static double between(const kb_tune_parameter *range, double margin, double u)
{
    if (u <= 0 || u >= 1)
        return u <= 0 ? range->lower : range->upper;
    double a = range->lower - margin, b = range->upper + margin;
    double x = range->logarithmic ? pow(10, log10(a) + u * (log10(b) - log10(a))) : a + u * (b - a);
    return fmin(fmax(range->whole ? round(x) : x, range->lower), range->upper) + 0; /* not −0 */
}

static double margin_of(const kb_tune_parameter *range)
{
    return range->whole ? 0.5 : 0;
}

double kb_range_value(const kb_tune_parameter *range, double u)
{
    return between(range, margin_of(range), u);
}

double kb_range_place(const kb_tune_parameter *range, double x)
{
    double a = range->lower - margin_of(range), b = range->upper + margin_of(range);
    double part = range->logarithmic ? log10(x) - log10(a) : x - a;
    double width = range->logarithmic ? log10(b) - log10(a) : b - a;
    return width > 0 ? part / width : 0;
}

/* The axis with the fewest points of those that may have one more, or n. */
static size_t axis_to_refine(const kb_tune_problem *problem, const size_t *counts, size_t total,
                             size_t trials)
{
    size_t chosen = problem->n;
    for (size_t j = 0; j < problem->n; j++) {
        const kb_tune_parameter *range = &problem->parameters[j];
        if (range->grid_points == 0 && (double)counts[j] < kb_range_size(range) &&
            total + total / counts[j] <= trials &&
            (chosen == problem->n || counts[j] < counts[chosen]))
            chosen = j;
    }
    return chosen;
}

kb_status kb_plan_grid(const kb_tune_problem *problem, size_t trials, size_t *counts, size_t *total,
                       char *message)
{
    double least = 1;
    for (size_t j = 0; j < problem->n; j++) {
        const kb_tune_parameter *range = &problem->parameters[j];
        double count =
            fmin(range->grid_points ? (double)range->grid_points : 2, kb_range_size(range));
        counts[j] = (size_t)fmin(count, KB_TUNE_MAX_TRIALS);
        least *= count;
    }
    if (least > (double)trials)
        return kb_fail(message, KB_BAD_INPUT,
                       "the grid has at least %.15g points, but only %zu trials are allowed", least,
                       trials);
    *total = (size_t)least;
    for (size_t j; (j = axis_to_refine(problem, counts, *total, trials)) < problem->n; counts[j]++)
        *total += *total / counts[j];
    return KB_OK;
}

void kb_grid_point(const kb_tune_problem *problem, const size_t *counts, size_t index, double *x)
{
    for (size_t j = problem->n; j-- > 0; index /= counts[j]) {
        const kb_tune_parameter *range = &problem->parameters[j];
        double k = (double)(index % counts[j]), last = (double)(counts[j] - 1);
        x[j] = between(range, 0, last > 0 ? k / last : 0.5);
        if (range->whole) /* logarithmic steps may be shorter than 1 */
            x[j] = fmax(x[j], range->lower + k);
    }
}
