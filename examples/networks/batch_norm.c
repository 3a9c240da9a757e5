/* With batch normalisation a deep network learns from initial weights of almost any size. */
#include "fashion.h"

#define FIVE(block) block block block block block

static double accuracy_of(const char *layers, double deviation)
{
    kb_predictor *predictor = classifier(layers);
    kb_net_initialize(predictor->output.net, KB_NORMAL_WEIGHTS, deviation, 1, NULL);
    kb_train_options options = kb_train_defaults();
    options.epochs = 20;
    options.rule = KB_RULE_SGD;
    options.update.rate = 0.01;
    kb_train(predictor, &training, &options, NULL); /* it may diverge */
    double accuracy = evaluate(predictor, &training).accuracy;
    discard(predictor);
    return accuracy;
}

int main(int argc, char **argv)
{
    const double deviations[] = {1, 0.3, 0.1, 0.03, 0.01, 0.003};
    load(argc, argv, 1000);
    puts("deviation  training accuracy without and with batch normalisation");
    for (int k = 0; k < 6; k++)
        printf("%-9g  %.3f  %.3f\n", deviations[k],
               accuracy_of(FIVE("affine 100, relu, ") "affine 10", deviations[k]),
               accuracy_of(FIVE("affine 100, batchnorm, relu, ") "affine 10", deviations[k]));
}
