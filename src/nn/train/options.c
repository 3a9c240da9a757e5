/* The options of training: their defaults, their limits, and the rate that they give. */
#include "nn/train/run.h"

#include "core/fail.h"
#include "core/order.h"

#include <float.h>
#include <math.h>

kb_train_options kb_train_defaults(void)
{
    kb_train_options options = {.epochs = 5,
                                .batch_size = 100,
                                .rule = KB_RULE_ADAM,
                                .update = kb_update_defaults(),
                                .schedule = {.factor = 0.5, .period = 1},
                                .shuffle = true,
                                .seed = 1};
    options.update.rate = 0.001;
    return options;
}

double kb_scheduled_rate(const kb_train_options *options, size_t step, size_t batches)
{
    kb_rate_schedule schedule = options->schedule;
    double done = (double)step / ((double)options->epochs * (double)batches), share = 1;
    if (schedule.kind == KB_STEPPED_RATE) {
        size_t periods = step / batches / schedule.period;
        share = pow(schedule.factor, (double)periods);
    } else if (schedule.kind == KB_LINEAR_RATE) {
        share = 1 - done;
    } else if (schedule.kind == KB_COSINE_RATE) {
        share = (1 + cos(M_PI * done)) / 2;
    } else if (schedule.kind == KB_INVERSE_RATE) {
        share = 1 / (1 + (double)step / (double)schedule.period);
    }
    if (step < schedule.warm_up)
        share *= (double)(step + 1) / (double)schedule.warm_up;
    return kb_larger(options->update.rate * share, DBL_MIN);
}

/* Returns from the calling function unless the condition holds. */
#define REQUIRE(condition, ...)                                                                    \
    KB_TRY((condition) ? KB_OK : kb_fail(message, KB_BAD_INPUT, __VA_ARGS__))

static kb_status check_augmentation(const kb_predictor *predictor, kb_augmentation augmentation,
                                    char *message)
{
    REQUIRE(augmentation.rotation >= 0 && augmentation.rotation <= 180,
            "the rotation is %g degrees, but must be from 0 to 180", augmentation.rotation);
    REQUIRE(augmentation.noise >= 0 && isfinite(augmentation.noise),
            "the noise is %g, but must be 0 or more", augmentation.noise);
    REQUIRE(augmentation.masking >= 0 && augmentation.masking < 1,
            "the masking is %g, but must be at least 0 and below 1", augmentation.masking);
    if (!kb_moves_images(&augmentation))
        return KB_OK;
    kb_net_shape image = kb_net_shape_of(predictor->input);
    kb_net_shape target = kb_net_shape_of(predictor->target);
    REQUIRE(image.height * image.width > 1,
            "shifts, rotations and flips are for images, but the input is a plain vector");
    REQUIRE(augmentation.shift < image.height || augmentation.shift < image.width,
            "a shift of %zu pixels leaves nothing of a %zu × %zu image", augmentation.shift,
            image.height, image.width);
    REQUIRE(predictor->task == KB_RECONSTRUCTION || target.height * target.width == 1,
            "an image cannot be moved away from the targets of its pixels");
    return KB_OK;
}

kb_status kb_check_train_options(const kb_predictor *predictor, const kb_train_options *options,
                                 char *message)
{
    kb_rate_schedule schedule = options->schedule;
    REQUIRE(options->epochs > 0, "there must be at least one epoch");
    REQUIRE(options->batch_size > 0, "a batch must have at least one row");
    REQUIRE(options->update.rate > 0 && isfinite(options->update.rate),
            "the rate is %g, but must be positive", options->update.rate);
    REQUIRE(schedule.kind <= KB_INVERSE_RATE, "there is no such schedule");
    REQUIRE(schedule.kind != KB_INVERSE_RATE || schedule.period > 0,
            "an inverse rate needs at least 1 step to halve in");
    REQUIRE(schedule.kind != KB_STEPPED_RATE ||
                (schedule.factor > 0 && schedule.factor <= 1 && schedule.period > 0),
            "a stepped rate needs a factor above 0 and at most 1, and a period of at least 1");
    REQUIRE(options->scaling <= KB_WHITENING_SCALING, "there is no such scaling");
    REQUIRE(options->validation_share >= 0 && options->validation_share < 1,
            "the validation share is %g, but must be at least 0 and below 1",
            options->validation_share);
    REQUIRE(options->validation_share == 0 || !options->validation_data,
            "give a validation share or validation data, but not both");
    REQUIRE(options->patience == 0 || options->validation_share > 0 || options->validation_data,
            "early stopping needs validation rows");
    return check_augmentation(predictor, options->augmentation, message);
}
