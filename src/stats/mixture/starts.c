/* No one kind of start suits all data, so three take turns: k-means on standardised columns;
 * k-means on whitened rows, which parts long parallel clusters; and the cells of random rows, which
 * do not seek out outliers as k-means++ does. None depends on the columns' units. */
#include "stats/mixture/starts.h"

#include <kobai/kmeans.h>

#include "core/fail.h"
#include "core/memory.h"
#include "core/vector.h"
#include "linalg/dense.h"

#include <math.h>
#include <string.h>

enum {
    LEAST_SAMPLE = 8000,
    ROWS_A_MEAN = 40, /* for each entry of the means */
    LLOYD_STEPS = 25,
    FIRST_RESTARTS = 5,
};
static const double ridge = 1e-6; /* of the diagonal, so that a start is positive definite */

/* Row i standardised, with the mean in each gap. Returns its squared distance from the mean. */
static double standardise(const kb_mixture_data *data, size_t i, double *z)
{
    const kb_mixture_rows *rows = &data->rows;
    double squares = 0;
    for (size_t j = 0; j < rows->X.cols; j++) {
        double x = isnan(KB_AT(rows->X, i, j)) ? data->mean[j] : KB_AT(rows->X, i, j);
        double away = (x - data->mean[j]) * rows->scale[j];
        z[j] = (x - rows->origin[j]) * rows->scale[j];
        squares += away * away;
    }
    return squares;
}

/* Takes about `wanted` rows, or all. Half the chances go by weight and half by squared distance, so
 * that a small, distant cluster is not missed; a row then counts for the inverse of its chance. */
static void draw_sample(kb_mixture_starts *s, const kb_mixture_data *data, size_t wanted,
                        double *copies)
{
    const kb_mixture_rows *rows = &data->rows;
    size_t d = rows->X.cols, count = 0;
    double rate = 0.5 * (double)wanted / data->total;
    double due = -log1p(-kb_random_uniform(s->random)); /* the gaps of a Poisson process */
    for (size_t i = 0; i < rows->X.rows && count < s->Z.rows; i++) {
        double weight = rows->weights ? rows->weights[i] : 1;
        if (weight == 0)
            continue;
        double squares = standardise(data, i, &KB_AT(s->Z, count, 0));
        if (s->is_part) {
            double exposure = rate * weight * (1 + squares / (double)d);
            if ((due -= exposure) > 0)
                continue;
            due = -log1p(-kb_random_uniform(s->random));
            weight /= -expm1(-exposure);
            memcpy(copies + count * d, &KB_AT(rows->X, i, 0), d * sizeof *copies);
        }
        s->weights[count++] = weight;
    }
    s->Z.rows = s->white.rows = count;
    s->sample = *rows;
    if (s->is_part) {
        s->sample.X = kb_view(copies, count, d);
        s->sample.weights = s->weights;
    }
}

/* The weights, means and covariances of the `k` parts that the labels make. */
static void describe_parts(const kb_mixture_starts *s, const kb_mixture_model *m, size_t k)
{
    size_t d = m->d;
    double *theta = memset(m->theta, 0, m->n * sizeof *m->theta), *e = m->scratch;
    for (size_t i = 0; i < s->Z.rows; i++) {
        theta[s->labels[i]] += s->weights[i];
        kb_axpy(d, s->weights[i], &KB_AT(s->Z, i, 0), kb_mean_in(m, theta, s->labels[i]));
    }
    for (size_t c = 0; c < k; c++)
        if (theta[c] > 0)
            kb_scale(d, 1 / theta[c], kb_mean_in(m, theta, c), kb_mean_in(m, theta, c));
    for (size_t i = 0; i < s->Z.rows; i++) {
        size_t c = s->labels[i];
        double share = s->weights[i] / theta[c], *covariance = kb_covariance_in(m, theta, c);
        for (size_t j = 0; j < d; j++)
            e[j] = KB_AT(s->Z, i, j) - kb_mean_in(m, theta, c)[j];
        for (size_t a = 0; a < d; a++)
            if (m->pass.g.diagonal)
                covariance[a] += share * e[a] * e[a];
            else
                kb_axpy(d, share * e[a], e, covariance + a * d);
    }
}

static void add_ridge(const kb_mixture_model *m, double *covariance)
{
    for (size_t j = 0; j < m->d; j++) {
        double *variance = covariance + j * kb_diagonal_step(m);
        *variance = *variance > 1e-90 ? *variance * (1 + ridge) : ridge;
    }
}

/* Components that cannot tilt gain nothing from this, and keep Z. */
static void whiten_sample(kb_mixture_starts *s, const kb_mixture_model *m)
{
    kb_copy_matrix(kb_const(s->Z), s->white);
    if (m->pass.g.diagonal)
        return;
    memset(s->labels, 0, s->Z.rows * sizeof *s->labels);
    describe_parts(s, m, 1);
    kb_matrix R = kb_matrix_of(kb_covariance_in(m, m->theta, 0), m->d, m->d);
    add_ridge(m, R.data);
    if (kb_cholesky_in_place(R) == m->d)
        for (size_t i = 0; i < s->Z.rows; i++)
            kb_solve_upper_transposed(kb_const(R), &KB_AT(s->white, i, 0));
}

kb_status kb_mixture_starts_begin(kb_mixture_starts *s, const kb_mixture_model *m, char *message)
{
    size_t d = m->d, wanted = kb_max_size(LEAST_SAMPLE, ROWS_A_MEAN * m->k * d);
    size_t room = kb_min_size(m->data->weighted_rows, wanted + wanted / 4);
    *s = (kb_mixture_starts){.is_part = room < m->data->weighted_rows,
                             .Z = kb_matrix_of(NULL, room, d),
                             .white = kb_matrix_of(NULL, room, d),
                             .centres = kb_matrix_of(NULL, m->k, d),
                             .random = kb_random_new(m->options->seed)};
    double *copies;
    s->memory = KB_ALLOC_PARTS(KB_PART(s->Z.data, room * d), KB_PART(s->white.data, room * d),
                               KB_PART(copies, s->is_part ? room * d : 0),
                               KB_PART(s->weights, room), KB_PART(s->centres.data, m->k * d),
                               KB_PART(s->labels, room), KB_PART(s->spare_weights, room));
    if (!s->memory || !s->random)
        return kb_no_memory(message);
    draw_sample(s, m->data, wanted, copies);
    whiten_sample(s, m);
    return KB_OK;
}

void kb_mixture_starts_end(kb_mixture_starts *s)
{
    kb_random_free(s->random);
    kb_free(s->memory);
}

static kb_status partition(kb_mixture_starts *s, size_t index, char *message)
{
    kb_const_matrix points = kb_const(index % 4 == 1 ? s->white : s->Z);
    kb_kmeans_options options = kb_kmeans_defaults();
    options.restarts = index < 2 ? FIRST_RESTARTS : 1;
    options.max_iterations = LLOYD_STEPS;
    options.seed = (uint32_t)kb_random_below(s->random, UINT32_MAX);
    options.weights = s->sample.weights ? s->weights : NULL;
    if (index % 4 == 3) {
        options.start = KB_KMEANS_GIVEN;
        options.max_iterations = 1;
        for (size_t c = 0; c < s->centres.rows; c++)
            memcpy(&KB_AT(s->centres, c, 0),
                   &KB_AT(points, kb_random_below(s->random, points.rows), 0),
                   points.cols * sizeof *points.data);
    }
    kb_kmeans_result result;
    kb_status status = kb_kmeans(points, s->centres, s->labels, &options, &result);
    if (kb_status_has_result(status))
        return KB_OK;
    bool sampled = s->is_part && status == KB_BAD_INPUT;
    return kb_fail(message, status, "%s%s", sampled ? "in a sample of the rows, " : "",
                   result.message);
}

/* Each part's covariance is drawn towards the pooled one, as by d + 1 further rows, so that a small
 * part does not begin collapsed. */
kb_status kb_mixture_start(kb_mixture_starts *s, size_t index, kb_mixture_model *m, char *message)
{
    KB_TRY(partition(s, index, message));
    describe_parts(s, m, m->k);
    double total = 0, *weights = m->theta, *pooled = m->scratch;
    for (size_t c = 0; c < m->k; c++)
        total += weights[c];
    for (size_t c = 0; c < m->k; c++) /* an empty part lives on, at the origin */
        weights[c] = weights[c] > 0 ? weights[c] / total : 1 / (double)s->Z.rows;
    kb_mixture_pool(m, pooled);
    for (size_t c = 0; c < m->k; c++) {
        double rows = weights[c] * (double)s->Z.rows, own = rows / (rows + (double)m->d + 1);
        double *covariance = kb_covariance_in(m, m->theta, c);
        kb_scale(m->area, own, covariance, covariance);
        kb_axpy(m->area, 1 - own, pooled, covariance);
        add_ridge(m, covariance);
    }
    kb_mixture_impose_kind(m);
    return KB_OK;
}
