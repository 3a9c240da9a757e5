/* New starts from a local maximum: two components merge, and a third is split. */
#ifndef KB_STATS_MIXTURE_MOVES_H
#define KB_STATS_MIXTURE_MOVES_H

#include "stats/mixture/starts.h"

enum {
    KB_MIXTURE_MOVES = 3
};

typedef struct kb_mixture_move {
    size_t merged[2], split;
    double promise; /* the gain in log-likelihood that is hoped for */
} kb_mixture_move;

typedef struct kb_mixture_moves {
    kb_mixture_move list[KB_MIXTURE_MOVES]; /* the most promising first */
    size_t count;
    double *base;      /* θ */
    double *halves[2]; /* like θ: the two parts of each component */
    double *gains;     /* k: of splitting each, or 0 */
    double *zeros, *ones;
    void *memory;
} kb_mixture_moves;

/* False without memory. Release moves->memory with kb_free. */
bool kb_mixture_moves_begin(kb_mixture_moves *moves, const kb_mixture_model *m);

/* Lists the moves from θ = `base`. It overwrites m->theta, and the labels and the white rows of
 * `starts`. False without memory. */
bool kb_mixture_find_moves(kb_mixture_moves *moves, const double *base, kb_mixture_starts *starts,
                           kb_mixture_model *m);

/* Puts the start that move i gives into m->theta. */
void kb_mixture_make_move(const kb_mixture_moves *moves, size_t i, kb_mixture_model *m);

#endif
