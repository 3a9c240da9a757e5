/* How far the counts of a die's faces are from those of a fair one. */
#include <kobai/print_likelihood.h>

int main(void)
{
    double counts[] = {9, 12, 8, 11, 0, 20}, fair[] = {1, 1, 1, 1, 1, 1};
    kb_divergence_result result;
    kb_divergence(counts, fair, 6, NULL, &result);
    return kb_print_divergence(stdout, &result, false, NULL) != KB_OK;
}
