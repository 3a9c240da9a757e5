/* Making a network, adding nodes to it, and looking at them. */
#include "nn/graph/graph.h"

#include <kobai/learner.h>

#include "core/fail.h"
#include "core/memory.h"
#include "nn/engine/plan.h"

#include <math.h>

kb_net *kb_net_new(kb_precision precision, uint32_t seed)
{
    kb_net *net = kb_alloc_zeroed(1, sizeof *net);
    if (net) {
        net->precision = precision == KB_DOUBLE ? KB_DOUBLE : KB_FLOAT;
        net->seed = seed;
    }
    return net;
}

void kb_net_free(kb_net *net)
{
    if (!net)
        return;
    for (size_t i = 0; i < net->node_count; i++) {
        kb_plan_free(net->nodes[i].prediction);
        for (size_t part = 0; part < KB_LENGTH(net->nodes[i].copies); part++)
            kb_free(net->nodes[i].copies[part]);
    }
    kb_plan_free(net->inspection);
    kb_free(net->block);
    kb_free(net->nodes);
    kb_free(net);
}

kb_status kb_net_status(const kb_net *net, kb_error *error)
{
    if (!net)
        return kb_no_memory(KB_MESSAGE_OF(error));
    return net->status == KB_OK ? KB_OK
                                : kb_fail(KB_MESSAGE_OF(error), net->status, "%s", net->message);
}

kb_vertex *kb_vertex_of(kb_net_node node)
{
    return node.net && node.index < node.net->node_count ? &node.net->nodes[node.index] : NULL;
}

kb_status kb_check_node(kb_net_node node, char *message)
{
    if (!node.net)
        return kb_no_memory(message);
    if (node.index < node.net->node_count)
        return KB_OK;
    if (node.net->status != KB_OK)
        return kb_fail(message, node.net->status, "%s", node.net->message);
    return kb_fail(message, KB_BAD_INPUT, "the network has no such node");
}

kb_net_node kb_refuse_layer(kb_net *net, kb_status status, const char *cause)
{
    if (net && net->status == KB_OK)
        net->status = kb_fail(net->message, status, "%s", cause);
    return (kb_net_node){net, KB_NO_NODE};
}

/* Puts a block behind the parameters so far, unless another node owns it. */
static void place(kb_parameter_block *block, size_t node, size_t *parameter_count)
{
    if (block->owner != node)
        return;
    block->start = *parameter_count;
    *parameter_count = kb_plus(*parameter_count, kb_times(block->rows, block->cols));
}

static kb_status add_node(kb_net *net, kb_layer layer, char *message)
{
    size_t index = net->node_count, parameter_count = net->parameter_count;
    if (index == KB_NET_MOST_NODES)
        return kb_fail(message, KB_TOO_LARGE, "a network has at most %d nodes", KB_NET_MOST_NODES);
    if (layer.kind == KB_LAYER_INPUT && net->input_count == KB_NET_MOST_INPUTS)
        return kb_fail(message, KB_TOO_LARGE, "a network has at most %d inputs; slice a wider one",
                       KB_NET_MOST_INPUTS);
    kb_vertex vertex = {.layer = layer,
                        .weights.owner = index,
                        .biases.owner = index,
                        .statistics = net->statistic_count,
                        .slot = net->input_count};
    KB_TRY(kb_shape_layer(net, &vertex, message));
    place(&vertex.weights, index, &parameter_count);
    place(&vertex.biases, index, &parameter_count);
    if (parameter_count > KB_NET_MOST_NUMBERS)
        return kb_fail(message, KB_TOO_LARGE, "a network has at most %d parameters",
                       KB_NET_MOST_NUMBERS);
    if (!KB_RESERVE(net->nodes, net->node_capacity, index + 1))
        return kb_no_memory(message);

    if (layer.kind == KB_LAYER_BATCH_NORM && vertex.weights.owner != index)
        vertex.statistics = net->nodes[vertex.weights.owner].statistics;
    else if (layer.kind == KB_LAYER_BATCH_NORM)
        net->statistic_count += 2 * vertex.shape.channels;
    net->input_count += layer.kind == KB_LAYER_INPUT;
    net->parameter_count = parameter_count;
    net->nodes[net->node_count++] = vertex;
    return KB_OK;
}

kb_net_node kb_net_layer(kb_net *net, kb_layer layer)
{
    if (!net)
        return (kb_net_node){NULL, KB_NO_NODE};
    char cause[KB_MESSAGE_SIZE], message[KB_MESSAGE_SIZE];
    kb_status status = add_node(net, layer, cause);
    if (status == KB_OK)
        return (kb_net_node){net, net->node_count - 1};
    const char *name = kb_layer_name(layer.kind);
    kb_set_message(message, "node %zu (%s): %s", net->node_count, name ? name : "unknown", cause);
    return kb_refuse_layer(net, status, status == KB_NO_MEMORY ? cause : message);
}

kb_precision kb_net_precision(const kb_net *net)
{
    return net ? net->precision : KB_FLOAT;
}

uint32_t kb_net_seed(const kb_net *net)
{
    return net ? net->seed : 0;
}

size_t kb_net_node_count(const kb_net *net)
{
    return net ? net->node_count : 0;
}

size_t kb_net_input_count(const kb_net *net)
{
    return net ? net->input_count : 0;
}

kb_net_node kb_net_node_at(kb_net *net, size_t index)
{
    return (kb_net_node){net, index < kb_net_node_count(net) ? index : KB_NO_NODE};
}

const kb_layer *kb_net_layer_of(kb_net_node node)
{
    const kb_vertex *vertex = kb_vertex_of(node);
    return vertex ? &vertex->layer : NULL;
}

kb_net_shape kb_net_shape_of(kb_net_node node)
{
    const kb_vertex *vertex = kb_vertex_of(node);
    return vertex ? vertex->shape : (kb_net_shape){0};
}

size_t kb_net_parameters_of(kb_net_node node)
{
    const kb_vertex *vertex = kb_vertex_of(node);
    if (!vertex)
        return 0;
    return (vertex->weights.owner == node.index ? kb_block_size(vertex->weights) : 0) +
           (vertex->biases.owner == node.index ? kb_block_size(vertex->biases) : 0);
}

void kb_net_freeze(kb_net_node node, bool frozen)
{
    kb_vertex *vertex = kb_vertex_of(node);
    if (vertex)
        vertex->frozen = frozen;
}

kb_status kb_net_set_weight_decay(kb_net *net, double lambda, kb_error *error)
{
    if (!net)
        return kb_no_memory(KB_MESSAGE_OF(error));
    if (!(lambda >= 0 && isfinite(lambda)))
        return kb_fail(KB_MESSAGE_OF(error), KB_BAD_INPUT,
                       "the weight decay is %g, but must be finite and at least 0", lambda);
    net->weight_decay = lambda;
    return KB_OK;
}
