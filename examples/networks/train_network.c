/* A two-layer network, trained until its validation loss stops falling. */
#include "fashion.h"

int main(int argc, char **argv)
{
    load(argc, argv, 60000);
    kb_net *net = kb_net_new(KB_FLOAT, 1);
    kb_net_node x = kb_net_input(net, kb_image_shape(28, 28, 1));
    kb_net_node logits = kb_net_affine(kb_net_relu(kb_net_affine(x, 100)), 10);
    kb_predictor *predictor;
    check(kb_predictor_new(logits, KB_CLASSIFICATION, &predictor, &error), error.message);

    kb_train_options options = kb_train_defaults();
    options.epochs = 30;
    options.validation_share = 0.1;
    options.patience = 2;
    kb_train_result result;
    check(kb_train(predictor, &training, &options, &result), result.message);

    kb_evaluation on_test = evaluate(predictor, &test);
    kb_print_training(stdout, predictor, &options, &result, &on_test, NULL);
    kb_train_result_free(&result);
    kb_predictor_free(predictor);
    kb_net_free(net);
}
