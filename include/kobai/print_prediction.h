/* Printing what a predictor says of new samples. */
#ifndef KOBAI_PRINT_PREDICTION_H
#define KOBAI_PRINT_PREDICTION_H

#include <kobai/net_file.h>
#include <kobai/print.h>

KB_BEGIN_PUBLIC

/* Each matrix has a row for each sample. What is NULL, or has no data, is left out. */
typedef struct kb_prediction {
    const kb_saved_predictor *model;
    const char *const *sample_names;
    kb_const_matrix outputs; /* of kb_predict */
    const size_t *labels;    /* of kb_classify; a classification needs them */
    kb_const_matrix logits;
    kb_const_matrix codes;        /* of an autoencoder */
    kb_const_matrix layer_values; /* of the node `layer` */
    size_t layer;
    const kb_evaluation *evaluation;
    const size_t *confusion; /* of kb_evaluate */
} kb_prediction;

/* People see the first samples, or all of them if the options have steps. In JSON the `labels` are
 * numbers if every class is named by a whole number, and strings otherwise. */
kb_status kb_print_prediction(FILE *stream, const kb_prediction *prediction,
                              const kb_print_options *options);

KB_END_PUBLIC
#endif
