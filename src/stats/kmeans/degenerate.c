/* Empty clusters, and data that cannot be clustered. The passes of k-means notice that something is
 * wrong, and only then is the cause sought. */
#include "stats/kmeans/clustering.h"

#include "core/fail.h"
#include "stats/sample.h"

#include <math.h>
#include <string.h>

static bool is_among(const double *x, kb_matrix rows, size_t count)
{
    for (size_t j = 0; j < count; j++) {
        size_t c = 0;
        while (c < rows.cols && x[c] == KB_AT(rows, j, c))
            c++;
        if (c == rows.cols)
            return true;
    }
    return false;
}

static size_t count_distinct_rows(const kb_clustering *s, size_t most)
{
    size_t count = 0;
    for (size_t i = 0; i < s->X.rows && count < most; i++)
        if (kb_weight_of(s, i) > 0 && !is_among(&KB_AT(s->X, i, 0), s->spare, count))
            memcpy(&KB_AT(s->spare, count++, 0), &KB_AT(s->X, i, 0), s->X.cols * sizeof(double));
    return count;
}

static kb_status check_rows(kb_clustering *s, char *message)
{
    if (s->has_enough_rows)
        return KB_OK;
    KB_TRY(kb_check_sample_entries(s->X, NULL, false, message));
    size_t distinct = count_distinct_rows(s, s->k);
    if (distinct < s->k)
        return kb_fail(message, KB_BAD_INPUT,
                       "%zu clusters were asked for, but the data has only %zu distinct point%s%s",
                       s->k, distinct, distinct == 1 ? "" : "s",
                       s->weights ? " of positive weight" : "");
    s->has_enough_rows = true;
    return KB_OK;
}

kb_status kb_explain_squares(kb_clustering *s, double squares, char *message)
{
    KB_TRY(check_rows(s, message));
    if (s->k == 1 && squares == 0 && count_distinct_rows(s, 2) == 1)
        return KB_OK;
    return kb_fail(message, KB_BAD_INPUT, "the squared distances %s; rescale the data",
                   isfinite(squares) ? "underflow" : "overflow");
}

/* The row that is farthest from its centre, of those that leave no cluster empty and differ from
 * the `taken` rows in s->spare. It is n if there is none. */
static size_t find_farthest(const kb_clustering *s, size_t taken, uint32_t *label)
{
    size_t farthest = s->X.rows;
    double largest = 0;
    kb_picks picks;
    for (size_t i = 0; i < s->X.rows; i++) {
        if (i % KB_KMEANS_BLOCK == 0)
            kb_labels_of_block(s, i, &picks);
        const double *x = &KB_AT(s->X, i, 0);
        uint32_t j = picks.labels[i % KB_KMEANS_BLOCK];
        double square = KB_KMEANS_KERNEL(distance)(s->X.cols, x, &KB_AT(s->screen.centers, j, 0));
        if (square > largest && kb_weight_of(s, i) > 0 && s->totals.tallies[j].rows > 1 &&
            !is_among(x, s->spare, taken)) {
            largest = square;
            farthest = i;
            *label = j;
        }
    }
    return farthest;
}

/* Row i leaves its cluster and founds cluster j. */
static void found_cluster(kb_clustering *s, size_t i, uint32_t from, size_t j)
{
    kb_const_matrix x = kb_const_block(s->X, i, 0, 1, s->X.cols);
    double weight = kb_weight_of(s, i);
    kb_picks pick = {.count = 1, .labels = {from}};
    KB_KMEANS_KERNEL(tally)(&x, &weight, &pick, -1, &s->totals);
    size_t stride = s->totals.anchors.stride;
    memcpy(&KB_AT(s->totals.anchors, j, 0), x.data, x.cols * sizeof(double));
    memset(s->totals.sums + j * stride, 0, stride * sizeof(double));
    s->totals.tallies[j] = (kb_tally){.rows = 1, .weight = weight};
    if (s->labels) {
        s->labels[i] = (uint32_t)j;
        s->expiries[i] = 0;
    }
}

kb_status kb_fill_empty_clusters(kb_clustering *s, size_t *filled, char *message)
{
    for (size_t j = 0, taken = 0; j < s->k; j++) {
        if (s->totals.tallies[j].rows > 0)
            continue;
        KB_TRY(check_rows(s, message));
        uint32_t from = 0;
        size_t i = find_farthest(s, taken, &from);
        if (i == s->X.rows)
            return kb_explain_squares(s, 0, message);
        found_cluster(s, i, from, j);
        memcpy(&KB_AT(s->spare, taken++, 0), &KB_AT(s->X, i, 0), s->X.cols * sizeof(double));
        ++*filled;
    }
    return KB_OK;
}
