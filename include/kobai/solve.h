/* Linear systems in one call, with their evidence. To solve many with one matrix, keep one of the
 * factorisations of factor.h or svd.h. */
#ifndef KOBAI_SOLVE_H
#define KOBAI_SOLVE_H

#include <kobai/matrix.h>

KB_BEGIN_PUBLIC

typedef enum kb_solve_method {
    KB_SOLVE_DEFAULT,  /* LU if A is square, and otherwise QR */
    KB_SOLVE_LU,       /* A must be square */
    KB_SOLVE_CHOLESKY, /* A must be symmetric; KB_NOT_CONVEX unless it is positive definite */
    KB_SOLVE_QR,
    KB_SOLVE_SVD, /* x = A⁺b, where lost rank is no failure */
} kb_solve_method;

typedef struct kb_solve_options {
    kb_solve_method method; /* KB_SOLVE_DEFAULT */
    double tolerance;       /* as in kb_svd_options (0); any other value needs KB_SOLVE_SVD */
} kb_solve_options;

kb_solve_options kb_solve_defaults(void);

typedef struct kb_solve_result {
    kb_status status;
    char message[KB_MESSAGE_SIZE]; /* with KB_OK, a warning or nothing */
    kb_solve_method method;        /* that gave the answer */
    size_t rank;
    /* An estimate, after any scaling of rows and columns. The relative error of the data can grow
     * by this factor in the answer. */
    double condition;
    double residual; /* |Ax − b|; for an inverse, with b a vector that has no pattern */
    /* With s the length of |A||x| + |b|, or after an SVD σ₁|x| if that is more: the residual over s
     * or, for least squares, |Aᵀ(Ax − b)| / (|A| s). KB_OK needs it to be at most 30 N ε, where N
     * is the longer side, plus the tolerance. */
    double backward_error;
} kb_solve_result;

/* For an m × n matrix and m numbers b, the shortest x (n numbers) that makes |Ax − b| least: the
 * solution of Ax = b if there is just one. x is refined with residuals in twice the precision.
 *
 * If the rank is below min(m, n) to within rounding, or the method's answer fails its check, the
 * SVD takes over. It leaves out the directions that rounding has erased, so x is never noise, and
 * the message says so. For a square matrix, lost rank is KB_SINGULAR. */
kb_status kb_solve(kb_const_matrix A, const double *b, double *x, const kb_solve_options *options,
                   kb_solve_result *result);

/* The same for each column of B (m × k), with one factorisation. X is n × k and apart from A and B.
 * The residual and the backward error are the largest of any column. */
kb_status kb_solve_columns(kb_const_matrix A, kb_const_matrix B, kb_matrix X,
                           const kb_solve_options *options, kb_solve_result *result);

/* X = A⁻¹. If A is singular to within rounding, the status is KB_SINGULAR and X is all NaN. */
kb_status kb_inverse(kb_const_matrix A, kb_matrix X, kb_solve_result *result);

/* X = A⁺ (n × m). `tolerance` is as in kb_svd_options. */
kb_status kb_pseudo_inverse(kb_const_matrix A, double tolerance, kb_matrix X,
                            kb_solve_result *result);

typedef struct kb_determinant_result {
    kb_status status;
    char message[KB_MESSAGE_SIZE];
    double value;         /* infinite or 0 past the range of a double, where the next two hold it */
    int sign;             /* −1, 0 or 1 */
    double log_magnitude; /* log |det A| */
    double condition;     /* as above; the value's relative error is about ε times this */
} kb_determinant_result;

/* KB_SINGULAR if the value is not exactly 0, but may be nothing but rounding. */
kb_status kb_determinant(kb_const_matrix A, kb_determinant_result *result);

KB_END_PUBLIC
#endif
