/* The passes over a block of rows behind means, covariances and projections. */
#ifndef KB_STATS_MOMENT_KERNELS_H
#define KB_STATS_MOMENT_KERNELS_H

#include <kobai/matrix.h>

#include "core/dispatch.h"

enum {
    KB_MOMENT_PADDING = 8 /* the sums have room for a multiple of so many columns */
};

/* Sums over rows x with weights w, of y = x − centre. */
typedef struct kb_moment_sums {
    double *weight;  /* Σw, for each column; add_products leaves it alone */
    double *first;   /* Σwy */
    double *second;  /* Σwy² for each column, or the upper triangle of Σwyyᵀ */
    size_t width;    /* padded; the stride of that triangle, below which anything may be written */
    double *scratch; /* for add_products: width numbers for each row of a block, and one row more */
} kb_moment_sums;

typedef struct kb_moment_kernels {
    /* `weights` may be NULL. add_squares passes over NaN. */
    void (*add_squares)(const kb_const_matrix *X, const double *weights, const double *centre,
                        const kb_moment_sums *sums);
    void (*add_products)(const kb_const_matrix *X, const double *weights, const double *centre,
                         const kb_moment_sums *sums);
    /* Y = (X − centre) times each column's factor */
    void (*centre)(const kb_const_matrix *X, const double *centre, const double *factors,
                   const kb_matrix *Y);
} kb_moment_kernels;
KB_DECLARE_KERNELS(kb_moment_kernels);

#endif
