/* Points from step records. */
#include "report/plot/figure.h"

static double entry_of(const kb_step *step, const char *name, size_t j)
{
    const kb_value *value = kb_step_find(step, name);
    bool has = value && value->type <= KB_FLAG && j < value->cols;
    return has ? kb_value_number(value, 0, j) : NAN;
}

bool kb_records_have(const kb_steps *steps, const char *name)
{
    return kb_steps_count(steps) > 0 && kb_step_find(kb_steps_at(steps, 0), name);
}

double *kb_recorded(kb_figure *figure, const kb_steps *steps, const char *name, size_t j)
{
    double *entries = KB_SCRATCH(figure, double, kb_steps_count(steps));
    for (size_t k = 0; entries && k < kb_steps_count(steps); k++)
        entries[k] = entry_of(kb_steps_at(steps, k), name, j);
    return entries;
}

kb_points kb_history(kb_figure *figure, const kb_steps *steps, const char *name)
{
    const double *values = kb_recorded(figure, steps, name, 0);
    double *numbers = KB_SCRATCH(figure, double, kb_steps_count(steps));
    size_t n = numbers ? kb_steps_count(steps) : 0;
    for (size_t k = 0; k < n; k++)
        numbers[k] = (double)kb_steps_at(steps, k)->index;
    return kb_points_of(numbers, values, n);
}

kb_points kb_recorded_path(kb_figure *figure, const kb_steps *steps)
{
    kb_xy *path = KB_SCRATCH(figure, kb_xy, kb_steps_count(steps));
    size_t n = 0;
    for (size_t k = 0; path && k < kb_steps_count(steps); k++) {
        const kb_step *step = kb_steps_at(steps, k);
        path[n] = (kb_xy){entry_of(step, "x", 0), entry_of(step, "x", 1)};
        n += !isnan(path[n].x) &&
             (n == 0 || path[n].x != path[n - 1].x || path[n].y != path[n - 1].y);
    }
    return path ? kb_pairs_of(path, n) : (kb_points){0};
}
