/* The data of train and tune: a folder of IDX files, or a table. As in input.h, a function that
 * fails says why and returns false. */
#ifndef KB_CLI_NET_DATA_H
#define KB_CLI_NET_DATA_H

#include "input.h"

#include <kobai/idx.h>
#include <kobai/net_file.h>
#include <kobai/sample.h>

enum {
    CLI_MOST_NOTES = 40,
    CLI_NOTE_SIZE = 300,
};

/* What was read, with notes of the command's own. Start from {0}. */
typedef struct cli_source {
    kb_input input;
    const char *notes[CLI_MOST_NOTES];
    char texts[CLI_MOST_NOTES][CLI_NOTE_SIZE];
} cli_source;

/* Copies `input`, and makes the source the call's. */
void cli_source_begin(cli_source *source, cli_call *call, const kb_input *input);
__attribute__((format(printf, 2, 3))) void cli_source_note(cli_source *source, const char *format,
                                                           ...);

/* Start from {0}, and release it even on failure. */
typedef struct cli_data {
    kb_task task;
    kb_net_shape shape;
    size_t outputs; /* that the network must have */
    kb_dataset training, test;
    kb_data_description description;
    cli_source source;
    const char *files[5]; /* that were read, ending with NULL */

    kb_idx_paths paths;
    kb_idx *idx[4];
    kb_sample *samples[2];
    int *labels[2];
    size_t *split_rows, *kept_rows;
    char *class_names;
    const char **classes;
} cli_data;

/* The data for a network of these layers, or else for a saved one. */
typedef struct cli_data_request {
    const char *layers;
    const kb_saved_predictor *saved;
    uint32_t seed;
} cli_data_request;

bool cli_read_data(cli_call *call, const cli_data_request *request, cli_data *data);
void cli_data_release(cli_data *data);

/* The number of outputs that the layers end with, if "outputs" is data->outputs. */
bool cli_count_outputs(const char *layers, const cli_data *data, size_t *outputs);

/* Adds the input and the layers to `net`. A classifier's closing softmax is passed over, since its
 * loss has one. */
bool cli_add_layers(kb_net *net, const char *layers, const cli_data *data, kb_net_node *output);

/* The two halves of cli_read_data. data->task is set on entry if `task_known`. */
bool cli_read_idx_data(cli_call *call, const cli_data_request *request, cli_data *data);
bool cli_read_table_data(cli_call *call, const cli_data_request *request, bool task_known,
                         cli_data *data);

/* These serve predict too. */

kb_samples cli_idx_samples(const kb_idx *idx, double byte_scale);
kb_net_shape cli_idx_shape(const kb_idx *idx);
/* That the file has a label for each of the images, which is below `classes` unless that is 0. */
bool cli_check_idx_labels(const kb_idx *labels, const char *path, size_t images, size_t classes);
/* Whether a classifier's classes are 0, 1, ... in that order, as the labels of IDX files are. */
bool cli_classes_are_idx_labels(const kb_saved_predictor *model);
/* That a file's images are those of a network with this input. */
bool cli_check_idx_shape(const kb_idx *images, const char *path, kb_net_shape shape);

/* How to read rows for a network with `size` inputs, and their target if they have it. */
kb_sample_options cli_rows_like(const cli_call *call, kb_task task,
                                const kb_data_description *description, size_t size);
/* False for standard input and pipes. */
bool cli_can_read_again(const char *path);
/* Finds each row's class among `classes`. It gives the first row whose class is none of them, or
 * else the number of rows. */
size_t cli_find_classes(const kb_sample *sample, const char *const *classes, size_t count,
                        int *labels);

#endif
