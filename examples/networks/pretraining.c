/* Plain gradient descent hardly moves a deep network of sigmoids, unless it was pretrained. */
#include "fashion.h"

#define FIVE(block) block block block block block

int main(int argc, char **argv)
{
    load(argc, argv, 20000);
    for (int pretrained = 0; pretrained < 2; pretrained++) {
        kb_predictor *predictor = classifier(FIVE("affine 100, sigmoid, ") "affine 10");
        kb_train_options options = kb_train_defaults();
        options.update.rate = 0.01;
        kb_autoencoder_options tied = kb_autoencoder_defaults();
        tied.tied = true;
        if (pretrained)
            check(kb_pretrain(predictor, &training, &tied, &options, &error), error.message);
        options.rule = KB_RULE_SGD;
        options.update.rate = 0.2;
        train(predictor, &options);
        printf("%-14s test accuracy %.3f\n", pretrained ? "pretrained" : "random weights",
               evaluate(predictor, &test).accuracy);
        discard(predictor);
    }
}
