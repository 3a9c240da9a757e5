/* Images, and PNG files. */
#ifndef KOBAI_IMAGE_H
#define KOBAI_IMAGE_H

#include <kobai/status.h>

#include <stdint.h>

KB_BEGIN_PUBLIC

enum {
    KB_MAX_PIXELS = 1 << 27
};

/* Rows from the top, with the channels of a pixel side by side: 1 is grey and 3 is red, green and
 * blue; 2 and 4 add alpha, which is 255 where the image is opaque. */
typedef struct kb_image {
    size_t height, width, channels;
    const uint8_t *pixels;
} kb_image;

/* Any PNG of at most KB_MAX_PIXELS. A palette is looked up, and 16 bits are rounded to 8. */
kb_status kb_png_read(const char *path, kb_image **image, kb_error *error);
void kb_image_free(kb_image *image);

/* Whether `path` is a regular file that opens as a PNG does. */
bool kb_is_png(const char *path);

/* Replaces `path` only by a complete file. `inputs` is as in kb_output_open. */
kb_status kb_png_save(const char *path, const char *const *inputs, const kb_image *image,
                      kb_error *error);

/* The image at another size, in 1 or 3 channels, as numbers from 0 to 1 in the same order. Each new
 * pixel is the mean of the area that it covers. Colour becomes grey as 0.299 R + 0.587 G + 0.114 B,
 * and the grey `background`, from 0 to 1, shows through where the image is transparent. */
void kb_image_resample(const kb_image *image, double background, size_t height, size_t width,
                       size_t channels, float *out);

KB_END_PUBLIC
#endif
