/* A general minimiser trains a small network on XOR. */
#include <kobai/train.h>

#include <math.h>
#include <stdio.h>

int main(void)
{
    const double inputs[] = {0, 0, 0, 1, 1, 0, 1, 1}, targets[] = {0, 1, 1, 0};
    kb_net *net = kb_net_new(KB_DOUBLE, 1);
    kb_net_node x = kb_net_input(net, kb_flat_shape(2));
    kb_net_node y = kb_net_affine(kb_net_tanh(kb_net_affine(x, 3)), 1);
    kb_net_problem problem = {kb_net_squared_error(y, kb_net_input(net, kb_flat_shape(1))),
                              {4, NULL, {kb_double_samples(inputs), kb_double_samples(targets)}}};
    kb_objective objective = kb_net_objective(&problem);

    double w[13], outputs[4] = {0};
    kb_net_get_parameters(net, w, NULL);
    kb_status status = kb_minimize(&objective, w, NULL, NULL);
    kb_net_set_parameters(net, w, NULL);
    kb_net_predict(y, &problem.batch, outputs, NULL);
    for (int k = 0; k < 4; k++)
        printf("%g xor %g = %.6f\n", inputs[2 * k], inputs[2 * k + 1], fabs(outputs[k]));
    kb_net_free(net);
    return status != KB_OK;
}
