/* A small convolutional network, and the shapes of its layers. */
#include <kobai/print_train.h>

int main(void)
{
    kb_net *net = kb_net_new(KB_FLOAT, 1); /* precision, seed */
    kb_net_node x = kb_net_input(net, kb_image_shape(28, 28, 1));
    x = kb_net_max_pool(kb_net_relu(kb_net_conv(x, 30, 5, 1, 0)), 2);
    x = kb_net_affine(kb_net_relu(kb_net_affine(x, 100)), 10);
    kb_status status = kb_print_net(stdout, x, NULL);
    kb_net_free(net);
    return status != KB_OK;
}
