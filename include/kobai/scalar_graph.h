/* Computational graphs on single numbers: back-propagation as it is first drawn on paper.
 *
 *     kb_scalar_graph *graph = kb_scalar_graph_new();
 *     kb_scalar price = kb_scalar_input(graph, "price", 100);
 *     kb_scalar total = kb_scalar_mul(price, kb_scalar_input(graph, "count", 2));
 *     kb_scalar_backward(total, &error);
 *     double slope = kb_scalar_gradient(price);
 *
 * A node has its value as soon as it is made. After a failure the calls that make nodes do nothing,
 * and kb_scalar_backward reports it. For the graph of a typed formula, see the steps of kb_diff. */
#ifndef KOBAI_SCALAR_GRAPH_H
#define KOBAI_SCALAR_GRAPH_H

#include <kobai/status.h>

KB_BEGIN_PUBLIC

typedef struct kb_scalar_graph kb_scalar_graph;

kb_scalar_graph *kb_scalar_graph_new(void); /* NULL without memory, which may be passed on */
void kb_scalar_graph_free(kb_scalar_graph *graph);

/* A node of a graph. It may be an operand of any number of others. */
typedef struct kb_scalar {
    kb_scalar_graph *graph;
    size_t index;
} kb_scalar;

/* The name is copied. A constant is an input whose name is NULL. */
kb_scalar kb_scalar_input(kb_scalar_graph *graph, const char *name, double value);

kb_scalar kb_scalar_add(kb_scalar a, kb_scalar b);
kb_scalar kb_scalar_sub(kb_scalar a, kb_scalar b);
kb_scalar kb_scalar_mul(kb_scalar a, kb_scalar b);
kb_scalar kb_scalar_div(kb_scalar a, kb_scalar b);
kb_scalar kb_scalar_neg(kb_scalar a);
kb_scalar kb_scalar_square(kb_scalar a);
kb_scalar kb_scalar_sqrt(kb_scalar a);
kb_scalar kb_scalar_exp(kb_scalar a);
kb_scalar kb_scalar_log(kb_scalar a);
kb_scalar kb_scalar_tanh(kb_scalar a);
kb_scalar kb_scalar_sigmoid(kb_scalar a);
kb_scalar kb_scalar_relu(kb_scalar a); /* its slope at 0 is 0 */

/* An operation of your own, from its value and its derivative by a. The name is copied. */
kb_scalar kb_scalar_function(const char *name, kb_scalar a, double value, double slope);

/* Gives every node its gradient ∂output/∂node. A value that is not finite is KB_BAD_INPUT, and such
 * a gradient is KB_SINGULAR. */
kb_status kb_scalar_backward(kb_scalar output, kb_error *error);

/* NaN after a failure; the gradient also before kb_scalar_backward. */
double kb_scalar_value(kb_scalar a);
double kb_scalar_gradient(kb_scalar a);

typedef struct kb_scalar_node {
    const char *name;   /* an input's (NULL for a constant), or an operation's: "+", "*", "exp" */
    size_t arity;       /* 0, 1 or 2 */
    size_t operands[2]; /* the indices of earlier nodes */
    double slopes[2];   /* the derivatives of this node by them */
    double value, gradient;
} kb_scalar_node;

/* All the nodes, in the order of their making. They last until another is made. */
const kb_scalar_node *kb_scalar_graph_nodes(const kb_scalar_graph *graph, size_t *count);

KB_END_PUBLIC
#endif
