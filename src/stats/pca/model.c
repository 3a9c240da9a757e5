/* Fitted principal components: their memory, and the maps between rows and scores. */
#include "stats/pca/model.h"

#include "core/memory.h"
#include "linalg/checks.h"
#include "stats/pca/rows.h"
#include "stats/sample.h"

#include <math.h>
#include <string.h>

kb_pca_model *kb_pca_model_new(size_t count, size_t d, const char *const *names, bool covariance)
{
    size_t bytes = 0, order = covariance ? d : 0;
    for (size_t j = 0; names && j < d; j++)
        bytes += strlen(names[j]) + 1;
    kb_pca_model *made,
        m = {.axes = kb_matrix_of(NULL, count, d), .covariance = kb_matrix_of(NULL, order, order)};
    const char **copies;
    char *letters;
    m.block = KB_ALLOC_PARTS(KB_PART(made, 1), KB_PART(m.mean, d), KB_PART(m.scales, d),
                             KB_PART(m.factors, d), KB_PART(m.column_variances, d),
                             KB_PART(m.variances, count), KB_PART(m.shares, count),
                             KB_PART(m.axes.data, kb_times(count, d)),
                             KB_PART(m.covariance.data, kb_times(order, order)),
                             KB_PART(copies, names ? d : 0), KB_PART(letters, bytes));
    if (!m.block)
        return NULL;
    for (size_t j = 0; names && j < d; j++) {
        copies[j] = letters;
        letters = stpcpy(letters, names[j]) + 1;
    }
    m.pca = (kb_pca){.columns = d,
                     .count = count,
                     .names = names ? copies : NULL,
                     .mean = m.mean,
                     .scales = m.scales,
                     .column_variances = m.column_variances,
                     .variances = m.variances,
                     .shares = m.shares,
                     .axes = kb_const(m.axes),
                     .covariance = kb_const(m.covariance),
                     .note = made->note,
                     .residual = NAN,
                     .orthogonality = NAN};
    *made = m;
    return made;
}

void kb_pca_free(kb_pca *pca)
{
    if (pca)
        kb_free(((kb_pca_model *)pca)->block);
}

void kb_pca_set_totals(kb_pca_model *model)
{
    model->pca.total_variance = 0;
    for (size_t j = 0; j < model->pca.columns; j++) {
        model->factors[j] = 1 / model->scales[j];
        model->pca.total_variance += model->column_variances[j];
    }
}

void kb_pca_set_shares(kb_pca_model *model, double share)
{
    kb_pca *pca = &model->pca;
    double held = 0;
    for (size_t k = 0; k < pca->count; k++) {
        held += model->shares[k] = pca->variances[k] / pca->total_variance;
        pca->rank += pca->variances[k] > 0;
        if (share < 1 && held >= share - 1e-13) /* 9/10 reaches 0.9, however it was rounded */
            pca->count = pca->axes.rows = model->axes.rows = k + 1;
    }
}

double kb_pca_rounding_along(const kb_pca *pca, const double *v)
{
    const double *factors = ((const kb_pca_model *)pca)->factors;
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t j = 0; j < pca->columns; j++)
        sum += kb_rounding_variance(v[j] * pca->mean[j] * factors[j]);
    return sum;
}

static kb_status check_scores(const kb_pca *pca, kb_const_matrix scores, char *message)
{
    if (scores.cols > 0 && scores.cols <= pca->count)
        return KB_OK;
    return kb_fail(message, KB_BAD_INPUT,
                   "the scores have %zu columns, but must have from 1 to %zu", scores.cols,
                   pca->count);
}

kb_status kb_pca_scores(const kb_pca *pca, kb_const_matrix X, kb_matrix scores, kb_error *error)
{
    KB_TRY(check_scores(pca, kb_const(scores), KB_MESSAGE_OF(error)));
    kb_row_map map = {.from = pca,
                      .down = kb_const_block(pca->axes, 0, 0, scores.cols, pca->columns)};
    return kb_map_rows(&map, X, scores, KB_MESSAGE_OF(error));
}

kb_status kb_pca_reconstruct(const kb_pca *pca, kb_const_matrix scores, kb_matrix X,
                             kb_error *error)
{
    KB_TRY(check_scores(pca, scores, KB_MESSAGE_OF(error)));
    kb_row_map map = {.up = kb_const_block(pca->axes, 0, 0, scores.cols, pca->columns), .to = pca};
    return kb_map_rows(&map, scores, X, KB_MESSAGE_OF(error));
}
