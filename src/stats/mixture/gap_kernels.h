/* The E step on a block in which rows may have gaps. */
#ifndef KB_STATS_MIXTURE_GAP_KERNELS_H
#define KB_STATS_MIXTURE_GAP_KERNELS_H

#include "stats/mixture/pass_kernels.h"

/* The doubles of a block's scratch, for vectors of up to 8. */
static inline size_t kb_gap_scratch(const kb_gaussians *g)
{
    return 8 * (g->area + 2 * g->d);
}

/* The numbers in a block's `gaps`: a vector's worth of columns for each group of rows, of which
 * there are full ones, and at most one other for each count of gaps. */
static inline size_t kb_gap_room(size_t d)
{
    return (KB_MIXTURE_BLOCK + 8 * (d < KB_MIXTURE_BLOCK ? d : KB_MIXTURE_BLOCK)) * d;
}

typedef struct kb_gap_kernels {
    /* What the four kernels for complete rows do, without the last if `moments` is NULL. */
    double (*weigh)(const kb_mixture_rows *rows, const kb_gaussians *g,
                    const kb_mixture_block *block, bool each_row, double *moments);
} kb_gap_kernels;
KB_DECLARE_KERNELS(kb_gap_kernels);

#endif
