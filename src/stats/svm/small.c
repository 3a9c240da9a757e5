/* The whole dual as a quadratic program in α, for the active-set solver. */
#include "stats/svm/dual.h"

#include <kobai/active_set.h>

#include "core/memory.h"
#include "core/text.h"
#include "core/value.h"
#include "core/vector.h"

#include <math.h>
#include <string.h>

static const double negligible = 1e-13; /* of the largest α */

/* Rewrites a record of the QP solver in the terms of the machine. */
static int pass_on(const kb_step *step, void *user)
{
    const kb_dual *s = user;
    size_t n = s->Z.rows;
    const double *alpha = kb_step_find(step, "x")->numbers;
    const double *active = kb_step_find(step, "active")->numbers;
    double j = kb_step_find(step, "constraint")->number;
    for (size_t i = 0; i < n; i++)
        s->work[i] = active[i] == KB_QP_AT_LOWER   ? 0
                     : active[i] == KB_QP_AT_UPPER ? s->options->C
                                                   : alpha[i];
    char change[2 * KB_NUMBER_SIZE];
    if (j < (double)n)
        kb_format_into(change, sizeof change,
                       active[(size_t)j] == KB_QP_INACTIVE   ? "free α%.0f"
                       : active[(size_t)j] == KB_QP_AT_LOWER ? "fix α%.0f at 0"
                                                             : "fix α%.0f at C",
                       j + 1);
    kb_value values[] = {kb_count("machine", s->machine),
                         j < (double)n ? kb_words("change", change) : *kb_step_find(step, "change"),
                         kb_list("alpha", s->work, n),
                         kb_real("dual", 0 - kb_step_find(step, "objective")->number)};
    size_t first = s->machine == SIZE_MAX;
    kb_trace trace = s->options->trace;
    return trace.on_step(&(kb_step){step->index, KB_LENGTH(values) - first, values + first},
                         trace.user);
}

/* Every α is at 0, but for the nearest two rows of different classes. */
static void guess_active_set(const kb_dual *s, kb_matrix Q, int8_t *active)
{
    size_t n = Q.rows, first = 0, second = 0;
    double least = INFINITY;
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < i; j++) {
            double square = KB_AT(Q, i, i) + KB_AT(Q, j, j) + 2 * KB_AT(Q, i, j);
            if (square < least && s->y[i] != s->y[j]) {
                least = square;
                first = i;
                second = j;
            }
        }
    memset(active, KB_QP_AT_LOWER, n + 1);
    active[first] = active[second] = KB_QP_INACTIVE;
}

static void take_answer(kb_dual *s, const double *alpha)
{
    size_t n = s->Z.rows;
    double C = s->options->C, rounding = negligible * kb_max_abs(n, alpha);
    for (size_t i = 0; i < n; i++) {
        s->beta[i] =
            !(alpha[i] > rounding) ? 0 : s->y[i] * (alpha[i] < C - rounding ? alpha[i] : C);
        kb_axpy(s->Z.cols, s->beta[i], &KB_AT(s->Z, i, 0), s->w);
    }
}

static kb_status solve(kb_dual *s, kb_active_set *solver, kb_matrix Q, double *vectors,
                       int8_t *active)
{
    size_t n = Q.rows;
    double *c = vectors, *lower = c + n, *upper = lower + n, *alpha = upper + n, zero = 0;
    kb_gram_matrix(&s->gram, kb_const(s->Z), Q);
    for (size_t i = 0; i < n; i++) {
        for (size_t j = 0; j < n; j++)
            KB_AT(Q, i, j) *= s->y[i] * s->y[j];
        c[i] = -1;
        alpha[i] = lower[i] = 0;
        upper[i] = s->options->C;
    }
    kb_dense_qp problem = {kb_const(Q), c, kb_view(s->y, 1, n), &zero, &zero, lower, upper};
    kb_active_set_options options = kb_active_set_defaults();
    guess_active_set(s, Q, active);
    options.start = active;
    options.max_iterations = s->options->max_iterations;
    if (s->options->trace.on_step)
        options.trace = (kb_trace){pass_on, s};
    kb_active_set_result result;
    kb_status status = kb_active_set_solve(solver, &problem, alpha, &options, &result);
    s->iterations = result.iterations;
    if (status == KB_OK) /* the solver's earlier points are not feasible, and α = 0 is */
        take_answer(s, alpha);
    kb_status judged = kb_judge_dual(s);
    return judged != KB_NO_MEMORY && (status == KB_STOPPED || status == KB_ITERATION_LIMIT)
               ? status
               : judged;
}

kb_status kb_solve_whole_dual(kb_dual *s)
{
    size_t n = s->Z.rows;
    kb_matrix Q = {NULL, n, n, kb_whole_tiles(n)};
    double *vectors;
    int8_t *active;
    kb_active_set *solver = NULL;
    void *block = KB_ALLOC_PARTS(KB_PART(Q.data, n * Q.stride), KB_PART(vectors, 4 * n),
                                 KB_PART(active, n + 1));
    kb_status status = block ? kb_active_set_new(n, 1, &solver, NULL) : KB_NO_MEMORY;
    if (status == KB_OK)
        status = solve(s, solver, Q, vectors, active);
    kb_active_set_free(solver);
    kb_free(block);
    return status;
}
