/* The ways to principal components. Each fills the variances and axes of a model whose mean, scales
 * and columns' variances are known. C is the covariance of the centred and scaled data Y. */
#ifndef KB_STATS_PCA_METHODS_H
#define KB_STATS_PCA_METHODS_H

#include "stats/pca/model.h"

/* Rounding moves every eigenvalue of a formed product by about ε of the largest. One that is below
 * this share of the largest has fewer than ten digits left, and is measured again on the data. */
#define KB_TRUSTED_SHARE 1e-6

typedef struct kb_pca_job {
    kb_const_matrix X;
    kb_pca_model *model;
    kb_trace trace; /* for Lanczos's iterations */
    size_t steps;   /* that were reported */
    char *message;
} kb_pca_job;

/* From the model's covariance, and from YYᵀ. */
kb_status kb_pca_of_tall(kb_pca_job *job);
kb_status kb_pca_of_wide(kb_pca_job *job);

/* The first V.rows eigenpairs of S, or of C if S has no data, by the block Lanczos method. It gives
 * KB_ITERATION_LIMIT, with no message, if they are not all trusted or a direct method that takes
 * `rival` operations would be quicker. kb_lanczos_may_pay says whether it would try at all. */
kb_status kb_lanczos(kb_pca_job *job, kb_const_matrix S, double rival, double *values, kb_matrix V);
bool kb_lanczos_may_pay(size_t order, size_t count, double product_rows, double rival);

/* The operations of the reduction to a tridiagonal matrix, counted at the speed of a product. */
static inline double kb_eigen_cost(size_t order)
{
    return 5 * (double)order * (double)order * (double)order;
}

/* The first V.rows eigenpairs of S, which has no gaps between its rows, by Lanczos's method or else
 * by LAPACK. It gives KB_ITERATION_LIMIT if they are not all trusted, or are too many to gain by
 * this. */
kb_status kb_first_eigenpairs(kb_pca_job *job, kb_const_matrix S, double *values, kb_matrix V);

/* All the eigenpairs of a symmetric S, largest first; by Jacobi's method if it is `graded`. */
kb_status kb_descending_eigenpairs(kb_const_matrix S, bool graded, double *values, kb_matrix V,
                                   char *message);

/* Sets variances to 0 that the rounding of the data can explain, restores the descending order, and
 * gives the axes their signs. Rounding errors of `pooled` columns can add up in one component. */
void kb_settle_components(const kb_pca *pca, double pooled, double *values, kb_matrix V);

/* Makes the rows of V from `first` on orthonormal, and at right angles to those before, which are
 * so already. A row that adds no direction is replaced. False without memory. */
bool kb_orthonormalise(kb_matrix V, size_t first);

/* Takes from the rows of B their parts along the orthonormal rows of V. `work` has room for
 * B.rows × V.rows numbers. */
void kb_project_out(kb_const_matrix V, kb_matrix B, double *work);

#endif
