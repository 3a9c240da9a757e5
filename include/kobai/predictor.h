/* A predictor is a network with its task and the scaling of its data. kobai/train.h trains it.
 *
 *     kb_predictor *predictor;
 *     kb_predictor_new(logits, KB_CLASSIFICATION, &predictor, &error);
 *     kb_dataset data = {60000, kb_byte_samples(pixels, 1.0 / 255), kb_byte_samples(labels, 1)};
 *     kb_train(predictor, &data, NULL, NULL);
 *     kb_evaluate(predictor, &test_data, NULL, &evaluation);
 */
#ifndef KOBAI_PREDICTOR_H
#define KOBAI_PREDICTOR_H

#include <kobai/backprop.h>

KB_BEGIN_PUBLIC

/* A view of the caller's arrays, which are neither copied nor changed. The sizes of a sample and of
 * a target are the network's. A number that is not finite, or a label out of range, is refused with
 * its row. */
typedef struct kb_dataset {
    size_t count;
    kb_samples inputs;
    kb_samples targets; /* not read for prediction, nor for KB_RECONSTRUCTION */
    const size_t *rows; /* the `count` samples that belong to it, or NULL for the first ones */
} kb_dataset;

static inline kb_dataset kb_dataset_of(size_t count, kb_samples inputs, kb_samples targets)
{
    kb_dataset data = {count, inputs, targets, NULL};
    return data;
}

/* Parts the data at random into `held`, with about that share of the rows, and the `rest`. Each has
 * at least one. With `by_class` the targets are labels, and every class gives the same share. Both
 * parts point into `rows`, which has room for data->count numbers. */
kb_status kb_dataset_split(const kb_dataset *data, double share, bool by_class, uint32_t seed,
                           size_t *rows, kb_dataset *rest, kb_dataset *held, kb_error *error);

typedef enum kb_task {
    KB_CLASSIFICATION, /* cross-entropy: the outputs are logits, and a target is a label from 0 */
    KB_REGRESSION,     /* squared error: a target has a number for each output */
    KB_RECONSTRUCTION, /* squared error: the target is the input */
} kb_task;

/* The network sees (x − mean) / deviation, or 0 where the deviation is 0. If there is a matrix, it
 * sees that row times the matrix. A count of 0 leaves the numbers as they are. */
typedef struct kb_data_scaling {
    size_t count; /* the numbers in a sample */
    const double *mean, *deviation;
    const double *whitening; /* count × count, or NULL */
} kb_data_scaling;

/* Read its fields freely. Only `loss` may be assigned, as in adding a penalty to it. */
typedef struct kb_predictor {
    kb_task task;
    kb_net_node input, output, target, loss;
    bool has_scaling; /* from the first training on, or after kb_predictor_set_scaling */
    kb_data_scaling input_scaling;
    kb_data_scaling target_scaling; /* of a regression */
} kb_predictor;

/* Adds an input for the targets, and the task's loss, to the network of `output`, which must depend
 * on one input. It reports a network that has failed. Free the network after the predictor. An
 * output that is an image is classified pixel by pixel. */
kb_status kb_predictor_new(kb_net_node output, kb_task task, kb_predictor **predictor,
                           kb_error *error);
void kb_predictor_free(kb_predictor *predictor);

/* Copies both scalings. NULL leaves those numbers as they are. */
kb_status kb_predictor_set_scaling(kb_predictor *predictor, const kb_data_scaling *inputs,
                                   const kb_data_scaling *targets, kb_error *error);

/* The outputs for each sample, one after another: the probabilities of the classes, or numbers in
 * the units of the targets. Outputs that are not finite are KB_BAD_INPUT, with their row. */
kb_status kb_predict(const kb_predictor *predictor, const kb_dataset *data, double *outputs,
                     kb_error *error);
/* The most probable class of each sample. */
kb_status kb_classify(const kb_predictor *predictor, const kb_dataset *data, size_t *labels,
                      kb_error *error);
/* The values of any node that depends on the input alone, such as logits or codes. */
kb_status kb_predict_node(const kb_predictor *predictor, kb_net_node node, const kb_dataset *data,
                          double *values, kb_error *error);

/* What does not apply to the task is NaN. */
typedef struct kb_evaluation {
    kb_status status;
    char message[KB_MESSAGE_SIZE];
    size_t count;
    double loss;      /* the mean of the task's loss, on scaled targets and without penalties */
    double accuracy;  /* 0 to 1 */
    double rms_error; /* over all outputs, in the units of the targets */
    double r_squared; /* 1 − Σ (y − t)² / Σ (t − mean t)², likewise */
} kb_evaluation;

/* `confusion`, unless NULL, gets the counts of a classification: a row for each true class, and a
 * column for each predicted one. */
kb_status kb_evaluate(const kb_predictor *predictor, const kb_dataset *data, size_t *confusion,
                      kb_evaluation *evaluation);

KB_END_PUBLIC
#endif
