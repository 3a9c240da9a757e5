/* Trains a network that is given as text, saves it, and uses the saved one. */
#include <kobai/net_file.h>
#include <kobai/net_text.h>

#include <stdio.h>

int main(void)
{
    double x[] = {0, 0, 0, 1, 1, 0, 1, 1}, exclusive_or[] = {0, 1, 1, 0};
    kb_dataset data = kb_dataset_of(4, kb_double_samples(x), kb_double_samples(exclusive_or));
    kb_train_options options = kb_train_defaults();
    options.epochs = 500;
    options.update.rate = 0.01;
    kb_net *net = kb_net_new(KB_FLOAT, 1);
    kb_net_node input = kb_net_input(net, kb_flat_shape(2)), logits;
    kb_predictor *predictor = NULL;
    kb_saved_predictor *saved = NULL;
    kb_error error = {"the training failed"};
    size_t labels[4];
    bool failed = kb_net_parse(input, "affine 16, relu, affine outputs", 2, &logits, &error) ||
                  kb_predictor_new(logits, KB_CLASSIFICATION, &predictor, &error) ||
                  kb_train(predictor, &data, &options, NULL) ||
                  kb_predictor_save(predictor, NULL, "xor.safetensors", NULL, &error) ||
                  kb_predictor_load("xor.safetensors", NULL, &saved, &error) ||
                  kb_classify(saved->predictor, &data, labels, &error);
    if (failed)
        puts(error.message);
    else
        printf("%zu %zu %zu %zu\n", labels[0], labels[1], labels[2], labels[3]);
    remove("xor.safetensors");
    kb_saved_predictor_free(saved);
    kb_predictor_free(predictor);
    kb_net_free(net);
    return failed;
}
