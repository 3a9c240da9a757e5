/* A fit of a exp(bx) whose callback gives the values and the Jacobian for a block of rows. */
#include <kobai/fit.h>

#include <math.h>
#include <stdio.h>

static int evaluate(const double *p, const kb_fit_block *block, void *user)
{
    const double *x = (const double *)user + block->first;
    for (size_t i = 0; i < block->count; i++) {
        double e = exp(p[1] * x[i]);
        block->values[i] = p[0] * e;
        if (block->jacobian) {
            block->jacobian[i] = e;
            block->jacobian[block->stride + i] = p[0] * x[i] * e;
        }
    }
    return 0;
}

int main(void)
{
    double x[] = {0, 1, 2, 3, 4, 5}, y[] = {5.1, 3, 1.9, 1.1, 0.7, 0.4}, p[] = {1, 0};
    kb_fit_problem problem = {.rows = 6, .parameters = 2, .evaluate = evaluate, .user = x};
    problem.observed = y;
    problem.has_jacobian = problem.thread_safe = true;
    kb_status status = kb_fit(&problem, p, NULL, NULL);
    printf("a = %g, b = %g\n", p[0], p[1]);
    return status != KB_OK;
}
