/* The E and M steps of a Gaussian mixture. With responsibilities rᵢ and N = Σ rᵢ for a component,
 *
 *     π = N / rows,    μ = Σ rᵢzᵢ / N,    Σ = Σ rᵢ(zᵢ − μ)(zᵢ − μ)ᵀ / N.
 *
 * Nothing is added to a covariance. Only one that has become singular, where the likelihood has a
 * pole, gets a floor. Raising its eigenvalues to the floor is then the exact M step. */
#include "stats/mixture/model.h"

#include "core/memory.h"
#include "core/order.h"
#include "core/vector.h"
#include "linalg/dense.h"
#include "stats/em.h"

#include <math.h>
#include <string.h>

enum {
    MAX_RECOUNTS = 3
};
static const double collapse_floor = 1e-6;
/* A pivot below this share of its variance is noise, and so is a deviation below it of the mean. */
static const double precision = 1e-12;
static const double dying_weight = 1e-20, least_weight = 1e-290;

bool kb_mixture_model_begin(kb_mixture_model *m, const kb_mixture_data *data, size_t k,
                            const kb_mixture_options *options)
{
    bool diagonal = options->covariance == KB_COVARIANCE_DIAGONAL ||
                    options->covariance == KB_COVARIANCE_SPHERICAL;
    size_t d = data->rows.X.cols;
    *m = (kb_mixture_model){.data = data, .options = options, .k = k, .d = d};
    if (!kb_mixture_pass_begin(&m->pass, data->rows, k, diagonal))
        return false;
    m->area = m->pass.g.area;
    m->n = k * (1 + d + m->area);
    size_t scratch = kb_plus(2 * (m->area + d), diagonal ? 0 : kb_symmetric_eigen_work(d));
    m->memory =
        KB_ALLOC_PARTS(KB_PART(m->theta, m->n), KB_PART(m->floors, k), KB_PART(m->states, k),
                       KB_PART(m->em_work, KB_EM_WORK * m->n), KB_PART(m->scratch, scratch));
    return m->memory;
}

void kb_mixture_model_end(kb_mixture_model *m)
{
    kb_free(m->pass.memory);
    kb_free(m->memory);
}

static double expect(const double *theta, bool last, void *user)
{
    kb_mixture_model *m = user;
    const double *means = theta + m->k, *covariances = means + m->k * m->d;
    bool tied = m->options->covariance == KB_COVARIANCE_TIED;
    if (kb_mixture_pass_set(&m->pass, theta, means, covariances, tied) < m->k)
        return NAN;
    return kb_mixture_sum(&m->pass, !last);
}

double kb_mixture_likelihood(kb_mixture_model *m)
{
    return expect(m->theta, true, m);
}

static const double *moments_of(const kb_mixture_model *m, size_t c)
{
    return m->pass.moments + c * kb_moments_size(&m->pass.g);
}

/* The variance that cannot be told from 0 in column j, at this mean. */
static double least_variance(const kb_mixture_model *m, size_t j, double mean)
{
    return m->data->resolution[j] + precision * precision * mean * mean + 1e-100;
}

/* The pass takes two short cuts: it drops tiny responsibilities, and takes moments about the old
 * mean. They fail for a component that loses nearly all its weight, or moves by many times its new
 * width. This prepares a pass without them, if one is needed. */
static bool needs_recount(kb_mixture_model *m, const double *weights)
{
    kb_gaussians *g = &m->pass.g;
    bool needed = false;
    for (size_t c = 0; c < m->k; c++) {
        const double *moments = moments_of(m, c), *first = moments + 1, *second = first + m->d;
        double N = moments[0], *centre = g->centres + c * m->d;
        if (N < 1e-3 * weights[c] * m->data->total && g->cutoff > KB_LOWEST_CUTOFF) {
            g->cutoff = KB_LOWEST_CUTOFF;
            needed = true;
        }
        for (size_t j = 0; N > 0 && j < m->d; j++) {
            double move = first[j] / N,
                   variance = second[j * kb_diagonal_step(m)] / N - move * move;
            if (move * move > 1e4 * (variance + least_variance(m, j, centre[j]) + m->floors[c])) {
                centre[j] += move;
                needed = true;
            }
        }
    }
    return needed;
}

static void update_component(const kb_mixture_model *m, size_t c, double *mean, double *covariance)
{
    size_t d = m->d;
    const double *moments = moments_of(m, c), *first = moments + 1, *second = first + d;
    double share = 1 / moments[0];
    for (size_t a = 0; a < d; a++) {
        double move = first[a] * share;
        mean[a] = m->pass.g.centres[c * d + a] + move;
        if (m->pass.g.diagonal)
            covariance[a] = second[a] * share - move * move;
        else
            for (size_t b = a; b < d; b++)
                covariance[a * d + b] = covariance[b * d + a] =
                    (second[a * d + b] - move * first[b]) * share;
    }
}

void kb_mixture_pool(const kb_mixture_model *m, double *pooled)
{
    memset(pooled, 0, m->area * sizeof *pooled);
    for (size_t c = 0; c < m->k; c++)
        kb_axpy(m->area, m->theta[c], kb_covariance_in(m, m->theta, c), pooled);
}

void kb_mixture_impose_kind(kb_mixture_model *m)
{
    if (m->options->covariance == KB_COVARIANCE_TIED) {
        kb_mixture_pool(m, m->scratch);
        for (size_t c = 0; c < m->k; c++)
            memcpy(kb_covariance_in(m, m->theta, c), m->scratch, m->area * sizeof *m->scratch);
    }
    for (size_t c = 0; m->options->covariance == KB_COVARIANCE_SPHERICAL && c < m->k; c++) {
        double *variances = kb_covariance_in(m, m->theta, c), sum = 0;
        for (size_t j = 0; j < m->d; j++)
            sum += variances[j];
        kb_fill(kb_matrix_of(variances, 1, m->d), sum / (double)m->d);
    }
}

void kb_mixture_pivots(const kb_mixture_model *m, const double *covariance, double *pivots)
{
    size_t d = m->d;
    if (m->area == d) {
        for (size_t j = 0; j < d; j++)
            pivots[j] = kb_larger(covariance[j], 0);
        return;
    }
    kb_matrix R = kb_matrix_of(memcpy(m->scratch, covariance, d * d * sizeof *pivots), d, d);
    size_t rank = kb_cholesky_in_place(R);
    for (size_t j = 0; j < d; j++)
        pivots[j] = j < rank ? KB_AT(R, j, j) * KB_AT(R, j, j) : 0;
}

static bool is_singular(const kb_mixture_model *m, const double *mean, const double *covariance)
{
    double *pivots = m->scratch + m->area;
    kb_mixture_pivots(m, covariance, pivots);
    for (size_t j = 0; j < m->d; j++)
        if (pivots[j] <= kb_larger(precision * covariance[j * kb_diagonal_step(m)],
                                   least_variance(m, j, mean[j])))
            return true;
    return false;
}

/* Raises the eigenvalues that are below the floor, and says whether there were any. */
static bool raise_to(const kb_mixture_model *m, double floor, double *covariance)
{
    size_t d = m->d;
    bool raised = false;
    if (m->area == d) {
        for (size_t j = 0; j < d; j++) {
            raised |= covariance[j] < floor;
            covariance[j] = kb_larger(covariance[j], floor);
        }
        return raised;
    }
    double *values = m->scratch + m->area;
    kb_matrix V = kb_matrix_of(memcpy(m->scratch, covariance, d * d * sizeof *values), d, d);
    for (size_t j = 0; j < d; j++)
        KB_AT(V, j, j) -= floor;
    if (kb_cholesky_in_place(V) == d ||
        !kb_symmetric_eigen(kb_view(covariance, d, d), values, V, values + d))
        return false;
    for (size_t i = 0; i < d && values[i] < floor; i++)
        for (size_t a = 0; a < d; a++)
            kb_axpy(d, (floor - values[i]) * KB_AT(V, i, a), &KB_AT(V, i, 0), covariance + a * d);
    return values[0] < floor;
}

/* Keeps component c from the pole. True if it rests on its floor. */
static bool restrain(kb_mixture_model *m, size_t c)
{
    double *covariance = kb_covariance_in(m, m->theta, c);
    bool raised = m->floors[c] > 0 && raise_to(m, m->floors[c], covariance);
    if (m->floors[c] < collapse_floor && is_singular(m, kb_mean_in(m, m->theta, c), covariance)) {
        m->floors[c] = collapse_floor;
        raised |= raise_to(m, collapse_floor, covariance);
    }
    return raised;
}

static bool maximize(double *theta, void *user)
{
    kb_mixture_model *m = user;
    for (int count = 0; count < MAX_RECOUNTS && needs_recount(m, theta); count++)
        kb_mixture_sum(&m->pass, true);
    double total = 0;
    for (size_t c = 0; c < m->k; c++)
        total += moments_of(m, c)[0];
    for (size_t c = 0; c < m->k; c++) {
        double N = moments_of(m, c)[0], weight = N / total;
        bool empty = N < least_weight || (weight < theta[c] && theta[c] < dying_weight);
        theta[c] = empty ? 0 : weight;
        if (!empty)
            update_component(m, c, kb_mean_in(m, theta, c), kb_covariance_in(m, theta, c));
    }
    kb_mixture_impose_kind(m);

    bool held = false, raised = false;
    for (size_t c = 0; c < m->k; c++) {
        if (c > 0 && m->options->covariance == KB_COVARIANCE_TIED) {
            memcpy(kb_covariance_in(m, theta, c), kb_covariance_in(m, theta, 0),
                   m->area * sizeof *theta);
            m->floors[c] = m->floors[0];
        } else {
            held |= raised = restrain(m, c);
        }
        m->states[c] = theta[c] == 0 ? KB_COMPONENT_EMPTY
                       : raised      ? KB_COMPONENT_FLOORED
                                     : KB_COMPONENT_SOUND;
    }
    return held;
}

/* The largest change in a component, in units of its own weight and standard deviations. */
static double distance(const double *from, const double *to, void *user)
{
    const kb_mixture_model *m = user;
    size_t d = m->d;
    double largest = 0, *unit = m->scratch;
    for (size_t c = 0; c < m->k; c++) {
        size_t mean = m->k + c * d, covariance = m->k * (1 + d) + c * m->area;
        const double *A = from + covariance, *B = to + covariance;
        if (to[c] != from[c])
            largest = kb_larger(fabs(to[c] - from[c]) / kb_larger(to[c], from[c]), largest);
        for (size_t a = 0; a < d; a++) {
            size_t own = a * kb_diagonal_step(m);
            unit[a] = 1 / sqrt(B[own]);
            double change =
                kb_larger(fabs(to[mean + a] - from[mean + a]), fabs(B[own] - A[own]) * unit[a]);
            for (size_t b = 0; !m->pass.g.diagonal && b < a; b++)
                change = kb_larger(fabs(B[a * d + b] - A[a * d + b]) * unit[b], change);
            largest = kb_larger(change * unit[a], largest);
        }
    }
    return largest;
}

kb_status kb_mixture_climb(kb_mixture_model *m, const kb_em_options *options, kb_em_result *result)
{
    for (size_t c = 0; c < m->k; c++) {
        m->floors[c] = m->options->floor;
        m->states[c] = KB_COMPONENT_SOUND;
    }
    /* A covariance that is all but singular has four good digits in its narrowest direction. That
     * error enters the likelihood of each row squared. */
    double rounding = 1e-6 * m->data->total;
    kb_em_model model = {m->n, expect, maximize, distance, m, rounding, m->data->offset};
    return kb_em_iterate(&model, m->theta, m->em_work, options, result);
}
