/* A large network learns 300 images by heart. Weight decay and dropout hold it back. */
#include "fashion.h"

#define SIX(block) block block block block block block

static void show(const char *title, const char *layers, double weight_decay)
{
    kb_predictor *predictor = classifier(layers);
    kb_train_options options = kb_train_defaults();
    options.epochs = 300;
    options.rule = KB_RULE_SGD;
    options.update.rate = 0.01;
    options.weight_decay = weight_decay;
    train(predictor, &options);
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
    show("plain", SIX("affine 100, relu, ") "affine 10", 0);
    show("weight decay", SIX("affine 100, relu, ") "affine 10", 0.1);
    show("dropout", SIX("affine 100, relu, dropout 0.2, ") "affine 10", 0);
}
