/* The product of gathered.h where many entries of A are zero, as behind a ReLU or in the background
 * of an image. A row of C stays in registers, and gains a row of B for each entry that is not. */
#include "linalg/gathered.h"

enum {
    LANES = KB_REAL_LANES,
    MOST_VECTORS = KB_LANES == 8 ? 8 : 13, /* across a strip */
    DEPTH = 64,                            /* of a block: the bits of a word */
    ROWS = 32,                             /* at a time */
    WORTH_PACKING = 8,                     /* rows that use a block of B */
    PROBES = 64,                           /* entries that tell how sparse A is */
    WORTH_PROBING = 1 << 14,               /* multiplications */
};

/* Some rows of a strip of C, and the terms that one block of B gives them. */
typedef struct block {
    size_t rows, width;
    const uint64_t *terms; /* for each row, the bits of A's entries that are not zero */
    const real *A, *B, *bias;
    real *C;
    size_t A_step, B_step, C_step;
    bool adds, rectifies;
} block;

KB_INLINE void multiply_rows(size_t vectors, const block *b)
{
    const size_t B_step = b->B_step, last = b->width - (vectors - 1) * LANES;
    const real *B = b->B;
    for (size_t i = 0; i < b->rows; i++) {
        const real *a = b->A + i * b->A_step;
        real *c = b->C + i * b->C_step;
        const real *start = b->adds ? c : b->bias;
        kb_reals sum[13];
#pragma GCC unroll 13
        for (size_t v = 0; v < vectors; v++)
            sum[v] = start ? kb_rload(start + v * LANES) : kb_rsplat(0);
        for (uint64_t terms = b->terms[i]; terms != 0; terms &= terms - 1) {
            size_t k = (size_t)__builtin_ctzll(terms);
            const real factor = a[k], *row = B + k * B_step;
            KB_HIDE_ORIGIN(row);
#pragma GCC unroll 13
            for (size_t v = 0; v < vectors; v++)
                sum[v] += factor * kb_rload(row + v * LANES);
        }
        if (b->rectifies) {
#pragma GCC unroll 13
            for (size_t v = 0; v < vectors; v++)
                sum[v] = kb_rectified(sum[v]);
        }
#pragma GCC unroll 13
        for (size_t v = 0; v < vectors; v++)
            kb_rstore_some(c + v * LANES, sum[v], v + 1 < vectors ? LANES : last);
    }
}

__attribute__((noinline)) static void multiply_block(const block *b)
{
#pragma GCC unroll 13
    for (size_t vectors = 1; vectors <= MOST_VECTORS; vectors++)
        if (vectors == kb_vectors_for(b->width))
            multiply_rows(vectors, b);
}

static uint64_t terms_of(const real *a, size_t depth)
{
    uint64_t terms = 0;
    for (size_t k = 0; k < depth; k += LANES)
        terms |= (uint64_t)kb_rlane_bits(kb_rload(a + k) != 0) << k;
    return depth < DEPTH ? terms & ((UINT64_C(1) << depth) - 1) : terms;
}

/* All rows of a strip, for the terms from k on. */
static void multiply_strip(const kb_gathered *p, block b, size_t k, size_t depth)
{
    _Alignas(64) real packed[DEPTH * MOST_VECTORS * LANES], turned[ROWS * DEPTH];
    uint64_t terms[ROWS];
    size_t pitch = kb_vectors_for(b.width) * LANES;
    if (p->rows >= WORTH_PACKING && (b.B_step != pitch || (uintptr_t)b.B % sizeof(kb_reals) != 0)) {
        for (size_t i = 0; i < depth; i++)
            for (size_t j = 0; j < pitch; j += LANES)
                kb_rstore(packed + i * pitch + j, kb_rload(b.B + i * b.B_step + j));
        b.B = packed, b.B_step = pitch;
    }
    for (size_t top = 0; top < p->rows; top += ROWS, b.C += b.rows * b.C_step) {
        b.rows = kb_min_size(ROWS, p->rows - top);
        b.A = p->A + top * p->A_rows.step + k * p->A_depth.step, b.A_step = p->A_rows.step;
        if (p->A_depth.step != 1) {
            kb_transpose_reals(depth, b.rows, b.A, p->A_depth.step, turned, DEPTH);
            b.A = turned, b.A_step = DEPTH;
        }
        for (size_t i = 0; i < b.rows; i++)
            terms[i] = terms_of(b.A + i * b.A_step, depth);
        b.terms = terms;
        multiply_block(&b);
    }
}

/* The share of A that is not zero, from entries spread over it by two irrational steps. */
static double density_of(const kb_gathered *p)
{
    size_t count = 0;
    for (uint32_t n = 1; n <= PROBES; n++) {
        size_t i = (uint64_t)(n * 0xC13FA9A9U) * p->rows >> 32;
        size_t k = (uint64_t)(n * 0x91E10DA5U) * p->depth >> 32;
        count += p->A[i * p->A_rows.step + k * p->A_depth.step] != 0;
    }
    return (double)count / PROBES;
}

/* A term takes as long as eight vectors at least, since each waits for the sum before it, and about
 * two more to find. The margin is empirical: loads and branches suffer more than the full product's
 * arithmetic when another thread shares the core. Fewer than three rows leave that waiting too. */
static bool pays(const kb_gathered *p, size_t vectors)
{
    double margin = KB_LANES == 8 ? 0.55 : 0.8;
    double densest =
        p->rows < 3 ? 0.95 : margin * (double)vectors / (double)(kb_max_size(vectors, 8) + 2);
    return p->rows * p->cols * p->depth >= WORTH_PROBING && density_of(p) < densest;
}

static void multiply(const kb_gathered *p)
{
    size_t vectors = kb_vectors_for(p->cols), strips = (vectors + MOST_VECTORS - 1) / MOST_VECTORS;
    size_t width = (vectors + strips - 1) / strips * LANES, blocks = (p->depth + DEPTH - 1) / DEPTH;
    if (!pays(p, width / LANES)) {
        kb_multiply_gathered(p);
        return;
    }
    for (size_t k = 0, depth; blocks > 0; blocks--, k += depth) {
        depth = p->A_depth.step == 1 ? kb_min_size(DEPTH, p->depth - k)
                                     : (p->depth - k + blocks - 1) / blocks;
        for (size_t j = 0; j < p->cols; j += width)
            multiply_strip(p,
                           (block){.width = kb_min_size(width, p->cols - j),
                                   .B = p->B + k * p->B_step + j,
                                   .bias = p->bias ? p->bias + j : NULL,
                                   .C = p->C + j,
                                   .B_step = p->B_step,
                                   .C_step = p->C_rows.step,
                                   .adds = p->adds || k > 0,
                                   .rectifies = p->rectifies && blocks == 1},
                           k, depth);
    }
}

const kb_skipping_kernels KB_REAL_TABLE(kb_skipping) = {multiply};
