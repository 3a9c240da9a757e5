/* One run of training, as train and tune make it. */
#ifndef KB_CLI_NET_RUN_H
#define KB_CLI_NET_RUN_H

#include "net/data.h"
#include "net/options.h"

/* A new predictor of these layers, with its own network, or NULL. It sets the description's code
 * and sparsity. */
kb_predictor *cli_new_predictor(const char *layers, const cli_recipe *recipe, const cli_data *data,
                                kb_data_description *description);
void cli_predictor_free(kb_predictor *predictor);

/* Joins the recipe's penalty, if it has one, to an autoencoder's loss, and describes it. */
bool cli_add_sparsity(kb_predictor *predictor, const cli_recipe *recipe,
                      kb_data_description *description);

/* From now on, Ctrl-C and SIGTERM only end the training, after its present batch. */
void cli_catch_interrupts(void);
bool cli_was_interrupted(void);

/* kb_train, after any pretraining, with a progress bar under `title` if stderr is a terminal. */
kb_status cli_train(kb_predictor *predictor, const cli_recipe *recipe, const cli_data *data,
                    const char *title, kb_train_result *result);

/* Before hours are spent: that --out, if it was given, can be written. */
bool cli_check_model_path(const cli_call *call, const cli_data *data);

/* Saves the model to --out, if it was given, and the state beside it unless that is empty. */
bool cli_save_model(const cli_call *call, const cli_data *data, const kb_predictor *predictor,
                    const kb_data_description *description, const kb_train_state *state);

/* Where the state of the model at `path` is. */
void cli_state_path(const char *path, char state_path[KB_PATH_SIZE]);

#endif
