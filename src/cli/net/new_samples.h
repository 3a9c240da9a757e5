/* What predict is given: a table, an IDX file or folder, or PNG files. */
#ifndef KB_CLI_NET_NEW_SAMPLES_H
#define KB_CLI_NET_NEW_SAMPLES_H

#include "net/data.h"

/* Start from {0}, and release it even on failure. */
typedef struct cli_new_samples {
    kb_dataset data;
    bool has_targets;
    const char *const *names; /* of pictures */
    kb_sample *table;
    cli_source source;

    kb_idx_paths paths;
    kb_idx *images, *idx_labels;
    int *labels;
    float *pixels;
} cli_new_samples;

/* Reads the operands after the first. */
bool cli_read_new_samples(cli_call *call, const kb_saved_predictor *model,
                          cli_new_samples *samples);
void cli_new_samples_release(cli_new_samples *samples);

#endif
