/* Sums such as 2x − y, for titles and legends. */
#ifndef KB_REPORT_PLOT_SUM_H
#define KB_REPORT_PLOT_SUM_H

#include "report/plot/svg.h"

/* xx x² + xy xy + yy y² + x x + y y + constant */
typedef struct kb_quadratic {
    double xx, xy, yy, x, y, constant;
} kb_quadratic;

/* To six digits, but a whole number in full. */
kb_caption kb_coefficient(double x);

/* For a kb_field, whose data is a kb_quadratic. */
double kb_quadratic_at(kb_xy point, const void *quadratic);
kb_caption kb_quadratic_caption(kb_quadratic q, const char *x, const char *y);

#endif
