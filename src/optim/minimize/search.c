/* Searches in one variable, by values alone.
 *
 * Each keeps the lowest point x inside an interval whose ends are no lower. A new trial either
 * replaces x or becomes an end. The golden section puts it 0.382 of the way into the longer side,
 * so that the interval shrinks by 0.618 a step. Brent's method tries the vertex of the parabola
 * through the three best points, for as long as those steps keep halving. */
#include <kobai/search.h>

#include "core/fail.h"
#include "core/value.h"
#include "optim/minimize/evaluator.h"

#include <float.h>
#include <math.h>

#define SECTION 0.3819660112501051 /* (3 − √5) / 2 */
#define GROWTH 1.618033988749895
#define HORIZON 1e100 /* times the first step */

typedef struct point {
    double x, f;
} point;

typedef struct search {
    kb_evaluator objective;
    const kb_search_options *options;
    kb_search_result *result;
    point best, second, third;
    point lower, upper;
} search;

kb_search_options kb_search_defaults(void)
{
    return (kb_search_options){.tolerance = 1e-8, .max_iterations = 1000};
}

/* Where f is undefined it counts as higher than anywhere else. */
static point evaluate(search *s, double x)
{
    double f = kb_value_at(&s->objective, &x);
    return (point){x, isnan(f) ? INFINITY : f};
}

static kb_status report(const search *s, const char *move, point p)
{
    if (KB_TRACE(s->options->trace, s->result->iterations, kb_point("x", &p.x, 1),
                 kb_real("f", s->options->maximize ? -p.f : p.f), kb_real("lower", s->lower.x),
                 kb_real("upper", s->upper.x), kb_words("move", move)))
        return kb_stopped(s->result->message);
    return KB_OK;
}

static kb_status count_step(search *s)
{
    if (s->result->iterations == s->options->max_iterations)
        return kb_fail(s->result->message, KB_ITERATION_LIMIT,
                       "the search did not finish in %zu iterations", s->result->iterations);
    s->result->iterations++;
    return KB_OK;
}

static void take_in(search *s, point p)
{
    if (p.f < s->best.f) {
        *(p.x < s->best.x ? &s->upper : &s->lower) = s->best;
        s->third = s->second;
        s->second = s->best;
        s->best = p;
        return;
    }
    *(p.x < s->best.x ? &s->lower : &s->upper) = p;
    if (p.f <= s->second.f || s->second.x == s->best.x) {
        s->third = s->second;
        s->second = p;
    } else if (p.f <= s->third.f || s->third.x == s->best.x || s->third.x == s->second.x) {
        s->third = p;
    }
}

/* From the best point to the vertex of the parabola; not finite if there is none. */
static double step_to_vertex(const search *s)
{
    double a = s->second.x - s->best.x, b = s->third.x - s->best.x;
    double slope_a = (s->second.f - s->best.f) / a, slope_b = (s->third.f - s->best.f) / b;
    double bend = (slope_b - slope_a) / (b - a);
    return bend > 0 && isfinite(bend) ? (a - slope_a / bend) / 2 : NAN;
}

static kb_status shrink(search *s)
{
    double width = s->upper.x - s->lower.x, last = width, before_last = width;
    for (s->second = s->third = s->best;;) {
        double x = s->best.x, left = s->lower.x - x, right = s->upper.x - x;
        double least =
            s->options->tolerance * fmin(fabs(x), width) / 2 + DBL_EPSILON * (2 * fabs(x) + width);
        if (fmax(-left, right) <= 2 * least)
            return KB_OK;
        KB_TRY(count_step(s));

        double longer = right > -left ? right : left, step = step_to_vertex(s);
        bool parabolic = s->options->method == KB_BRENT && step > left && step < right &&
                         fabs(step) < fabs(before_last) / 2;
        before_last = parabolic ? last : longer;
        step = last = parabolic ? step : SECTION * longer;
        if (fabs(step) < least || step < left + least || step > right - least)
            step = copysign(least, longer);
        point p = evaluate(s, x + step);
        take_in(s, p);
        KB_TRY(report(s, parabolic ? "parabola" : "golden", p));
    }
}

/* How far f is above the best point at a distance, on the side where it is less so. */
static double rise_at(search *s, double distance, kb_interval within)
{
    double rise = INFINITY;
    for (int side = -1; side <= 1; side += 2) {
        double x = s->best.x + side * distance;
        if (x >= within.lower && x <= within.upper)
            rise = fmin(rise, evaluate(s, x).f - s->best.f);
    }
    return rise;
}

/* An interval also closes on a plateau, where f never rises, and on a pole, where most of the rise
 * is next to the point; and on a single point where f failed. */
static kb_status confirm(search *s, kb_interval within)
{
    char *message = s->result->message;
    double width = fmax(s->upper.x - s->lower.x, DBL_MIN);
    double noise = 16 * DBL_EPSILON * fabs(s->best.f);
    double near = rise_at(s, 16 * width, within), far = rise_at(s, 256 * width, within);
    double farther = rise_at(s, 4096 * width, within);
    if (s->best.f == -INFINITY || (near > 1e6 * noise && far - near > 1e6 * noise &&
                                   farther > far && farther - far < 1.05 * (far - near)))
        return kb_fail(message, KB_UNBOUNDED, "f has a pole near %.9g", s->best.x);
    if (fmax(s->lower.f, s->upper.f) == INFINITY && fmin(near, fmin(far, farther)) < -noise)
        return kb_fail(message, KB_STALLED, "f has no value beside %.9g, but is better beyond that",
                       s->best.x);
    for (double distance = width; distance < within.upper - within.lower;) {
        double rise = rise_at(s, distance, within);
        if (rise > noise && isfinite(rise))
            return KB_OK;
        distance *= 2;
    }
    if (near == INFINITY)
        return KB_OK;
    return kb_fail(message, KB_STALLED,
                   "f does not rise to both sides of %.9g, which may be on a plateau", s->best.x);
}

static kb_status search_between(search *s, kb_interval interval)
{
    if (!(interval.lower < interval.upper && isfinite(interval.upper - interval.lower)))
        return kb_fail(s->result->message, KB_BAD_INPUT,
                       "the interval from %g to %g must be finite, with the lower end first",
                       interval.lower, interval.upper);
    point ends[] = {evaluate(s, interval.lower), evaluate(s, interval.upper)};
    s->lower = ends[0];
    s->upper = ends[1];
    s->best = evaluate(s, interval.lower + SECTION * (interval.upper - interval.lower));
    if (s->best.f == INFINITY)
        s->best = ends[ends[1].f < ends[0].f];
    if (s->best.f == INFINITY)
        return kb_fail(
            s->result->message, KB_BAD_INPUT,
            "the function has no value at the ends of the interval or its first section");
    KB_TRY(report(s, "start", s->best));
    KB_TRY(shrink(s));
    point end = ends[ends[1].f < ends[0].f];
    if (end.f <= s->best.f) {
        double width = s->upper.x - s->lower.x;
        s->best = end;
        s->lower.x = fmax(end.x - width, interval.lower);
        s->upper.x = fmin(end.x + width, interval.upper);
        s->result->at_end = true;
    }
    return confirm(s, interval);
}

/* Steps downhill, each longer than the last, until f rises. */
static kb_status bracket(search *s)
{
    double first = s->best.x != 0 ? fabs(s->best.x) / 10 : 1, step = first;
    double drop = 0, largest_drop = 0;
    point behind = s->best;
    while (fabs(step) < HORIZON * first && isfinite(s->best.x + step)) {
        KB_TRY(count_step(s));
        point p = evaluate(s, s->best.x + step);
        bool turn = p.f > s->best.f && behind.x == s->best.x;
        if (p.f > s->best.f && !turn) {
            s->lower = step > 0 ? behind : p;
            s->upper = step > 0 ? p : behind;
            return report(s, "bracket", p);
        }
        KB_TRY(report(s, "bracket", p));
        if (p.f == -INFINITY)
            break;
        behind = turn ? p : s->best;
        if (!turn) {
            drop = s->best.f - p.f;
            largest_drop = fmax(largest_drop, drop);
            s->best = p;
        }
        step *= turn ? -1 : GROWTH;
    }
    bool maximize = s->options->maximize;
    if (largest_drop == 0)
        return kb_fail(s->result->message, KB_STALLED, "f is level beside the start");
    if (drop >= largest_drop / 4)
        return kb_fail(s->result->message, KB_UNBOUNDED, "f %s without bound",
                       maximize ? "rises" : "falls");
    return kb_fail(s->result->message, KB_DIVERGED, "f levels off and never %s again",
                   maximize ? "falls" : "rises");
}

static kb_status search_from(search *s, kb_interval start)
{
    s->best = evaluate(s, start.lower);
    if (!isfinite(s->best.f))
        return kb_fail(s->result->message, KB_BAD_INPUT,
                       "the function is undefined at the start; start where it has a value");
    KB_TRY(report(s, "start", s->best));
    KB_TRY(bracket(s));
    double width = s->upper.x - s->lower.x;
    KB_TRY(shrink(s));
    return confirm(s, (kb_interval){s->best.x - width, s->best.x + width});
}

static kb_status check(const kb_objective *objective, double x, const kb_search_options *options,
                       char *message)
{
    if (objective && objective->n != 1)
        return kb_fail(message, KB_BAD_INPUT, "this search takes one variable, not %zu",
                       objective->n);
    if ((unsigned)options->method > KB_GOLDEN_SECTION)
        return kb_fail(message, KB_BAD_INPUT, "the method is unknown");
    if (!(options->tolerance > 0 && options->tolerance < 1))
        return kb_fail(message, KB_BAD_INPUT, "the tolerance is %g, but must lie between 0 and 1",
                       options->tolerance);
    return kb_check_objective(objective, &x, message);
}

static kb_status run(kb_status (*method)(search *, kb_interval), const kb_objective *objective,
                     kb_interval interval, const kb_search_options *options,
                     kb_search_result *result)
{
    kb_search_options defaults = kb_search_defaults();
    kb_search_result unwanted;
    options = options ? options : &defaults;
    result = result ? result : &unwanted;
    *result = (kb_search_result){.method = options->method, .maximized = options->maximize};
    result->status = check(objective, interval.lower, options, result->message);
    if (result->status != KB_OK)
        return result->status;

    double derivative;
    search s = {
        .objective = {.objective = *objective,
                      .negated = options->maximize,
                      .unwanted = &derivative},
        .options = options,
        .result = result,
        .lower.x = NAN,
        .upper.x = NAN,
    };
    result->status = method(&s, interval);
    result->x = s.best.x;
    result->f = options->maximize ? 0 - s.best.f : s.best.f;
    result->bracket = (kb_interval){s.lower.x, s.upper.x};
    result->evaluations = s.objective.count;
    return result->status;
}

kb_status kb_search_between(const kb_objective *objective, kb_interval interval,
                            const kb_search_options *options, kb_search_result *result)
{
    return run(search_between, objective, interval, options, result);
}

kb_status kb_search_from(const kb_objective *objective, double start,
                         const kb_search_options *options, kb_search_result *result)
{
    return run(search_from, objective, (kb_interval){start, start}, options, result);
}
