/* Anderson's extrapolation of a fixed-point iteration θ ← g(θ): the combination of the last few
 * steps' ends whose steps g − θ cancel best. For a linear g, that is the fixed point as soon as
 * there are more steps than slow directions. */
#ifndef KB_STATS_ANDERSON_H
#define KB_STATS_ANDERSON_H

#include <stddef.h>

enum {
    KB_ANDERSON_STEPS = 12,
    KB_ANDERSON_WORK = 3 * KB_ANDERSON_STEPS, /* times n doubles */
};

/* Start with a count of 0. */
typedef struct kb_anderson {
    size_t n, count;
    double *work;
} kb_anderson;

void kb_anderson_remember(kb_anderson *a, const double *from, const double *to);

/* The latest step. */
const double *kb_anderson_latest(const kb_anderson *a);

/* Sets `move`, which leads from the latest step's end to the estimate. */
void kb_anderson_move(const kb_anderson *a, double *move);

#endif
