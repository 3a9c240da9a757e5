/* Draws the hundred features of an autoencoder, without and with the sparsity penalty. */
#include "fashion.h"

#include <kobai/image.h>

#include <math.h>

/* Each unit's weights as a tile, in which grey is 0. */
static void draw(kb_const_matrix W, const char *path)
{
    static uint8_t pixels[10 * 29][10 * 29];
    for (size_t unit = 0; unit < 100; unit++) {
        double largest = 0;
        for (size_t j = 0; j < 28 * 28; j++)
            largest = fmax(largest, fabs(KB_AT(W, j, unit)));
        for (size_t j = 0; j < 28 * 28; j++)
            pixels[unit / 10 * 29 + j / 28][unit % 10 * 29 + j % 28] =
                (uint8_t)(128 + 127 * KB_AT(W, j, unit) / largest);
    }
    check(kb_png_save(path, NULL, &(kb_image){10 * 29, 10 * 29, 1, pixels[0]}, &error),
          error.message);
}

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
    draw(kb_net_read(encoder, KB_WEIGHTS), path);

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
    learn(0, "plain_features.png");
    learn(3, "sparse_features.png");
}
