/* A Gaussian process through eight points, with two standard deviations, drawn in process.svg. */
#include <kobai/gaussian_process.h>
#include <kobai/plot.h>

int main(void)
{
    double x[] = {0, 1, 2, 3, 4, 5, 6, 7}, y[] = {0.1, 0.5, 1.1, 0.8, 0.7, -0.1, -0.4, -1.0};
    double at[100], mean[100] = {0}, low[100] = {0}, high[100];
    for (int k = 0; k < 100; k++)
        at[k] = 0.14 * k - 2;
    kb_gp_result fit;
    bool found = kb_gp_fit(kb_view(x, 8, 1), y, NULL, &fit) == KB_OK &&
                 kb_gp_predict(fit.process, kb_view(at, 100, 1), mean, low, NULL) == KB_OK;
    kb_gp_result_free(&fit);
    for (int k = 0; k < 100; k++) {
        high[k] = mean[k] + 2 * low[k];
        low[k] = mean[k] - 2 * low[k];
    }
    kb_plot_curve curves[] = {{"mean", at, mean, 100, false},
                              {"mean ± 2 sd", at, low, 100, false},
                              {"mean ± 2 sd", at, high, 100, false},
                              {"data", x, y, 8, true}};
    FILE *file = fopen("process.svg", "w");
    kb_status status = kb_plot_curves(file, &(kb_chart){curves, 4, "x", "y", false, false}, 1,
                                      &(kb_plot_options){.title = "A Gaussian process"}, NULL);
    return !file || fclose(file) != 0 || !found || status != KB_OK;
}
