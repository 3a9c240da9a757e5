/* The plots of train. Each function that fails says why on stderr. */
#ifndef KB_CLI_NET_PICTURES_H
#define KB_CLI_NET_PICTURES_H

#include "plot.h"

#include <kobai/plot_net.h>

/* clang-format off */
#define CLI_NET_PLOT_OPTIONS                                                                       \
    CLI_PLOT_OPTIONS("the learning curves"),                                                       \
    {"plot-activations", "FILE.svg", "draw a histogram for each activation layer"},                \
    {"plot-filters", "FILE.svg", "draw the weights of the first layer, which takes images"},       \
    {"plot-reconstructions", "FILE.svg", "draw images and what an autoencoder makes of them"}
/* clang-format on */

/* Before training: that the files can be written, and that the network has what they are to show.
 */
bool cli_check_net_plots(const cli_call *call, const kb_predictor *predictor);

bool cli_plot_net(const cli_call *call, const kb_predictor *predictor, const kb_dataset *data,
                  const kb_train_result *result);

#endif
