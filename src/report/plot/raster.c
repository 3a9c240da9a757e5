/* Pictures of pixels, as PNG images within the SVG. */
#include "report/plot/figure.h"

#include <png.h>
#include <string.h>

enum {
    PALETTE_SIZE = 256
};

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

/* The pixels as places in a palette, if 256 colours will do. Returns their number, or 0. */
static size_t index_colours(const unsigned char *rgb, size_t count, unsigned char *places,
                            unsigned char palette[][3])
{
    size_t known = 0, place = 0;
    for (size_t k = 0; k < count; k++) {
        if (known == 0 || memcmp(palette[place], rgb + 3 * k, 3) != 0)
            for (place = 0; place < known && memcmp(palette[place], rgb + 3 * k, 3) != 0;)
                place++;
        if (place == PALETTE_SIZE)
            return 0;
        if (place == known)
            memcpy(palette[known++], rgb + 3 * k, 3);
        places[k] = (unsigned char)place;
    }
    return known;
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
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image) + 4 * PALETTE_SIZE;
    unsigned char *rgb = kb_figure_alloc(figure, width * height, 4);
    unsigned char *file = kb_figure_alloc(figure, size, 1);
    if (!rgb || !file)
        return;
    for (size_t k = 0; k < width * height; k++) {
        unsigned pixel = colour(k / width, k % width, data);
        for (size_t channel = 0; channel < 3; channel++)
            rgb[3 * k + channel] = pixel >> (16 - 8 * channel) & 255;
    }
    unsigned char palette[PALETTE_SIZE][3], *places = rgb + 3 * width * height;
    image.colormap_entries = (png_uint_32)index_colours(rgb, width * height, places, palette);
    if (image.colormap_entries > 0)
        image.format = PNG_FORMAT_RGB_COLORMAP;
    if (!png_image_write_to_memory(&image, file, &size, 0, image.colormap_entries ? places : rgb, 0,
                                   palette)) {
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
