/* Printing principal components and whitenings. */
#ifndef KOBAI_PRINT_PCA_H
#define KOBAI_PRINT_PCA_H

#include <kobai/print.h>
#include <kobai/whitening.h>

KB_BEGIN_PUBLIC

/* Rows that went through a transform. A matrix without data is left out. */
typedef struct kb_transformed_rows {
    kb_const_matrix given;
    kb_const_matrix transformed; /* their scores, or the whitened rows */
    kb_const_matrix restored;    /* what those stand for */
    bool fitted;                 /* they are the rows that the transform was fitted to */
    bool listed; /* print them, and not only their covariance or the error of restoring them */
} kb_transformed_rows;

/* `rows` may be NULL. People get the first few axes, and JSON and CSV all. The whitening matrix is
 * left out if it has more than KB_PRINTED_ENTRIES. */
enum {
    KB_PRINTED_ENTRIES = 10000000
};

kb_status kb_print_pca(FILE *stream, const kb_pca *pca, const kb_transformed_rows *rows,
                       const kb_print_options *options);
kb_status kb_print_whitening(FILE *stream, const kb_whitening *whitening,
                             const kb_transformed_rows *rows, const kb_print_options *options);

KB_END_PUBLIC
#endif
