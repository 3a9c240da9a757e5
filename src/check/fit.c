/* Least-squares fits, of a problem or of a typed model. */
#include "check/nonlinear.h"

#include "formula/model/model.h"

#include <string.h>

typedef struct job {
    kb_judge *judge;
    const kb_fit_problem *problem; /* or else the next two */
    const kb_model *model;
    kb_data data;
    size_t n;
    const char *const *names;
    const double *start;
    kb_bounds bounds;
    kb_box typed;
} job;

typedef struct fitted {
    kb_status status;
    kb_error cause;
    double *p, rss;
    double *noise;    /* the error of each parameter that the rounding of the data explains */
    double rss_noise; /* and that of the RSS */
} fitted;

/* A change of uⱼ in parameter j, the others following, moves the fitted values by 1; so the largest
 * |pⱼ|/uⱼ measures those values. */
static void find_noise(const kb_fit_result *result, fitted *f)
{
    size_t n = result->parameters;
    double size = sqrt(result->rss);
    for (size_t k = 0; k < n; k++) {
        for (size_t i = 0; i < result->rank; i++)
            f->noise[k] = hypot(f->noise[k], result->factor[i * n + k]);
        size = f->noise[k] > 0 ? fmax(size, fabs(f->p[k]) / f->noise[k]) : size;
    }
    double error = KB_DIRECT_ACCURACY * size;
    for (size_t k = 0; k < n; k++)
        f->noise[k] *= error;
    f->rss_noise = error * (error + sqrt(result->rss));
}

static bool is_minimum(const fitted *f)
{
    return f->status == KB_OK || f->status == KB_SINGULAR;
}

static kb_status fit(const job *j, const double *start, kb_bounds bounds, fitted *f)
{
    *f = (fitted){.rss = NAN};
    KB_JUDGE_ALLOC(j->judge, f->p, j->n);
    KB_JUDGE_ALLOC(j->judge, f->noise, j->n);
    memcpy(f->p, start, j->n * sizeof(double));
    kb_fit_options options = kb_fit_defaults();
    options.lower = bounds.lower;
    options.upper = bounds.upper;
    kb_fit_result result;
    f->status = j->problem ? kb_fit(j->problem, f->p, &options, &result)
                           : kb_model_fit(j->model, j->data, f->p, &options, &result);
    kb_set_message(f->cause.message, "%s", result.message);
    if (kb_status_has_result(f->status))
        f->rss = result.rss;
    if (is_minimum(f))
        find_noise(&result, f);
    kb_fit_result_free(&result);
    return f->status == KB_NO_MEMORY ? kb_no_memory(j->judge->message) : KB_OK;
}

static kb_miss distance_to(const job *j, const fitted *f)
{
    const double *typed = j->typed.centre;
    kb_miss worst = {0};
    for (size_t k = 0; k < j->n; k++)
        kb_keep_worst(&worst, k, fabs(f->p[k] - typed[k]),
                      j->typed.radius[k] + KB_ITERATED_ACCURACY * fabs(typed[k]) + f->noise[k]);
    return worst;
}

/* `best` is the fit from the start. It becomes the one from the typed point, unless that is worse.
 */
static kb_status judge_parameters(const job *j, fitted *best)
{
    kb_miss miss = kb_bounds_miss(&j->typed, j->bounds);
    if ((j->bounds.lower || j->bounds.upper) &&
        !kb_require(j->judge, "the bounds are met", miss, "%s passes its bound",
                    j->names[miss.index]))
        return KB_OK;
    kb_bounds box;
    KB_TRY(kb_bounds_of(j->judge, &j->typed, j->bounds, &box));
    fitted near, inside;
    KB_TRY(fit(j, j->typed.centre, j->bounds, &near));
    if (is_minimum(&near) && (!is_minimum(best) || near.rss <= best->rss + best->rss_noise))
        *best = near;
    if (!is_minimum(best))
        return kb_undecided(j->judge, best->status, best->cause.message);

    /* Where the data leave parameters open, whatever reaches the least RSS is a solution. */
    kb_miss distance = distance_to(j, best);
    miss = (kb_miss){0, 0, best->rss_noise};
    if (!kb_is_within(distance)) {
        KB_TRY(fit(j, j->typed.centre, box, &inside));
        miss.size = isnan(inside.rss) ? NAN : fmax(inside.rss - best->rss, 0);
    }
    char where[KB_MESSAGE_SIZE] = "";
    if (best->status == KB_OK)
        kb_set_message(where, "%s is %.3g from the best fit, and ", j->names[distance.index],
                       distance.size);
    bool least = kb_require(j->judge, "the RSS is least", miss, "%sthe %s", where,
                            isnan(miss.size) ? "model is not defined there" : "RSS is too high");
    if (least && best->status == KB_OK)
        kb_require_digits(j->judge, &j->typed, j->names, distance);
    return KB_OK;
}

/* The answer has the free parameters, and the fixed ones keep their values. */
static kb_status read_parameters(job *j)
{
    const bool *fixed = j->problem ? j->problem->fixed : j->model->fixed;
    const char **names;
    size_t count = 0;
    KB_JUDGE_ALLOC(j->judge, names, j->n);
    for (size_t k = 0; k < j->n; k++)
        if (!fixed || !fixed[k])
            names[count++] = j->names[k];
    kb_box given, *all = &j->typed;
    KB_TRY(kb_take_point(j->judge, names, count, "|parameters|", &given));
    *all = (kb_box){.rows = 1, .count = given.count ? j->n : 0};
    KB_JUDGE_ALLOC(j->judge, all->centre, j->n);
    KB_JUDGE_ALLOC(j->judge, all->radius, j->n);
    for (size_t k = 0, i = 0; k < all->count; k++) {
        bool is_free = !fixed || !fixed[k];
        all->centre[k] = is_free ? given.centre[i] : j->start[k];
        all->radius[k] = is_free ? given.radius[i++] : 0;
    }
    return KB_OK;
}

static kb_status check(job *j, const kb_fit_options *options)
{
    kb_judge *judge = j->judge;
    if (!j->start)
        return kb_fail(judge->message, KB_BAD_INPUT, "the problem or its start is NULL");
    KB_TRY(kb_limit_unknowns(judge, j->n));
    j->bounds = options ? (kb_bounds){options->lower, options->upper} : j->bounds;
    j->names = kb_names_or_numbers(judge, j->names, j->n);
    kb_box rss;
    KB_TRY(j->names ? read_parameters(j) : kb_no_memory(judge->message));
    KB_TRY(kb_read_reals(judge, kb_take(judge, "rss|RSS|"), 1, &rss));
    KB_TRY(kb_nothing_else(judge, "a value for each parameter that is not fixed, and rss"));

    fitted best;
    KB_TRY(fit(j, j->start, j->bounds, &best));
    if (j->typed.count > 0)
        KB_TRY(judge_parameters(j, &best));
    else if (!is_minimum(&best))
        return kb_undecided(judge, best.status, best.cause.message);
    if (is_minimum(&best))
        kb_require_value(judge, "rss is the least sum of squares", "rss", &rss, best.rss,
                         best.rss_noise);
    return KB_OK;
}

static kb_status run(job j, const kb_fit_options *options, const char *answer, kb_verdict *verdict)
{
    kb_judge judge;
    j.judge = &judge;
    kb_status status = kb_judge_begin(&judge, answer, verdict);
    return kb_judge_end(&judge, status == KB_OK ? check(&j, options) : status);
}

kb_status kb_check_fit(const kb_fit_problem *problem, const double *start,
                       const kb_fit_options *options, const char *answer, kb_verdict *verdict)
{
    job j = {0};
    if (problem)
        j = (job){
            .problem = problem, .n = problem->parameters, .names = problem->names, .start = start};
    return run(j, options, answer, verdict);
}

kb_status kb_check_model_fit(const kb_model *model, kb_data data, const kb_fit_options *options,
                             const char *answer, kb_verdict *verdict)
{
    job j = {.model = model, .data = data};
    if (model) {
        j.n = kb_model_parameter_count(model);
        j.names = kb_model_parameters(model);
        j.start = kb_model_start(model);
    }
    return run(j, options, answer, verdict);
}
