/* The perceptron: a unit that outputs 1 if w·x + b > 0, and otherwise 0.
 * A unit is stored as n + 1 numbers: its weights, and then its bias b. */
#ifndef KOBAI_PERCEPTRON_H
#define KOBAI_PERCEPTRON_H

#include <kobai/matrix.h>
#include <kobai/trace.h>

KB_BEGIN_PUBLIC

/* w·x + b. Where the terms cancel but for rounding, as in 0.1 + 0.2 − 0.3, it is 0, as on paper. */
double kb_perceptron_sum(const double *unit, const double *x, size_t n);
bool kb_perceptron_fires(const double *unit, const double *x, size_t n);

typedef struct kb_perceptron_options {
    double rate;        /* η > 0 (1) */
    size_t max_epochs;  /* 1000 */
    bool stop_at_cycle; /* end as soon as the weights are seen to repeat (true) */
    kb_trace trace;     /* each sample: epoch, x, target, sum, output, and w and b after it */
} kb_perceptron_options;

kb_perceptron_options kb_perceptron_defaults(void);

typedef struct kb_perceptron_result {
    kb_status status;
    char message[KB_MESSAGE_SIZE];
    size_t epochs;
    size_t *mistakes; /* in each epoch */

    /* The evidence, for the final unit. */
    size_t misclassified;
    double margin; /* the least distance of a sample from the plane, negative on the wrong side */
} kb_perceptron_result;

/* The learning rule (w, b) += η (target − output) (x, 1), on the rows of X in their order, epoch
 * after epoch. `unit` holds the start, and targets are 0 or 1. KB_OK means that an epoch had no
 * mistake. KB_CYCLING means that the weights came back to earlier ones, which they never do if a
 * plane separates the classes. The other outcomes are KB_ITERATION_LIMIT, KB_DIVERGED (a sum
 * overflowed) and KB_STOPPED. Whatever the status, a result must be freed. */
kb_status kb_perceptron(kb_const_matrix X, const double *targets, double *unit,
                        const kb_perceptron_options *options, kb_perceptron_result *result);
void kb_perceptron_result_free(kb_perceptron_result *result);

enum {
    KB_GATES_MAX_INPUTS = 12
};

/* Layers of units on every input of zeros and ones. */
typedef struct kb_truth_table {
    size_t inputs;
    kb_const_matrix values; /* a row for each input, counting up in binary: it, then every unit */
} kb_truth_table;

/* Each layer has a unit in each row, and takes the outputs of the layer before it. */
kb_status kb_truth_table_new(const kb_const_matrix *layers, size_t count, kb_truth_table **table,
                             kb_error *error);
void kb_truth_table_free(kb_truth_table *table);

/* The outputs for 00, 01, 10 and 11 of "and", "nand", "or", "nor", "xor" or "xnor", in either
 * case. NULL for any other name. */
const double *kb_gate_outputs(const char *name);
/* The name, in capitals, of the gate that a column of the table is, or NULL. */
const char *kb_truth_table_gate(const kb_truth_table *table, size_t column);

KB_END_PUBLIC
#endif
