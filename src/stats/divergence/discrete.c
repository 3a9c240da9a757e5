/* Entropy and divergence of discrete distributions. */
#include "core/fail.h"
#include "core/order.h"
#include "core/value.h"
#include "stats/divergence/terms.h"

static kb_status read_counts(const char *name, const double *counts, size_t n, kb_counts *p,
                             char *message)
{
    size_t mode = 0;
    double most = 0;
    long double others = 0;
    for (size_t i = 0; i < n; i++) {
        if (!(counts[i] >= 0 && isfinite(counts[i])))
            return kb_fail(message, KB_BAD_INPUT,
                           "entry %zu of %s is %g, but must be finite and not negative", i + 1,
                           name, counts[i]);
        others += kb_smaller(counts[i], most);
        mode = counts[i] > most ? i : mode;
        most = kb_larger(counts[i], most);
    }
    double total = (double)(others + most);
    if (!isnormal(total))
        return kb_fail(message, KB_BAD_INPUT, "the entries of %s add up to %g", name, total);
    *p = (kb_counts){counts, total, mode, -log1p((double)(others / most))};
    return KB_OK;
}

static bool report_outcome(const kb_counts *P, const kb_counts *Q, size_t i, kb_trace trace)
{
    kb_divergence_sums term = KB_KERNELS(kb_divergence_kernels)->outcomes(P, Q, i, i + 1);
    kb_value p = kb_real("p", P->counts[i] / P->total), entropy = kb_real("entropy", term.entropy);
    if (Q == P)
        return KB_TRACE(trace, i + 1, p, entropy);
    return KB_TRACE(trace, i + 1, p, kb_real("q", Q->counts[i] / Q->total), entropy,
                    kb_real("cross_entropy", term.cross_entropy),
                    kb_real("divergence", term.divergence + term.excess));
}

static kb_status compare(const double *p, const double *q, size_t n, kb_trace trace,
                         kb_divergence_result *result)
{
    if (!p || n == 0)
        return kb_fail(result->message, KB_BAD_INPUT, "p has no entries");
    kb_counts P, other, *Q = q ? &other : &P;
    KB_TRY(read_counts("p", p, n, &P, result->message));
    if (q)
        KB_TRY(read_counts("q", q, n, Q, result->message));
    for (size_t i = 0; trace.on_step && i < n; i++)
        if (report_outcome(&P, Q, i, trace))
            return kb_stopped(result->message);
    kb_divergence_sums sum = KB_KERNELS(kb_divergence_kernels)->outcomes(&P, Q, 0, n);
    result->entropy = sum.entropy;
    result->p_total = P.total;
    if (!q)
        return KB_OK;

    /* The excess is 0 but for the rounding of the totals, and added this to each divergence. */
    double from_totals = sum.excess * sum.excess / 2;
    result->q_total = Q->total;
    result->cross_entropy = sum.cross_entropy;
    result->divergence = kb_larger(sum.divergence - from_totals, 0);
    result->reverse_divergence = kb_larger(sum.reverse - from_totals, 0);
    for (size_t i = 0; i < n && isinf(result->divergence) && !result->message[0]; i++)
        if (p[i] > 0 && q[i] == 0)
            kb_set_message(
                result->message,
                "the divergence is infinite, since q rules out outcome %zu and p does not", i + 1);
    return KB_OK;
}

kb_status kb_divergence(const double *p, const double *q, size_t n,
                        const kb_divergence_options *options, kb_divergence_result *result)
{
    if (!result)
        return KB_BAD_INPUT;
    *result = kb_no_divergence();
    return result->status = compare(p, q, n, options ? options->trace : (kb_trace){0}, result);
}
