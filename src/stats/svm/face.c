/* Newton's method on the variables of a subproblem that are at no bound. A step that meets a bound
 * stops there, and that variable leaves the Cholesky factor.
 *
 * The matrix is H = K + ρ11ᵀ + εI. The second term changes nothing while Σx is kept. The third is
 * just above the rounding of K: where K is singular, it turns the step into a long one along the
 * null space, which ends at a bound. */
#include "stats/svm/dual.h"

#include "core/order.h"
#include "core/vector.h"
#include "linalg/dense.h"

#include <float.h>
#include <math.h>
#include <string.h>

static double step_cost(size_t free)
{
    return (double)(free * free) / 2 + 100 * (double)free;
}

double kb_face_cost(size_t free, size_t all)
{
    double f = (double)free;
    return f * f * f / 60 + f * f + f * (double)all / 4 + step_cost(free);
}

static bool factorize(const kb_subproblem *p, const size_t *members, kb_matrix R)
{
    size_t f = R.rows;
    double rho = 0;
    for (size_t a = 0; a < f; a++)
        rho += p->diagonal[members[a]] / (double)f;
    for (size_t boost = 1; boost <= 10000; boost *= 100) {
        double epsilon = (double)(boost * (f + 8)) * DBL_EPSILON;
        for (size_t a = 0; a < f; a++) {
            for (size_t c = a; c < f; c++)
                KB_AT(R, a, c) = KB_AT(p->K, members[a], members[c]) + rho;
            KB_AT(R, a, a) *= 1 + epsilon;
        }
        if (kb_cholesky_in_place(R) == f)
            return true;
    }
    return false;
}

/* The d with Σd = 0 for which Hd differs from the gradient by a constant. */
static void find_direction(const kb_face *face, kb_matrix R)
{
    size_t f = R.rows;
    double *d = face->direction, *ones = face->ones, level = face->gradient[0], sum = 0;
    for (size_t a = 0; a < f; a++) {
        d[a] = face->gradient[a] -= level;
        ones[a] = 1;
    }
    kb_solve_upper_transposed(kb_const(R), d);
    kb_solve_upper_transposed(kb_const(R), ones);
    kb_axpy(f, -kb_dot(f, d, ones) / kb_dot(f, ones, ones), ones, d);
    kb_solve_upper(kb_const(R), d);
    for (size_t a = 0; a < f; a++)
        sum += d[a];
    for (size_t a = 0; a < f; a++)
        d[a] -= sum / (double)f;
}

/* Moves along the direction as far as the bounds allow. Returns the member that met one, or f. */
static size_t advance(const kb_subproblem *p, const kb_face *face, size_t f)
{
    const double *d = face->direction;
    size_t blocked = f;
    double t = 1;
    for (size_t a = 0; a < f; a++) {
        size_t i = face->members[a];
        double room = fabs((d[a] > 0 ? p->upper[i] : p->lower[i]) - p->x[i]);
        if (t * fabs(d[a]) > room) {
            t = room / fabs(d[a]);
            blocked = a;
        }
    }
    for (size_t a = 0; a < f; a++) {
        size_t i = face->members[a];
        double x = a == blocked ? copysign(INFINITY, d[a]) : p->x[i] + t * d[a];
        p->x[i] = kb_larger(p->lower[i], kb_smaller(x, p->upper[i]));
        kb_mark_bounds(p, i);
        face->gradient[a] *= 1 - t; /* but for a constant */
    }
    return blocked;
}

/* Deletes a column of R, and rotates the rows below it back into a triangle. */
static void remove_member(const kb_face *face, kb_matrix *R, size_t gone)
{
    size_t f = R->rows - 1;
    memmove(face->members + gone, face->members + gone + 1, (f - gone) * sizeof(size_t));
    memmove(face->gradient + gone, face->gradient + gone + 1, (f - gone) * sizeof(double));
    for (size_t a = 0; a <= f; a++) {
        size_t from = a > gone ? a : gone + 1;
        memmove(&KB_AT(*R, a, from - 1), &KB_AT(*R, a, from), (f + 1 - from) * sizeof(double));
    }
    for (size_t a = gone; a < f; a++) {
        double *upper = &KB_AT(*R, a, a), *lower = &KB_AT(*R, a + 1, a);
        double length = sqrt(*upper * *upper + *lower * *lower);
        KB_SVM_KERNEL(rotate)(f - a, *upper / length, *lower / length, upper, lower);
    }
    R->rows = R->cols = f;
}

double kb_maximize_on_face(const kb_subproblem *p, const kb_face *face)
{
    size_t q = p->K.rows, f = 0;
    for (size_t i = 0; i < q; i++)
        if (p->no_rise[i] + p->no_fall[i] == 0) {
            face->gradient[f] = p->g[i];
            face->members[f++] = i;
        }
    double cost = kb_face_cost(f, q);
    kb_matrix R = kb_matrix_of(face->R, f, f);
    if (f < 2 || !factorize(p, face->members, R))
        return cost;
    memcpy(face->start, p->x, q * sizeof(double));
    while (R.rows >= 2) {
        find_direction(face, R);
        if (kb_first_not_finite(R.rows, face->direction) < R.rows)
            break;
        size_t blocked = advance(p, face, R.rows);
        if (blocked == R.rows)
            break;
        remove_member(face, &R, blocked);
        cost += step_cost(R.rows);
    }
    for (size_t i = 0; i < q; i++)
        if (p->x[i] != face->start[i])
            kb_axpy(q, face->start[i] - p->x[i], &KB_AT(p->K, i, 0), p->g);
    return cost;
}
