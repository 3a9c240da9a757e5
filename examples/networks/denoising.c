/* An autoencoder that was trained on damaged images repairs others. */
#include "fashion.h"

#include <kobai/random.h>

#include <math.h>

enum {
    NUMBERS = 100 * 28 * 28
};

static double clean[NUMBERS], damaged[NUMBERS], repaired[2][NUMBERS];

static double rms_error(const double *images, size_t count)
{
    double squares = 0;
    for (size_t k = 0; k < count; k++)
        squares += pow(images[k] - clean[k], 2);
    return sqrt(squares / (double)count);
}

int main(int argc, char **argv)
{
    load(argc, argv, 20000);
    kb_dataset some = {.count = test.count < 100 ? test.count : 100,
                       .inputs = kb_double_samples(damaged)};
    size_t count = some.count * 28 * 28;
    kb_random *random = kb_random_new(1);
    for (size_t k = 0; k < count; k++) {
        clean[k] = ((const uint8_t *)test.inputs.data)[k] / 255.0;
        damaged[k] = kb_random_uniform(random) < 0.5 ? 0 : clean[k];
    }
    kb_random_free(random);
    printf("half of the pixels lost  rms error %.3f\n", rms_error(damaged, count));
    for (int denoising = 0; denoising < 2; denoising++) {
        kb_predictor *autoencoder;
        check(kb_autoencoder_new(network("affine 200, relu"), NULL, &autoencoder, &error),
              error.message);
        kb_train_options options = kb_train_defaults();
        options.augmentation.masking = denoising ? 0.5 : 0;
        train(autoencoder, &options);
        check(kb_predict(autoencoder, &some, repaired[denoising], &error), error.message);
        printf("%-24s rms error %.3f\n", denoising ? "denoising autoencoder" : "plain autoencoder",
               rms_error(repaired[denoising], count));
        discard(autoencoder);
    }
    const char *names[] = {"clean", "damaged", "plain autoencoder", "denoising autoencoder"};
    const double *images[] = {clean, damaged, repaired[0], repaired[1]};
    kb_image_grid grids[4];
    for (int k = 0; k < 4; k++)
        grids[k] = (kb_image_grid){names[k], images[k], 10, 28, 28, 1, .white = 1};
    DRAW("denoising.svg", kb_plot_images, grids, 4, NULL);
}
