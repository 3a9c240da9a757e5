/* The whole dual as a quadratic program in α, for the active-set solver. */
#include "stats/svm/dual.h"

#include <kobai/active_set.h>

#include "core/memory.h"
#include "core/value.h"
#include "core/vector.h"

#include <math.h>

/* Rewrites a record of the QP solver in the terms of the machine. */
static int pass_on(const kb_step *step, void *user)
{
    const kb_dual *s = user;
    const kb_value *alpha = kb_step_find(step, "x");
    kb_value values[] = {kb_count("machine", s->machine), *kb_step_find(step, "change"),
                         kb_list("alpha", alpha->numbers, alpha->cols),
                         kb_real("dual", 0 - kb_step_find(step, "objective")->number)};
    size_t first = s->machine == SIZE_MAX;
    kb_trace trace = s->options->trace;
    return trace.on_step(&(kb_step){step->index, KB_LENGTH(values) - first, values + first},
                         trace.user);
}

static void take_answer(kb_dual *s, const double *alpha)
{
    size_t n = s->Z.rows;
    double C = s->options->C, rounding = 1e-13 * kb_max_abs(n, alpha);
    for (size_t i = 0; i < n; i++) {
        s->beta[i] =
            !(alpha[i] > rounding) ? 0 : s->y[i] * (alpha[i] < C - rounding ? alpha[i] : C);
        kb_axpy(s->Z.cols, s->beta[i], &KB_AT(s->Z, i, 0), s->w);
    }
}

static kb_status solve(kb_dual *s, kb_active_set *solver, kb_matrix Q, double *vectors)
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
    kb_active_set *solver = NULL;
    void *block = KB_ALLOC_PARTS(KB_PART(Q.data, n * Q.stride), KB_PART(vectors, 4 * n));
    kb_status status = block ? kb_active_set_new(n, 1, &solver, NULL) : KB_NO_MEMORY;
    if (status == KB_OK)
        status = solve(s, solver, Q, vectors);
    kb_active_set_free(solver);
    kb_free(block);
    return status;
}
