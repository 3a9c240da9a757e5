/* Blocks of the kernel matrix, and its products with a vector, a tile of rows at a time. */
#include "stats/svm/dual.h"

#include "core/memory.h"

#include <omp.h>

enum {
    THREAD_WORK = 1 << 19, /* multiplications that repay a thread */
    EXP_WORK = 30,         /* that take as long as an exponential */
};

size_t kb_gram_threads(size_t values, size_t d)
{
    size_t useful = kb_times(values, d + EXP_WORK) / THREAD_WORK;
    return useful < 2 || omp_in_parallel() ? 1 : kb_min_size(useful, (size_t)omp_get_max_threads());
}

static size_t threads_for(const kb_gram *gram, kb_const_matrix rows, size_t points)
{
    return kb_min_size(gram->threads, kb_gram_threads(rows.rows * points, rows.cols));
}

/* Packs the tile at `top` into this thread's room, which it returns. */
static double *pack_tile(const kb_gram *gram, kb_const_matrix rows, size_t top)
{
    double *tile = gram->room + (size_t)omp_get_thread_num() * kb_gram_room(rows.cols);
    rows = kb_const_block(rows, top, 0, kb_min_size(KB_SVM_TILE, rows.rows - top), rows.cols);
    KB_SVM_KERNEL(pack)(&rows, tile);
    return tile;
}

void kb_gram_matrix(const kb_gram *gram, kb_const_matrix points, kb_matrix K)
{
#pragma omp parallel for schedule(static) num_threads(threads_for(gram, points, points.rows))
    for (size_t top = 0; top < points.rows; top += KB_SVM_TILE)
        KB_SVM_KERNEL(evaluate)
    (pack_tile(gram, points, top), &points, gram->gamma, K.data + top, K.stride);
}

void kb_subtract_expansion(const kb_gram *gram, kb_const_matrix rows, kb_const_matrix points,
                           const double *c, double *g)
{
#pragma omp parallel for schedule(static) num_threads(threads_for(gram, rows, points.rows))
    for (size_t top = 0; top < rows.rows; top += KB_SVM_TILE) {
        double *tile = pack_tile(gram, rows, top), *values = tile + rows.cols * KB_SVM_TILE;
        double sums[KB_SVM_TILE] = {0};
        for (size_t j = 0; j < points.rows; j += KB_GRAM_POINTS) {
            kb_const_matrix some = kb_const_block(
                points, j, 0, kb_min_size(KB_GRAM_POINTS, points.rows - j), points.cols);
            KB_SVM_KERNEL(evaluate)(tile, &some, gram->gamma, values, KB_SVM_TILE);
            KB_SVM_KERNEL(combine)(values, NULL, c + j, some.rows, sums);
        }
        for (size_t i = top; i < kb_min_size(top + KB_SVM_TILE, rows.rows); i++)
            g[i] -= sums[i - top];
    }
}
