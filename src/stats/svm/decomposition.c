/* The dual, solved for a working set of its variables at a time. Only the set's own
 * block of the kernel matrix is stored; the gradient of all the rows is updated from kernel values
 * that are used once, or for the linear kernel from w. */
#include "stats/svm/dual.h"

#include "core/fail.h"
#include "core/memory.h"
#include "core/order.h"
#include "core/value.h"
#include "core/vector.h"

#include <math.h>
#include <string.h>

enum {
    CHEAP_SET = 512,
    MAX_IDLE_ROUNDS = 20, /* that neither raise the dual nor lower the violation */
    MAX_JUDGEMENTS = 4,
};

/* Under a hard margin Σα = 1/margin² at the optimum. Where its product with the kernel's diagonal
 * is this large, rounding has nearly swallowed the gradient. */
static const double largest_growth = 1e13;
/* A soft margin is given up there too if C times the diagonal is beyond this, because the steps
 * that rounding allows would then take too long to reach C. */
static const double hopeless_cost = 1e16;

typedef struct decomposition {
    kb_dual *s;
    kb_working_set set;
    kb_subproblem p;
    kb_face face;
    double *points; /* the set's rows */
} decomposition;

static void pose_subproblem(decomposition *m)
{
    const kb_dual *s = m->s;
    kb_subproblem *p = &m->p;
    size_t q = m->set.size, d = s->Z.cols, padded = kb_whole_tiles(q);
    for (size_t k = 0; k < q; k++)
        memcpy(m->points + k * d, &KB_AT(s->Z, m->set.rows[k], 0), d * sizeof(double));
    p->K = (kb_matrix){p->K.data, q, q, padded + 8}; /* no power of two, for the caches' sake */
    kb_gram_matrix(&s->gram, kb_view(m->points, q, d), p->K);
    for (size_t k = 0; k < padded; k++) {
        size_t i = k < q ? m->set.rows[k] : 0;
        p->x[k] = 0;
        p->g[k] = s->g[i];
        p->lower[k] = k < q ? kb_lower_bound(s, i) - s->beta[i] : 0;
        p->upper[k] = k < q ? kb_upper_bound(s, i) - s->beta[i] : 0;
        p->diagonal[k] = k < q ? KB_AT(p->K, k, k) : 0;
        kb_mark_bounds(p, k);
    }
}

/* Takes the subproblem's answer into β and g. Returns the number of variables that changed. */
static size_t take_changes(decomposition *m, double *gain)
{
    kb_dual *s = m->s;
    const kb_subproblem *p = &m->p;
    size_t d = s->Z.cols, changed = 0;
    *gain = 0;
    for (size_t k = 0; k < m->set.size; k++) {
        size_t i = m->set.rows[k];
        double x = p->x[k], lower = kb_lower_bound(s, i), upper = kb_upper_bound(s, i);
        *gain += x * (s->g[i] + p->g[k]) / 2;
        s->g[i] = p->g[k];
        if (x == 0)
            continue;
        s->beta[i] = x == p->lower[k]   ? lower
                     : x == p->upper[k] ? upper
                                        : kb_larger(lower, kb_smaller(s->beta[i] + x, upper));
        memmove(m->points + changed * d, m->points + k * d, d * sizeof(double));
        p->x[changed++] = x;
    }
    if (s->gram.gamma > 0) {
        size_t others = 0;
        for (size_t i = 0; i < s->Z.rows; i++)
            if (!m->set.is_member[i])
                s->list[others++] = i;
        kb_subtract_expansion(&s->gram, kb_const(s->Z), s->list, others,
                              kb_view(m->points, changed, d), p->x, s->g);
    } else {
        for (size_t k = 0; k < changed; k++)
            kb_axpy(d, p->x[k], m->points + k * d, s->w);
        kb_linear_gradient(s);
    }
    return changed;
}

static bool asks_to_stop(const kb_dual *s, size_t changed, double violation)
{
    size_t n = s->Z.rows, support = 0, count = 0;
    double dual = 0;
    for (size_t i = 0; i < n; i++) {
        s->work[i] = fabs(s->beta[i]);
        support += s->beta[i] != 0;
        dual += s->beta[i] * (s->y[i] + s->g[i]) / 2;
    }
    kb_value values[6];
    if (s->machine != SIZE_MAX)
        values[count++] = kb_count("machine", s->machine);
    values[count++] = kb_count("changed", changed);
    values[count++] = kb_count("support", support);
    if (n <= KB_SVM_SMALL)
        values[count++] = kb_list("alpha", s->work, n);
    values[count++] = kb_real("dual", dual);
    values[count++] = kb_real("violation", kb_larger(violation, 0));
    kb_trace trace = s->options->trace;
    return trace.on_step(&(kb_step){s->iterations, count, values}, trace.user) != 0;
}

static double violation_of(const kb_dual *s)
{
    kb_extremes e = kb_dual_extremes(s);
    return e.highest - e.lowest;
}

/* Until the KKT conditions hold to `aim`, or no more can be gained. */
static kb_status improve(decomposition *m, double aim)
{
    kb_dual *s = m->s;
    double violation = violation_of(s), least_violation = violation;
    for (size_t idle = 0; violation > aim && idle < MAX_IDLE_ROUNDS;) {
        if (s->iterations == s->options->max_iterations)
            return KB_ITERATION_LIMIT;
        kb_choose_working_set(&m->set, s);
        pose_subproblem(m);
        /* The first sets are soon overturned, and the last one, if it is small, is worth a few more
         * digits. */
        bool is_last =
            m->set.size == s->Z.rows || (m->set.size <= CHEAP_SET && violation < 1e4 * aim);
        kb_solve_subproblem(&m->p, &m->face, is_last ? aim / 1000 : violation / 10);
        double gain;
        size_t changed = take_changes(m, &gain);
        violation = violation_of(s);
        s->iterations++;
        if (s->options->trace.on_step && asks_to_stop(s, changed, violation))
            return KB_STOPPED;
        double size = kb_max_abs(s->Z.rows, s->beta);
        if (s->options->C * s->largest > hopeless_cost && !(size * s->largest < largest_growth))
            return KB_UNBOUNDED;
        idle = violation < least_violation || gain > 1e-14 * size ? 0 : idle + 1;
        least_violation = kb_smaller(violation, least_violation);
    }
    return KB_OK;
}

static kb_status run(decomposition *m)
{
    kb_dual *s = m->s;
    if (s->options->trace.on_step && asks_to_stop(s, 0, violation_of(s)))
        return kb_judge_dual(s) == KB_NO_MEMORY ? KB_NO_MEMORY : KB_STOPPED;
    kb_status judged = KB_INACCURATE;
    double aim = s->options->tolerance;
    for (size_t round = 0; round < MAX_JUDGEMENTS && judged == KB_INACCURATE; round++) {
        kb_status status = improve(m, aim);
        if (status == KB_NO_MEMORY || status == KB_UNBOUNDED)
            return status;
        judged = kb_judge_dual(s);
        if (judged != KB_NO_MEMORY &&
            (status == KB_STOPPED || (status != KB_OK && judged != KB_OK)))
            return status;
        aim = kb_larger(aim / 100, 1e-14);
    }
    return judged;
}

kb_status kb_decompose(kb_dual *s)
{
    size_t n = s->Z.rows, q = kb_min_size(s->options->working_set, n),
           padded = kb_whole_tiles(q) + 8;
    decomposition m = {.s = s, .set.most = q};
    void *block = KB_ALLOC_PARTS(
        KB_PART(m.set.rows, q), KB_PART(m.set.newcomers, q), KB_PART(m.set.is_member, n),
        KB_PART(m.set.heap, q), KB_PART(m.set.pulls[0], n), KB_PART(m.set.pulls[1], n),
        KB_PART(m.p.x, padded), KB_PART(m.p.g, padded), KB_PART(m.p.lower, padded),
        KB_PART(m.p.upper, padded), KB_PART(m.p.diagonal, padded), KB_PART(m.p.no_rise, padded),
        KB_PART(m.p.no_fall, padded), KB_PART(m.face.members, q), KB_PART(m.face.gradient, q),
        KB_PART(m.face.direction, q), KB_PART(m.face.ones, q), KB_PART(m.face.start, q),
        KB_PART(m.points, q * s->Z.cols), KB_PART(m.p.K.data, kb_times(q, padded)),
        KB_PART(m.face.R, kb_times(q, q)));
    kb_status status = block ? run(&m) : KB_NO_MEMORY;
    kb_free(block);
    return status;
}
