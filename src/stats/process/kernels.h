/* The vector work of a Gaussian process. U has a point in each column, in units of the lengths. */
#ifndef KB_STATS_PROCESS_KERNELS_H
#define KB_STATS_PROCESS_KERNELS_H

#include <kobai/gaussian_process.h>

#include "core/dispatch.h"

/* The point that all of U are compared with: its coordinates lie `stride` apart. */
typedef struct kb_gp_point {
    const double *u;
    size_t stride;
} kb_gp_point;

typedef struct kb_gp_kernels {
    /* k[i] = variance C(rᵢ), where rᵢ is the distance from column i to z. */
    void (*covariances)(kb_gp_kernel kernel, kb_const_matrix U, kb_gp_point z, double variance,
                        double *k);
    /* sums[j] += Σᵢ w[i] ∂C(rᵢ)/∂log lengthⱼ. It overwrites w. */
    void (*add_slopes)(kb_gp_kernel kernel, kb_const_matrix U, kb_gp_point z, double *w,
                       double *sums);
} kb_gp_kernels;
KB_DECLARE_KERNELS(kb_gp_kernels);

#endif
