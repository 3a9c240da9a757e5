/* The options that train and tune share. */
#ifndef KB_CLI_NET_OPTIONS_H
#define KB_CLI_NET_OPTIONS_H

#include "command.h"

#include <kobai/train.h>

extern const cli_option cli_training_options[];

typedef struct cli_recipe {
    kb_train_options options;
    kb_initial_weights initial_weights;
    double deviation;                 /* of KB_NORMAL_WEIGHTS */
    double sparsity, sparsity_weight; /* 0 without that penalty */
    size_t pretraining_epochs;
    bool tied;
} cli_recipe;

cli_recipe cli_recipe_defaults(void);

/* Changes what the call gives an option for. */
bool cli_read_recipe(const cli_call *call, cli_recipe *recipe);

/* Whether there is an option of this name that takes a number, and whether it must be whole. */
bool cli_is_numeric_option(const char *name, bool *whole);

/* Unless the call says otherwise, a small data set gets more epochs with early stopping, and a
 * preset gets a falling rate. */
void cli_choose_defaults(const cli_call *call, const char *layers, kb_task task, size_t rows,
                         kb_train_options *options);

#endif
