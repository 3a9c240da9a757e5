#include <kobai/train.h>

#include <math.h>

static double loss_and_gradient(size_t n, const double *w, double *gradient, void *user)
{
    const kb_net_problem *problem = user;
    kb_net *net = problem->loss.net;
    double loss;
    if (n == kb_net_parameter_count(net) && kb_net_set_parameters(net, w, NULL) == KB_OK &&
        kb_net_gradient(problem->loss, &problem->batch, &loss, NULL) == KB_OK &&
        kb_net_get_gradient(net, gradient, NULL) == KB_OK)
        return loss;
    for (size_t j = 0; j < n; j++)
        gradient[j] = NAN;
    return NAN;
}

kb_objective kb_net_objective(kb_net_problem *problem)
{
    return (kb_objective){.n = problem->loss.net ? kb_net_parameter_count(problem->loss.net) : 0,
                          .value_and_gradient = loss_and_gradient,
                          .user = problem};
}
