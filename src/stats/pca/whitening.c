/* Whitening, from principal components. With the kept axes as the rows of E and their gains on the
 * diagonal of G, a centred row y becomes y(GE)ᵀ, which ZCA turns back by E. */
#include <kobai/whitening.h>

#include "core/memory.h"
#include "core/vector.h"
#include "linalg/checks.h"
#include "linalg/dense.h"
#include "linalg/eigen/common.h"
#include "linalg/probe.h"
#include "stats/pca/model.h"
#include "stats/pca/rows.h"

static const double TOLERANCE = 1e-6;

typedef struct owner {
    kb_whitening whitening; /* first, so that the two share an address */
    void *block;
    kb_pca *pca;
    kb_matrix E, shrunk, stretched; /* E, GE and G⁻¹E */
} owner;

kb_whitening_options kb_whitening_defaults(void)
{
    return (kb_whitening_options){.tolerance = 1e-12, .pca = kb_pca_defaults()};
}

kb_whitening *kb_whitening_from_gains(kb_pca *pca, kb_whitening_kind kind, double epsilon,
                                      const double *gains)
{
    size_t d = pca->columns, rank = 0;
    for (size_t k = 0; k < pca->count; k++)
        rank += gains[k] > 0;
    kb_matrix shape = kb_matrix_of(NULL, rank, d);
    owner *made, o = {.pca = pca, .E = shape, .shrunk = shape, .stretched = shape};
    double *copy;
    o.block =
        KB_ALLOC_PARTS(KB_PART(made, 1), KB_PART(copy, pca->count), KB_PART(o.E.data, rank * d),
                       KB_PART(o.shrunk.data, rank * d), KB_PART(o.stretched.data, rank * d));
    if (!o.block) {
        kb_pca_free(pca);
        return NULL;
    }
    for (size_t k = 0, row = 0; k < pca->count; k++) {
        copy[k] = gains[k];
        if (gains[k] == 0)
            continue;
        kb_scale(d, 1, &KB_AT(pca->axes, k, 0), &KB_AT(o.E, row, 0));
        kb_scale(d, gains[k], &KB_AT(pca->axes, k, 0), &KB_AT(o.shrunk, row, 0));
        kb_scale(d, 1 / gains[k], &KB_AT(pca->axes, k, 0), &KB_AT(o.stretched, row, 0));
        row++;
    }
    o.whitening =
        (kb_whitening){kind, epsilon, pca, copy, rank, kind == KB_WHITEN_ZCA ? d : rank, NAN};
    *made = o;
    return &made->whitening;
}

void kb_whitening_free(kb_whitening *whitening)
{
    if (!whitening)
        return;
    kb_pca_free(((owner *)whitening)->pca);
    kb_free(((owner *)whitening)->block);
}

/* On the data itself, GE C (GE)ᵀ must be the diagonal of λ / (λ + ε). */
static kb_status gather_evidence(owner *o, kb_const_matrix X, char *message)
{
    kb_whitening *w = &o->whitening;
    size_t rank = w->rank, d = X.cols;
    double *c, *image, *p, *Cp;
    void *block =
        KB_ALLOC_PARTS(KB_PART(c, rank), KB_PART(image, rank), KB_PART(p, d), KB_PART(Cp, d));
    if (!block)
        return kb_no_memory(message);
    for (size_t i = 0; i < rank; i++)
        c[i] = kb_probe(i);
    kb_matvec_transposed(kb_const(o->shrunk), c, p);
    bool multiplied = kb_times_covariance(w->pca, X, kb_view(p, 1, d), kb_matrix_of(Cp, 1, d));
    if (multiplied) {
        kb_matvec(kb_const(o->shrunk), Cp, image);
        for (size_t k = 0, i = 0; k < w->pca->count; k++)
            if (w->gains[k] > 0)
                image[i] -= c[i] / (1 + w->epsilon / w->pca->variances[k]), i++;
        w->defect = kb_norm(rank, image) / kb_norm(rank, c);
    }
    kb_free(block);
    if (!multiplied)
        return kb_no_memory(message);
    double tolerance = TOLERANCE; /* far from 0, the mean itself is rounded */
    for (size_t i = 0; i < rank; i++)
        tolerance += kb_pca_rounding_along(w->pca, &KB_AT(o->shrunk, i, 0));
    if (w->defect <= tolerance)
        return KB_OK;
    return kb_fail(message, KB_INACCURATE,
                   "the covariance of the whitened data is off by %.1e, because the variances span "
                   "too many orders of magnitude; standardise, or keep fewer components",
                   w->defect);
}

static kb_status check_options(const kb_whitening_options *options, char *message)
{
    if (options->kind != KB_WHITEN_ZCA && options->kind != KB_WHITEN_PCA)
        return kb_fail(message, KB_BAD_INPUT, "the kind must be KB_WHITEN_ZCA or KB_WHITEN_PCA");
    if (!(options->epsilon >= 0 && options->epsilon < DBL_MAX / 2))
        return kb_fail(message, KB_BAD_INPUT, "epsilon is %g, but must be finite and not negative",
                       options->epsilon);
    if (!(options->tolerance >= 0 && options->tolerance < 1))
        return kb_fail(message, KB_BAD_INPUT, "the tolerance is %g, but must be from 0 to below 1",
                       options->tolerance);
    return KB_OK;
}

kb_status kb_whitening_new(kb_const_matrix X, const kb_whitening_options *options,
                           kb_whitening **whitening, kb_error *error)
{
    char *message = KB_MESSAGE_OF(error);
    kb_whitening_options chosen = options ? *options : kb_whitening_defaults();
    *whitening = NULL;
    KB_TRY(check_options(&chosen, message));
    kb_pca *pca;
    KB_TRY(kb_pca_new(X, &chosen.pca, &pca, error));
    double *gains = kb_alloc(pca->count, sizeof *gains);
    if (!gains) {
        kb_pca_free(pca);
        return kb_no_memory(message);
    }
    for (size_t k = 0; k < pca->count; k++) {
        double uncorrelated =
            kb_diagonal_weight(pca->columns, pca->column_variances, 0, &KB_AT(pca->axes, k, 0));
        bool kept = k == 0 || pca->variances[k] > chosen.tolerance * uncorrelated;
        gains[k] = kept ? 1 / sqrt(pca->variances[k] + chosen.epsilon) : 0;
    }
    kb_whitening *made = kb_whitening_from_gains(pca, chosen.kind, chosen.epsilon, gains);
    kb_free(gains);
    kb_status status = made ? gather_evidence((owner *)made, X, message) : kb_no_memory(message);
    if (status == KB_OK)
        *whitening = made;
    else
        kb_whitening_free(made);
    return status;
}

/* ZCA's two factors are multiplied out first if that is less work. */
static kb_status map_by_factors(kb_row_map map, kb_const_matrix input, kb_matrix output,
                                char *message)
{
    size_t d = map.up.cols;
    if (!map.down.data || !map.up.data || 2 * map.up.rows <= d || input.rows <= 2 * d)
        return kb_map_rows(&map, input, output, message);
    kb_matrix product = kb_matrix_of(kb_alloc(d * d, sizeof(double)), d, d);
    if (!product.data)
        return kb_no_memory(message);
    kb_gemm(1, map.down, true, map.up, false, 0, product);
    map.down = (kb_const_matrix){0};
    map.up = kb_const(product);
    kb_status status = kb_map_rows(&map, input, output, message);
    kb_free(product.data);
    return status;
}

/* E for ZCA, and nothing for PCA. */
static kb_const_matrix rotation_of(const owner *o)
{
    return o->whitening.kind == KB_WHITEN_ZCA ? kb_const(o->E) : (kb_const_matrix){0};
}

kb_status kb_whiten(const kb_whitening *whitening, kb_const_matrix X, kb_matrix Z, kb_error *error)
{
    const owner *o = (const owner *)whitening;
    kb_row_map map = {.from = o->pca, .down = kb_const(o->shrunk), .up = rotation_of(o)};
    return map_by_factors(map, X, Z, KB_MESSAGE_OF(error));
}

kb_status kb_unwhiten(const kb_whitening *whitening, kb_const_matrix Z, kb_matrix X,
                      kb_error *error)
{
    const owner *o = (const owner *)whitening;
    kb_row_map map = {.down = rotation_of(o), .up = kb_const(o->stretched), .to = o->pca};
    return map_by_factors(map, Z, X, KB_MESSAGE_OF(error));
}

kb_status kb_whitening_matrix(const kb_whitening *whitening, kb_matrix W, kb_error *error)
{
    const owner *o = (const owner *)whitening;
    KB_TRY(kb_check_shape("the array for the matrix", kb_const(W), whitening->outputs,
                          o->pca->columns, KB_MESSAGE_OF(error)));
    if (whitening->kind == KB_WHITEN_ZCA)
        kb_gemm(1, kb_const(o->E), true, kb_const(o->shrunk), false, 0, W);
    else
        kb_copy_matrix(kb_const(o->shrunk), W);
    for (size_t i = 0; i < W.rows; i++)
        for (size_t j = 0; j < W.cols; j++)
            KB_AT(W, i, j) /= o->pca->scales[j];
    return KB_OK;
}

kb_status kb_whitening_inverse(const kb_whitening *whitening, kb_matrix M, kb_error *error)
{
    const owner *o = (const owner *)whitening;
    KB_TRY(kb_check_shape("the array for the inverse", kb_const(M), o->pca->columns,
                          whitening->outputs, KB_MESSAGE_OF(error)));
    if (whitening->kind == KB_WHITEN_ZCA)
        kb_gemm(1, kb_const(o->stretched), true, kb_const(o->E), false, 0, M);
    else
        kb_copy_transposed(kb_const(o->stretched), M);
    for (size_t j = 0; j < M.rows; j++)
        kb_scale(M.cols, o->pca->scales[j], &KB_AT(M, j, 0), &KB_AT(M, j, 0));
    return KB_OK;
}
