/* Printing derivatives. See print.h for the options and the statuses. */
#ifndef KOBAI_PRINT_DIFF_H
#define KOBAI_PRINT_DIFF_H

#include <kobai/diff.h>
#include <kobai/print.h>

KB_BEGIN_PUBLIC

/* The arguments are those of kb_diff. The variables' names are the formula's. */
kb_status kb_print_diff(FILE *stream, const kb_formula *formula, const double *x,
                        const kb_diff_result *result, const kb_print_options *options);

/* The Jacobian of `count` formulas in the same variables, from kb_diff of each at the same x. */
kb_status kb_print_jacobian(FILE *stream, kb_formula *const *formulas, size_t count,
                            const double *x, const kb_diff_result *results,
                            const kb_print_options *options);

KB_END_PUBLIC
#endif
