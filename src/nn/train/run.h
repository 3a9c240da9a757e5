/* One call of kb_train. */
#ifndef KB_NN_TRAIN_RUN_H
#define KB_NN_TRAIN_RUN_H

#include "nn/train/data.h"

/* Where the run stands in the epoch after those of its history. */
typedef struct kb_run_place {
    size_t batch, rows;       /* done */
    double loss_sum, correct; /* over those rows */
} kb_run_place;

/* The parameters and then the running statistics, as they were after some epoch. */
typedef struct kb_snapshot {
    size_t epoch;
    double *numbers;
} kb_snapshot;

typedef struct kb_run {
    kb_predictor *predictor;
    kb_net *net;
    kb_train_options options;
    kb_dataset training, validation, probe;
    size_t batches; /* in an epoch */
    kb_learner *learner;
    kb_feed feed;

    kb_run_place place;
    double first_loss; /* of the probe rows before any step */
    size_t snapshot_size;
    kb_snapshot now, sound, best; /* the best one exists unless its epoch is 0 */

    size_t *order, *probe_rows, *split_rows;
    double *logits, *labels;
    void *block;
    kb_train_result *result;
    size_t history_capacity;
    kb_error error;
} kb_run;

kb_status kb_check_train_options(const kb_predictor *predictor, const kb_train_options *options,
                                 char *message);

/* The rate at a step, from 0, of a run with so many batches in an epoch. */
double kb_scheduled_rate(const kb_train_options *options, size_t step, size_t batches);

/* Checks the data, parts it as the options say, and fits the predictor's scaling. Whatever the
 * status, *rows is for kb_free once the parts are no longer used. */
kb_status kb_prepare_data(kb_predictor *predictor, const kb_dataset *data,
                          const kb_train_options *options, bool with_targets, kb_dataset *training,
                          kb_dataset *validation, size_t **rows, kb_error *error);

kb_status kb_take_snapshot(kb_run *run, double *numbers);
kb_status kb_restore_snapshot(kb_run *run, const double *numbers);

/* The state goes into the result, with run->now as the latest weights. */
kb_status kb_save_state(kb_run *run);
kb_status kb_load_state(kb_run *run, const kb_train_state *state);

#endif
