#include "stats/svm/svm_kernels.h"

#include "core/memory.h"
#include "core/simd_exp.h"

enum {
    VECTORS = KB_REGISTERS / 8, /* of rows, and */
    POINTS = 5,                 /* points, whose sums stay in registers */
    STRIP = VECTORS * KB_LANES,
};

/* The tile is a row of strips, each of which holds its rows column after column. */
static void pack(const kb_const_matrix *rows, const size_t *picks, size_t count, double *tile)
{
    size_t d = rows->cols;
    for (size_t i = 0; i < KB_SVM_TILE; i++) {
        size_t k = kb_min_size(i, count - 1);
        const double *x = &KB_AT(*rows, picks ? picks[k] : k, 0);
        double *to = tile + i / STRIP * STRIP * d + i % STRIP;
        for (size_t c = 0; c < d; c++)
            to[c * STRIP] = x[c];
    }
}

/* Products, or squared distances. Those are summed from differences, which lose no digits. */
KB_INLINE void sum_strip(const double *strip, kb_const_matrix points, size_t count, bool distances,
                         double *out, size_t stride)
{
    kb_vec sums[POINTS][VECTORS] = {0};
    size_t c = 0;
    do {
#pragma GCC unroll 5
        for (size_t j = 0; j < count; j++)
#pragma GCC unroll 4
            for (size_t v = 0; v < VECTORS; v++) {
                kb_vec x = kb_load(strip + c * STRIP + v * KB_LANES);
                double z = KB_AT(points, j, c);
                sums[j][v] += distances ? (x - z) * (x - z) : x * z;
            }
    } while (++c < points.cols);
#pragma GCC unroll 5
    for (size_t j = 0; j < count; j++)
#pragma GCC unroll 4
        for (size_t v = 0; v < VECTORS; v++)
            kb_store(out + j * stride + v * KB_LANES, sums[j][v]);
}

KB_INLINE void sum_tile(const double *tile, kb_const_matrix points, bool distances, double *out,
                        size_t stride)
{
    size_t d = points.cols;
    for (size_t i = 0; i < KB_SVM_TILE; i += STRIP) {
        size_t j = 0;
        for (; j + POINTS <= points.rows; j += POINTS)
            sum_strip(tile + i * d, kb_const_block(points, j, 0, POINTS, d), POINTS, distances,
                      out + j * stride + i, stride);
        for (; j < points.rows; j++)
            sum_strip(tile + i * d, kb_const_block(points, j, 0, 1, d), 1, distances,
                      out + j * stride + i, stride);
    }
}

static void evaluate(const double *tile, const kb_const_matrix *points, double gamma, double *out,
                     size_t stride)
{
    if (gamma == 0) {
        sum_tile(tile, *points, false, out, stride);
        return;
    }
    sum_tile(tile, *points, true, out, stride);
    kb_vec least = kb_splat(-200); /* keeps products of entries clear of subnormal numbers */
    for (size_t j = 0; j < points->rows; j++, out += stride)
        for (size_t i = 0; i < KB_SVM_TILE; i += KB_LANES)
            kb_store(out + i, kb_vexp_moderate(kb_vmax(-gamma * kb_load(out + i), least)));
}

static void combine(const double *values, const size_t *picks, const double *c, size_t count,
                    double *sums)
{
    kb_vec totals[KB_SVM_TILE / KB_LANES] = {0};
    for (size_t j = 0; j < count; j++) {
        const double *row = values + (picks ? picks[j] : j) * KB_SVM_TILE;
#pragma GCC unroll 16
        for (size_t v = 0; v < KB_LENGTH(totals); v++)
            totals[v] += c[j] * kb_load(row + v * KB_LANES);
    }
    for (size_t v = 0; v < KB_LENGTH(totals); v++)
        kb_store(sums + v * KB_LANES, kb_load(sums + v * KB_LANES) + totals[v]);
}

/* The largest value that each lane has seen, and where its vector began. */
typedef struct leader {
    kb_vec value, place;
} leader;

KB_INLINE leader challenge(leader l, kb_vec value, kb_vec place)
{
    return (leader){kb_vmax(value, l.value), kb_select(value > l.value, place, l.place)};
}

/* The first place of the largest value, so that a tie does not depend on the lanes. */
KB_INLINE size_t winner(leader l)
{
    kb_vec places =
        kb_select(l.value == kb_lane_max(l.value), l.place + kb_lane_numbers(), kb_splat(INFINITY));
    return (size_t)-kb_lane_max(-places);
}

static kb_extremes step(const kb_subproblem *problem, size_t i, size_t j, double t)
{
    kb_subproblem p = *problem;
    const double *Ki = &KB_AT(p.K, i, 0), *Kj = &KB_AT(p.K, j, 0);
    leader top = {kb_splat(-INFINITY), {0}};
    kb_vec minus_lowest = top.value, place = {0};
    for (size_t k = 0; k < p.K.rows; k += KB_LANES, place += KB_LANES) {
        kb_vec g = kb_load(p.g + k) - t * (kb_load(Ki + k) - kb_load(Kj + k));
        kb_store(p.g + k, g);
        top = challenge(top, g - kb_load(p.no_rise + k), place);
        minus_lowest = kb_vmax(-g - kb_load(p.no_fall + k), minus_lowest);
    }
    return (kb_extremes){winner(top), kb_lane_max(top.value), -kb_lane_max(minus_lowest)};
}

static size_t partner(const kb_subproblem *problem, size_t i, double flat)
{
    kb_subproblem p = *problem;
    const double *Ki = &KB_AT(p.K, i, 0);
    leader best = {kb_splat(-INFINITY), {0}};
    kb_vec place = {0};
    for (size_t k = 0; k < p.K.rows; k += KB_LANES, place += KB_LANES) {
        kb_vec slope = p.g[i] - kb_load(p.g + k) - kb_load(p.no_fall + k);
        kb_vec curvature = p.diagonal[i] + kb_load(p.diagonal + k) - 2 * kb_load(Ki + k);
        best = challenge(best, slope * kb_vabs(slope) / kb_vmax(curvature, kb_splat(flat)), place);
    }
    return winner(best);
}

static void rotate(size_t n, double c, double s, double *restrict x, double *restrict y)
{
    for (size_t i = 0; i < n; i++) {
        double first = x[i], second = y[i];
        x[i] = c * first + s * second;
        y[i] = c * second - s * first;
    }
}

KB_DEFINE_KERNELS(kb_svm_kernels) = {
    .pack = pack,
    .evaluate = evaluate,
    .combine = combine,
    .step = step,
    .partner = partner,
    .rotate = rotate,
};
