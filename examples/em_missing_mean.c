/* EM with your own steps: the mean of N(μ, 1) from five values, of which two are missing. */
#include <kobai/em.h>
#include <kobai/print.h>

/* A missing value is expected to be μ. The likelihood is that of 2, 4 and 9, up to a constant. */
static double expect(const double *mu, void *sum)
{
    *(double *)sum = 2 + 4 + 9 + 2 * *mu;
    return -((2 - *mu) * (2 - *mu) + (4 - *mu) * (4 - *mu) + (9 - *mu) * (9 - *mu)) / 2;
}

static void maximize(double *mu, void *sum)
{
    *mu = *(double *)sum / 5;
}

int main(void)
{
    double mu = 0, sum = 0;
    kb_steps *steps = kb_steps_new();
    kb_em_options options = kb_em_defaults();
    options.trace = kb_steps_trace(steps);
    kb_status status = kb_em(&(kb_em_problem){1, expect, maximize, &sum}, &mu, &options, NULL);
    kb_print_steps(stdout, steps, NULL);
    kb_steps_free(steps);
    return status != KB_OK;
}
