#ifndef KB_BENCH_KMEANS_ARMADILLO_H
#define KB_BENCH_KMEANS_ARMADILLO_H

#include <kobai/matrix.h>

#ifdef __cplusplus
extern "C" {
#endif

/* `centers` holds the start and receives the answer. Neither matrix has gaps between its rows. */
void armadillo_kmeans(kb_matrix X, kb_matrix centers);

#ifdef __cplusplus
}
#endif
#endif
