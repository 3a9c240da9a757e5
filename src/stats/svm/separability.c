/* Proofs that no hard margin exists. Each is a point in the convex hulls of both classes. A
 * Gaussian kernel separates any rows that differ, so for it only equal rows are such a proof. */
#include "stats/svm/dual.h"

#include "core/memory.h"
#include "core/order.h"
#include "core/vector.h"
#include "linalg/dense.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Of a column's largest distance from its mean: hulls that come so near are said to meet. */
static const double touching = 1e-9;

typedef struct chosen_rows {
    kb_const_matrix X;
    const size_t *rows;
} chosen_rows;

static int compare_rows(const chosen_rows *of, size_t i, size_t j)
{
    const double *a = &KB_AT(of->X, of->rows[i], 0), *b = &KB_AT(of->X, of->rows[j], 0);
    for (size_t c = 0; c < of->X.cols; c++)
        if (a[c] != b[c])
            return a[c] < b[c] ? -1 : 1;
    return 0;
}

static int by_entries(const void *first, const void *second, void *of)
{
    size_t i = *(const size_t *)first, j = *(const size_t *)second;
    int order = compare_rows(of, i, j);
    return order ? order : (i > j) - (i < j);
}

kb_status kb_check_no_twins(kb_dual *s, kb_const_matrix X, const size_t *rows)
{
    size_t n = s->Z.rows, *order = s->list;
    for (size_t i = 0; i < n; i++)
        order[i] = i;
    chosen_rows of = {X, rows};
    qsort_r(order, n, sizeof *order, by_entries, &of);
    for (size_t k = 1; k < n; k++) {
        size_t i = order[k - 1], j = order[k];
        if (s->y[i] != s->y[j] && compare_rows(&of, i, j) == 0) {
            memset(s->beta, 0, n * sizeof(double));
            s->beta[i] = s->y[i];
            s->beta[j] = s->y[j];
            return KB_INFEASIBLE;
        }
    }
    return KB_OK;
}

/* Moves each column of Z into [−1, 1], about its mean. */
static void equalize(kb_const_matrix from, kb_matrix Z)
{
    for (size_t c = 0; c < Z.cols; c++) {
        double first = KB_AT(from, 0, c), mean = 0, reach = 0;
        for (size_t i = 0; i < Z.rows; i++)
            mean += (KB_AT(from, i, c) - first) / (double)Z.rows;
        for (size_t i = 0; i < Z.rows; i++)
            reach = kb_larger(reach, fabs(KB_AT(Z, i, c) = KB_AT(from, i, c) - first - mean));
        for (size_t i = 0; reach > 0 && i < Z.rows; i++)
            KB_AT(Z, i, c) /= reach;
    }
}

/* Scales α to add up to 1 in each class. Zᵀβ then joins a point of one hull to one of the other. */
static bool hulls_meet(kb_dual *s)
{
    double sums[2] = {0};
    double negligible = 1e-11 * kb_max_abs(s->Z.rows, s->beta); /* it did not grow with the rest */
    for (size_t i = 0; i < s->Z.rows; i++) {
        s->beta[i] = fabs(s->beta[i]) > negligible ? s->beta[i] : 0;
        sums[s->y[i] > 0] += fabs(s->beta[i]);
    }
    for (size_t i = 0; i < s->Z.rows; i++)
        s->beta[i] /= sums[s->y[i] > 0];
    kb_matvec_transposed(kb_const(s->Z), s->beta, s->work);
    return sums[0] > 0 && sums[1] > 0 && kb_max_abs(s->Z.cols, s->work) <= touching;
}

/* Whether the classes can be separated does not depend on the units of the columns, but whether the
 * dual can show it does. So it is solved again with the columns alike in size. */
kb_status kb_check_hulls(kb_dual *s)
{
    size_t n = s->Z.rows, d = s->Z.cols;
    kb_svm_options options = kb_svm_defaults();
    options.C = INFINITY;
    options.method = KB_SVM_DECOMPOSITION;
    kb_dual even = *s;
    even.options = &options;
    void *block = KB_ALLOC_PARTS(KB_PART(even.Z.data, n * d), KB_PART(even.beta, n),
                                 KB_PART(even.g, n), KB_PART(even.w, d));
    if (!block)
        return KB_NO_MEMORY;
    equalize(kb_const(s->Z), even.Z);
    kb_svm_method method;
    kb_status status = kb_solve_dual(&even, &method);
    if (status != KB_NO_MEMORY)
        status = status != KB_OK && hulls_meet(&even) ? KB_INFEASIBLE : KB_INACCURATE;
    if (status == KB_INFEASIBLE)
        memcpy(s->beta, even.beta, n * sizeof(double));
    kb_free(block);
    return status;
}
