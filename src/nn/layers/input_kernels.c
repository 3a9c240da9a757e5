/* Gathering a batch from the caller's samples. */
#include "nn/layers/work.h"

#include <tgmath.h>

enum {
    ROWS_AHEAD = 6,     /* shuffled rows come from main memory, so they are asked for early */
    BYTES_AHEAD = 4096, /* of each; the hardware then sees the rest coming */
};

static const size_t BYTES[] = {
    [KB_DOUBLE_SAMPLES] = sizeof(double),
    [KB_FLOAT_SAMPLES] = sizeof(float),
    [KB_INT_SAMPLES] = sizeof(int),
    [KB_BYTE_SAMPLES] = 1,
};

/* False if a number is not finite. Doubles are shifted before they are rounded. */
static bool convert(const kb_samples *from, const void *sample, size_t n, real *restrict y)
{
    const real scale = (real)from->scale, shift = (real)from->shift;
    switch (from->type) {
    case KB_DOUBLE_SAMPLES:
        for (size_t i = 0; i < n; i++)
            y[i] = (real)(from->scale * ((const double *)sample)[i] + from->shift);
        break;
    case KB_FLOAT_SAMPLES:
        for (size_t i = 0; i < n; i++)
            y[i] = scale * ((const float *)sample)[i] + shift;
        break;
    case KB_INT_SAMPLES:
        for (size_t i = 0; i < n; i++)
            y[i] = scale * (real)((const int *)sample)[i] + shift;
        break;
    case KB_BYTE_SAMPLES:
        for (size_t i = 0; i < n; i++)
            y[i] = scale * (real)((const uint8_t *)sample)[i] + shift;
        return fabs(scale) * UINT8_MAX + fabs(shift) <= KB_REAL_MAX;
    }
    kb_real_int wrong = 0;
    for (size_t i = 0; i < n; i++)
        wrong |= !(fabs(y[i]) <= KB_REAL_MAX);
    return !wrong;
}

static void gather(const kb_work *w)
{
    size_t slot = w->team.job->plan->net->nodes[w->stage->node].slot;
    const kb_samples *from = &w->team.job->batch->inputs[slot];
    const char *data = from->data;
    size_t bytes = w->y_size * BYTES[from->type];
    for (size_t i = 0, asked = 1; i < w->count; i++) {
        for (; asked < kb_min_size(i + ROWS_AHEAD, w->count); asked++)
            for (size_t at = 0; at < kb_min_size(bytes, BYTES_AHEAD); at += 64)
                __builtin_prefetch(data + kb_row_of(w, asked) * bytes + at, 0, 2);
        if (!convert(from, data + kb_row_of(w, i) * bytes, w->y_size, w->y + i * w->y_size))
            kb_refuse_batch(w, "sample %zu of input %zu has a number that is not finite%s",
                            kb_row_of(w, i), slot, sizeof(real) == 4 ? " as a float" : "");
    }
}

const kb_operation KB_OPERATION(input) = {.forward = gather};
