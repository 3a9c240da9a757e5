/* A smooth curve through eight noisy points, with its uncertainty between them and beyond. */
#include <kobai/print_tune.h>

int main(void)
{
    double x[] = {0, 1, 2, 3, 4, 5, 6, 7}, at[] = {2.5, 8, 20};
    double y[] = {0.1, 0.5, 1.1, 0.8, 0.7, -0.1, -0.4, -1.0};
    kb_gp_result result;
    kb_status status = kb_gp_fit(kb_view(x, 8, 1), y, NULL, &result);
    kb_print_gp(stdout, &result, "y", kb_view(at, 3, 1), NULL);
    kb_gp_result_free(&result);
    return status != KB_OK;
}
