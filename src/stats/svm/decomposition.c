/* The dual, solved for a working set of its variables at a time. The set has the variables that the
 * last one left between their bounds, and those that break the KKT conditions most. Only its own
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
    LEAST_SET = 256,      /* empirical */
    MAX_IDLE_ROUNDS = 20, /* that neither raise the dual nor lower the violation */
    MAX_JUDGEMENTS = 4,
};

/* Under a hard margin Σα = 1/margin² at the optimum. Where its product with the kernel's diagonal
 * is this large, rounding has nearly swallowed the gradient. */
static const double largest_growth = 1e13;

typedef struct candidate {
    double score;
    size_t row;
} candidate;

typedef struct decomposition {
    kb_dual *s;
    size_t *set, size, most; /* the working set; the newest members come first */
    size_t *next_set;
    bool *is_chosen; /* n */
    candidate *heap;

    size_t capacity; /* for which `block` holds the rest */
    void *block;
    kb_subproblem p;
    kb_face face;
    double *points;
} decomposition;

static bool make_room(decomposition *m, size_t q)
{
    if (q <= m->capacity)
        return true;
    kb_free(m->block);
    q = m->capacity = kb_min_size(q + q / 2, m->most);
    size_t padded = kb_whole_tiles(q) + 8;
    kb_subproblem *p = &m->p;
    m->block = KB_ALLOC_PARTS(
        KB_PART(p->K.data, kb_times(q, padded)), KB_PART(p->x, padded), KB_PART(p->g, padded),
        KB_PART(p->lower, padded), KB_PART(p->upper, padded), KB_PART(p->diagonal, padded),
        KB_PART(p->no_rise, padded), KB_PART(p->no_fall, padded), KB_PART(m->face.members, q),
        KB_PART(m->face.R, kb_times(q, q)), KB_PART(m->face.gradient, q),
        KB_PART(m->face.direction, q), KB_PART(m->face.ones, q), KB_PART(m->face.start, q),
        KB_PART(m->points, q * m->s->Z.cols));
    return m->block;
}

static bool is_free(const kb_dual *s, size_t i)
{
    return s->beta[i] != 0 && fabs(s->beta[i]) != s->options->C;
}

/* Replaces the root of a heap whose least score is on top. */
static void sift_down(candidate *heap, size_t count, candidate c)
{
    size_t at = 0;
    for (size_t child = 1; child < count; at = child, child = 2 * at + 1) {
        child += child + 1 < count && heap[child + 1].score < heap[child].score;
        if (heap[child].score >= c.score)
            break;
        heap[at] = heap[child];
    }
    heap[at] = c;
}

/* Appends to the next set up to `wanted` rows that can move in the direction of `sign`, and whose
 * gradients point that way most. Returns its new size. */
static size_t add_steepest(decomposition *m, size_t size, size_t wanted, double sign)
{
    const kb_dual *s = m->s;
    for (size_t k = 0; k < wanted; k++)
        m->heap[k].score = -INFINITY;
    for (size_t i = 0; wanted > 0 && i < s->Z.rows; i++)
        if (sign * s->g[i] > m->heap[0].score && !m->is_chosen[i] &&
            s->beta[i] != (sign > 0 ? kb_upper_bound(s, i) : kb_lower_bound(s, i)))
            sift_down(m->heap, wanted, (candidate){sign * s->g[i], i});
    for (size_t k = 0; k < wanted; k++)
        if (m->heap[k].score > -INFINITY)
            m->is_chosen[m->next_set[size++] = m->heap[k].row] = true;
    return size;
}

static void choose_set(decomposition *m)
{
    const kb_dual *s = m->s;
    size_t n = s->Z.rows, free = 0, kept = 0;
    for (size_t i = 0; i < n; i++)
        free += is_free(s, i);
    size_t least = kb_max_size(LEAST_SET, 2 * (size_t)sqrt((double)n));
    size_t q = kb_min_size(kb_max_size(least, free + kb_max_size(free / 2, least / 2)), m->most);
    size_t most_kept = q == n ? n : kb_min_size(free <= q - q / 8 ? free : q / 2, q - 2);
    memset(m->is_chosen, 0, n * sizeof(bool));
    for (size_t k = 0; k < m->size && kept < most_kept; k++)
        if (is_free(s, m->set[k]))
            m->is_chosen[m->set[kept++] = m->set[k]] = true;
    size_t size = add_steepest(m, 0, (q - kept + 1) / 2, 1);
    size = add_steepest(m, size, q - kept - size, -1);
    size = add_steepest(m, size, q - kept - size, 1);
    memmove(m->set + size, m->set, kept * sizeof(size_t));
    memcpy(m->set, m->next_set, size * sizeof(size_t));
    m->size = size + kept;
}

static void pose_subproblem(decomposition *m)
{
    const kb_dual *s = m->s;
    kb_subproblem *p = &m->p;
    size_t q = m->size, d = s->Z.cols, padded = kb_whole_tiles(q);
    for (size_t k = 0; k < q; k++)
        memcpy(m->points + k * d, &KB_AT(s->Z, m->set[k], 0), d * sizeof(double));
    p->K = (kb_matrix){p->K.data, q, q, padded + 8}; /* no power of two, for the caches' sake */
    kb_gram_matrix(&s->gram, kb_view(m->points, q, d), p->K);
    for (size_t k = 0; k < padded; k++) {
        size_t i = k < q ? m->set[k] : 0;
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
    for (size_t k = 0; k < m->size; k++) {
        size_t i = m->set[k];
        double x = p->x[k], lower = kb_lower_bound(s, i), upper = kb_upper_bound(s, i);
        if (x == 0)
            continue;
        *gain += x * (s->g[i] + p->g[k]) / 2;
        s->beta[i] = x == p->lower[k]   ? lower
                     : x == p->upper[k] ? upper
                                        : kb_larger(lower, kb_smaller(s->beta[i] + x, upper));
        memmove(m->points + changed * d, m->points + k * d, d * sizeof(double));
        p->x[changed++] = x;
    }
    if (s->gram.gamma > 0) {
        kb_subtract_expansion(&s->gram, kb_const(s->Z), kb_view(m->points, changed, d), p->x, s->g);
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
        choose_set(m);
        if (!make_room(m, m->size))
            return KB_NO_MEMORY;
        pose_subproblem(m);
        /* The first sets are soon overturned, and the last one is worth a few more digits. */
        bool is_last = m->size == s->Z.rows || violation < 1e4 * aim;
        kb_solve_subproblem(&m->p, &m->face, is_last ? aim / 1000 : violation / 100);
        double gain;
        size_t changed = take_changes(m, &gain);
        violation = violation_of(s);
        s->iterations++;
        if (s->options->trace.on_step && asks_to_stop(s, changed, violation))
            return KB_STOPPED;
        double size = kb_max_abs(s->Z.rows, s->beta);
        if (isinf(s->options->C) && !(size * s->largest < largest_growth))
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
    size_t n = s->Z.rows;
    decomposition m = {.s = s, .most = kb_min_size(s->options->working_set, n)};
    void *block = KB_ALLOC_PARTS(KB_PART(m.set, m.most), KB_PART(m.next_set, m.most),
                                 KB_PART(m.is_chosen, n), KB_PART(m.heap, m.most));
    kb_status status = block ? run(&m) : KB_NO_MEMORY;
    kb_free(m.block);
    kb_free(block);
    return status;
}
