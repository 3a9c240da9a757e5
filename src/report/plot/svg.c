/* Pens, and the SVG of what they draw. */
#include "report/plot/svg.h"

#include <math.h>

kb_pen kb_series_pen(size_t k, const char *role)
{
    static const unsigned colours[KB_COLOURS] = {KB_BLUE,   KB_RED, KB_GREEN, KB_PURPLE,
                                                 KB_ORANGE, KB_SKY, KB_INK};
    kb_pen pen = kb_line_pen(role, colours[k % KB_COLOURS], 2, (kb_dash)(k % KB_DASHES));
    pen.marker = (kb_marker)(KB_CIRCLE + (k + k / KB_COLOURS) % (KB_STAR - KB_CIRCLE));
    pen.radius = 3.6;
    return pen;
}

static void begin(kb_text *out, const char *element, kb_pen pen)
{
    kb_text_format(out, "<%s", element);
    if (pen.role)
        kb_text_format(out, " class=\"%s\"", pen.role);
}

static void add_stroke(kb_text *out, kb_pen pen)
{
    static const char *const dashes[KB_DASHES] = {NULL, "7 4", "9 3 2 3", "2 3", "14 5"};
    kb_text_format(out, " stroke=\"#%06X\" stroke-width=\"%.3g\"", pen.colour, pen.width);
    if (pen.dash != KB_SOLID)
        kb_text_format(out, " stroke-dasharray=\"%s\"", dashes[pen.dash]);
}

static void add_fill(kb_text *out, unsigned colour, double opacity)
{
    if (opacity > 0)
        kb_text_format(out, " fill=\"#%06X\"", colour);
    else
        kb_text_add(out, " fill=\"none\"");
    if (opacity > 0 && opacity < 1)
        kb_text_format(out, " fill-opacity=\"%.2g\"", opacity);
}

void kb_svg_begin_line(kb_text *out, kb_pen pen)
{
    begin(out, "path", pen);
    add_stroke(out, pen);
    kb_text_add(out, " fill=\"none\" d=\"");
}

void kb_svg_begin_area(kb_text *out, kb_pen pen)
{
    begin(out, "path", pen);
    add_fill(out, pen.colour, pen.fill);
    kb_text_add(out, " d=\"");
}

/* A white rim sets a large marker off from what lies under it. */
void kb_svg_begin_markers(kb_text *out, kb_pen pen)
{
    begin(out, "path", pen);
    add_fill(out, pen.colour, !pen.hollow);
    if (pen.hollow || pen.radius > 5)
        add_stroke(out, kb_line_pen(NULL, pen.hollow ? pen.colour : KB_WHITE, pen.hollow ? 1.5 : 1,
                                    KB_SOLID));
    kb_text_add(out, " d=\"");
}

static double tenths(double x)
{
    return round(10 * x) / 10 + 0.0; /* never −0 */
}

void kb_svg_point(kb_text *out, char command, kb_xy at)
{
    kb_text_format(out, "%c%g %g", command, tenths(at.x), tenths(at.y));
}

/* Corner k of a marker of radius 1. The shapes have about the same area. */
static kb_xy corner_of(kb_marker marker, int k, int *count)
{
    static const struct {
        int corners;
        double turn, outer, inner;
    } shapes[] = {[KB_SQUARE] = {4, 0.125, 1.3, 1.3}, [KB_TRIANGLE] = {3, 0, 1.45, 1.45},
                  [KB_DIAMOND] = {4, 0, 1.35, 1.35},  [KB_WEDGE] = {3, 0.5, 1.45, 1.45},
                  [KB_PLUS] = {12, 0, 1.4, 0.62},     [KB_CROSS] = {12, 0.125, 1.4, 0.62},
                  [KB_STAR] = {10, 0, 1.5, 0.65}};
    *count = shapes[marker].corners;
    bool inner = *count == 12 ? k % 3 == 2 : k % 2 == 1;
    int arm = k / 3;
    double turn =
        *count == 12 ? arm / 4.0 + (double[]){-0.05, 0.05, 0.125}[k % 3] : (double)k / *count;
    double angle = 2 * M_PI * (turn + shapes[marker].turn);
    double r = inner ? shapes[marker].inner : shapes[marker].outer;
    return (kb_xy){r * sin(angle), -r * cos(angle)};
}

void kb_svg_marker(kb_text *out, kb_pen pen, kb_xy at)
{
    double r = tenths(pen.radius);
    kb_svg_point(out, 'M', at);
    if (pen.marker == KB_CIRCLE) {
        kb_text_format(out, "m%g 0a%g %g 0 1 0 0 .01z", r, r, r);
        return;
    }
    kb_xy last = {0, 0};
    for (int k = 0, count = 1; k < count; k++) {
        kb_xy c = corner_of(pen.marker, k, &count);
        c = (kb_xy){tenths(r * c.x), tenths(r * c.y)};
        kb_svg_point(out, k ? 'l' : 'm', (kb_xy){c.x - last.x, c.y - last.y});
        last = c;
    }
    kb_text_add(out, "z");
}

void kb_svg_end(kb_text *out)
{
    kb_text_add(out, "\"/>\n");
}

void kb_svg_segment(kb_text *out, kb_pen pen, kb_xy a, kb_xy b)
{
    kb_svg_begin_line(out, pen);
    kb_svg_point(out, 'M', a);
    kb_svg_point(out, 'L', b);
    kb_svg_end(out);
}

void kb_svg_box(kb_text *out, kb_pen pen, kb_xy corner, kb_xy size, double rounding)
{
    begin(out, "rect", pen);
    kb_text_format(out, " x=\"%g\" y=\"%g\" width=\"%g\" height=\"%g\"", tenths(corner.x),
                   tenths(corner.y), tenths(size.x), tenths(size.y));
    if (rounding > 0)
        kb_text_format(out, " rx=\"%g\"", tenths(rounding));
    add_fill(out, pen.colour, pen.fill);
    if (pen.width > 0)
        add_stroke(out, pen);
    kb_text_add(out, "/>\n");
}

void kb_svg_arrowhead(kb_text *out, kb_pen pen, kb_xy tail, kb_xy tip)
{
    double scale = (6 + 2.2 * pen.width) / hypot(tip.x - tail.x, tip.y - tail.y);
    if (!isfinite(scale))
        return;
    kb_xy d = {scale * (tip.x - tail.x), scale * (tip.y - tail.y)};
    kb_svg_begin_area(out, kb_area_pen(NULL, pen.colour, 1));
    kb_svg_point(out, 'M', tip);
    kb_svg_point(out, 'L', (kb_xy){tip.x - d.x + 0.42 * d.y, tip.y - d.y - 0.42 * d.x});
    kb_svg_point(out, 'L', (kb_xy){tip.x - d.x - 0.42 * d.y, tip.y - d.y + 0.42 * d.x});
    kb_svg_end(out);
}
