/* Sequential minimal optimisation: raise the variable with the largest gradient, and lower by as
 * much the one with which that gains most. Such steps soon find which variables end at a bound, but
 * they crawl if K is ill-conditioned. So Newton's method on the others gets an equal share of the
 * time. */
#include "stats/svm/dual.h"

#include "core/order.h"
#include "core/vector.h"

#include <float.h>
#include <math.h>

enum {
    STEPS_BETWEEN_LOOKS = 32,
    MAX_STEPS_PER_VARIABLE = 200, /* then another working set is the better use of time */
};

static kb_extremes find_extremes(const kb_subproblem *p)
{
    return KB_SVM_KERNEL(step)(p, 0, 0, 0);
}

static kb_extremes move_pair(const kb_subproblem *p, size_t i, double flat)
{
    size_t j = KB_SVM_KERNEL(partner)(p, i, flat);
    double curvature = kb_larger(p->diagonal[i] + p->diagonal[j] - 2 * KB_AT(p->K, i, j), flat);
    double headroom = p->upper[i] - p->x[i], depth = p->x[j] - p->lower[j];
    double t = kb_smaller((p->g[i] - p->g[j]) / curvature, kb_smaller(headroom, depth));
    p->x[i] = t == headroom ? p->upper[i] : kb_smaller(p->x[i] + t, p->upper[i]);
    p->x[j] = t == depth ? p->lower[j] : kb_larger(p->x[j] - t, p->lower[j]);
    kb_mark_bounds(p, i);
    kb_mark_bounds(p, j);
    return KB_SVM_KERNEL(step)(p, i, j, t);
}

static size_t count_free(const kb_subproblem *p)
{
    size_t count = 0;
    for (size_t i = 0; i < p->K.rows; i++)
        count += p->no_rise[i] + p->no_fall[i] == 0;
    return count;
}

void kb_solve_subproblem(const kb_subproblem *p, const kb_face *face, double target)
{
    size_t q = p->K.rows;
    double flat = kb_larger(DBL_EPSILON * kb_max_abs(q, p->diagonal), 1e-290);
    double credit = 0; /* the time of the pairs less that of Newton's steps, in cycles roughly */
    kb_extremes e = find_extremes(p);
    for (size_t steps = 1; e.highest - e.lowest > target; steps++) {
        e = move_pair(p, e.top, flat);
        if (steps % STEPS_BETWEEN_LOOKS != 0)
            continue;
        double rounding = 4 * flat * kb_max_abs(q, p->x); /* of g */
        if (e.highest - e.lowest <= rounding || steps > MAX_STEPS_PER_VARIABLE * q)
            return;
        credit += STEPS_BETWEEN_LOOKS * (double)(q + 150);
        if (e.highest - e.lowest > target && credit >= kb_face_cost(count_free(p), q)) {
            credit -= kb_maximize_on_face(p, face);
            e = find_extremes(p);
        }
    }
}
