/* Each operation notes its value and its slopes on the way forward. The way back is then the chain
 * rule alone: a node hands its gradient, times the slope, to each operand, where the shares add. */
#include <kobai/scalar_graph.h>

#include "core/fail.h"
#include "core/memory.h"

#include <math.h>

struct kb_scalar_graph {
    kb_scalar_node *nodes;
    char **names; /* the copies to which the nodes point */
    size_t count, capacity, name_capacity;
    kb_status status; /* of the first failure */
    kb_error error;
};

kb_scalar_graph *kb_scalar_graph_new(void)
{
    return kb_alloc_zeroed(1, sizeof(kb_scalar_graph));
}

void kb_scalar_graph_free(kb_scalar_graph *graph)
{
    if (!graph)
        return;
    for (size_t i = 0; i < graph->count; i++)
        kb_free(graph->names[i]);
    kb_free(graph->names);
    kb_free(graph->nodes);
    kb_free(graph);
}

static bool is_sound(const kb_scalar_graph *graph)
{
    return graph && graph->status == KB_OK;
}

static kb_scalar append(kb_scalar_graph *graph, kb_scalar_node node)
{
    if (!is_sound(graph))
        return (kb_scalar){graph, 0};
    const char *name = node.name;
    char *copy = NULL;
    if (!isfinite(node.value))
        graph->status =
            kb_fail(graph->error.message, KB_BAD_INPUT, "node %zu (%s) has no finite value",
                    graph->count + 1, name ? name : "a constant");
    else if (!KB_RESERVE(graph->nodes, graph->capacity, graph->count + 1) ||
             !KB_RESERVE(graph->names, graph->name_capacity, graph->count + 1) ||
             (name && !(copy = kb_copy_string(name))))
        graph->status = kb_no_memory(graph->error.message);
    if (graph->status != KB_OK)
        return (kb_scalar){graph, 0};
    node.name = graph->names[graph->count] = copy;
    node.gradient = NAN;
    graph->nodes[graph->count] = node;
    return (kb_scalar){graph, graph->count++};
}

kb_scalar kb_scalar_input(kb_scalar_graph *graph, const char *name, double value)
{
    return append(graph, (kb_scalar_node){.name = name, .value = value});
}

kb_scalar kb_scalar_function(const char *name, kb_scalar a, double value, double slope)
{
    return append(a.graph, (kb_scalar_node){name ? name : "f", 1, {a.index}, {slope}, value, 0});
}

static kb_scalar binary(const char *name, kb_scalar a, kb_scalar b, double value, double by_a,
                        double by_b)
{
    if (is_sound(a.graph) && a.graph != b.graph)
        a.graph->status = kb_fail(a.graph->error.message, KB_BAD_INPUT,
                                  "the operands of %s belong to different graphs", name);
    return append(a.graph, (kb_scalar_node){name, 2, {a.index, b.index}, {by_a, by_b}, value, 0});
}

kb_scalar kb_scalar_add(kb_scalar a, kb_scalar b)
{
    return binary("+", a, b, kb_scalar_value(a) + kb_scalar_value(b), 1, 1);
}

kb_scalar kb_scalar_sub(kb_scalar a, kb_scalar b)
{
    return binary("-", a, b, kb_scalar_value(a) - kb_scalar_value(b), 1, -1);
}

kb_scalar kb_scalar_mul(kb_scalar a, kb_scalar b)
{
    double x = kb_scalar_value(a), y = kb_scalar_value(b);
    return binary("*", a, b, x * y, y, x);
}

kb_scalar kb_scalar_div(kb_scalar a, kb_scalar b)
{
    double x = kb_scalar_value(a), y = kb_scalar_value(b);
    return binary("/", a, b, x / y, 1 / y, -(x / y) / y);
}

kb_scalar kb_scalar_neg(kb_scalar a)
{
    return kb_scalar_function("-", a, -kb_scalar_value(a), -1);
}

kb_scalar kb_scalar_square(kb_scalar a)
{
    double x = kb_scalar_value(a);
    return kb_scalar_function("square", a, x * x, 2 * x);
}

kb_scalar kb_scalar_sqrt(kb_scalar a)
{
    double y = sqrt(kb_scalar_value(a));
    return kb_scalar_function("sqrt", a, y, 0.5 / y);
}

kb_scalar kb_scalar_exp(kb_scalar a)
{
    double y = exp(kb_scalar_value(a));
    return kb_scalar_function("exp", a, y, y);
}

kb_scalar kb_scalar_log(kb_scalar a)
{
    double x = kb_scalar_value(a);
    return kb_scalar_function("log", a, log(x), 1 / x);
}

kb_scalar kb_scalar_tanh(kb_scalar a)
{
    double x = kb_scalar_value(a), sech = 1 / cosh(x); /* 1 − y² would cancel in the tails */
    return kb_scalar_function("tanh", a, tanh(x), sech * sech);
}

kb_scalar kb_scalar_sigmoid(kb_scalar a)
{
    double x = kb_scalar_value(a), y = 1 / (1 + exp(-x));
    return kb_scalar_function("sigmoid", a, y, y / (1 + exp(x))); /* y (1 − y) */
}

kb_scalar kb_scalar_relu(kb_scalar a)
{
    double x = kb_scalar_value(a);
    return kb_scalar_function("relu", a, x > 0 ? x : 0, x > 0);
}

kb_status kb_scalar_backward(kb_scalar output, kb_error *error)
{
    kb_scalar_graph *graph = output.graph;
    if (!graph)
        return kb_no_memory(KB_MESSAGE_OF(error));
    if (graph->status != KB_OK)
        return kb_fail(KB_MESSAGE_OF(error), graph->status, "%s", graph->error.message);
    kb_scalar_node *nodes = graph->nodes;
    for (size_t i = 0; i < graph->count; i++)
        nodes[i].gradient = i == output.index;
    for (size_t i = output.index + 1; i-- > 0;)
        for (size_t k = 0; k < nodes[i].arity && nodes[i].gradient != 0; k++)
            nodes[nodes[i].operands[k]].gradient += nodes[i].gradient * nodes[i].slopes[k];
    for (size_t i = output.index + 1; i-- > 0;)
        if (!isfinite(nodes[i].gradient))
            return kb_fail(KB_MESSAGE_OF(error), KB_SINGULAR,
                           "the derivative by node %zu is not finite", i + 1);
    return KB_OK;
}

double kb_scalar_value(kb_scalar a)
{
    return is_sound(a.graph) ? a.graph->nodes[a.index].value : NAN;
}

double kb_scalar_gradient(kb_scalar a)
{
    return is_sound(a.graph) ? a.graph->nodes[a.index].gradient : NAN;
}

const kb_scalar_node *kb_scalar_graph_nodes(const kb_scalar_graph *graph, size_t *count)
{
    *count = graph ? graph->count : 0;
    return graph ? graph->nodes : NULL;
}
