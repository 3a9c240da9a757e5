/* A divergence is summed from terms that are never negative, so nothing cancels between them:
 *
 *     discrete:   Σ (p log(p/q) − p + q)
 *     Gaussians:  (Σ (λ − 1 − log λ) + |R⁻ᵀ(μp − μq)|²)/2,  Σq = RᵀR, λ the eigenvalues of Σq⁻¹Σp
 *
 * Within a term, the cancellation is done by hand, through log((1 + s)/(1 − s)) = 2 atanh s. */
#include <kobai/divergence.h>

#include "core/memory.h"
#include "core/order.h"
#include "core/value.h"
#include "core/vector.h"
#include "linalg/checks.h"
#include "linalg/dense.h"

#include <math.h>

/* atanh s − s = s³/3 + s⁵/5 + ..., for |s| <= 1/4 */
static double atanh_tail(double s)
{
    double sum = 0;
#pragma GCC unroll 13
    for (int power = 27; power >= 3; power -= 2)
        sum = sum * (s * s) + 1.0 / power;
    return sum * (s * s) * s;
}

typedef struct distribution {
    const double *counts;
    double total;
    size_t mode;
    double log_mode; /* log(1 − the others' share), which rounding would spoil near certainty */
} distribution;

static kb_status read_distribution(const char *name, const double *counts, size_t n,
                                   distribution *p, char *message)
{
    *p = (distribution){.counts = counts};
    long double others = 0;
    for (size_t i = 0; i < n; i++) {
        if (!(counts[i] >= 0 && isfinite(counts[i])))
            return kb_fail(message, KB_BAD_INPUT,
                           "entry %zu of %s is %g, but must be finite and not negative", i + 1,
                           name, counts[i]);
        others += i > 0 ? kb_smaller(counts[i], counts[p->mode]) : 0;
        p->mode = counts[i] > counts[p->mode] ? i : p->mode;
    }
    p->total = (double)(others + counts[p->mode]);
    if (!isnormal(p->total))
        return kb_fail(message, KB_BAD_INPUT, "the entries of %s add up to %g", name, p->total);
    p->log_mode = -log1p((double)(others / counts[p->mode]));
    return KB_OK;
}

static double log_share(const distribution *p, size_t i)
{
    double share = p->counts[i] / p->total;
    if (i == p->mode)
        return p->log_mode;
    return isnormal(share) ? log(share) : log(p->counts[i]) - log(p->total);
}

/* pᵢ − qᵢ for shares that are close, without the rounding of the two divisions. */
static double share_difference(const distribution *p, const distribution *q, size_t i)
{
    double a = p->counts[i] / p->total, b = q->counts[i] / q->total;
    return (a - b) + (fma(-a, p->total, p->counts[i]) / p->total -
                      fma(-b, q->total, q->counts[i]) / q->total);
}

/* p log q, where the count of p decides whether 0 log 0 = 0 applies. */
static double weighed(double count, double share, double logarithm)
{
    return count == 0 ? 0 : isinf(logarithm) ? logarithm : share * logarithm;
}

typedef struct sums {
    long double entropy, cross_entropy, divergence, reverse;
    long double excess; /* Σ (p − q), which is 0 but for the rounding of the totals */
} sums;

static bool add_outcome(const distribution *P, const distribution *Q, size_t i, kb_trace trace,
                        sums *sum)
{
    double count = P->counts[i], p = count / P->total, log_p = log_share(P, i);
    double entropy = 0 - weighed(count, p, log_p);
    sum->entropy += entropy;
    if (!Q)
        return KB_TRACE(trace, i + 1, kb_real("p", p), kb_real("entropy", entropy));

    double q = Q->counts[i] / Q->total, log_q = log_share(Q, i);
    double cross_entropy = 0 - weighed(count, p, log_q), gap = p - q, term;
    if (fabs(gap) < (p + q) / 4) {
        gap = share_difference(P, Q, i);
        double s = gap / (p + q), tail = atanh_tail(s), even = s * (s + tail);
        sum->divergence += (p + q) * (even + tail);
        sum->reverse += (p + q) * (even - tail);
        term = 2 * p * (s + tail);
    } else {
        term = weighed(count, p, log_p - log_q);
        sum->divergence += term - gap;
        sum->reverse += weighed(Q->counts[i], q, log_q - log_p) + gap;
    }
    sum->cross_entropy += cross_entropy;
    sum->excess += gap;
    return KB_TRACE(trace, i + 1, kb_real("p", p), kb_real("q", q), kb_real("entropy", entropy),
                    kb_real("cross_entropy", cross_entropy), kb_real("divergence", term));
}

static kb_status compare(const double *p, const double *q, size_t n, kb_trace trace,
                         kb_divergence_result *result)
{
    if (!p || n == 0)
        return kb_fail(result->message, KB_BAD_INPUT, "p has no entries");
    distribution P, Q;
    KB_TRY(read_distribution("p", p, n, &P, result->message));
    if (q)
        KB_TRY(read_distribution("q", q, n, &Q, result->message));
    sums sum = {0};
    for (size_t i = 0; i < n; i++)
        if (add_outcome(&P, q ? &Q : NULL, i, trace, &sum))
            return kb_stopped(result->message);
    result->entropy = (double)sum.entropy;
    result->p_total = P.total;
    if (!q)
        return KB_OK;

    long double from_totals = sum.excess * sum.excess / 2; /* what the excess added to each */
    result->q_total = Q.total;
    result->cross_entropy = (double)sum.cross_entropy;
    result->divergence = kb_larger((double)(sum.divergence - from_totals), 0);
    result->reverse_divergence = kb_larger((double)(sum.reverse - from_totals), 0);
    for (size_t i = 0; i < n && isinf(result->divergence) && !result->message[0]; i++)
        if (p[i] > 0 && q[i] == 0)
            kb_set_message(
                result->message,
                "the divergence is infinite, since q rules out outcome %zu and p does not", i + 1);
    return KB_OK;
}

static const kb_divergence_result nothing = {KB_OK, "", NAN, NAN, NAN, NAN, NAN, NAN};

kb_status kb_divergence(const double *p, const double *q, size_t n,
                        const kb_divergence_options *options, kb_divergence_result *result)
{
    if (!result)
        return KB_BAD_INPUT;
    *result = nothing;
    return result->status = compare(p, q, n, options ? options->trace : (kb_trace){0}, result);
}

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
        for (size_t k = 0; k < d; k++) {
            double s = w->vector[k] / (2 + w->vector[k]);
            sum += w->vector[k] * s - 2 * atanh_tail(s);
        }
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
    *result = nothing;
    return result->status = compare_gaussians(p, q, result);
}
