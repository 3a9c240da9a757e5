/* A large network learns 300 images by heart. Weight decay and dropout hold it back. */
#include "fashion.h"

#define SIX(block) block block block block block block

static void show(const char *title, const char *layers, double weight_decay, const char *path)
{
    kb_predictor *predictor = classifier(layers);
    kb_train_options options = kb_train_defaults();
    options.epochs = 300;
    options.rule = KB_RULE_SGD;
    options.update.rate = 0.01;
    options.weight_decay = weight_decay;
    kb_dataset watched = test; /* for the curves alone: nothing is chosen by it */
    watched.count = test.count < 300 ? test.count : 300;
    options.validation_data = path ? &watched : NULL;
    kb_train_result result;
    check(kb_train(predictor, &training, &options, &result), result.message);
    if (path)
        DRAW(path, kb_plot_training, &result, 1, NULL);
    kb_train_result_free(&result);
    kb_evaluation seen = evaluate(predictor, &training), unseen = evaluate(predictor, &test);
    printf("%-13s %8.3f %6.3f %12.3f %6.3f\n", title, seen.accuracy, unseen.accuracy, seen.loss,
           unseen.loss);
    discard(predictor);
}

int main(int argc, char **argv)
{
    load(argc, argv, 300);
    puts("              accuracy on        loss on\n              training   test     training   "
         "test");
    show("plain", SIX("affine 100, relu, ") "affine 10", 0, "overfitting.svg");
    show("weight decay", SIX("affine 100, relu, ") "affine 10", 0.03, NULL);
    show("dropout", SIX("affine 100, relu, dropout 0.1, ") "affine 10", 0, NULL);
}
