#include "nn/trained.h"

#include <kobai/autoencoder.h>
#include <kobai/pca.h>
#include <kobai/sample.h>

enum {
    ROWS = 400,
    D = 8,
};

static double x[ROWS * D];

/* Rows in a plane, of which each column is some mixture of two causes. */
static kb_dataset flat_data(void)
{
    double causes[ROWS][2], mixture[2][D];
    fill_normal(causes[0], ROWS * 2, 1);
    fill_normal(mixture[0], 2 * D, 2);
    for (size_t k = 0; k < ROWS * D; k++)
        x[k] = 50 + causes[k / D][0] * mixture[0][k % D] + causes[k / D][1] * mixture[1][k % D];
    return (kb_dataset){.count = ROWS, .inputs = kb_double_samples(x)};
}

static kb_predictor *autoencoder_of(kb_net_node code, kb_autoencoder_options options)
{
    kb_predictor *autoencoder;
    kb_error error;
    ck_assert_msg(kb_autoencoder_new(code, &options, &autoencoder, &error) == KB_OK, "%s",
                  error.message);
    return autoencoder;
}

/* The decoder's rows lie in the span of the first axes, and the error is the variance left over. */
DATA_TEST_EACH(a_linear_autoencoder_spans_the_principal_subspace, 2)
{
    enum {
        K = 4,
        PIXELS = 64
    };
    kb_sample_options reading = kb_sample_defaults();
    reading.target = "65";
    kb_sample *digits;
    kb_pca *pca;
    expect_status(kb_sample_read(data_path("tables/digits.csv"), &reading, &digits, NULL), KB_OK);
    expect_status(kb_pca_new(digits->X, NULL, &pca, NULL), KB_OK);
    kb_net_node code = stack_of(KB_FLOAT, kb_flat_shape(PIXELS), "affine 4");
    kb_predictor *autoencoder =
        autoencoder_of(code, (kb_autoencoder_options){.tied = _i, .rho = 0.5});
    kb_dataset data = {.count = digits->X.rows, .inputs = kb_double_samples(digits->X.data)};
    kb_train_options options = epochs_at(100, 0.01);
    options.schedule.kind = KB_COSINE_RATE;
    train(autoencoder, data, options);

    double kept = 0;
    kb_const_matrix W = kb_net_read(autoencoder->output, KB_WEIGHTS);
    for (size_t u = 0; u < K; u++) {
        double inside = 0, length = 0;
        for (size_t k = 0; k < PIXELS; k++) {
            double along = 0;
            for (size_t j = 0; j < PIXELS; j++)
                along += KB_AT(pca->axes, k, j) * (_i ? KB_AT(W, j, u) : KB_AT(W, u, j));
            length += along * along;
            inside += k < K ? along * along : 0;
        }
        expect_within(inside / length, 1, 0, 1e-3);
        kept += pca->shares[u];
    }
    expect_within(evaluated(autoencoder, data).r_squared, kept, 0, 1e-3);
    discard(autoencoder);
    kb_pca_free(pca);
    kb_sample_free(digits);
}

TEST(the_decoder_mirrors_the_encoder)
{
    kb_net_node code = stack_of(KB_FLOAT, kb_flat_shape(D),
                                "affine 6, relu, dropout, affine 4, tanh, affine 2, sigmoid");
    kb_predictor *autoencoder = autoencoder_of(code, kb_autoencoder_defaults());
    const char *decoder[] = {"affine 4", "tanh", "affine 6", "relu", "affine 8"};
    ck_assert_uint_eq(autoencoder->output.index, code.index + KB_LENGTH(decoder));
    for (size_t k = 0; k < KB_LENGTH(decoder); k++) {
        kb_layer_text layer = kb_net_layer_text(kb_net_node_at(code.net, code.index + 1 + k));
        ck_assert_str_eq(layer.text, decoder[k]);
    }
    discard(autoencoder);
}

TEST(two_codes_reconstruct_a_plane_in_its_own_units)
{
    kb_dataset data = flat_data();
    kb_predictor *autoencoder =
        autoencoder_of(stack_of(KB_FLOAT, kb_flat_shape(D), "affine 2"), kb_autoencoder_defaults());
    train(autoencoder, data, epochs_at(150, 0.02));
    static double again[ROWS * D];
    expect_status(kb_predict(autoencoder, &data, again, NULL), KB_OK);
    for (size_t k = 0; k < ROWS * D; k++)
        expect_within(again[k], x[k], 0, 0.02);
    discard(autoencoder);
}

TEST(the_penalty_brings_mean_codes_to_rho)
{
    kb_dataset data = flat_data();
    kb_net_node code = stack_of(KB_FLOAT, kb_flat_shape(D), "affine 12, sigmoid");
    kb_predictor *autoencoder =
        autoencoder_of(code, (kb_autoencoder_options){.sparsity = 3, .rho = 0.1});
    train(autoencoder, data, epochs_at(100, 0.03));
    static double codes[ROWS][12];
    expect_status(kb_predict_node(autoencoder, code, &data, codes[0], NULL), KB_OK);
    for (size_t u = 0; u < 12; u++) {
        double mean = 0;
        for (size_t i = 0; i < ROWS; i++)
            mean += codes[i][u] / ROWS;
        expect_within(mean, 0.1, 0, 0.02);
    }
    ck_assert_double_gt(evaluated(autoencoder, data).r_squared, 0.9);
    discard(autoencoder);
}

/* For a signal of variance 1 under noise of variance σ², the best line has the slope 1/(1 + σ²). */
TEST(a_denoising_autoencoder_finds_wieners_filter)
{
    fill_normal(x, ROWS, 9);
    kb_dataset data = {.count = ROWS, .inputs = kb_double_samples(x)};
    kb_net_node code = stack_of(KB_FLOAT, kb_flat_shape(1), "affine 3");
    kb_predictor *autoencoder = autoencoder_of(code, kb_autoencoder_defaults());
    kb_train_options options = epochs_at(100, 0.02);
    options.schedule.kind = KB_LINEAR_RATE;
    options.augmentation.noise = 0.5;
    train(autoencoder, data, options);
    double y[2];
    data.count = 2;
    expect_status(kb_predict(autoencoder, &data, y, NULL), KB_OK);
    expect_within((y[1] - y[0]) / (x[1] - x[0]), 0.8, 0, 0.02);
    discard(autoencoder);
}

/* A tied linear autoencoder that is perfect has orthonormal columns in the plane of the data, so
 * pretraining each layer keeps all distances. Random weights do not. */
TEST(pretraining_goes_through_every_hidden_layer)
{
    kb_dataset data = flat_data();
    kb_net_node y = stack_of(KB_DOUBLE, kb_flat_shape(D), "affine 4, affine 2, affine 3");
    kb_predictor *predictor = predictor_of(y, KB_CLASSIFICATION);
    double top = kb_net_read(y, KB_WEIGHTS).data[0];
    kb_train_options options = epochs_at(200, 0.02);
    options.validation_share = 0.1;
    options.schedule.kind = KB_COSINE_RATE;
    kb_autoencoder_options tied = {.tied = true, .rho = 0.5};
    kb_error error;
    ck_assert_msg(kb_pretrain(predictor, &data, &tied, &options, &error) == KB_OK, "%s",
                  error.message);
    static double seen[ROWS][D], codes[ROWS][2];
    kb_predict_node(predictor, predictor->input, &data, seen[0], NULL);
    kb_predict_node(predictor, kb_net_node_at(y.net, 2), &data, codes[0], NULL);
    for (size_t i = 1; i < 20; i++) {
        double distance = 0;
        for (size_t j = 0; j < D; j++)
            distance = hypot(distance, seen[i][j] - seen[0][j]);
        expect_within(hypot(codes[i][0] - codes[0][0], codes[i][1] - codes[0][1]), distance, 0.01,
                      0);
    }
    ck_assert(kb_net_read(y, KB_WEIGHTS).data[0] == top);
    discard(predictor);
}

/* The data lies in a plane, so each pair of linear layers can be perfect, and then the whole is. */
TEST_EACH(a_pretrained_deep_autoencoder_reconstructs, 2)
{
    kb_dataset data = flat_data();
    kb_autoencoder_options kind = {.tied = _i, .rho = 0.5};
    kb_predictor *deep =
        autoencoder_of(stack_of(KB_DOUBLE, kb_flat_shape(D), "affine 4, affine 2"), kind);
    kb_train_options options = epochs_at(200, 0.02);
    options.schedule.kind = KB_COSINE_RATE;
    expect_status(kb_pretrain(deep, &data, &kind, &options, NULL), KB_OK);
    expect_within(evaluated(deep, data).r_squared, 1, 0, 1e-3);
    discard(deep);
}

TEST(pretraining_leaves_a_frozen_layer_alone)
{
    kb_dataset data = flat_data();
    kb_net_node y = stack_of(KB_DOUBLE, kb_flat_shape(D), "affine 4, affine 2, affine 3");
    kb_net_node frozen = kb_net_node_at(y.net, 1), loose = kb_net_node_at(y.net, 2);
    kb_predictor *predictor = predictor_of(y, KB_CLASSIFICATION);
    kb_net_freeze(frozen, true);
    expect_status(kb_pretrain(predictor, &data, NULL, NULL, NULL), KB_OK);
    ck_assert(kb_net_read(frozen, KB_BIASES).data[0] == 0);
    ck_assert(kb_net_read(loose, KB_BIASES).data[0] != 0);
    discard(predictor);
}

TEST_EACH(what_cannot_be_mirrored_is_refused, 3)
{
    const char *layers[] = {"conv 2 3, affine 2, sigmoid", "sigmoid", "affine 2, relu"};
    const char *causes[] = {"node 1", "needs an affine layer", "from a sigmoid"};
    kb_net_node code = stack_of(KB_FLOAT, kb_image_shape(4, 4, 1), layers[_i]);
    kb_autoencoder_options options = {.sparsity = 1, .rho = 0.1};
    kb_predictor *autoencoder;
    kb_error error;
    expect_status(kb_autoencoder_new(code, &options, &autoencoder, &error), KB_BAD_INPUT);
    expect_contains(error.message, causes[_i]);
    kb_net_free(code.net);
}

static kb_status pretrain(void *unused)
{
    (void)unused;
    kb_dataset data = {.count = 10, .inputs = kb_double_samples(x)};
    kb_net *net = kb_net_new(KB_FLOAT, 1);
    kb_net_node y = kb_net_input(net, kb_flat_shape(D));
    for (size_t units = 4; units >= 2; units--)
        y = kb_net_sigmoid(kb_net_affine(y, units));
    kb_autoencoder_options sparse = {.sparsity = 1, .rho = 0.1};
    kb_train_options options = epochs_at(1, 0.01);
    options.scaling = KB_WHITENING_SCALING;
    kb_predictor *predictor;
    kb_status status = kb_predictor_new(y, KB_CLASSIFICATION, &predictor, NULL);
    if (status == KB_OK)
        status = kb_pretrain(predictor, &data, &sparse, &options, NULL);
    kb_predictor_free(predictor);
    kb_net_free(net);
    return status;
}

TEST(pretraining_survives_no_memory)
{
    fill_normal(x, 10 * D, 1);
    expect_survives_no_memory(pretrain, NULL);
}
