/* The product with a covariance that is not formed, in one pass over the data. */
#ifndef KB_STATS_PCA_PASS_KERNELS_H
#define KB_STATS_PCA_PASS_KERNELS_H

#include <kobai/matrix.h>

#include "core/dispatch.h"

enum {
    KB_PASS_GROUP = 4,    /* V and W have a multiple of so many rows, */
    KB_PASS_PADDING = 32, /* and they and the centre at least so many zeros after their columns */
    KB_PASS_SCRATCH = 96, /* numbers for each row of V */
};

typedef struct kb_pass_operands {
    const double *centre;
    kb_const_matrix V;
    kb_matrix W;
    double *scratch;
} kb_pass_operands;

typedef struct kb_pass_kernels {
    /* W += VYᵀY for Y = X − centre */
    void (*add_product)(const kb_const_matrix *X, const kb_pass_operands *operands);
} kb_pass_kernels;
KB_DECLARE_KERNELS(kb_pass_kernels);

#endif
