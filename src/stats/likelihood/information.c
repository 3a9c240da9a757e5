/* We seek axes a₁, ..., aₙ along which the information, minus the Hessian, is the identity. Each is
 * then one standard error long, and the covariance is Σ aₖaₖᵀ.
 *
 * Differences along the parameters' own axes lose what matters most when estimates are correlated:
 * the least curvature. So their Hessian gives only first axes, along which it is measured again. */
#include "stats/likelihood/information.h"

#include <kobai/differences.h>

#include "core/fail.h"
#include "core/memory.h"
#include "core/order.h"
#include "core/text.h"
#include "core/vector.h"
#include "linalg/dense.h"

#include <math.h>
#include <string.h>

enum {
    MOST_ROUNDS = 4
};

static const double short_step = 1.0 / 32; /* of a standard error */
/* A variance may be so many times what it would be if the other parameters were known. Beyond that,
 * the error in the estimate itself could account for the curvature. */
static const double most_inflation = 1e11;

typedef struct information {
    const kb_objective *f;
    const double *p;
    double peak; /* f(p) */
    size_t n;
    kb_matrix axes, J; /* an axis in each row, and the information along them */
    kb_matrix vectors, spare;
    double *own; /* the information's diagonal in the parameters' own axes */
    double *values, *work, *q, *gradient, *behind;
} information;

/* f at p + h (aᵢ + c aⱼ) */
static double value_at(information *s, size_t i, size_t j, double h, double c, double *gradient)
{
    for (size_t k = 0; k < s->n; k++)
        s->q[k] = s->p[k] + h * (KB_AT(s->axes, i, k) + c * KB_AT(s->axes, j, k));
    return s->f->value_and_gradient ? s->f->value_and_gradient(s->n, s->q, gradient, s->f->user)
                                    : s->f->value(s->n, s->q, s->f->user);
}

/* −f″ along aᵢ + c aⱼ */
static double bend(information *s, size_t i, size_t j, double h, double c)
{
    return (2 * s->peak - value_at(s, i, j, h, c, s->gradient) -
            value_at(s, i, j, -h, c, s->gradient)) /
           (h * h);
}

static void measure(information *s, double h, kb_matrix J)
{
    for (size_t i = 0; i < s->n; i++) {
        if (s->f->value_and_gradient) {
            double both =
                value_at(s, i, i, h, 0, s->gradient) + value_at(s, i, i, -h, 0, s->behind);
            kb_axpy(s->n, -1, s->gradient, s->behind);
            kb_scale(s->n, isfinite(both) ? 1 / (2 * h) : NAN, s->behind, s->behind);
            kb_matvec(kb_const(s->axes), s->behind, &KB_AT(J, i, 0));
            continue;
        }
        KB_AT(J, i, i) = bend(s, i, i, h, 0);
        for (size_t j = 0; j < i; j++)
            KB_AT(J, i, j) = KB_AT(J, j, i) =
                (bend(s, i, j, h, 1) - KB_AT(J, i, i) - KB_AT(J, j, j)) / 2;
    }
}

/* Richardson's extrapolation from two steps. Returns by how much they disagree, or NaN. */
static double measure_twice(information *s)
{
    size_t entries = s->n * s->n;
    measure(s, short_step, s->J);
    measure(s, 2 * short_step, s->spare);
    kb_axpy(entries, -1, s->J.data, s->spare.data);
    kb_axpy(entries, -1.0 / 3, s->spare.data, s->J.data);
    return kb_max_abs(entries, s->spare.data);
}

/* Turns and stretches the axes so that J would be the identity. It leaves J's eigenvalues. */
static bool straighten(information *s, double least)
{
    if (isnan(kb_max_abs(s->n * s->n, s->J.data)) ||
        !kb_symmetric_eigen(kb_const(s->J), s->values, s->vectors, s->work))
        return false;
    kb_gemm(1, kb_const(s->vectors), false, kb_const(s->axes), false, 0, s->spare);
    for (size_t k = 0; k < s->n; k++)
        kb_scale(s->n, 1 / sqrt(kb_larger(s->values[k], least)), &KB_AT(s->spare, k, 0),
                 &KB_AT(s->axes, k, 0));
    return true;
}

static void add_name(kb_text *text, const char *const *names, size_t j)
{
    kb_text_add(text, text->length > 0 ? ", " : "");
    if (names)
        kb_text_add(text, names[j]);
    else
        kb_text_format(text, "p%zu", j + 1);
}

/* Names the parameters whose mark is at least `least`. */
static kb_status undetermined(const double *marks, double least, size_t n, const char *const *names,
                              const char *why, char *message)
{
    kb_text list = {0};
    for (size_t j = 0; j < n; j++)
        if (marks[j] >= least)
            add_name(&list, names, j);
    kb_status status = list.failed
                           ? kb_no_memory(message)
                           : kb_fail(message, KB_SINGULAR, "the data do not determine %s: %s",
                                     kb_text_string(&list), why);
    kb_free(list.data);
    return status;
}

static kb_status no_hessian(char *message)
{
    return kb_fail(message, KB_SINGULAR,
                   "there are no standard errors, since the log-likelihood is no parabola near its "
                   "maximum: it has a corner, a ridge or an edge there");
}

/* The parameters' own axes, each scaled to a curvature of 1. */
static kb_status begin(information *s, const char *const *names, char *message)
{
    size_t n = s->n;
    if (s->f->hessian)
        s->f->hessian(n, s->p, s->J.data, s->f->user);
    else if (kb_numerical_hessian(s->f, s->p, s->J.data, NULL) == KB_NO_MEMORY)
        return kb_no_memory(message);
    if (isnan(kb_max_abs(n * n, s->J.data)))
        return no_hessian(message);
    for (size_t j = 0; j < n; j++) {
        s->own[j] = -KB_AT(s->J, j, j);
        s->values[j] = s->own[j] <= 0;
    }
    if (kb_max_abs(n, s->values) > 0)
        return undetermined(s->values, 1, n, names,
                            "the log-likelihood has no curvature there to give a standard error",
                            message);
    kb_fill(s->axes, 0);
    for (size_t i = 0; i < n; i++) {
        KB_AT(s->axes, i, i) = 1 / sqrt(s->own[i]);
        for (size_t j = 0; j < n; j++)
            KB_AT(s->J, i, j) /= -sqrt(s->own[i]) * sqrt(s->own[j]);
    }
    return KB_OK;
}

static kb_status check_inflation(information *s, const char *const *names, char *message)
{
    double *inflation = s->q;
    for (size_t j = 0; j < s->n; j++) {
        inflation[j] = 0;
        for (size_t k = 0; k < s->n; k++)
            inflation[j] += KB_AT(s->axes, k, j) * s->own[j] * KB_AT(s->axes, k, j);
    }
    double most = kb_max_abs(s->n, inflation);
    return most < most_inflation
               ? KB_OK
               : undetermined(inflation, most * 1e-6, s->n, names,
                              "a change in one is made up for by the others", message);
}

static kb_status find_axes(information *s, const char *const *names, char *message)
{
    KB_TRY(begin(s, names, message));
    bool settled = s->f->hessian;
    if (!straighten(s, settled ? 1e-16 : 1e-6))
        return no_hessian(message);
    for (int round = 0; round < MOST_ROUNDS && !settled; round++) {
        double disagreement = measure_twice(s);
        if (!straighten(s, 1e-3))
            return no_hessian(message);
        KB_TRY(check_inflation(s, names, message));
        settled = disagreement < 0.2 && s->values[0] > 0.25 && s->values[s->n - 1] < 4;
    }
    return settled ? check_inflation(s, names, message) : no_hessian(message);
}

/* Along the axes, Newton's step is the gradient. */
static double remaining_step(information *s)
{
    if (s->f->value_and_gradient) {
        value_at(s, 0, 0, 0, 0, s->gradient);
        kb_matvec(kb_const(s->axes), s->gradient, s->values);
    }
    for (size_t k = 0; !s->f->value_and_gradient && k < s->n; k++) {
        double h = short_step / 8;
        s->values[k] =
            (value_at(s, k, k, h, 0, s->gradient) - value_at(s, k, k, -h, 0, s->gradient)) /
            (2 * h);
    }
    return kb_norm(s->n, s->values);
}

kb_status kb_invert_information(const kb_objective *log_likelihood, const double *p,
                                const char *const *names, kb_likelihood_result *result)
{
    size_t n = log_likelihood->n;
    kb_matrix square = kb_matrix_of(NULL, n, n);
    information s = {log_likelihood, p,      result->log_likelihood, n, square,
                     square,         square, .spare = square};
    void *block = KB_ALLOC_PARTS(
        KB_PART(s.axes.data, n * n), KB_PART(s.J.data, n * n), KB_PART(s.vectors.data, n * n),
        KB_PART(s.spare.data, n * n), KB_PART(s.own, n), KB_PART(s.values, n), KB_PART(s.q, n),
        KB_PART(s.gradient, n), KB_PART(s.behind, n), KB_PART(s.work, kb_symmetric_eigen_work(n)));
    if (!block)
        return kb_no_memory(result->message);
    kb_fill(s.J, NAN);
    kb_status status = find_axes(&s, names, result->message);
    if (status == KB_OK) {
        kb_gemm(1, kb_const(s.axes), true, kb_const(s.axes), false, 0, result->covariance);
        for (size_t j = 0; j < n; j++)
            result->standard_errors[j] = sqrt(KB_AT(result->covariance, j, j));
        result->remaining_step = remaining_step(&s);
    }
    kb_free(block);
    return status;
}
