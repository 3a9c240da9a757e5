/* The loss of softmax(ReLU(X W₁) W₂), its gradient by W₁, and a check by central differences. */
#include <kobai/print_train.h>

int main(void)
{
    kb_net *net = kb_net_new(KB_DOUBLE, 1);
    kb_net_node first = kb_net_linear(kb_net_input(net, kb_flat_shape(2)), 2);
    kb_net_node second = kb_net_linear(kb_net_relu(first), 2);
    kb_net_node loss = kb_net_cross_entropy(second, kb_net_input(net, kb_flat_shape(1)));
    kb_net_write(first, KB_WEIGHTS, (double[]){0.5, -0.3, 0.2, 0.4}, NULL);
    kb_net_write(second, KB_WEIGHTS, (double[]){0.3, -0.2, 0.1, 0.6}, NULL);
    kb_net_set_weight_decay(net, 0.1, NULL);

    const double X[] = {1, 2, -1, 1}, labels[] = {0, 1};
    kb_batch batch = {2, NULL, {kb_double_samples(X), kb_double_samples(labels)}};
    double L;
    if (kb_net_gradient(loss, &batch, &L, NULL) == KB_OK) {
        kb_print_net(stdout, loss, NULL);
        printf("loss %.7g\n", L);
        kb_print_matrix(stdout, kb_net_read(first, KB_WEIGHT_GRADIENT), NULL);
    }
    kb_status status = kb_net_check_gradient(loss, &batch, NULL, NULL);
    kb_net_free(net);
    return status != KB_OK;
}
