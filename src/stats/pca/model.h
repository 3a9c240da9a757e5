/* The insides of principal components and of a whitening, for those who fit or load them. */
#ifndef KB_STATS_PCA_MODEL_H
#define KB_STATS_PCA_MODEL_H

#include <kobai/whitening.h>

typedef struct kb_pca_model {
    kb_pca pca; /* first, so that the two share an address */
    void *block;
    double *mean, *scales, *column_variances, *variances, *shares;
    double *factors; /* 1 / scales */
    kb_matrix axes, covariance;
    char note[KB_MESSAGE_SIZE];
} kb_pca_model;

/* Room for `count` components of d columns, and a copy of the names. NULL without memory. */
kb_pca_model *kb_pca_model_new(size_t count, size_t d, const char *const *names, bool covariance);

/* Sets the factors and the total from the scales and the columns' variances. */
void kb_pca_set_totals(kb_pca_model *model);

/* Sets the shares, keeps the fewest components that hold `share`, and counts the rank. */
void kb_pca_set_shares(kb_pca_model *model, double share);

/* The variance along v that the rounding of the data's entries can cause. */
double kb_pca_rounding_along(const kb_pca *pca, const double *v);

/* Takes over `pca`, also when it fails for want of memory and gives NULL. The gains are copied. */
kb_whitening *kb_whitening_from_gains(kb_pca *pca, kb_whitening_kind kind, double epsilon,
                                      const double *gains);

#endif
