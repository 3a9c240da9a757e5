/* The training loop: shuffle, step through the batches, look at the validation rows, and again.
 *
 * A loss can run away long before it overflows. So after each epoch a few fixed training rows, the
 * probe, are evaluated, and their loss is compared with what it was before the first step. */
#include "nn/train/run.h"

#include "core/fail.h"
#include "core/memory.h"
#include "core/order.h"
#include "core/value.h"
#include "core/vector.h"
#include "nn/graph/graph.h"

#include <math.h>
#include <omp.h>
#include <string.h>

enum {
    PROBE_ROWS = 64
};

/* Multiples of the first loss, or of 1 if that is less. They are empirical: a run often comes back
 * from above the first two, and hardly ever from above the third. */
static const double violent_growth = 10, unsound_growth = 100, hopeless_growth = 1e6;

kb_status kb_take_snapshot(kb_run *run, double *numbers)
{
    KB_TRY(kb_net_get_parameters(run->net, numbers, &run->error));
    return kb_net_get_statistics(run->net, numbers + kb_net_parameter_count(run->net), &run->error);
}

kb_status kb_restore_snapshot(kb_run *run, const double *numbers)
{
    KB_TRY(kb_net_set_parameters(run->net, numbers, &run->error));
    return kb_net_set_statistics(run->net, numbers + kb_net_parameter_count(run->net), &run->error);
}

static kb_status take_finite_snapshot(kb_run *run)
{
    run->now.epoch = run->result->epochs;
    KB_TRY(kb_take_snapshot(run, run->now.numbers));
    if (kb_first_not_finite(run->snapshot_size, run->now.numbers) < run->snapshot_size)
        return kb_fail(run->error.message, KB_DIVERGED, "a weight is not finite");
    return KB_OK;
}

static void keep_as(const kb_run *run, kb_snapshot *kept)
{
    kept->epoch = run->now.epoch;
    memcpy(kept->numbers, run->now.numbers, run->snapshot_size * sizeof *kept->numbers);
}

static kb_status evaluate(kb_run *run, const kb_dataset *data, kb_evaluation *evaluation)
{
    kb_status status = kb_evaluate_checked(run->predictor, data, NULL, evaluation);
    if (status != KB_OK)
        return kb_fail(run->error.message, status, "%s", evaluation->message);
    if (!isfinite(evaluation->loss))
        return kb_fail(run->error.message, KB_DIVERGED, "the loss is not finite");
    return KB_OK;
}

static kb_status count_correct(kb_run *run, const size_t *rows, size_t count)
{
    size_t pixels = run->feed.target_size, correct = 0;
    size_t classes = kb_net_shape_of(run->predictor->output).channels;
    KB_TRY(kb_learner_values(run->learner, run->predictor->output, run->logits, &run->error));
    for (size_t i = 0; i < count; i++) {
        kb_read_sample(run->training.targets, rows[i], pixels, run->labels);
        for (size_t p = 0; p < pixels; p++)
            correct += kb_argmax(run->logits + (i * pixels + p) * classes, classes) ==
                       (size_t)run->labels[p];
    }
    run->place.correct += (double)correct / (double)pixels;
    return KB_OK;
}

static kb_status take_step(kb_run *run, const kb_batch *batch, const size_t *rows)
{
    const kb_train_options *options = &run->options;
    kb_run_place *place = &run->place;
    kb_update_options update = options->update;
    update.rate = kb_scheduled_rate(options, run->result->steps, run->batches);
    double loss;
    KB_TRY(kb_learner_step(run->learner, batch, &update, &loss, &run->error));
    run->result->steps++;
    place->batch++;
    place->rows += batch->count;
    place->loss_sum += loss * (double)batch->count;
    if (run->predictor->task == KB_CLASSIFICATION)
        KB_TRY(count_correct(run, rows, batch->count));
    kb_train_progress progress = {run->result->epochs + 1,
                                  options->epochs,
                                  place->batch,
                                  run->batches,
                                  place->loss_sum / (double)place->rows,
                                  loss};
    if (options->on_batch && options->on_batch(&progress, options->user) != 0)
        return kb_fail(run->error.message, KB_STOPPED,
                       "stopped after batch %zu of %zu in epoch %zu", progress.batch,
                       progress.batches, progress.epoch);
    return KB_OK;
}

/* A resumed epoch makes its earlier batches again, for the random numbers that they draw. */
static kb_status run_batches(kb_run *run, kb_random *random)
{
    size_t n = run->training.count, batch_size = run->options.batch_size;
    for (size_t i = 0; i < n; i++)
        run->order[i] = kb_dataset_row(&run->training, i);
    if (run->options.shuffle)
        kb_shuffle(run->order, n, random);
    for (size_t b = 0; b < run->batches; b++) {
        const size_t *rows = run->order + b * batch_size;
        size_t count = b + 1 < run->batches ? batch_size : n - b * batch_size;
        kb_batch batch = kb_feed_batch(&run->feed, &run->training, rows, count, random);
        if (b == run->place.batch)
            KB_TRY(take_step(run, &batch, rows));
    }
    return KB_OK;
}

/* Whether the probe is predicted as well by its mean target, or by its commonest label. */
static bool is_no_better_than_a_constant(const kb_run *run, const kb_evaluation *probe)
{
    if (run->predictor->task != KB_CLASSIFICATION)
        return probe->r_squared <= 0;
    double labels[PROBE_ROWS];
    size_t commonest = 0;
    for (size_t i = 0; run->feed.target_size == 1 && i < probe->count; i++) {
        size_t same = 1;
        kb_read_sample(run->probe.targets, run->probe_rows[i], 1, &labels[i]);
        for (size_t earlier = 0; earlier < i; earlier++)
            same += labels[earlier] == labels[i];
        commonest = kb_max_size(commonest, same);
    }
    return commonest < probe->count && probe->accuracy <= (double)commonest / (double)probe->count;
}

static double unit_of_growth(const kb_run *run)
{
    return kb_larger(run->first_loss, 1);
}

/* A blow-up can leave every ReLU at 0. The loss then comes down again, to that of a constant. */
static kb_status judge_final_weights(kb_run *run, const kb_evaluation *probe)
{
    if (!is_no_better_than_a_constant(run, probe))
        return KB_OK;
    double peak = 0;
    for (size_t e = 0; e < run->result->epochs; e++)
        peak = kb_larger(peak, run->result->history[e].loss);
    if (peak > violent_growth * unit_of_growth(run))
        return kb_fail(run->error.message, KB_DIVERGED,
                       "the loss grew from %.3g to %.3g, and the network ended no better than a "
                       "constant guess",
                       run->first_loss, peak);
    return kb_fail(run->result->message, KB_OK,
                   "on %zu of its training rows, the network does no better than a constant guess; "
                   "try another rate, or more epochs",
                   probe->count);
}

static kb_status judge_epoch(kb_run *run, const kb_epoch *epoch)
{
    kb_evaluation probe;
    KB_TRY(take_finite_snapshot(run));
    KB_TRY(evaluate(run, &run->probe, &probe));
    double unit = unit_of_growth(run), worst = kb_larger(probe.loss, epoch->loss);
    bool is_last = run->now.epoch == run->options.epochs && run->best.epoch == 0;
    if (!(worst <= hopeless_growth * unit) || (is_last && probe.loss > unsound_growth * unit))
        return kb_fail(run->error.message, KB_DIVERGED, "the loss grew from %.3g to %.3g",
                       run->first_loss, worst);
    if (probe.loss > unsound_growth * unit)
        return KB_OK;
    keep_as(run, &run->sound);
    if (run->options.patience > 0 &&
        (run->best.epoch == 0 ||
         epoch->validation_loss < run->result->history[run->best.epoch - 1].validation_loss))
        keep_as(run, &run->best);
    return is_last && run->best.epoch == 0 ? judge_final_weights(run, &probe) : KB_OK;
}

static kb_status report_epoch(kb_run *run, const kb_epoch *epoch)
{
    kb_trace trace = run->options.trace;
    if (!trace.on_step)
        return KB_OK;
    kb_value values[] = {kb_real("rate", epoch->rate), kb_real("loss", epoch->loss),
                         kb_real("accuracy", epoch->accuracy),
                         kb_real("validation_loss", epoch->validation_loss),
                         kb_real("validation_accuracy", epoch->validation_accuracy)};
    kb_step step = {run->result->epochs, 0, values};
    for (size_t k = 0; k < KB_LENGTH(values); k++)
        if (!isnan(values[k].number))
            values[step.count++] = values[k];
    return trace.on_step(&step, trace.user) ? kb_stopped(run->error.message) : KB_OK;
}

static kb_status run_epoch(kb_run *run)
{
    kb_train_result *result = run->result;
    double started = omp_get_wtime(), rows = (double)run->training.count;
    if (!KB_RESERVE(result->history, run->history_capacity, result->epochs + 1))
        return kb_no_memory(run->error.message);
    kb_random *random = kb_random_new(kb_derived_seed(run->options.seed, result->epochs));
    kb_status status = random ? run_batches(run, random) : kb_no_memory(run->error.message);
    kb_random_free(random);
    KB_TRY(status);

    kb_evaluation validation = {.loss = NAN, .accuracy = NAN};
    if (run->validation.count > 0)
        KB_TRY(evaluate(run, &run->validation, &validation));
    kb_epoch *epoch = &result->history[result->epochs++];
    *epoch = (kb_epoch){
        .rate = kb_scheduled_rate(&run->options, result->steps - 1, run->batches),
        .loss = run->place.loss_sum / rows,
        .accuracy = run->predictor->task == KB_CLASSIFICATION ? run->place.correct / rows : NAN,
        .validation_loss = validation.loss,
        .validation_accuracy = validation.accuracy,
        .seconds = omp_get_wtime() - started};
    run->place = (kb_run_place){0};
    KB_TRY(judge_epoch(run, epoch));
    return report_epoch(run, epoch);
}

static kb_status run_epochs(kb_run *run)
{
    kb_train_result *result = run->result;
    while (result->epochs < run->options.epochs) {
        if (run->best.epoch > 0 && result->epochs - run->best.epoch >= run->options.patience) {
            result->stopped_early = true;
            break;
        }
        KB_TRY(run_epoch(run));
    }
    return KB_OK;
}

static kb_status judge_best_weights(kb_run *run)
{
    kb_evaluation probe;
    KB_TRY(kb_restore_snapshot(run, run->best.numbers));
    KB_TRY(evaluate(run, &run->probe, &probe));
    return judge_final_weights(run, &probe);
}

/* Saves the state, and leaves the network with the weights that it is to keep. */
static kb_status conclude(kb_run *run, kb_status status)
{
    kb_train_result *result = run->result;
    if (status == KB_OK || status == KB_STOPPED) {
        kb_status saved = take_finite_snapshot(run);
        if (saved == KB_OK && status == KB_OK && run->best.epoch > 0)
            saved = judge_best_weights(run);
        if (saved == KB_OK && run->options.keep_state)
            saved = kb_save_state(run);
        status = saved == KB_OK ? status : saved;
    }
    if (!kb_status_has_result(status))
        return status;
    const kb_snapshot *kept = run->best.epoch > 0     ? &run->best
                              : status == KB_DIVERGED ? &run->sound
                                                      : &run->now;
    result->kept_epoch = kept->epoch;
    if (kept != &run->now)
        KB_TRY(kb_restore_snapshot(run, kept->numbers));
    if (status != KB_DIVERGED)
        return status;
    kb_error cause = run->error;
    return kb_fail(run->error.message, status,
                   "training diverged after %zu step%s: %s; try a lower rate than %g",
                   result->steps, result->steps == 1 ? "" : "s", cause.message,
                   run->options.update.rate);
}

/* Batch normalisation of a plain vector has nothing to go by in a batch of one row. */
static kb_status count_batches(kb_run *run)
{
    bool *needed = kb_net_ancestors(run->predictor->loss), normalizes = false, needs_two = false;
    if (!needed)
        return kb_no_memory(run->error.message);
    for (size_t i = 0; i <= run->predictor->loss.index; i++) {
        kb_net_node node = kb_net_node_at(run->net, i);
        if (needed[i] && kb_net_layer_of(node)->kind == KB_LAYER_BATCH_NORM) {
            normalizes = true;
            needs_two |= kb_node_size(node) == kb_net_shape_of(node).channels;
        }
    }
    kb_free(needed);
    size_t n = run->training.count, size = kb_min_size(run->options.batch_size, n);
    if (needs_two && size == 1)
        return kb_fail(run->error.message, KB_BAD_INPUT,
                       "batch normalisation needs batches of at least two rows");
    run->batches = n / size + (n % size > (normalizes ? 1 : 0));
    return KB_OK;
}

static kb_status allocate(kb_run *run)
{
    const kb_predictor *predictor = run->predictor;
    size_t n = run->training.count, capacity = kb_min_size(run->options.batch_size, n) + 1;
    size_t logits = predictor->task == KB_CLASSIFICATION ? kb_node_size(predictor->output) : 0;
    size_t size = kb_net_parameter_count(run->net) + kb_net_statistic_count(run->net);
    run->snapshot_size = size;
    run->block = KB_ALLOC_PARTS(KB_PART(run->order, n), KB_PART(run->probe_rows, PROBE_ROWS),
                                KB_PART(run->logits, kb_times(capacity, logits)),
                                KB_PART(run->labels, logits), KB_PART(run->now.numbers, size),
                                KB_PART(run->sound.numbers, size),
                                KB_PART(run->best.numbers, run->options.patience ? size : 0));
    if (!run->block ||
        !kb_feed_begin(&run->feed, predictor, capacity, true, &run->options.augmentation))
        return kb_no_memory(run->error.message);
    run->probe = run->training;
    run->probe.count = kb_min_size(n, PROBE_ROWS);
    run->probe.rows = run->probe_rows;
    for (size_t i = 0; i < run->probe.count; i++)
        run->probe_rows[i] = kb_dataset_row(&run->training, i * n / run->probe.count);
    return KB_OK;
}

kb_status kb_prepare_data(kb_predictor *predictor, const kb_dataset *data,
                          const kb_train_options *options, bool with_targets, kb_dataset *training,
                          kb_dataset *validation, size_t **rows, kb_error *error)
{
    char *message = KB_MESSAGE_OF(error);
    *rows = NULL;
    KB_TRY(kb_check_dataset(predictor, data, with_targets, message));
    KB_TRY(kb_check_train_options(predictor, options, message));
    *training = *data;
    *validation = options->validation_data ? *options->validation_data : (kb_dataset){0};
    if (options->validation_data) {
        kb_error cause;
        kb_status status = kb_check_dataset(predictor, validation, with_targets, cause.message);
        if (status != KB_OK)
            return kb_fail(message, status, "in the validation data, %s", cause.message);
    } else if (options->validation_share > 0) {
        bool by_class = predictor->task == KB_CLASSIFICATION &&
                        kb_node_size(predictor->target) == 1 && data->targets.data;
        *rows = kb_alloc(data->count, sizeof **rows);
        if (!*rows)
            return kb_no_memory(message);
        KB_TRY(kb_dataset_split(data, options->validation_share, by_class, options->seed, *rows,
                                training, validation, error));
    }
    return kb_fit_scaling(predictor, training, options->scaling, error);
}

static kb_status begin(kb_run *run, const kb_dataset *data)
{
    const kb_train_options *options = &run->options;
    KB_TRY(kb_prepare_data(run->predictor, data, options, true, &run->training, &run->validation,
                           &run->split_rows, &run->error));
    run->result->training_rows = run->training.count;
    run->result->validation_rows = run->validation.count;
    run->net = run->predictor->output.net;
    KB_TRY(kb_net_status(run->net, &run->error));
    if (run->predictor->loss.net != run->net || !kb_net_layer_of(run->predictor->loss))
        return kb_fail(run->error.message, KB_BAD_INPUT, "the loss is no node of the network");
    KB_TRY(count_batches(run));
    KB_TRY(kb_net_set_weight_decay(run->net, options->weight_decay, &run->error));
    KB_TRY(kb_learner_new(run->predictor->loss, options->rule, &run->learner, &run->error));
    KB_TRY(allocate(run));
    if (options->resume) {
        KB_TRY(kb_load_state(run, options->resume));
    } else {
        kb_evaluation probe;
        KB_TRY(evaluate(run, &run->probe, &probe));
        run->first_loss = probe.loss;
    }
    run->sound.epoch = run->result->epochs;
    return kb_take_snapshot(run, run->sound.numbers);
}

kb_status kb_train(kb_predictor *predictor, const kb_dataset *data, const kb_train_options *options,
                   kb_train_result *result)
{
    kb_train_result outcome = {0};
    kb_run run = {.predictor = predictor,
                  .options = options ? *options : kb_train_defaults(),
                  .result = &outcome};
    kb_status status = begin(&run, data);
    if (status == KB_OK)
        status = conclude(&run, run_epochs(&run));
    else if (status == KB_DIVERGED)
        status = kb_fail(run.error.message, KB_BAD_INPUT,
                         "the loss overflows before any training, so the data needs scaling");
    kb_learner_free(run.learner);
    kb_feed_release(&run.feed);
    kb_free(run.block);
    kb_free(run.split_rows);
    outcome.status = status;
    if (status != KB_OK)
        kb_set_message(outcome.message, "%s", run.error.message);
    if (result)
        *result = outcome;
    else
        kb_train_result_free(&outcome);
    return status;
}

void kb_train_result_free(kb_train_result *result)
{
    if (!result)
        return;
    union {
        const double *shown;
        double *owned;
    } numbers = {result->state.numbers};
    kb_free(numbers.owned);
    kb_free(result->history);
    result->history = NULL;
    result->state = (kb_train_state){0};
}
