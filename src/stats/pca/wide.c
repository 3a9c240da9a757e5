/* Wide data: if u is an eigenvector of the small matrix YYᵀ, then Yᵀu is an axis with the same
 * eigenvalue. Axes whose variances are not to be trusted come from an SVD of what the others leave.
 */
#include "stats/pca/methods.h"

#include <kobai/svd.h>

#include "core/fail.h"
#include "core/memory.h"
#include "core/vector.h"
#include "linalg/dense.h"
#include "stats/moments.h"
#include "stats/pca/rows.h"

#include <float.h>
#include <math.h>

enum {
    BAND = 16 /* rows that are centred and transposed together */
};

typedef struct wide {
    kb_pca_job *job;
    double divisor;
    kb_matrix Yt, G, U;
    double *values, *band;
} wide;

static void centre_and_transpose(const wide *s)
{
    kb_const_matrix X = s->job->X;
    for (size_t top = 0; top < X.rows; top += BAND) {
        kb_matrix Y = kb_matrix_of(s->band, kb_min_size(BAND, X.rows - top), X.cols);
        kb_centre_rows(&s->job->model->pca, kb_const_block(X, top, 0, Y.rows, X.cols), Y);
        kb_copy_transposed(kb_const(Y), kb_block(s->Yt, 0, top, X.cols, Y.rows));
    }
}

/* Row k of `axes` becomes Yᵀu for eigenvector first + k. */
static void lift(const wide *s, size_t first, kb_matrix axes)
{
    kb_const_matrix U = kb_const_block(kb_const(s->U), first, 0, axes.rows, s->U.cols);
    kb_gemm(1, U, false, kb_const(s->Yt), true, 0, axes);
}

/* The components after the trusted ones. B has room for all of them. */
static kb_status decompose_rest(const wide *s, size_t trusted, kb_matrix B)
{
    kb_pca_model *model = s->job->model;
    kb_matrix V = model->axes;
    lift(s, trusted, B);
    kb_project_out(kb_view(V.data, trusted, V.cols), B, s->G.data);
    double zero = 30 * DBL_EPSILON * sqrt((double)V.cols) * sqrt(s->values[0] * s->divisor);
    kb_svd *svd = NULL;
    kb_error error;
    kb_status status = kb_norm(B.rows * B.cols, B.data) > zero
                           ? kb_svd_new(kb_const(B), NULL, &svd, &error)
                           : KB_OK;
    if (status != KB_OK)
        return kb_fail(s->job->message, status, "%s", error.message);
    for (size_t k = trusted; k < V.rows; k++) {
        double sigma = svd && svd->values[k - trusted] > zero ? svd->values[k - trusted] : 0;
        model->variances[k] = sigma * sigma / s->divisor;
        for (size_t j = 0; j < V.cols; j++)
            KB_AT(V, k, j) = svd && sigma > 0 ? KB_AT(svd->Vt, k - trusted, j) : 0;
    }
    kb_svd_free(svd);
    return kb_orthonormalise(V, trusted) ? KB_OK : kb_no_memory(s->job->message);
}

static kb_status decompose(const wide *s)
{
    kb_pca_job *job = s->job;
    kb_matrix V = job->model->axes;
    size_t n = s->G.rows, trusted = 0;
    centre_and_transpose(s);
    if (!kb_gram(kb_const(s->Yt), s->divisor, s->G))
        return kb_no_memory(job->message);
    kb_status status =
        kb_first_eigenpairs(job, kb_const(s->G), s->values, kb_block(s->U, 0, 0, V.rows, n));
    if (status == KB_ITERATION_LIMIT)
        status = kb_descending_eigenpairs(kb_const(s->G), false, s->values, s->U, job->message);
    KB_TRY(status);
    while (trusted < V.rows && s->values[trusted] > KB_TRUSTED_SHARE * s->values[0])
        trusted++;
    lift(s, 0, kb_block(V, 0, 0, trusted, V.cols));
    for (size_t k = 0; k < trusted; k++) {
        double *v = &KB_AT(V, k, 0), length = kb_norm(V.cols, v);
        kb_scale(V.cols, 1 / length, v, v);
        job->model->variances[k] = length / s->divisor * length;
    }
    if (trusted == V.rows)
        return KB_OK;
    kb_matrix B =
        kb_matrix_of(kb_alloc((n - trusted) * V.cols, sizeof(double)), n - trusted, V.cols);
    status = B.data ? decompose_rest(s, trusted, B) : kb_no_memory(job->message);
    kb_free(B.data);
    return status;
}

kb_status kb_pca_of_wide(kb_pca_job *job)
{
    size_t n = job->X.rows, d = job->X.cols;
    wide s = {.job = job,
              .divisor = (double)(n - job->model->pca.ddof),
              .Yt = kb_matrix_of(NULL, d, n),
              .G = kb_matrix_of(NULL, n, n),
              .U = kb_matrix_of(NULL, n, n)};
    void *block =
        KB_ALLOC_PARTS(KB_PART(s.Yt.data, d * n), KB_PART(s.G.data, n * n),
                       KB_PART(s.U.data, n * n), KB_PART(s.values, n), KB_PART(s.band, BAND * d));
    if (!block)
        return kb_no_memory(job->message);
    kb_status status = decompose(&s);
    kb_free(block);
    return status;
}
