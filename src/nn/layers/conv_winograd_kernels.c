/* Convolution with 3×3 filters by Winograd's minimal filtering, F(4×4, 3×3).
 *
 * A 4×4 tile of y, from a 6×6 tile d of x and a filter g, is
 *
 *     Aᵀ [ (G g Gᵀ) ⊙ (Bᵀ d B) ] A,
 *
 * with 36 multiplications in place of 144. Summed over the channels, each of the 36 places is one
 * matrix product, M = VU. The transforms evaluate and interpolate polynomials at 0, ±√½, ±√2 and ∞;
 * points of nearly equal size keep the rounding errors small.
 *
 * Backward, dx is the same kind of convolution, of dy with the filters turned round, and
 * dW = Gᵀ [ Σ (Bᵀ d B) ⊙ (A dy Aᵀ) ] G. */
#include "nn/layers/conv.h"

enum {
    IN = 6, /* the side of a tile of x */
    OUT = 4,
    PLACES = IN * IN,
    RUN = 32, /* tiles at a time, at most */
    FEWEST_CHANNELS = 8,
    FEWEST_PIXELS = 96, /* repay the transform of the filters */
};

static const real p = (real)0.70710678118654752440, q = (real)1.41421356237309504880;
static const real half = (real)0.5;

/* The transforms of one row or column. */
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

/* A square of vectors in memory. Bit i of `rows` and bit j of `cols` say whether entry (i, j)
 * exists; one that does not is read as zero, and is not written. */
typedef struct square {
    ptrdiff_t corner, down, across;
    unsigned rows, cols;
} square;

KB_INLINE square whole(size_t corner, size_t side, size_t step)
{
    return (square){(ptrdiff_t)corner, (ptrdiff_t)(side * step), (ptrdiff_t)step, ~0U, ~0U};
}

KB_INLINE ptrdiff_t entry_of(square s, size_t i, size_t j)
{
    return s.corner + (ptrdiff_t)i * s.down + (ptrdiff_t)j * s.across;
}

/* What is done to a result as it is stored. */
typedef struct finish {
    size_t lanes;
    const real *bias;
    bool relu, adds;
} finish;

/* out = T in Tᵀ, where T takes m vectors to n. */
KB_INLINE void transform_square(transform *T, size_t m, size_t n, const real *in, square from,
                                real *out, square to, finish f)
{
    kb_reals half_done[IN][IN], line[IN], result[IN];
#pragma GCC unroll 6
    for (size_t i = 0; i < m; i++) {
#pragma GCC unroll 6
        for (size_t j = 0; j < m; j++)
            line[j] = from.rows >> i & from.cols >> j & 1 ? kb_rload(in + entry_of(from, i, j))
                                                          : kb_rsplat(0);
        T(line, half_done[i]);
    }
#pragma GCC unroll 6
    for (size_t j = 0; j < n; j++) {
#pragma GCC unroll 6
        for (size_t i = 0; i < m; i++)
            line[i] = half_done[i][j];
        T(line, result);
#pragma GCC unroll 6
        for (size_t i = 0; i < n; i++)
            if (to.rows >> i & to.cols >> j & 1) {
                real *at = out + entry_of(to, i, j);
                kb_reals v = f.bias ? result[i] + kb_rload(f.bias) : result[i];
                v = f.adds ? v + kb_rload(at) : v;
                kb_rstore_some(at, f.relu ? kb_rectified(v) : v, f.lanes);
            }
    }
}

static const finish AS_IT_IS = {.lanes = LANES};

static size_t tiles_along(size_t side)
{
    return (side + OUT - 1) / OUT;
}

static size_t tiles_of(const kb_conv *c)
{
    return tiles_along(c->y.height) * tiles_along(c->y.width);
}

/* The bits of those of the places start, start + 1, ... that lie within a side. */
KB_INLINE unsigned within_side(ptrdiff_t start, size_t side)
{
    ptrdiff_t end = (ptrdiff_t)side - start;
    unsigned below_end = end <= 0 ? 0 : end >= IN ? ~0U : (1U << end) - 1;
    return start < 0 ? below_end & ~0U << -start : below_end;
}

/* A tile of y, by its image and the row and column of its corner. */
typedef struct tile {
    size_t image, top, left;
} tile;

KB_INLINE void advance(const kb_conv *c, tile *t)
{
    if ((t->left += OUT) < c->y.width)
        return;
    t->left = 0;
    if ((t->top += OUT) >= c->y.height)
        t->top = 0, t->image++;
}

/* The tile's place in images of a shape, of which `pad` rows and columns come before them. */
KB_INLINE square square_of(tile t, kb_net_shape shape, size_t pad)
{
    ptrdiff_t top = (ptrdiff_t)t.top - (ptrdiff_t)pad, left = (ptrdiff_t)t.left - (ptrdiff_t)pad;
    ptrdiff_t across = (ptrdiff_t)shape.channels, down = (ptrdiff_t)shape.width * across;
    return (square){(ptrdiff_t)(t.image * kb_shape_size(shape)) + top * down + left * across, down,
                    across, within_side(top, shape.height), within_side(left, shape.width)};
}

static size_t whole_vectors(size_t n)
{
    return kb_vectors_for(n) * LANES;
}

/* From one of the 36 matrices to the next. An odd number of vectors spreads them over the cache. */
static size_t plane_of(size_t rows, size_t cols)
{
    return (rows * kb_vectors_for(cols) | 1) * LANES;
}

/* The next `count` tiles of the images become the rows of 36 matrices. */
KB_INLINE void to_matrices(transform *T, size_t side, const kb_conv *c, tile t, size_t count,
                           const real *images, kb_net_shape shape, size_t pad, real *matrices)
{
    size_t pitch = whole_vectors(shape.channels), plane = plane_of(count, pitch);
    for (size_t row = 0; row < count; row++, advance(c, &t)) {
        square from = square_of(t, shape, pad);
        for (size_t k = 0; k < pitch; k += LANES)
            transform_square(T, side, IN, images + k, from, matrices,
                             whole(row * pitch + k, IN, plane), AS_IT_IS);
    }
}

static void transform_x(const kb_conv *c, tile t, size_t count, const real *x, real *V)
{
    to_matrices(times_Bt, IN, c, t, count, x, c->x, c->pad, V);
}

typedef struct arrays {
    real *U, *V, *M;
    size_t filter_plane;
} arrays;

static size_t filters_size(const kb_conv *c)
{
    return PLACES * plane_of(whole_vectors(c->x.channels), c->y.channels) + PLACES * LANES;
}

static size_t scratch_size(const kb_conv *c)
{
    size_t turned = 9 * c->x.channels * c->y.channels;
    return kb_room_for(turned) + filters_size(c) +
           PLACES * (plane_of(RUN, c->x.channels) + plane_of(RUN, c->y.channels));
}

static arrays arrays_of(const kb_conv *c, real *scratch)
{
    arrays a = {.U = scratch, .filter_plane = plane_of(c->x.channels, c->y.channels)};
    a.V = a.U + PLACES * a.filter_plane;
    a.M = a.V + PLACES * plane_of(RUN, c->x.channels);
    return a;
}

static bool pays(const kb_conv *c, size_t count)
{
    return c->size == 3 && c->stride == 1 && c->pad <= 2 && count * c->pixels >= FEWEST_PIXELS &&
           kb_min_size(c->x.channels, c->y.channels) >= FEWEST_CHANNELS &&
           c->pixels >= 9 * tiles_of(c); /* the tiles are more than half full */
}

static void prepare(const kb_conv *c, const real *W, real *scratch)
{
    size_t channels = c->x.channels, filters = c->y.channels, pitch = whole_vectors(filters);
    arrays a = arrays_of(c, scratch);
    for (size_t k = 0; k < channels; k++)
        for (size_t f = 0; f < filters; f += LANES)
            transform_square(times_G, 3, IN, W, whole(k * filters + f, 3, channels * filters), a.U,
                             whole(k * pitch + f, IN, a.filter_plane), AS_IT_IS);
}

/* The length of the next of the nearly equal runs that take up what is left. */
static size_t next_run(size_t left)
{
    size_t runs = (left + RUN - 1) / RUN;
    return (left + runs - 1) / runs;
}

/* Asks for one part in 36 of what a run of tiles covers. */
KB_INLINE void fetch(const kb_conv *c, size_t first, size_t run, const real *images,
                     kb_net_shape shape, size_t place)
{
    size_t per_tile = kb_shape_size(shape) / tiles_of(c);
    kb_fetch_part(images + first * per_tile, run * per_tile, place, PLACES);
}

static void convolve(const kb_conv *c, size_t count, const real *x, const real *b, bool relu,
                     real *y, real *scratch)
{
    const size_t channels = c->x.channels, filters = c->y.channels, pitch = whole_vectors(filters);
    const arrays a = arrays_of(c, scratch);
    tile t = {0};
    for (size_t all = count * tiles_of(c), left = all, run; left > 0; left -= run) {
        run = next_run(left);
        transform_x(c, t, run, x, a.V);
        kb_gathered product = {.rows = run,
                               .cols = pitch,
                               .depth = channels,
                               .A_rows = kb_every(whole_vectors(channels)),
                               .A_depth = kb_every(1),
                               .B_step = pitch,
                               .C_rows = kb_every(pitch)};
        for (size_t place = 0; place < PLACES; place++) {
            product.A = a.V + place * plane_of(run, channels);
            product.B = a.U + place * a.filter_plane;
            product.C = a.M + place * plane_of(run, filters);
            fetch(c, all - left + run, run, x, c->x, place);
            fetch(c, all - left, run, y, c->y, place);
            kb_multiply_gathered(&product);
        }
        for (size_t row = 0; row < run; row++, advance(c, &t)) {
            square to = square_of(t, c->y, 0);
            for (size_t f = 0; f < filters; f += LANES)
                transform_square(times_At, IN, OUT, a.M,
                                 whole(row * pitch + f, IN, plane_of(run, filters)), y + f, to,
                                 (finish){filters - f, b ? b + f : NULL, relu, false});
        }
    }
}

static void add_filter_gradient(const kb_conv *c, const kb_work *w)
{
    const size_t channels = c->x.channels, filters = c->y.channels, pitch = whole_vectors(filters);
    const arrays a = arrays_of(c, w->scratch);
    tile t = {0};
    for (size_t all = w->count * tiles_of(c), left = all, run; left > 0; left -= run) {
        run = next_run(left);
        transform_x(c, t, run, w->x, a.V);
        to_matrices(times_A, OUT, c, t, run, w->dy, c->y, 0, a.M);
        kb_gathered product = {.rows = channels,
                               .cols = pitch,
                               .depth = run,
                               .A_rows = kb_every(1),
                               .A_depth = kb_every(whole_vectors(channels)),
                               .B_step = pitch,
                               .C_rows = kb_every(pitch),
                               .adds = left < all};
        for (size_t place = 0; place < PLACES; place++) {
            product.A = a.V + place * plane_of(run, channels);
            product.B = a.M + place * plane_of(run, filters);
            product.C = a.U + place * a.filter_plane;
            fetch(c, all - left + run, run, w->x, c->x, place);
            fetch(c, all - left + run, run, w->dy, c->y, place);
            kb_multiply_gathered(&product);
        }
        for (size_t row = 0; row < run; row++)
            advance(c, &t);
    }
    for (size_t k = 0; k < channels; k++)
        for (size_t f = 0; f < filters; f += LANES)
            transform_square(times_Gt, IN, 3, a.U, whole(k * pitch + f, IN, a.filter_plane), w->dW,
                             whole(k * filters + f, 3, channels * filters),
                             (finish){.lanes = filters - f, .adds = true});
}

static void backward(const kb_conv *c, const kb_work *w)
{
    if (w->dW)
        add_filter_gradient(c, w);
    if (!w->dx)
        return;
    const size_t channels = c->x.channels, filters = c->y.channels, size = channels * filters;
    const kb_conv reverse = {.x = c->y, .y = c->x, .pad = 2 - c->pad};
    real *scratch = w->scratch, *turned = kb_take_room(&scratch, 9 * size);
    for (size_t tap = 0; tap < 9; tap++)
        kb_transpose_reals(channels, filters, w->W + tap * size, filters, turned + (8 - tap) * size,
                           channels);
    prepare(&reverse, turned, scratch);
    convolve(&reverse, w->count, w->dy, NULL, false, w->dx, scratch);
}

const kb_winograd_kernels KB_REAL_TABLE(kb_winograd) = {pays, scratch_size, prepare, convolve,
                                                        backward};
