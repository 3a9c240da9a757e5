/* What the rows `train` and `infer` share: Fashion-MNIST, and a preset that learns from it. */
#ifndef KB_BENCH_NETWORKS_PRESETS_H
#define KB_BENCH_NETWORKS_PRESETS_H

#include "python_peer.h"

#include <kobai/idx.h>
#include <kobai/learner.h>

enum {
    BATCH_SIZE = 100,
    CLASSES = 10,
};

typedef struct fashion {
    kb_idx_paths paths;
    kb_idx *images, *labels; /* for training */
    size_t *order;           /* of an epoch */
    uint32_t seed;
} fashion;

void fashion_read(fashion *data, kb_random *random);
void fashion_release(fashion *data);

typedef struct student {
    const fashion *data;
    kb_net_node logits;
    kb_learner *learner;
    size_t next_row;
    char file[32];
} student;

student student_new(const char *preset, const fashion *data);
/* One step of Adam on the next batch. Gives its loss. */
double student_step(student *s);
/* Saves the weights as they are, and tells the peer where. */
void student_share(student *s, const char *preset, bench_python *python);
void student_release(student *s);

/* Runs the peer once, untimed, and gives the verdict on its answer. */
bool ask_peer(bench_python_peer *peer);

/* Exits with the error's message unless the status is KB_OK. */
void require_ok(kb_status status, const kb_error *error);

#endif
