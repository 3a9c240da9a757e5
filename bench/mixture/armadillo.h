/* Armadillo's gmm_full, for the row `em`. */
#ifndef KB_BENCH_MIXTURE_ARMADILLO_H
#define KB_BENCH_MIXTURE_ARMADILLO_H

#include <kobai/mixture.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct armadillo_em armadillo_em;

/* The rows are not copied. */
armadillo_em *armadillo_em_new(const double *X, size_t rows, const kb_mixture *start,
                               size_t iterations);
void armadillo_em_run(void *state);
/* The last run's answer, which lasts until the next. */
kb_mixture armadillo_em_answer(const armadillo_em *em);
void armadillo_em_free(armadillo_em *em);

#ifdef __cplusplus
}
#endif
#endif
