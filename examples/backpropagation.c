/* The bill for apples and oranges, forward and backward through its computational graph. */
#include <kobai/print_perceptron.h>

int main(void)
{
    kb_scalar_graph *graph = kb_scalar_graph_new();
    kb_scalar a = kb_scalar_input(graph, "a", 100), m = kb_scalar_input(graph, "m", 2);
    kb_scalar o = kb_scalar_input(graph, "o", 150), n = kb_scalar_input(graph, "n", 3);
    kb_scalar tax = kb_scalar_input(graph, "tax", 1.1);
    kb_scalar apples = kb_scalar_mul(a, m), oranges = kb_scalar_mul(o, n);
    kb_scalar total = kb_scalar_mul(kb_scalar_add(apples, oranges), tax);
    kb_status status = kb_scalar_backward(total, NULL);
    kb_print_scalar_graph(stdout, graph, NULL);
    kb_scalar_graph_free(graph);
    return status != KB_OK;
}
