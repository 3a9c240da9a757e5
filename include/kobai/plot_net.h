/* Pictures of learning, and of what is inside a network. plot.h says what they have in common. */
#ifndef KOBAI_PLOT_NET_H
#define KOBAI_PLOT_NET_H

#include <kobai/perceptron.h>
#include <kobai/plot.h>
#include <kobai/train.h>
#include <kobai/tune.h>

KB_BEGIN_PUBLIC

/* The mistakes of each epoch, and for two inputs the samples with the unit's line. `classes` names
 * the targets 0 and 1, or is NULL. */
kb_status kb_plot_perceptron(FILE *stream, kb_const_matrix X, const double *targets,
                             const char *const *classes, const double *unit,
                             const kb_perceptron_result *result, const kb_plot_options *options,
                             kb_error *error);

/* Learning curves: the loss and any accuracy of each epoch, for one run or several. The options'
 * names are those of the runs. */
kb_status kb_plot_training(FILE *stream, const kb_train_result *runs, size_t count,
                           const kb_plot_options *options, kb_error *error);

/* A histogram for each of the first 24 activation layers up to `last`, as in prediction, on at most
 * the first 1000 samples. The second form scales the data as the predictor does. */
kb_status kb_can_plot_activations(kb_net_node last, kb_error *error);
kb_status kb_plot_activations(FILE *stream, kb_net_node last, const kb_batch *batch,
                              const kb_plot_options *options, kb_error *error);
kb_status kb_plot_predictor_activations(FILE *stream, const kb_predictor *predictor,
                                        const kb_dataset *data, const kb_plot_options *options,
                                        kb_error *error);

/* The weights of a convolution, or of an affine layer on an image, as an image for each filter or
 * unit. Unless there are three channels, each has an image of its own. */
kb_status kb_can_plot_filters(kb_net_node layer, kb_error *error);
kb_status kb_plot_filters(FILE *stream, kb_net_node layer, const kb_plot_options *options,
                          kb_error *error);

/* The first ten images of the data, over what an autoencoder makes of them. */
kb_status kb_can_plot_reconstructions(const kb_predictor *autoencoder, kb_error *error);
kb_status kb_plot_reconstructions(FILE *stream, const kb_predictor *autoencoder,
                                  const kb_dataset *data, const kb_plot_options *options,
                                  kb_error *error);

/* The value of each trial with the best so far, and against each of the first 11 parameters.
 * `objective` names the value, or is NULL. */
kb_status kb_plot_tuning(FILE *stream, const kb_tune_problem *problem, const char *objective,
                         const kb_tune_result *result, const kb_plot_options *options,
                         kb_error *error);

KB_END_PUBLIC
#endif
