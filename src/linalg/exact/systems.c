/* AX = B in fractions, for any A.
 *
 * If elimination ends in a row 0 = c, the normal equations AᵀA X = AᵀB take the system's place:
 * rounding is their only fault, and there is none here. If unknowns are left free, the shortest
 * solution is the one at right angles to the null space. */
#include "linalg/checks.h"
#include "linalg/exact/elimination.h"

static kb_status begin(kb_desk *desk, kb_fraction_matrix A, kb_fraction_matrix B, const char *title,
                       kb_elimination *e)
{
    *e = (kb_elimination){.unknowns = A.cols};
    KB_TRY(kb_desk_join(desk, A, B, &e->M));
    return kb_eliminate_below(desk, e, title);
}

static kb_status finish(kb_desk *desk, kb_elimination *e, kb_fraction_matrix *X)
{
    KB_TRY(kb_eliminate_above(desk, e));
    return kb_read_solution(desk, e, X);
}

static bool is_consistent(const kb_elimination *e)
{
    return kb_fraction_all_zero(
        kb_fraction_block(e->M, e->rank, 0, e->M.rows - e->rank, e->M.cols));
}

static kb_status begin_normal_equations(kb_desk *desk, kb_fraction_matrix A, kb_fraction_matrix B,
                                        const char *title, kb_elimination *e)
{
    kb_fraction_matrix At, AtA, AtB;
    KB_TRY(kb_desk_transpose(desk, A, &At));
    KB_TRY(kb_desk_product(desk, At, A, &AtA));
    KB_TRY(kb_desk_product(desk, At, B, &AtB));
    return begin(desk, AtA, AtB, title, e);
}

/* Takes from X its projection onto the rows of N, which is their least-squares fit to it. */
static kb_status shorten(kb_desk *desk, kb_fraction_matrix N, kb_fraction_matrix X)
{
    kb_trace trace = desk->options.trace;
    kb_elimination e;
    kb_fraction_matrix Nt, weights, projection;
    desk->options.trace = (kb_trace){0};
    KB_TRY(kb_desk_transpose(desk, N, &Nt));
    KB_TRY(begin_normal_equations(desk, Nt, X, "", &e));
    KB_TRY(finish(desk, &e, &weights));
    KB_TRY(kb_desk_product(desk, Nt, weights, &projection));
    kb_fraction_subtract(X, projection);
    desk->options.trace = trace;
    return kb_desk_show(desk, X, 0,
                        "set the free unknowns to 0, and take away the part in the null space");
}

/* Puts X into the problem as it was given: the residual must be at right angles to A's columns. */
static kb_status check_and_publish(kb_desk *desk, kb_fraction_matrix X, kb_fraction_matrix B)
{
    kb_fraction_matrix R, At, gradient;
    KB_TRY(kb_desk_product(desk, desk->A, X, &R));
    kb_fraction_subtract(R, B);
    KB_TRY(kb_desk_transpose(desk, desk->A, &At));
    KB_TRY(kb_desk_product(desk, At, R, &gradient));
    KB_TRY(kb_desk_publish(desk, X, &desk->result->answer));
    KB_TRY(kb_desk_publish_residual(desk, R));
    if (kb_fraction_all_zero(gradient))
        return KB_OK;
    return kb_fail(desk->result->message, KB_INACCURATE, "the answer fails the normal equations");
}

static kb_status solve_for(kb_desk *desk, kb_fraction_matrix B, const char *start,
                           const char *start_again)
{
    kb_elimination e;
    kb_fraction_matrix X, N;
    KB_TRY(begin(desk, desk->A, B, start, &e));
    kb_record_elimination(desk, &e);
    if (!is_consistent(&e))
        KB_TRY(begin_normal_equations(desk, desk->A, B, start_again, &e));
    KB_TRY(finish(desk, &e, &X));
    KB_TRY(kb_read_null_space(desk, &e, &N));
    KB_TRY(kb_desk_publish(desk, X, &desk->result->particular));
    KB_TRY(kb_desk_publish(desk, N, &desk->result->null_space));
    if (N.rows > 0)
        KB_TRY(shorten(desk, N, X));
    return check_and_publish(desk, X, B);
}

static kb_status solve(kb_desk *desk)
{
    static const char *const name = "the right-hand side";
    char *message = desk->result->message;
    kb_fraction_matrix B;
    if (desk->B->cols > KB_BY_HAND_LIMIT)
        return kb_fail(message, KB_TOO_LARGE, "exact arithmetic takes up to %d right-hand sides",
                       KB_BY_HAND_LIMIT);
    KB_TRY(kb_check_shape(name, *desk->B, desk->A.rows, desk->B->cols, message));
    KB_TRY(kb_desk_read(desk, name, *desk->B, &B));
    KB_TRY(kb_desk_publish(desk, B, &desk->result->right));
    if (B.cols > 1)
        return solve_for(desk, B, "start from [A | B]",
                         "a row reads 0 = c, so start again from the normal equations [AᵀA | AᵀB]");
    return solve_for(desk, B, "start from [A | b]",
                     "a row reads 0 = c, so start again from the normal equations [AᵀA | Aᵀb]");
}

static kb_status pseudo_inverse(kb_desk *desk)
{
    kb_fraction_matrix identity;
    KB_TRY(kb_desk_identity(desk, desk->A.rows, &identity));
    return solve_for(desk, identity, "start from [A | I]",
                     "a row reads 0 = c, so start again from the normal equations [AᵀA | Aᵀ]");
}

static kb_status inverse(kb_desk *desk)
{
    size_t n = desk->A.rows;
    kb_elimination e;
    kb_fraction_matrix identity, X;
    KB_TRY(kb_desk_identity(desk, n, &identity));
    KB_TRY(begin(desk, desk->A, identity, "start from [A | I]", &e));
    kb_record_elimination(desk, &e);
    if (e.rank < n)
        return kb_fail(desk->result->message, KB_SINGULAR,
                       "the matrix has no inverse: its rank is %zu, not %zu", e.rank, n);
    KB_TRY(finish(desk, &e, &X));
    return check_and_publish(desk, X, identity);
}

kb_status kb_exact_solve(kb_const_matrix A, const double *b, const kb_exact_options *options,
                         kb_exact_result *result)
{
    return kb_exact_solve_columns(A, kb_view(b, A.rows, 1), options, result);
}

kb_status kb_exact_solve_columns(kb_const_matrix A, kb_const_matrix B,
                                 const kb_exact_options *options, kb_exact_result *result)
{
    return kb_desk_run(solve, A, false, &B, options, result);
}

kb_status kb_exact_pseudo_inverse(kb_const_matrix A, const kb_exact_options *options,
                                  kb_exact_result *result)
{
    return kb_desk_run(pseudo_inverse, A, false, NULL, options, result);
}

kb_status kb_exact_inverse(kb_const_matrix A, const kb_exact_options *options,
                           kb_exact_result *result)
{
    return kb_desk_run(inverse, A, true, NULL, options, result);
}
