/* Pictures, as SVG: what all plots share, and those of plain numbers.
 *
 *     FILE *file = fopen("loss.svg", "w");
 *     kb_plot_curve curves[] = {{"training", NULL, loss, epochs}};
 *     kb_plot_curves(file, &(kb_chart){curves, 1, "epoch", "loss"}, 1, NULL, &error);
 *
 * Every plot takes NULL for the default options. It returns KB_OK, KB_IO_ERROR, or, having written
 * nothing, KB_NO_MEMORY or KB_BAD_INPUT with what can be drawn instead. Names may be any text. The
 * size of the file does not grow with the data. The plots of results are in plot_*.h. */
#ifndef KOBAI_PLOT_H
#define KOBAI_PLOT_H

#include <kobai/matrix.h>
#include <kobai/trace.h>

#include <stdio.h>

KB_BEGIN_PUBLIC

typedef struct kb_plot_options {
    const char *title;        /* NULL: one that names the problem */
    const char *const *names; /* of the variables or columns (NULL: x and y, or x1, x2, ...) */
    const kb_steps *steps;    /* the solver's records, for its path or its table (NULL: none) */
} kb_plot_options;

kb_plot_options kb_plot_defaults(void);

typedef struct kb_plot_curve {
    const char *name; /* for the legend, or NULL */
    const double *x;  /* NULL: 0, 1, 2, ... */
    const double *y;  /* NaN leaves a gap */
    size_t count;
    bool scattered; /* the points are not joined */
} kb_plot_curve;

typedef struct kb_chart {
    const kb_plot_curve *curves;
    size_t count;
    const char *x_label, *y_label; /* or NULL */
    bool log_x, log_y;             /* logarithmic, where the values span a factor of ten */
} kb_chart;

/* Up to 12 charts, two in a row. Curves of the same name look the same in all of them. */
kb_status kb_plot_curves(FILE *stream, const kb_chart *charts, size_t count,
                         const kb_plot_options *options, kb_error *error);

typedef struct kb_histogram {
    const char *name; /* or NULL */
    const double *values;
    size_t count;
} kb_histogram;

/* Up to 24 histograms side by side, over the same range. */
kb_status kb_plot_histograms(FILE *stream, const kb_histogram *histograms, size_t count,
                             const kb_plot_options *options, kb_error *error);

/* Images one after another, each row by row, with the channels of a pixel side by side. */
typedef struct kb_image_grid {
    const char *name; /* or NULL */
    const double *values;
    size_t count, height, width;
    size_t channels;     /* 1, or 3 for red, green and blue */
    bool is_signed;      /* 0 is the middle: one channel is blue below it, and orange above */
    double black, white; /* the ends of the scale; if they are equal, those of the values */
} kb_image_grid;

/* Up to 8 grids, one below the other, each with its first 100 images. */
kb_status kb_plot_images(FILE *stream, const kb_image_grid *grids, size_t count,
                         const kb_plot_options *options, kb_error *error);

KB_END_PUBLIC
#endif
