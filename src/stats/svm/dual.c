/* One dual problem: the choice of a method, and the evidence for its answer. */
#include "stats/svm/dual.h"

#include "core/memory.h"
#include "core/order.h"
#include "core/vector.h"
#include "linalg/dense.h"

#include <math.h>
#include <string.h>

kb_extremes kb_dual_extremes(const kb_dual *s)
{
    kb_extremes e = {.highest = -INFINITY, .lowest = INFINITY};
    for (size_t i = 0; i < s->Z.rows; i++) {
        if (s->g[i] > e.highest && s->beta[i] < kb_upper_bound(s, i))
            e.highest = s->g[e.top = i];
        if (s->g[i] < e.lowest && s->beta[i] > kb_lower_bound(s, i))
            e.lowest = s->g[i];
    }
    return e;
}

void kb_linear_gradient(kb_dual *s)
{
    kb_matvec(kb_const(s->Z), s->w, s->g);
    kb_xpay(s->Z.rows, s->y, -1, s->g);
}

static bool renew_gaussian_gradient(kb_dual *s)
{
    size_t n = s->Z.rows, d = s->Z.cols, count = 0;
    for (size_t i = 0; i < n; i++) {
        count += s->beta[i] != 0;
        s->list[i] = i;
    }
    double *points = kb_alloc(count * d, sizeof *points);
    if (!points)
        return false;
    for (size_t i = 0, k = 0; i < n; i++)
        if (s->beta[i] != 0) {
            memcpy(points + k * d, &KB_AT(s->Z, i, 0), d * sizeof(double));
            s->work[k++] = s->beta[i];
        }
    memcpy(s->g, s->y, n * sizeof(double));
    kb_subtract_expansion(&s->gram, kb_const(s->Z), s->list, n, kb_view(points, count, d), s->work,
                          s->g);
    kb_free(points);
    return true;
}

double kb_find_intercept(const kb_dual *s)
{
    double sum = 0, count = 0;
    for (size_t i = 0; i < s->Z.rows; i++)
        if (kb_is_free(s, i)) {
            sum += s->g[i];
            count++;
        }
    if (count > 0)
        return sum / count;
    kb_extremes e = kb_dual_extremes(s);
    return (e.highest + e.lowest) / 2;
}

/* y f(x) */
static double fit_of(const kb_dual *s, size_t i)
{
    return 1 + s->y[i] * (s->b - s->g[i]);
}

/* The primal objective at f / least. */
static double primal_value(const kb_dual *s, double least)
{
    double loss = 0;
    for (size_t i = 0; i < s->Z.rows; i++)
        loss += kb_larger(0, 1 - fit_of(s, i) / least);
    return s->squared_norm / (2 * least * least) + (loss == 0 ? 0 : s->options->C * loss);
}

kb_status kb_judge_dual(kb_dual *s)
{
    size_t n = s->Z.rows, d = s->Z.cols;
    double curvature = 0; /* βᵀKβ */
    if (s->gram.gamma > 0) {
        if (!renew_gaussian_gradient(s))
            return KB_NO_MEMORY;
        for (size_t i = 0; i < n; i++)
            curvature += s->beta[i] * (s->y[i] - s->g[i]);
        s->squared_norm = curvature = kb_larger(0, curvature);
    } else {
        kb_linear_gradient(s);
        kb_matvec_transposed(kb_const(s->Z), s->beta, s->work);
        curvature = kb_dot(d, s->work, s->work);
        s->squared_norm = kb_dot(d, s->w, s->w);
    }
    s->b = kb_find_intercept(s);
    double sum = 0, imbalance = 0, least = 1;
    for (size_t i = 0; i < n; i++) {
        sum += fabs(s->beta[i]);
        imbalance += s->beta[i];
        if (fabs(s->beta[i]) < s->options->C)
            least = kb_smaller(fit_of(s, i), least);
    }
    s->dual = sum - curvature / 2;
    s->primal = primal_value(s, 1);
    if (least > 0)
        s->primal = kb_smaller(primal_value(s, least), s->primal);
    bool holds = fabs(imbalance) <= 1e-10 * sum &&
                 fabs(s->primal - s->dual) <= s->options->tolerance * s->dual;
    return holds ? KB_OK : KB_INACCURATE;
}

static void start_from_zero(kb_dual *s)
{
    memset(s->beta, 0, s->Z.rows * sizeof(double));
    memset(s->w, 0, s->Z.cols * sizeof(double));
    memcpy(s->g, s->y, s->Z.rows * sizeof(double));
    s->iterations = 0;
}

kb_status kb_solve_dual(kb_dual *s, kb_svm_method *method)
{
    s->largest = s->gram.gamma > 0 ? 1 : 0;
    for (size_t i = 0; s->gram.gamma == 0 && i < s->Z.rows; i++)
        s->largest =
            kb_larger(s->largest, kb_dot(s->Z.cols, &KB_AT(s->Z, i, 0), &KB_AT(s->Z, i, 0)));
    *method = s->options->method;
    if (*method == KB_SVM_QP || (*method == KB_SVM_AUTOMATIC && s->Z.rows <= KB_SVM_SMALL)) {
        *method = KB_SVM_QP;
        start_from_zero(s);
        kb_status status = kb_solve_whole_dual(s);
        if (status != KB_INACCURATE)
            return status;
    }
    *method = KB_SVM_DECOMPOSITION;
    start_from_zero(s);
    return kb_decompose(s);
}
