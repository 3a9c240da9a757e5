/* Two minimisers on Rosenbrock's function, drawn side by side in paths.svg. */
#include <kobai/plot_optim.h>

int main(void)
{
    kb_formula *f;
    if (kb_formula_new("100(y-x^2)^2+(1-x)^2", NULL, 0, &f, NULL) != KB_OK)
        return 1;
    kb_landscape landscape = {.objective = kb_formula_objective(f)};
    kb_steps *steps[] = {kb_steps_new(), kb_steps_new()};
    kb_plot_run runs[] = {{"Newton", steps[0], KB_OK}, {"BFGS", steps[1], KB_OK}};
    for (int k = 0; k < 2; k++) {
        kb_minimize_options options = kb_minimize_defaults();
        options.method = k ? KB_BFGS : KB_NEWTON;
        options.trace = kb_steps_trace(steps[k]);
        runs[k].status = kb_minimize(&landscape.objective, (double[]){-1.2, 1}, &options, NULL);
    }
    FILE *file = fopen("paths.svg", "w");
    kb_status status = kb_plot_minimize(file, &landscape, runs, 2, NULL, NULL);
    kb_steps_free(steps[0]);
    kb_steps_free(steps[1]);
    kb_formula_free(f);
    return !file || fclose(file) != 0 || status != KB_OK;
}
