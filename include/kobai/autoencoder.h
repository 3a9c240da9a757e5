/* An autoencoder learns to give back its input through a code. You build the encoder:
 *
 *     kb_net_node code = kb_net_sigmoid(kb_net_affine(input, 100));
 *     kb_autoencoder_new(code, NULL, &autoencoder, &error);
 *     kb_train(autoencoder, &data, NULL, NULL);
 *     kb_predict_node(autoencoder, code, &data, codes, &error);
 *     kb_predict(autoencoder, &data, reconstructions, &error);
 *
 * Training with the `noise` or `masking` of kb_augmentation makes it a denoising one. */
#ifndef KOBAI_AUTOENCODER_H
#define KOBAI_AUTOENCODER_H

#include <kobai/train.h>

KB_BEGIN_PUBLIC

typedef struct kb_autoencoder_options {
    bool tied; /* the decoder has the encoder's weights, transposed (false) */
    /* The loss is joined by β Σⱼ KL(ρ ‖ the batch's mean of code j). It needs a sigmoid code. */
    double sparsity; /* β >= 0 (0) */
    double rho;      /* in (0, 1) (0.05) */
} kb_autoencoder_options;

kb_autoencoder_options kb_autoencoder_defaults(void);

/* Adds the mirror image of an encoder, which is a stack of affine layers, activations and dropout.
 * The decoder ends without an activation. For any other, build it yourself and use kb_predictor_new
 * with KB_RECONSTRUCTION. Free the autoencoder with kb_predictor_free. */
kb_status kb_autoencoder_new(kb_net_node code, const kb_autoencoder_options *options,
                             kb_predictor **autoencoder, kb_error *error);

/* Gives a stack of such layers its first weights, from the inputs alone. From the bottom up, each
 * affine layer but the last is trained as the encoder of an autoencoder, on what the layers below
 * make of the data. In a deep autoencoder, the decoder is the layer's own mirror image, tied or
 * not, and keeps what it learns. A layer that is frozen, or has another's weights, is passed over.
 *
 * `training` applies to each layer in turn, and so do its callbacks; it may not resume. The
 * predictor's scaling is fitted as by kb_train, which is to follow; for that a regression needs its
 * targets. */
kb_status kb_pretrain(kb_predictor *predictor, const kb_dataset *data,
                      const kb_autoencoder_options *options, const kb_train_options *training,
                      kb_error *error);

KB_END_PUBLIC
#endif
