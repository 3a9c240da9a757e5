/* The smallest parts of a picture, in pixels: words, numbers and pens, and their SVG. */
#ifndef KB_REPORT_PLOT_SVG_H
#define KB_REPORT_PLOT_SVG_H

#include <kobai/status.h>

#include "core/text.h"

typedef struct kb_xy {
    double x, y;
} kb_xy;

/* A line of text, passed by value. The `text` of the macros lasts to the end of the statement. */
typedef struct kb_caption {
    char text[KB_MESSAGE_SIZE];
} kb_caption;

__attribute__((format(printf, 1, 2))) kb_caption kb_say(const char *format, ...);
#define KB_SAY(...) (kb_say(__VA_ARGS__).text)

/* As a book sets it: −2.5, 1.5×10⁻⁷. */
kb_caption kb_numeral(double x, int digits);
#define KB_NUMERAL(x) (kb_numeral(x, 4).text)
kb_caption kb_power_of_ten(int exponent);

/* A typed formula with x² for x^2, ≤ for <= and the like. */
kb_caption kb_typeset(const char *formula);

/* An estimate for a wide sans-serif font, since the viewer chooses the font. */
double kb_text_width(const char *text, double size);
/* The text, or as much of it as fits with an ellipsis. */
kb_caption kb_shortened(const char *text, double size, double room);

typedef enum kb_anchor {
    KB_CENTRED,
    KB_FROM_LEFT,
    KB_FROM_RIGHT,
} kb_anchor;

typedef struct kb_font {
    const char *role; /* the element's class, or NULL */
    double size;
    double room; /* wider text is set smaller, and then shortened; 0 for no limit */
    unsigned colour;
    kb_anchor anchor;
    bool bold, upwards;
} kb_font;

/* Any bytes stay text. at.y is the middle of the line. */
void kb_svg_text(kb_text *out, kb_xy at, kb_font font, const char *text);

enum {
    KB_INK = 0x222222,
    KB_GREY = 0x666666,
    KB_PALE = 0xA8B0B8,
    KB_WHITE = 0xFFFFFF,
    /* Okabe and Ito's colours, which colour-blind readers can tell apart. */
    KB_BLUE = 0x0072B2,
    KB_RED = 0xD55E00,
    KB_GREEN = 0x009E73,
    KB_PURPLE = 0xCC79A7,
    KB_ORANGE = 0xE69F00,
    KB_SKY = 0x56B4E9,
    KB_COLOURS = 7, /* with the ink */
};

typedef enum kb_marker {
    KB_NO_MARKER,
    KB_CIRCLE,
    KB_SQUARE,
    KB_TRIANGLE,
    KB_DIAMOND,
    KB_WEDGE,
    KB_PLUS,
    KB_CROSS,
    KB_STAR,
} kb_marker;

typedef enum kb_dash {
    KB_SOLID,
    KB_DASHED,
    KB_DASH_DOT,
    KB_DOTTED,
    KB_LONG_DASHED,
    KB_DASHES,
} kb_dash;

typedef struct kb_pen {
    const char *role; /* the class of what it draws, or NULL */
    unsigned colour;
    kb_dash dash;
    double width;  /* of lines; 0 for none */
    double fill;   /* the opacity of areas */
    double radius; /* of markers */
    kb_marker marker;
    bool hollow;
    bool behind; /* under everything else, and labels may cover it */
} kb_pen;

/* For series k: a line and a marker that differ from the others' without colour too. */
kb_pen kb_series_pen(size_t k, const char *role);

static inline kb_pen kb_line_pen(const char *role, unsigned colour, double width, kb_dash dash)
{
    return (kb_pen){.role = role, .colour = colour, .width = width, .dash = dash};
}

static inline kb_pen kb_marker_pen(const char *role, unsigned colour, kb_marker marker,
                                   double radius)
{
    return (kb_pen){.role = role, .colour = colour, .marker = marker, .radius = radius};
}

static inline kb_pen kb_area_pen(const char *role, unsigned colour, double fill)
{
    return (kb_pen){.role = role, .colour = colour, .fill = fill, .behind = true};
}

/* A path is begun in one of three ways, given its points, and ended. */
void kb_svg_begin_line(kb_text *out, kb_pen pen);
void kb_svg_begin_area(kb_text *out, kb_pen pen);
void kb_svg_begin_markers(kb_text *out, kb_pen pen);
void kb_svg_point(kb_text *out, char command, kb_xy at);
void kb_svg_marker(kb_text *out, kb_pen pen, kb_xy at);
void kb_svg_end(kb_text *out);

void kb_svg_segment(kb_text *out, kb_pen pen, kb_xy a, kb_xy b);
/* Filled and outlined as the pen says. */
void kb_svg_box(kb_text *out, kb_pen pen, kb_xy corner, kb_xy size, double rounding);
/* The head of an arrow that comes from `tail`. */
void kb_svg_arrowhead(kb_text *out, kb_pen pen, kb_xy tail, kb_xy tip);

#endif
