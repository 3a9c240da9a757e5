#include "check/nonlinear.h"

#include <string.h>

kb_status kb_functions_init(kb_judge *judge, kb_functions *f)
{
    KB_JUDGE_ALLOC(judge, f->F, f->m);
    KB_JUDGE_ALLOC(judge, f->changes, f->m);
    KB_JUDGE_ALLOC(judge, f->moved_F, f->m);
    KB_JUDGE_ALLOC(judge, f->moves, f->m);
    KB_JUDGE_ALLOC(judge, f->moved, f->n);
    return KB_OK;
}

/* moves = the larger change of each function when variable j goes up or down by h. A side on which
 * it is undefined does not count. */
static void move_one(kb_functions *f, const double *x, size_t j, double h)
{
    memset(f->moves, 0, f->m * sizeof(double));
    memcpy(f->moved, x, f->n * sizeof(double));
    for (int side = -1; side <= 1 && h != 0; side += 2) {
        f->moved[j] = x[j] + side * h;
        f->evaluate(f->moved, f->moved_F, f->user);
        for (size_t i = 0; i < f->m; i++)
            f->moves[i] = fmax(f->moves[i], fabs(f->moved_F[i] - f->F[i]));
    }
}

void kb_find_changes(kb_functions *f, const double *x, const double *radii, double relative)
{
    f->evaluate(x, f->F, f->user);
    memset(f->changes, 0, f->m * sizeof(double));
    for (size_t j = 0; j < f->n; j++) {
        move_one(f, x, j, (radii ? radii[j] : 0) + relative * fabs(x[j]));
        for (size_t i = 0; i < f->m; i++)
            f->changes[i] += f->moves[i];
    }
}

/* Whether xⱼ is below the accuracy of the other variables, measured by what each does to the
 * functions. Both moves are magnified, so that their effects stand clear of rounding. */
static bool is_negligible(kb_functions *f, const double *x, size_t j)
{
    const double magnified = 1e6, rounding = 1e-12;
    kb_find_changes(f, x, NULL, magnified * KB_ITERATED_ACCURACY);
    move_one(f, x, j, magnified * fabs(x[j]));
    bool negligible = true, matters = false;
    for (size_t i = 0; i < f->m; i++) {
        negligible &= f->moves[i] <= f->changes[i] + rounding * fabs(f->F[i]);
        matters |= f->moves[i] > 0;
    }
    /* A move that changed nothing may have left the domain on both sides. */
    for (size_t i = 0; i < f->m && !matters; i++)
        negligible &= isfinite(f->moved_F[i]);
    return negligible;
}

kb_miss kb_witness_distance(kb_functions *f, const kb_box *box, const double *x)
{
    kb_miss worst = {0};
    for (size_t j = 0; j < box->count; j++) {
        double size = fabs(x[j] - box->centre[j]);
        double allowed = box->radius[j] + KB_ITERATED_ACCURACY * fabs(box->centre[j]);
        if (size <= allowed || box->centre[j] != 0 || !is_negligible(f, x, j))
            kb_keep_worst(&worst, j, size, allowed);
    }
    return worst;
}

kb_status kb_bounds_of(kb_judge *judge, const kb_box *box, kb_bounds given, kb_bounds *bounds)
{
    double *lower, *upper;
    KB_JUDGE_ALLOC(judge, lower, box->count);
    KB_JUDGE_ALLOC(judge, upper, box->count);
    for (size_t j = 0; j < box->count; j++) {
        double least = given.lower ? given.lower[j] : -INFINITY;
        double most = given.upper ? given.upper[j] : INFINITY;
        lower[j] = fmin(fmax(box->centre[j] - box->radius[j], least), most);
        upper[j] = fmin(fmax(box->centre[j] + box->radius[j], least), most);
    }
    *bounds = (kb_bounds){lower, upper};
    return KB_OK;
}

kb_miss kb_bounds_miss(const kb_box *box, kb_bounds given)
{
    kb_miss worst = {0};
    for (size_t j = 0; j < box->count; j++) {
        double x = box->centre[j];
        kb_keep_worst(
            &worst, j,
            fmax(given.lower ? given.lower[j] - x : 0, given.upper ? x - given.upper[j] : 0),
            box->radius[j] + KB_DIRECT_ACCURACY * fabs(x));
    }
    return worst;
}
