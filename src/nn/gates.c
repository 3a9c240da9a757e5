/* Layers of perceptrons as logic gates. */
#include <kobai/perceptron.h>

#include "core/memory.h"
#include "linalg/checks.h"

#include <strings.h>

static const struct {
    const char *name;
    double outputs[4];
} gates[] = {
    {"AND", {0, 0, 0, 1}}, {"NAND", {1, 1, 1, 0}}, {"OR", {0, 1, 1, 1}},
    {"NOR", {1, 0, 0, 0}}, {"XOR", {0, 1, 1, 0}},  {"XNOR", {1, 0, 0, 1}},
};

const double *kb_gate_outputs(const char *name)
{
    for (size_t g = 0; g < KB_LENGTH(gates); g++)
        if (strcasecmp(name, gates[g].name) == 0)
            return gates[g].outputs;
    return NULL;
}

const char *kb_truth_table_gate(const kb_truth_table *table, size_t column)
{
    if (table->inputs != 2 || column >= table->values.cols)
        return NULL;
    for (size_t g = 0; g < KB_LENGTH(gates); g++) {
        size_t i = 0;
        while (i < 4 && KB_AT(table->values, i, column) == gates[g].outputs[i])
            i++;
        if (i == 4)
            return gates[g].name;
    }
    return NULL;
}

static kb_status check_layers(const kb_const_matrix *layers, size_t count, char *message)
{
    if (!layers || count == 0)
        return kb_fail(message, KB_BAD_INPUT, "there is no layer");
    for (size_t l = 0; l < count; l++) {
        KB_TRY(kb_check_view("a layer", layers[l], message));
        KB_TRY(kb_check_finite("a layer", layers[l], message));
        if (layers[l].rows == 0 || layers[l].cols < 2)
            return kb_fail(message, KB_BAD_INPUT,
                           "layer %zu needs a row for each unit, with its weights and its bias",
                           l + 1);
        if (l > 0 && layers[l].cols != layers[l - 1].rows + 1)
            return kb_fail(message, KB_BAD_INPUT,
                           "the rows of layer %zu have %zu numbers, but need %zu: a weight for "
                           "each unit of layer %zu, and a bias",
                           l + 1, layers[l].cols, layers[l - 1].rows + 1, l);
    }
    if (layers[0].cols - 1 > KB_GATES_MAX_INPUTS)
        return kb_fail(message, KB_TOO_LARGE, "a truth table takes at most %d inputs, not %zu",
                       KB_GATES_MAX_INPUTS, layers[0].cols - 1);
    return KB_OK;
}

kb_status kb_truth_table_new(const kb_const_matrix *layers, size_t count, kb_truth_table **table,
                             kb_error *error)
{
    *table = NULL;
    KB_TRY(check_layers(layers, count, KB_MESSAGE_OF(error)));
    size_t inputs = layers[0].cols - 1, rows = (size_t)1 << inputs, cols = inputs;
    for (size_t l = 0; l < count; l++)
        cols += layers[l].rows;
    *table = kb_alloc(1, kb_plus(sizeof **table, kb_times(rows * sizeof(double), cols)));
    if (!*table)
        return kb_no_memory(KB_MESSAGE_OF(error));
    double *next = (double *)(*table + 1);
    **table = (kb_truth_table){inputs, kb_view(next, rows, cols)};
    for (size_t i = 0; i < rows; i++) {
        for (size_t bit = inputs; bit-- > 0;)
            *next++ = (double)(i >> bit & 1);
        for (size_t l = 0; l < count; l++) {
            size_t n = layers[l].cols - 1;
            const double *x = next - n;
            for (size_t u = 0; u < layers[l].rows; u++)
                *next++ = kb_perceptron_fires(&KB_AT(layers[l], u, 0), x, n);
        }
    }
    return KB_OK;
}

void kb_truth_table_free(kb_truth_table *table)
{
    kb_free(table);
}
