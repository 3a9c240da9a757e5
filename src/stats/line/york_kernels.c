#include "stats/line/york.h"

#include "core/simd.h"

/* With the normal (c, s) and the direction t = (−s, c), the variance along the normal has the
 * derivative 2q, where q = tᵀ Σ normal. So χ² has the derivative 2 Σ w e (tᵀ(p − centre) − w e q).
 */
static kb_york_trial try_angle(const kb_york_points *p, double angle)
{
    double c = cos(angle), s = sin(angle);
    kb_vec mass = {0}, sum_x = {0}, sum_y = {0}, squares = {0}, turn = {0};
    for (size_t i = 0; i < p->n; i += KB_LANES) {
        kb_vec variance = c * c * kb_load(p->xx + i) + 2 * c * s * kb_load(p->xy + i) +
                          s * s * kb_load(p->yy + i);
        kb_vec w = kb_select(kb_lane_numbers() < (double)(p->n - i),
                             1 / kb_vmax(variance, kb_splat(1e-100)), kb_splat(0));
        kb_store(p->w + i, w);
        mass += w;
        sum_x += w * kb_load(p->x + i);
        sum_y += w * kb_load(p->y + i);
    }
    kb_york_trial trial = {.angle = angle, .mass = kb_lane_sum(mass)};
    trial.centre[0] = kb_lane_sum(sum_x) / trial.mass;
    trial.centre[1] = kb_lane_sum(sum_y) / trial.mass;
    for (size_t i = 0; i < p->n; i += KB_LANES) {
        kb_vec x = kb_load(p->x + i) - trial.centre[0], y = kb_load(p->y + i) - trial.centre[1];
        kb_vec e = c * x + s * y, we = kb_load(p->w + i) * e;
        kb_vec q = c * s * (kb_load(p->yy + i) - kb_load(p->xx + i)) +
                   (c * c - s * s) * kb_load(p->xy + i);
        squares += we * e;
        turn += we * (c * y - s * x - we * q);
    }
    trial.chi_squared = kb_lane_sum(squares);
    trial.turn = 2 * kb_lane_sum(turn);
    return trial;
}

KB_DEFINE_KERNELS(kb_york_kernels) = {.try_angle = try_angle};
