/* The vector work of support vector machines. */
#ifndef KB_STATS_SVM_KERNELS_H
#define KB_STATS_SVM_KERNELS_H

#include <kobai/matrix.h>

#include "core/dispatch.h"

enum {
    KB_SVM_TILE = 32 /* rows that meet the points at once */
};

/* The dual in a few of its variables, for their changes x:
 *
 *     maximise gᵀx − ½ xᵀKx   with  lower ≤ x ≤ upper  and  Σ x = 0.
 *
 * g is kept as the gradient at x. The arrays and the rows of K are padded to whole tiles. */
typedef struct kb_subproblem {
    kb_matrix K;
    double *x, *g, *lower, *upper, *diagonal;
    double *no_rise; /* ∞ where x is at its upper bound, and in the padding; otherwise 0 */
    double *no_fall; /* likewise for the lower bound */
} kb_subproblem;

/* The steepest way up, and the least gradient of a variable that can fall. */
typedef struct kb_extremes {
    size_t top;
    double highest, lowest;
} kb_extremes;

typedef struct kb_svm_kernels {
    /* Fills `tile` with the first of `count` rows, or of those that `picks` lists. If there are too
     * few, the last is repeated. */
    void (*pack)(const kb_const_matrix *rows, const size_t *picks, size_t count, double *tile);

    /* out[j stride + i] = K(pointⱼ, rowᵢ) for the whole tile. γ = 0 stands for the linear kernel.
     */
    void (*evaluate)(const double *tile, const kb_const_matrix *points, double gamma, double *out,
                     size_t stride);

    /* sums += Σⱼ cⱼ (row picks[j] of `values`), which are a tile wide. NULL picks each in turn. */
    void (*combine)(const double *values, const size_t *picks, const double *c, size_t count,
                    double *sums);

    /* g −= t (row i of K − row j), and the extremes after that. */
    kb_extremes (*step)(const kb_subproblem *p, size_t i, size_t j, double t);

    /* The variable whose fall, with the rise of variable i, gains most if no bound is met. No
     * curvature counts as less than `flat`. */
    size_t (*partner)(const kb_subproblem *p, size_t i, double flat);

    /* (x, y) becomes (c x + s y, c y − s x). */
    void (*rotate)(size_t n, double c, double s, double *x, double *y);
} kb_svm_kernels;
KB_DECLARE_KERNELS(kb_svm_kernels);

#define KB_SVM_KERNEL(name) KB_KERNELS(kb_svm_kernels)->name

#endif
