#include "net/new_samples.h"

#include <kobai/net_images.h>

#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>

enum {
    BRIGHT_BYTE = 32
};

static bool read_pictures(cli_call *call, const kb_saved_predictor *model, cli_new_samples *s)
{
    static const char *const inversions[] = {"auto", "yes", "no", NULL};
    kb_net_shape shape = kb_net_shape_of(model->predictor->input);
    size_t count = call->operand_count - 1, size = kb_shape_size(shape), inverted = 0, resized = 0;
    int inversion = KB_INVERT_AS_NEEDED;
    if (!cli_choice(call, "invert", inversions, &inversion))
        return false;
    if (shape.height * shape.width == 1 || (shape.channels != 1 && shape.channels != 3))
        return cli_fail("the model takes no grey or colour images; one that learns from a table "
                        "does if it is trained with --shape");
    if (!(s->pixels = calloc(count, size * sizeof *s->pixels)))
        return cli_fail("out of memory");
    s->names = call->operands + 1;
    for (size_t i = 0; i < count; i++) {
        kb_image *image;
        kb_error error;
        if (!cli_succeeded(kb_png_read(s->names[i], &image, &error), &error))
            return false;
        resized += image->height != shape.height || image->width != shape.width;
        inverted += kb_image_as_sample(image, shape, &model->data, (kb_inversion)inversion,
                                       s->pixels + i * size);
        kb_image_free(image);
    }
    s->data = (kb_dataset){.count = count, .inputs = kb_float_samples(s->pixels)};
    s->data.inputs.scale = model->data.input_scale;
    cli_source_begin(&s->source, call,
                     &(kb_input){.file = count == 1 ? s->names[0] : "pictures", .rows = count});
    if (resized)
        cli_source_note(&s->source, "%zu of %zu resized to %zu × %zu.", resized, count,
                        shape.height, shape.width);
    if (inverted && inversion == KB_INVERT_AS_NEEDED)
        cli_source_note(&s->source,
                        "%zu of %zu inverted, to have the background of the training images; "
                        "--invert no prevents that.",
                        inverted, count);
    return true;
}

static double number_at(kb_samples samples, size_t i)
{
    return samples.type == KB_BYTE_SAMPLES    ? ((const uint8_t *)samples.data)[i]
           : samples.type == KB_FLOAT_SAMPLES ? ((const float *)samples.data)[i]
                                              : ((const double *)samples.data)[i];
}

/* Images come as bytes, or as bytes over 255, whichever the network learned from. */
static void match_white(const kb_saved_predictor *model, cli_new_samples *s)
{
    const kb_data_scaling *scaling = &model->predictor->input_scaling;
    kb_net_shape shape = kb_net_shape_of(model->predictor->input);
    bool learned_bytes = model->data.white == UINT8_MAX;
    bool learned_fractions = shape.height * shape.width > 1 && model->data.white <= 1 &&
                             model->data.input_scale == 1 &&
                             (scaling->count == 0 || scaling->mean[0] <= 1);
    kb_samples *inputs = &s->data.inputs;
    inputs->scale = model->data.input_scale;
    double largest = 0;
    for (size_t i = 0, n = s->data.count * kb_shape_size(shape);
         (learned_bytes || learned_fractions) && i < n && largest < BRIGHT_BYTE; i++)
        largest = fmax(largest, number_at(*inputs, i));
    if (learned_bytes && largest > 0 && largest <= 1) {
        inputs->scale *= UINT8_MAX;
        cli_source_note(&s->source, "No number is above 1, so 1 is taken as white.");
    } else if (learned_fractions && largest >= BRIGHT_BYTE) {
        inputs->scale /= UINT8_MAX;
        cli_source_note(&s->source, "The model learned from numbers up to 1, and these are far "
                                    "larger, so 255 is taken as white.");
    }
}

static bool read_idx(cli_call *call, const kb_saved_predictor *model, const char *images,
                     const char *labels, cli_new_samples *s)
{
    const kb_predictor *predictor = model->predictor;
    kb_error error;
    if (!cli_succeeded(kb_idx_read(images, &s->images, &error), &error) ||
        !cli_check_idx_shape(s->images, images, kb_net_shape_of(predictor->input)))
        return false;
    size_t count = s->images->shape[0];
    s->data = (kb_dataset){.count = count, .inputs = cli_idx_samples(s->images, 1)};
    cli_source_begin(&s->source, call, &(kb_input){.file = images, .rows = count});
    match_white(model, s);
    if (!labels || predictor->task == KB_RECONSTRUCTION)
        return true;
    size_t classes =
        predictor->task == KB_CLASSIFICATION ? kb_net_shape_of(predictor->output).channels : 0;
    if (classes && !cli_classes_are_idx_labels(model)) {
        cli_source_note(&s->source, "The model's classes are not the labels 0, 1, ..., so no "
                                    "accuracy is given.");
        return true;
    }
    if (!cli_succeeded(kb_idx_read(labels, &s->idx_labels, &error), &error) ||
        !cli_check_idx_labels(s->idx_labels, labels, count, classes))
        return false;
    s->data.targets = cli_idx_samples(s->idx_labels, 1);
    s->has_targets = true;
    return true;
}

static bool read_folder(cli_call *call, const kb_saved_predictor *model, cli_new_samples *s)
{
    kb_error error;
    if (kb_idx_find(call->operands[1], &s->paths, &error) != KB_OK)
        return cli_fail("%s; name pictures one by one, as in FOLDER/*.png", error.message);
    if (!*s->paths.test_images)
        return cli_fail("%s has no test images; name the IDX file to predict for",
                        call->operands[1]);
    return read_idx(call, model, s->paths.test_images, s->paths.test_labels, s);
}

static bool find_classes(const kb_saved_predictor *model, cli_new_samples *s)
{
    const kb_sample *table = s->table;
    if (!(s->labels = calloc(table->X.rows, sizeof *s->labels)))
        return cli_fail("out of memory");
    size_t row = cli_find_classes(table, model->data.classes,
                                  kb_net_shape_of(model->predictor->output).channels, s->labels);
    s->data.targets = kb_int_samples(s->labels);
    s->has_targets = row == table->X.rows;
    if (!s->has_targets)
        cli_source_note(&s->source,
                        "The class \"%.60s\" in line %zu is none of the model's, so no accuracy is "
                        "given.",
                        table->classes[table->labels[row]], kb_sample_line(table, row));
    return true;
}

/* Rows that await a prediction often have the target's column with nothing in it. So if that column
 * costs any rows, the table is read again without it. */
static bool read_rows(const cli_call *call, const kb_saved_predictor *model, kb_sample **table,
                      bool *lacks_targets)
{
    const char *path = call->operands[1];
    kb_sample_options options =
        cli_rows_like(call, model->predictor->task, &model->data,
                      kb_shape_size(kb_net_shape_of(model->predictor->input)));
    options.keep_rows = cli_value(call, "out") != NULL;
    if (!cli_check_brackets(path) || !cli_table_options(call, &options.table))
        return false;
    kb_error error;
    kb_status status = kb_sample_read(path, &options, table, &error);
    bool whole = status == KB_OK && !((*table)->input && (*table)->input->skipped_rows);
    if (whole || status == KB_NO_MEMORY || !options.target || cli_value(call, "target") ||
        !cli_can_read_again(path))
        return cli_succeeded(status, &error);
    kb_sample *bare;
    options.target = NULL;
    kb_status again = kb_sample_read(path, &options, &bare, NULL);
    if (again == KB_NO_MEMORY)
        return cli_fail("out of memory");
    *lacks_targets = again == KB_OK && (status != KB_OK || bare->X.rows > (*table)->X.rows);
    kb_sample_free(*lacks_targets ? *table : bare);
    *table = *lacks_targets ? bare : *table;
    return *lacks_targets || cli_succeeded(status, &error);
}

static bool read_table(cli_call *call, const kb_saved_predictor *model, cli_new_samples *s)
{
    const kb_predictor *predictor = model->predictor;
    bool lacks_targets = false;
    if (!read_rows(call, model, &s->table, &lacks_targets))
        return false;
    kb_const_matrix X = s->table->X;
    kb_input typed = {.file = "the typed matrix", .rows = X.rows};
    cli_source_begin(&s->source, call, s->table->input ? s->table->input : &typed);
    if (lacks_targets)
        cli_source_note(&s->source, "Not every row has its %s, so the answers are not judged.",
                        model->data.target);
    s->data = kb_dataset_of(X.rows, kb_double_samples(X.data), kb_double_samples(s->table->target));
    match_white(model, s);
    s->has_targets = s->table->target && kb_net_shape_of(predictor->output).channels == 1;
    return predictor->task != KB_CLASSIFICATION || !s->table->labels || !model->data.classes ||
           find_classes(model, s);
}

bool cli_read_new_samples(cli_call *call, const kb_saved_predictor *model, cli_new_samples *samples)
{
    static const char *const others[] = {".jpg", ".jpeg", ".gif", ".bmp", ".webp", ".tif", ".tiff"};
    const char *path = call->operands[1], *labels = cli_value(call, "labels");
    struct stat file;
    bool is_idx = kb_is_idx(path);
    if (labels && !is_idx)
        return cli_fail("--labels goes with an IDX file of images");
    if (kb_is_png(path) || cli_ends_with(path, ".png"))
        return read_pictures(call, model, samples);
    for (size_t k = 0; k < sizeof others / sizeof *others; k++)
        if (cli_ends_with(path, others[k]))
            return cli_fail("%s is no PNG file; save the picture as one", path);
    if (call->operand_count > 2)
        return cli_fail("predict takes one table or IDX file, or any number of PNG files");
    if (stat(path, &file) == 0 && S_ISDIR(file.st_mode))
        return read_folder(call, model, samples);
    return is_idx ? read_idx(call, model, path, labels, samples) : read_table(call, model, samples);
}

void cli_new_samples_release(cli_new_samples *samples)
{
    kb_sample_free(samples->table);
    kb_idx_free(samples->images);
    kb_idx_free(samples->idx_labels);
    free(samples->labels);
    free(samples->pixels);
}
