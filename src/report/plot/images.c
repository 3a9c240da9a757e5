/* Grids of small images, such as filters and reconstructions. */
#include "report/plot/figure.h"

#include "core/vector.h"

enum {
    MAX_GRIDS = 8,
    MOST_SHOWN = 100, /* images of a grid */
    WIDTH = 720,
    LARGEST_SIDE = 160, /* of one image, in pixels of the figure */
    NEGATIVE = 0x053061,
    POSITIVE = 0x8C2D04,
};

typedef struct sheet {
    const kb_image_grid *grid;
    size_t shown, across, gap, width, height; /* the last two of one image */
    kb_axis range;
} sheet;

static unsigned diverging(double part)
{
    unsigned middle = part < 0 ? KB_SKY : KB_ORANGE, end = part < 0 ? NEGATIVE : POSITIVE;
    part = 2 * fabs(part);
    return part < 1 ? kb_blend(0xF4F4F4, middle, part) : kb_blend(middle, end, part - 1);
}

static unsigned colour_at(size_t row, size_t column, const void *data)
{
    const sheet *s = data;
    const kb_image_grid *g = s->grid;
    size_t image = row / (s->height + s->gap) * s->across + column / (s->width + s->gap);
    size_t i = row % (s->height + s->gap), j = column % (s->width + s->gap);
    if (image >= s->shown || i >= s->height || j >= s->width)
        return KB_WHITE;
    size_t pixel =
        (image * g->height + i * g->height / s->height) * g->width + j * g->width / s->width;
    unsigned colour = 0;
    for (size_t c = 0; c < g->channels; c++) {
        double part =
            (g->values[pixel * g->channels + c] - s->range.low) / (s->range.high - s->range.low);
        part = round(32 * part) / 32; /* fewer shades make a smaller file */
        if (g->channels == 1)
            return g->is_signed ? diverging(2 * part - 1) : kb_blend(0, KB_WHITE, part);
        colour = colour << 8 | kb_blend(0, 255, part);
    }
    return colour;
}

/* A few large weights would leave all the others pale, so a signed scale ends at four times the
 * root mean square. */
static kb_axis range_of(const kb_image_grid *g, size_t shown)
{
    if (g->black != g->white)
        return (kb_axis){.low = g->black, .high = g->white};
    kb_axis range = {0};
    size_t n = shown * g->height * g->width * g->channels;
    for (size_t k = 0; k < n; k++)
        kb_cover(&range, g->values[k]);
    if (g->is_signed) {
        range.high =
            fmin(fmax(-range.low, range.high), 4 * kb_norm(n, g->values) / sqrt((double)n));
        range.low = -range.high;
    }
    kb_widen(&range, 0);
    return range;
}

/* About twice as many as there are rows, and if possible so that the last row is full. */
static size_t images_in_a_row(size_t count)
{
    size_t across = count <= 10 ? count : (size_t)fmin(10, ceil(sqrt(2.0 * (double)count)));
    for (size_t more = across; more <= kb_min_size(across + 2, 12); more++)
        if (count % more == 0)
            return more;
    return across;
}

static void draw_grid(kb_figure *figure, const kb_image_grid *g)
{
    sheet s = {.grid = g, .shown = kb_min_size(g->count, MOST_SHOWN)};
    s.range = range_of(g, s.shown);
    s.across = images_in_a_row(s.shown);
    s.gap = s.across < 10 || g->width < 10 ? 16 : 6;
    size_t side = kb_max_size(g->width, g->height), down = (s.shown + s.across - 1) / s.across;
    size_t room = kb_min_size(LARGEST_SIDE, (WIDTH + s.gap) / s.across - s.gap);
    room -= side <= room ? room % side : 0; /* a whole number of pixels for each value */
    s.width = kb_max_size(1, g->width * room / side);
    s.height = kb_max_size(1, g->height * room / side);

    kb_caption heading = kb_say("%s", g->name ? g->name : "");
    if (s.shown < g->count)
        heading = kb_say("%s (the first %zu of %zu)", kb_shortened(heading.text, 1, 25).text,
                         s.shown, g->count);
    size_t width = s.across * (s.width + s.gap) - s.gap, height = down * (s.height + s.gap) - s.gap;
    kb_panel p = {.bare = true, .heading = *heading.text ? heading.text : NULL};
    kb_new_row(figure);
    kb_open_panel(figure, &p, WIDTH, (double)height);
    kb_draw_raster(&p, (kb_xy){p.left + floor((double)(WIDTH - width) / 2), p.top}, width, height,
                   colour_at, &s);
    kb_close_panel(&p);
    for (int k = -2; k <= 2 && g->is_signed && g->channels == 1; k++)
        kb_add_legend(
            figure, kb_area_pen(NULL, diverging(k / 2.0), 1),
            KB_SAY("%s%s",
                   k == -2  ? "≤ "
                   : k == 2 ? "≥ "
                            : "",
                   kb_numeral(s.range.low + (k + 2) / 4.0 * (s.range.high - s.range.low), 2).text));
}

kb_status kb_plot_images(FILE *stream, const kb_image_grid *grids, size_t count,
                         const kb_plot_options *options, kb_error *error)
{
    char *message = KB_MESSAGE_OF(error);
    if (!grids || count == 0 || count > MAX_GRIDS)
        return kb_fail(message, KB_BAD_INPUT, "a plot has 1 to %d grids of images, not %zu",
                       MAX_GRIDS, grids ? count : 0);
    for (const kb_image_grid *g = grids; g < grids + count; g++) {
        if (!g->values || g->count == 0 || g->height == 0 || g->width == 0)
            return kb_fail(message, KB_BAD_INPUT, "grid %zu has no image", (size_t)(g - grids) + 1);
        if (g->channels != 1 && g->channels != 3)
            return kb_fail(message, KB_BAD_INPUT,
                           "an image has 1 or 3 channels, not %zu; draw each channel as an image",
                           g->channels);
    }
    kb_figure figure = {0};
    for (size_t k = 0; k < count; k++)
        draw_grid(&figure, &grids[k]);
    return kb_finish_figure(&figure, stream, options, error);
}
