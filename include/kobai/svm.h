/* Support vector machines. Two classes, with y = −1 and y = +1, are parted by f(x) = 0, where
 *
 *     f(x) = Σᵢ αᵢ yᵢ K(xᵢ, x) + b,      which is wᵀx + b for the linear kernel.
 *
 * The primal problem and its dual, which is the one that is solved, are
 *
 *     minimise  ½|w|² + C Σᵢ max(0, 1 − yᵢ f(xᵢ))
 *     maximise  Σᵢ αᵢ − ½ Σᵢ Σⱼ αᵢ αⱼ yᵢ yⱼ K(xᵢ, xⱼ)   with  0 ≤ αᵢ ≤ C  and  Σᵢ αᵢ yᵢ = 0.
 *
 * More classes get a machine for each pair, and the machines vote. */
#ifndef KOBAI_SVM_H
#define KOBAI_SVM_H

#include <kobai/matrix.h>
#include <kobai/trace.h>

KB_BEGIN_PUBLIC

enum {
    KB_SVM_MAX_CLASSES = 256,
    KB_SVM_SMALL = 20,         /* rows of a pair, up to which the default is the QP solver */
    KB_SVM_MAX_QP_ROWS = 1000, /* up to which it can be asked for */
};

typedef struct kb_svm_problem {
    kb_const_matrix X;    /* n × d */
    const size_t *labels; /* n classes, counted from 0; of two, the later has y = +1 */
    size_t class_count;
    const char *const *class_names; /* for messages and printing, or NULL */
} kb_svm_problem;

typedef enum kb_svm_kernel {
    KB_SVM_LINEAR,        /* xᵀz */
    KB_SVM_GAUSSIAN,      /* exp(−γ |x − z|²) */
    KB_SVM_GAUSSIAN_AUTO, /* the same, with γ = 1 / the sum of the columns' variances */
} kb_svm_kernel;

typedef enum kb_svm_method {
    KB_SVM_AUTOMATIC,
    /* active_set.h on the whole dual. Decomposition takes over if that proves no optimum. */
    KB_SVM_QP,
    /* A few multipliers at a time, so that only their block of the kernel matrix is stored. */
    KB_SVM_DECOMPOSITION,
} kb_svm_method;

typedef struct kb_svm_options {
    double C;             /* positive; INFINITY is the hard margin (1) */
    kb_svm_kernel kernel; /* KB_SVM_LINEAR */
    double gamma;         /* of KB_SVM_GAUSSIAN (1) */
    bool standardize;     /* measure each column in its standard deviations (false) */
    kb_svm_method method; /* KB_SVM_AUTOMATIC */
    double tolerance;     /* of the duality gap over the dual value (1e-6) */
    /* The most multipliers that decomposition changes at once, from 2. Their block takes up to 16
     * bytes times the square of this (2048). */
    size_t working_set;
    size_t max_iterations; /* working sets, or changes of the active set, for a machine (100000) */

    /* Each machine's records count from 0. With more than two classes they begin with "machine".
     * The QP solver's have "change", "alpha" and "dual". Decomposition's have "changed" (how many
     * multipliers), "support" (how many are positive), "dual" and "violation" (of the KKT
     * conditions, in units of f), and "alpha" for up to KB_SVM_SMALL rows. "alpha" has an entry for
     * each row of the two classes. */
    kb_trace trace;
} kb_svm_options;

kb_svm_options kb_svm_defaults(void);

/* The machine for two classes. With `standardize`, w and b are for the columns as they were given,
 * and the margin and the objectives for the standardised ones. */
typedef struct kb_svm_machine {
    kb_status status;
    size_t negative, positive; /* the classes */
    kb_svm_method method;      /* the one that gave the answer */
    size_t iterations;

    const double *w; /* d; NULL for a Gaussian kernel */
    double b;
    double margin; /* 1/|w|: from f = 0 to f = ±1 */

    size_t support_count;
    const size_t *support; /* the rows of X, counted from 0, whose α is positive */
    const double *alpha;   /* for each of those rows */
    const double *fits;    /* and its y f(x): 1 on the margin, and negative on the wrong side */

    /* The evidence, from f computed anew at every row. The optimum lies between the two values. The
     * primal one is that of f, or if it is less, of f stretched until no row with α < C is inside
     * the margin. */
    double primal, dual, duality_gap;

    /* With KB_INFEASIBLE, α adds up to 1 in each class, and the two weighted means of the support
     * vectors are both this point, to 1e-9 of the columns' spread. There is no f: w is NULL and the
     * other numbers are NaN. Otherwise the point is NULL. */
    const double *common_point;
} kb_svm_machine;

typedef struct kb_svm_result {
    kb_status status; /* KB_INFEASIBLE if any machine's is; else the first that is not KB_OK */
    char message[KB_MESSAGE_SIZE];
    double gamma; /* as it was used; NaN for the linear kernel */

    size_t
        machine_count; /* for classes (0, 1), (0, 2), ..., (1, 2), ...; an empty class has none */
    const kb_svm_machine *machines;
    size_t support_count;
    const size_t *support; /* the rows that any machine rests on, ascending */

    void *store; /* private */
} kb_svm_result;

/* Free the result, whatever the status. It keeps no pointer into the problem. */
kb_status kb_svm(const kb_svm_problem *problem, const kb_svm_options *options,
                 kb_svm_result *result);
void kb_svm_result_free(kb_svm_result *result);

/* For each row of X, the class with the most votes, the first of them in a tie, and in `decisions`
 * each machine's f, row after row. Either output may be NULL. A machine votes for its positive
 * class if f > 0. */
kb_status kb_svm_predict(const kb_svm_result *trained, kb_const_matrix X, size_t *labels,
                         double *decisions, kb_error *error);

KB_END_PUBLIC
#endif
