/* The windows of a pooling layer, and the maximum over them, which convolutions use too. */
#ifndef KB_NN_POOL_H
#define KB_NN_POOL_H

#include "nn/layers/work.h"

typedef struct kb_pooling {
    kb_net_shape x, y;
    size_t size, stride, pad;
} kb_pooling;

KB_INLINE size_t kb_winner_at(const real *winners, size_t i)
{
    kb_real_int pixel;
    memcpy(&pixel, winners + i, sizeof pixel);
    return (size_t)pixel;
}

typedef struct kb_pool_kernels {
    /* `winners`, unless NULL, gets, for kb_winner_at, the pixel of its image that each maximum came
     * from: the first, if several are equal. NaN wins. */
    void (*maxima)(kb_pooling p, size_t count, const real *x, real *y, real *winners);
} kb_pool_kernels;
KB_DECLARE_REAL_KERNELS(kb_pool_kernels, kb_pool);

#endif
