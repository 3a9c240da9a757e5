/* Reading, checking and splitting data sets. */
#include "nn/train/data.h"

#include "core/fail.h"
#include "core/memory.h"
#include "core/vector.h"

#include <math.h>
#include <stdlib.h>

/* Fisher and Yates */
void kb_shuffle(size_t *items, size_t count, kb_random *random)
{
    for (size_t i = count; i > 1; i--) {
        size_t other = kb_random_below(random, i), item = items[other];
        items[other] = items[i - 1];
        items[i - 1] = item;
    }
}

kb_samples kb_targets_of(const kb_predictor *predictor, const kb_dataset *data)
{
    return predictor->task == KB_RECONSTRUCTION ? data->inputs : data->targets;
}

static kb_status check_samples(kb_samples samples, const char *name, char *message)
{
    if (!samples.data)
        return kb_fail(message, KB_BAD_INPUT, "the data has no %ss", name);
    if (samples.type > KB_BYTE_SAMPLES || samples.scale == 0 || !isfinite(samples.scale) ||
        !isfinite(samples.shift))
        return kb_fail(message, KB_BAD_INPUT,
                       "the %ss need a type, a finite scale that is not 0, and a finite shift",
                       name);
    return KB_OK;
}

/* They are labels unless `classes` is 0. */
static kb_status check_rows(const kb_dataset *data, kb_samples samples, const char *name,
                            size_t size, size_t classes, double *x, char *message)
{
    KB_TRY(check_samples(samples, name, message));
    if (samples.type == KB_BYTE_SAMPLES && classes == 0)
        return KB_OK;
    for (size_t i = 0; i < data->count; i++) {
        size_t row = kb_dataset_row(data, i);
        kb_read_sample(samples, row, size, x);
        if (kb_first_not_finite(size, x) < size)
            return kb_fail(message, KB_BAD_INPUT, "the %s of row %zu is not finite", name, row + 1);
        for (size_t j = 0; classes > 0 && j < size; j++)
            if (x[j] < 0 || x[j] >= (double)classes || x[j] != (double)(size_t)x[j])
                return kb_fail(message, KB_BAD_INPUT,
                               "the label of row %zu is %g, but the network's %zu classes are "
                               "numbered from 0 to %zu",
                               row + 1, x[j], classes, classes - 1);
    }
    return KB_OK;
}

kb_status kb_check_dataset(const kb_predictor *predictor, const kb_dataset *data, bool with_targets,
                           char *message)
{
    if (!predictor)
        return kb_fail(message, KB_BAD_INPUT, "there is no predictor");
    if (!data || data->count == 0)
        return kb_fail(message, KB_BAD_INPUT, "the data has no rows");
    size_t size = kb_node_size(predictor->input), target_size = kb_node_size(predictor->target);
    double *x = kb_alloc(kb_max_size(size, target_size), sizeof *x);
    if (!x)
        return kb_no_memory(message);
    kb_status status = check_rows(data, data->inputs, "input", size, 0, x, message);
    if (status == KB_OK && with_targets && predictor->task == KB_CLASSIFICATION)
        status = check_rows(data, data->targets, "label", target_size,
                            kb_net_shape_of(predictor->output).channels, x, message);
    if (status == KB_OK && with_targets && predictor->task == KB_REGRESSION)
        status = check_rows(data, data->targets, "target", target_size, 0, x, message);
    kb_free(x);
    return status;
}

typedef struct ticket {
    double label;
    size_t lot, sample;
} ticket;

static int by_label_then_lot(const void *first, const void *second)
{
    const ticket *a = first, *b = second;
    if (a->label != b->label)
        return a->label < b->label ? -1 : 1;
    return (a->lot > b->lot) - (a->lot < b->lot);
}

/* The samples line up by class, in random order within each, and are held at even intervals. */
static kb_status draw(const kb_dataset *data, bool by_class, size_t held_count, const size_t *lots,
                      ticket *line, bool *is_held, char *message)
{
    size_t n = data->count;
    for (size_t i = 0; i < n; i++) {
        line[i] = (ticket){0, lots[i], i};
        if (by_class)
            kb_read_sample(data->targets, kb_dataset_row(data, i), 1, &line[i].label);
        if (isnan(line[i].label))
            return kb_fail(message, KB_BAD_INPUT, "the label of row %zu is not finite",
                           kb_dataset_row(data, i) + 1);
    }
    qsort(line, n, sizeof *line, by_label_then_lot);
    for (size_t i = 0, due = n / 2; i < n; i++) {
        due += held_count;
        is_held[line[i].sample] = due >= n;
        due -= due >= n ? n : 0;
    }
    return KB_OK;
}

kb_status kb_dataset_split(const kb_dataset *data, double share, bool by_class, uint32_t seed,
                           size_t *rows, kb_dataset *rest, kb_dataset *held, kb_error *error)
{
    char *message = KB_MESSAGE_OF(error);
    if (!data || data->count < 2)
        return kb_fail(message, KB_BAD_INPUT, "it takes at least two rows to hold some back");
    if (!(share > 0 && share < 1))
        return kb_fail(message, KB_BAD_INPUT,
                       "the share of rows to hold back is %g, but must lie between 0 and 1", share);
    if (rows == data->rows)
        return kb_fail(message, KB_BAD_INPUT, "the parts need rows apart from those of the data");
    if (by_class)
        KB_TRY(check_samples(data->targets, "label", message));
    kb_dataset whole = *data;
    size_t n = whole.count;
    size_t held_count = kb_min_size(n - 1, kb_max_size(1, (size_t)round(share * (double)n)));
    ticket *line;
    bool *is_held;
    void *block = KB_ALLOC_PARTS(KB_PART(line, n), KB_PART(is_held, n));
    kb_random *random = kb_random_new(seed);
    kb_status status = block && random ? KB_OK : kb_no_memory(message);
    if (status == KB_OK) {
        for (size_t i = 0; i < n; i++)
            rows[i] = i;
        kb_shuffle(rows, n, random);
        status = draw(&whole, by_class, held_count, rows, line, is_held, message);
    }
    if (status == KB_OK) {
        size_t next[2] = {0, n - held_count};
        for (size_t i = 0; i < n; i++)
            rows[next[is_held[i]]++] = kb_dataset_row(&whole, i);
        *rest = (kb_dataset){n - held_count, whole.inputs, whole.targets, rows};
        *held = (kb_dataset){held_count, whole.inputs, whole.targets, rows + rest->count};
    }
    kb_random_free(random);
    kb_free(block);
    return status;
}
