/* Principal component analysis: the eigenvectors of the covariance matrix, largest variance first.
 * The data has one sample a row.
 *
 *     kb_pca *pca;
 *     if (kb_pca_new(X, NULL, &pca, &error) != KB_OK)
 *         return puts(error.message);
 *     kb_pca_scores(pca, X, scores, NULL);
 *     kb_pca_free(pca);
 *
 * pca_file.h saves and loads the result. */
#ifndef KOBAI_PCA_H
#define KOBAI_PCA_H

#include <kobai/matrix.h>
#include <kobai/trace.h>

#include <stdint.h>

KB_BEGIN_PUBLIC

/* As many as there are rows or columns, whichever is fewer. */
#define KB_ALL_COMPONENTS SIZE_MAX

typedef struct kb_pca_options {
    size_t components; /* the most to keep (KB_ALL_COMPONENTS) */
    double share;      /* below 1, keep the fewest that hold this share of the variance (1) */
    bool center;       /* subtract the mean; without that, "variances" are mean squares (true) */
    bool standardize;  /* divide each column that varies by its standard deviation (false) */
    size_t ddof;       /* variances divide by the number of rows less this (0) */
    const char *const *names; /* of the columns, for messages and files (NULL) */
    /* Up to 12 columns, step 0 has the `mean` and, up to 20 rows, the `centred` data; step 1 the
     * `covariance`; and step 2 its `eigenvalues` and `eigenvectors`. On larger data, each of
     * Lanczos's iterations has its `variances` and their largest relative `residual`. */
    kb_trace trace;
} kb_pca_options;

kb_pca_options kb_pca_defaults(void);

typedef enum kb_pca_method {
    KB_PCA_COVARIANCE, /* the eigenvectors of XᵀX, for tall data */
    KB_PCA_GRAM,       /* those of XXᵀ, for wide data */
    KB_PCA_LANCZOS,    /* the first few of large data, from products with X alone */
    KB_PCA_LOADED,     /* from a file */
} kb_pca_method;

/* It owns its arrays, and is only read. With y = (x − mean) / scales, the scores of x are axes·y.
 */
typedef struct kb_pca {
    size_t rows, columns; /* of the data */
    size_t count;         /* of components */
    size_t rank;          /* how many of them have a variance above 0 */
    size_t ddof;
    bool centered, standardized;
    const char *const *names;       /* NULL if none were given */
    const double *mean, *scales;    /* for each column; 0 and 1 where they were not asked for */
    const double *column_variances; /* of y; their sum is the total */
    double total_variance;
    /* Descending. One that rounding alone can explain is exactly 0. Small ones are measured again
     * on the data, so they do not lose their digits to the large ones. */
    const double *variances;
    const double *shares; /* of the total */
    kb_const_matrix
        axes; /* count × columns; a row's first entry above 1.5e-8 in size is positive */
    kb_const_matrix covariance; /* C, of y; it has no rows unless the method formed it */
    const char *note;           /* "", or which columns are constant or dependent */
    kb_pca_method method;
    /* The evidence, on one combination of all the axes. Both are at most 1e-8, unless the data
     * itself has fewer digits than that. */
    double residual;      /* |Cv − λv| over the largest variance */
    double orthogonality; /* the size of VVᵀ − I */
} kb_pca;

/* X must be finite, and vary. Any status but KB_OK leaves NULL. */
kb_status kb_pca_new(kb_const_matrix X, const kb_pca_options *options, kb_pca **pca,
                     kb_error *error);
void kb_pca_free(kb_pca *pca);

/* The scores of any rows X, and the rows that scores stand for. The scores have a column for each
 * of the first k components, for any k up to pca->count. */
kb_status kb_pca_scores(const kb_pca *pca, kb_const_matrix X, kb_matrix scores, kb_error *error);
kb_status kb_pca_reconstruct(const kb_pca *pca, kb_const_matrix scores, kb_matrix X,
                             kb_error *error);

KB_END_PUBLIC
#endif
