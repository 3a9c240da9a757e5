/* Back-propagation against central differences. */
#include "nn/engine/plan.h"

#include <kobai/random.h>

#include "core/fail.h"
#include "core/memory.h"
#include "core/order.h"
#include "core/vector.h"

#include <float.h>
#include <math.h>

/* The loss is taken to be exact to so many units in the last place. */
static const double ROUNDING = 64 * DBL_EPSILON;

typedef struct checker {
    kb_net_node loss; /* of the copy */
    kb_batch batch;   /* its inputs in double, in the order of the batch */
    double *inputs[KB_NET_MOST_INPUTS];
    double value;
    kb_net_check_options options;
    kb_net_check *result;
    kb_random *random;
} checker;

kb_net_check_options kb_net_check_defaults(void)
{
    return (kb_net_check_options){.tolerance = 1e-6, .most_entries = 50, .inputs = true};
}

/* NaN if the moved point is refused. */
static double loss_at(checker *c, double *entry, double moved)
{
    kb_job job;
    double old = *entry, value = NAN;
    *entry = moved;
    if (kb_start_job(c->loss.net->inspection, &c->batch, true, &job, NULL) == KB_OK) {
        job.weight_decay = c->loss.net->weight_decay;
        value = kb_run_job(&job, NULL) == KB_OK ? job.value : NAN;
    }
    *entry = old;
    return value;
}

typedef struct verdict {
    double quotient, error;
    bool kink;
} verdict;

/* Shorter steps shrink the quotient's error, and step over fewer kinks. Where the slopes on the two
 * sides stay apart as the step shrinks, the kink is at the point itself. */
static verdict judge(checker *c, double *entry, double step, double derivative, double scale)
{
    verdict best = {NAN, INFINITY, true};
    double bends[3];
    for (int attempt = 0; attempt < 3 && !(best.error <= c->options.tolerance); attempt++) {
        double x = *entry, h = (x + step * pow(0.1, attempt)) - x;
        double above = loss_at(c, entry, x + h), below = loss_at(c, entry, x - h);
        double quotient = (above - below) / (2 * h), noise = ROUNDING * fabs(c->value) / h;
        double excess = kb_larger(fabs(quotient - derivative) - noise, 0);
        double error = excess > 0 ? excess / kb_larger(scale, fabs(quotient)) : 0;
        bends[attempt] = fabs(above - 2 * c->value + below) / h;
        if (isfinite(quotient) && error < best.error)
            best = (verdict){quotient, error, false};
        if (attempt == 2 && !(best.error <= c->options.tolerance))
            best.kink |= bends[2] > 4 * noise && bends[2] > bends[1] / 3;
    }
    return best;
}

static void check_part(checker *c, size_t node, kb_net_part part, double *numbers,
                       kb_const_matrix gradient)
{
    size_t n = gradient.rows * gradient.cols;
    if (n == 0)
        return;
    double scale = kb_max_abs(n, gradient.data), size = kb_norm(n, numbers) / sqrt((double)n);
    kb_net_check *r = c->result;
    for (size_t k = 0; k < kb_min_size(n, c->options.most_entries); k++) {
        size_t i = n <= c->options.most_entries ? k : kb_random_below(c->random, n);
        double step = 1e-5 * (size > 0 ? kb_larger(size, fabs(numbers[i])) : 1);
        verdict v = judge(c, &numbers[i], step, gradient.data[i], scale);
        if (!isfinite(gradient.data[i]))
            v.error = INFINITY, v.kink = false;
        r->at_kinks += v.kink, r->checked += !v.kink;
        if (!v.kink && (r->checked == 1 || v.error > r->error)) {
            r->error = v.error, r->back_propagated = gradient.data[i];
            r->difference_quotient = v.quotient;
            r->node = node, r->part = part, r->entry = i;
        }
    }
}

/* Reads every gradient, and takes over the inputs, before the first entry is moved. */
static kb_status collect(checker *c, kb_const_matrix (*gradients)[2], char *message)
{
    const kb_plan *plan = c->loss.net->inspection;
    for (size_t s = 0; s < plan->stage_count; s++) {
        const kb_net_stage *stage = &plan->stages[s];
        kb_net_node node = {plan->net, stage->node};
        const kb_vertex *v = kb_vertex_of(node);
        bool input = v->layer.kind == KB_LAYER_INPUT;
        bool wanted[2] = {input ? c->options.inputs && stage->has_gradient : v->weights.rows > 0,
                          v->biases.rows > 0};
        kb_net_part parts[2] = {input ? KB_GRADIENT : KB_WEIGHT_GRADIENT, KB_BIAS_GRADIENT};
        for (size_t i = 0; i < 2; i++) {
            gradients[s][i] = wanted[i] ? kb_net_read(node, parts[i]) : kb_view(NULL, 0, 0);
            if (wanted[i] && !gradients[s][i].data)
                return kb_no_memory(message);
        }
        if (input && !kb_net_read(node, KB_VALUES).data)
            return kb_no_memory(message);
        if (input) {
            c->inputs[v->slot] = v->copies[KB_VALUES];
            c->batch.inputs[v->slot] = kb_double_samples(c->inputs[v->slot]);
        }
    }
    return KB_OK;
}

static kb_status conclude(const checker *c)
{
    kb_net_check *r = c->result;
    if (r->checked == 0)
        return kb_fail(r->message, KB_INACCURATE, "no entry of the gradient could be judged");
    if (r->error <= c->options.tolerance)
        return kb_fail(r->message, KB_OK, "%zu entries agree with central differences", r->checked);
    const char *part = r->part == KB_WEIGHTS ? "weight" : r->part == KB_BIASES ? "bias" : "entry";
    return kb_fail(r->message, KB_INACCURATE,
                   "%s %zu of node %zu (%s): back-propagation gives %.9g, but central differences "
                   "give %.9g",
                   part, r->entry, r->node, kb_layer_name(c->loss.net->nodes[r->node].layer.kind),
                   r->back_propagated, r->difference_quotient);
}

static kb_status check_copy(checker *c, const kb_batch *batch, kb_const_matrix (*gradients)[2])
{
    kb_error error;
    char *message = c->result->message;
    kb_status status = kb_net_gradient(c->loss, batch, &c->value, &error);
    if (status != KB_OK)
        return kb_fail(message, status, "%s", error.message);
    if (!isfinite(c->value))
        return kb_fail(message, KB_BAD_INPUT, "the loss is not finite on this batch");
    c->batch.count = batch->count;
    KB_TRY(collect(c, gradients, message));
    const kb_net *net = c->loss.net;
    double *parameters = (double *)net->parameters;
    for (size_t s = 0; s < net->inspection->stage_count; s++) {
        size_t node = net->inspection->stages[s].node;
        const kb_vertex *v = &net->nodes[node];
        if (v->layer.kind == KB_LAYER_INPUT)
            check_part(c, node, KB_VALUES, c->inputs[v->slot], gradients[s][0]);
        else
            check_part(c, node, KB_WEIGHTS, parameters + v->weights.start, gradients[s][0]);
        check_part(c, node, KB_BIASES, parameters + v->biases.start, gradients[s][1]);
    }
    return conclude(c);
}

static kb_status check(kb_net_node loss, const kb_batch *batch, checker *c)
{
    char *message = c->result->message;
    KB_TRY(kb_check_loss(loss, message));
    if (!(c->options.tolerance >= 0) || c->options.most_entries == 0)
        return kb_fail(message, KB_BAD_INPUT,
                       "the tolerance must be at least 0, and the number of entries at least 1");
    kb_net *copy;
    kb_error error;
    kb_status status = kb_net_copy(loss.net, KB_DOUBLE, &copy, &error);
    if (status != KB_OK)
        return kb_fail(message, status, "%s", error.message);
    kb_const_matrix(*gradients)[2] = kb_alloc(loss.index + 1, sizeof *gradients);
    c->loss = (kb_net_node){copy, loss.index};
    c->random = kb_random_new(copy->seed);
    status = gradients && c->random ? check_copy(c, batch, gradients) : kb_no_memory(message);
    kb_random_free(c->random);
    kb_free(gradients);
    kb_net_free(copy);
    return status;
}

kb_status kb_net_check_gradient(kb_net_node loss, const kb_batch *batch,
                                const kb_net_check_options *options, kb_net_check *result)
{
    kb_net_check unread;
    checker c = {.options = options ? *options : kb_net_check_defaults(),
                 .result = result ? result : &unread};
    *c.result = (kb_net_check){0};
    return c.result->status = check(loss, batch, &c);
}
