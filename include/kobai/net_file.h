/* Networks and predictors in safetensors files.
 *
 *     kb_predictor_save(predictor, NULL, "model.safetensors", NULL, &error);
 *
 *     kb_saved_predictor *saved;
 *     kb_predictor_load("model.safetensors", NULL, &saved, &error);
 *     kb_classify(saved->predictor, &data, labels, &error);
 *     kb_saved_predictor_free(saved);
 *
 * The tensors have PyTorch's layouts, and the names that a plain stack has there as an
 * nn.Sequential, with nn.Flatten before an affine layer that takes an image: "0.weight", "0.bias",
 * "1.running_mean" and so on. Shared weights are saved once. All else is in the metadata.
 *
 * A path is replaced only by a complete file of finite numbers. `inputs` is as in kb_output_open,
 * and `own` as in kb_net_from_text. */
#ifndef KOBAI_NET_FILE_H
#define KOBAI_NET_FILE_H

#include <kobai/train.h>

KB_BEGIN_PUBLIC

/* Saves the nodes up to `last`, which keep their numbers. */
kb_status kb_net_save(kb_net_node last, const char *path, const char *const *inputs,
                      kb_error *error);

/* Release *net with kb_net_free. It also reads the network of a predictor. */
kb_status kb_net_load(const char *path, const kb_own_layer *const *own, kb_net **net,
                      kb_error *error);

/* What a predictor's data looked like, so that new data can be read, and a run resumed, alike. */
typedef struct kb_data_description {
    const char *const *classes; /* a name for each output of a classification, or NULL */
    const char *const *columns; /* a name for each input, or NULL */
    const char *target;         /* the name of the targets' column, or NULL */
    double input_scale;         /* the `scale` of the inputs' kb_samples (1) */
    double white;           /* of images: the input that stands for white, before that scale (1) */
    double border;          /* and their mean brightness along the edges, from 0 to 1 (0) */
    double test_share;      /* of the rows, which was kept out of training (0) */
    uint32_t test_checksum; /* of those rows, by which to know them again (0) */
    double sparsity, sparsity_weight; /* ρ and the factor of a penalty on the code (0, 0) */
    size_t code;                      /* of an autoencoder: the node of its code (0) */
} kb_data_description;

kb_data_description kb_data_description_defaults(void);

/* Saves the nodes up to the predictor's output. `data` may be NULL. */
kb_status kb_predictor_save(const kb_predictor *predictor, const kb_data_description *data,
                            const char *path, const char *const *inputs, kb_error *error);

/* It owns the predictor, its network and the names. */
typedef struct kb_saved_predictor {
    kb_predictor *predictor;
    kb_data_description data;
} kb_saved_predictor;

kb_status kb_predictor_load(const char *path, const kb_own_layer *const *own,
                            kb_saved_predictor **saved, kb_error *error);
void kb_saved_predictor_free(kb_saved_predictor *saved);

/* The state of a run has a file of its own, because PyTorch refuses a model with further tensors.
 * It is read back only beside the weights that it was saved with: KB_BAD_INPUT otherwise. */
kb_status kb_train_state_save(const kb_predictor *predictor, const kb_train_state *state,
                              const char *path, const char *const *inputs, kb_error *error);
kb_status kb_train_state_load(const kb_predictor *predictor, const char *path,
                              kb_train_state **state, kb_error *error);
void kb_train_state_free(kb_train_state *state);

KB_END_PUBLIC
#endif
