/* χ² of the best line with a given direction, when each point has errors of its own. */
#ifndef KB_STATS_LINE_YORK_H
#define KB_STATS_LINE_YORK_H

#include "core/dispatch.h"

#include <stddef.h>

/* The arrays have room for n rounded up to a multiple of 8, and finite numbers there. */
typedef struct kb_york_points {
    size_t n;
    double *x, *y;
    double *xx, *xy, *yy; /* the covariance of each point's errors */
    double *w;            /* receives 1 / the variance along the normal */
} kb_york_points;

typedef struct kb_york_trial {
    double angle;       /* of the normal, from the x axis */
    double mass;        /* Σw */
    double centre[2];   /* Σ w p / Σw */
    double chi_squared; /* Σ w e², where e = normalᵀ(p − centre) */
    double turn;        /* its derivative by the angle */
} kb_york_trial;

typedef struct kb_york_kernels {
    kb_york_trial (*try_angle)(const kb_york_points *points, double angle);
} kb_york_kernels;
KB_DECLARE_KERNELS(kb_york_kernels);

#endif
