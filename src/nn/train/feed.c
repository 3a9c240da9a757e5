/* A batch is read, moved, scaled and corrupted, in that order. */
#include "nn/train/data.h"

#include "core/memory.h"
#include "linalg/dense.h"

#include <math.h>
#include <string.h>

/* Whether one scale and one shift do for all the numbers of a sample, without losing digits. */
static bool is_uniform(const kb_data_scaling *scaling)
{
    if (scaling->count == 0)
        return true;
    double mean = scaling->mean[0], deviation = scaling->deviation[0];
    for (size_t j = 1; j < scaling->count; j++)
        if (scaling->mean[j] != mean || scaling->deviation[j] != deviation)
            return false;
    return !scaling->whitening && fabs(mean) < 4 * deviation && deviation > 1e-20 &&
           deviation < 1e20;
}

static kb_samples uniformly_scaled(kb_samples samples, const kb_data_scaling *scaling)
{
    if (scaling->count > 0) {
        samples.scale /= scaling->deviation[0];
        samples.shift = (samples.shift - scaling->mean[0]) / scaling->deviation[0];
    }
    return samples;
}

static size_t slot_of(kb_net_node input)
{
    size_t slot = 0;
    for (size_t i = 0; i < input.index; i++)
        slot += kb_net_layer_of(kb_net_node_at(input.net, i))->kind == KB_LAYER_INPUT;
    return slot;
}

static void invert_deviations(const kb_data_scaling *scaling, double *factors)
{
    for (size_t j = 0; j < scaling->count; j++)
        factors[j] = scaling->deviation[j] > 0 ? 1 / scaling->deviation[j] : 0;
}

bool kb_feed_begin(kb_feed *feed, const kb_predictor *predictor, size_t capacity, bool with_targets,
                   const kb_augmentation *augmentation)
{
    const kb_data_scaling *scaling = &predictor->input_scaling;
    const kb_data_scaling *target_scaling = kb_target_scaling_of(predictor);
    *feed = (kb_feed){.predictor = predictor,
                      .augmentation = augmentation ? *augmentation : (kb_augmentation){0},
                      .with_targets = with_targets,
                      .input_slot = slot_of(predictor->input),
                      .target_slot = slot_of(predictor->target),
                      .size = kb_node_size(predictor->input),
                      .target_size = kb_node_size(predictor->target)};
    feed->gathers = kb_moves_images(&feed->augmentation) || feed->augmentation.noise > 0 ||
                    feed->augmentation.masking > 0 || !is_uniform(scaling) ||
                    (with_targets && !is_uniform(target_scaling));
    if (!feed->gathers)
        return true;
    feed->block = KB_ALLOC_PARTS(
        KB_PART(feed->x, kb_times(capacity, feed->size)),
        KB_PART(feed->t, with_targets ? kb_times(capacity, feed->target_size) : 0),
        KB_PART(feed->spare, kb_times(scaling->whitening ? capacity : 1, feed->size)),
        KB_PART(feed->factors, scaling->count),
        KB_PART(feed->target_factors, target_scaling->count));
    if (!feed->block)
        return false;
    invert_deviations(scaling, feed->factors);
    invert_deviations(target_scaling, feed->target_factors);
    return true;
}

void kb_feed_release(kb_feed *feed)
{
    kb_free(feed->block);
}

static void standardize(const kb_data_scaling *scaling, const double *factors, double *x)
{
    KB_KERNELS(kb_sample_kernels)->standardize(scaling->count, scaling->mean, factors, x);
}

static int draw_shift(size_t most, kb_random *random)
{
    return (int)kb_random_below(random, 2 * most + 1) - (int)most;
}

static kb_motion draw_motion(const kb_augmentation *augmentation, kb_random *random)
{
    kb_motion m;
    m.angle = (2 * kb_random_uniform(random) - 1) * augmentation->rotation * (M_PI / 180);
    m.down = draw_shift(augmentation->shift, random);
    m.right = draw_shift(augmentation->shift, random);
    m.flip = augmentation->flip && kb_random_below(random, 2);
    return m;
}

static uint32_t draw_seed(kb_random *random)
{
    return (uint32_t)(kb_random_uniform(random) * 0x1p32);
}

/* Returns the array that holds the inputs. */
static const double *gather(const kb_feed *feed, const kb_dataset *data, const size_t *rows,
                            size_t count, kb_random *random)
{
    const kb_predictor *predictor = feed->predictor;
    size_t size = feed->size;
    const kb_sample_kernels *kernels = KB_KERNELS(kb_sample_kernels);
    const kb_augmentation *augmentation = &feed->augmentation;
    kb_net_shape shape = kb_net_shape_of(predictor->input);
    bool moves = kb_moves_images(augmentation);
    for (size_t i = 0; i < count; i++) {
        double *x = feed->x + i * size;
        kb_read_sample(data->inputs, rows[i], size, moves ? feed->spare : x);
        if (moves)
            kernels->move(draw_motion(augmentation, random), shape, feed->spare, x);
        standardize(&predictor->input_scaling, feed->factors, x);
        if (!feed->with_targets)
            continue;
        double *t = feed->t + i * feed->target_size;
        if (predictor->task == KB_RECONSTRUCTION) {
            memcpy(t, x, size * sizeof *t);
        } else {
            kb_read_sample(data->targets, rows[i], feed->target_size, t);
            standardize(&predictor->target_scaling, feed->target_factors, t);
        }
    }
    const double *whitening = predictor->input_scaling.whitening;
    double *inputs = whitening ? feed->spare : feed->x;
    if (whitening)
        kb_gemm(1, kb_view(feed->x, count, size), false, kb_view(whitening, size, size), false, 0,
                kb_matrix_of(inputs, count, size));
    if (augmentation->noise > 0)
        kernels->add_noise(augmentation->noise, draw_seed(random), count * size, inputs);
    if (augmentation->masking > 0)
        kernels->mask(augmentation->masking, draw_seed(random), count * size, inputs);
    return inputs;
}

kb_batch kb_feed_batch(const kb_feed *feed, const kb_dataset *data, const size_t *rows,
                       size_t count, kb_random *random)
{
    const kb_predictor *predictor = feed->predictor;
    kb_batch batch = {.count = count, .rows = feed->gathers ? NULL : rows};
    batch.inputs[feed->input_slot] =
        feed->gathers ? kb_double_samples(gather(feed, data, rows, count, random))
                      : uniformly_scaled(data->inputs, &predictor->input_scaling);
    if (feed->with_targets)
        batch.inputs[feed->target_slot] =
            feed->gathers
                ? kb_double_samples(feed->t)
                : uniformly_scaled(kb_targets_of(predictor, data), kb_target_scaling_of(predictor));
    return batch;
}
