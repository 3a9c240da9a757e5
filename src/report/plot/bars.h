/* Bars, and histograms. */
#ifndef KB_REPORT_PLOT_BARS_H
#define KB_REPORT_PLOT_BARS_H

#include "report/plot/figure.h"

enum {
    KB_MOST_BINS = 64
};

/* Bin k holds [low + k width, low + (k + 1) width), and the last one its end too. */
typedef struct kb_bins {
    size_t count;
    double low, width;
    double heights[KB_MOST_BINS];
} kb_bins;

/* The shares of the finite values in bins of a round width, over their own range or one that holds
 * it. `weights` may be NULL. */
kb_bins kb_bin(const double *values, size_t n, size_t stride, const double *weights,
               const kb_axis *range);
void kb_scale_bins(kb_bins *bins, double factor);

/* With room above the tallest, for a tight y axis. */
void kb_cover_bins(kb_panel *panel, const kb_bins *bins);
void kb_draw_bins(kb_panel *panel, kb_pen pen, const kb_bins *bins);
void kb_draw_bar(kb_panel *panel, kb_pen pen, double left, double right, double height);

#endif
