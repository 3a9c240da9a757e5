/* Thirty trials find a minimum of Branin's function, 0.397887. */
#include <kobai/print_tune.h>

#include <math.h>

static double branin(size_t n, const double *x, void *user)
{
    (void)n, (void)user;
    double pi = acos(-1), a = x[0] / pi, b = x[1] - 1.275 * a * a + 5 * a - 6;
    return b * b + 10 * (1 - 1 / (8 * pi)) * cos(x[0]) + 10;
}

int main(void)
{
    kb_tune_parameter ranges[] = {{.name = "x", .lower = -5, .upper = 10},
                                  {.name = "y", .lower = 0, .upper = 15}};
    kb_tune_problem problem = {2, ranges, branin, NULL};
    kb_tune_result result;
    kb_status status = kb_tune(&problem, NULL, NULL, &result);
    kb_print_tune(stdout, &problem, NULL, &result, NULL);
    kb_tune_result_free(&result);
    return status != KB_OK;
}
