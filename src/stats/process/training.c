/* BFGS climbs the log-likelihood from three starts, since it often has two maxima: one that calls
 * the wiggles noise, and one that calls them signal.
 *
 * A parameter is kept in its range by log θ = middle + half sin(u / half). An end of the range that
 * the likelihood presses against is then an ordinary maximum in u. */
#include "stats/process/training.h"

#include <kobai/minimize.h>

#include "core/fail.h"
#include "core/memory.h"
#include "core/value.h"
#include "core/vector.h"
#include "stats/sample.h"

#include <math.h>
#include <string.h>

/* For the scaled data. The priors are empirical. */
static const struct range {
    double lower, upper;
    double usual, doubt; /* the prior's median, and the standard deviation of its logarithm */
} ranges[] = {
    [KB_GP_SIGNAL] = {1e-2, 1e2, 1, 2},
    [KB_GP_NOISE] = {1e-6, 1e2, 1e-2, 3},
    [KB_GP_LENGTHS] = {1e-3, 1e3, 0.5, 1.5},
};

/* The gradient norm at which a climb ends. Rounding may stop it sooner when K is nearly singular.
 * Since the curvature is about n, a norm of nearly_level √n leaves about 0.001 to gain. */
static const double level = 1e-4, nearly_level = 0.04;

typedef struct training {
    kb_gp *p;
    const kb_gp_options *options;
    size_t count, *unknown; /* places in theta */
    double *u, *best_u, *slopes, *gradient;
    kb_matrix V;
    size_t start, steps;
    bool stopped;
} training;

static const struct range *range_of(size_t place)
{
    return &ranges[kb_min_size(place, KB_GP_LENGTHS)];
}

static double half_width(const struct range *range)
{
    return log(range->upper / range->lower) / 2;
}

static double to_angle(size_t place, double theta)
{
    const struct range *range = range_of(place);
    double half = half_width(range);
    return half * asin(fmin(log(theta / range->lower) / half - 1, 0.9));
}

static void set_parameters(training *t, const double *u)
{
    for (size_t k = 0; k < t->count; k++) {
        const struct range *range = range_of(t->unknown[k]);
        double half = half_width(range);
        t->p->theta[t->unknown[k]] = range->lower * exp(half * (1 + sin(u[k] / half)));
    }
}

/* The logarithm of the prior, up to a constant. Its derivatives are added to t->slopes. */
static double log_prior(training *t)
{
    double sum = 0;
    for (size_t k = 0; t->options->prior && k < t->count; k++) {
        size_t place = t->unknown[k];
        const struct range *range = range_of(place);
        double usual = range->usual * (place >= KB_GP_LENGTHS ? sqrt((double)t->p->d) : 1);
        double z = log(t->p->theta[place] / usual) / range->doubt;
        sum -= z * z / 2;
        t->slopes[place] -= z / range->doubt;
    }
    return sum;
}

static double height(size_t count, const double *u, void *user)
{
    (void)count;
    training *t = user;
    set_parameters(t, u);
    return kb_gp_condition(t->p) + log_prior(t);
}

/* Leaves −K⁻¹ in the place of R. */
static double height_and_gradient(size_t count, const double *u, double *gradient, void *user)
{
    training *t = user;
    set_parameters(t, u);
    double value = kb_gp_condition(t->p);
    if (isfinite(value)) {
        kb_gp_invert(t->p, t->V, t->p->R);
        kb_gp_gradient(t->p, kb_const(t->p->R), t->slopes);
        value += log_prior(t);
    }
    for (size_t k = 0; k < count; k++)
        gradient[k] = t->slopes[t->unknown[k]] * cos(u[k] / half_width(range_of(t->unknown[k])));
    return value;
}

kb_gp_parameters kb_gp_in_units(kb_gp *p)
{
    for (size_t j = 0; j < p->d; j++)
        p->lengths[j] = p->theta[KB_GP_LENGTHS + j] * p->range[j];
    return (kb_gp_parameters){p->centre + p->spread * p->mean, p->spread * p->theta[KB_GP_SIGNAL],
                              p->spread * p->theta[KB_GP_NOISE], p->lengths};
}

static double likelihood_in_units(const kb_gp *p, double log_likelihood)
{
    return log_likelihood - (double)p->n * log(p->spread);
}

/* Ends the climb as soon as it is level: the minimiser's own test wants more digits than log det K
 * has. */
static int on_iterate(const kb_step *step, void *user)
{
    training *t = user;
    set_parameters(t, kb_step_find(step, "x")->numbers);
    kb_gp_parameters now = kb_gp_in_units(t->p);
    double value = likelihood_in_units(t->p, kb_step_find(step, "f")->number - log_prior(t));
    t->stopped = KB_TRACE(t->options->trace, t->steps, kb_count("start", t->start + 1),
                          kb_real("log_likelihood", value), kb_real("signal", now.signal),
                          kb_real("noise", now.noise), kb_point("lengths", now.lengths, t->p->d));
    t->steps++;
    return t->stopped || kb_step_find(step, "gradient_norm")->number <= level;
}

static void start_at(training *t, double noise, double length)
{
    for (size_t k = 0; k < t->count; k++) {
        size_t place = t->unknown[k];
        t->u[k] = to_angle(place, place == KB_GP_SIGNAL  ? 1
                                  : place == KB_GP_NOISE ? noise
                                                         : length * sqrt((double)t->p->d));
    }
}

/* With this noise, the likeliest of some lengths that all columns share. */
static void choose_start(training *t, double noise)
{
    static const double lengths[] = {0.3, 1, 0.1, 0.03, 0.01, 0.003};
    double best = -INFINITY, chosen = lengths[0];
    for (size_t i = 0; !t->options->known.lengths && i < KB_LENGTH(lengths); i++) {
        start_at(t, noise, lengths[i]);
        double value = height(t->count, t->u, t);
        if (value > best) {
            best = value;
            chosen = lengths[i];
        }
    }
    start_at(t, noise, chosen);
}

/* Returns how the best climb ended. */
static kb_status climb(training *t, kb_gp_result *result)
{
    static const double noises[] = {0.1, 0.6, 0.01};
    size_t starts = isnan(t->options->known.noise) ? KB_LENGTH(noises) : 1;
    kb_objective objective = {.n = t->count, .value_and_gradient = height_and_gradient, .user = t};
    kb_minimize_options options = kb_minimize_defaults();
    options.method = KB_BFGS;
    options.maximize = true;
    options.max_iterations = t->options->max_iterations;
    options.trace = (kb_trace){on_iterate, t};

    kb_status outcome = KB_STALLED;
    double best = -INFINITY;
    for (t->start = 0; t->start < starts && !t->stopped; t->start++) {
        kb_minimize_result climbed;
        choose_start(t, noises[t->start]);
        if (kb_minimize(&objective, t->u, &options, &climbed) == KB_NO_MEMORY)
            return KB_NO_MEMORY;
        result->iterations += climbed.iterations;
        if (climbed.f > best) {
            best = climbed.f;
            outcome = climbed.status;
            memcpy(t->best_u, t->u, t->count * sizeof *t->u);
        }
    }
    return outcome;
}

/* Left out, row i is missed by αᵢ / K⁻¹ᵢᵢ, and the variance of that is 1 / K⁻¹ᵢᵢ. */
static void leave_each_out(const kb_gp *p, kb_const_matrix W, kb_gp_result *result)
{
    double errors = 0, ratios = 0;
    for (size_t i = 0; i < p->n; i++) {
        double error = p->alpha[i] / -KB_AT(W, i, i);
        errors += error * error;
        ratios += error * p->alpha[i];
    }
    result->left_out_error = p->spread * sqrt(errors / (double)p->n);
    result->left_out_ratio = sqrt(ratios / (double)p->n);
}

static void remark_on_ends(const training *t, char *message)
{
    for (size_t k = 0; k < t->count && !message[0]; k++) {
        size_t place = t->unknown[k];
        bool least = t->p->theta[place] < 1.1 * range_of(place)->lower;
        bool most = t->p->theta[place] > range_of(place)->upper / 1.1;
        if (place == KB_GP_SIGNAL && (least || most))
            kb_set_message(message, "the signal is at the end of its range: y looks like %s",
                           least ? "noise alone" : "a polynomial");
        if (place >= KB_GP_LENGTHS && (least || most))
            kb_set_message(message, "the length of %s is at the end of its range: y %s",
                           kb_column_called(t->options->names, place - KB_GP_LENGTHS).text,
                           least ? "changes faster than the rows show" : "hardly bends along it");
    }
}

static kb_status train(training *t, kb_gp_result *result)
{
    kb_gp *p = t->p;
    kb_status ending = t->count > 0 ? climb(t, result) : KB_OK;
    if (ending == KB_NO_MEMORY)
        return kb_no_memory(result->message);
    if (!isfinite(height_and_gradient(t->count, t->best_u, t->gradient, t)))
        return kb_fail(result->message, KB_BAD_INPUT,
                       "the known parameters are too far from the scale of the data");
    result->gradient_norm = kb_norm(t->count, t->gradient);
    leave_each_out(p, kb_const(p->R), result);
    result->log_likelihood = likelihood_in_units(p, kb_gp_condition(p));

    if (t->stopped)
        return kb_stopped(result->message);
    if (result->gradient_norm > nearly_level * sqrt((double)p->n))
        return kb_fail(result->message, ending == KB_ITERATION_LIMIT ? ending : KB_STALLED,
                       "after %zu iterations the log-likelihood still has a slope of %.3g",
                       result->iterations, result->gradient_norm);
    remark_on_ends(t, result->message);
    return KB_OK;
}

kb_status kb_gp_train(kb_gp *p, const kb_gp_options *options, kb_gp_result *result)
{
    size_t all = KB_GP_LENGTHS + p->d;
    training t = {.p = p, .options = options, .V = {NULL, p->n, p->n, p->R.stride}};
    void *block = KB_ALLOC_PARTS(KB_PART(t.unknown, all), KB_PART(t.u, all), KB_PART(t.best_u, all),
                                 KB_PART(t.slopes, all), KB_PART(t.gradient, all),
                                 KB_PART(t.V.data, p->n * t.V.stride));
    if (!block)
        return kb_no_memory(result->message);
    for (size_t place = 0; place < all; place++) {
        t.slopes[place] = t.best_u[place] = 0;
        if (isnan(p->theta[place]))
            t.unknown[t.count++] = place;
    }
    kb_status status = train(&t, result);
    kb_free(block);
    return status;
}
