/* Training on unusual targets and outputs. */
#include "nn/trained.h"

enum {
    ROWS = 200
};

TEST(a_closing_relu_reaches_large_targets)
{
    double x[ROWS], prices[ROWS];
    fill_normal(x, ROWS, 1);
    for (size_t i = 0; i < ROWS; i++)
        prices[i] = 3e5 + 5e4 * x[i];
    kb_dataset data = kb_dataset_of(ROWS, kb_double_samples(x), kb_double_samples(prices));
    kb_predictor *predictor =
        predictor_of(stack_of(KB_FLOAT, kb_flat_shape(1), "affine 1, relu"), KB_REGRESSION);
    train(predictor, data, epochs_at(200, 0.03));
    expect_within(evaluated(predictor, data).r_squared, 1, 0, 1e-3);
    discard(predictor);
}

/* A pixel's class is the place of its largest channel, which a 1×1 convolution can tell. */
TEST(an_image_is_classified_pixel_by_pixel)
{
    enum {
        PIXELS = ROWS * 2 * 5
    };
    static double x[PIXELS][3];
    static int labels[PIXELS];
    static size_t found[PIXELS];
    fill_normal(x[0], PIXELS * 3, 2);
    for (size_t p = 0; p < PIXELS; p++) {
        labels[p] = (int)(p * p % 7 % 3);
        x[p][labels[p]] += 12;
    }
    kb_dataset data = kb_dataset_of(ROWS, kb_double_samples(x[0]), kb_int_samples(labels));
    kb_predictor *predictor =
        predictor_of(stack_of(KB_FLOAT, kb_image_shape(2, 5, 3), "conv 3 1"), KB_CLASSIFICATION);
    kb_train_options options = epochs_at(40, 0.1);
    options.validation_share = 0.2;
    kb_train_result result;
    expect_status(kb_train(predictor, &data, &options, &result), KB_OK);
    ck_assert(result.history[39].accuracy == 1 && result.history[39].validation_accuracy == 1);
    kb_train_result_free(&result);
    expect_status(kb_classify(predictor, &data, found, NULL), KB_OK);
    for (size_t p = 0; p < PIXELS; p++)
        ck_assert_uint_eq(found[p], (size_t)labels[p]);
    discard(predictor);
}

/* Behind a step that is always 0, only the last biases can learn. */
TEST_EACH(a_network_that_learns_nothing_is_noted_with_or_without_patience, 2)
{
    double x[ROWS];
    fill_normal(x, ROWS, 3);
    kb_dataset data = kb_dataset_of(ROWS, kb_double_samples(x), kb_double_samples(x));
    kb_predictor *predictor = predictor_of(
        stack_of(KB_FLOAT, kb_flat_shape(1), "scale 0, step, affine 1"), KB_REGRESSION);
    kb_train_options options = epochs_at(10, 0.01);
    options.validation_share = 0.2;
    options.patience = (size_t)_i;
    kb_train_result result;
    expect_status(kb_train(predictor, &data, &options, &result), KB_OK);
    expect_contains(result.message, "no better than a constant");
    kb_train_result_free(&result);
    discard(predictor);
}
