#include "plot.h"

#include "input.h"

#include <stdlib.h>

bool cli_begin_plot(cli_call *call, kb_steps *steps)
{
    const char *path = cli_value(call, "plot");
    if (!path)
        return !cli_value(call, "title") || cli_fail("--title is the title of --plot FILE.svg");
    if (cli_value(call, "check"))
        return cli_fail("--plot draws the solver's own answer, so it does not go with --check");
    if (!cli_ends_with(path, ".svg"))
        return cli_fail("--plot writes SVG, to a file whose name ends in .svg, and not to \"%s\"; "
                        "rsvg-convert turns that into PNG or PDF",
                        path);
    /* A file that cannot be written should not be found out after a long solve. */
    kb_output *trial = cli_open_output(call, path);
    if (!trial)
        return false;
    kb_output_close(trial, KB_STOPPED, NULL);
    call->plot = malloc(sizeof *call->plot);
    if (call->plot)
        *call->plot = (struct cli_plot){.path = path, .steps = steps ? steps : kb_steps_new()};
    return (call->plot && call->plot->steps) || cli_fail("out of memory");
}

void cli_end_plot(cli_call *call)
{
    if (call->plot && !cli_value(call, "steps"))
        kb_steps_free(call->plot->steps);
    free(call->plot);
}

kb_trace cli_plot_trace(const cli_call *call)
{
    return call->plot ? kb_steps_trace(call->plot->steps) : call->trace;
}

bool cli_retry_untraced(const cli_call *call, kb_status status, kb_trace *trace)
{
    bool again = status == KB_TOO_LARGE && trace->on_step && !call->trace.on_step;
    if (again)
        *trace = call->trace;
    return again;
}

bool cli_open_plot(const cli_call *call)
{
    struct cli_plot *plot = call->plot;
    plot->options = (kb_plot_options){cli_value(call, "title"), call->print.names, plot->steps};
    return (plot->output = cli_open_output(call, plot->path)) != NULL;
}

bool cli_close_plot(const cli_call *call, kb_status drawn)
{
    if (drawn == KB_OK)
        return cli_close_output(call->plot->output, drawn);
    kb_output_close(call->plot->output, drawn, NULL);
    return cli_plot_allowed(call, drawn);
}

bool cli_plot_allowed(const cli_call *call, kb_status status)
{
    return status == KB_OK || cli_fail("--plot: %s", call->plot->error.message);
}
