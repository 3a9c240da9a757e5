/* Two Gaussians for nine values, and the probability that 4 came from each. */
#include <kobai/print_mixture.h>

int main(void)
{
    double x[] = {1, 1.5, 2, 2.5, 3, 5, 6, 6.5, 8}, new_x = 4, r[2];
    kb_mixture_outputs wanted = {.responsibilities = r};
    kb_mixture_result fit;
    kb_status status = kb_mixture_fit(kb_view(x, 9, 1), 2, NULL, &fit);
    if (status == KB_OK)
        status = kb_mixture_predict(&fit.mixture, kb_view(&new_x, 1, 1), wanted, NULL);
    if (status == KB_OK) {
        kb_print_mixture(stdout, kb_view(x, 9, 1), NULL, &fit, NULL, NULL);
        kb_print_vector(stdout, r, 2, NULL);
    }
    kb_mixture_result_free(&fit);
    return status != KB_OK;
}
