/* Printing linear systems, inverses, determinants and factorisations.
 *
 * `exact` is the same problem done by exact.h, or NULL. Its fractions are shown, and are in JSON
 * under "exact"; its answer takes the place of the rounded one if the two agree on the rank. */
#ifndef KOBAI_PRINT_SYSTEMS_H
#define KOBAI_PRINT_SYSTEMS_H

#include <kobai/exact.h>
#include <kobai/factors.h>
#include <kobai/print.h>
#include <kobai/solve.h>
#include <kobai/sparse_solve.h>
#include <kobai/svd.h>

KB_BEGIN_PUBLIC

kb_status kb_print_solution(FILE *stream, kb_const_matrix A, const double *b, const double *x,
                            const kb_solve_result *result, const kb_exact_result *exact,
                            const kb_print_options *options);
kb_status kb_print_solution_columns(FILE *stream, kb_const_matrix A, kb_const_matrix B,
                                    kb_const_matrix X, const kb_solve_result *result,
                                    const kb_exact_result *exact, const kb_print_options *options);
kb_status kb_print_sparse_solution(FILE *stream, const kb_sparse *A, const double *b,
                                   const double *x, const kb_sparse_result *result,
                                   const kb_print_options *options);
kb_status kb_print_inverse(FILE *stream, kb_const_matrix A, kb_const_matrix X,
                           const kb_solve_result *result, const kb_exact_result *exact,
                           const kb_print_options *options);
kb_status kb_print_pseudo_inverse(FILE *stream, kb_const_matrix A, kb_const_matrix X,
                                  const kb_solve_result *result, const kb_exact_result *exact,
                                  const kb_print_options *options);

/* With `exact`, `result` is not used and may be NULL. */
kb_status kb_print_determinant(FILE *stream, kb_const_matrix A, const kb_determinant_result *result,
                               const kb_exact_result *exact, const kb_print_options *options);

/* The results of kb_exact_reduce and kb_exact_lu. */
kb_status kb_print_reduced(FILE *stream, const kb_exact_result *exact,
                           const kb_print_options *options);
kb_status kb_print_exact_lu(FILE *stream, const kb_exact_result *exact,
                            const kb_print_options *options);

kb_status kb_print_factors(FILE *stream, kb_const_matrix A, const kb_factors *factors,
                           const kb_print_options *options);

/* The null space is left out if it has no data. */
kb_status kb_print_svd(FILE *stream, kb_const_matrix A, const kb_svd *svd, bool with_vectors,
                       kb_const_matrix null_space, const kb_print_options *options);

KB_END_PUBLIC
#endif
