/* A user's layer, whose callbacks take one sample in double. */
#include "nn/layers/work.h"

typedef struct in_double {
    double *x, *w, *y, *dy, *dx, *dw;
} in_double;

static kb_needs needs(const kb_net_stage *stage)
{
    return (kb_needs){.doubles = 2 * (kb_shape_size(stage->x[0]) + kb_shape_size(stage->y) +
                                      stage->layer.own->weight_count)};
}

/* With the weights filled in. dw follows dx. */
static in_double arrays_of(const kb_work *w)
{
    size_t weights = w->stage->layer.own->weight_count;
    in_double d = {.x = w->doubles};
    d.w = d.x + w->x_size, d.y = d.w + weights, d.dy = d.y + w->y_size;
    d.dx = d.dy + w->y_size, d.dw = d.dx + w->x_size;
    kb_net_widen(w->team.job->plan->net, w->W, 0, weights, d.w);
    return d;
}

static void forward(const kb_work *w)
{
    const kb_net *net = w->team.job->plan->net;
    const kb_own_layer *own = w->stage->layer.own;
    in_double d = arrays_of(w);
    for (size_t s = 0; s < w->count; s++) {
        kb_net_widen(net, w->x, s * w->x_size, w->x_size, d.x);
        own->forward(d.x, d.w, d.y, own->user);
        kb_net_narrow(net, d.y, w->y_size, w->y, s * w->y_size);
    }
}

static void backward(const kb_work *w)
{
    const kb_net *net = w->team.job->plan->net;
    const kb_own_layer *own = w->stage->layer.own;
    in_double d = arrays_of(w);
    for (size_t s = 0; s < w->count; s++) {
        kb_net_widen(net, w->x, s * w->x_size, w->x_size, d.x);
        kb_net_widen(net, w->y, s * w->y_size, w->y_size, d.y);
        kb_net_widen(net, w->dy, s * w->y_size, w->y_size, d.dy);
        memset(d.dx, 0, (w->x_size + own->weight_count) * sizeof(double));
        own->backward(d.x, d.w, d.y, d.dy, d.dx, d.dw, own->user);
        if (w->dx)
            kb_net_narrow(net, d.dx, w->x_size, w->dx, s * w->x_size);
        for (size_t i = 0; w->dW && i < own->weight_count; i++)
            w->dW[i] += (real)d.dw[i];
    }
}

const kb_operation KB_OPERATION(own) = {.needs = needs, .forward = forward, .backward = backward};
