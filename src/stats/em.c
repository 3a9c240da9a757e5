/* The EM iteration: θ ← argmax Q(·|θ), until the limit is near.
 *
 * A small step or a small gain proves nothing, because EM converges linearly, at a rate that is the
 * share of the information that is hidden and can be 0.999 or more. So the stopping rule sums the
 * steps to come as a geometric series, as in Aitken's extrapolation.
 *
 * Acceleration puts a jump by Anderson's extrapolation after every few steps, and keeps it only if
 * the likelihood does not fall. */
#include "stats/em.h"

#include "core/fail.h"
#include "core/memory.h"
#include "core/order.h"
#include "core/value.h"
#include "core/vector.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum {
    PLAIN_STEPS = 20,  /* before the first jump, so that EM itself chooses the hill */
    STEPS_A_JUMP = 4,  /* to settle, and to measure the rate */
    JUMP_ATTEMPTS = 3, /* each shorter than the last */
    WATCHED_STEPS = 32,
};
static const double negligible_step = 16 * DBL_EPSILON;
static const double largest_jitter = 1e-5; /* empirical: the noise at a condition number of 1e12 */

typedef struct em_state {
    const kb_em_model *model;
    const kb_em_options *options;
    kb_em_result *result;
    double *theta, *old, *move;
    kb_anderson history;
    double *landmark; /* theta at the last multiple of WATCHED_STEPS */
    size_t plain;     /* steps since the last jump */
    double steps[3];  /* their lengths, the latest first */
    double L, gain;

    double slowness; /* 1/(1 − rate): the most steps that a jump has stood for */
} em_state;

kb_em_options kb_em_defaults(void)
{
    return (kb_em_options){.max_iterations = 10000, .tolerance = 1e-9};
}

static void copy(const em_state *s, const double *from, double *to)
{
    memcpy(to, from, s->model->n * sizeof *to);
}

static kb_status report(em_state *s, const char *kind)
{
    kb_trace trace = s->options->trace;
    s->result->log_likelihood = s->L + s->model->offset;
    if (!trace.on_step)
        return KB_OK;
    kb_value values[] = {kb_point("theta", s->theta, s->model->n),
                         kb_real("log_likelihood", s->result->log_likelihood),
                         kb_real("gain", s->gain), kb_words("kind", kind)};
    kb_step step = {s->result->iterations, KB_LENGTH(values) - !s->options->accelerate, values};
    return trace.on_step(&step, trace.user) ? kb_stopped(s->result->message) : KB_OK;
}

/* An M step, and the E step that judges it and prepares the next. */
static kb_status step(em_state *s)
{
    const kb_em_model *model = s->model;
    size_t t = ++s->result->iterations;
    copy(s, s->theta, s->old);

    bool held = model->maximize(s->theta, model->user);
    double before = s->L;
    double after = model->expect(s->theta, t == s->options->max_iterations, model->user);

    if (!isfinite(after)) {
        copy(s, s->old, s->theta);
        return kb_fail(s->result->message, KB_DIVERGED,
                       "the log-likelihood is not finite after step %zu", t);
    }
    if (!held && after < before - model->rounding - 1e-10 * fabs(before)) {
        copy(s, s->old, s->theta);
        return kb_fail(s->result->message, KB_DIVERGED,
                       "the log-likelihood fell from %.10g to %.10g in step %zu, which EM cannot "
                       "do: the E step, the M step and the likelihood do not agree",
                       before + model->offset, after + model->offset, t);
    }
    s->L = after;
    s->gain = after - before;
    s->plain++;
    if (s->options->accelerate)
        kb_anderson_remember(&s->history, s->old, s->theta);
    s->steps[2] = s->steps[1];
    s->steps[1] = s->steps[0];
    s->steps[0] = model->distance(s->old, s->theta, model->user);
    return report(s, "EM");
}

/* Whether many tiny steps have led no further than a few, so that they are rounding errors. */
static bool only_jitters(em_state *s)
{
    if (s->result->iterations % WATCHED_STEPS != 0)
        return false;
    double way = s->model->distance(s->landmark, s->theta, s->model->user);
    copy(s, s->theta, s->landmark);
    return s->steps[0] <= largest_jitter && way <= 4 * s->steps[0];
}

static bool has_converged(em_state *s)
{
    kb_em_result *result = s->result;
    const double *steps = s->steps;
    if (s->plain >= 3) {
        /* Two ratios, since one long step and a short one also occur beside a saddle. A jump stirs
         * up fast errors that hide the slow one, whose rate the jumps have measured. */
        double rate = kb_larger(steps[0] / steps[1], steps[1] / steps[2]);
        rate = kb_larger(1 - 1 / s->slowness, rate);
        result->rate = rate < 1 ? rate : NAN;
        result->remaining = steps[0] * result->rate / (1 - result->rate);
    }
    double tolerance = s->options->tolerance;
    /* On its way to a pole the likelihood goes on rising while the parameters converge. */
    bool level = s->gain <= kb_larger(tolerance, 1e-13) * (fabs(s->L) + 1);
    if ((only_jitters(s) || steps[0] <= negligible_step) && level) {
        result->remaining = steps[0];
        return true;
    }
    return level && s->plain >= 3 && result->remaining <= tolerance;
}

/* Goes to θ + length × move, unless that lowers the likelihood. */
static bool leap(em_state *s, double length)
{
    const kb_em_model *model = s->model;
    copy(s, s->theta, s->old);
    kb_axpy(model->n, length, s->move, s->old);
    double L = model->expect(s->old, false, model->user);
    if (!isfinite(L) || L < s->L - 8 * DBL_EPSILON * fabs(s->L))
        return false;
    copy(s, s->old, s->theta);
    s->gain = L - s->L;
    s->L = L;
    return true;
}

/* A fixed point that lies behind is a saddle, which EM is creeping away from; then the jump goes as
 * far the other way. */
static kb_status jump(em_state *s)
{
    size_t n = s->model->n;
    const double *last = kb_anderson_latest(&s->history);
    kb_anderson_move(&s->history, s->move);
    double steps = kb_norm(n, s->move) / kb_norm(n, last);
    if (!(steps > 0))
        return KB_OK;
    s->plain = 0;
    double length = kb_dot(n, s->move, last) < 0 ? -1 : 1;
    for (int attempt = 0; attempt < JUMP_ATTEMPTS; attempt++) {
        if (leap(s, length)) {
            s->slowness = kb_larger(1 + fabs(length) * steps, s->slowness);
            s->result->iterations++;
            return report(s, "jump");
        }
        length /= 4;
    }
    s->model->expect(s->theta, false, s->model->user);
    return KB_OK;
}

static kb_status iterate(em_state *s)
{
    size_t limit = s->options->max_iterations;
    kb_em_result *result = s->result;
    s->L = s->model->expect(s->theta, limit == 0, s->model->user);
    if (!isfinite(s->L))
        return kb_fail(result->message, KB_BAD_INPUT,
                       "the log-likelihood is not finite at the start");
    copy(s, s->theta, s->landmark);
    KB_TRY(report(s, "start"));
    while (result->iterations < limit) {
        KB_TRY(step(s));
        if (has_converged(s))
            return KB_OK;
        if (s->options->accelerate && s->plain >= STEPS_A_JUMP &&
            result->iterations >= PLAIN_STEPS && result->iterations + 1 < limit)
            KB_TRY(jump(s));
    }
    return kb_fail(result->message, KB_ITERATION_LIMIT, "not converged after %zu iteration%s",
                   limit, limit == 1 ? "" : "s");
}

kb_status kb_em_iterate(const kb_em_model *model, double *theta, double *work,
                        const kb_em_options *options, kb_em_result *result)
{
    *result = (kb_em_result){.log_likelihood = NAN, .rate = NAN, .remaining = NAN};
    em_state s = {.model = model, .options = options, .result = result, .gain = NAN, .slowness = 1};
    s.theta = theta;
    s.old = work;
    s.move = work + model->n;
    s.landmark = work + 2 * model->n;
    s.history = (kb_anderson){model->n, 0, work + 3 * model->n};
    return result->status = iterate(&s);
}

kb_status kb_em_check_options(const kb_em_options *options, char *message)
{
    if (options->tolerance >= 0 && options->tolerance < 1)
        return KB_OK;
    return kb_fail(message, KB_BAD_INPUT, "the tolerance is %g, but must be from 0 to below 1",
                   options->tolerance);
}
