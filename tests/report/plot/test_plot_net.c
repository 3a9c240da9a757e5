/* The pictures of learning and of networks. */
#include "picture.h"

#include <kobai/plot_net.h>

TEST(a_perceptron_shows_its_line_and_its_mistakes)
{
    const char *svg = plot_kobai("perceptron", "and");
    expect_points(marks_in(svg, 1, "progress"), {1, 1}, {2, 3}, {3, 3});
    marks line = marks_in(svg, 0, "boundary");
    ck_assert_uint_ge(line.count, 2);
    for (point *p = line.at; p < line.at + line.count; p++)
        expect_within(2 * p->x + p->y, 2, 0, line.pixel.x);
}

TEST(learning_curves_follow_the_history)
{
    kb_epoch history[] = {{0.1, 2.0, 0.30, 1.9, 0.4, 1},
                          {0.1, 1.0, 0.70, 1.2, 0.6, 1},
                          {0.1, 0.9, 0.75, 1.5, 0.5, 1}};
    kb_train_result run = {.epochs = 3, .history = history, .kept_epoch = 2};
    const char *svg = plot_with(kb_plot_training, &run, 1);
    expect_points(marks_in(svg, 0, "training"), {1, 2}, {2, 1}, {3, 0.9});
    expect_points(marks_in(svg, 1, "validation"), {1, 40}, {2, 60}, {3, 50});
    expect_within(marks_in(svg, 0, "kept").at[0].x, 2, 1e-2, 0);
}

/* Of −3, −1, 0.5 and 2, a ReLU makes half 0. */
TEST(a_histogram_counts_a_layers_outputs)
{
    kb_net *net = kb_net_new(KB_DOUBLE, 1);
    kb_net_node x = kb_net_input(net, kb_flat_shape(2)), y = kb_net_relu(x);
    kb_batch batch = {2, NULL, {kb_double_samples((const double[]){-3, -1, 0.5, 2})}};
    marks bars = marks_in(plot_with(kb_plot_activations, y, &batch), 0, "bin");
    ck_assert_uint_eq(bars.count, 6);
    expect_within(bars.at[0].x, 0, 0, bars.pixel.x);
    expect_within(bars.at[0].y, 50, 0, bars.pixel.y);
    expect_within(bars.at[5].x, 2, 0, bars.pixel.x);
    expect_status(kb_can_plot_activations(x, NULL), KB_BAD_INPUT);
    kb_net_free(net);
}

static void expect_same_image(const char *a, const char *b)
{
    a = strstr(a, "base64,");
    b = strstr(b, "base64,");
    ck_assert(a && b && strncmp(a, b, strcspn(a, "\"") + 1) == 0);
}

/* The weight of filter f at pixel p and channel c is 1 + p + 4c + 8f. */
TEST(each_channel_of_a_filter_is_an_image)
{
    double weights[16], images[16];
    for (int k = 0; k < 16; k++) {
        int pixel = k / 4, channel = k / 2 % 2, filter = k % 2;
        weights[k] = 1 + pixel + 4 * channel + 8 * filter;
        images[k] = 1 + k;
    }
    kb_net *net = kb_net_new(KB_DOUBLE, 1);
    kb_net_node x = kb_net_input(net, kb_image_shape(3, 3, 2)), y = kb_net_conv(x, 2, 2, 1, 0);
    expect_status(kb_net_write(y, KB_WEIGHTS, weights, NULL), KB_OK);
    const char *filters = plot_with(kb_plot_filters, y);
    expect_same_image(filters, plot_with(kb_plot_images,
                                         &(kb_image_grid){"", images, 4, 2, 2, 1, true, 0, 0}, 1));
    expect_status(kb_can_plot_filters(x, NULL), KB_BAD_INPUT);
    kb_net_free(net);
}

/* The network turns each image left to right. */
TEST(reconstructions_stand_under_their_images)
{
    static const double given[] = {0, 1, 0.5, 1}, turned[] = {1, 0, 1, 0.5};
    kb_net *net = kb_net_new(KB_DOUBLE, 1);
    kb_net_node y = kb_net_linear(kb_net_input(net, kb_image_shape(1, 2, 1)), 2);
    kb_predictor *mirror;
    expect_status(kb_predictor_new(y, KB_RECONSTRUCTION, &mirror, NULL), KB_OK);
    expect_status(kb_net_write(y, KB_WEIGHTS, (const double[]){0, 1, 1, 0}, NULL), KB_OK);
    kb_dataset data = {2, .inputs = kb_double_samples(given)};
    const char *svg = plot_with(kb_plot_reconstructions, mirror, &data);
    for (int row = 0; row < 2; row++, svg = strstr(svg, "base64,") + 1)
        expect_same_image(
            svg, plot_with(kb_plot_images,
                           &(kb_image_grid){"", row ? turned : given, 2, 1, 2, 1, false, 0, 1}, 1));
    kb_predictor_free(mirror);
    kb_net_free(net);
}

static double distance_from_one(size_t n, const double *x, void *user)
{
    (void)n, (void)user;
    return fabs(*x - 1) - 1;
}

TEST(a_search_shows_its_trials)
{
    kb_tune_problem problem = {1, &(kb_tune_parameter){"a", 0, 3, .grid_points = 4},
                               distance_from_one, NULL};
    kb_tune_options options = kb_tune_defaults();
    options.method = KB_TUNE_GRID;
    kb_tune_result result;
    expect_status(kb_tune(&problem, NULL, &options, &result), KB_OK);
    const char *svg = plot_with(kb_plot_tuning, &problem, NULL, &result);
    expect_points(marks_in(svg, 0, "best"), {1, 0}, {2, 0}, {2, -1}, {4, -1});
    expect_points(marks_in(svg, 1, "trial"), {0, 0}, {1, -1}, {2, 0}, {3, 1});
    kb_tune_result_free(&result);
}

TEST(train_draws_what_it_reports_and_refuses_early)
{
    const char *rings = KOBAI_SOURCE "/examples/data/rings.csv";
    const char *curves = scratch_path("curves.svg"), *inside = scratch_path("inside.svg");
    outcome run = run_kobai("train", "affine 4, tanh, affine outputs", "--data", rings, "--target",
                            "class", "--epochs", "2", "--format", "json", "--plot", curves,
                            "--plot-activations", inside);
    expect_points(marks_in(read_picture(curves), 0, "training"),
                  {1, number_at(run, "history.0.loss")}, {2, number_at(run, "history.1.loss")});
    ck_assert_str_eq(texts_in(read_picture(inside), "heading"), "layer 1: tanh|");
    expect_refused(run_kobai("train", "affine outputs", "--data", rings, "--target", "class",
                             "--plot-filters", inside),
                   "can be drawn");
    expect_refused(run_kobai("train", "affine outputs", "--data", rings, "--target", "class",
                             "--plot", inside, "--plot-activations", inside),
                   "same file");
}
