/* One pass through a small network, as it is done on paper: given numbers go forward, a gradient
 * comes back, and every layer shows what it made of them.
 *
 *     kb_net_node y = kb_net_relu(kb_net_linear(kb_net_input(net, kb_flat_shape(2)), 2));
 *     kb_const_matrix numbers[] = {kb_view(X, 3, 2), kb_view(W, 2, 2)};
 *     kb_net_pass(y, numbers, 2, NULL, &result);
 *
 * On paper, vectors have one sample a row. An image is a matrix, and its channels, and then further
 * samples, stand one below another. So do the channels of a filter, and then further filters. */
#ifndef KOBAI_NET_PASS_H
#define KOBAI_NET_PASS_H

#include <kobai/backprop.h>
#include <kobai/trace.h>

KB_BEGIN_PUBLIC

typedef struct kb_net_pass_options {
    kb_net_mode mode; /* KB_TRAINING, which going backward needs */
    bool backward;    /* false */
    /* What goes backward is the gradient of the mean loss, with its weight decay, if the node comes
     * from a loss. Otherwise it is this ∂L/∂node, or without data that of the sum of the entries.
     */
    kb_const_matrix upstream;
    /* A step for each node, with its `layer` and `output`; and then back, with the `gradient`. */
    kb_trace trace;
} kb_net_pass_options;

kb_net_pass_options kb_net_pass_defaults(void);

typedef struct kb_net_pass_result {
    kb_status status;
    char message[KB_MESSAGE_SIZE];
    bool backward;
    double loss;        /* NaN unless the gradient of a loss went backward */
    kb_net_check check; /* the evidence, after going backward */
} kb_net_pass_result;

/* `numbers` has, in the order of the nodes, the samples of each input, and each layer's own weights
 * and biases. Every node must lead to `node`. Afterwards kb_net_read gives any part. */
kb_status kb_net_pass(kb_net_node node, const kb_const_matrix *numbers, size_t count,
                      const kb_net_pass_options *options, kb_net_pass_result *result);

KB_END_PUBLIC
#endif
