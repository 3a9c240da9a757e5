/* Whitening: z = W(x − mean), with the identity as its covariance. If the covariance of x is EDEᵀ,
 * PCA whitening has W = D^(−1/2)Eᵀ, and ZCA has the symmetric W = ED^(−1/2)Eᵀ.
 *
 * A component without variance is left out, and never divided by. PCA whitening then has fewer
 * columns, and ZCA has a projection as its covariance. */
#ifndef KOBAI_WHITENING_H
#define KOBAI_WHITENING_H

#include <kobai/pca.h>

KB_BEGIN_PUBLIC

typedef enum kb_whitening_kind {
    KB_WHITEN_ZCA,
    KB_WHITEN_PCA,
} kb_whitening_kind;

typedef struct kb_whitening_options {
    kb_whitening_kind kind; /* KB_WHITEN_ZCA */
    double epsilon;         /* added to each variance that is kept, before the root (0) */
    /* A component with axis v is left out if its variance is at most this share of Σ vⱼ² var(xⱼ),
     * which it would have if the columns were uncorrelated. Units do not enter this test (1e-12).
     */
    double tolerance;
    kb_pca_options pca;
} kb_whitening_options;

kb_whitening_options kb_whitening_defaults(void);

/* It owns its arrays, and is only read. */
typedef struct kb_whitening {
    kb_whitening_kind kind;
    double epsilon;
    const kb_pca *pca;
    const double *gains; /* for each component 1 / √(variance + ε), or 0 if it is left out */
    size_t rank;         /* the components that are kept */
    size_t outputs;      /* the length of z: the rank for PCA, and the data's columns for ZCA */
    /* The evidence: how far the covariance of the whitened data is from what it should be, on one
     * vector. It is at most 1e-6 beyond what the rounding of the mean explains, or NaN if the
     * whitening came from a file. */
    double defect;
} kb_whitening;

/* Any status but KB_OK leaves NULL. */
kb_status kb_whitening_new(kb_const_matrix X, const kb_whitening_options *options,
                           kb_whitening **whitening, kb_error *error);
void kb_whitening_free(kb_whitening *whitening);

/* Any rows X to Z, and back. What lay along a component that is left out does not come back. */
kb_status kb_whiten(const kb_whitening *whitening, kb_const_matrix X, kb_matrix Z, kb_error *error);
kb_status kb_unwhiten(const kb_whitening *whitening, kb_const_matrix Z, kb_matrix X,
                      kb_error *error);

/* W (outputs × columns), and the M (columns × outputs) of x = mean + Mz. Both include the scales of
 * standardised data. */
kb_status kb_whitening_matrix(const kb_whitening *whitening, kb_matrix W, kb_error *error);
kb_status kb_whitening_inverse(const kb_whitening *whitening, kb_matrix M, kb_error *error);

KB_END_PUBLIC
#endif
