/* The loop of trials that the three searches share, and random search. */
#include "core/fail.h"
#include "core/memory.h"
#include "core/value.h"
#include "stats/tune/search.h"
#include "stats/tune/space.h"

#include <math.h>
#include <string.h>

typedef struct search {
    kb_tuning t;
    const kb_tune_options *options;
    size_t counts[KB_TUNE_MAX_PARAMETERS], grid_size;
    size_t next; /* the points of the grid before this one have been tried */
    kb_bayesian *bayesian;
} search;

kb_tune_options kb_tune_defaults(void)
{
    return (kb_tune_options){.trials = 30, .seed = 1};
}

static kb_status check(const kb_tune_problem *problem, const kb_tune_options *options,
                       char *message)
{
    if (!problem || !problem->value)
        return kb_fail(message, KB_BAD_INPUT, "there is no function to search");
    KB_TRY(kb_check_space(problem, message));
    if ((unsigned)options->method > KB_TUNE_GRID)
        return kb_fail(message, KB_BAD_INPUT, "the method is unknown");
    if (options->trials == 0)
        return kb_fail(message, KB_BAD_INPUT, "a search needs at least one trial");
    size_t most =
        options->method == KB_TUNE_BAYESIAN ? KB_TUNE_MAX_BAYESIAN_TRIALS : KB_TUNE_MAX_TRIALS;
    if (options->trials > most)
        return kb_fail(message, KB_TOO_LARGE, "this search makes at most %zu trials, not %zu", most,
                       options->trials);
    return KB_OK;
}

/* Whole numbers may make a space of few points. It is then a grid too, on which random search falls
 * back when its draws keep hitting what was tried. */
static kb_status plan(search *s, char *message)
{
    const kb_tune_problem *problem = s->t.problem;
    s->t.trials = s->options->trials;
    if (s->options->method == KB_TUNE_GRID) {
        KB_TRY(kb_plan_grid(problem, s->t.trials, s->counts, &s->grid_size, message));
    } else {
        double size = 1;
        for (size_t j = 0; j < problem->n; j++) {
            size *= kb_range_size(&problem->parameters[j]);
            s->counts[j] = (size_t)fmin(kb_range_size(&problem->parameters[j]), 1e16);
        }
        s->grid_size = size < 1e16 ? (size_t)size : 0;
    }
    if (s->grid_size > 0)
        s->t.trials = kb_min_size(s->t.trials, s->grid_size);
    return KB_OK;
}

static bool next_on_grid(search *s, double *x)
{
    while (s->next < s->grid_size) {
        kb_grid_point(s->t.problem, s->counts, s->next++, x);
        if (!kb_was_tried(&s->t, x))
            return true;
    }
    return false;
}

static bool draw_at_random(search *s, double *x)
{
    const kb_tune_problem *problem = s->t.problem;
    for (int attempt = 0; attempt < 100; attempt++) {
        for (size_t j = 0; j < problem->n; j++)
            x[j] = kb_range_value(&problem->parameters[j], kb_random_uniform(s->t.random));
        if (!kb_was_tried(&s->t, x))
            return true;
    }
    return next_on_grid(s, x);
}

/* KB_STALLED if no new point is left. */
static kb_status propose(search *s, double *x, kb_forecast *forecast)
{
    kb_status status = s->bayesian ? kb_bayesian_propose(s->bayesian, x, forecast) : KB_STALLED;
    if (status != KB_STALLED)
        return status;
    bool found = s->options->method == KB_TUNE_GRID ? next_on_grid(s, x) : draw_at_random(s, x);
    return found ? KB_OK : KB_STALLED;
}

static void record(kb_tune_result *result, double value)
{
    size_t trial = result->points.rows++;
    result->values[trial] = isfinite(value) ? value : NAN;
    if (!isfinite(value)) {
        result->failures++;
    } else if (!(result->maximized ? value <= result->value : value >= result->value)) {
        result->value = value;
        result->best = trial;
    }
}

static bool report(const search *s, kb_forecast forecast)
{
    const kb_tune_result *result = s->t.result;
    kb_trace trace = s->options->trace;
    size_t last = result->points.rows - 1;
    if (!trace.on_step)
        return false;
    kb_value values[] = {kb_point("x", &KB_AT(result->points, last, 0), result->points.cols),
                         kb_real("value", result->values[last]), kb_real("best", result->value),
                         kb_real("predicted", forecast.value),
                         kb_real("expected_improvement", forecast.improvement)};
    kb_step step = {last + 1, s->bayesian ? KB_LENGTH(values) : 3, values};
    return trace.on_step(&step, trace.user) != 0;
}

static kb_status make_trials(search *s)
{
    const kb_tune_problem *problem = s->t.problem;
    kb_tune_result *result = s->t.result;
    for (size_t trial = 0; trial < s->t.trials; trial++) {
        double *x = &KB_AT(result->points, trial, 0);
        kb_forecast forecast = {NAN, NAN};
        kb_status status = propose(s, x, &forecast);
        if (status == KB_STALLED)
            break;
        if (status != KB_OK ||
            !kb_name_table_add(&s->t.tried, (const char *)x, problem->n * sizeof *x))
            return kb_no_memory(result->message);
        record(result, problem->value(problem->n, x, problem->user));
        if (report(s, forecast))
            return kb_stopped(result->message);
    }
    if (isnan(result->value))
        return kb_fail(result->message, KB_STALLED, "every trial failed (%zu were made)",
                       result->failures);
    return KB_OK;
}

static void remark_on_ends(const kb_tune_problem *problem, const double *x, char *message)
{
    for (size_t j = 0; j < problem->n && !message[0]; j++) {
        const kb_tune_parameter *range = &problem->parameters[j];
        if (kb_range_size(range) > 2 && (x[j] == range->lower || x[j] == range->upper))
            kb_set_message(message, "the best %s is at the %s end of its range", range->name,
                           x[j] == range->lower ? "lower" : "upper");
    }
}

static kb_status run(search *s)
{
    kb_tune_result *result = s->t.result;
    KB_TRY(check(s->t.problem, s->options, result->message));
    KB_TRY(plan(s, result->message));
    size_t n = s->t.problem->n;
    result->values = kb_alloc(s->t.trials * (n + 1), sizeof *result->values);
    s->t.random = kb_random_new(s->options->seed);
    if (!result->values || !s->t.random)
        return kb_no_memory(result->message);
    result->points = kb_matrix_of(result->values + s->t.trials, 0, n);
    if (s->options->method == KB_TUNE_BAYESIAN) {
        s->bayesian = kb_bayesian_new(&s->t);
        if (!s->bayesian)
            return kb_no_memory(result->message);
    }
    KB_TRY(make_trials(s));
    remark_on_ends(s->t.problem, &KB_AT(result->points, result->best, 0), result->message);
    return KB_OK;
}

kb_status kb_tune(const kb_tune_problem *problem, double *x, const kb_tune_options *options,
                  kb_tune_result *result)
{
    kb_tune_options chosen = options ? *options : kb_tune_defaults();
    kb_tune_result unwanted, *r = result ? result : &unwanted;
    *r = (kb_tune_result){.method = chosen.method, .maximized = chosen.maximize, .value = NAN};
    search s = {.t = {.problem = problem, .result = r}, .options = &chosen};
    r->status = run(&s);
    kb_bayesian_free(s.bayesian);
    kb_random_free(s.t.random);
    kb_name_table_release(&s.t.tried);
    if (x && r->points.data && !isnan(r->value))
        memcpy(x, &KB_AT(r->points, r->best, 0), r->points.cols * sizeof *x);
    if (!result || !kb_status_has_result(r->status))
        kb_tune_result_free(r);
    return r->status;
}

void kb_tune_result_free(kb_tune_result *result)
{
    if (!result)
        return;
    kb_free(result->values);
    result->values = NULL;
    result->points = kb_matrix_of(NULL, 0, 0);
}
