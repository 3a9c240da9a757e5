/* Convolution with 3×3 filters by Winograd's minimal filtering, F(4×4, 3×3).
 *
 * A 4×4 tile of y, from a 6×6 tile d of x and a filter g, is
 *
 *     Aᵀ [ (G g Gᵀ) ⊙ (Bᵀ d B) ] A,
 *
 * with 36 multiplications in place of 144. Summed over the channels, each of the 36 places is one
 * matrix product M = VU, where V and M have a row for each tile.
 *
 * Backward, dx is the same kind of convolution, of dy with the filters turned round, and
 * dW = Gᵀ [ Σ (Bᵀ d B) ⊙ (A dy Aᵀ) ] G. */
#include "nn/layers/conv.h"
#include "nn/layers/winograd.h"

enum {
    IN = 6, /* the side of a tile of x */
    OUT = 4,
    PLACES = IN * IN,
    MOST_TILES = 64, /* at a time */
    /* From one matrix V or M to the next. As a constant it makes addresses cheap, and its odd cache
     * line spreads the matrices over the cache. */
    PLANE = 2048 + 16,
    FEWEST_CHANNELS = 8,
    MOST_CHANNELS = 512,
    FEWEST_PIXELS = 96, /* repay the transform of the filters */
};

/* A square of vectors in memory, of which the rows from `top` up to `bottom` and the columns from
 * `left` up to `right` exist. The others are read as zero, and are not written. */
typedef struct square {
    ptrdiff_t corner, down, across;
    ptrdiff_t top, bottom, left, right;
} square;

KB_INLINE square whole(size_t corner, ptrdiff_t side, size_t step)
{
    return (square){(ptrdiff_t)corner, side * (ptrdiff_t)step, (ptrdiff_t)step, 0, side, 0, side};
}

/* What is done to a result as it is stored. */
typedef struct finish {
    size_t lanes;
    bool adds, biased;
    kb_reals bias, floor;
} finish;

/* out = T in Tᵀ, where T takes m vectors to n. A square that is written starts within its array. */
KB_INLINE void transform_square(transform *T, ptrdiff_t m, ptrdiff_t n, const real *in, square from,
                                real *out, square to, finish f)
{
    kb_reals half_done[IN][IN], line[IN], result[IN];
#pragma GCC unroll 6
    for (ptrdiff_t i = 0; i < m; i++) {
        if (i < from.top || i >= from.bottom) {
#pragma GCC unroll 6
            for (ptrdiff_t j = 0; j < n; j++)
                half_done[i][j] = kb_rsplat(0);
            continue;
        }
        const real *row = in + (from.corner + i * from.down + from.left * from.across);
        KB_HIDE_ORIGIN(row);
#pragma GCC unroll 6
        for (ptrdiff_t j = 0; j < m; j++) {
            ptrdiff_t exists = -(ptrdiff_t)((j >= from.left) & (j < from.right));
            kb_reals v = kb_rload(row + ((j - from.left) * from.across & exists));
            line[j] = (kb_reals)((kb_real_ints)v & (kb_real_int)exists);
        }
        T(line, half_done[i]);
    }
#pragma GCC unroll 6
    for (ptrdiff_t j = 0; j < n; j++) {
        if (j >= to.right)
            break;
#pragma GCC unroll 6
        for (ptrdiff_t i = 0; i < m; i++)
            line[i] = half_done[i][j];
        T(line, result);
        real *column = out + (to.corner + j * to.across);
        KB_HIDE_ORIGIN(column);
#pragma GCC unroll 6
        for (ptrdiff_t i = 0; i < n; i++) {
            if (i >= to.bottom)
                break;
            kb_reals v = f.biased ? kb_rmax(f.floor, result[i] + f.bias) : result[i];
            kb_rstore_some(column + i * to.down, f.adds ? v + kb_rload(column + i * to.down) : v,
                           f.lanes);
        }
    }
}

#define AS_IT_IS ((finish){.lanes = LANES})

static size_t tiles_of(const kb_conv *c)
{
    return (c->y.height + OUT - 1) / OUT * ((c->y.width + OUT - 1) / OUT);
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

/* The tile's place in images of a shape, before which come `pad` rows and columns of zeros. */
KB_INLINE square square_of(tile t, kb_net_shape shape, size_t pad)
{
    ptrdiff_t top = (ptrdiff_t)t.top - (ptrdiff_t)pad, left = (ptrdiff_t)t.left - (ptrdiff_t)pad;
    ptrdiff_t across = (ptrdiff_t)shape.channels, down = (ptrdiff_t)shape.width * across;
    return (square){(ptrdiff_t)(t.image * kb_shape_size(shape)) + top * down + left * across,
                    down,
                    across,
                    top < 0 ? -top : 0,
                    (ptrdiff_t)shape.height - top,
                    left < 0 ? -left : 0,
                    (ptrdiff_t)shape.width - left};
}

static size_t whole_vectors(size_t n)
{
    return kb_vectors_for(n) * LANES;
}

/* From one matrix U to the next. */
static size_t filter_plane(const kb_conv *c)
{
    return whole_vectors(c->x.channels) * whole_vectors(c->y.channels) + 16;
}

/* `count` tiles from t on become the rows of 36 matrices. Returns the tile after them. */
KB_INLINE tile to_matrices(transform *T, ptrdiff_t side, const kb_conv *c, tile t, size_t count,
                           const real *images, kb_net_shape shape, size_t pad, real *matrices)
{
    size_t pitch = whole_vectors(shape.channels);
    for (size_t row = 0; row < count; row++, advance(c, &t)) {
        square from = square_of(t, shape, pad);
        for (size_t k = 0; k < pitch; k += LANES)
            transform_square(T, side, IN, images + k, from, matrices + row * pitch + k,
                             whole(0, IN, PLANE), AS_IT_IS);
    }
    return t;
}

__attribute__((noinline)) static tile transform_x(const kb_conv *c, tile t, size_t count,
                                                  const real *x, real *V)
{
    return to_matrices(times_Bt, IN, c, t, count, x, c->x, c->pad, V);
}

__attribute__((noinline)) static void transform_dy(const kb_conv *c, tile t, size_t count,
                                                   const real *dy, real *M)
{
    to_matrices(times_A, OUT, c, t, count, dy, c->y, 0, M);
}

__attribute__((noinline)) static void transform_back(const kb_conv *c, tile t, size_t count,
                                                     const real *M, const real *b, bool relu,
                                                     real *y)
{
    const size_t filters = c->y.channels;
    finish f = {.biased = true, .floor = kb_rsplat(relu ? 0 : -(real)INFINITY)};
    for (size_t row = 0; row < count; row++, advance(c, &t)) {
        square to = square_of(t, c->y, 0);
        for (size_t k = 0; k < filters; k += LANES, M += LANES) {
            f.bias = b ? kb_rload(b + k) : kb_rsplat(0);
            f.lanes = filters - k;
            if (f.lanes >= LANES) /* compiled apart, without masks */
                transform_square(times_At, IN, OUT, M, whole(0, IN, PLANE), y + k, to,
                                 (finish){LANES, false, true, f.bias, f.floor});
            else
                transform_square(times_At, IN, OUT, M, whole(0, IN, PLANE), y + k, to, f);
        }
    }
}

static size_t scratch_size(const kb_conv *c)
{
    return kb_room_for(9 * c->x.channels * c->y.channels) + PLACES * (filter_plane(c) + 2 * PLANE);
}

typedef struct arrays {
    real *V, *M, *U;
} arrays;

static arrays arrays_of(real *scratch)
{
    return (arrays){scratch, scratch + PLACES * PLANE, scratch + 2 * PLACES * PLANE};
}

static bool pays(const kb_conv *c, size_t count)
{
    return c->size == 3 && c->stride == 1 && c->pad <= 2 && count * c->pixels >= FEWEST_PIXELS &&
           kb_min_size(c->x.channels, c->y.channels) >= FEWEST_CHANNELS &&
           kb_max_size(c->x.channels, c->y.channels) <= MOST_CHANNELS &&
           c->pixels >= 9 * tiles_of(c); /* the tiles are more than half full */
}

static void prepare(const kb_conv *c, const real *W, real *scratch)
{
    size_t channels = c->x.channels, filters = c->y.channels, pitch = whole_vectors(filters);
    size_t plane = filter_plane(c);
    for (size_t k = 0; k < channels; k++)
        for (size_t f = 0; f < filters; f += LANES)
            transform_square(times_G, 3, IN, W, whole(k * filters + f, 3, channels * filters),
                             arrays_of(scratch).U, whole(k * pitch + f, IN, plane), AS_IT_IS);
}

/* The length of the next of the nearly equal runs that take up the tiles that are left. */
static size_t next_run(const kb_conv *c, size_t left)
{
    size_t widest = whole_vectors(kb_max_size(c->x.channels, c->y.channels));
    size_t fitting = PLANE / kb_max_size(widest, LANES);
    size_t most = kb_min_size(fitting, MOST_TILES), runs = (left + most - 1) / most;
    return (left + runs - 1) / runs;
}

/* What a run of tiles covers in images of a shape, roughly. */
static kb_ahead ahead_of(const kb_conv *c, size_t first, size_t run, const real *images,
                         kb_net_shape shape)
{
    size_t per_tile = kb_shape_size(shape) / tiles_of(c);
    return kb_ahead_of(images + first * per_tile, run * per_tile, PLACES);
}

/* The 36 products, whose factors lie so many numbers apart. */
static void multiply_places(kb_gathered product, size_t B_plane, size_t C_plane, kb_ahead first,
                            kb_ahead second)
{
    ptrdiff_t terms[MOST_CHANNELS];
    for (size_t k = 0; k < product.depth; k++)
        terms[k] = (ptrdiff_t)(k * product.A_depth.step);
    product.A_depth = kb_listed(terms);
    product.B_step = product.cols, product.C_rows = kb_every(product.cols);
    for (size_t place = 0; place < PLACES; place++) {
        kb_fetch_some(&first), kb_fetch_some(&second);
        kb_multiply_gathered(&product);
        product.A += PLANE, product.B += B_plane, product.C += C_plane;
    }
}

static void convolve(const kb_conv *c, size_t count, const real *x, const real *b, bool relu,
                     real *y, real *scratch)
{
    const arrays a = arrays_of(scratch);
    tile t = {0};
    for (size_t all = count * tiles_of(c), done = 0, run; done < all; done += run) {
        run = next_run(c, all - done);
        tile next = transform_x(c, t, run, x, a.V);
        multiply_places((kb_gathered){.rows = run,
                                      .cols = whole_vectors(c->y.channels),
                                      .depth = c->x.channels,
                                      .A = a.V,
                                      .A_rows = kb_every(whole_vectors(c->x.channels)),
                                      .A_depth = kb_every(1),
                                      .B = a.U,
                                      .C = a.M},
                        filter_plane(c), PLANE, ahead_of(c, done + run, run, x, c->x),
                        ahead_of(c, done, run, y, c->y));
        transform_back(c, t, run, a.M, b, relu, y);
        t = next;
    }
}

static void add_filter_gradient(const kb_conv *c, const kb_work *w)
{
    const size_t channels = c->x.channels, filters = c->y.channels, pitch = whole_vectors(filters);
    const size_t plane = filter_plane(c);
    const arrays a = arrays_of(w->scratch);
    tile t = {0};
    for (size_t all = w->count * tiles_of(c), done = 0, run; done < all; done += run) {
        run = next_run(c, all - done);
        transform_dy(c, t, run, w->dy, a.M);
        t = transform_x(c, t, run, w->x, a.V);
        multiply_places((kb_gathered){.rows = channels,
                                      .cols = pitch,
                                      .depth = run,
                                      .A = a.V,
                                      .A_rows = kb_every(1),
                                      .A_depth = kb_every(whole_vectors(channels)),
                                      .B = a.M,
                                      .C = a.U,
                                      .adds = done > 0},
                        PLANE, plane, ahead_of(c, done + run, run, w->x, c->x),
                        ahead_of(c, done + run, run, w->dy, c->y));
    }
    for (size_t k = 0; k < channels; k++)
        for (size_t f = 0; f < filters; f += LANES)
            transform_square(times_Gt, IN, 3, a.U, whole(k * pitch + f, IN, plane), w->dW,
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
