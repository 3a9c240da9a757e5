/* Printing a search of a box, and a Gaussian process. */
#ifndef KOBAI_PRINT_TUNE_H
#define KOBAI_PRINT_TUNE_H

#include <kobai/gaussian_process.h>
#include <kobai/print.h>
#include <kobai/tune.h>

KB_BEGIN_PUBLIC

/* `objective` says what the values are, such as "validation accuracy", or is NULL. In JSON a row of
 * `trials` has the `parameters` in order, and then the value. */
kb_status kb_print_tune(FILE *stream, const kb_tune_problem *problem, const char *objective,
                        const kb_tune_result *result, const kb_print_options *options);

/* With the predictions at the rows of `at`, of which there may be none. The options' names are
 * those of the columns, and `target` is that of y, or NULL. */
kb_status kb_print_gp(FILE *stream, const kb_gp_result *result, const char *target,
                      kb_const_matrix at, const kb_print_options *options);

KB_END_PUBLIC
#endif
