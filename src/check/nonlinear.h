/* What the checks of nonlinear problems share. Their witness is what the solver finds from the
 * typed point. Where solutions are not isolated it may slide out of the box along them, so a second
 * attempt first solves the problem within the box. */
#ifndef KB_CHECK_NONLINEAR_H
#define KB_CHECK_NONLINEAR_H

#include "check/judge.h"

/* m functions of n variables, known by their values. */
typedef struct kb_functions {
    size_t m, n;
    void (*evaluate)(const double *x, double *F, void *user);
    void *user;
    double *F, *changes; /* m: the outputs of kb_find_changes */
    double *moved, *moved_F, *moves;
} kb_functions;

/* Gives the arrays to functions that have their first four fields. */
kb_status kb_functions_init(kb_judge *judge, kb_functions *f);

/* F at x, and the sum over the variables of how much each changes it when it moves by its radius,
 * if there are `radii`, and by `relative` of itself. */
void kb_find_changes(kb_functions *f, const double *x, const double *radii, double relative);

/* The distance from the box to a witness x. A typed 0 has no size to be accurate to, so there the
 * witness counts as 0 if it is too small to matter to any of the functions. */
kb_miss kb_witness_distance(kb_functions *f, const kb_box *box, const double *x);

/* The box as bounds, within the problem's own (NULL: none). Release nothing. */
typedef struct kb_bounds {
    const double *lower, *upper;
} kb_bounds;

kb_status kb_bounds_of(kb_judge *judge, const kb_box *box, kb_bounds given, kb_bounds *bounds);
/* The bound that the box is furthest from meeting. */
kb_miss kb_bounds_miss(const kb_box *box, kb_bounds given);

/* The allowance of a nonlinear condition is an estimate, which a witness overrules. */
static inline kb_miss kb_excused(kb_miss miss, bool witnessed)
{
    return witnessed && !kb_is_within(miss) ? (kb_miss){miss.index, miss.size, miss.size} : miss;
}

#endif
