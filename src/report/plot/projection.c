#include "report/plot/projection.h"

#include <kobai/pca.h>

#include "core/vector.h"
#include "stats/sample.h"

#include <string.h>

kb_status kb_check_rows_to_plot(kb_const_matrix X, size_t columns, kb_error *error)
{
    KB_TRY(kb_check_sample_shape(X, NULL, 1, KB_MESSAGE_OF(error)));
    if (X.cols != columns)
        return kb_fail(KB_MESSAGE_OF(error), KB_BAD_INPUT,
                       "the data has %zu columns, but the result has %zu", X.cols, columns);
    return KB_OK;
}

kb_projection kb_onto_columns(kb_figure *figure, size_t d, const kb_plot_options *options)
{
    double *numbers = KB_SCRATCH(figure, double, kb_times(3, d));
    if (!numbers)
        return (kb_projection){0};
    kb_projection view = {d, numbers, numbers + d, numbers + 2 * d,
                          .x_name = kb_variable_caption(options, 0, d)};
    view.x[0] = 1;
    if (d > 1) {
        view.y[1] = 1;
        view.y_name = kb_variable_caption(options, 1, d);
    }
    return view;
}

kb_caption kb_component_caption(size_t k, double share)
{
    return kb_say("principal component %zu (%s%%)", k + 1, kb_numeral(100 * share, 3).text);
}

static kb_const_matrix complete_rows(kb_figure *figure, kb_const_matrix X)
{
    size_t count = 0;
    for (size_t i = 0; i < X.rows; i++)
        count += kb_first_not_finite(X.cols, &KB_AT(X, i, 0)) == X.cols;
    double *copy = count < X.rows ? KB_SCRATCH(figure, double, count *X.cols) : NULL;
    for (size_t i = 0, next = 0; copy && i < X.rows; i++)
        if (kb_first_not_finite(X.cols, &KB_AT(X, i, 0)) == X.cols)
            memcpy(copy + next++ * X.cols, &KB_AT(X, i, 0), X.cols * sizeof *copy);
    return copy ? kb_view(copy, count, X.cols) : X;
}

kb_projection kb_onto_best_plane(kb_figure *figure, kb_const_matrix X,
                                 const kb_plot_options *options)
{
    kb_projection view = kb_onto_columns(figure, X.cols, options);
    if (view.d <= 2)
        return view;
    kb_pca_options chosen = kb_pca_defaults();
    chosen.components = 2;
    kb_pca *pca;
    kb_status status = kb_pca_new(complete_rows(figure, X), &chosen, &pca, NULL);
    figure->failed |= status == KB_NO_MEMORY;
    if (status == KB_OK && pca->count == 2) {
        memcpy(view.origin, pca->mean, view.d * sizeof(double));
        memcpy(view.x, &KB_AT(pca->axes, 0, 0), view.d * sizeof(double));
        memcpy(view.y, &KB_AT(pca->axes, 1, 0), view.d * sizeof(double));
        view.x_name = kb_component_caption(0, pca->shares[0]);
        view.y_name = kb_component_caption(1, pca->shares[1]);
    }
    kb_pca_free(pca);
    return view;
}

kb_xy *kb_project(kb_figure *figure, const kb_projection *view, kb_const_matrix X)
{
    kb_xy *points = KB_SCRATCH(figure, kb_xy, X.rows);
    for (size_t i = 0; points && i < X.rows; i++) {
        kb_xy sum = {0, 0};
        for (size_t j = 0; j < view->d; j++) {
            sum.x += view->x[j] * (KB_AT(X, i, j) - view->origin[j]);
            sum.y += view->y[j] * (KB_AT(X, i, j) - view->origin[j]);
        }
        points[i] = sum;
    }
    return points;
}

/* The columns of the Cholesky factor of the covariance in the plane. */
void kb_project_spread(const kb_projection *view, const double *covariance, kb_xy radii[2])
{
    double xx = 0, xy = 0, yy = 0;
    for (size_t i = 0, d = view->d; i < d; i++) {
        double with_y = kb_dot(d, covariance + i * d, view->y);
        xx += view->x[i] * kb_dot(d, covariance + i * d, view->x);
        xy += view->x[i] * with_y;
        yy += view->y[i] * with_y;
    }
    radii[0] = xx > 0 ? (kb_xy){sqrt(xx), xy / sqrt(xx)} : (kb_xy){0, 0};
    radii[1] = (kb_xy){0, sqrt(fmax(0, yy - radii[0].y * radii[0].y))};
}

void kb_cover_spread(kb_panel *panel, kb_xy centre, const kb_xy radii[2], double deviations)
{
    kb_xy reach = {deviations * hypot(radii[0].x, radii[1].x),
                   deviations * hypot(radii[0].y, radii[1].y)};
    kb_cover_point(panel, (kb_xy){centre.x - reach.x, centre.y - reach.y});
    kb_cover_point(panel, (kb_xy){centre.x + reach.x, centre.y + reach.y});
}

void kb_draw_spread(kb_panel *panel, kb_pen pen, kb_xy centre, const kb_xy radii[2],
                    double deviations)
{
    kb_draw_ellipse(panel, pen, centre, (kb_xy){deviations * radii[0].x, deviations * radii[0].y},
                    (kb_xy){deviations * radii[1].x, deviations * radii[1].y});
}

kb_pen *kb_group_pens(kb_figure *figure, size_t points, size_t count)
{
    kb_pen *pens = KB_SCRATCH(figure, kb_pen, count);
    for (size_t k = 0; pens && k < count; k++) {
        pens[k] = kb_series_pen(k, "data");
        pens[k].width = 0;
        pens[k].radius = points <= 20 ? 5.5 : 4;
    }
    return pens;
}
