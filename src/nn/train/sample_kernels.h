/* What is done to the numbers of a sample on their way to a network. */
#ifndef KB_NN_TRAIN_SAMPLE_KERNELS_H
#define KB_NN_TRAIN_SAMPLE_KERNELS_H

#include <kobai/backprop.h>

#include "core/dispatch.h"

/* An image is turned about its centre, then shifted, then flipped from left to right. */
typedef struct kb_motion {
    double angle;
    int down, right;
    bool flip;
} kb_motion;

typedef struct kb_sample_kernels {
    void (*read)(kb_samples samples, size_t row, size_t size, double *x);
    /* xⱼ = (xⱼ − meanⱼ) factorⱼ */
    void (*standardize)(size_t size, const double *mean, const double *factors, double *x);
    void (*move)(kb_motion motion, kb_net_shape shape, const double *image, double *moved);
    /* The seed decides all the draws of a call. */
    void (*add_noise)(double deviation, uint32_t seed, size_t count, double *x);
    void (*mask)(double probability, uint32_t seed, size_t count, double *x);
} kb_sample_kernels;
KB_DECLARE_KERNELS(kb_sample_kernels);

#endif
