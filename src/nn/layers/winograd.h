/* The matrices of Winograd's minimal filtering F(4, 3), each as the function that multiplies a row
 * or column of vectors by it. They evaluate and interpolate polynomials at 0, ±p, ±q and ∞, with
 * p = √½ and q = √2: points of nearly equal size keep the rounding errors small. */
#ifndef KB_NN_WINOGRAD_H
#define KB_NN_WINOGRAD_H

#include "core/simd_real.h"

static const real p = (real)0.70710678118654752440, q = (real)1.41421356237309504880;
static const real half = (real)0.5;

typedef void transform(const kb_reals *in, kb_reals *out);

static inline void times_Bt(const kb_reals *d, kb_reals *v)
{
    kb_reals even_p = d[4] - 2 * d[2], odd_p = d[3] - 2 * d[1];
    kb_reals even_q = d[4] - half * d[2], odd_q = d[3] - half * d[1];
    v[0] = d[0] - 2 * d[2] + even_q;
    v[1] = even_p + p * odd_p, v[2] = even_p - p * odd_p;
    v[3] = even_q + q * odd_q, v[4] = even_q - q * odd_q;
    v[5] = d[5] - half * d[3] - 2 * odd_q;
}

static inline void times_At(const kb_reals *m, kb_reals *y)
{
    kb_reals even_p = m[1] + m[2], odd_p = p * (m[1] - m[2]);
    kb_reals even_q = m[3] + m[4], odd_q = q * (m[3] - m[4]);
    y[0] = m[0] + even_p + even_q;
    y[1] = odd_p + odd_q;
    y[2] = half * even_p + 2 * even_q;
    y[3] = m[5] + half * odd_p + 2 * odd_q;
}

static inline void times_A(const kb_reals *y, kb_reals *m)
{
    kb_reals even_p = y[0] + half * y[2], odd_p = y[1] + half * y[3];
    kb_reals even_q = y[0] + 2 * y[2], odd_q = y[1] + 2 * y[3];
    m[0] = y[0];
    m[1] = even_p + p * odd_p, m[2] = even_p - p * odd_p;
    m[3] = even_q + q * odd_q, m[4] = even_q - q * odd_q;
    m[5] = y[3];
}

/* The Lagrange polynomial of a point has this factor. */
static const real at_p = (real)(-2.0 / 3), at_q = (real)(1.0 / 6);

static inline void times_G(const kb_reals *g, kb_reals *u)
{
    kb_reals even_p = at_p * (g[0] + half * g[2]), even_q = at_q * (g[0] + 2 * g[2]);
    u[0] = g[0];
    u[1] = even_p + at_p * p * g[1], u[2] = even_p - at_p * p * g[1];
    u[3] = even_q + at_q * q * g[1], u[4] = even_q - at_q * q * g[1];
    u[5] = g[2];
}

static inline void times_Gt(const kb_reals *u, kb_reals *g)
{
    kb_reals even_p = at_p * (u[1] + u[2]), even_q = at_q * (u[3] + u[4]);
    g[0] = u[0] + even_p + even_q;
    g[1] = at_p * p * (u[1] - u[2]) + at_q * q * (u[3] - u[4]);
    g[2] = u[5] + half * even_p + 2 * even_q;
}

#endif
