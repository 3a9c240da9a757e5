/* A model in the variables d = x − origin. A and Q stay as they are. */
#ifndef KB_OPTIM_QP_SHIFT_H
#define KB_OPTIM_QP_SHIFT_H

#include <kobai/lp_model.h>

typedef struct kb_qp_shifted {
    double constant;       /* the objective at the origin */
    double *c;             /* n: its gradient there */
    double *lower, *upper; /* n + m: the bounds of d and of A d */
} kb_qp_shifted;

/* Fills the caller's arrays. Each number is found from the model's exact ones, and rounded once.
 * KB_TOO_LARGE if the fractions outgrow their limit. */
kb_status kb_qp_shift(const kb_lp_model *model, const double *origin, kb_qp_shifted *shifted);

#endif
