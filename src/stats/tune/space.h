/* The box that a search covers. A parameter's range is mapped to [0, 1], evenly or by logarithms.
 */
#ifndef KB_STATS_TUNE_SPACE_H
#define KB_STATS_TUNE_SPACE_H

#include <kobai/tune.h>

kb_status kb_check_space(const kb_tune_problem *problem, char *message);

/* How many values a parameter has: 1, a whole number, or infinity. */
double kb_range_size(const kb_tune_parameter *range);

/* The value at u, where each whole number has a cell of its own, and the way back. */
double kb_range_value(const kb_tune_parameter *range, double u);
double kb_range_place(const kb_tune_parameter *range, double x);

/* The points along each axis of a grid of at most `trials`, and their product. */
kb_status kb_plan_grid(const kb_tune_problem *problem, size_t trials, size_t *counts, size_t *total,
                       char *message);

/* Point number `index` of a grid. */
void kb_grid_point(const kb_tune_problem *problem, const size_t *counts, size_t index, double *x);

#endif
