/* What one matrix gives: its reduced form, LU, the determinant and the characteristic polynomial.
 */
#include "core/memory.h"
#include "linalg/exact/elimination.h"

/* Brings a copy of A to row echelon form. */
static kb_status triangulate(kb_desk *desk, kb_elimination *e)
{
    KB_TRY(kb_desk_join(desk, desk->A, (kb_fraction_matrix){0}, &e->M));
    e->unknowns = desk->A.cols;
    KB_TRY(kb_eliminate_below(desk, e, "start from A"));
    kb_record_elimination(desk, e);
    return KB_OK;
}

/* That row i of FG is row order[i] of A. */
static kb_status check_product(kb_desk *desk, kb_fraction_matrix F, kb_fraction_matrix G,
                               const size_t *order)
{
    kb_fraction_matrix E;
    KB_TRY(kb_desk_product(desk, F, G, &E));
    for (size_t i = 0; i < E.rows; i++)
        kb_fraction_subtract(kb_fraction_block(E, i, 0, 1, E.cols),
                             kb_fraction_block(desk->A, order ? order[i] : i, 0, 1, E.cols));
    KB_TRY(kb_desk_publish_residual(desk, E));
    if (kb_fraction_all_zero(E))
        return KB_OK;
    return kb_fail(desk->result->message, KB_INACCURATE, "the factors do not give the matrix");
}

/* A is its pivot columns times the rows of the reduced form that are not zero. */
static kb_status reduce(kb_desk *desk)
{
    kb_elimination e = {0};
    kb_fraction_matrix N, C;
    KB_TRY(triangulate(desk, &e));
    KB_TRY(kb_eliminate_above(desk, &e));
    KB_TRY(kb_read_null_space(desk, &e, &N));
    KB_TRY(kb_desk_publish(desk, N, &desk->result->null_space));
    KB_TRY(kb_desk_publish(desk, e.M, &desk->result->answer));
    KB_TRY(kb_desk_zeros(desk, e.M.rows, e.rank, &C));
    for (size_t i = 0; i < C.rows; i++)
        for (size_t k = 0; k < e.rank; k++)
            mpq_set(KB_AT(C, i, k), KB_AT(desk->A, i, e.pivot_columns[k]));
    return check_product(desk, C, e.M, NULL);
}

static kb_status lu(kb_desk *desk)
{
    size_t k = kb_min_size(desk->A.rows, desk->A.cols);
    kb_elimination e = {0};
    KB_TRY(kb_desk_zeros(desk, desk->A.rows, k, &e.L));
    KB_TRY(triangulate(desk, &e));
    e.M.rows = k; /* the others are zero */
    for (size_t i = 0; i < k; i++)
        mpq_set_ui(KB_AT(e.L, i, i), 1, 1);
    KB_TRY(kb_desk_publish(desk, e.L, &desk->result->lower));
    KB_TRY(kb_desk_publish(desk, e.M, &desk->result->answer));
    return check_product(desk, e.L, e.M, e.row_order);
}

static kb_status determinant(kb_desk *desk)
{
    size_t n = desk->A.rows;
    kb_elimination e = {0};
    kb_fraction_matrix product, diagonal;
    KB_TRY(triangulate(desk, &e));
    KB_TRY(kb_desk_zeros(desk, 1, 1, &product));
    KB_TRY(kb_desk_zeros(desk, 1, n, &diagonal));
    mpq_set_si(*product.data, e.exchanges % 2 ? -1 : 1, 1);
    for (size_t i = 0; i < n; i++) {
        mpq_set(diagonal.data[i], KB_AT(e.M, i, i));
        mpq_mul(*product.data, *product.data, diagonal.data[i]);
    }
    KB_TRY(kb_desk_publish(desk, diagonal, &desk->result->pivots));
    return kb_desk_publish(desk, product, &desk->result->answer);
}

/* Faddeev and LeVerrier: from M = I, each coefficient is c_k = −tr(AM) / k, and M becomes
 * AM + c_k I. The last M is 0 by the theorem of Cayley and Hamilton, which is the check. */
static kb_status characteristic(kb_desk *desk)
{
    size_t n = desk->A.rows;
    kb_fraction_matrix M, AM, c;
    KB_TRY(kb_desk_afford(desk, desk->A, n * n));
    KB_TRY(kb_desk_identity(desk, n, &M));
    KB_TRY(kb_desk_zeros(desk, n, n, &AM));
    KB_TRY(kb_desk_zeros(desk, 1, n + 1, &c));
    mpq_set_ui(c.data[0], 1, 1);
    for (size_t k = 1; k <= n; k++) {
        kb_desk_multiply(desk, desk->A, M, AM);
        for (size_t i = 0; i < n; i++)
            mpq_sub(c.data[k], c.data[k], KB_AT(AM, i, i));
        mpq_set_ui(desk->factor, k, 1);
        mpq_div(c.data[k], c.data[k], desk->factor);
        for (size_t i = 0; i < n; i++)
            mpq_add(KB_AT(AM, i, i), KB_AT(AM, i, i), c.data[k]);
        kb_fraction_matrix spare = M;
        M = AM;
        AM = spare;
    }
    KB_TRY(kb_desk_publish(desk, c, &desk->result->answer));
    if (kb_fraction_all_zero(M))
        return KB_OK;
    return kb_fail(desk->result->message, KB_INACCURATE,
                   "the matrix does not satisfy the polynomial");
}

kb_status kb_exact_reduce(kb_const_matrix A, const kb_exact_options *options,
                          kb_exact_result *result)
{
    return kb_desk_run(reduce, A, false, NULL, options, result);
}

kb_status kb_exact_lu(kb_const_matrix A, const kb_exact_options *options, kb_exact_result *result)
{
    return kb_desk_run(lu, A, false, NULL, options, result);
}

kb_status kb_exact_determinant(kb_const_matrix A, const kb_exact_options *options,
                               kb_exact_result *result)
{
    return kb_desk_run(determinant, A, true, NULL, options, result);
}

kb_status kb_exact_characteristic(kb_const_matrix A, kb_exact_result *result)
{
    return kb_desk_run(characteristic, A, true, NULL, NULL, result);
}
