/* --plot. A command lists CLI_PLOT_OPTIONS, and draws before it prints:
 *
 *     if (!CLI_CAN_PLOT(call, kb_can_plot_program, model))
 *         return EXIT_BAD_INPUT;
 *     options.trace = cli_plot_trace(call);
 *     ... solve ...
 *     if (!CLI_PLOT(call, kb_plot_lp, model, &result))
 *         return EXIT_BAD_INPUT;
 *
 * Without --plot both macros are true and do nothing. If they are false they have said why. */
#ifndef KB_CLI_PLOT_H
#define KB_CLI_PLOT_H

#include "command.h"

#include <kobai/plot.h>

/* clang-format off */
#define CLI_PLOT_OPTIONS(what) {"plot", "FILE.svg", "draw " what}, {"title", "TEXT", "of the plot"}
/* clang-format on */

struct cli_plot {
    const char *option, *path;
    kb_steps *steps; /* those of --steps, or else the plot's own */
    kb_plot_options options;
    kb_output *output;
    kb_error error;
};

/* That the option's file can be written, which should not be found out after a long solve. */
bool cli_check_plot_file(const cli_call *call, const char *option);

/* Around the command: they check the file of --plot, and set call->plot. */
bool cli_begin_plot(cli_call *call, kb_steps *steps);
void cli_end_plot(cli_call *call);

/* The trace of --steps, which with --plot records even if no steps are printed. */
kb_trace cli_plot_trace(const cli_call *call);

/* For a solver that refuses to record a large table, which the plot can do without. True, having
 * taken the trace away, if the solve should be done again. */
bool cli_retry_untraced(const cli_call *call, kb_status status, kb_trace *trace);

/* The plot gets the names of call->print. */
#define CLI_PLOT(call, function, ...)                                                              \
    (!(call)->plot ||                                                                              \
     (cli_open_plot(call) &&                                                                       \
      cli_close_plot(call, (function)(kb_output_stream((call)->plot->output), __VA_ARGS__,         \
                                      &(call)->plot->options, &(call)->plot->error))))
#define CLI_CAN_PLOT(call, function, ...)                                                          \
    (!(call)->plot || cli_plot_allowed(call, (function)(__VA_ARGS__, &(call)->plot->error)))

bool cli_open_plot(const cli_call *call);
bool cli_close_plot(const cli_call *call, kb_status drawn);
bool cli_plot_allowed(const cli_call *call, kb_status status);

#endif
