/* A perceptron learns AND from zero weights. */
#include <kobai/print_perceptron.h>

int main(void)
{
    const double inputs[] = {0, 0, 0, 1, 1, 0, 1, 1}, targets[] = {0, 0, 0, 1};
    double unit[3] = {0}; /* w1, w2, b */
    kb_perceptron_result result;
    kb_perceptron(kb_view(inputs, 4, 2), targets, unit, NULL, &result);
    kb_print_perceptron(stdout, kb_view(inputs, 4, 2), targets, NULL, unit, &result, NULL);
    kb_perceptron_result_free(&result);
    return result.status != KB_OK;
}
