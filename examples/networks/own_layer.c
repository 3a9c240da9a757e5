/* A layer of one's own: y = x sigmoid(wx), with one weight w. The gradient check judges it. */
#include <kobai/backprop.h>

#include <math.h>
#include <stdio.h>

static void forward(const double *x, const double *w, double *y, void *user)
{
    (void)user;
    for (int j = 0; j < 3; j++)
        y[j] = x[j] / (1 + exp(-w[0] * x[j]));
}

static void backward(const double *x, const double *w, const double *y, const double *dy,
                     double *dx, double *dw, void *user)
{
    (void)user;
    for (int j = 0; j < 3; j++) {
        double s = 1 / (1 + exp(-w[0] * x[j]));
        dx[j] = dy[j] * (s + w[0] * y[j] * (1 - s));
        dw[0] += dy[j] * x[j] * y[j] * (1 - s);
    }
}

int main(void)
{
    const kb_own_layer swish = {"swish", kb_flat_shape(3), 1, forward, backward, NULL};
    kb_net *net = kb_net_new(KB_DOUBLE, 1);
    kb_net_node hidden = kb_net_own(kb_net_affine(kb_net_input(net, kb_flat_shape(2)), 3), &swish);
    kb_net_node loss =
        kb_net_cross_entropy(kb_net_affine(hidden, 2), kb_net_input(net, kb_flat_shape(1)));
    kb_net_write(hidden, KB_WEIGHTS, (double[]){1}, NULL);

    const double X[] = {1, 2, -1, 1}, labels[] = {0, 1};
    kb_batch batch = {2, NULL, {kb_double_samples(X), kb_double_samples(labels)}};
    kb_net_check check;
    kb_net_check_gradient(loss, &batch, NULL, &check);
    puts(check.message);
    kb_net_free(net);
    return check.status != KB_OK;
}
