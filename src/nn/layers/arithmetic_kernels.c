/* Sums and products of nodes, and layers that only move numbers. */
#include "nn/layers/work.h"

static void add(const kb_work *w)
{
    const real least = w->stage->relu ? 0 : -(real)INFINITY;
    KB_EACH_NUMBER (w, i) {
        real sum = w->x[i] + w->t[i];
        w->y[i] = sum < least ? least : sum;
    }
}

/* dx = dt = dy */
static void pass_back(const kb_work *w)
{
    if (w->dx)
        memcpy(w->dx, w->dy, w->count * w->y_size * sizeof(real));
    if (w->dt)
        memcpy(w->dt, w->dy, w->count * w->y_size * sizeof(real));
}

static void multiply(const kb_work *w)
{
    KB_EACH_NUMBER (w, i)
        w->y[i] = w->x[i] * w->t[i];
}

static void multiply_backward(const kb_work *w)
{
    if (w->dx)
        KB_EACH_NUMBER (w, i)
            w->dx[i] = w->dy[i] * w->t[i];
    if (w->dt)
        KB_EACH_NUMBER (w, i)
            w->dt[i] = w->dy[i] * w->x[i];
}

static void scale(const kb_work *w)
{
    const real factor = (real)w->stage->layer.number;
    KB_EACH_NUMBER (w, i)
        w->y[i] = factor * w->x[i];
}

static void scale_backward(const kb_work *w)
{
    const real factor = (real)w->stage->layer.number;
    KB_EACH_NUMBER (w, i)
        w->dx[i] = factor * w->dy[i];
}

/* Copies n channels of each pixel, between arrays whose pixels have so many channels. */
static void copy_channels(const kb_work *w, size_t n, const real *from, size_t from_channels,
                          real *to, size_t to_channels)
{
    size_t pixels = w->count * w->stage->y.height * w->stage->y.width;
    for (size_t p = 0; p < pixels; p++)
        for (size_t c = 0; c < n; c += LANES)
            kb_rstore_some(to + p * to_channels + c, kb_rload(from + p * from_channels + c), n - c);
}

static void concat(const kb_work *w)
{
    size_t left = w->stage->x[0].channels, right = w->stage->x[1].channels;
    copy_channels(w, left, w->x, left, w->y, left + right);
    copy_channels(w, right, w->t, right, w->y + left, left + right);
}

static void concat_backward(const kb_work *w)
{
    size_t left = w->stage->x[0].channels, right = w->stage->x[1].channels;
    if (w->dx)
        copy_channels(w, left, w->dy, left + right, w->dx, left);
    if (w->dt)
        copy_channels(w, right, w->dy + left, left + right, w->dt, right);
}

static void slice(const kb_work *w)
{
    size_t all = w->stage->x[0].channels, n = w->stage->y.channels;
    copy_channels(w, n, w->x + w->stage->layer.first, all, w->y, n);
}

static void slice_backward(const kb_work *w)
{
    size_t all = w->stage->x[0].channels, n = w->stage->y.channels;
    memset(w->dx, 0, w->count * w->x_size * sizeof(real));
    copy_channels(w, n, w->dy, n, w->dx + w->stage->layer.first, all);
}

static void reshape(const kb_work *w)
{
    memcpy(w->y, w->x, w->count * w->y_size * sizeof(real));
}

const kb_operation KB_OPERATION(add) = {.forward = add, .backward = pass_back, .rectifies = true};
const kb_operation KB_OPERATION(multiply) = {.forward = multiply, .backward = multiply_backward};
const kb_operation KB_OPERATION(scale) = {.forward = scale, .backward = scale_backward};
const kb_operation KB_OPERATION(concat) = {.forward = concat, .backward = concat_backward};
const kb_operation KB_OPERATION(slice) = {.forward = slice, .backward = slice_backward};
const kb_operation KB_OPERATION(reshape) = {.forward = reshape, .backward = pass_back};
