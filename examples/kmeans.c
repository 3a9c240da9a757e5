/* Lloyd's iteration on six points, from the first two of them, with its steps. */
#include <kobai/print_kmeans.h>

int main(void)
{
    double points[] = {1, 1, 2, 1, 4, 3, 5, 4, 1, 2, 6, 5}, centers[] = {1, 1, 2, 1};
    size_t labels[6];
    kb_steps *steps = kb_steps_new();
    kb_kmeans_options options = kb_kmeans_defaults();
    options.start = KB_KMEANS_GIVEN;
    options.trace = kb_steps_trace(steps);
    kb_status status =
        kb_kmeans(kb_view(points, 6, 2), kb_matrix_of(centers, 2, 2), labels, &options, NULL);
    kb_print_steps(stdout, steps, NULL);
    kb_steps_free(steps);
    return status != KB_OK;
}
