/* Y = XW + b, with a sample in each row:   dX = dY Wᵀ,   dW = Xᵀ dY,   db = Σ dY.
 * A tied layer has Wᵀ in place of W. */
#include "nn/layers/work.h"

#include "linalg/gathered.h"

enum {
    STRIP = (KB_LANES == 8 ? 8 : 12) * LANES /* of Wᵀ is made at a time, and used in the cache */
};

static bool is_tied(const kb_net_stage *stage)
{
    return stage->layer.sharing == KB_TRANSPOSED_WEIGHTS;
}

static kb_needs needs(const kb_net_stage *stage)
{
    size_t inputs = kb_shape_size(stage->x[0]), units = stage->layer.units;
    return (kb_needs){.scratch = STRIP * (is_tied(stage) ? inputs : units), .work = inputs * units};
}

/* C = AW or AWᵀ, where A has `depth` columns and C has `cols`. */
static void times_weights(const kb_work *w, bool transposed, const real *A, size_t depth,
                          kb_gathered p)
{
    p.rows = w->count, p.depth = depth;
    p.A = A, p.A_rows = kb_every(depth), p.A_depth = kb_every(1);
    p.C_rows = kb_every(p.cols);
    if (!transposed) {
        p.B = w->W, p.B_step = p.cols;
        kb_multiply_skipping(&p);
        return;
    }
    kb_gathered strip = p;
    strip.B = w->scratch, strip.B_step = STRIP;
    for (size_t j = 0; j < p.cols; j += STRIP) {
        strip.cols = kb_min_size(STRIP, p.cols - j);
        strip.C = p.C + j, strip.bias = p.bias ? p.bias + j : NULL;
        kb_transpose_reals(strip.cols, depth, w->W + j * depth, depth, w->scratch, STRIP);
        kb_multiply_skipping(&strip);
    }
}

static void forward(const kb_work *w)
{
    times_weights(
        w, is_tied(w->stage), w->x, w->x_size,
        (kb_gathered){.C = w->y, .cols = w->y_size, .bias = w->b, .rectifies = w->stage->relu});
}

static void backward(const kb_work *w)
{
    if (w->db)
        kb_add_column_sums(w->count, w->y_size, w->dy, w->db);
    if (w->dx)
        times_weights(w, !is_tied(w->stage), w->dy, w->y_size,
                      (kb_gathered){.C = w->dx, .cols = w->x_size});
}

static void add_weight_gradient(const kb_work *w, size_t top, size_t rows, void *gradient)
{
    bool tied = is_tied(w->stage);
    size_t cols = tied ? w->x_size : w->y_size;
    kb_multiply_skipping(&(kb_gathered){.rows = rows,
                                        .cols = cols,
                                        .depth = w->count,
                                        .A = (tied ? w->dy : w->x) + top,
                                        .A_rows = kb_every(1),
                                        .A_depth = kb_every(tied ? w->y_size : w->x_size),
                                        .B = tied ? w->x : w->dy,
                                        .B_step = cols,
                                        .C = gradient,
                                        .C_rows = kb_every(cols),
                                        .adds = true});
}

const kb_operation KB_OPERATION(affine) = {needs, forward, backward, add_weight_gradient,
                                           .rectifies = true};
