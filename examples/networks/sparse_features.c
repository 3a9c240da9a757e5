/* Draws the hundred features of an autoencoder, without and with the sparsity penalty. */
#include "fashion.h"

static void learn(double sparsity, const char *path)
{
    kb_net_node encoder = network("affine 100"), code = kb_net_sigmoid(encoder);
    kb_autoencoder_options sparse = {.sparsity = sparsity, .rho = 0.05};
    kb_predictor *autoencoder;
    check(kb_autoencoder_new(code, &sparse, &autoencoder, &error), error.message);
    kb_train_options options = kb_train_defaults();
    options.epochs = 8;
    options.update.rate = 0.003;
    options.weight_decay = 0.001;
    train(autoencoder, &options);
    DRAW(path, kb_plot_filters, encoder, &(kb_plot_options){.title = "Features"});

    static double codes[100 * 100];
    kb_dataset some = test;
    some.count = test.count < 100 ? test.count : 100;
    check(kb_predict_node(autoencoder, code, &some, codes, &error), error.message);
    double mean = 0;
    for (size_t k = 0; k < some.count * 100; k++)
        mean += codes[k] / (double)(some.count * 100);
    printf("sparsity %g: mean code %.3f, rms error %.3f, features in %s\n", sparsity, mean,
           evaluate(autoencoder, &test).rms_error, path);
    discard(autoencoder);
}

int main(int argc, char **argv)
{
    load(argc, argv, 60000);
    learn(0, "plain_features.svg");
    learn(3, "sparse_features.svg");
}
