/* Products with the centred and scaled data Y, which exists only a block of rows at a time. */
#ifndef KB_STATS_PCA_ROWS_H
#define KB_STATS_PCA_ROWS_H

#include <kobai/pca.h>

/* Four stages on a row, each of which may be absent. */
typedef struct kb_row_map {
    const kb_pca *from;   /* x ← (x − mean) / scales */
    kb_const_matrix down; /* x ← x downᵀ */
    kb_const_matrix up;   /* x ← x up */
    const kb_pca *to;     /* x ← mean + scales x */
} kb_row_map;

/* It checks the shapes, and that the results are finite. */
kb_status kb_map_rows(const kb_row_map *map, kb_const_matrix input, kb_matrix output,
                      char *message);

/* With C = YᵀY / (rows − ddof), which is not formed: W = VC, and S = VCVᵀ. The latter is the
 * covariance of YVᵀ, and as accurate as that is. False without memory. */
bool kb_times_covariance(const kb_pca *pca, kb_const_matrix X, kb_const_matrix V, kb_matrix W);
bool kb_covariance_along(const kb_pca *pca, kb_const_matrix X, kb_const_matrix V, kb_matrix S);

/* Y itself. */
void kb_centre_rows(const kb_pca *pca, kb_const_matrix X, kb_matrix Y);

#endif
