/* What networks refuse, and what they keep. */
#include "networks.h"

static void expect_refusal(kb_net_node node, kb_status status, const char *cause)
{
    kb_error error;
    double y;
    ck_assert_uint_eq(node.index, KB_NO_NODE);
    expect_status(kb_net_predict(kb_net_relu(node), NULL, &y, &error), status);
    expect_contains(error.message, cause);
    kb_net_free(node.net);
}

static kb_net_node image(void)
{
    return kb_net_input(kb_net_new(KB_FLOAT, 1), kb_image_shape(4, 6, 2));
}

TEST(shapes_are_checked_as_layers_are_added)
{
    expect_refusal(kb_net_conv(image(), 3, 5, 1, 0), KB_BAD_INPUT,
                   "node 1 (conv): a window of 5×5 does not fit in an image of 4×6");
    expect_refusal(kb_net_conv(image(), 3, 3, 0, 0), KB_BAD_INPUT, "stride");
    expect_refusal(kb_net_conv(image(), 3, 3, 1, SIZE_MAX / 2 + 1), KB_TOO_LARGE, "padding");
    expect_refusal(kb_net_affine(image(), 0), KB_BAD_INPUT, "no outputs");
    expect_refusal(kb_net_affine(image(), 1 << 27), KB_TOO_LARGE, "parameters");
    expect_refusal(kb_net_dropout(image(), 1), KB_BAD_INPUT, "below 1");
    expect_refusal(kb_net_slice(image(), 1, 2), KB_BAD_INPUT, "not among 2");
    expect_refusal(kb_net_reshape(image(), kb_flat_shape(47)), KB_BAD_INPUT, "4×6×2 and 47");
    kb_net_node x = image();
    expect_refusal(kb_net_add(x, kb_net_max_pool(x, 2)), KB_BAD_INPUT, "4×6×2 and 2×3×2");
    x = kb_net_affine(image(), 5);
    expect_refusal(kb_net_again(x, x), KB_BAD_INPUT,
                   "needs 5×5 weights, but those of node 1 are 48×5");
    x = image();
    kb_net_node other = image();
    expect_refusal(kb_net_add(x, other), KB_BAD_INPUT, "two networks");
    kb_net_free(other.net);
}

typedef struct small {
    kb_net *net;
    kb_net_node first, norm, logits, loss;
    kb_learner *learner;
} small;

static small small_network(bool frozen)
{
    small s = {.net = kb_net_new(KB_FLOAT, 3)};
    s.first = kb_net_affine(kb_net_input(s.net, kb_flat_shape(1)), 4);
    s.norm = kb_net_batch_norm(s.first, 1e-5);
    s.logits = kb_net_affine(kb_net_relu(s.norm), 2);
    s.loss = kb_net_cross_entropy(s.logits, kb_net_input(s.net, kb_flat_shape(1)));
    kb_net_freeze(s.first, frozen);
    expect_status(kb_learner_new(s.loss, KB_RULE_ADAM, &s.learner, NULL), KB_OK);
    return s;
}

static kb_status step_on(small s, const double *x, const double *labels, size_t count,
                         kb_error *error)
{
    kb_batch batch = {count, NULL, {kb_double_samples(x), kb_double_samples(labels)}};
    return kb_learner_step(s.learner, &batch, NULL, NULL, error);
}

TEST(a_refused_batch_changes_nothing)
{
    small s = small_network(false);
    double before[40], after[40];
    kb_net_get_parameters(s.net, before, NULL);
    kb_error error;
    expect_status(step_on(s, (double[]){1, 2}, (double[]){0, 2}, 2, &error), KB_BAD_INPUT);
    expect_contains(error.message, "sample 1 has the label 2, but the classes are 0 to 1");
    expect_status(step_on(s, (double[]){1, 2}, (double[]){0.5, 1}, 2, &error), KB_BAD_INPUT);
    expect_status(step_on(s, (double[]){1, 1e39}, (double[]){0, 1}, 2, &error), KB_BAD_INPUT);
    expect_contains(error.message, "sample 1 of input 0 has a number that is not finite");
    expect_status(step_on(s, (double[]){1}, (double[]){0}, 1, &error), KB_BAD_INPUT);
    expect_contains(error.message, "a batch of one sample");
    expect_status(step_on(s, (double[]){1, 2}, NULL, 2, &error), KB_BAD_INPUT);
    expect_contains(error.message, "no samples for input 1");
    kb_net_get_parameters(s.net, after, NULL);
    expect_alike(kb_net_parameter_count(s.net), after, before, 0);
    expect_within(kb_net_read(s.norm, KB_RUNNING_VARIANCES).data[0], 1, 0, 0);
    ck_assert_uint_eq(kb_learner_step_count(s.learner), 0);
    kb_learner_free(s.learner);
    kb_net_free(s.net);
}

TEST(running_statistics_follow_the_batches_and_a_frozen_layer_stays)
{
    small s = small_network(true);
    kb_net_write(s.first, KB_WEIGHTS, (double[]){1, 1, 1, 1}, NULL);
    expect_status(step_on(s, (double[]){1, 3}, (double[]){0, 1}, 2, NULL), KB_OK);
    expect_status(step_on(s, (double[]){4, 8}, (double[]){0, 1}, 2, NULL), KB_OK);
    expect_within(kb_net_read(s.norm, KB_RUNNING_MEANS).data[3], (2 + 6) / 2.0, 1e-6, 0);
    expect_within(kb_net_read(s.norm, KB_RUNNING_VARIANCES).data[3], (2 + 8) / 2.0, 1e-6, 0);
    expect_within(kb_net_read(s.first, KB_WEIGHTS).data[0], 1, 0, 0);
    ck_assert(kb_net_read(s.norm, KB_WEIGHTS).data[0] != 1);
    kb_learner_free(s.learner);
    kb_net_free(s.net);
}

TEST(adding_layers_keeps_the_parameters_and_the_learners)
{
    small s = small_network(false);
    double before[100], after[100];
    size_t n = kb_net_parameter_count(s.net);
    step_on(s, (double[]){1, 3}, (double[]){0, 1}, 2, NULL);
    kb_net_get_parameters(s.net, before, NULL);
    double mean = kb_net_read(s.norm, KB_RUNNING_MEANS).data[0];
    kb_net_batch_norm(kb_net_affine(s.logits, 7), 1e-5);
    kb_net_get_parameters(s.net, after, NULL);
    expect_alike(n, after, before, 0);
    expect_within(kb_net_read(s.norm, KB_RUNNING_MEANS).data[0], mean, 0, 0);
    expect_status(step_on(s, (double[]){1, 3}, (double[]){0, 1}, 2, NULL), KB_OK);
    kb_learner_free(s.learner);
    kb_net_free(s.net);
}

/* The count of a binomial distribution lies within five standard deviations of its mean. */
TEST(dropout_drops_its_share_and_draws_anew_at_each_step)
{
    enum {
        N = 20000
    };
    kb_net *net = kb_net_new(KB_DOUBLE, 1);
    kb_net_node x = kb_net_input(net, kb_flat_shape(1));
    kb_net_node y = kb_net_dropout(kb_net_affine(x, N), 0.25);
    kb_learner *learner;
    kb_learner_new(kb_net_squared_error(y, kb_net_scale(y, 0)), KB_RULE_SGD, &learner, NULL);
    static double first[N], second[N];
    kb_batch batch = {1, NULL, {kb_double_samples((double[]){1})}};
    kb_learner_step(learner, &batch, NULL, NULL, NULL);
    expect_status(kb_learner_values(learner, y, first, NULL), KB_OK);
    kb_learner_step(learner, &batch, NULL, NULL, NULL);
    expect_status(kb_learner_values(learner, y, second, NULL), KB_OK);
    double once = 0, twice = 0;
    for (size_t i = 0; i < N; i++)
        once += first[i] == 0, twice += first[i] == 0 && second[i] == 0;
    expect_within(once, N / 4.0, 0, 5 * sqrt(N * 3 / 16.0));
    expect_within(twice, N / 16.0, 0, 5 * sqrt(N * 15 / 256.0));
    kb_learner_free(learner);
    kb_net_free(net);
}

TEST(bytes_are_gathered_by_row_and_scaled)
{
    kb_net *net = kb_net_new(KB_FLOAT, 1);
    kb_batch batch = {2, (size_t[]){2, 0}, {kb_byte_samples((uint8_t[]){0, 2, 4, 6, 8, 255}, 0.5)}};
    batch.inputs[0].shift = -1;
    double y[4];
    expect_status(kb_net_predict(kb_net_input(net, kb_flat_shape(2)), &batch, y, NULL), KB_OK);
    expect_alike(4, y, (double[]){3, 126.5, -1, 0}, 0);
    kb_net_free(net);
}
