/* Printing a network's layers, and how its training went. */
#ifndef KOBAI_PRINT_TRAIN_H
#define KOBAI_PRINT_TRAIN_H

#include <kobai/print.h>
#include <kobai/train.h>

KB_BEGIN_PUBLIC

/* The layers that `node` depends on, with their shapes and their numbers of parameters. */
kb_status kb_print_net(FILE *stream, kb_net_node node, const kb_print_options *options);

/* The network, the options that it was trained with (NULL: the defaults) and the history. `test` is
 * an evaluation on other data, or NULL. */
kb_status kb_print_training(FILE *stream, const kb_predictor *predictor,
                            const kb_train_options *chosen, const kb_train_result *result,
                            const kb_evaluation *test, const kb_print_options *options);

KB_END_PUBLIC
#endif
