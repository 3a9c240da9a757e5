/* What is wrong with a fitted mixture, if anything, and why. */
#include "stats/mixture/model.h"

#include "core/fail.h"
#include "core/memory.h"
#include "stats/sample.h"

#include <math.h>
#include <string.h>

/* Among many rows, some d + 2 or so always lie nearly in a plane, and a component on them is a high
 * local maximum that means nothing. So a component with less than three times the rows that it
 * needs is thin if a pivot is below a hundredth of the usual one. Both figures are empirical. */
static const double few_rows = 3, thinness = 1e-2;
/* In standard deviations. Twins that are further apart are still moving, or are really two. */
static const double sameness = 1e-6;

/* The rows that make a covariance regular. */
static size_t rows_needed(const kb_mixture_model *m)
{
    return m->pass.g.diagonal ? 2 : m->d + 1;
}

static double rows_of(const kb_mixture_model *m, size_t c)
{
    return m->theta[c] * kb_mixture_count(m->data);
}

static bool has_few_rows(const kb_mixture_model *m, size_t c)
{
    return m->theta[c] > 0 && rows_of(m, c) < few_rows * (double)rows_needed(m);
}

/* The weighted geometric mean of the pivots of the components that rest on no floor, or false. */
static bool find_usual_pivots(const kb_mixture_model *m, double *usual, double *own)
{
    double total = 0;
    memset(usual, 0, m->d * sizeof *usual);
    for (size_t c = 0; c < m->k; c++) {
        if (m->states[c] != KB_COMPONENT_SOUND)
            continue;
        kb_mixture_pivots(m, kb_covariance_in(m, m->theta, c), own);
        for (size_t j = 0; j < m->d; j++)
            usual[j] += m->theta[c] * log(own[j]);
        total += m->theta[c];
    }
    for (size_t j = 0; j < m->d; j++)
        usual[j] = exp(usual[j] / total);
    return total > 0;
}

double kb_mixture_mark_thin(kb_mixture_model *m)
{
    double *usual = m->scratch + m->area, *own = usual + m->d, owed = 0;
    size_t c = 0;
    while (c < m->k && !has_few_rows(m, c))
        c++;
    if (c == m->k || !find_usual_pivots(m, usual, own))
        return 0;
    for (; c < m->k; c++) {
        if (!has_few_rows(m, c))
            continue;
        kb_mixture_pivots(m, kb_covariance_in(m, m->theta, c), own);
        for (size_t j = 0; j < m->d; j++) {
            if (own[j] >= thinness * usual[j])
                continue;
            owed += 0.5 * m->theta[c] * m->data->total * log(usual[j] / own[j]);
            if (m->states[c] == KB_COMPONENT_SOUND)
                m->states[c] = KB_COMPONENT_THIN;
        }
    }
    return owed;
}

static bool are_twins(const kb_mixture_model *m, size_t c, size_t other)
{
    size_t d = m->d, step = kb_diagonal_step(m);
    const double *a = kb_mean_in(m, m->theta, c), *b = kb_mean_in(m, m->theta, other);
    const double *A = kb_covariance_in(m, m->theta, c), *B = kb_covariance_in(m, m->theta, other);
    for (size_t i = 0; i < d; i++) {
        double allowed = sameness * sqrt(A[i * step]);
        if (fabs(a[i] - b[i]) > allowed)
            return false;
        for (size_t j = i; j < (m->pass.g.diagonal ? i + 1 : d); j++) {
            size_t at = i * step + j - i;
            if (fabs(A[at] - B[at]) > allowed * sqrt(A[j * step]))
                return false;
        }
    }
    return true;
}

bool kb_mixture_find_twins(const kb_mixture_model *m, size_t pair[2])
{
    for (pair[0] = 0; pair[0] < m->k; pair[0]++)
        for (pair[1] = pair[0] + 1; pair[1] < m->k; pair[1]++)
            if (are_twins(m, pair[0], pair[1]))
                return true;
    return false;
}

bool kb_mixture_has_failed(const kb_mixture_model *m, size_t c)
{
    return m->states[c] == KB_COMPONENT_EMPTY ||
           (m->states[c] == KB_COMPONENT_FLOORED && m->floors[c] > m->options->floor);
}

/* KB_BAD_INPUT, with the cause, if the data as a whole makes every such covariance singular. */
static kb_status check_columns(const kb_mixture_model *m, char *cause)
{
    const kb_mixture_data *data = m->data;
    const char *const *names = m->options->names;
    size_t d = m->d;
    if (m->options->covariance == KB_COVARIANCE_SPHERICAL && d > 1)
        return KB_OK;
    KB_TRY(kb_check_not_constant(d, data->mean, data->variances, 1, names, cause));
    if (m->pass.g.diagonal)
        return KB_OK;
    if (data->weighted_rows <= d)
        return kb_fail(cause, KB_BAD_INPUT, "%zu rows are too few for a covariance of %zu columns",
                       data->weighted_rows, d);
    if (data->rows.missing)
        return KB_OK;
    kb_matrix covariance = kb_matrix_of(m->scratch, d, d);
    double *mean = m->scratch + d * d;
    KB_TRY(
        kb_sample_covariance(data->rows.X, data->rows.weights, names, 0, mean, covariance, cause));
    return kb_check_independent(mean, kb_const(covariance), names, cause);
}

/* The first column in which component c has no more than the floor's variance, or d. */
static size_t flat_column(const kb_mixture_model *m, size_t c)
{
    const double *covariance = kb_covariance_in(m, m->theta, c);
    size_t j = 0;
    while (j < m->d && covariance[j * kb_diagonal_step(m)] > 1.001 * m->floors[c])
        j++;
    return j;
}

static kb_status explain_collapse(const kb_mixture_model *m, size_t c, char *message)
{
    char cause[KB_MESSAGE_SIZE];
    kb_status columns = check_columns(m, cause);
    if (columns == KB_NO_MEMORY)
        return kb_no_memory(message);
    double rows = rows_of(m, c);
    size_t flat = flat_column(m, c);
    if (columns == KB_OK && m->options->covariance == KB_COVARIANCE_TIED)
        kb_set_message(cause, "the rows of all components lie in parallel planes");
    else if (columns == KB_OK && rows < (double)rows_needed(m) - 0.5)
        kb_set_message(cause, "component %zu collapsed onto %.0f row%s, where it needs %zu", c,
                       fmax(rows, 1), rows < 1.5 ? "" : "s", rows_needed(m));
    else if (columns == KB_OK && flat < m->d)
        kb_set_message(cause, "component %zu collapsed onto %.0f rows with one value in %s", c,
                       rows, kb_column_called(m->options->names, flat).text);
    else if (columns == KB_OK)
        kb_set_message(cause, "component %zu collapsed onto %.0f rows that lie in a %s", c, rows,
                       m->d == 2 ? "line" : "plane");
    return kb_fail(message, KB_SINGULAR,
                   "%s, so the likelihood has no maximum; this fit has a floor of %g of the "
                   "columns' variances",
                   cause, m->floors[c]);
}

static size_t first_in_state(const kb_mixture_model *m, kb_component_state state)
{
    size_t c = 0;
    while (c < m->k && m->states[c] != state)
        c++;
    return c;
}

kb_status kb_mixture_verdict(const kb_mixture_model *m, const kb_em_result *climb, char *message)
{
    kb_set_message(message, "%s", climb->message);
    if (climb->status != KB_OK && climb->status != KB_ITERATION_LIMIT)
        return climb->status;
    size_t c = 0, pair[2];
    while (c < m->k && !kb_mixture_has_failed(m, c))
        c++;
    if (c < m->k && m->states[c] == KB_COMPONENT_EMPTY)
        return kb_fail(message, KB_SINGULAR,
                       "no row belongs to component %zu; start it nearer to the data", c);
    if (c < m->k)
        return explain_collapse(m, c, message);
    if (climb->status != KB_OK)
        return climb->status;
    if (kb_mixture_find_twins(m, pair))
        return kb_fail(message, KB_SADDLE,
                       "components %zu and %zu are the same, and EM never parts equal components: "
                       "this is a fixed point, but a fit with one component less",
                       pair[0], pair[1]);
    if ((c = first_in_state(m, KB_COMPONENT_FLOORED)) < m->k)
        kb_set_message(message, "the covariance of component %zu rests on the floor", c);
    else if ((c = first_in_state(m, KB_COMPONENT_THIN)) < m->k)
        kb_set_message(message,
                       "component %zu is very narrow and has only %.0f rows, which may be chance",
                       c, rows_of(m, c));
    return KB_OK;
}
