/* A tile of C is summed in registers, while a block of B stays in the first cache. */
#include "linalg/gathered.h"

enum {
    LANES = KB_REAL_LANES,
    MOST_VECTORS = KB_REGISTERS == 32 ? 4 : 3, /* across a tile */
    MOST_ROWS = 10,
    BLOCK_BYTES = KB_LANES == 8 ? 36 << 10 : 24 << 10, /* of B */
    MOST_DEPTH = 512,
};

/* A strip of C, and the terms of its sums that one block of B gives. */
typedef struct strip {
    const kb_gathered *product;
    const ptrdiff_t *terms; /* where they lie in a row of A */
    size_t depth, width;
    const real *B, *bias;
    real *C;
    bool adds, rectifies;
} strip;

KB_INLINE ptrdiff_t place(kb_places places, size_t i)
{
    return places.table ? places.table[i] : (ptrdiff_t)(i * places.step);
}

/* As many as the registers hold, beside a row of B and an entry of A. */
KB_INLINE size_t rows_of_tile(size_t vectors)
{
    size_t fitting = (KB_REGISTERS - 1 - vectors) / vectors;
    return kb_min_size(fitting, vectors == 1 ? MOST_ROWS : 8);
}

KB_INLINE void multiply_tile(size_t rows, size_t vectors, const strip *s, size_t top)
{
    const kb_gathered *p = s->product;
    const real *a[MOST_ROWS];
    kb_reals sum[MOST_ROWS][MOST_VECTORS];
#pragma GCC unroll 10
    for (size_t r = 0; r < rows; r++) {
        a[r] = p->A + place(p->A_rows, top + r);
#pragma GCC unroll 4
        for (size_t v = 0; v < vectors; v++)
            sum[r][v] = s->bias ? kb_rload(s->bias + v * LANES) : kb_rsplat(0);
    }
    const real *B = s->B;
    const size_t B_step = p->B_step;
    const ptrdiff_t *term = s->terms, *end = term + s->depth;
    do {
        kb_reals b[MOST_VECTORS];
#pragma GCC unroll 4
        for (size_t v = 0; v < vectors; v++)
            b[v] = kb_rload(B + v * LANES);
#pragma GCC unroll 10
        for (size_t r = 0; r < rows; r++)
#pragma GCC unroll 4
            for (size_t v = 0; v < vectors; v++)
                sum[r][v] += a[r][*term] * b[v];
        B += B_step;
    } while (++term < end);

    const size_t last = s->width - (vectors - 1) * LANES;
    const bool adds = s->adds, rectifies = s->rectifies;
    const kb_places C_rows = p->C_rows;
    real *C = s->C;
#pragma GCC unroll 10
    for (size_t r = 0; r < rows; r++) {
        real *c = C + place(C_rows, top + r);
#pragma GCC unroll 4
        for (size_t v = 0; v < vectors; v++) {
            kb_reals result = adds ? sum[r][v] + kb_rload(c + v * LANES) : sum[r][v];
            kb_rstore_some(c + v * LANES, rectifies ? kb_rectified(result) : result,
                           v + 1 < vectors ? LANES : last);
        }
    }
}

/* Each shape of tile is a function of its own, so that its rows' addresses stay in registers. */
typedef void tile_run(const strip *s, size_t top, size_t count);

// clang-format off
#define EACH_HEIGHT(X, v) X(1, v) X(2, v) X(3, v) X(4, v) X(5, v) X(6, v) X(7, v) X(8, v) X(9, v) X(10, v)
#define EACH_SHAPE(X) EACH_HEIGHT(X, 1) EACH_HEIGHT(X, 2) EACH_HEIGHT(X, 3) EACH_HEIGHT(X, 4)
// clang-format on
#define DEFINE_RUN(rows, vectors)                                                                  \
    static void run_##rows##_by_##vectors(const strip *s, size_t top, size_t count)                \
    {                                                                                              \
        if ((vectors) <= MOST_VECTORS && (rows) <= rows_of_tile(vectors))                          \
            for (size_t i = 0; i < count; i++)                                                     \
                multiply_tile(rows, vectors, s, top + i * (rows));                                 \
    }
#define LIST_RUN(rows, vectors) [(vectors)-1][(rows)-1] = run_##rows##_by_##vectors,
EACH_SHAPE(DEFINE_RUN)
static tile_run *const RUNS[4][MOST_ROWS] = {EACH_SHAPE(LIST_RUN)};

/* The size of the next of `parts` nearly equal parts of what is left. */
KB_INLINE size_t next_part(size_t left, size_t parts)
{
    return parts == 1 ? left : (left + parts - 1) / parts;
}

/* The tiles have two heights that differ by one, since a low tile would leave the adders idle. */
static void multiply_strip(const strip *s)
{
    const size_t all = s->product->rows, vectors = kb_vectors_for(s->width);
    size_t tiles = next_part(all, rows_of_tile(vectors)), low = all / tiles, high = all % tiles;
    if (high > 0)
        RUNS[vectors - 1][low](s, 0, high);
    RUNS[vectors - 1][low - 1](s, high * (low + 1), tiles - high);
}

static void multiply(const kb_gathered *p)
{
    if (p->rows == 0)
        return;
    if (p->A_depth.table && p->cols <= MOST_VECTORS * LANES &&
        p->depth * MOST_VECTORS * sizeof(kb_reals) <= BLOCK_BYTES) { /* one strip, one block */
        multiply_strip(&(strip){p, p->A_depth.table, p->depth, p->cols, p->B, p->bias, p->C,
                                p->adds, p->rectifies});
        return;
    }
    size_t vectors = kb_vectors_for(p->cols), strips = next_part(vectors, MOST_VECTORS);
    size_t row_bytes = next_part(vectors, strips) * sizeof(kb_reals);
    size_t blocks = next_part(p->depth, kb_min_size(MOST_DEPTH, BLOCK_BYTES / row_bytes));
    ptrdiff_t terms[MOST_DEPTH];
    for (size_t k = 0; blocks > 0; blocks--) {
        strip s = {.product = p, .depth = next_part(p->depth - k, blocks)};
        s.terms = p->A_depth.table ? p->A_depth.table + k : terms;
        if (!p->A_depth.table)
            for (size_t i = 0; i < s.depth; i++)
                terms[i] = (ptrdiff_t)((k + i) * p->A_depth.step);
        s.adds = p->adds || k > 0;
        s.rectifies = p->rectifies && blocks == 1;
        for (size_t j = 0, left = strips; left > 0; left--, j += s.width) {
            s.width = kb_min_size(next_part(vectors - j / LANES, left) * LANES, p->cols - j);
            s.B = p->B + k * p->B_step + j;
            s.bias = p->bias && k == 0 ? p->bias + j : NULL;
            s.C = p->C + j;
            multiply_strip(&s);
        }
        k += s.depth;
    }
}

static void transpose(size_t rows, size_t cols, const real *A, size_t A_step, real *T,
                      size_t T_step)
{
    for (size_t i = 0; i < rows; i += LANES)
        for (size_t j = 0; j < cols; j += LANES) {
            kb_reals square[LANES];
#pragma GCC unroll 16
            for (size_t r = 0; r < LANES; r++)
                square[r] = kb_rload(A + kb_min_size(i + r, rows - 1) * A_step + j);
            kb_rtranspose(square);
#pragma GCC unroll 16
            for (size_t r = 0; r < LANES; r++)
                if (j + r < cols)
                    kb_rstore_some(T + (j + r) * T_step + i, square[r], rows - i);
        }
}

const kb_gathered_kernels KB_REAL_TABLE(kb_gathered) = {multiply, transpose};
