/* With Σq = RᵀR, and λ the eigenvalues of Σq⁻¹Σp:
 *
 *     KL(p ‖ q) = (Σ (λ − 1 − log λ) + |R⁻ᵀ(μp − μq)|²)/2 */
#include "core/memory.h"
#include "core/vector.h"
#include "linalg/checks.h"
#include "linalg/dense.h"
#include "stats/divergence/terms.h"

typedef struct factored {
    const kb_gaussian *gaussian;
    kb_matrix R;
    double log_determinant;
} factored;

typedef struct workspace {
    kb_matrix A, E;
    double *vector, *work;
} workspace;

static kb_status check_gaussian(const char *name, const kb_gaussian *g, size_t d, char *message)
{
    KB_TRY(kb_check_shape(name, g->covariance, d, d, message));
    KB_TRY(kb_check_symmetric(name, g->covariance, message));
    return g->mean ? kb_check_finite("a mean", kb_view(g->mean, 1, d), message) : KB_OK;
}

static kb_status factorise(const char *name, factored *g, char *message)
{
    kb_const_matrix covariance = g->gaussian->covariance;
    kb_symmetric_part(covariance, g->R);
    size_t d = covariance.rows, rank = kb_cholesky_in_place(g->R);
    for (size_t j = 0; j < d; j++) {
        double root = KB_AT(g->R, j, j);
        if (j == rank || root * root <= 0x1p-50 * (double)d * KB_AT(covariance, j, j))
            return kb_fail(
                message, KB_BAD_INPUT,
                "the covariance of %s is not positive definite (pivot %zu), so it has no "
                "density",
                name, j + 1);
        g->log_determinant += 2 * log(root);
    }
    return KB_OK;
}

/* The eigenvalues of E = R⁻ᵀ(Σp − Σq)R⁻¹ are the λ − 1, with all their digits. If one is not small,
 * the trace and the determinants do as well. */
static double divergence_of(const factored *p, const factored *q, const workspace *w)
{
    size_t d = p->R.rows;
    const kb_gaussian *P = p->gaussian, *Q = q->gaussian;
    for (size_t i = 0; i < d; i++) {
        w->vector[i] = (P->mean ? P->mean[i] : 0) - (Q->mean ? Q->mean[i] : 0);
        for (size_t j = 0; j < d; j++)
            KB_AT(w->E, i, j) = KB_AT(P->covariance, i, j) - KB_AT(Q->covariance, i, j);
    }
    kb_solve_upper_transposed(kb_const(q->R), w->vector);
    double sum = kb_dot(d, w->vector, w->vector);
    kb_symmetric_part(kb_const(w->E), w->A);
    kb_solve_triangle(kb_const(q->R), KB_UPPER_TRANSPOSED, w->A);
    kb_copy_transposed(kb_const(w->A), w->E);
    kb_solve_triangle(kb_const(q->R), KB_UPPER_TRANSPOSED, w->E);

    if (kb_norm(d * d, w->E.data) < 0.4 &&
        kb_symmetric_eigen(kb_const(w->E), w->vector, kb_matrix_of(NULL, 0, 0), w->work)) {
        sum += KB_KERNELS(kb_divergence_kernels)->log_defects(d, w->vector);
    } else {
        for (size_t k = 0; k < d; k++)
            sum += KB_AT(w->E, k, k);
        sum -= p->log_determinant - q->log_determinant;
    }
    return isnan(sum) ? INFINITY : sum / 2; /* only overflow makes NaN */
}

static kb_status compare_factored(factored *p, factored *q, const workspace *w,
                                  kb_divergence_result *result)
{
    KB_TRY(factorise("p", p, result->message));
    if (q->gaussian)
        KB_TRY(factorise("q", q, result->message));
    result->entropy = (p->log_determinant + (double)p->R.rows * (1 + log(2 * M_PI))) / 2;
    if (q->gaussian) {
        result->divergence = divergence_of(p, q, w);
        result->reverse_divergence = divergence_of(q, p, w);
        result->cross_entropy = result->entropy + result->divergence;
    }
    return KB_OK;
}

static kb_status compare_gaussians(const kb_gaussian *p, const kb_gaussian *q,
                                   kb_divergence_result *result)
{
    if (!p || p->covariance.rows == 0)
        return kb_fail(result->message, KB_BAD_INPUT, "p has no covariance");
    size_t d = p->covariance.rows, entries = kb_times(d, d);
    KB_TRY(check_gaussian("the covariance of p", p, d, result->message));
    if (q)
        KB_TRY(check_gaussian("the covariance of q", q, d, result->message));
    kb_matrix square = kb_matrix_of(NULL, d, d);
    factored P = {p, square, 0}, Q = {q, square, 0};
    workspace w = {.A = square, .E = square};
    void *block = KB_ALLOC_PARTS(KB_PART(P.R.data, entries), KB_PART(Q.R.data, entries),
                                 KB_PART(w.A.data, entries), KB_PART(w.E.data, entries),
                                 KB_PART(w.vector, d), KB_PART(w.work, kb_symmetric_eigen_work(d)));
    if (!block)
        return kb_no_memory(result->message);
    kb_status status = compare_factored(&P, &Q, &w, result);
    kb_free(block);
    return status;
}

kb_status kb_gaussian_divergence(const kb_gaussian *p, const kb_gaussian *q,
                                 kb_divergence_result *result)
{
    if (!result)
        return KB_BAD_INPUT;
    *result = kb_no_divergence();
    return result->status = compare_gaussians(p, q, result);
}
