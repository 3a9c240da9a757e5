/* The public passes through a network, and reading what they left. */
#include "nn/engine/plan.h"

#include "core/fail.h"
#include "core/memory.h"

#include <string.h>

kb_status kb_net_predict(kb_net_node node, const kb_batch *batch, double *values, kb_error *error)
{
    char *message = KB_MESSAGE_OF(error);
    KB_TRY(kb_check_node(node, message));
    if (!values)
        return kb_fail(message, KB_BAD_INPUT, "the array for the values is NULL");
    KB_TRY(kb_net_settle(node.net, message));
    kb_plan **plan = &kb_vertex_of(node)->prediction;
    if (!*plan)
        KB_TRY(kb_plan_new(node, KB_TO_PREDICT, plan, message));
    kb_job job;
    KB_TRY(kb_start_job(*plan, batch, false, &job, message));
    return (*plan)->engine->predict(&job, values, message);
}

static bool ends_at(const kb_plan *plan, kb_net_node node)
{
    return plan && plan->stages[plan->stage_count - 1].node == node.index;
}

static kb_status start_inspection(kb_net_node node, const kb_batch *batch, bool training,
                                  kb_job *job, char *message)
{
    KB_TRY(kb_check_node(node, message));
    kb_net *net = node.net;
    KB_TRY(kb_net_settle(net, message));
    if (!ends_at(net->inspection, node)) {
        kb_plan_free(net->inspection);
        net->inspection = NULL;
        KB_TRY(kb_plan_new(node, KB_TO_INSPECT, &net->inspection, message));
    }
    return kb_start_job(net->inspection, batch, training, job, message);
}

kb_status kb_net_forward(kb_net_node node, const kb_batch *batch, kb_net_mode mode, kb_error *error)
{
    kb_job job;
    KB_TRY(start_inspection(node, batch, mode == KB_TRAINING, &job, KB_MESSAGE_OF(error)));
    return kb_run_job(&job, KB_MESSAGE_OF(error));
}

kb_status kb_net_backward(kb_net_node node, const double *upstream, kb_error *error)
{
    char *message = KB_MESSAGE_OF(error);
    KB_TRY(kb_check_node(node, message));
    kb_plan *plan = node.net->inspection;
    if (!ends_at(plan, node) || plan->count == 0)
        return kb_fail(message, KB_BAD_INPUT, "the last forward pass did not end at node %zu",
                       node.index);
    if (upstream)
        KB_TRY(kb_net_check_numbers(node.net, "the upstream gradients", upstream,
                                    plan->count * kb_shape_size(kb_net_shape_of(node)), message));
    kb_job job = kb_job_of(plan);
    job.backward = true, job.upstream = upstream, job.uniform = 1;
    return kb_run_job(&job, message);
}

kb_status kb_net_gradient(kb_net_node loss, const kb_batch *batch, double *value, kb_error *error)
{
    char *message = KB_MESSAGE_OF(error);
    kb_job job;
    KB_TRY(kb_check_loss(loss, message));
    KB_TRY(start_inspection(loss, batch, true, &job, message));
    kb_seek_mean_gradient(&job);
    KB_TRY(kb_run_job(&job, message));
    if (value)
        *value = job.value;
    return KB_OK;
}

kb_status kb_net_get_gradient(kb_net *net, double *gradient, kb_error *error)
{
    const kb_plan *plan = net ? net->inspection : NULL;
    if (!plan || !plan->has_gradients)
        return kb_fail(KB_MESSAGE_OF(error), KB_BAD_INPUT,
                       "there is no gradient before a backward pass");
    memset(gradient, 0, net->parameter_count * sizeof *gradient);
    kb_net_widen(net, plan->reals, plan->gradient, plan->parameter_count, gradient);
    return KB_OK;
}

/* Where a part lies. It has no rows if it does not exist. */
typedef struct location {
    void *array;
    size_t start, rows, cols;
} location;

static location locate(kb_net_node node, kb_net_part part)
{
    const kb_net *net = node.net;
    const kb_vertex *v = kb_vertex_of(node);
    const kb_plan *plan = net->inspection;
    const kb_net_stage *stage = kb_stage_of(plan, node.index);
    const bool has_gradients = stage && plan->has_gradients;
    const size_t size = kb_shape_size(v->shape), channels = v->shape.channels;
    const kb_parameter_block block =
        part == KB_WEIGHTS || part == KB_WEIGHT_GRADIENT ? v->weights : v->biases;
    if (part == KB_VALUES && stage)
        return (location){plan->reals, stage->values, plan->count, size};
    if (part == KB_GRADIENT && has_gradients && stage->has_gradient)
        return (location){plan->reals, stage->gradients, plan->count, size};
    if (part == KB_WEIGHTS || part == KB_BIASES)
        return (location){net->parameters, block.start, block.rows, block.cols};
    if ((part == KB_WEIGHT_GRADIENT || part == KB_BIAS_GRADIENT) && has_gradients)
        return (location){plan->reals, plan->gradient + block.start, block.rows, block.cols};
    if (part == KB_RUNNING_MEANS && v->layer.kind == KB_LAYER_BATCH_NORM)
        return (location){net->statistics, v->statistics, 1, channels};
    if (part == KB_RUNNING_VARIANCES && v->layer.kind == KB_LAYER_BATCH_NORM)
        return (location){net->statistics, v->statistics + channels, 1, channels};
    return (location){0};
}

kb_const_matrix kb_net_read(kb_net_node node, kb_net_part part)
{
    if (!kb_vertex_of(node) || kb_net_settle(node.net, NULL) != KB_OK)
        return kb_view(NULL, 0, 0);
    location at = locate(node, part);
    double **copies = kb_vertex_of(node)->copies;
    double *copy = at.rows ? kb_realloc(copies[part], at.rows * at.cols, sizeof *copy) : NULL;
    if (!copy)
        return kb_view(NULL, 0, 0);
    kb_net_widen(node.net, at.array, at.start, at.rows * at.cols, copies[part] = copy);
    return kb_view(copy, at.rows, at.cols);
}

kb_status kb_net_write(kb_net_node node, kb_net_part part, const double *numbers, kb_error *error)
{
    char *message = KB_MESSAGE_OF(error);
    KB_TRY(kb_check_node(node, message));
    KB_TRY(kb_net_settle(node.net, message));
    location at = locate(node, part);
    if (at.rows == 0 || (at.array != node.net->parameters && at.array != node.net->statistics))
        return kb_fail(message, KB_BAD_INPUT, "node %zu (%s) has no such part that can be set",
                       node.index, kb_layer_name(kb_net_layer_of(node)->kind));
    KB_TRY(kb_net_check_numbers(node.net, "the numbers", numbers, at.rows * at.cols, message));
    for (size_t i = 0; part == KB_RUNNING_VARIANCES && i < at.cols; i++)
        if (numbers[i] < 0)
            return kb_fail(message, KB_BAD_INPUT, "variance %zu is negative", i);
    kb_net_narrow(node.net, numbers, at.rows * at.cols, at.array, at.start);
    return KB_OK;
}
