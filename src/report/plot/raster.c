/* Pictures of pixels, as PNG images within the SVG. */
#include "report/plot/figure.h"

#include <png.h>

unsigned kb_blend(unsigned from, unsigned to, double part)
{
    part = fmin(1, fmax(part, 0));
    unsigned colour = 0;
    for (unsigned shift = 0; shift < 24; shift += 8)
        colour |= (unsigned)lround((1 - part) * (from >> shift & 255) + part * (to >> shift & 255))
                  << shift;
    return colour;
}

static void add_base64(kb_text *out, const unsigned char *bytes, size_t count)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t at = 0; at < count; at += 3) {
        size_t have = kb_min_size(3, count - at), bits = 0;
        char group[] = "====";
        for (size_t k = 0; k < have; k++)
            bits |= (size_t)bytes[at + k] << (16 - 8 * k);
        for (size_t k = 0; k <= have; k++)
            group[k] = digits[bits >> (18 - 6 * k) & 63];
        kb_text_add(out, group);
    }
}

void kb_draw_raster(kb_panel *panel, kb_xy corner, size_t width, size_t height,
                    unsigned (*colour)(size_t row, size_t column, const void *data),
                    const void *data)
{
    kb_figure *figure = panel->figure;
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = (png_uint_32)width,
                       .height = (png_uint_32)height,
                       .format = PNG_FORMAT_RGB};
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
    unsigned char *rgb = kb_figure_alloc(figure, width * height, 3);
    unsigned char *file = kb_figure_alloc(figure, size, 1);
    if (!rgb || !file)
        return;
    for (size_t k = 0; k < width * height; k++) {
        unsigned pixel = colour(k / width, k % width, data);
        for (size_t channel = 0; channel < 3; channel++)
            rgb[3 * k + channel] = pixel >> (16 - 8 * channel) & 255;
    }
    if (!png_image_write_to_memory(&image, file, &size, 0, rgb, 0, NULL)) {
        figure->failed = true;
        return;
    }
    kb_text_format(&figure->back,
                   "<image x=\"%g\" y=\"%g\" width=\"%zu\" height=\"%zu\" "
                   "style=\"image-rendering:pixelated\" xlink:href=\"data:image/png;base64,",
                   corner.x, corner.y, width, height);
    add_base64(&figure->back, file, size);
    kb_svg_end(&figure->back);
}
