/* One sample through an affine layer and a ReLU, as on paper. */
#include <kobai/print_net_pass.h>

int main(void)
{
    kb_net *net = kb_net_new(KB_DOUBLE, 1);
    kb_net_node y = kb_net_relu(kb_net_affine(kb_net_input(net, kb_flat_shape(2)), 2));
    double X[] = {1, 2}, W[] = {1, -1, 2, -3}, b[] = {0, 1};
    kb_const_matrix numbers[] = {kb_view(X, 1, 2), kb_view(W, 2, 2), kb_view(b, 1, 2)};
    kb_net_pass_result result;
    if (kb_net_pass(y, numbers, 3, NULL, &result) == KB_OK)
        kb_print_net_pass(stdout, y, &result, NULL);
    kb_net_free(net);
    return result.status != KB_OK;
}
