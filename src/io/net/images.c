#include <kobai/net_images.h>

#include "core/fail.h"
#include "core/memory.h"
#include "core/order.h"
#include "nn/train/data.h"

#include <math.h>
#include <string.h>

enum {
    MOST_MEASURED = 1000, /* images, from which the border is judged */
    GAP_GREY = 128,
};

/* How far from black or white the edges may be, to count as that. */
static const double training_margin = 0.25, picture_margin = 0.4;

static bool is_on_edge(kb_net_shape shape, size_t entry)
{
    size_t row = entry / shape.channels / shape.width, col = entry / shape.channels % shape.width;
    return row == 0 || col == 0 || row + 1 == shape.height || col + 1 == shape.width;
}

kb_status kb_describe_images(const kb_dataset *data, kb_net_shape shape,
                             kb_data_description *description, kb_error *error)
{
    size_t size = kb_shape_size(shape);
    double *x = kb_alloc(size, sizeof *x);
    if (!x)
        return kb_no_memory(KB_MESSAGE_OF(error));
    kb_samples raw = {data->inputs.data, data->inputs.type, 1, 0};
    double largest = raw.type == KB_BYTE_SAMPLES ? UINT8_MAX : 0, edge_sum = 0, edge_count = 0;
    for (size_t i = 0; i < data->count; i += data->count / MOST_MEASURED + 1) {
        kb_read_sample(raw, kb_dataset_row(data, i), size, x);
        for (size_t j = 0; j < size; j++) {
            largest = kb_larger(x[j], largest);
            edge_sum += is_on_edge(shape, j) ? x[j] : 0;
            edge_count += is_on_edge(shape, j);
        }
    }
    kb_free(x);
    description->input_scale = data->inputs.scale;
    description->white = largest > 0 ? largest : 1;
    description->border = edge_sum / kb_larger(edge_count, 1) / description->white;
    return KB_OK;
}

/* White for dark ink, and black for light. */
static double background_of(const kb_image *image)
{
    float on_black, on_white;
    if (image->channels % 2)
        return 0;
    kb_image_resample(image, 0, 1, 1, 1, &on_black);
    kb_image_resample(image, 1, 1, 1, 1, &on_white);
    double covered = 1 - (on_white - on_black);
    return on_black < covered / 2;
}

bool kb_image_as_sample(const kb_image *image, kb_net_shape shape,
                        const kb_data_description *description, kb_inversion inversion,
                        float *sample)
{
    kb_image_resample(image, background_of(image), shape.height, shape.width, shape.channels,
                      sample);
    size_t size = kb_shape_size(shape);
    double edge_sum = 0, edge_count = 0;
    for (size_t j = 0; j < size; j++) {
        edge_sum += is_on_edge(shape, j) ? sample[j] : 0;
        edge_count += is_on_edge(shape, j);
    }
    double learned = description->border, seen = edge_sum / edge_count;
    bool opposite = (learned < training_margin && seen > 1 - picture_margin) ||
                    (learned > 1 - training_margin && seen < picture_margin);
    bool invert = inversion == KB_INVERT_ALWAYS ||
                  (inversion == KB_INVERT_AS_NEEDED && shape.channels == 1 && opposite);
    for (size_t j = 0; j < size; j++)
        sample[j] = (float)(description->white * (invert ? 1 - sample[j] : sample[j]));
    return invert;
}

kb_status kb_samples_save_png(const double *samples, size_t count, kb_net_shape shape, double white,
                              const char *path, const char *const *inputs, kb_error *error)
{
    if (count == 0 || (shape.channels != 1 && shape.channels != 3))
        return kb_fail(KB_MESSAGE_OF(error), KB_BAD_INPUT,
                       "a picture needs samples that are images of 1 or 3 channels");
    size_t across = (size_t)ceil(sqrt((double)count)), down = (count + across - 1) / across;
    kb_image sheet = {down * (shape.height + 1) - 1, across * (shape.width + 1) - 1, shape.channels,
                      NULL};
    size_t stride = sheet.width * shape.channels, line = shape.width * shape.channels;
    uint8_t *pixels = kb_alloc(sheet.height, stride);
    if (!pixels)
        return kb_no_memory(KB_MESSAGE_OF(error));
    sheet.pixels = memset(pixels, GAP_GREY, sheet.height * stride);
    for (size_t k = 0; k < count; k++) {
        uint8_t *corner = pixels + k / across * (shape.height + 1) * stride +
                          k % across * (line + shape.channels);
        for (size_t j = 0; j < shape.height * line; j++)
            corner[j / line * stride + j % line] =
                (uint8_t)lround(UINT8_MAX * kb_smaller(kb_larger(*samples++ / white, 0), 1));
    }
    kb_status status = kb_png_save(path, inputs, &sheet, error);
    kb_free(pixels);
    return status;
}
