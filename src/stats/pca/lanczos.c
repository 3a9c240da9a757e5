/* The block Lanczos method with restarts, for the largest eigenpairs of a positive semidefinite A.
 *
 * The orthonormal rows of Q span a Krylov space. The eigenpairs of QAQᵀ give the best
 * approximations in it, and their residuals vA − λv are the next block of Q. A block has a vector
 * for every pair that is wanted, so a repeated eigenvalue is found as often as it occurs. */
#include "stats/pca/methods.h"

#include "core/fail.h"
#include "core/memory.h"
#include "core/order.h"
#include "core/value.h"
#include "core/vector.h"
#include "linalg/dense.h"
#include "stats/pca/rows.h"

#include <math.h>

enum {
    MOST_BLOCKS = 5,
    KEPT_BLOCKS = 2,      /* at a restart */
    USUAL_ITERATIONS = 10 /* where the variances fall steadily */
};

static const double TOLERANCE = 1e-10; /* of a residual, relative to its eigenvalue */

typedef struct lanczos {
    kb_pca_job *job;
    kb_const_matrix S;
    size_t order, width, size; /* of A, of a block, and of the space */
    double *Q, *QA;
    double *V, *VA;        /* the approximations, and their products */
    double *T, *U, *theta; /* QAQᵀ, with a stride for the largest space, and its eigenpairs */
} lanczos;

static size_t block_width(size_t count)
{
    return (count + 2 + 3) / 4 * 4; /* the spare vectors widen the gap that sets the speed */
}

/* A product with the data has twice its rows. The constants are empirical. */
static double iteration_cost(size_t order, size_t count, double product_rows)
{
    double width = (double)block_width(count);
    return (2.6 * product_rows + 100 * width) * (double)order * width + 5e3 * width * width * width;
}

bool kb_lanczos_may_pay(size_t order, size_t count, double product_rows, double rival)
{
    return 2 * MOST_BLOCKS * block_width(count) <= order &&
           1.5 * USUAL_ITERATIONS * iteration_cost(order, count, product_rows) <= rival;
}

static kb_matrix rows_of(const lanczos *s, double *data, size_t first, size_t count)
{
    return kb_matrix_of(data + first * s->order, count, s->order);
}

/* Adds the block that stands after the space, and extends T. */
static kb_status extend(lanczos *s)
{
    size_t old = s->size, stride = MOST_BLOCKS * s->width;
    s->size += s->width;
    kb_matrix Q = rows_of(s, s->Q, 0, s->size), product = rows_of(s, s->QA, old, s->width);
    kb_const_matrix block = kb_const(rows_of(s, s->Q, old, s->width));
    if (!kb_orthonormalise(Q, old))
        return kb_no_memory(s->job->message);
    if (s->S.data)
        kb_gemm(1, block, false, s->S, false, 0, product);
    else if (!kb_times_covariance(&s->job->model->pca, s->job->X, block, product))
        return kb_no_memory(s->job->message);
    kb_matrix T = {s->T, s->size, s->size, stride};
    kb_gemm(1, kb_const(product), false, kb_const(Q), true, 0,
            kb_block(T, old, 0, s->width, s->size));
    for (size_t i = old; i < s->size; i++)
        for (size_t j = 0; j < i; j++)
            KB_AT(T, j, i) = KB_AT(T, i, j);
    return kb_descending_eigenpairs(kb_const(T), false, s->theta,
                                    kb_matrix_of(s->U, s->size, s->size), s->job->message);
}

/* Forms the approximations. A full space shrinks to the best of them. */
static void approximate(lanczos *s)
{
    size_t stride = MOST_BLOCKS * s->width;
    bool full = s->size == stride;
    size_t kept = (full ? KEPT_BLOCKS : 1) * s->width;
    kb_const_matrix U = kb_view(s->U, kept, s->size);
    kb_matrix V = rows_of(s, s->V, 0, kept), VA = rows_of(s, s->VA, 0, kept);
    kb_gemm(1, U, false, kb_const(rows_of(s, s->Q, 0, s->size)), false, 0, V);
    kb_gemm(1, U, false, kb_const(rows_of(s, s->QA, 0, s->size)), false, 0, VA);
    if (!full)
        return;
    s->size = kept;
    kb_copy_matrix(kb_const(V), rows_of(s, s->Q, 0, kept));
    kb_copy_matrix(kb_const(VA), rows_of(s, s->QA, 0, kept));
    for (size_t i = 0; i < kept; i++)
        for (size_t j = 0; j < kept; j++)
            s->T[i * stride + j] = i == j ? s->theta[i] : 0;
}

/* Puts the residuals after the space, and gives the largest relative one of the first `count`. */
static double next_block(const lanczos *s, size_t count)
{
    kb_matrix R = rows_of(s, s->Q, s->size, s->width);
    kb_copy_matrix(kb_const(rows_of(s, s->VA, 0, s->width)), R);
    double worst = 0;
    for (size_t k = 0; k < s->width; k++) {
        kb_axpy(s->order, -s->theta[k], s->V + k * s->order, &KB_AT(R, k, 0));
        double size = kb_larger(s->theta[k], 1e-4 * s->theta[0]); /* rounding allows no less */
        if (k < count)
            worst = kb_larger(kb_norm(s->order, &KB_AT(R, k, 0)) / size, worst);
    }
    return worst;
}

static kb_status iterate(lanczos *s, size_t count, double affordable)
{
    double before[2] = {NAN, NAN};
    kb_fill(rows_of(s, s->Q, 0, s->width), 0); /* which becomes a start without a pattern */
    for (size_t k = 0; (double)k < 1.5 * affordable; k++) {
        KB_TRY(extend(s));
        approximate(s);
        double residual = next_block(s, count);
        if (KB_TRACE(s->job->trace, s->job->steps++, kb_list("variances", s->theta, count),
                     kb_real("residual", residual)))
            return kb_stopped(s->job->message);
        if (residual <= TOLERANCE)
            return s->theta[count - 1] > KB_TRUSTED_SHARE * s->theta[0] ? KB_OK
                                                                        : KB_ITERATION_LIMIT;
        /* The pace quickens as it goes, so it is given twice the time that it can afford. */
        double pace = log(before[k % 2] / residual) / 2;
        if (k >= 4 && !(2 * affordable * pace > log(residual / TOLERANCE)))
            break;
        before[k % 2] = residual;
    }
    return KB_ITERATION_LIMIT;
}

kb_status kb_lanczos(kb_pca_job *job, kb_const_matrix S, double rival, double *values, kb_matrix V)
{
    double product_rows = S.data ? (double)S.rows : 2 * (double)job->X.rows;
    if (!kb_lanczos_may_pay(V.cols, V.rows, product_rows, rival))
        return KB_ITERATION_LIMIT;
    lanczos s = {.job = job, .S = S, .order = V.cols, .width = block_width(V.rows)};
    size_t most = MOST_BLOCKS * s.width, kept = KEPT_BLOCKS * s.width;
    void *block = KB_ALLOC_PARTS(KB_PART(s.Q, most * s.order), KB_PART(s.QA, most * s.order),
                                 KB_PART(s.V, kept * s.order), KB_PART(s.VA, kept * s.order),
                                 KB_PART(s.T, most * most), KB_PART(s.U, most * most),
                                 KB_PART(s.theta, most));
    if (!block)
        return kb_no_memory(job->message);
    kb_status status = iterate(&s, V.rows, rival / iteration_cost(V.cols, V.rows, product_rows));
    if (status == KB_OK) {
        kb_scale(V.rows, 1, s.theta, values);
        kb_copy_matrix(kb_const(rows_of(&s, s.V, 0, V.rows)), V);
    }
    kb_free(block);
    return status;
}
