/* Batch normalisation. With x̂ = (x − μ)/s, s = √(σ² + ε), and means over a channel of the batch,
 *
 *     y = γ x̂ + β,   dβ = Σ dy,   dγ = Σ dy x̂,   dx = γ/s · (dy − mean(dy) − x̂ mean(dy x̂)).
 *
 * In prediction μ and σ² are constants, so dx = γ/s · dy. */
#include "nn/layers/work.h"

enum {
    RUN = 64 /* pixels are summed in the network's precision, and such sums in double */
};

static kb_needs needs(const kb_net_stage *stage)
{
    size_t n = stage->y.channels;
    return (kb_needs){.kept = 2 * n, .scratch = 4 * n, .doubles = 2 * n};
}

static size_t pixels_of(const kb_work *w, size_t samples)
{
    return samples * w->stage->y.height * w->stage->y.width;
}

/* For each channel over this share, Σ a and behind them Σ a (x − centre). NULL for a stands for
 * x − centre. */
static double *channel_sums(const kb_work *w, const real *a, const real *centre)
{
    size_t n = w->stage->y.channels, pixels = pixels_of(w, w->count);
    double *sums = memset(w->doubles, 0, 2 * n * sizeof(double));
    for (size_t start = 0; start < pixels; start += RUN)
        for (size_t c = 0; c < n; c += LANES) {
            kb_reals first = {0}, second = {0}, mu = kb_rload(centre + c);
            for (size_t p = start; p < kb_min_size(start + RUN, pixels); p++) {
                kb_reals deviation = kb_rload(w->x + p * n + c) - mu;
                kb_reals factor = a ? kb_rload(a + p * n + c) : deviation;
                first += factor, second += factor * deviation;
            }
            for (size_t lane = 0; lane < kb_min_size(LANES, n - c); lane++)
                sums[c + lane] += first[lane], sums[n + c + lane] += second[lane];
        }
    return sums;
}

/* μ, and behind them σ². The second pass is about the first one's mean, and corrects it. */
static const double *batch_moments(const kb_work *w)
{
    size_t n = w->stage->y.channels;
    double all = (double)pixels_of(w, w->team.job->plan->count), *sums = NULL;
    real *centre = memset(w->scratch, 0, n * sizeof(real));
    for (int pass = 0; pass < 2; pass++) {
        sums = channel_sums(w, NULL, centre);
        kb_team_sum(w->team, 2 * n, sums);
        for (size_t c = 0; c < n; c++) {
            double shift = sums[c] / all, variance = sums[n + c] / all - shift * shift;
            sums[c] = centre[c] + shift, sums[n + c] = variance < 0 ? 0 : variance;
            centre[c] = (real)sums[c];
        }
    }
    return sums;
}

/* Puts μ and 1/s into the scratch, from the batch's moments or the running ones. */
static void set_scales(const kb_work *w, const double *moments)
{
    size_t n = w->stage->y.channels;
    for (size_t c = 0; c < n; c++) {
        double variance = w->training ? moments[n + c] : w->statistics[n + c];
        w->scratch[c] = w->training ? (real)moments[c] : w->statistics[c];
        w->scratch[n + c] = (real)(1 / sqrt(variance + w->stage->layer.number));
    }
}

static void forward(const kb_work *w)
{
    const size_t n = w->stage->y.channels;
    const double *moments = w->training ? batch_moments(w) : NULL;
    set_scales(w, moments);
    if (w->training) {
        if (w->team.thread == 0)
            memcpy(w->kept, moments, 2 * n * sizeof *moments);
        kb_team_wait(w->team);
    }
    const real *mu = w->scratch, *over_s = mu + n, *x = w->x, *gamma = w->W, *beta = w->b;
    const bool relu = w->stage->relu;
    real *y = w->y;
    for (size_t at = 0, end = w->count * w->y_size; at < end; at += n)
        for (size_t c = 0; c < n; c += LANES) {
            kb_reals x_hat = (kb_rload(x + at + c) - kb_rload(mu + c)) * kb_rload(over_s + c);
            kb_reals out = kb_rload(gamma + c) * x_hat + kb_rload(beta + c);
            kb_rstore_some(y + at + c, relu ? kb_rectified(out) : out, n - c);
        }
}

static void backward(const kb_work *w)
{
    const size_t n = w->stage->y.channels;
    set_scales(w, w->kept);
    real *mu = w->scratch, *over_s = mu + n, *mean_dy = over_s + n, *slope = mean_dy + n;
    double *sums = channel_sums(w, w->dy, mu);
    for (size_t c = 0; w->dW && c < n; c++) {
        w->db[c] += (real)sums[c];
        w->dW[c] += (real)sums[n + c] * over_s[c];
    }
    if (!w->dx)
        return;
    kb_team_sum(w->team, 2 * n, sums);
    double weight = w->training ? 1 / (double)pixels_of(w, w->team.job->plan->count) : 0;
    for (size_t c = 0; c < n; c++) {
        mean_dy[c] = (real)(weight * sums[c]);
        slope[c] = (real)(weight * sums[n + c]) * over_s[c] * over_s[c];
    }
    const real *x = w->x, *dy = w->dy, *gamma = w->W;
    real *dx = w->dx;
    for (size_t at = 0, end = w->count * w->y_size; at < end; at += n)
        for (size_t c = 0; c < n; c += LANES) {
            kb_reals along_x = (kb_rload(x + at + c) - kb_rload(mu + c)) * kb_rload(slope + c);
            kb_reals rest = kb_rload(dy + at + c) - kb_rload(mean_dy + c) - along_x;
            kb_rstore_some(dx + at + c, kb_rload(gamma + c) * kb_rload(over_s + c) * rest, n - c);
        }
}

static void remember(const kb_work *w, double rate)
{
    size_t n = w->stage->y.channels;
    double all = (double)pixels_of(w, w->team.job->plan->count);
    for (size_t c = 0; c < 2 * n; c++) {
        double of_batch = c < n ? w->kept[c] : w->kept[c] * all / (all - 1);
        w->statistics[c] = (real)((1 - rate) * w->statistics[c] + rate * of_batch);
    }
}

const kb_operation KB_OPERATION(batch_norm) = {.needs = needs,
                                               .forward = forward,
                                               .backward = backward,
                                               .remember = remember,
                                               .rectifies = true};
