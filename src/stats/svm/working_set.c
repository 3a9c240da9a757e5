/* The next working set: the variables that the last one left between their bounds, a few of those
 * that break the KKT conditions most, and a sample of all that break them. The worst alone would
 * waste the set, because they tend to lie together, so that a change of one cures the rest. */
#include "stats/svm/dual.h"

#include "core/memory.h"

#include <string.h>

enum {
    LEAST_SET = 256, /* empirical, like the shares below */
};

/* Replaces the root of a heap whose least score is on top. */
static void sift_down(kb_candidate *heap, size_t count, kb_candidate c)
{
    size_t at = 0;
    for (size_t child = 1; child < count; at = child, child = 2 * at + 1) {
        child += child + 1 < count && heap[child + 1].score < heap[child].score;
        if (heap[child].score >= c.score)
            break;
        heap[at] = heap[child];
    }
    heap[at] = c;
}

/* A number in (0, 1] that seems random. */
static double scramble(uint64_t bits)
{
    const uint64_t golden = UINT64_C(0x9E3779B97F4A7C15); /* 2⁶⁴ over the golden ratio */
    bits *= golden;
    bits = (bits ^ bits >> 32) * golden;
    return (double)(int64_t)((bits >> 40) + 1) * 0x1p-24;
}

static void admit(kb_working_set *set, size_t i)
{
    set->is_member[i] = true;
    set->pulls[0][i] = set->pulls[1][i] = -INFINITY;
}

/* Appends up to `wanted` newcomers with the strongest pulls, and returns how many there are then.
 * With a `salt` other than 0, the positive pulls are ranked by lot. */
static size_t recruit(kb_working_set *set, size_t n, size_t count, size_t wanted,
                      const double *pulls, uint64_t salt)
{
    kb_candidate *heap = set->heap;
    for (size_t k = 0; k < wanted; k++)
        heap[k].score = -INFINITY;
    for (size_t i = 0; wanted > 0 && i < n; i++) {
        double score = salt ? kb_smaller(1e30 * pulls[i], scramble(salt + i)) : pulls[i];
        if (score > heap[0].score)
            sift_down(heap, wanted, (kb_candidate){score, i});
    }
    for (size_t k = 0; k < wanted; k++)
        if (heap[k].score > -INFINITY)
            admit(set, set->newcomers[count++] = heap[k].row);
    return count;
}

void kb_choose_working_set(kb_working_set *set, const kb_dual *s)
{
    static const double barred[] = {-INFINITY, 0};
    size_t n = s->Z.rows, free = 0, kept = 0;
    double b = kb_find_intercept(s);
    for (size_t i = 0; i < n; i++) {
        free += kb_is_free(s, i);
        set->pulls[0][i] = s->g[i] - b + barred[s->beta[i] < kb_upper_bound(s, i)];
        set->pulls[1][i] = b - s->g[i] + barred[s->beta[i] > kb_lower_bound(s, i)];
    }
    size_t least = kb_max_size(LEAST_SET, 2 * (size_t)sqrt((double)n));
    size_t q = kb_min_size(kb_max_size(least, free + kb_max_size(free / 2, least / 2)), set->most);
    size_t most_kept = q == n ? n : kb_min_size(free <= q - q / 8 ? free : q / 2, q - 2);
    memset(set->is_member, 0, n * sizeof(bool));
    for (size_t k = 0; k < set->size && kept < most_kept; k++)
        if (kb_is_free(s, set->rows[k]))
            admit(set, set->rows[kept++] = set->rows[k]);

    size_t wanted = q - kept, worst = kb_max_size(wanted / 16, 1), count = 0;
    uint64_t salt = (uint64_t)(s->iterations + 1) << 32;
    for (size_t way = 0; way < 2; way++)
        count = recruit(set, n, count, kb_min_size(worst, wanted - count), set->pulls[way], 0);
    count = recruit(set, n, count, (wanted - count) / 2, set->pulls[0], salt);
    count = recruit(set, n, count, wanted - count, set->pulls[1], salt);
    count = recruit(set, n, count, wanted - count, set->pulls[0], salt); /* if those ran short */
    memmove(set->rows + count, set->rows, kept * sizeof(size_t));
    memcpy(set->rows, set->newcomers, count * sizeof(size_t));
    set->size = count + kept;
}
