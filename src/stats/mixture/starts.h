/* Starting points for a mixture, from partitions of a sample of the rows. */
#ifndef KB_STATS_MIXTURE_STARTS_H
#define KB_STATS_MIXTURE_STARTS_H

#include "stats/mixture/model.h"

typedef struct kb_mixture_starts {
    kb_mixture_rows sample; /* all the rows, if they are few */
    bool is_part;
    kb_matrix Z;     /* its rows of positive weight, standardised, with the mean in each gap */
    kb_matrix white; /* the same without correlations */
    double *weights; /* of those rows */
    double *spare_weights;
    kb_matrix centres;
    size_t *labels;
    kb_random *random;
    void *memory;
} kb_mixture_starts;

/* End it in any case. */
kb_status kb_mixture_starts_begin(kb_mixture_starts *starts, const kb_mixture_model *m,
                                  char *message);
void kb_mixture_starts_end(kb_mixture_starts *starts);

/* Puts start number `index` into m->theta. */
kb_status kb_mixture_start(kb_mixture_starts *starts, size_t index, kb_mixture_model *m,
                           char *message);

#endif
