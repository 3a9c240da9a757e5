/* From the rows of two classes to their machine. */
#include "stats/svm/dual.h"
#include "stats/svm/model.h"

#include "core/fail.h"
#include "core/memory.h"
#include "core/vector.h"

#include <float.h>
#include <math.h>
#include <string.h>

static kb_status solve(kb_dual *s, kb_const_matrix X, const size_t *rows, kb_svm_method *method)
{
    if (isinf(s->options->C))
        KB_TRY(kb_check_no_twins(s, X, rows));
    kb_status status = kb_solve_dual(s, method);
    if (status != KB_UNBOUNDED && status != KB_INACCURATE)
        return status;
    status = isinf(s->options->C) && s->gram.gamma == 0 ? kb_check_hulls(s) : KB_INACCURATE;
    return status == KB_INACCURATE ? kb_judge_dual(s) : status;
}

/* x, or 0 if it is within the rounding of terms of that size. */
static double unless_rounding(double x, double size)
{
    return fabs(x) <= 16 * DBL_EPSILON * size ? 0 : x;
}

/* w and b for the columns as they were given. */
static void state_plane(const kb_svm_model *model, const kb_dual *s, double *w, double *b)
{
    size_t d = model->d;
    double *reach = s->work, size = 1 + fabs(s->b);
    memset(reach, 0, d * sizeof *reach); /* the most that each column adds to f */
    for (size_t i = 0; i < s->Z.rows; i++)
        for (size_t c = 0; s->beta[i] != 0 && c < d; c++)
            reach[c] = fmax(reach[c], fabs(s->w[c] * KB_AT(s->Z, i, c)));
    double largest = kb_max_abs(d, reach);
    *b = s->b;
    for (size_t c = 0; c < d; c++) {
        w[c] =
            reach[c] > 0 && unless_rounding(reach[c], largest) == 0 ? 0 : s->w[c] * model->scale[c];
        *b -= w[c] * model->mean[c];
        size += fabs(w[c] * model->mean[c]);
    }
    *b = unless_rounding(*b, size);
}

static bool keep(kb_svm_model *model, size_t m, const kb_dual *s, kb_const_matrix X,
                 const size_t *rows)
{
    kb_svm_machine *machine = &model->machines[m];
    kb_expansion *e = &model->expansions[m];
    size_t d = model->d, count = 0, *support;
    for (size_t i = 0; i < s->Z.rows; i++)
        count += s->beta[i] != 0;
    double *alpha, *fits, *vector;
    e->block = KB_ALLOC_PARTS(KB_PART(support, count), KB_PART(alpha, count), KB_PART(fits, count),
                              KB_PART(vector, d), KB_PART(e->picks, count + 1),
                              KB_PART(e->c, count + 1), KB_PART(e->w, d));
    if (!e->block)
        return false;
    bool has_f = machine->status != KB_INFEASIBLE;
    memset(vector, 0, d * sizeof *vector);
    for (size_t i = 0; i < s->Z.rows; i++) {
        if (s->beta[i] == 0)
            continue;
        support[e->count] = rows[i];
        alpha[e->count] = fabs(s->beta[i]);
        fits[e->count] = has_f ? unless_rounding(1 + s->y[i] * (s->b - s->g[i]), 1) : NAN;
        e->c[e->count++] = s->beta[i];
        if (!has_f && s->y[i] > 0)
            kb_axpy(d, s->beta[i], &KB_AT(X, rows[i], 0), vector);
    }
    machine->iterations = s->iterations;
    machine->support_count = count;
    machine->support = support;
    machine->alpha = alpha;
    machine->fits = fits;
    if (!has_f) {
        machine->common_point = vector;
        machine->b = machine->margin = machine->primal = machine->dual = machine->duality_gap = NAN;
        return true;
    }
    machine->b = e->b = unless_rounding(s->b, 1);
    machine->margin = 1 / sqrt(s->squared_norm);
    machine->primal = s->primal;
    machine->dual = s->dual;
    machine->duality_gap = fabs(s->primal - s->dual); /* rounding alone can reverse the two */
    if (model->gamma == 0) {
        memcpy(e->w, s->w, d * sizeof(double));
        state_plane(model, s, vector, &machine->b);
        machine->w = vector;
    }
    return true;
}

void kb_train_machine(kb_svm_model *model, size_t m, const kb_svm_problem *problem,
                      const size_t *sizes, const kb_svm_options *options)
{
    kb_svm_machine *machine = &model->machines[m];
    size_t d = model->d, count = sizes[machine->negative] + sizes[machine->positive], *rows;
    kb_dual s = {.options = options,
                 .machine = model->machine_count > 1 ? m : SIZE_MAX,
                 .gram = {model->gamma, kb_gram_threads(kb_times(count, count), d), NULL},
                 .Z = kb_matrix_of(NULL, count, d)};
    void *block = KB_ALLOC_PARTS(
        KB_PART(rows, count), KB_PART(s.list, count), KB_PART(s.Z.data, count * d),
        KB_PART(s.y, count), KB_PART(s.beta, count), KB_PART(s.g, count), KB_PART(s.w, d),
        KB_PART(s.work, count + d), KB_PART(s.gram.room, s.gram.threads * kb_gram_room(d)));
    machine->status = KB_NO_MEMORY;
    if (!block)
        return;
    for (size_t i = 0, k = 0; k < count; i++) {
        size_t label = problem->labels[i];
        if (label != machine->negative && label != machine->positive)
            continue;
        rows[k] = i;
        s.y[k] = label == machine->positive ? 1 : -1;
        kb_svm_transform(model, &KB_AT(problem->X, i, 0), &KB_AT(s.Z, k++, 0));
    }
    machine->method = options->method;
    machine->status = solve(&s, problem->X, rows, &machine->method);
    if (machine->status != KB_NO_MEMORY && !keep(model, m, &s, problem->X, rows))
        machine->status = KB_NO_MEMORY;
    kb_free(block);
}
