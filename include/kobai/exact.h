/* Linear algebra as it is done by hand: in fractions, one row operation at a time.
 *
 *     kb_exact_result result;
 *     if (kb_exact_determinant(A, NULL, &result) == KB_OK)
 *         puts(result.answer.texts[0]);
 *     kb_exact_result_free(&result);
 *
 * Each entry of the input stands for the number that was typed: 0.1 is 1/10, and 1.0 / 3 is 1/3.
 * That recovers decimals of up to 15 digits, and quotients p/q with pq up to about 1e11. Any other
 * double is taken as its shortest decimal.
 *
 * A matrix with more than KB_EXACT_LIMIT rows or columns, or whose fractions could grow to many
 * thousands of digits, is refused with KB_TOO_LARGE before it is reduced.
 */
#ifndef KOBAI_EXACT_H
#define KOBAI_EXACT_H

#include <kobai/matrix.h>
#include <kobai/trace.h>

KB_BEGIN_PUBLIC

enum {
    KB_EXACT_LIMIT = 64,
    KB_BY_HAND_LIMIT = 20, /* rows and columns, for steps */
};

/* Entry (i, j) is at i * cols + j in both arrays. They are NULL in a matrix that is absent. */
typedef struct kb_exact_matrix {
    size_t rows, cols;
    const char **texts; /* such as "-18/5" or "3" */
    double *numbers;    /* the nearest doubles, which are infinite past the range of a double */
} kb_exact_matrix;

typedef enum kb_pivot_rule {
    KB_PIVOT_FIRST,   /* exchange rows only to avoid a zero */
    KB_PIVOT_LARGEST, /* partial pivoting, which floating point needs */
} kb_pivot_rule;

typedef struct kb_exact_options {
    kb_pivot_rule pivot; /* KB_PIVOT_FIRST */
    /* Each step has its `operation`, such as "R2 ← R2 − 3 R1", and the `matrix` after it: in
     * fractions, or in real numbers if an entry would take more than 24 characters. */
    kb_trace trace;
} kb_exact_options;

kb_exact_options kb_exact_defaults(void);

/* Release it with kb_exact_result_free, whatever the status. */
typedef struct kb_exact_result {
    kb_status status;
    char message[KB_MESSAGE_SIZE];
    kb_exact_matrix matrix, right; /* A and b as they were understood */
    kb_exact_matrix answer;        /* as each function says */
    size_t rank;                   /* this and the next three describe the elimination on A */
    size_t exchanges;
    size_t pivot_columns[KB_EXACT_LIMIT]; /* `rank` of them, from 0 */
    size_t row_order[KB_EXACT_LIMIT];     /* row i came from row row_order[i] of A */
    kb_exact_matrix pivots, lower, null_space, particular, squared_residual; /* where named below */
} kb_exact_result;

void kb_exact_result_free(kb_exact_result *result);

/* Whether A is within KB_BY_HAND_LIMIT, and all its entries look typed rather than computed: they
 * are recovered as above, and are 0 or between 1e-30 and 1e30 in size. Its fractions must also be
 * sure to stay below about 450 digits. */
bool kb_exact_suits(kb_const_matrix A);

/* The reduced row echelon form. The rows of `null_space` are a basis with one free unknown at 1.
 * `squared_residual` is |A − CR|², for A's pivot columns C and the rows R that are not zero. */
kb_status kb_exact_reduce(kb_const_matrix A, const kb_exact_options *options,
                          kb_exact_result *result);

/* PA = LU. With k = min(m, n), the answer is U (k × n), in row echelon form, and `lower` is L
 * (m × k). `squared_residual` is |PA − LU|². */
kb_status kb_exact_lu(kb_const_matrix A, const kb_exact_options *options, kb_exact_result *result);

/* The determinant (1 × 1): the product of `pivots`, with a change of sign for each exchange. */
kb_status kb_exact_determinant(kb_const_matrix A, const kb_exact_options *options,
                               kb_exact_result *result);

/* The inverse, by reducing [A | I], or KB_SINGULAR. `squared_residual` is |AX − I|². */
kb_status kb_exact_inverse(kb_const_matrix A, const kb_exact_options *options,
                           kb_exact_result *result);

/* The shortest x (n × 1) that makes |Ax − b| least, for any m × n matrix and m numbers b. It solves
 * Ax = b if `squared_residual` is 0. `particular` is the one whose free unknowns are 0, and all the
 * others differ from it by a combination of the rows of `null_space`. */
kb_status kb_exact_solve(kb_const_matrix A, const double *b, const kb_exact_options *options,
                         kb_exact_result *result);

/* The same for each column of B, of which there may be KB_BY_HAND_LIMIT. */
kb_status kb_exact_solve_columns(kb_const_matrix A, kb_const_matrix B,
                                 const kb_exact_options *options, kb_exact_result *result);

/* The pseudo-inverse (n × m): the same with I in place of b. */
kb_status kb_exact_pseudo_inverse(kb_const_matrix A, const kb_exact_options *options,
                                  kb_exact_result *result);

/* The n + 1 coefficients of det(λI − A) as one row, from the 1 of λⁿ down to the constant. */
kb_status kb_exact_characteristic(kb_const_matrix A, kb_exact_result *result);

KB_END_PUBLIC
#endif
