/* The calls to BLAS and LAPACK. They are column-major, so they see each of our matrices transposed,
 * and nothing is copied on the way. No size may be 0, and every entry must be finite. */
#ifndef KB_LINALG_LAPACK_H
#define KB_LINALG_LAPACK_H

#include <kobai/matrix.h>

#include <stdint.h>

/* Whether the sizes fit LAPACK's 32-bit integers, as every call here requires. */
static inline bool kb_lapack_takes(kb_const_matrix A)
{
    return A.rows <= INT32_MAX && A.cols <= INT32_MAX && A.stride <= INT32_MAX;
}

/* As kb_subtract_gram and kb_gemm. */
void kb_blas_subtract_gram(kb_const_matrix A, kb_matrix C);
void kb_blas_gemm(double alpha, kb_const_matrix A, bool transpose_A, kb_const_matrix B,
                  bool transpose_B, double beta, kb_matrix C);

/* Householder QR of the matrix whose columns are the rows of `columns`, in the layout of qr.c;
 * and, in place of its reflectors, the columns of Q. */
size_t kb_lapack_qr_work(size_t column_count);
void kb_lapack_qr(kb_matrix columns, double *tau, double *work);
void kb_lapack_form_q(kb_matrix columns, const double *tau, double *work);

/* Divide and conquer on the upper triangle of A, whose rows become the eigenvectors if they are
 * wanted. The workspace is counted in doubles, and is SIZE_MAX if LAPACK cannot index it. */
size_t kb_lapack_eigen_work(size_t n);
bool kb_lapack_eigen(kb_matrix A, bool want_vectors, double *values, double *work);

/* The same for the V.rows largest eigenvalues alone, which ascend. It destroys A, and `values` has
 * room for A.rows. */
size_t kb_lapack_largest_eigen_work(size_t n);
bool kb_lapack_largest_eigen(kb_matrix A, double *values, kb_matrix V, double *work);

/* A ← UAU⁻¹ for the diagonal U of powers of two that makes each row about as long as its column. */
void kb_lapack_balance(kb_matrix A, double *U);

/* The QR algorithm, without scaling, on the matrix whose columns are the rows of `columns`, which
 * it destroys. The unit eigenvectors become rows, packed as eigen/packed.h says. */
size_t kb_lapack_general_eigen_work(size_t n);
bool kb_lapack_general_eigen(kb_matrix columns, double *re, double *im, kb_matrix left,
                             kb_matrix right, double *work);

/* A = U Σ Vᵀ by divide and conquer, which destroys A. The vectors are skipped if U.data is NULL.
 * The workspace is counted as above. */
size_t kb_lapack_svd_work(size_t m, size_t n, bool want_vectors);
bool kb_lapack_svd(kb_matrix A, double *values, kb_matrix U, kb_matrix Vt, double *work);

#endif
