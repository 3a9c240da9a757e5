/* Augmentation. Each pixel of a moved image is looked up where it came from. */
#include "nn/train/data.h"

#include "core/memory.h"
#include "core/order.h"

#include <math.h>
#include <string.h>

typedef struct motion {
    ptrdiff_t down, right;
    double angle;
    bool flip;
} motion;

static size_t nearest_inside(ptrdiff_t place, size_t side)
{
    return place < 0 ? 0 : kb_min_size((size_t)place, side - 1);
}

static void shift_image(motion m, kb_net_shape shape, const double *image, double *restrict moved)
{
    size_t width = shape.width, channels = shape.channels;
    for (size_t r = 0; r < shape.height; r++) {
        const double *row =
            image + nearest_inside((ptrdiff_t)r - m.down, shape.height) * width * channels;
        for (size_t c = 0; c < width; c++) {
            size_t from = nearest_inside((ptrdiff_t)(m.flip ? width - 1 - c : c) - m.right, width);
            *moved++ = row[from * channels];
            for (size_t k = 1; k < channels; k++)
                *moved++ = row[from * channels + k];
        }
    }
}

/* Bilinear interpolation at row y and column x. */
static inline void read_between(kb_net_shape shape, const double *image, double y, double x,
                                double *restrict pixel)
{
    double last_row = (int)shape.height - 1, last_column = (int)shape.width - 1;
    y = kb_smaller(kb_larger(y, 0), last_row);
    x = kb_smaller(kb_larger(x, 0), last_column);
    int r = (int)y, c = (int)x;
    double v = y - r, u = x - c;
    size_t right = x < last_column ? shape.channels : 0;
    size_t down = y < last_row ? shape.width * shape.channels : 0;
    const double *p = image + ((size_t)r * shape.width + (size_t)c) * shape.channels;
    for (size_t k = 0; k < shape.channels; k++, p++) {
        double top = p[0] + u * (p[right] - p[0]);
        double bottom = p[down] + u * (p[down + right] - p[down]);
        pixel[k] = top + v * (bottom - top);
    }
}

static void turn_image(motion m, kb_net_shape shape, const double *image, double *restrict moved)
{
    int height = (int)shape.height, width = (int)shape.width;
    double cosine = cos(m.angle), sine = sin(m.angle);
    double middle_y = (height - 1) / 2.0, middle_x = (width - 1) / 2.0;
    for (int r = 0; r < height; r++)
        for (int c = 0; c < width; c++, moved += shape.channels) {
            double y = r - (double)m.down - middle_y;
            double x = (m.flip ? width - 1 - c : c) - (double)m.right - middle_x;
            read_between(shape, image, middle_y + cosine * y + sine * x,
                         middle_x - sine * y + cosine * x, moved);
        }
}

static ptrdiff_t draw_shift(size_t most, kb_random *random)
{
    return (ptrdiff_t)kb_random_below(random, 2 * most + 1) - (ptrdiff_t)most;
}

void kb_move_image(const kb_augmentation *augmentation, kb_net_shape shape, const double *image,
                   double *moved, kb_random *random)
{
    motion m;
    m.down = draw_shift(augmentation->shift, random);
    m.right = draw_shift(augmentation->shift, random);
    m.angle = (2 * kb_random_uniform(random) - 1) * augmentation->rotation * (M_PI / 180);
    m.flip = kb_random_below(random, 2) && augmentation->flip;
    (m.angle == 0 ? shift_image : turn_image)(m, shape, image, moved);
}

void kb_corrupt(const kb_augmentation *augmentation, size_t count, double *x, kb_random *random)
{
    for (size_t j = 0; augmentation->noise > 0 && j < count; j++)
        x[j] += augmentation->noise * kb_random_normal(random);
    for (size_t j = 0; augmentation->masking > 0 && j < count; j++)
        x[j] *= kb_random_uniform(random) >= augmentation->masking;
}
