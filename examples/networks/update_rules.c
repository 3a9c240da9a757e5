/* The five update rules on one network, from the same weights and on the same batches. */
#include "fashion.h"

static double smoothed[5][1200]; /* each rule's running mean of the loss, at each step */
static kb_plot_curve curves[5];
static kb_rule rule;

static int show_loss(const kb_train_progress *progress, void *user)
{
    size_t step = curves[rule].count++;
    double before = step ? smoothed[rule][step - 1] : progress->batch_loss;
    smoothed[rule][step] = 0.95 * before + 0.05 * progress->batch_loss;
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
    for (rule = KB_RULE_SGD; rule <= KB_RULE_ADAM; rule++) {
        kb_predictor *predictor =
            classifier("affine 100, relu, affine 100, relu, affine 100, relu, "
                       "affine 100, relu, affine 10");
        kb_train_options options = kb_train_defaults();
        options.epochs = 2;
        options.rule = rule;
        options.update.rate = rates[rule];
        options.on_batch = show_loss;
        options.user = &(double){0};
        curves[rule] = (kb_plot_curve){.name = names[rule], .y = smoothed[rule]};
        printf("%-9s %-6g", names[rule], rates[rule]);
        train(predictor, &options);
        printf("   %.3f\n", evaluate(predictor, &test).accuracy);
        discard(predictor);
    }
    kb_chart chart = {curves, 5, "step", "smoothed loss", .log_y = true};
    DRAW("update_rules.svg", kb_plot_curves, &chart, 1,
         &(kb_plot_options){.title = "Update rules"});
}
