/* Five sigmoid layers of 100 units: weights of deviation 1 push their outputs to 0 and 1, where the
 * gradient vanishes, and Xavier's do not. It writes saturated.svg and xavier.svg. */
#include <kobai/plot_net.h>
#include <kobai/random.h>

int main(void)
{
    static double x[1000 * 100];
    kb_random *random = kb_random_new(1);
    for (size_t k = 0; random && k < sizeof x / sizeof *x; k++)
        x[k] = kb_random_normal(random);
    kb_net *net = kb_net_new(KB_FLOAT, 1);
    kb_net_node y = kb_net_input(net, kb_flat_shape(100));
    for (int layer = 0; layer < 5; layer++)
        y = kb_net_sigmoid(kb_net_affine(y, 100));
    kb_batch batch = {1000, NULL, {kb_double_samples(x)}};
    bool failed = false;
    for (int xavier = 0; xavier < 2; xavier++) {
        kb_net_initialize(net, xavier ? KB_XAVIER_WEIGHTS : KB_NORMAL_WEIGHTS, 1, 1, NULL);
        FILE *file = fopen(xavier ? "xavier.svg" : "saturated.svg", "w");
        kb_plot_options options = {.title = xavier ? "Xavier's weights" : "Weights of deviation 1"};
        failed |= kb_plot_activations(file, y, &batch, &options, NULL) != KB_OK;
        failed |= !file || fclose(file) != 0;
    }
    kb_net_free(net);
    kb_random_free(random);
    return failed;
}
