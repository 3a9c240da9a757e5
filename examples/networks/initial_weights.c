/* The activations of five layers, before any training, under several initial weights. */
#include "fashion.h"

#include <math.h>

/* Their standard deviation, and their histogram on 0 to 1 in ten bars. */
static void describe(kb_const_matrix values)
{
    static const char *const bars[] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    double shares[10] = {0}, mean = 0, square = 0, n = (double)(values.rows * values.cols);
    for (size_t k = 0; k < values.rows * values.cols; k++) {
        shares[(int)fmin(9, 10 * values.data[k])] += 1 / n;
        mean += values.data[k] / n;
        square += values.data[k] * values.data[k] / n;
    }
    printf(" |");
    for (int bar = 0; bar < 10; bar++)
        fputs(bars[lround(8 * sqrt(shares[bar]))], stdout);
    printf("| %-6.1g", sqrt(square - mean * mean));
}

static void show(const char *title, kb_net_node (*activation)(kb_net_node),
                 kb_initial_weights weights, double deviation)
{
    kb_net *net = kb_net_new(KB_FLOAT, 1);
    kb_net_node layers[6] = {kb_net_input(net, kb_flat_shape(28 * 28))};
    for (int l = 1; l <= 5; l++)
        layers[l] = activation(kb_net_affine(layers[l - 1], 100));
    kb_batch batch = {training.count, NULL, {training.inputs}};
    check(kb_net_initialize(net, weights, deviation, 1, &error), error.message);
    check(kb_net_forward(layers[5], &batch, KB_PREDICTING, &error), error.message);
    printf("%-15s", title);
    for (int l = 1; l <= 5; l += 2)
        describe(kb_net_read(layers[l], KB_VALUES));
    puts("");
    kb_net_free(net);
}

int main(int argc, char **argv)
{
    load(argc, argv, 1000);
    puts("weights          layer 1             layer 3             layer 5");
    show("sigmoid, 1", kb_net_sigmoid, KB_NORMAL_WEIGHTS, 1);
    show("sigmoid, 0.01", kb_net_sigmoid, KB_NORMAL_WEIGHTS, 0.01);
    show("sigmoid, Xavier", kb_net_sigmoid, KB_XAVIER_WEIGHTS, 0);
    show("ReLU, 0.01", kb_net_relu, KB_NORMAL_WEIGHTS, 0.01);
    show("ReLU, Xavier", kb_net_relu, KB_XAVIER_WEIGHTS, 0);
    show("ReLU, He", kb_net_relu, KB_HE_WEIGHTS, 0);
}
