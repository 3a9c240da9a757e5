/* Prediction and evaluation, a block of rows at a time. */
#include "nn/train/data.h"

#include "core/fail.h"
#include "core/memory.h"
#include "core/vector.h"

#include <math.h>
#include <string.h>

enum {
    MOST_ROWS = 2048,
    MOST_NUMBERS = 1 << 21, /* in the inputs, or in the values, of a block */
};

/* It is given the node's values for each sample in turn, and may overwrite them. */
typedef void visitor(size_t sample, double *values, void *user);

static kb_status visit_values(const kb_predictor *predictor, kb_net_node node,
                              const kb_dataset *data, visitor *visit, void *user, char *message)
{
    size_t size = kb_node_size(node), widest = kb_max_size(size, kb_node_size(predictor->input));
    size_t capacity = kb_min_size(kb_min_size(data->count, MOST_ROWS), 1 + MOST_NUMBERS / widest);
    size_t *rows;
    double *values;
    void *block = KB_ALLOC_PARTS(KB_PART(rows, capacity), KB_PART(values, capacity * size));
    kb_feed feed;
    kb_error error = {"out of memory"};
    kb_status status =
        kb_feed_begin(&feed, predictor, capacity, false, NULL) && block ? KB_OK : KB_NO_MEMORY;
    for (size_t first = 0; status == KB_OK && first < data->count; first += capacity) {
        size_t count = kb_min_size(capacity, data->count - first);
        for (size_t i = 0; i < count; i++)
            rows[i] = kb_dataset_row(data, first + i);
        kb_batch batch = kb_feed_batch(&feed, data, rows, count, NULL);
        status = kb_net_predict(node, &batch, values, &error);
        size_t finite = status == KB_OK ? kb_first_not_finite(count * size, values) : count * size;
        if (finite < count * size)
            status =
                kb_fail(error.message, KB_DIVERGED,
                        "the network's output for row %zu is not finite", rows[finite / size] + 1);
        for (size_t i = 0; status == KB_OK && i < count; i++)
            visit(first + i, values + i * size, user);
    }
    kb_feed_release(&feed);
    kb_free(block);
    return status == KB_OK ? KB_OK : kb_fail(message, status, "%s", error.message);
}

/* Outside training, an output that is not finite leaves no result to read. */
static kb_status as_refusal(kb_status status)
{
    return status == KB_DIVERGED ? KB_BAD_INPUT : status;
}

/* Turns logits z into probabilities, and returns −log p of the given class. */
static double softmax(double *z, size_t n, size_t label)
{
    double largest = z[kb_argmax(z, n)], shortfall = largest - z[label], sum = 0;
    for (size_t k = 0; k < n; k++)
        sum += z[k] = exp(z[k] - largest);
    kb_scale(n, 1 / sum, z, z);
    return log(sum) + shortfall;
}

static double unscaled(const kb_data_scaling *scaling, size_t j, double y)
{
    return scaling->count ? scaling->mean[j] + scaling->deviation[j] * y : y;
}

typedef struct delivery {
    const kb_predictor *predictor;
    size_t size, classes;
    double *values;
    size_t *labels;
} delivery;

static void deliver_values(size_t sample, double *values, void *user)
{
    const delivery *to = user;
    memcpy(to->values + sample * to->size, values, to->size * sizeof *values);
}

static void deliver_outputs(size_t sample, double *values, void *user)
{
    const delivery *to = user;
    if (to->predictor->task == KB_CLASSIFICATION)
        for (size_t j = 0; j < to->size; j += to->classes)
            softmax(values + j, to->classes, 0);
    else
        for (size_t j = 0; j < to->size; j++)
            values[j] = unscaled(kb_target_scaling_of(to->predictor), j, values[j]);
    deliver_values(sample, values, user);
}

static void deliver_labels(size_t sample, double *values, void *user)
{
    const delivery *to = user;
    size_t pixels = to->size / to->classes;
    for (size_t p = 0; p < pixels; p++)
        to->labels[sample * pixels + p] = kb_argmax(values + p * to->classes, to->classes);
}

/* `chosen` is NULL for the predictor's output. */
static kb_status deliver(const kb_net_node *chosen, const kb_dataset *data, visitor *visit,
                         delivery to, char *message)
{
    if (!to.predictor)
        return kb_fail(message, KB_BAD_INPUT, "there is no predictor");
    KB_TRY(kb_check_dataset(to.predictor, data, false, message));
    kb_net_node node = chosen ? *chosen : to.predictor->output;
    if (node.net != to.predictor->output.net || !kb_net_layer_of(node))
        return kb_fail(message, KB_BAD_INPUT, "the node is not one of the predictor's network");
    if (!to.values && !to.labels)
        return kb_fail(message, KB_BAD_INPUT, "there is no room for the predictions");
    to.size = kb_node_size(node);
    to.classes = kb_net_shape_of(node).channels;
    return as_refusal(visit_values(to.predictor, node, data, visit, &to, message));
}

kb_status kb_predict(const kb_predictor *predictor, const kb_dataset *data, double *outputs,
                     kb_error *error)
{
    return deliver(NULL, data, deliver_outputs, (delivery){predictor, .values = outputs},
                   KB_MESSAGE_OF(error));
}

kb_status kb_classify(const kb_predictor *predictor, const kb_dataset *data, size_t *labels,
                      kb_error *error)
{
    if (predictor && predictor->task != KB_CLASSIFICATION)
        return kb_fail(KB_MESSAGE_OF(error), KB_BAD_INPUT,
                       "the predictor gives numbers, not classes");
    return deliver(NULL, data, deliver_labels, (delivery){predictor, .labels = labels},
                   KB_MESSAGE_OF(error));
}

kb_status kb_predict_node(const kb_predictor *predictor, kb_net_node node, const kb_dataset *data,
                          double *values, kb_error *error)
{
    return deliver(&node, data, deliver_values, (delivery){predictor, .values = values},
                   KB_MESSAGE_OF(error));
}

typedef struct tally {
    const kb_predictor *predictor;
    const kb_dataset *data;
    size_t size, classes; /* of a target, and the channels of an output */
    double *t, *mean;     /* a target, and the mean of those so far */
    size_t *confusion;
    double loss, correct, squared_error, squared_spread;
} tally;

static void tally_labels(size_t sample, double *logits, void *user)
{
    tally *sums = user;
    kb_read_sample(sums->data->targets, kb_dataset_row(sums->data, sample), sums->size, sums->t);
    for (size_t p = 0; p < sums->size; p++, logits += sums->classes) {
        size_t label = (size_t)sums->t[p], predicted = kb_argmax(logits, sums->classes);
        sums->correct += predicted == label;
        sums->loss += softmax(logits, sums->classes, label);
        if (sums->confusion)
            sums->confusion[label * sums->classes + predicted]++;
    }
}

static void tally_numbers(size_t sample, double *y, void *user)
{
    tally *sums = user;
    const kb_data_scaling *scaling = kb_target_scaling_of(sums->predictor);
    const double *t = sums->t, weight = 1 / (double)(sample + 1);
    kb_read_sample(kb_targets_of(sums->predictor, sums->data), kb_dataset_row(sums->data, sample),
                   sums->size, sums->t);
    double loss = 0, squared_error = 0, squared_spread = 0;
    for (size_t j = 0; j < sums->size; j++) {
        double error = unscaled(scaling, j, y[j]) - t[j], away = t[j] - sums->mean[j];
        double scaled_error = !scaling->count             ? error
                              : scaling->deviation[j] > 0 ? error / scaling->deviation[j]
                                                          : y[j];
        loss += scaled_error * scaled_error / 2;
        squared_error += error * error;
        sums->mean[j] += weight * away; /* Welford's update */
        squared_spread += away * (t[j] - sums->mean[j]);
    }
    sums->loss += loss;
    sums->squared_error += squared_error;
    sums->squared_spread += squared_spread;
}

static kb_evaluation blank_evaluation(void)
{
    return (kb_evaluation){.loss = NAN, .accuracy = NAN, .rms_error = NAN, .r_squared = NAN};
}

kb_status kb_evaluate_checked(const kb_predictor *predictor, const kb_dataset *data,
                              size_t *confusion, kb_evaluation *evaluation)
{
    *evaluation = blank_evaluation();
    bool classifies = predictor->task == KB_CLASSIFICATION;
    tally sums = {predictor, data, kb_node_size(predictor->target),
                  kb_net_shape_of(predictor->output).channels, .confusion = confusion};
    sums.t = kb_alloc_zeroed(2 * sums.size, sizeof *sums.t);
    if (!sums.t)
        return kb_no_memory(evaluation->message);
    sums.mean = sums.t + sums.size;
    if (classifies && confusion)
        memset(confusion, 0, sums.classes * sums.classes * sizeof *confusion);
    kb_status status =
        visit_values(predictor, predictor->output, data, classifies ? tally_labels : tally_numbers,
                     &sums, evaluation->message);
    kb_free(sums.t);
    KB_TRY(status);
    double numbers = (double)data->count * (double)sums.size;
    evaluation->count = data->count;
    evaluation->loss = sums.loss / (double)data->count;
    if (classifies)
        evaluation->accuracy = sums.correct / numbers;
    else
        evaluation->rms_error = sqrt(sums.squared_error / numbers);
    if (sums.squared_spread > 0)
        evaluation->r_squared = 1 - sums.squared_error / sums.squared_spread;
    return KB_OK;
}

kb_status kb_evaluate(const kb_predictor *predictor, const kb_dataset *data, size_t *confusion,
                      kb_evaluation *evaluation)
{
    kb_evaluation outcome = blank_evaluation();
    kb_status status = kb_check_dataset(predictor, data, true, outcome.message);
    if (status == KB_OK)
        status = as_refusal(kb_evaluate_checked(predictor, data, confusion, &outcome));
    outcome.status = status;
    if (evaluation)
        *evaluation = outcome;
    return status;
}
