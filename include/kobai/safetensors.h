/* Safetensors files: named tensors and metadata, as PyTorch, NumPy and others exchange them.
 *
 *     kb_named_tensor tensors[] = {{"mean", KB_F64, 1, {d}, mean}, {"axes", KB_F64, 2, {k, d}, V}};
 *     kb_metadatum metadata[] = {{.key = "version", .text = "1"},
 *                                {.key = "columns", .list = names, .count = d}};
 *     kb_safetensors_save("pca.safetensors", NULL, &(kb_safetensors){tensors, 2, metadata, 2},
 * &error);
 *
 * The writer adds the key "kobai_checksum", which covers all else in the file. Where that key is
 * present, the reader refuses a file that does not match it. */
#ifndef KOBAI_SAFETENSORS_H
#define KOBAI_SAFETENSORS_H

#include <kobai/status.h>

KB_BEGIN_PUBLIC

typedef enum kb_dtype {
    KB_F64,
    KB_I64,
    KB_U64,
    KB_F32,
    KB_I32,
    KB_U32,
    KB_F16,
    KB_BF16,
    KB_I16,
    KB_U16,
    KB_I8,
    KB_U8,
    KB_BOOL,
} kb_dtype;

enum {
    KB_MAX_SAVED_RANK = 8
};

typedef struct kb_named_tensor {
    const char *name;
    kb_dtype type;
    size_t rank, shape[KB_MAX_SAVED_RANK];
    const void *data; /* in row-major order */
} kb_named_tensor;

/* The format has only strings. A list of strings is stored as its JSON: give `list` and no `text`.
 * After reading there is always a `text`, and a `list` too if the text is such JSON. */
typedef struct kb_metadatum {
    const char *key, *text;
    const char *const *list;
    size_t count;
} kb_metadatum;

typedef struct kb_safetensors {
    const kb_named_tensor *tensors;
    size_t tensor_count;
    const kb_metadatum *metadata;
    size_t metadata_count;
} kb_safetensors;

/* Replaces `path` only by a complete file. `inputs` is as in kb_output_open. Names and keys must be
 * UTF-8, and different. */
kb_status kb_safetensors_save(const char *path, const char *const *inputs,
                              const kb_safetensors *contents, kb_error *error);

/* The file may be gzipped, or "-" for standard input. Its header may have 100 MB. */
kb_status kb_safetensors_read(const char *path, kb_safetensors **file, kb_error *error);
void kb_safetensors_free(kb_safetensors *file);

/* NULL if there is none of that name. */
const kb_named_tensor *kb_safetensors_tensor(const kb_safetensors *file, const char *name);
const kb_metadatum *kb_safetensors_metadatum(const kb_safetensors *file, const char *key);

/* The number of entries, or SIZE_MAX if it is more. */
size_t kb_named_tensor_count(const kb_named_tensor *T);

/* The entries as doubles, whatever their type. */
void kb_named_tensor_values(const kb_named_tensor *T, double *x);

KB_END_PUBLIC
#endif
