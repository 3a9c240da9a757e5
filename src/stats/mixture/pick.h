/* For kernel sources. */
#ifndef KB_STATS_MIXTURE_PICK_H
#define KB_STATS_MIXTURE_PICK_H

#include "core/simd.h"

/* The entries of `list` at KB_LANES places. */
KB_INLINE kb_vec kb_pick(const double *list, const uint32_t *places)
{
    kb_vec v = {0};
#pragma GCC unroll 8
    for (size_t lane = 0; lane < KB_LANES; lane++)
        v[lane] = list[places[lane]];
    return v;
}

#endif
