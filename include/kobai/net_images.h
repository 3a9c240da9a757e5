/* Between pictures and the samples of a network. */
#ifndef KOBAI_NET_IMAGES_H
#define KOBAI_NET_IMAGES_H

#include <kobai/image.h>
#include <kobai/net_file.h>

KB_BEGIN_PUBLIC

/* Sets the description's `input_scale`, `white` and `border` from images of this shape. White is
 * 255 for bytes, and otherwise the largest number. */
kb_status kb_describe_images(const kb_dataset *data, kb_net_shape shape,
                             kb_data_description *description, kb_error *error);

typedef enum kb_inversion {
    /* A grey network learns one background, so ink on paper means nothing to one that saw chalk on
     * a board. This inverts a picture whose edges are the opposite of the training images'. */
    KB_INVERT_AS_NEEDED,
    KB_INVERT_ALWAYS,
    KB_INVERT_NEVER,
} kb_inversion;

/* Writes a picture as a sample of `shape`, which has 1 or 3 channels, in the units of the described
 * data. Behind transparent parts is white or black, whichever sets the others off. It returns
 * whether the picture was inverted. */
bool kb_image_as_sample(const kb_image *image, kb_net_shape shape,
                        const kb_data_description *description, kb_inversion inversion,
                        float *sample);

/* Saves `count` samples of 1 or 3 channels side by side as a PNG, in about as many rows as columns.
 * 0 is black, and `white` is white. */
kb_status kb_samples_save_png(const double *samples, size_t count, kb_net_shape shape, double white,
                              const char *path, const char *const *inputs, kb_error *error);

KB_END_PUBLIC
#endif
