#include "report/plot/bars.h"

#include "core/order.h"

enum {
    MAX_HISTOGRAMS = 24,
    IN_A_ROW = 4,
};

kb_bins kb_bin(const double *values, size_t n, size_t stride, const double *weights,
               const kb_axis *range)
{
    kb_axis axis = range ? *range : (kb_axis){0};
    for (size_t i = 0; !range && i < n; i++)
        kb_cover(&axis, values[i * stride]);
    kb_widen(&axis, 0);
    double most = fmin(KB_MOST_BINS - 2, 6 + 1.5 * sqrt((double)n)), total = 0;
    kb_bins bins = {.width = kb_round_step((axis.high - axis.low) / most)};
    bins.low = floor(axis.low / bins.width) * bins.width;
    bins.count = (size_t)fmax(1, fmin(KB_MOST_BINS, ceil((axis.high - bins.low) / bins.width)));
    for (size_t i = 0; i < n; i++) {
        double place = (values[i * stride] - bins.low) / bins.width + 1e-9;
        double weight = weights ? weights[i] : 1;
        if (isfinite(values[i * stride])) {
            bins.heights[(size_t)kb_smaller(kb_larger(place, 0), (double)bins.count - 1)] += weight;
            total += weight;
        }
    }
    kb_scale_bins(&bins, total > 0 ? 1 / total : 0);
    return bins;
}

void kb_scale_bins(kb_bins *bins, double factor)
{
    for (size_t k = 0; k < bins->count; k++)
        bins->heights[k] *= factor;
}

void kb_cover_bins(kb_panel *panel, const kb_bins *bins)
{
    kb_cover_point(panel, (kb_xy){bins->low, 0});
    for (size_t k = 0; k < bins->count; k++)
        kb_cover_point(panel,
                       (kb_xy){bins->low + (double)(k + 1) * bins->width, 1.06 * bins->heights[k]});
}

/* A bar that holds anything is at least a pixel high. */
void kb_draw_bar(kb_panel *panel, kb_pen pen, double left, double right, double height)
{
    kb_xy a = kb_pixel_of(panel, (kb_xy){left, height}), b = kb_pixel_of(panel, (kb_xy){right, 0});
    a.y = fmin(a.y, b.y - 1.5);
    if (height > 0)
        kb_svg_box(kb_layer_of(panel, pen), pen, (kb_xy){a.x + 0.3, a.y},
                   (kb_xy){fmax(b.x - a.x - 0.6, 0.6), b.y - a.y}, 0);
}

void kb_draw_bins(kb_panel *panel, kb_pen pen, const kb_bins *bins)
{
    for (size_t k = 0; k < bins->count; k++)
        kb_draw_bar(panel, pen, bins->low + (double)k * bins->width,
                    bins->low + (double)(k + 1) * bins->width, bins->heights[k]);
}

static kb_caption summary_of(const kb_histogram *h)
{
    double mean = 0, squares = 0, n = 0;
    for (size_t i = 0; i < h->count; i++) /* Welford's update */
        if (isfinite(h->values[i])) {
            double step = h->values[i] - mean;
            mean += step / ++n;
            squares += step * (h->values[i] - mean);
        }
    if (n < (double)h->count)
        return kb_say("%zu are not finite", h->count - (size_t)n);
    return kb_say("mean %s, sd %s", kb_numeral(mean, 2).text,
                  kb_numeral(sqrt(squares / n), 2).text);
}

kb_status kb_plot_histograms(FILE *stream, const kb_histogram *histograms, size_t count,
                             const kb_plot_options *options, kb_error *error)
{
    if (!histograms || count == 0 || count > MAX_HISTOGRAMS)
        return kb_fail(KB_MESSAGE_OF(error), KB_BAD_INPUT, "a plot has 1 to %d histograms, not %zu",
                       MAX_HISTOGRAMS, histograms ? count : 0);
    kb_axis range = {0};
    for (const kb_histogram *h = histograms; h < histograms + count; h++) {
        if (!h->values || h->count == 0)
            return kb_fail(KB_MESSAGE_OF(error), KB_BAD_INPUT, "histogram %zu has no values",
                           (size_t)(h - histograms) + 1);
        for (size_t i = 0; i < h->count; i++)
            kb_cover(&range, h->values[i]);
    }
    kb_figure figure = {.title = kb_say(count == 1 ? "Histogram" : "Histograms")};
    size_t rows = (count + IN_A_ROW - 1) / IN_A_ROW, across = (count + rows - 1) / rows;
    for (size_t k = 0; k < count; k++) {
        const kb_histogram *h = &histograms[k];
        kb_caption summary = summary_of(h);
        kb_bins bins = kb_bin(h->values, h->count, 1, NULL, &range);
        kb_scale_bins(&bins, 100);
        kb_panel p = {.x.label = summary.text,
                      .heading = h->name ? h->name : "",
                      .y = {.label = k % across ? "" : "share, in %", .tight = true}};
        kb_cover_bins(&p, &bins);
        if (k % across == 0)
            kb_new_row(&figure);
        kb_open_panel(&figure, &p, count == 1 ? KB_PANEL_WIDTH : 200, count == 1 ? 300 : 150);
        kb_draw_bins(&p, kb_area_pen("bin", KB_BLUE, 1), &bins);
        kb_close_panel(&p);
    }
    return kb_finish_figure(&figure, stream, options, error);
}
