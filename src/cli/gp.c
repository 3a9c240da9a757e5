/* kobai gp: Gaussian-process regression on a table. */
#include "commands.h"
#include "sample.h"

#include <kobai/print_tune.h>

#include <stdlib.h>

static const cli_option options[] = {
    {"target", "COLUMN", "the column to predict (the last)"},
    {"kernel", "NAME", "matern (the default) or gaussian"},
    {"length", "L", "the length of every column, if it is known"},
    {"signal", "S", "likewise the standard deviation of the function"},
    {"noise", "S", "that of the noise; 0 interpolates"},
    {"mean", "M", "and the mean of the function"},
    {"max-iterations", "N", "the most steps from each start (200)"},
    {"at", "TABLE", "predict at these rows, such as \"[2.5; 8]\""},
    {0},
};

static bool read_options(const cli_call *call, kb_gp_options *chosen, double *length)
{
    static const char *const kernels[] = {"matern", "gaussian", NULL};
    int kernel = (int)chosen->kernel;
    bool valid = cli_choice(call, "kernel", kernels, &kernel) &&
                 cli_number(call, "length", length) &&
                 cli_number(call, "signal", &chosen->known.signal) &&
                 cli_number(call, "noise", &chosen->known.noise) &&
                 cli_number(call, "mean", &chosen->known.mean) &&
                 cli_count(call, "max-iterations", &chosen->max_iterations);
    chosen->kernel = (kb_gp_kernel)kernel;
    chosen->trace = call->trace;
    return valid;
}

static int fit(cli_call *call, kb_const_matrix X, const double *y, kb_const_matrix at)
{
    kb_gp_options chosen = kb_gp_defaults();
    double lengths[KB_GP_MAX_COLUMNS] = {0};
    if (!read_options(call, &chosen, lengths))
        return EXIT_BAD_INPUT;
    for (size_t j = 1; j < KB_GP_MAX_COLUMNS; j++)
        lengths[j] = lengths[0];
    chosen.known.lengths = cli_value(call, "length") ? lengths : NULL;
    chosen.names = call->print.names;
    kb_gp_result result;
    cli_start_clock(call);
    kb_status status = kb_gp_fit(X, y, &chosen, &result);
    cli_stop_clock(call);
    if (!kb_status_has_result(status))
        return cli_refuse("%s", result.message);
    kb_status printed = kb_print_gp(stdout, &result, at, &call->print);
    kb_gp_result_free(&result);
    return cli_finish(status, printed);
}

static int split_and_fit(cli_call *call, const kb_sample *sample)
{
    size_t rows = sample->X.rows, d = sample->X.cols - (sample->target ? 0 : 1);
    if (d == 0)
        return cli_refuse("regression needs two columns or more, but there is only one");
    const char *points = cli_value(call, "at");
    bool named = sample->input && sample->input->has_header;
    kb_sample *at = points ? cli_read_new_rows(call, points, named ? sample->names : NULL, d,
                                               CLI_NUMERIC_TARGET)
                           : NULL;
    if (points && !at)
        return EXIT_BAD_INPUT;
    double *y = calloc(rows, sizeof *y);
    for (size_t i = 0; y && i < rows; i++)
        y[i] = sample->target ? sample->target[i] : KB_AT(sample->X, i, d);
    int exit_status =
        y ? fit(call, kb_const_block(sample->X, 0, 0, rows, d), y, at ? at->X : kb_view(NULL, 0, d))
          : cli_refuse("out of memory");
    free(y);
    kb_sample_free(at);
    return exit_status;
}

static int run(cli_call *call)
{
    kb_sample *sample = cli_read_sample(call, call->operands[0], CLI_NUMERIC_TARGET);
    int exit_status = sample ? split_and_fit(call, sample) : EXIT_BAD_INPUT;
    kb_sample_free(sample);
    return exit_status;
}

const cli_command cli_gp_command = {
    .name = "gp",
    .summary = "Gaussian-process regression",
    .operands = "TABLE",
    .min_operands = 1,
    .max_operands = 1,
    .description =
        "Predicts the last column from the others, with error bars and without a formula.\n"
        "The parameters that are not given are fitted by maximum likelihood.",
    .options = {options, cli_input_options},
    .examples =
        "kobai gp examples/data/decay.csv --at \"[2.5; 8]\"\n"
        "kobai gp \"[0 1; 1 3]\" --kernel gaussian --length 1 --signal 1 --noise 0 --mean 0 "
        "--at \"[0.5]\"\n",
    .run = run,
};
