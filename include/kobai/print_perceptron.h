/* Printing a perceptron's learning, a truth table, and a computational graph on scalars. */
#ifndef KOBAI_PRINT_PERCEPTRON_H
#define KOBAI_PRINT_PERCEPTRON_H

#include <kobai/perceptron.h>
#include <kobai/print.h>
#include <kobai/scalar_graph.h>

KB_BEGIN_PUBLIC

/* `classes` names the targets 0 and 1, or is NULL. */
kb_status kb_print_perceptron(FILE *stream, kb_const_matrix X, const double *targets,
                              const char *const *classes, const double *unit,
                              const kb_perceptron_result *result, const kb_print_options *options);

/* The layers are those of which the table was made. If the options have steps, even none, each
 * unit's sums are shown too. */
kb_status kb_print_truth_table(FILE *stream, const kb_const_matrix *layers, size_t count,
                               const kb_truth_table *table, const kb_print_options *options);

/* A line for each node: its definition, its value, its slopes and its gradient. */
kb_status kb_print_scalar_graph(FILE *stream, const kb_scalar_graph *graph,
                                const kb_print_options *options);

KB_END_PUBLIC
#endif
