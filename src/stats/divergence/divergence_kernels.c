#include "stats/divergence/terms.h"

#include "core/memory.h"
#include "core/simd_math.h"

#include <float.h>

/* atanh s − s = s³/3 + s⁵/5 + ..., for |s| <= 1/4 */
KB_INLINE kb_vec atanh_tail(kb_vec s)
{
    kb_vec sum = {0};
#pragma GCC unroll 13
    for (int power = 27; power >= 3; power -= 2)
        sum = sum * (s * s) + 1.0 / power;
    return sum * (s * s) * s;
}

typedef struct shares {
    kb_vec count, value, logarithm;
    kb_vec lost; /* by the rounding of the value */
} shares;

KB_INLINE shares shares_of(const kb_counts *p, size_t i, size_t lanes)
{
    shares s = {.count = kb_load_first(p->counts + i, lanes)};
    s.value = s.count / p->total;
    s.lost = kb_vfma(-s.value, kb_splat(p->total), s.count) * (1 / p->total);
    s.logarithm = KB_SLEEF(log, u10)(s.value);
    kb_mask sound = (s.value >= DBL_MIN) | (s.count == 0);
    if (!kb_every_lane(sound))
        s.logarithm = kb_select(sound, s.logarithm, KB_SLEEF(log, u10)(s.count) - log(p->total));
    if (p->mode - i < lanes)
        s.logarithm[p->mode - i] = p->log_mode;
    return s;
}

/* p times a logarithm, where the count decides whether 0 log 0 = 0 applies. */
KB_INLINE kb_vec weighed(shares p, kb_vec logarithm)
{
    kb_vec product = kb_select(kb_vabs(logarithm) <= DBL_MAX, p.value * logarithm, logarithm);
    return kb_select(p.count == 0, kb_splat(0), product);
}

static kb_divergence_sums outcomes(const kb_counts *P, const kb_counts *Q, size_t first, size_t end)
{
    kb_vec entropy = {0}, cross_entropy = {0}, divergence = {0}, reverse = {0}, excess = {0};
    for (size_t i = first; i < end; i += KB_LANES) {
        size_t lanes = kb_min_size(KB_LANES, end - i);
        shares p = shares_of(P, i, lanes), q = shares_of(Q, i, lanes);
        kb_vec both = p.value + q.value, gap = (p.value - q.value) + (p.lost - q.lost);
        kb_vec s = gap / both, tail = atanh_tail(s), even = s * (s + tail);
        kb_vec log_ratio = p.logarithm - q.logarithm;
        kb_mask near = kb_vabs(s) < 0.25;
        entropy -= weighed(p, p.logarithm);
        cross_entropy -= weighed(p, q.logarithm);
        divergence += kb_select(near, both * (even + tail), weighed(p, log_ratio) - gap);
        reverse += kb_select(near, both * (even - tail), weighed(q, -log_ratio) + gap);
        excess += gap;
    }
    return (kb_divergence_sums){kb_lane_sum(entropy), kb_lane_sum(cross_entropy),
                                kb_lane_sum(divergence), kb_lane_sum(reverse), kb_lane_sum(excess)};
}

static double log_defects(size_t n, const double *x)
{
    kb_vec sum = {0};
    for (size_t i = 0; i < n; i += KB_LANES) {
        kb_vec v = kb_load_first(x + i, kb_min_size(KB_LANES, n - i)), s = v / (2 + v);
        sum += v * s - 2 * atanh_tail(s);
    }
    return kb_lane_sum(sum);
}

KB_DEFINE_KERNELS(kb_divergence_kernels) = {.outcomes = outcomes, .log_defects = log_defects};
