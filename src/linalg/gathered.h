/* The product for networks, in either precision: see core/precision.h.
 *
 * Its first factor is gathered from wherever its entries lie, so one routine multiplies a matrix,
 * its transpose, or the overlapping patches of an image, and none of them is copied. It reads whole
 * vectors, so a vector's worth of memory must be readable behind B, the bias and C. */
#ifndef KB_LINALG_GATHERED_H
#define KB_LINALG_GATHERED_H

#include "core/simd_real.h"

/* Place i is table[i], or without a table i · step. */
typedef struct kb_places {
    const ptrdiff_t *table;
    size_t step;
} kb_places;

static inline kb_places kb_every(size_t step)
{
    return (kb_places){NULL, step};
}

static inline kb_places kb_listed(const ptrdiff_t *table)
{
    return (kb_places){table, 0};
}

/* C(i, j) = Σₖ A(i, k) B(k, j), where
 *
 *     A(i, k) = A[A_rows(i) + A_depth(k)],   B(k, j) = B[k · B_step + j],
 *     C(i, j) = C[C_rows(i) + j]. */
typedef struct kb_gathered {
    size_t rows, cols, depth;
    const real *A;
    kb_places A_rows, A_depth;
    const real *B;
    size_t B_step;
    real *C;
    kb_places C_rows;
    const real *bias; /* is added to each row, unless NULL */
    bool adds;        /* to C, whose rows may then overlap */
    bool rectifies;   /* the result becomes max(0, result) */
} kb_gathered;

typedef struct kb_gathered_kernels {
    void (*multiply)(const kb_gathered *product);
    /* T = Aᵀ for a rows × cols A, with the rows of each so many numbers apart. */
    void (*transpose)(size_t rows, size_t cols, const real *A, size_t A_step, real *T,
                      size_t T_step);
} kb_gathered_kernels;
KB_DECLARE_REAL_KERNELS(kb_gathered_kernels, kb_gathered);

/* The same product, which skips the zeros of A if there are enough of them. It takes no tables, one
 * of A's steps is 1, a vector must be readable behind A too, and it has no bias if it adds. */
typedef struct kb_skipping_kernels {
    void (*multiply)(const kb_gathered *product);
} kb_skipping_kernels;
KB_DECLARE_REAL_KERNELS(kb_skipping_kernels, kb_skipping);

#define kb_multiply_skipping KB_REAL_TABLE(kb_skipping).multiply
#define kb_multiply_gathered KB_REAL_TABLE(kb_gathered).multiply
#define kb_transpose_reals KB_REAL_TABLE(kb_gathered).transpose

#endif
