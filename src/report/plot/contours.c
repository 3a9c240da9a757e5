/* Level curves by marching squares. The grid tells which of its edges a curve crosses, and
 * bisection on the function itself finds where. */
#include "report/plot/figure.h"

#include <stdlib.h>
#include <string.h>

enum {
    SPACING = 3, /* of the grid, in pixels */
    BISECTIONS = 6,
    LEVELS = 10,
    SAMPLES = 4000, /* from which levels are chosen */
    LEVEL_FONT = 11,
};

/* The grid reaches past the panel, and its outermost nodes are NaN, so that every curve closes. */
static kb_xy pixel_of_node(const kb_field *f, size_t node)
{
    size_t row = node / f->columns, column = node % f->columns;
    return (kb_xy){f->panel->left + SPACING * ((double)column - 1.5),
                   f->panel->top + SPACING * ((double)row - 1.5)};
}

static kb_xy point_at(const kb_field *f, kb_xy pixel)
{
    return (kb_xy){kb_from_pixel(&f->panel->x, pixel.x), kb_from_pixel(&f->panel->y, pixel.y)};
}

static double value_at(const kb_field *f, kb_xy pixel)
{
    return f->at(point_at(f, pixel), f->data);
}

static bool on_rim(const kb_field *f, size_t node)
{
    size_t row = node / f->columns, column = node % f->columns;
    return row == 0 || column == 0 || row + 1 == f->rows || column + 1 == f->columns;
}

static kb_field grid_over(kb_panel *p)
{
    return (kb_field){.panel = p,
                      .columns = (size_t)p->width / SPACING + 5,
                      .rows = (size_t)p->height / SPACING + 5};
}

kb_const_matrix kb_field_nodes(kb_panel *p)
{
    kb_field f = grid_over(p);
    kb_xy *nodes = KB_SCRATCH(p->figure, kb_xy, f.columns * f.rows);
    size_t count = nodes ? f.columns * f.rows : 0;
    for (size_t node = 0; node < count; node++)
        nodes[node] = point_at(&f, pixel_of_node(&f, node));
    return kb_view((const double *)nodes, count, 2);
}

kb_field kb_field_of(kb_panel *p, double (*at)(kb_xy, const void *), const void *data,
                     const double *known)
{
    kb_field f = grid_over(p);
    f.at = at;
    f.data = data;
    f.values = KB_SCRATCH(p->figure, double, f.columns *f.rows);
    f.seen = KB_SCRATCH(p->figure, unsigned char, f.columns *f.rows);
    if (!f.values || !f.seen)
        f.rows = 0;
    for (size_t node = 0; node < f.columns * f.rows; node++)
        f.values[node] = on_rim(&f, node) ? NAN
                         : known          ? known[node]
                                          : value_at(&f, pixel_of_node(&f, node));
    return f;
}

kb_field kb_sample_field(kb_panel *p, double (*at)(kb_xy, const void *), const void *data)
{
    return kb_field_of(p, at, data, NULL);
}

/* Where the level is crossed between a node at or above it and one that is not. False if that is
 * only the edge of the domain or a pole, where the values do not close in on the level. */
static bool find_crossing(const kb_field *f, double level, size_t in, size_t out, kb_xy *pixel)
{
    kb_xy a = pixel_of_node(f, in), b = pixel_of_node(f, out);
    double above = f->values[in], below = f->values[out], jump = above - below;
    *pixel = a;
    if (on_rim(f, out))
        return false;
    for (int k = 0; k < BISECTIONS; k++) {
        double value = value_at(f, *pixel = (kb_xy){(a.x + b.x) / 2, (a.y + b.y) / 2});
        *(value >= level ? &a : &b) = *pixel;
        *(value >= level ? &above : &below) = value;
    }
    *pixel = (kb_xy){(a.x + b.x) / 2, (a.y + b.y) / 2};
    return !isnan(below) && !(above - below > jump);
}

/* The best place for a level's label so far. */
typedef struct site {
    kb_font font;
    kb_caption caption;
    kb_xy pixel;
    double cost;
} site;

/* A label reads best where its curve is level, and hides the fewest others there. */
static void consider(const kb_panel *p, site *s, kb_xy before, kb_xy pixel)
{
    double slope = fabs(pixel.y - before.y) / hypot(pixel.x - before.x, pixel.y - before.y);
    double cost = slope + 0.2 * (fabs(pixel.x - p->left - p->width / 2) + pixel.y) / p->width;
    if (cost < s->cost && kb_label_cost(p, pixel, s->font, s->caption.text) == 0) {
        s->cost = cost;
        s->pixel = pixel;
    }
}

/* Walks once around a region, on the edges from a node within it to one without. */
static void follow(const kb_field *f, double level, size_t start, kb_stroke *stroke, site *label)
{
    const size_t step[] = {1, f->columns, (size_t)-1, -f->columns}; /* modulo 2⁶⁴ */
    size_t node = start, side = 0;
    kb_xy before = {NAN, NAN};
    for (bool first = true;; first = false) {
        kb_xy pixel;
        bool real = find_crossing(f, level, node, node + step[side], &pixel);
        kb_stroke_to(stroke, real || stroke->area ? pixel : (kb_xy){NAN, NAN});
        if (label && real)
            consider(f->panel, label, before, pixel);
        before = pixel;
        if (!first && node == start && side == 0)
            break;
        f->seen[node] |= side == 0;
        size_t ahead = node + step[(side + 1) % 4];
        if (!(f->values[ahead] >= level)) {
            side = (side + 1) % 4;
        } else if (!(f->values[ahead + step[side]] >= level)) {
            node = ahead;
        } else {
            node = ahead + step[side];
            side = (side + 3) % 4;
        }
    }
    kb_lift_stroke(stroke);
}

static void trace_level(const kb_field *f, kb_stroke stroke, double level, site *label)
{
    if (f->rows > 0)
        memset(f->seen, 0, f->columns * f->rows);
    for (size_t node = 0; node + 1 < f->columns * f->rows; node++)
        if (!f->seen[node] && f->values[node] >= level && !(f->values[node + 1] >= level))
            follow(f, level, node, &stroke, label);
    kb_end_stroke(&stroke);
}

void kb_draw_level(const kb_field *field, kb_pen pen, double level)
{
    trace_level(field, kb_begin_stroke(field->panel, pen, false), level, NULL);
}

void kb_fill_above(const kb_field *field, kb_pen pen, double level)
{
    trace_level(field, kb_begin_stroke(field->panel, pen, true), level, NULL);
}

/* The regions above the level are holes in a box that is walked around the other way. */
void kb_fill_below(const kb_field *field, kb_pen pen, double level)
{
    const kb_panel *p = field->panel;
    kb_stroke stroke = kb_begin_stroke(field->panel, pen, true);
    for (int k = 0; k < 4; k++)
        kb_stroke_to(&stroke, (kb_xy){p->left + (k < 2 ? -9 : p->width + 9),
                                      p->top + (k % 3 ? p->height + 9 : -9)});
    kb_lift_stroke(&stroke);
    trace_level(field, stroke, level, NULL);
}

/* The number with the fewest digits in an interval. */
static double roundest(double low, double high)
{
    if (!(high - low > 1e-15 * fabs(low)) || !isfinite(high - low))
        return low;
    for (double unit = kb_round_step(fmax(fabs(low), fabs(high)));;) {
        double candidate = round((low / 2 + high / 2) / unit) * unit;
        if (!(candidate < low || candidate > high))
            return candidate;
        unit = kb_round_step(0.39 * unit);
    }
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Ring k around an optimum encloses an area in proportion to k². */
static double quantile(const double *sorted, size_t n, double ring, kb_spacing spacing)
{
    double part = pow(ring / (LEVELS + 0.5), 2);
    return sorted[(size_t)((spacing == KB_AROUND_MINIMUM ? part : 1 - part) * (double)(n - 1))];
}

static size_t choose_levels(const kb_field *f, kb_spacing spacing, double *levels)
{
    double *sorted = KB_SCRATCH(f->panel->figure, double, SAMPLES);
    size_t n = 0, count = 0, nodes = f->columns * f->rows;
    for (size_t k = 0; sorted && nodes > 0 && k < SAMPLES; k++)
        n += isfinite(sorted[n] = f->values[k * nodes / SAMPLES]) != 0;
    if (n == 0)
        return 0;
    qsort(sorted, n, sizeof *sorted, ascending);
    if (!(sorted[n - 1] - sorted[0] > 1e-14 * fabs(sorted[0])))
        return 0;
    double step = kb_round_step((sorted[n - 1] - sorted[0]) / (1.4 * LEVELS));
    for (int k = 1; spacing == KB_EVEN_LEVELS && k < 2 * LEVELS; k++)
        count += (levels[count] = (floor(sorted[0] / step) + k) * step) < sorted[n - 1];
    for (int k = 1; spacing != KB_EVEN_LEVELS && k <= LEVELS; k++) {
        double a = quantile(sorted, n, k - 0.25, spacing),
               b = quantile(sorted, n, k + 0.25, spacing);
        levels[count] = roundest(fmin(a, b), fmax(a, b));
        count += count == 0 || levels[count] != levels[count - 1];
    }
    return count;
}

void kb_draw_contours(const kb_field *f, kb_spacing spacing, const char *legend)
{
    kb_pen pen = kb_line_pen("contour", KB_PALE, 1, KB_SOLID);
    pen.behind = true;
    double levels[2 * LEVELS];
    size_t count = choose_levels(f, spacing, levels);
    for (size_t k = 0; k < count; k++) {
        site label = {.font = {.role = "level", .size = LEVEL_FONT, .colour = KB_GREY},
                      .caption = kb_numeral(levels[k], 13),
                      .cost = INFINITY};
        trace_level(f, kb_begin_stroke(f->panel, pen, false), levels[k], &label);
        if (isfinite(label.cost))
            kb_put_label(f->panel, label.pixel, label.font, label.caption.text);
    }
    if (count > 0)
        kb_add_legend(f->panel->figure, pen, legend);
}
