/* k-means: k centres, and a cluster for each row of X, that make the inertia
 *
 *     Σᵢ wᵢ |xᵢ − c(i)|²
 *
 * small. Lloyd's iteration assigns each row to its nearest centre, the first of them in a tie, and
 * moves each centre to the mean of its rows. A cluster that falls empty takes the row that is
 * farthest from its centre. The end is a local minimum, which depends on the start. */
#ifndef KOBAI_KMEANS_H
#define KOBAI_KMEANS_H

#include <kobai/matrix.h>
#include <kobai/trace.h>

#include <stdint.h>

KB_BEGIN_PUBLIC

typedef enum kb_kmeans_start {
    KB_KMEANS_PLUS_PLUS, /* rows drawn by k-means++, afresh for each restart */
    KB_KMEANS_GIVEN,     /* what `centers` holds; there are no restarts */
} kb_kmeans_start;

enum {
    KB_KMEANS_SURE_RESTARTS = 10,
    KB_KMEANS_LABELS_SHOWN = 10000, /* rows, up to which a step record has "labels" */
    KB_KMEANS_DISTANCES_SHOWN = 20, /* and "distances" */
};

typedef struct kb_kmeans_options {
    kb_kmeans_start start; /* KB_KMEANS_PLUS_PLUS */
    size_t restarts;       /* the most starts, of which the best is kept (100) */
    /* After KB_KMEANS_SURE_RESTARTS starts, no other is begun once rows × columns × k × the
     * assignments so far exceeds this (1e9). With INFINITY, every restart is made. */
    double max_work;
    uint32_t seed;         /* 1 */
    size_t max_iterations; /* updates of the centres in one start (10000) */
    const double *weights; /* of the rows, none negative; 2 counts a row twice (NULL: all 1) */
    /* For each column, the unit in which distances and the inertia measure it (NULL: all 1). The
     * centres keep the units of X. It costs a copy of X. */
    const double *scales;

    /* A record for each assignment of the best start; record t follows t updates. It has
     *   "centers"     k × d
     *   "distances"   n × k, squared
     *   "labels"      n, from 0
     *   "sizes"       k: the number of rows in each cluster, or their weight
     *   "inertia"     of these labels and these centres */
    kb_trace trace;
} kb_kmeans_options;

kb_kmeans_options kb_kmeans_defaults(void);

typedef struct kb_kmeans_result {
    kb_status status;
    char message[KB_MESSAGE_SIZE];
    double inertia;
    size_t iterations; /* the updates that moved a centre, in the best start */
    size_t restarts;   /* the starts that were made */
    size_t times_best; /* those of them that ended at this inertia */
    size_t refilled;   /* how often a cluster of the best start fell empty */

    /* The evidence, from one more assignment of all the rows and sums that start from zero: the
     * largest distance of a centre from the mean of the rows that are nearest to it, over their
     * root-mean-square distance from it. KB_OK needs 1e-10 at most. */
    double defect;
} kb_kmeans_result;

/* X is n × d, and `centers` is k × d. `labels` receives n clusters, counted from 0. It may be NULL,
 * and the memory that is used then does not grow beyond 2^18 rows. With KB_ITERATION_LIMIT the
 * labels and the inertia are those of the last centres. Fewer than k distinct rows of positive
 * weight are KB_BAD_INPUT. */
kb_status kb_kmeans(kb_const_matrix X, kb_matrix centers, size_t *labels,
                    const kb_kmeans_options *options, kb_kmeans_result *result);

/* The scales that standardise: each column's standard deviation, or 1 if it is constant. */
kb_status kb_kmeans_scales(kb_const_matrix X, const double *weights, double *scales,
                           kb_error *error);

/* The nearest centre of each row of X, such as new rows. `scales` are those of the options. */
kb_status kb_kmeans_assign(kb_const_matrix X, kb_const_matrix centers, const double *scales,
                           size_t *labels, kb_error *error);

KB_END_PUBLIC
#endif
