/* Small predictors and data for the tests of training. */
#ifndef KB_TESTS_NN_TRAINED_H
#define KB_TESTS_NN_TRAINED_H

#include "support/test.h"

#include <kobai/net_text.h>
#include <kobai/train.h>

static inline kb_net_node stack_of(kb_precision precision, kb_net_shape shape, const char *layers)
{
    kb_net_node y;
    kb_error error;
    kb_status status =
        kb_net_parse(kb_net_input(kb_net_new(precision, 7), shape), layers, 0, &y, &error);
    ck_assert_msg(status == KB_OK, "%s", error.message);
    return y;
}

static inline kb_predictor *predictor_of(kb_net_node output, kb_task task)
{
    kb_predictor *predictor;
    kb_error error;
    ck_assert_msg(kb_predictor_new(output, task, &predictor, &error) == KB_OK, "%s", error.message);
    return predictor;
}

static inline void discard(kb_predictor *predictor)
{
    kb_net *net = predictor->output.net;
    kb_predictor_free(predictor);
    kb_net_free(net);
}

static inline kb_train_options epochs_at(size_t epochs, double rate)
{
    kb_train_options options = kb_train_defaults();
    options.epochs = epochs;
    options.update.rate = rate;
    return options;
}

static inline void train(kb_predictor *predictor, kb_dataset data, kb_train_options options)
{
    kb_train_result result;
    ck_assert_msg(kb_train(predictor, &data, &options, &result) == KB_OK, "%s", result.message);
    kb_train_result_free(&result);
}

static inline kb_evaluation evaluated(const kb_predictor *predictor, kb_dataset data)
{
    kb_evaluation evaluation;
    ck_assert_msg(kb_evaluate(predictor, &data, NULL, &evaluation) == KB_OK, "%s",
                  evaluation.message);
    return evaluation;
}

static inline void fill_normal(double *x, size_t count, uint32_t seed)
{
    kb_random *random = kb_random_new(seed);
    for (size_t k = 0; k < count; k++)
        x[k] = kb_random_normal(random);
    kb_random_free(random);
}

#endif
