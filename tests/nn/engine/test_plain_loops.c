/* The fast kernels against the loops that define the layers. */
#include "networks.h"

typedef struct convolution {
    kb_net_shape x, y;
    size_t count, size, stride, pad;
    double zeros; /* their share of X and dY */
    const double *X, *W, *b, *dY;
    double *Y, *dX, *dW, *db;
} convolution;

/* Every term of Y = X ∗ W + b, with what it gives to each gradient. An affine layer is a filter
 * that covers its image. */
static void convolve_plainly(const convolution *c)
{
    size_t channels = c->x.channels, filters = c->y.channels;
    for (size_t at = 0; at < c->count * kb_shape_size(c->y); at++) {
        size_t f = at % filters, pixel = at / filters, sample = pixel / (c->y.height * c->y.width);
        size_t i = pixel / c->y.width % c->y.height, j = pixel % c->y.width;
        c->Y[at] = c->b[f];
        c->db[f] += c->dY[at];
        for (size_t u = 0; u < c->size; u++)
            for (size_t v = 0; v < c->size; v++) {
                size_t row = i * c->stride + u - c->pad, col = j * c->stride + v - c->pad;
                if (row >= c->x.height || col >= c->x.width) /* also if they wrapped below 0 */
                    continue;
                for (size_t k = 0; k < channels; k++) {
                    size_t x = ((sample * c->x.height + row) * c->x.width + col) * channels + k;
                    size_t w = ((u * c->size + v) * channels + k) * filters + f;
                    c->Y[at] += c->X[x] * c->W[w];
                    c->dX[x] += c->dY[at] * c->W[w];
                    c->dW[w] += c->dY[at] * c->X[x];
                }
            }
    }
}

static void expect_plain(kb_random *random, kb_net_node x, kb_net_node y, convolution c)
{
    expect_status(kb_net_status(x.net, NULL), KB_OK);
    randomise(x.net, random, 1);
    c.x = kb_net_shape_of(x), c.y = kb_net_shape_of(y);
    size_t in = c.count * kb_shape_size(c.x), out = c.count * kb_shape_size(c.y);
    size_t weights = c.size * c.size * c.x.channels * c.y.channels;
    double *X = normal_numbers(random, in, 1), *dY = normal_numbers(random, out, 1);
    for (size_t i = 0; i < in + out; i++)
        if (kb_random_uniform(random) < c.zeros)
            *(i < in ? &X[i] : &dY[i - in]) = 0;
    c.X = X, c.dY = dY;
    c.W = kb_net_read(y, KB_WEIGHTS).data, c.b = kb_net_read(y, KB_BIASES).data;
    c.Y = calloc(out + in + weights + c.y.channels, sizeof(double));
    c.dX = c.Y + out, c.dW = c.dX + in, c.db = c.dW + weights;
    convolve_plainly(&c);

    kb_batch batch = {c.count, NULL, {kb_double_samples(X)}};
    double share = rounding_of(kb_net_precision(x.net));
    expect_status(kb_net_forward(y, &batch, KB_TRAINING, NULL), KB_OK);
    expect_status(kb_net_backward(y, dY, NULL), KB_OK);
    expect_alike(out, kb_net_read(y, KB_VALUES).data, c.Y, share);
    expect_alike(in, kb_net_read(x, KB_GRADIENT).data, c.dX, share);
    expect_alike(weights, kb_net_read(y, KB_WEIGHT_GRADIENT).data, c.dW, share);
    expect_alike(c.y.channels, kb_net_read(y, KB_BIAS_GRADIENT).data, c.db, 10 * share);
    expect_status(kb_net_predict(y, &batch, dY, NULL), KB_OK);
    expect_alike(out, dY, c.Y, share);
    free(X), free(dY), free(c.Y);
}

TEST_EACH(convolutions_are_the_plain_loop, 4)
{
    kb_random *random = kb_random_new((uint32_t)_i);
    bool winograd = _i >= 2;
    for (int trial = 0; trial < 12; trial++) {
        kb_net *net = kb_net_new(_i % 2 ? KB_DOUBLE : KB_FLOAT, 1);
        convolution c = {.count = between(random, 1, 7), .size = 3, .stride = 1};
        if (!winograd)
            c.size = between(random, 1, 5), c.stride = between(random, 1, 3);
        c.pad = between(random, 0, c.size);
        size_t height = between(random, c.size, 15), width = between(random, c.size, 15);
        size_t channels = between(random, winograd ? 8 : 1, 20);
        kb_net_node x = kb_net_input(net, kb_image_shape(height, width, channels));
        size_t filters = between(random, winograd ? 8 : 1, 35);
        expect_plain(random, x, kb_net_conv(x, filters, c.size, c.stride, c.pad), c);
        kb_net_free(net);
    }
    kb_random_free(random);
}

TEST_EACH(affine_layers_are_the_plain_loop, 4)
{
    kb_random *random = kb_random_new((uint32_t)_i);
    for (size_t trial = 1; trial <= 24; trial++) {
        kb_net *net = kb_net_new(_i % 2 ? KB_DOUBLE : KB_FLOAT, 1);
        kb_net_node x = kb_net_input(net, kb_flat_shape(between(random, 1, 30 * trial)));
        convolution c = {.count = trial < 22 ? trial : 7 * trial, .size = 1, .stride = 1};
        c.zeros = _i < 2 ? 0 : 0.8;
        expect_plain(random, x, kb_net_affine(x, between(random, 1, 140)), c);
        kb_net_free(net);
    }
    kb_random_free(random);
}

TEST_EACH(poolings_are_the_plain_loop, 2)
{
    kb_random *random = kb_random_new((uint32_t)_i);
    for (int trial = 0; trial < 40; trial++) {
        kb_net *net = kb_net_new(_i ? KB_DOUBLE : KB_FLOAT, 1);
        bool maximum = trial % 2;
        kb_layer layer = {.kind = maximum ? KB_LAYER_MAX_POOL : KB_LAYER_AVERAGE_POOL};
        layer.size = between(random, 1, 4), layer.stride = between(random, 1, 3);
        layer.pad = between(random, 0, layer.size / 2);
        kb_net_shape x = {between(random, 4, 9), between(random, 4, 9), between(random, 1, 19)};
        kb_net_input(net, x);
        kb_net_node pooled = kb_net_layer(net, layer);
        kb_net_shape y = kb_net_shape_of(pooled);
        double *X = normal_numbers(random, kb_shape_size(x), 1),
               *Y = normal_numbers(random, kb_shape_size(y), 1);
        expect_status(kb_net_predict(pooled, &(kb_batch){1, NULL, {kb_double_samples(X)}}, Y, NULL),
                      KB_OK);
        for (size_t at = 0; at < kb_shape_size(y); at++) {
            double largest = -INFINITY, sum = 0, area = (double)(layer.size * layer.size);
            for (size_t u = 0; u < layer.size * layer.size; u++) {
                size_t row = at / y.channels / y.width * layer.stride + u / layer.size - layer.pad;
                size_t col = at / y.channels % y.width * layer.stride + u % layer.size - layer.pad;
                if (row < x.height && col < x.width) {
                    double value = X[(row * x.width + col) * x.channels + at % y.channels];
                    largest = fmax(largest, value), sum += value;
                }
            }
            expect_within(Y[at], maximum ? largest : sum / area, 0,
                          rounding_of(kb_net_precision(net)));
        }
        free(X), free(Y);
        kb_net_free(net);
    }
    kb_random_free(random);
}

TEST_EACH(batch_normalisation_is_the_plain_loop_far_from_zero, 2)
{
    enum {
        SAMPLES = 40,
        SIDE = 21,
        CHANNELS = 19,
        PIXELS = SAMPLES * SIDE * SIDE
    };
    kb_random *random = kb_random_new(5);
    kb_net *net = kb_net_new(_i ? KB_DOUBLE : KB_FLOAT, 1);
    kb_net_node y =
        kb_net_batch_norm(kb_net_input(net, kb_image_shape(SIDE, SIDE, CHANNELS)), 1e-5);
    double *X = normal_numbers(random, PIXELS * CHANNELS, 1);
    for (size_t i = 0; i < PIXELS * CHANNELS; i++)
        X[i] = (float)(X[i] + 1000);
    kb_batch batch = {SAMPLES, NULL, {kb_double_samples(X)}};
    expect_status(kb_net_forward(y, &batch, KB_TRAINING, NULL), KB_OK);
    const double *Y = kb_net_read(y, KB_VALUES).data;
    for (size_t c = 0; c < CHANNELS; c++) {
        double mean = 0, variance = 0;
        for (size_t p = 0; p < PIXELS; p++)
            mean += X[p * CHANNELS + c] / PIXELS;
        for (size_t p = 0; p < PIXELS; p++)
            variance += pow(X[p * CHANNELS + c] - mean, 2) / PIXELS;
        for (size_t at = c; at < PIXELS * CHANNELS; at += CHANNELS)
            expect_within(Y[at], (X[at] - mean) / sqrt(variance + 1e-5), 0, _i ? 1e-9 : 1e-4);
    }
    free(X);
    kb_net_free(net);
    kb_random_free(random);
}
