/* The ground under a minimiser's path: the objective and the constraints, in one or two variables.
 */
#ifndef KB_REPORT_PLOT_LANDSCAPE_H
#define KB_REPORT_PLOT_LANDSCAPE_H

#include <kobai/plot_optim.h>

#include "report/plot/figure.h"

typedef struct kb_ground {
    const kb_landscape *landscape;
    kb_constraints constraints; /* all zero if there are none */
    double *rows, *gradient;    /* working space */
} kb_ground;

/* False without memory. */
bool kb_prepare_ground(kb_ground *ground, kb_figure *figure, const kb_landscape *landscape);

/* The objective, for a kb_field whose data is the ground. With one variable, y is not used. */
double kb_height_at(kb_xy point, const void *ground);

/* Widens a view of the plane to hold the bounds, and the closed boundaries, that lie near it. */
void kb_cover_constraints(kb_panel *panel, const kb_ground *ground);
/* The feasible region, and each boundary. Their pens begin with series `first_pen`. */
void kb_draw_constraints(kb_panel *panel, const kb_ground *ground, size_t first_pen);

#endif
