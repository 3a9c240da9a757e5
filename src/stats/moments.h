/* What the passes over a data matrix share. */
#ifndef KB_STATS_MOMENTS_H
#define KB_STATS_MOMENTS_H

#include <kobai/matrix.h>

/* How many threads repay a share each of `rows` rows, if a row takes so many multiplications and a
 * thread needs at least `least_rows`. */
size_t kb_row_parts(size_t rows, size_t work_per_row, size_t least_rows);

/* Part t of `parts` of X's rows. `top` becomes the number of its first. */
kb_const_matrix kb_part_of_rows(kb_const_matrix X, size_t t, size_t parts, size_t *top);

/* G = XᵀX / divisor. False without memory. */
bool kb_gram(kb_const_matrix X, double divisor, kb_matrix G);

#endif
