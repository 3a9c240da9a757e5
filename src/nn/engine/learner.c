/* A fused plan for a loss, and the state of an update rule. */
#include <kobai/learner.h>

#include "core/fail.h"
#include "core/memory.h"
#include "core/order.h"
#include "nn/engine/plan.h"
#include "optim/update_kernels.h"

#include <string.h>

struct kb_learner {
    kb_plan *plan;
    kb_rule rule;
    size_t steps, state_count;
    char *state;
    void *block;
};

kb_status kb_learner_new(kb_net_node loss, kb_rule rule, kb_learner **learner, kb_error *error)
{
    char *message = KB_MESSAGE_OF(error);
    kb_update_options unused;
    *learner = NULL;
    KB_TRY(kb_check_loss(loss, message));
    KB_TRY(kb_options_at_step(rule, 1, false, NULL, &unused, message));
    KB_TRY(kb_net_settle(loss.net, message));
    kb_learner *made = kb_alloc_zeroed(1, sizeof *made);
    if (!made)
        return kb_no_memory(message);
    made->rule = rule;
    made->state_count = kb_update_state_count(rule) * loss.net->parameter_count;
    size_t bytes =
        kb_max_size(made->state_count, loss.net->parameter_count) * kb_number_bytes(loss.net);
    made->block = KB_ALLOC_PARTS(KB_PART(made->state, bytes));
    kb_status status =
        made->block ? kb_plan_new(loss, KB_TO_LEARN, &made->plan, message) : kb_no_memory(message);
    if (status == KB_OK && !made->plan->stages[made->plan->stage_count - 1].has_gradient)
        status = kb_fail(message, KB_BAD_INPUT,
                         "the loss depends on no parameter that is free to change");
    if (status != KB_OK) {
        kb_learner_free(made);
        return status;
    }
    memset(made->state, 0, made->state_count * kb_number_bytes(loss.net));
    *learner = made;
    return KB_OK;
}

void kb_learner_free(kb_learner *learner)
{
    if (!learner)
        return;
    kb_plan_free(learner->plan);
    kb_free(learner->block);
    kb_free(learner);
}

kb_status kb_learner_step(kb_learner *learner, const kb_batch *batch,
                          const kb_update_options *options, double *value, kb_error *error)
{
    char *message = KB_MESSAGE_OF(error);
    if (!learner)
        return kb_fail(message, KB_BAD_INPUT, "the learner is NULL");
    kb_plan *plan = learner->plan;
    size_t k = learner->steps + 1;
    kb_update_options now;
    kb_job job;
    KB_TRY(kb_options_at_step(learner->rule, k, plan->net->precision == KB_FLOAT, options, &now,
                              message));
    KB_TRY(kb_start_job(plan, batch, true, &job, message));
    kb_seek_mean_gradient(&job);
    job.seed = kb_derived_seed(kb_derived_seed(job.seed, plan->stage_count), k);
    job.update = &now, job.rule = learner->rule, job.state = learner->state;
    job.statistics_rate = kb_larger(0.1, 1 / (double)k);
    kb_status status = kb_run_job(&job, message);
    if (value && kb_status_has_result(status))
        *value = job.value;
    learner->steps += status == KB_OK;
    return status;
}

kb_status kb_learner_values(const kb_learner *learner, kb_net_node node, double *values,
                            kb_error *error)
{
    const kb_plan *plan = learner->plan;
    const kb_net_stage *stage = node.net == plan->net ? kb_stage_of(plan, node.index) : NULL;
    if (!stage || plan->count == 0)
        return kb_fail(KB_MESSAGE_OF(error), KB_BAD_INPUT,
                       "the last step kept no values of that node");
    kb_net_widen(plan->net, plan->reals, stage->values, plan->count * kb_shape_size(stage->y),
                 values);
    return KB_OK;
}

size_t kb_learner_step_count(const kb_learner *learner)
{
    return learner->steps;
}

size_t kb_learner_state_count(const kb_learner *learner)
{
    return learner->state_count;
}

void kb_learner_get_state(const kb_learner *learner, double *state)
{
    kb_net_widen(learner->plan->net, learner->state, 0, learner->state_count, state);
}

kb_status kb_learner_set_state(kb_learner *learner, size_t step_count, const double *state,
                               kb_error *error)
{
    const kb_plan *plan = learner->plan;
    char *message = KB_MESSAGE_OF(error);
    KB_TRY(kb_net_check_numbers(plan->net, "the numbers of the state", state, learner->state_count,
                                message));
    bool has_squares = learner->rule != KB_RULE_SGD && learner->rule != KB_RULE_MOMENTUM;
    for (size_t i = 0; has_squares && i < plan->parameter_count; i++)
        if (state[i] < 0)
            return kb_fail(message, KB_BAD_INPUT,
                           "entry %zu of the state is negative, but is a sum of squares", i);
    kb_net_narrow(plan->net, state, learner->state_count, learner->state, 0);
    learner->steps = step_count;
    return KB_OK;
}
