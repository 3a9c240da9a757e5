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

/* The value of each trial with the best so far, and against each of the first 11 parameters. */
kb_status kb_plot_tuning(FILE *stream, const kb_tune_problem *problem, const kb_tune_result *result,
                         const kb_plot_options *options, kb_error *error);

KB_END_PUBLIC
#endif
