#include "optim/qp/shift.h"

#include "core/memory.h"
#include "optim/lp/model.h"

typedef struct sums {
    const kb_lp_model *model;
    const double *origin;
    mpq_t sum, objective, number, factor;
    bool fit;
} sums;

/* A number that was computed and not typed is the double that it is. */
static void load(sums *s, kb_lp_part part, size_t k)
{
    if (!kb_lp_model_exact(s->model, part, k, s->number))
        mpq_set_d(s->number, kb_lp_model_number(s->model, part, k).value);
}

/* total += number · origin[j] */
static void add_term(sums *s, mpq_t total, size_t j)
{
    if (!(s->fit = s->fit && mpz_sizeinbase(mpq_denref(total), 2) <= KB_MAX_FRACTION_BITS))
        return;
    mpq_set_d(s->factor, s->origin[j]);
    mpq_mul(s->factor, s->factor, s->number);
    mpq_add(total, total, s->factor);
}

/* f = constant + ½ Σ xⱼ (cⱼ + gⱼ), with the gradient g = c + Qx. */
static void shift_objective(sums *s, kb_qp_shifted *shifted)
{
    const kb_sparse *Q = &s->model->Q;
    for (size_t j = 0; j < s->model->A.cols; j++) {
        mpq_set_ui(s->sum, 0, 1);
        for (kb_index k = Q->starts[j]; k < Q->starts[j + 1]; k++) {
            load(s, KB_LP_QUADRATIC, (size_t)k);
            add_term(s, s->sum, (size_t)Q->indices[k]);
        }
        load(s, KB_LP_COST, j);
        mpq_add(s->sum, s->sum, s->number);
        shifted->c[j] = kb_fraction_to_double(s->sum);
        mpq_add(s->number, s->number, s->sum);
        add_term(s, s->objective, j);
    }
    load(s, KB_LP_CONSTANT, 0);
    mpq_div_2exp(s->objective, s->objective, 1);
    mpq_add(s->objective, s->objective, s->number);
    shifted->constant = kb_fraction_to_double(s->objective);
}

/* A bound less `sum`. */
static double shifted_bound(sums *s, kb_lp_part part, size_t k)
{
    double bound = kb_lp_model_number(s->model, part, k).value;
    if (isinf(bound))
        return bound;
    load(s, part, k);
    mpq_sub(s->number, s->number, s->sum);
    return kb_fraction_to_double(s->number);
}

static void shift_bounds(sums *s, kb_lp_rows rows, kb_qp_shifted *shifted)
{
    size_t n = s->model->A.cols;
    for (size_t j = 0; j < n; j++) {
        mpq_set_d(s->sum, s->origin[j]);
        shifted->lower[j] = shifted_bound(s, KB_LP_LOWER, j);
        shifted->upper[j] = shifted_bound(s, KB_LP_UPPER, j);
    }
    for (size_t i = 0; i < s->model->A.rows; i++) {
        mpq_set_ui(s->sum, 0, 1);
        for (kb_index k = rows.starts[i]; k < rows.starts[i + 1]; k++) {
            load(s, KB_LP_ENTRY, (size_t)rows.places[k]);
            add_term(s, s->sum, (size_t)rows.columns[k]);
        }
        shifted->lower[n + i] = shifted_bound(s, KB_LP_ROW_LOWER, i);
        shifted->upper[n + i] = shifted_bound(s, KB_LP_ROW_UPPER, i);
    }
}

kb_status kb_qp_shift(const kb_lp_model *model, const double *origin, kb_qp_shifted *shifted)
{
    kb_lp_rows rows = kb_lp_rows_of(model->A);
    if (!rows.block)
        return KB_NO_MEMORY;
    sums s = {.model = model, .origin = origin, .fit = true};
    mpq_inits(s.sum, s.objective, s.number, s.factor, NULL);
    shift_objective(&s, shifted);
    shift_bounds(&s, rows, shifted);
    mpq_clears(s.sum, s.objective, s.number, s.factor, NULL);
    kb_free(rows.block);
    return s.fit ? KB_OK : KB_TOO_LARGE;
}
