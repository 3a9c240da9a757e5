/* The five update rules on one network, from the same weights and on the same batches. */
#include "fashion.h"

static int show_loss(const kb_train_progress *progress, void *user)
{
    double *sum = user;
    *sum += progress->batch_loss;
    if (progress->batch % 300 == 0) {
        printf("%7.3f", *sum / 300);
        *sum = 0;
    }
    return 0;
}

int main(int argc, char **argv)
{
    const char *names[] = {"SGD", "momentum", "AdaGrad", "RMSProp", "Adam"};
    const double rates[] = {0.01, 0.01, 0.01, 0.001, 0.001};
    load(argc, argv, 60000);
    puts("rule      rate    mean loss of each 300 steps  test accuracy");
    for (kb_rule rule = KB_RULE_SGD; rule <= KB_RULE_ADAM; rule++) {
        kb_predictor *predictor =
            classifier("affine 100, relu, affine 100, relu, affine 100, relu, "
                       "affine 100, relu, affine 10");
        kb_train_options options = kb_train_defaults();
        options.epochs = 2;
        options.rule = rule;
        options.update.rate = rates[rule];
        options.on_batch = show_loss;
        options.user = &(double){0};
        printf("%-9s %-6g", names[rule], rates[rule]);
        train(predictor, &options);
        printf("   %.3f\n", evaluate(predictor, &test).accuracy);
        discard(predictor);
    }
}
