/* Running a network forward and backward, and looking inside it.
 *
 *     kb_batch batch = {2, NULL, {kb_double_samples(X), kb_double_samples(labels)}};
 *     double L;
 *     kb_net_gradient(loss, &batch, &L, NULL);
 *     kb_const_matrix dW = kb_net_read(hidden, KB_WEIGHT_GRADIENT);
 *
 * Numbers come out as doubles, whatever the network's precision. Only the layers that the named
 * node depends on are run. */
#ifndef KOBAI_BACKPROP_H
#define KOBAI_BACKPROP_H

#include <kobai/matrix.h>
#include <kobai/net.h>

KB_BEGIN_PUBLIC

typedef enum kb_sample_type {
    KB_DOUBLE_SAMPLES,
    KB_FLOAT_SAMPLES,
    KB_INT_SAMPLES,
    KB_BYTE_SAMPLES,
} kb_sample_type;

/* The caller's samples, one after another. The network sees scale · number + shift. */
typedef struct kb_samples {
    const void *data;
    kb_sample_type type;
    double scale, shift;
} kb_samples;

static inline kb_samples kb_double_samples(const double *data)
{
    kb_samples samples = {data, KB_DOUBLE_SAMPLES, 1, 0};
    return samples;
}

static inline kb_samples kb_float_samples(const float *data)
{
    kb_samples samples = {data, KB_FLOAT_SAMPLES, 1, 0};
    return samples;
}

static inline kb_samples kb_int_samples(const int *data)
{
    kb_samples samples = {data, KB_INT_SAMPLES, 1, 0};
    return samples;
}

/* A scale of 1 for labels, and of 1/255 for pixels. */
static inline kb_samples kb_byte_samples(const uint8_t *data, double scale)
{
    kb_samples samples = {data, KB_BYTE_SAMPLES, scale, 0};
    return samples;
}

/* A sample that is not finite, or a label out of range, is refused with its row. */
typedef struct kb_batch {
    size_t count;
    const size_t *rows; /* the samples that make up the batch, or NULL for the first `count` */
    /* For the input nodes, in the order in which they were added. One that is not needed may be
     * left out. */
    kb_samples inputs[KB_NET_MOST_INPUTS];
} kb_batch;

/* The node's values for each sample, one after another, as in prediction. This is the fast way: it
 * fuses layers, takes the samples a few at a time however many there are, and keeps nothing. */
kb_status kb_net_predict(kb_net_node node, const kb_batch *batch, double *values, kb_error *error);

/* It matters to dropout and batch normalisation. */
typedef enum kb_net_mode {
    KB_PREDICTING,
    KB_TRAINING,
} kb_net_mode;

/* The calls from here on go layer by layer, and keep every value and gradient for kb_net_read. They
 * change no parameter or running statistic, and dropout drops the same numbers each time. */
kb_status kb_net_forward(kb_net_node node, const kb_batch *batch, kb_net_mode mode,
                         kb_error *error);

/* Back-propagates from the node of the last kb_net_forward. `upstream` is ∂L/∂node for each sample;
 * NULL stands for L = the sum of the node's entries. Weight decay has no part in it. */
kb_status kb_net_backward(kb_net_node node, const double *upstream, kb_error *error);

/* Both passes as in training, for the batch's mean loss with its weight decay. `value` may be
 * NULL. */
kb_status kb_net_gradient(kb_net_node loss, const kb_batch *batch, double *value, kb_error *error);

typedef enum kb_net_part {
    KB_VALUES,   /* a row for each sample of the last forward pass */
    KB_GRADIENT, /* likewise ∂L/∂node, of the last backward pass */
    /* Affine: a row for each input and a column for each unit. Convolution: a row for each place
     * in a filter, ordered as the numbers of an image are, and a column for each filter. Batch
     * normalisation: γ, as one row. A layer that shares weights gives those of its source. */
    KB_WEIGHTS,
    KB_BIASES, /* one row: b, or β */
    KB_WEIGHT_GRADIENT,
    KB_BIAS_GRADIENT,
    KB_RUNNING_MEANS,     /* one row, of batch normalisation */
    KB_RUNNING_VARIANCES, /* these divide by N − 1, as PyTorch's do */
} kb_net_part;

/* A copy that the network owns, until the same part of the same node is read again. Its data is
 * NULL, and its sizes are 0, if the node has no such part at present or memory ran out. */
kb_const_matrix kb_net_read(kb_net_node node, kb_net_part part);

/* Sets weights, biases or running statistics, from finite numbers in the order of kb_net_read. */
kb_status kb_net_write(kb_net_node node, kb_net_part part, const double *numbers, kb_error *error);

/* All parameters as one vector: node by node, the weights and then the biases. Adding layers only
 * makes it longer. The gradient is that of the last backward pass. */
size_t kb_net_parameter_count(const kb_net *net);
kb_status kb_net_get_parameters(kb_net *net, double *parameters, kb_error *error);
kb_status kb_net_set_parameters(kb_net *net, const double *parameters, kb_error *error);
kb_status kb_net_get_gradient(kb_net *net, double *gradient, kb_error *error);

/* The same for the running statistics. */
size_t kb_net_statistic_count(const kb_net *net);
kb_status kb_net_get_statistics(kb_net *net, double *statistics, kb_error *error);
kb_status kb_net_set_statistics(kb_net *net, const double *statistics, kb_error *error);

typedef struct kb_net_check_options {
    double tolerance;    /* of the error below (1e-6) */
    size_t most_entries; /* of each part, drawn at random if it has more (50) */
    bool inputs;         /* also check the gradient by the inputs, apart from labels (true) */
} kb_net_check_options;

kb_net_check_options kb_net_check_defaults(void);

typedef struct kb_net_check {
    kb_status status; /* KB_INACCURATE if an entry is wrong, or none could be judged */
    char message[KB_MESSAGE_SIZE];
    size_t checked;
    size_t at_kinks; /* entries left out, because the loss has no derivative there */
    /* The worst entry. Its error is the part of |back-propagated − difference quotient| that
     * rounding does not explain, over the largest entry of the part's gradient. */
    double error, back_propagated, difference_quotient;
    size_t node, entry;
    kb_net_part part; /* KB_WEIGHTS, KB_BIASES, or KB_VALUES of an input */
} kb_net_check;

/* Compares kb_net_gradient with central differences, on a copy of the network in double. */
kb_status kb_net_check_gradient(kb_net_node loss, const kb_batch *batch,
                                const kb_net_check_options *options, kb_net_check *result);

KB_END_PUBLIC
#endif
