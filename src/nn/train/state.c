/* A run's state is a list of finite numbers: a head, the history, the latest weights if the network
 * has gone back to better ones, and the learner's memory. Each epoch draws from a random stream of
 * its own, so no generator is saved. */
#include "nn/train/run.h"

#include "core/fail.h"
#include "core/memory.h"
#include "core/vector.h"

#include <math.h>
#include <string.h>

enum {
    FORMAT_VERSION = 1,
    EPOCH_SIZE = 5,
};

typedef struct head {
    size_t version;
    kb_train_options options;
    size_t training_rows, validation_rows, snapshot_size, memory_size;
    size_t epochs, steps, best_epoch;
    kb_run_place place;
    double first_loss;
} head;

/* The fields in their order: REAL(field), or WHOLE(field, its greatest value). */
#define MOST 1e15
// clang-format off
#define HEAD_FIELDS(WHOLE, REAL) \
    WHOLE(version, MOST) \
    WHOLE(options.epochs, MOST) WHOLE(options.batch_size, MOST) WHOLE(options.rule, KB_RULE_ADAM) \
    REAL(options.update.rate) REAL(options.update.momentum) REAL(options.update.decay) \
    REAL(options.update.beta1) REAL(options.update.beta2) REAL(options.update.epsilon) \
    WHOLE(options.schedule.kind, KB_INVERSE_RATE) REAL(options.schedule.factor) \
    WHOLE(options.schedule.period, MOST) WHOLE(options.schedule.warm_up, MOST) \
    REAL(options.weight_decay) WHOLE(options.scaling, KB_WHITENING_SCALING) \
    WHOLE(options.augmentation.shift, MOST) REAL(options.augmentation.rotation) \
    WHOLE(options.augmentation.flip, 1) REAL(options.augmentation.noise) \
    REAL(options.augmentation.masking) WHOLE(options.shuffle, 1) WHOLE(options.seed, UINT32_MAX) \
    REAL(options.validation_share) WHOLE(options.patience, MOST) \
    WHOLE(training_rows, MOST) WHOLE(validation_rows, MOST) WHOLE(snapshot_size, MOST) \
    WHOLE(memory_size, MOST) WHOLE(epochs, MOST) WHOLE(steps, MOST) WHOLE(best_epoch, MOST) \
    WHOLE(place.batch, MOST) WHOLE(place.rows, MOST) REAL(place.loss_sum) REAL(place.correct) \
    REAL(first_loss)
// clang-format on

#define ONE(...) 1,
#define HEAD_SIZE sizeof((char[]){HEAD_FIELDS(ONE, ONE)})

static size_t state_size(const head *h)
{
    return HEAD_SIZE + EPOCH_SIZE * h->epochs + (h->best_epoch ? h->snapshot_size : 0) +
           h->memory_size;
}

static double *write_head(const head *h, double *next)
{
#define WRITE_WHOLE(field, most) *next++ = fmin((double)h->field, most);
#define WRITE_REAL(field) *next++ = h->field;
    HEAD_FIELDS(WRITE_WHOLE, WRITE_REAL)
    return next;
}

static uint64_t read_whole(double x, double most, bool *sound)
{
    *sound = *sound && x >= 0 && x <= most && x == floor(x);
    return *sound ? (uint64_t)x : 0;
}

static kb_status read_head(const kb_train_state *state, head *h, char *message)
{
    *h = (head){.options = kb_train_defaults()};
    if (!state || !state->numbers || state->count == 0)
        return kb_fail(message, KB_BAD_INPUT, "there is no state to resume from");
    const double *next = state->numbers;
    if (*next != FORMAT_VERSION)
        return kb_fail(message, KB_BAD_INPUT,
                       "the training state has format %g, but this version reads format %d", *next,
                       FORMAT_VERSION);
    bool sound =
        state->count >= HEAD_SIZE && kb_first_not_finite(state->count, next) == state->count;
    if (sound) {
#define READ_WHOLE(field, most) h->field = (__typeof__(h->field))read_whole(*next++, most, &sound);
#define READ_REAL(field) h->field = *next++;
        HEAD_FIELDS(READ_WHOLE, READ_REAL)
    }
    if (!sound || state->count != state_size(h) || h->best_epoch > h->epochs)
        return kb_fail(message, KB_BAD_INPUT, "the training state is damaged");
    return KB_OK;
}

kb_status kb_train_resuming(const kb_train_state *state, kb_train_options *options, kb_error *error)
{
    head h;
    KB_TRY(read_head(state, &h, KB_MESSAGE_OF(error)));
    *options = h.options;
    options->resume = state;
    return KB_OK;
}

/* A figure that does not exist is saved as −1, which none of them can be. */
static double saved(double figure)
{
    return isnan(figure) ? -1 : figure;
}

static double loaded(double figure)
{
    return figure < 0 ? NAN : figure;
}

kb_status kb_save_state(kb_run *run)
{
    kb_train_result *result = run->result;
    head h = {FORMAT_VERSION,      run->options,
              run->training.count, run->validation.count,
              run->snapshot_size,  kb_learner_state_count(run->learner),
              result->epochs,      result->steps,
              run->best.epoch,     run->place,
              run->first_loss};
    size_t count = state_size(&h);
    double *numbers = kb_alloc(count, sizeof *numbers);
    if (!numbers)
        return kb_no_memory(run->error.message);
    double *next = write_head(&h, numbers);
    for (size_t e = 0; e < h.epochs; e++, next += EPOCH_SIZE) {
        kb_epoch epoch = result->history[e];
        double figures[EPOCH_SIZE] = {epoch.rate, epoch.loss, saved(epoch.accuracy),
                                      saved(epoch.validation_loss),
                                      saved(epoch.validation_accuracy)};
        memcpy(next, figures, sizeof figures);
    }
    if (h.best_epoch) {
        memcpy(next, run->now.numbers, h.snapshot_size * sizeof *next);
        next += h.snapshot_size;
    }
    kb_learner_get_state(run->learner, next);
    if (kb_first_not_finite(count, numbers) < count) {
        kb_free(numbers);
        return kb_fail(run->error.message, KB_DIVERGED, "the update rule's memory overflowed");
    }
    result->state = (kb_train_state){count, numbers};
    return KB_OK;
}

static kb_status check_same_run(const kb_run *run, const head *h, char *message)
{
    const kb_train_options *now = &run->options, *then = &h->options;
    const char *changed = now->rule != then->rule               ? "update rule"
                          : now->batch_size != then->batch_size ? "batch size"
                          : now->seed != then->seed             ? "seed"
                          : now->shuffle != then->shuffle       ? "shuffling"
                          : run->validation.count != h->validation_rows
                              ? "number of validation rows"
                          : run->training.count != h->training_rows ? "number of training rows"
                          : run->snapshot_size != h->snapshot_size ||
                                  kb_learner_state_count(run->learner) != h->memory_size
                              ? "network"
                              : NULL;
    if (changed)
        return kb_fail(message, KB_BAD_INPUT, "a run can be resumed only with the same %s",
                       changed);
    if (h->place.batch > run->batches || h->place.rows > h->training_rows ||
        (h->place.batch > 0) != (h->place.rows > 0) ||
        h->steps != kb_plus(kb_times(h->epochs, run->batches), h->place.batch))
        return kb_fail(message, KB_BAD_INPUT, "the training state is damaged");
    if (now->epochs < h->epochs)
        return kb_fail(
            message, KB_BAD_INPUT,
            "the run has had %zu epochs already, more than the %zu that it is to have in all",
            h->epochs, now->epochs);
    return KB_OK;
}

kb_status kb_load_state(kb_run *run, const kb_train_state *state)
{
    kb_train_result *result = run->result;
    head h;
    KB_TRY(read_head(state, &h, run->error.message));
    KB_TRY(check_same_run(run, &h, run->error.message));
    if (!KB_RESERVE(result->history, run->history_capacity, h.epochs))
        return kb_no_memory(run->error.message);
    const double *next = state->numbers + HEAD_SIZE;
    for (size_t e = 0; e < h.epochs; e++, next += EPOCH_SIZE)
        result->history[e] =
            (kb_epoch){next[0], next[1], loaded(next[2]), loaded(next[3]), loaded(next[4]), NAN};
    result->epochs = h.epochs;
    result->steps = h.steps;
    run->place = h.place;
    run->first_loss = h.first_loss;
    if (h.best_epoch && run->options.patience) { /* the network has the best weights */
        run->best.epoch = h.best_epoch;
        KB_TRY(kb_take_snapshot(run, run->best.numbers));
    }
    if (h.best_epoch) {
        KB_TRY(kb_restore_snapshot(run, next));
        next += h.snapshot_size;
    }
    return kb_learner_set_state(run->learner, h.steps, next, &run->error);
}
