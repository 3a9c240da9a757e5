/* What the fits of a line share. */
#ifndef KB_STATS_LINE_FITTER_H
#define KB_STATS_LINE_FITTER_H

#include <kobai/line.h>

typedef struct kb_line_fitter {
    kb_const_matrix X;
    const kb_line_options *options;
    kb_line_result *result;
    double *mean, *variances; /* of the columns, without weights */
    double *spread;           /* their standard deviations; 0 for a constant column */

    /* A method sets the result's centre and sum of squares, a normal of any length, and the errors
     * that a noise of 1 causes. The slopes have the covariance F Fᵀ, and the line's height at
     * `pivot` is independent of them. These three need not be finite for a vertical line. */
    kb_matrix F;
    double *pivot, height_error;
} kb_line_fitter;

/* In closed form, by one QR factorisation; and for errors in x that differ from point to point. */
kb_status kb_fit_by_moments(kb_line_fitter *f);
kb_status kb_fit_york(kb_line_fitter *f);

/* Sets the result's optimality from its normal and centre. False without memory. */
bool kb_measure_optimality(const kb_line_fitter *f);

/* A constant column's line is exactly perpendicular to it, and an entry that only rounding made is
 * 0, so that a vertical line is not given a slope of 1e16. */
void kb_clean_normal(const kb_line_fitter *f);

#endif
