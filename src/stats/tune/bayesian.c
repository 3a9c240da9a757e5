/* Bayesian optimisation. A Gaussian process says that the value at x is normal with mean μ and
 * standard deviation σ. With z = (least − μ)/σ, the improvement on the least value so far is then
 * expected to be σ (z Φ(z) + φ(z)), and the next trial is where that is greatest. */
#include <kobai/gaussian_process.h>

#include "core/fail.h"
#include "core/memory.h"
#include "core/order.h"
#include "stats/tune/search.h"
#include "stats/tune/space.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The search for the greatest expected improvement draws batches of points: some from the whole
 * box, and then ever closer around the best so far. The numbers are empirical. */
enum {
    BATCH = 96,
    WIDE_BATCHES = 8,
    CLOSE_BATCHES = 10,
};

/* Values above the knee become knee + width log(1 + (y − knee)/width), so that a run that blew up
 * does not flatten all the others. A knee at infinity changes nothing. */
typedef struct squeeze {
    double knee, width;
} squeeze;

typedef struct model {
    kb_gp_result fit;
    squeeze squeeze;
    double log_likelihood; /* of the values before the squeeze */
} model;

typedef struct candidate {
    double u[KB_TUNE_MAX_PARAMETERS];
    double score, mean; /* the logarithm of the expected improvement, and μ */
} candidate;

struct kb_bayesian {
    const kb_tuning *t;
    size_t d, axes[KB_TUNE_MAX_PARAMETERS]; /* the parameters that are not fixed */
    size_t opening;                         /* the trials of the Latin hypercube */
    double *U;                              /* the trials' places in the unit cube, a row each */
    double *y, *squeezed;                   /* their values, to be minimised */
    double *batch;
    model model;
    size_t fitted_at; /* the trials that there were when the parameters were last fitted */
    double least;     /* of μ at the trials */
    void *block;
};

/* Each axis is cut into as many cells as there are points, and each cell gets one. */
static void draw_latin_hypercube(kb_bayesian *b)
{
    kb_random *random = b->t->random;
    for (size_t j = 0; j < b->d; j++)
        for (size_t i = 0; i < b->opening; i++) {
            size_t other = kb_random_below(random, i + 1);
            if (other < i)
                b->U[i * b->d + j] = b->U[other * b->d + j];
            b->U[other * b->d + j] = ((double)i + kb_random_uniform(random)) / (double)b->opening;
        }
}

kb_bayesian *kb_bayesian_new(const kb_tuning *t)
{
    kb_bayesian *b = kb_alloc_zeroed(1, sizeof *b);
    if (!b)
        return NULL;
    b->t = t;
    for (size_t j = 0; j < t->problem->n; j++)
        if (kb_range_size(&t->problem->parameters[j]) > 1)
            b->axes[b->d++] = j;
    b->opening = kb_min_size(kb_min_size(2 * b->d + 3, kb_max_size(t->trials / 3, 3)), t->trials);
    b->block = KB_ALLOC_PARTS(KB_PART(b->U, t->trials * b->d), KB_PART(b->y, t->trials),
                              KB_PART(b->squeezed, t->trials), KB_PART(b->batch, BATCH * b->d));
    if (!b->block) {
        kb_free(b);
        return NULL;
    }
    draw_latin_hypercube(b);
    return b;
}

void kb_bayesian_free(kb_bayesian *b)
{
    if (!b)
        return;
    kb_gp_result_free(&b->model.fit);
    kb_free(b->block);
    kb_free(b);
}

static const kb_tune_parameter *range_of(const kb_bayesian *b, size_t axis)
{
    return &b->t->problem->parameters[b->axes[axis]];
}

static void point_at(const kb_bayesian *b, const double *u, double *x)
{
    for (size_t j = 0; j < b->t->problem->n; j++)
        x[j] = kb_range_value(&b->t->problem->parameters[j], 0);
    for (size_t j = 0; j < b->d; j++)
        x[b->axes[j]] = kb_range_value(range_of(b, j), u[j]);
}

static void read_trials(kb_bayesian *b, size_t n)
{
    const kb_tune_result *result = b->t->result;
    double worst = -INFINITY;
    for (size_t i = 0; i < n; i++) {
        for (size_t j = 0; j < b->d; j++)
            b->U[i * b->d + j] =
                kb_range_place(range_of(b, j), KB_AT(result->points, i, b->axes[j]));
        b->y[i] = result->maximized ? -result->values[i] : result->values[i];
        worst = kb_larger(b->y[i], worst);
    }
    for (size_t i = 0; i < n; i++)
        b->y[i] = kb_smaller(b->y[i], worst);
}

static int ascending(const void *a, const void *b)
{
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

/* The knee is at the median of the distinct values. */
static squeeze squeeze_for(kb_bayesian *b, size_t n)
{
    double *sorted = memcpy(b->squeezed, b->y, n * sizeof *b->y);
    qsort(sorted, n, sizeof *sorted, ascending);
    size_t distinct = 1;
    for (size_t i = 1; i < n; i++)
        if (sorted[i] > sorted[distinct - 1])
            sorted[distinct++] = sorted[i];
    double knee = distinct > 2 ? sorted[(distinct - 1) / 2] : INFINITY;
    return (squeeze){knee, knee - sorted[0]};
}

/* How bad a very bad value is says nothing about the good ones. The factor is empirical. */
static void cap_values(kb_bayesian *b, size_t n)
{
    squeeze s = squeeze_for(b, n);
    for (size_t i = 0; i < n; i++)
        b->y[i] = kb_smaller(b->y[i], s.knee + 20 * s.width);
}

/* Fits a model, which takes the place of the present one if it is likelier. */
static kb_status try_model(kb_bayesian *b, size_t n, squeeze s, kb_gp_parameters known)
{
    model m = {.squeeze = s};
    for (size_t i = 0; i < n; i++) {
        double stretch = b->y[i] > s.knee ? log1p((b->y[i] - s.knee) / s.width) : 0;
        b->squeezed[i] = b->y[i] > s.knee ? s.knee + s.width * stretch : b->y[i];
        m.log_likelihood -= stretch; /* the logarithm of the squeeze's slope */
    }
    kb_gp_options options = kb_gp_defaults();
    options.prior = true;
    options.known = known;
    kb_status status = kb_gp_fit(kb_view(b->U, n, b->d), b->squeezed, &options, &m.fit);
    m.log_likelihood += m.fit.log_likelihood;
    if (kb_status_has_result(status) && m.log_likelihood > b->model.log_likelihood) {
        kb_gp_result_free(&b->model.fit);
        b->model = m;
    } else {
        kb_gp_result_free(&m.fit);
    }
    return status == KB_NO_MEMORY ? status : KB_OK;
}

/* The parameters are fitted anew whenever the trials have grown by a twentieth. */
static kb_status update_model(kb_bayesian *b, size_t n)
{
    b->model.log_likelihood = -INFINITY;
    if (b->model.fit.process && n - b->fitted_at <= n / 20) {
        KB_TRY(try_model(b, n, b->model.squeeze, b->model.fit.parameters));
    } else {
        kb_gp_parameters unknown = kb_gp_defaults().known;
        b->fitted_at = n;
        KB_TRY(try_model(b, n, (squeeze){INFINITY, 1}, unknown));
        KB_TRY(try_model(b, n, squeeze_for(b, n), unknown));
    }
    return b->model.log_likelihood > -INFINITY ? KB_OK : KB_STALLED;
}

/* Far below the mean, z Φ(z) + φ(z) underflows, and is φ(z) (1 − 3/z²)/z². */
static double log_expected_improvement(double least, double mean, double deviation)
{
    if (!(deviation > 0))
        return -INFINITY;
    double z = (least - mean) / deviation, log_density = -z * z / 2 - log(2 * M_PI) / 2;
    if (z < -25)
        return log(deviation) + log_density + log((1 - 3 / (z * z)) / (z * z));
    return log(deviation) + log(z * erfc(-z / M_SQRT2) / 2 + exp(log_density));
}

/* From the whole box if `centre` is NULL. With many axes, a close draw moves only some. */
static void draw_batch(kb_bayesian *b, const double *centre, double radius)
{
    kb_random *random = b->t->random;
    for (size_t i = 0; i < BATCH; i++)
        for (size_t j = 0; j < b->d; j++) {
            const kb_tune_parameter *range = range_of(b, j);
            double u = centre ? centre[j] : kb_random_uniform(random);
            if (centre && (b->d <= 3 || kb_random_below(random, b->d) < 3))
                u = kb_smaller(kb_larger(u + radius * kb_random_normal(random), 0), 1);
            b->batch[i * b->d + j] =
                range->whole ? kb_range_place(range, kb_range_value(range, u)) : u;
        }
}

static kb_status improve_by_batch(kb_bayesian *b, candidate *best)
{
    double means[BATCH], deviations[BATCH], x[KB_TUNE_MAX_PARAMETERS];
    KB_TRY(kb_gp_predict(b->model.fit.process, kb_view(b->batch, BATCH, b->d), means, deviations,
                         NULL));
    for (size_t i = 0; i < BATCH; i++) {
        const double *u = b->batch + i * b->d;
        double score = log_expected_improvement(b->least, means[i], deviations[i]);
        if (!(score > best->score))
            continue;
        point_at(b, u, x);
        if (kb_was_tried(b->t, x))
            continue;
        memcpy(best->u, u, b->d * sizeof *u);
        best->score = score;
        best->mean = means[i];
    }
    return KB_OK;
}

static kb_status close_in(kb_bayesian *b, candidate *best)
{
    for (int round = 0; round < CLOSE_BATCHES; round++) {
        draw_batch(b, best->u, 0.2 * pow(0.55, round));
        KB_TRY(improve_by_batch(b, best));
    }
    return KB_OK;
}

/* One climb starts from the best of the whole box, and one from the best trial. That is the one of
 * least μ, since the least value itself may be luck. */
static kb_status maximise_improvement(kb_bayesian *b, size_t n, candidate *best)
{
    double *means = b->squeezed;
    KB_TRY(kb_gp_predict(b->model.fit.process, kb_view(b->U, n, b->d), means, NULL, NULL));
    size_t leader = 0;
    for (size_t i = 1; i < n; i++)
        leader = means[i] < means[leader] ? i : leader;
    b->least = means[leader];

    candidate near = {.score = -INFINITY}, far = near;
    memcpy(near.u, b->U + leader * b->d, b->d * sizeof *b->U);
    KB_TRY(close_in(b, &near));
    for (int round = 0; round < WIDE_BATCHES; round++) {
        draw_batch(b, NULL, 0);
        KB_TRY(improve_by_batch(b, &far));
    }
    KB_TRY(close_in(b, &far));
    *best = near.score > far.score ? near : far;
    return best->score > -INFINITY ? KB_OK : KB_STALLED;
}

kb_status kb_bayesian_propose(kb_bayesian *b, double *x, kb_forecast *forecast)
{
    const kb_tune_result *result = b->t->result;
    size_t n = result->points.rows;
    if (n < b->opening) {
        point_at(b, b->U + n * b->d, x);
        return kb_was_tried(b->t, x) ? KB_STALLED : KB_OK;
    }
    read_trials(b, n);
    cap_values(b, n);
    KB_TRY(update_model(b, n));
    candidate best;
    KB_TRY(maximise_improvement(b, n, &best));
    point_at(b, best.u, x);

    squeeze s = b->model.squeeze;
    double value =
        best.mean > s.knee ? s.knee + s.width * expm1((best.mean - s.knee) / s.width) : best.mean;
    *forecast = (kb_forecast){result->maximized ? -value : value, exp(best.score)};
    return KB_OK;
}
