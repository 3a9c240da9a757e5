/* Fitted principal components and whitenings, as safetensors files. docs/pca.md has the layout. */
#ifndef KOBAI_PCA_FILE_H
#define KOBAI_PCA_FILE_H

#include <kobai/whitening.h>

KB_BEGIN_PUBLIC

/* They replace `path` only by a complete file. `inputs` is as in kb_output_open. */
kb_status kb_pca_save(const kb_pca *pca, const char *path, const char *const *inputs,
                      kb_error *error);
kb_status kb_whitening_save(const kb_whitening *whitening, const char *path,
                            const char *const *inputs, kb_error *error);

/* What is loaded transforms rows exactly as what was saved. It has no covariance and no evidence.
 * Any status but KB_OK leaves NULL. */
kb_status kb_pca_load(const char *path, kb_pca **pca, kb_error *error);
kb_status kb_whitening_load(const char *path, kb_whitening **whitening, kb_error *error);

KB_END_PUBLIC
#endif
