/* IDX files, in which MNIST and its kin come. */
#ifndef KOBAI_IDX_H
#define KOBAI_IDX_H

#include <kobai/status.h>

#include <stdint.h>

KB_BEGIN_PUBLIC

enum {
    KB_MAX_IDX_RANK = 4,
    KB_PATH_SIZE = 4096,
};

/* shape[0] items of `item_size` numbers each, in row-major order. The sizes past the rank are 1. */
typedef struct kb_idx {
    size_t rank, shape[KB_MAX_IDX_RANK];
    size_t item_size;
    const uint8_t *bytes; /* if the file holds unsigned bytes; otherwise NULL */
    const float *floats;  /* if it holds any other type. They are finite */
} kb_idx;

/* The file may be gzipped, or "-" for standard input. */
kb_status kb_idx_read(const char *path, kb_idx **idx, kb_error *error);
void kb_idx_free(kb_idx *idx);

/* Whether `path` is a regular file that opens as an IDX file does. */
bool kb_is_idx(const char *path);

typedef struct kb_idx_paths {
    char train_images[KB_PATH_SIZE], train_labels[KB_PATH_SIZE];
    char test_images[KB_PATH_SIZE], test_labels[KB_PATH_SIZE]; /* empty if there are none */
} kb_idx_paths;

/* Finds MNIST's four files in a folder, or up to two levels below it. A name has "train", or "t10k"
 * or "test"; "images" or "labels"; and "idx" or "ubyte". Those for training must be there. */
kb_status kb_idx_find(const char *folder, kb_idx_paths *paths, kb_error *error);

KB_END_PUBLIC
#endif
