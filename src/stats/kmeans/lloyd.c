/* Lloyd's iteration. It ends when an update moves no centre, and an assignment that starts from
 * nothing confirms it. */
#include "stats/kmeans/clustering.h"

#include "core/fail.h"
#include "core/order.h"
#include "core/value.h"

#include <math.h>
#include <string.h>

static const double tolerance = 1e-10; /* of the defect: the rounding of sums over many rows */

enum {
    MAX_CHECKS = 8, /* one that fails has renewed the sums, so the next seldom does */
};

/* Returns Σ |mean − centre|². An empty cluster stays where it is. */
static double find_means(kb_clustering *s)
{
    double moves = 0;
    for (size_t j = 0; j < s->k; j++) {
        const double *center = &KB_AT(s->screen.centers, j, 0);
        double *mean = &KB_AT(s->means, j, 0);
        s->moves[j] = 0;
        if (s->totals.tallies[j].rows > 0 && s->totals.tallies[j].weight > 0)
            moves += s->moves[j] = KB_KMEANS_KERNEL(mean)(&s->totals, j, center, mean);
        else
            memcpy(mean, center, s->means.stride * sizeof(double));
    }
    return moves;
}

/* Whether subtraction has taken four digits of a cluster's weight. */
static bool has_cancelled(const kb_clustering *s)
{
    for (size_t j = 0; s->weights && j < s->k; j++)
        if (s->totals.tallies[j].lost > 1e4 * s->totals.tallies[j].weight)
            return true;
    return false;
}

/* From totals that are anchored at the centres. */
static void measure(kb_clustering *s, kb_kmeans_result *result)
{
    double worst = 0;
    find_means(s);
    result->inertia = 0;
    for (size_t j = 0; j < s->k; j++) {
        kb_tally t = s->totals.tallies[j];
        result->inertia += t.squares;
        if (t.rows == 0 || s->moves[j] > 0)
            worst = kb_larger(worst, t.rows == 0 ? 1 : s->moves[j] * t.weight / t.squares);
    }
    result->defect = sqrt(worst);
}

static kb_status report(const kb_clustering *s, kb_trace trace, size_t t, char *message)
{
    size_t n = s->X.rows, d = s->X.cols, k = s->k;
    size_t labelled = n <= KB_KMEANS_LABELS_SHOWN ? n : 0;
    size_t measured = n <= KB_KMEANS_DISTANCES_SHOWN ? n : 0;
    double *labels, *distances, *sizes, inertia = 0;
    void *block = KB_ALLOC_PARTS(KB_PART(labels, labelled), KB_PART(distances, measured * k),
                                 KB_PART(sizes, k));
    if (!block)
        return kb_no_memory(message);
    kb_matrix C = s->screen.centers;
    kb_picks picks;
    memset(sizes, 0, k * sizeof *sizes);
    for (size_t i = 0; i < n; i++) {
        if (i % KB_KMEANS_BLOCK == 0)
            kb_labels_of_block(s, i, &picks);
        const double *x = &KB_AT(s->X, i, 0);
        size_t label = picks.labels[i % KB_KMEANS_BLOCK];
        sizes[label] += kb_weight_of(s, i);
        inertia += kb_weight_of(s, i) * KB_KMEANS_KERNEL(distance)(d, x, &KB_AT(C, label, 0));
        if (labelled)
            labels[i] = (double)label;
        for (size_t j = 0; measured && j < k; j++)
            distances[i * k + j] = KB_KMEANS_KERNEL(distance)(d, x, &KB_AT(C, j, 0));
    }
    kb_value values[5] = {KB_GRID("centers", C)};
    size_t count = 1;
    if (measured)
        values[count++] = kb_grid("distances", distances, n, k, k);
    if (labelled) {
        values[count] = kb_list("labels", labels, n);
        values[count++].type = KB_COUNT;
    }
    values[count] = kb_list("sizes", sizes, k);
    values[count++].type = s->weights ? KB_REAL : KB_COUNT;
    values[count++] = kb_real("inertia", inertia);
    bool stop = trace.on_step(&(kb_step){t, count, values}, trace.user) != 0;
    kb_free(block);
    return stop ? kb_stopped(message) : KB_OK;
}

/* Assigns and updates until no centre moves. `reported` counts the step records. */
static kb_status iterate(kb_clustering *s, size_t max_iterations, kb_trace trace, size_t *reported,
                         kb_kmeans_result *result)
{
    for (;;) {
        if (trace.on_step && *reported == result->iterations)
            KB_TRY(report(s, trace, (*reported)++, result->message));
        if (result->iterations == max_iterations)
            return KB_OK;
        KB_TRY(kb_fill_empty_clusters(s, &result->refilled, result->message));
        double moves = find_means(s);
        if (!isfinite(moves))
            return kb_explain_squares(s, moves, result->message);
        if (moves == 0)
            return KB_OK;
        kb_move_centers(s);
        result->iterations++;
        kb_assign_rows(s, false);
        if (has_cancelled(s))
            kb_assign_rows(s, true);
    }
}

kb_status kb_lloyd(kb_clustering *s, size_t max_iterations, kb_trace trace,
                   kb_kmeans_result *result)
{
    result->iterations = result->refilled = 0;
    kb_assign_rows(s, true);
    for (size_t checks = 1, reported = 0;; checks++) {
        kb_status status = iterate(s, max_iterations, trace, &reported, result);
        if (!kb_status_has_result(status))
            return status;
        kb_assign_rows(s, true);
        measure(s, result);
        if (!isfinite(result->inertia) ||
            result->inertia + s->screen.reach * s->screen.reach < 1e-280)
            KB_TRY(kb_explain_squares(s, result->inertia, result->message));
        if (status != KB_OK || result->defect <= tolerance)
            return status;
        if (result->iterations == max_iterations)
            return kb_fail(result->message, KB_ITERATION_LIMIT,
                           "the centres were still moving after %zu update%s", max_iterations,
                           max_iterations == 1 ? "" : "s");
        if (checks == MAX_CHECKS)
            return kb_fail(result->message, KB_INACCURATE,
                           "rounding keeps a centre from the mean of its rows");
    }
}
