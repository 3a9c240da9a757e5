/* The centre and the width of a Cauchy distribution, which one wild value does not upset. */
#include <kobai/print_likelihood.h>

#include <math.h>

static double log_likelihood(size_t n, const double *p, void *user)
{
    (void)n;
    double *x = user, sum = 0;
    for (int i = 0; i < 7; i++)
        sum += log(p[1] / (pow(p[1], 2) + pow(x[i] - p[0], 2)));
    return sum;
}

int main(void)
{
    double x[] = {4.1, 5.3, 4.8, 5.9, 5.1, 3.2, 40}, p[] = {5, 1};
    kb_objective model = {.n = 2, .value = log_likelihood, .user = x};
    kb_likelihood_result result;
    kb_status status = kb_maximum_likelihood(&model, p, NULL, &result);
    kb_print_likelihood(stdout, NULL, p, &result, NULL);
    kb_likelihood_result_free(&result);
    return status != KB_OK;
}
