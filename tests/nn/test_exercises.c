/* The course's exercises and hard cases on networks, through the public interface. */
#include "support/test.h"

#include <kobai/autoencoder.h>
#include <kobai/net_text.h>
#include <kobai/scalar_graph.h>

#define NUMBERS(...) ((const double[]){__VA_ARGS__})

static void expect_part_at(kb_net_node node, kb_net_part part, const double *expected, size_t count,
                           int line)
{
    kb_const_matrix A = kb_net_read(node, part);
    ck_assert_msg(A.rows * A.cols == count, "line %d: there are %zu numbers", line,
                  A.rows * A.cols);
    for (size_t k = 0; k < count; k++)
        expect_within_at(A.data[k], expected[k], 1e-7, 1e-12, "an entry", __FILE__, line);
}

#define expect_part(node, part, ...)                                                               \
    expect_part_at(node, part, NUMBERS(__VA_ARGS__), KB_LENGTH(NUMBERS(__VA_ARGS__)), __LINE__)

static kb_net_node input_of(kb_net_shape shape)
{
    return kb_net_input(kb_net_new(KB_DOUBLE, 1), shape);
}

/* The node, with these weights and, unless NULL, these biases. */
static kb_net_node with(kb_net_node node, const double *weights, const double *biases)
{
    expect_status(kb_net_write(node, KB_WEIGHTS, weights, NULL), KB_OK);
    if (biases)
        expect_status(kb_net_write(node, KB_BIASES, biases, NULL), KB_OK);
    return node;
}

static kb_batch batch_of(size_t count, const double *x, const double *t)
{
    return (kb_batch){count, NULL, {kb_double_samples(x), kb_double_samples(t)}};
}

static kb_net_node run(kb_net_node node, kb_batch batch)
{
    expect_status(kb_net_forward(node, &batch, KB_TRAINING, NULL), KB_OK);
    return node;
}

static double loss_of(kb_net_node loss, kb_batch batch)
{
    double value;
    expect_status(kb_net_gradient(loss, &batch, &value, NULL), KB_OK);
    return value;
}

TEST(n3_activations)
{
    kb_net_node x = input_of(kb_flat_shape(3)), y = kb_net_sigmoid(x);
    kb_batch batch = batch_of(1, NUMBERS(-2, 0, 1), NULL);
    expect_part(run(kb_net_step(x), batch), KB_VALUES, 0, 0, 1);
    expect_part(run(kb_net_relu(x), batch), KB_VALUES, 0, 0, 1);
    expect_part(run(kb_net_tanh(x), batch), KB_VALUES, -0.9640275801, 0, 0.761594156);
    expect_part(run(y, batch), KB_VALUES, 0.119202922, 0.5, 0.7310585786);
    expect_status(kb_net_backward(y, NULL, NULL), KB_OK);
    expect_part(x, KB_GRADIENT, 0.1049935854, 0.25, 0.1966119332);
    kb_net_free(x.net);
}

/* Each bias brings the next sigmoid back to 0, where its slope is greatest. */
TEST(n3_ten_sigmoids_pass_a_millionth_at_most)
{
    kb_net_node x = input_of(kb_flat_shape(1)), y = x;
    for (int layer = 0; layer < 10; layer++)
        y = with(kb_net_affine(kb_net_sigmoid(y), 1), NUMBERS(1), NUMBERS(-0.5));
    expect_status(kb_net_backward(run(y, batch_of(1, NUMBERS(0), NULL)), NULL, NULL), KB_OK);
    expect_part(x, KB_GRADIENT, 1.0 / 1048576);
    kb_net_free(x.net);
}

TEST(n4_three_layers_forward)
{
    kb_net_node x = input_of(kb_flat_shape(2));
    kb_net_node z1 = kb_net_sigmoid(
        with(kb_net_affine(x, 3), NUMBERS(.1, .3, .5, .2, .4, .6), NUMBERS(.1, .2, .3)));
    kb_net_node z2 = kb_net_sigmoid(
        with(kb_net_affine(z1, 2), NUMBERS(.1, .4, .2, .5, .3, .6), NUMBERS(.1, .2)));
    kb_net_node y = with(kb_net_affine(z2, 2), NUMBERS(.1, .3, .2, .4), NUMBERS(.1, .2));
    expect_part(run(y, batch_of(1, NUMBERS(1, 0.5), NULL)), KB_VALUES, 0.3168270764, 0.6962790899);
    expect_part(z1, KB_VALUES, 0.5744425168, 0.6681877722, 0.7502601056);
    expect_part(z2, KB_VALUES, 0.6262493704, 0.7710106969);
    kb_net_free(x.net);
}

TEST(n5_softmax_does_not_overflow)
{
    kb_net_node y = kb_net_softmax(input_of(kb_flat_shape(3)));
    expect_part(run(y, batch_of(2, NUMBERS(0.3, 2.9, 4, 1010, 1000, 990), NULL)), KB_VALUES,
                0.0182112733, 0.2451918129, 0.7365969138, 0.9999546001, 4.539786861e-05,
                2.061060046e-09);
    kb_net_free(y.net);
}

TEST(n6_two_losses)
{
    const double y[] = {.1, .05, .6, 0, .05, .1, 0, .1, 0, 0, .1, .05, .1, 0, .05, .1, 0, .6, 0, 0};
    double one_hot[20] = {[2] = 1, [12] = 1}, logits[20];
    kb_net_node x = input_of(kb_flat_shape(10)), t = kb_net_input(x.net, kb_flat_shape(10));
    expect_part(run(kb_net_squared_error(x, t), batch_of(2, y, one_hot)), KB_VALUES, 0.0975,
                0.5975);
    for (size_t j = 0; j < 20; j++)
        logits[j] = y[j] > 0 ? log(y[j]) : -1000;
    expect_part(run(kb_net_cross_entropy(x, t), batch_of(2, logits, one_hot)), KB_VALUES,
                0.5108256238, 2.302585093);
    kb_net_free(x.net);

    kb_scalar_graph *graph = kb_scalar_graph_new();
    for (size_t i = 0; i < 2; i++) {
        kb_scalar offset = kb_scalar_add(kb_scalar_input(graph, "y", y[10 * i + 2]),
                                         kb_scalar_input(graph, NULL, 1e-7));
        expect_within(-kb_scalar_value(kb_scalar_log(offset)), i ? 2.302584093 : 0.5108254571, 1e-9,
                      0);
    }
    kb_scalar_graph_free(graph);
}

TEST(n9_gradients_with_weight_decay)
{
    kb_net_node first =
        with(kb_net_linear(input_of(kb_flat_shape(2)), 2), NUMBERS(.5, -.3, .2, .4), NULL);
    kb_net_node second = with(kb_net_linear(kb_net_relu(first), 2), NUMBERS(.3, -.2, .1, .6), NULL);
    kb_net_node loss = kb_net_cross_entropy(second, kb_net_input(first.net, kb_flat_shape(1)));
    kb_batch batch = batch_of(2, NUMBERS(1, 2, -1, 1), NUMBERS(0, 1));
    expect_status(kb_net_set_weight_decay(loss.net, 0.1, NULL), KB_OK);
    expect_answer(loss_of(loss, batch), 0.6177605124);
    expect_part(first, KB_WEIGHT_GRADIENT, -0.06254150067, 0.1858871059, -0.2050830013,
                0.1617373961);
    expect_part(second, KB_WEIGHT_GRADIENT, -0.1725747012, 0.1825747012, 0.04214234671,
                0.02785765329);
    expect_status(kb_net_check_gradient(loss, &batch, NULL, NULL), KB_OK);
    kb_net_free(loss.net);
}

static double mean_square(kb_const_matrix A)
{
    double sum = 0;
    for (size_t k = 0; k < A.rows * A.cols; k++)
        sum += A.data[k] * A.data[k];
    return sum / (double)(A.rows * A.cols);
}

/* The deviation of 78400 normal numbers has a relative standard error of 0.0025. */
TEST(n11_xavier_and_he)
{
    kb_net_node y = kb_net_affine(input_of(kb_flat_shape(784)), 100);
    expect_status(kb_net_initialize(y.net, KB_XAVIER_WEIGHTS, 0, 1, NULL), KB_OK);
    expect_within(sqrt(mean_square(kb_net_read(y, KB_WEIGHTS))), 1.0 / 28, 0.01, 0);
    expect_status(kb_net_initialize(y.net, KB_HE_WEIGHTS, 0, 1, NULL), KB_OK);
    expect_within(sqrt(mean_square(kb_net_read(y, KB_WEIGHTS))), M_SQRT2 / 28, 0.01, 0);
    kb_net_free(y.net);
}

/* One seed draws the same weights but for their size, so the ratio is exact. The logarithm of one
 * draw's growth has a deviation of √(5 · 20 / n), which is 0.7. */
TEST(n11_only_he_keeps_the_signal_over_twenty_layers)
{
    enum {
        N = 200
    };
    kb_net_node y = input_of(kb_flat_shape(N));
    for (int layer = 0; layer < 20; layer++)
        y = kb_net_relu(kb_net_affine(y, N));
    double ones[N], growth[2];
    for (size_t j = 0; j < N; j++)
        ones[j] = 1;
    for (int k = 0; k < 2; k++) {
        expect_status(
            kb_net_initialize(y.net, k ? KB_NORMAL_WEIGHTS : KB_HE_WEIGHTS, sqrt(3.0 / N), 1, NULL),
            KB_OK);
        growth[k] = mean_square(kb_net_read(run(y, batch_of(1, ones, NULL)), KB_VALUES));
    }
    expect_within(log(growth[0]), 0, 0, 2.5);
    expect_answer(growth[1] / growth[0], 3325.25673);
    kb_net_free(y.net);
}

TEST(n11_an_epoch_of_batches)
{
    static const double zeros[1000];
    kb_net_node y = kb_net_affine(input_of(kb_flat_shape(1)), 1);
    kb_predictor *predictor;
    expect_status(kb_predictor_new(y, KB_REGRESSION, &predictor, NULL), KB_OK);
    kb_dataset data = kb_dataset_of(1000, kb_double_samples(zeros), kb_double_samples(zeros));
    kb_train_options options = kb_train_defaults();
    options.epochs = 1;
    options.batch_size = 50;
    kb_train_result result;
    expect_status(kb_train(predictor, &data, &options, &result), KB_OK);
    ck_assert_uint_eq(result.steps, 20);
    kb_train_result_free(&result);
    kb_predictor_free(predictor);
    kb_net_free(y.net);
}

/* About one row in ten gets the exercise's mask. */
TEST_EACH(n11_classic_and_inverted_dropout, 2)
{
    const double trained[2][4] = {{2, 0, 6, 8}, {8.0 / 3, 0, 8, 32.0 / 3}};
    const double tested[2][4] = {{1.5, 3, 4.5, 6}, {2, 4, 6, 8}};
    static const size_t same_row[200];
    kb_net_node y =
        (_i ? kb_net_dropout : kb_net_classic_dropout)(input_of(kb_flat_shape(4)), 0.25);
    kb_batch batch = {200, same_row, {kb_double_samples(NUMBERS(2, 4, 6, 8))}};
    const double *row = kb_net_read(run(y, batch), KB_VALUES).data, *last = row + 4 * 199;
    while (row < last && !(row[0] != 0 && row[1] == 0 && row[2] != 0 && row[3] != 0))
        row += 4;
    double predicted[4 * 200];
    expect_status(kb_net_predict(y, &batch, predicted, NULL), KB_OK);
    for (size_t j = 0; j < 4; j++) {
        expect_answer(row[j], trained[_i][j]);
        expect_answer(predicted[j], tested[_i][j]);
    }
    kb_net_free(y.net);
}

TEST(n12_batch_normalisation)
{
    kb_net_node x = input_of(kb_flat_shape(1));
    kb_net_node y = with(kb_net_batch_norm(x, 1e-6), NUMBERS(2), NUMBERS(1));
    expect_part(run(y, batch_of(4, NUMBERS(1, 2, 4, 9), NULL)), KB_VALUES, -0.9466569511,
                -0.2977713007, 1, 4.244428252);
    expect_status(kb_net_backward(y, NUMBERS(1, 0, -1, 2), NULL), KB_OK);
    expect_part(y, KB_WEIGHT_GRADIENT, 2.271099776);
    expect_part(y, KB_BIAS_GRADIENT, 2);
    expect_part(x, KB_GRADIENT, 0.683037489, -0.085379716, -0.9733284756, 0.3756707026);
    kb_net_free(x.net);
}

static const double X[] = {1, 0, 2, 3, 4, 6, 5, 8, 3, 1, 1, 0, 7, 2, 2, 4};
static const double K[] = {1, 0, -1, 2, 1, 0, 0, -1, 1};

TEST(c1_convolution)
{
    kb_net_node x = input_of(kb_image_shape(4, 4, 1));
    kb_net_node strided = with(kb_net_conv(x, 1, 3, 2, 1), K, NUMBERS(1));
    kb_net_node plain = with(kb_net_conv(x, 1, 3, 1, 0), K, NULL);
    expect_part(run(strided, batch_of(1, X, NULL)), KB_VALUES, 4, 6, -7, 4);
    expect_part(run(plain, batch_of(1, X, NULL)), KB_VALUES, 13, 13, 6, 3);
    expect_status(kb_net_backward(plain, NULL, NULL), KB_OK);
    expect_part(plain, KB_WEIGHT_GRADIENT, 11, 13, 18, 14, 13, 14, 13, 6, 7);
    expect_part(x, KB_GRADIENT, 1, 1, -1, -1, 3, 4, 0, -1, 2, 2, 1, 1, 0, -1, 0, 1);
    kb_net_free(x.net);
}

TEST(c1_two_channels)
{
    double image[32], filter[18];
    for (size_t k = 0; k < 32; k++)
        image[k] = k % 2 ? X[k / 2 % 4 * 4 + k / 8] : X[k / 2];
    for (size_t k = 0; k < 18; k++)
        filter[k] = K[k / 2];
    kb_net_node y = with(kb_net_conv(input_of(kb_image_shape(4, 4, 2)), 1, 3, 1, 0), filter, NULL);
    expect_part(run(y, batch_of(1, image, NULL)), KB_VALUES, 13, 24, 6, 22);
    kb_net_free(y.net);
}

TEST(c2_pooling)
{
    kb_net_node x = input_of(kb_image_shape(4, 4, 1)), largest = kb_net_max_pool(x, 2);
    expect_part(run(kb_net_average_pool(x, 2), batch_of(1, X, NULL)), KB_VALUES, 2.75, 4.5, 3.25,
                1.75);
    expect_part(run(largest, batch_of(1, X, NULL)), KB_VALUES, 6, 8, 7, 4);
    expect_status(kb_net_backward(largest, NUMBERS(1, 2, 3, 4), NULL), KB_OK);
    expect_part(x, KB_GRADIENT, 0, 0, 0, 0, 0, 1, 0, 2, 0, 0, 0, 0, 3, 0, 0, 4);
    kb_net_free(x.net);
}

TEST_EACH(c3_output_sides, 4)
{
    const size_t cases[][4] = {{28, 3, 1, 26}, {7, 3, 2, 3}, {227, 11, 4, 55}, {6, 3, 2, 2}};
    const size_t *c = cases[_i];
    kb_net_node y = kb_net_conv(input_of(kb_image_shape(c[0], c[0], 1)), 1, c[1], c[2], 0);
    ck_assert_uint_eq(kb_net_shape_of(y).height, c[3]);
    kb_net_free(y.net);
}

TEST(c3_shapes_and_parameters)
{
    kb_net_node conv = kb_net_conv(input_of(kb_image_shape(28, 28, 1)), 30, 5, 1, 0);
    kb_net_node pool = kb_net_max_pool(conv, 2), hidden = kb_net_affine(pool, 100);
    ck_assert_uint_eq(kb_net_parameters_of(kb_net_affine(hidden, 10)), 1010);
    ck_assert(kb_net_shape_of(conv).width == 24 && kb_net_shape_of(conv).channels == 30);
    ck_assert(kb_net_shape_of(pool).width == 12 && kb_net_shape_of(pool).channels == 30);
    ck_assert(kb_net_parameters_of(conv) == 780 && kb_net_parameters_of(hidden) == 432100);
    ck_assert_uint_eq(kb_net_parameter_count(conv.net), 433890);
    kb_net_free(conv.net);
}

TEST_EACH(c3_two_small_filters_for_a_large_one, 2)
{
    kb_net_node x = input_of(kb_image_shape(9, 9, 64)), y;
    const char *layers = _i ? "conv 64 3 nobias, conv 64 3 nobias" : "conv 64 5 nobias";
    expect_status(kb_net_parse(x, layers, 0, &y, NULL), KB_OK);
    ck_assert_uint_eq(kb_net_shape_of(y).width, 5);
    ck_assert_uint_eq(kb_net_parameter_count(x.net), _i ? 73728 : 102400);
    kb_net_free(x.net);
}

TEST(w3_the_best_linear_autoencoder)
{
    const double points[] = {11, 12, 12, 11, 8, 9, 9, 8};
    kb_net_node code = kb_net_affine(input_of(kb_flat_shape(2)), 1), y = kb_net_affine(code, 2);
    kb_net_problem problem = {kb_net_squared_error(y, kb_net_node_at(y.net, 0)),
                              batch_of(4, points, NULL)};
    kb_objective objective = kb_net_objective(&problem);
    double w[7];
    expect_status(kb_net_get_parameters(y.net, w, NULL), KB_OK);
    expect_status(kb_minimize(&objective, w, NULL, NULL), KB_OK);
    expect_status(kb_net_set_parameters(y.net, w, NULL), KB_OK);
    expect_answer(2 * 4 * loss_of(problem.loss, problem.batch), 2);
    expect_part(y, KB_VALUES, 11.5, 11.5, 11.5, 11.5, 8.5, 8.5, 8.5, 8.5);
    for (size_t k = 0; k < 4; k++)
        expect_answer(kb_net_read(y, KB_WEIGHTS).data[k / 2] *
                          kb_net_read(code, KB_WEIGHTS).data[k % 2],
                      0.5);
    kb_net_free(y.net);
}

/* The exercise has h = sigmoid(Wp) for columns p, so the layer's matrix is Wᵀ. */
TEST(w4_a_tied_sparse_autoencoder)
{
    const double *samples = NUMBERS(1, 0, 0, 1, 1, 1);
    kb_net_node encoder =
        with(kb_net_linear(input_of(kb_flat_shape(2)), 2), NUMBERS(.5, 1, -.5, .5), NULL);
    kb_net_node code = kb_net_sigmoid(encoder);
    kb_autoencoder_options options = {.tied = true, .sparsity = 0.5, .rho = 0.1};
    kb_predictor *autoencoder;
    expect_status(kb_autoencoder_new(code, &options, &autoencoder, NULL), KB_OK);
    expect_answer(loss_of(autoencoder->loss, batch_of(3, samples, samples)),
                  0.3575188602 + 0.5 * 1.232952393);
    expect_part(encoder, KB_WEIGHT_GRADIENT, 0.2888573853, 0.36378321, -0.006026447047,
                -0.1867700658);
    const double *h = kb_net_read(code, KB_VALUES).data;
    expect_answer((h[0] + h[2] + h[4]) / 3, 0.5);
    expect_answer((h[1] + h[3] + h[5]) / 3, 0.723697462);
    kb_dataset data = {.count = 3, .inputs = kb_double_samples(samples)};
    kb_evaluation evaluation;
    expect_status(kb_evaluate(autoencoder, &data, NULL, &evaluation), KB_OK);
    expect_answer(evaluation.loss, 0.3575188602);
    kb_predictor_free(autoencoder);
    kb_net_free(code.net);
}

/* Both the network's loss and a predictor's own figures. */
TEST(hn1_huge_logits)
{
    const double logits[] = {1e16, 1e16 + 2, 1e16, 900, -900, -900}, labels[] = {0, 1};
    kb_predictor *predictor;
    kb_net_node x = input_of(kb_flat_shape(3));
    expect_status(kb_predictor_new(x, KB_CLASSIFICATION, &predictor, NULL), KB_OK);
    expect_part(run(predictor->loss, batch_of(2, logits, labels)), KB_VALUES, 2.239544766, 1800);
    expect_part(run(kb_net_softmax(x), batch_of(1, logits, NULL)), KB_VALUES, 0.1065069789,
                0.7869860422, 0.1065069789);
    kb_dataset data = kb_dataset_of(2, kb_double_samples(logits), kb_double_samples(labels));
    kb_evaluation evaluation;
    double p[6];
    expect_status(kb_evaluate(predictor, &data, NULL, &evaluation), KB_OK);
    expect_status(kb_predict(predictor, &data, p, NULL), KB_OK);
    expect_within(2 * evaluation.loss - 1800, 2.239544766, 1e-9, 0);
    expect_answer(p[1], 0.7869860422);
    kb_predictor_free(predictor);
    kb_net_free(x.net);
}

TEST(hn2_a_last_batch_of_one_row)
{
    kb_net_node normal = kb_net_batch_norm(input_of(kb_flat_shape(1)), 1e-5);
    kb_predictor *predictor;
    expect_status(kb_predictor_new(kb_net_affine(normal, 1), KB_REGRESSION, &predictor, NULL),
                  KB_OK);
    kb_samples x = kb_double_samples(NUMBERS(1, 3, 5, 7, 9));
    kb_dataset data = kb_dataset_of(5, x, x);
    kb_train_options options = kb_train_defaults();
    kb_train_result result;
    options.batch_size = 1;
    expect_status(kb_train(predictor, &data, &options, &result), KB_BAD_INPUT);
    expect_contains(result.message, "at least two rows");
    options.batch_size = 2;
    expect_status(kb_train(predictor, &data, &options, &result), KB_OK);
    ck_assert_uint_eq(result.steps, 2 * options.epochs);
    double variance = kb_net_read(normal, KB_RUNNING_VARIANCES).data[0], y;
    ck_assert(variance > 0 && isfinite(variance));
    data.count = 1;
    expect_status(kb_predict(predictor, &data, &y, NULL), KB_OK);
    ck_assert(isfinite(y));
    kb_train_result_free(&result);
    kb_predictor_free(predictor);
    kb_net_free(normal.net);
}

TEST(hn3_one_tanh_unit)
{
    kb_net_node wx = with(kb_net_linear(input_of(kb_flat_shape(1)), 1), NUMBERS(0.3), NULL);
    kb_net_node loss =
        kb_net_squared_error(kb_net_tanh(wx), kb_net_input(wx.net, kb_flat_shape(1)));
    expect_answer(loss_of(loss, batch_of(1, NUMBERS(2), NUMBERS(1))), 0.1071615517);
    expect_part(wx, KB_WEIGHT_GRADIENT, -0.6588504666);
    kb_net_free(wx.net);
}

/* However few the epochs or many the steps in one, and in either precision. */
TEST_EACH(hn4_divergence_is_reported, 6)
{
    static const size_t same_row[500];
    kb_net *net = kb_net_new(_i % 2 ? KB_FLOAT : KB_DOUBLE, 1);
    kb_net_node wx = with(kb_net_linear(kb_net_input(net, kb_flat_shape(1)), 1), NUMBERS(1), NULL);
    kb_predictor *predictor;
    expect_status(kb_predictor_new(wx, KB_REGRESSION, &predictor, NULL), KB_OK);
    kb_dataset data = {_i < 4 ? 1 : 500, kb_double_samples(NUMBERS(10)),
                       kb_double_samples(NUMBERS(0)), same_row};
    kb_train_options options = kb_train_defaults();
    options.epochs = _i < 2 ? 1 : 1000;
    options.batch_size = 1;
    options.rule = KB_RULE_SGD;
    options.update.rate = 1;
    options.scaling = KB_NO_SCALING;
    options.keep_state = true;
    kb_train_result result;
    expect_status(kb_train(predictor, &data, &options, &result), KB_DIVERGED);
    expect_contains(result.message, "diverged");
    ck_assert(result.epochs <= 2 && result.kept_epoch == 0 && result.state.count == 0);
    if (result.epochs == 2)
        expect_within(result.history[1].loss / result.history[0].loss, 99 * 99, 1e-6, 0);
    expect_part(wx, KB_WEIGHTS, 1);
    kb_train_result_free(&result);
    kb_predictor_free(predictor);
    kb_net_free(net);
}

TEST(label_7_is_one_hot_at_the_eighth_place)
{
    static const double logits[10];
    kb_net_node x = input_of(kb_flat_shape(10));
    loss_of(kb_net_cross_entropy(x, kb_net_input(x.net, kb_flat_shape(1))),
            batch_of(1, logits, NUMBERS(7)));
    expect_part(x, KB_GRADIENT, .1, .1, .1, .1, .1, .1, .1, -.9, .1, .1);
    kb_net_free(x.net);
}

/* As bare formulas, 0 log 0 and 0 / √0 are NaN. */
TEST(cross_entropy_and_adagrad_are_safe_at_zero)
{
    kb_net_node y = with(kb_net_linear(input_of(kb_flat_shape(1)), 2), NUMBERS(2000, 0), NULL);
    kb_net_node loss = kb_net_cross_entropy(y, kb_net_input(y.net, kb_flat_shape(2)));
    kb_batch batch = batch_of(1, NUMBERS(1), NUMBERS(1, 0));
    kb_update_options update = kb_update_defaults();
    kb_learner *learner;
    double value;
    expect_status(kb_learner_new(loss, KB_RULE_ADAGRAD, &learner, NULL), KB_OK);
    expect_status(kb_learner_step(learner, &batch, &update, &value, NULL), KB_OK);
    expect_answer(value, 0);
    expect_part(y, KB_WEIGHTS, 2000, 0);
    kb_learner_free(learner);
    kb_net_free(y.net);
}
