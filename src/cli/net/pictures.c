#include "net/pictures.h"

enum {
    ACTIVATIONS,
    FILTERS,
    RECONSTRUCTIONS,
    KINDS,
};

static const char *const options[KINDS] = {"plot-activations", "plot-filters",
                                           "plot-reconstructions"};

static kb_net_node first_with_filters(const kb_predictor *predictor)
{
    kb_net_node node = predictor->input;
    while (node.index < predictor->output.index && kb_can_plot_filters(node, NULL) != KB_OK)
        node = kb_net_node_at(node.net, node.index + 1);
    return node;
}

/* Without data it only checks. */
static bool plot(const cli_call *call, int kind, const kb_predictor *predictor,
                 const kb_dataset *data)
{
    kb_net_node layer = first_with_filters(predictor);
    if (kind == ACTIVATIONS)
        return data ? CLI_PLOT(call, kb_plot_predictor_activations, predictor, data)
                    : CLI_CAN_PLOT(call, kb_can_plot_activations, predictor->output);
    if (kind == FILTERS)
        return data ? CLI_PLOT(call, kb_plot_filters, layer)
                    : CLI_CAN_PLOT(call, kb_can_plot_filters, layer);
    return data ? CLI_PLOT(call, kb_plot_reconstructions, predictor, data)
                : CLI_CAN_PLOT(call, kb_can_plot_reconstructions, predictor);
}

static bool plot_each(const cli_call *call, const kb_predictor *predictor, const kb_dataset *data)
{
    bool done = true;
    for (int kind = 0; done && kind < KINDS; kind++) {
        struct cli_plot own = {.option = options[kind], .path = cli_value(call, options[kind])};
        cli_call drawing = *call;
        drawing.plot = &own;
        done = !own.path ||
               (cli_check_plot_file(call, options[kind]) && plot(&drawing, kind, predictor, data));
    }
    return done;
}

bool cli_check_net_plots(const cli_call *call, const kb_predictor *predictor)
{
    return plot_each(call, predictor, NULL);
}

bool cli_plot_net(const cli_call *call, const kb_predictor *predictor, const kb_dataset *data,
                  const kb_train_result *result)
{
    return CLI_PLOT(call, kb_plot_training, result, 1) && plot_each(call, predictor, data);
}
