/* Rows of data, seen in a plane. */
#ifndef KB_REPORT_PLOT_PROJECTION_H
#define KB_REPORT_PLOT_PROJECTION_H

#include "report/plot/figure.h"

/* A row p is seen at (x·(p − origin), y·(p − origin)). */
typedef struct kb_projection {
    size_t d;
    double *origin, *x, *y;
    kb_caption x_name, y_name;
} kb_projection;

/* KB_BAD_INPUT unless X is a view with a row and `columns` columns. */
kb_status kb_check_rows_to_plot(kb_const_matrix X, size_t columns, kb_error *error);

/* Onto the first two of d columns, or onto the only one. Without memory it has no dimensions. */
kb_projection kb_onto_columns(kb_figure *figure, size_t d, const kb_plot_options *options);
/* The same, but for more than two columns onto the principal axes of the complete rows. */
kb_projection kb_onto_best_plane(kb_figure *figure, kb_const_matrix X,
                                 const kb_plot_options *options);
/* "principal component 1 (73%)", for k = 0. */
kb_caption kb_component_caption(size_t k, double share);

/* Every row of X, or NULL without memory. */
kb_xy *kb_project(kb_figure *figure, const kb_projection *view, kb_const_matrix X);

/* Two conjugate radii of the ellipse of one standard deviation of a d × d covariance matrix. */
void kb_project_spread(const kb_projection *view, const double *covariance, kb_xy radii[2]);
void kb_cover_spread(kb_panel *panel, kb_xy centre, const kb_xy radii[2], double deviations);
void kb_draw_spread(kb_panel *panel, kb_pen pen, kb_xy centre, const kb_xy radii[2],
                    double deviations);

/* Pens for so many points in so many groups, or NULL without memory. */
kb_pen *kb_group_pens(kb_figure *figure, size_t points, size_t count);

#endif
