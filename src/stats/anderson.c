#include "stats/anderson.h"

#include "core/memory.h"
#include "core/vector.h"

#include <float.h>
#include <string.h>

/* A difference of steps that newer ones explain up to this share adds only their curvature. */
static const double independence = 1e-7;

/* A step, and after it its end. */
static double *slot(const kb_anderson *a, size_t age)
{
    return a->work + (a->count - 1 - age) % KB_ANDERSON_STEPS * 2 * a->n;
}

void kb_anderson_remember(kb_anderson *a, const double *from, const double *to)
{
    a->count++;
    double *step = slot(a, 0);
    for (size_t j = 0; j < a->n; j++)
        step[j] = to[j] - from[j];
    memcpy(step + a->n, to, a->n * sizeof *to);
}

const double *kb_anderson_latest(const kb_anderson *a)
{
    return slot(a, 0);
}

/* With f the latest step, it minimises |f + Σ γᵢ(fᵢ − f)| by Gram-Schmidt, and moves by Σ γᵢ(gᵢ −
 * g). */
void kb_anderson_move(const kb_anderson *a, double *move)
{
    size_t n = a->n, ages[KB_ANDERSON_STEPS], kept = 0;
    const double *f = slot(a, 0), *g = f + n;
    double R[KB_ANDERSON_STEPS][KB_ANDERSON_STEPS], gamma[KB_ANDERSON_STEPS];
    double *Q = a->work + 2 * n * KB_ANDERSON_STEPS, *rest = memcpy(move, f, n * sizeof *f);
    double noise = 16 * DBL_EPSILON * kb_norm(n, g);
    for (size_t age = 1; age < kb_min_size(a->count, KB_ANDERSON_STEPS); age++) {
        double *q = memcpy(Q + kept * n, slot(a, age), n * sizeof *q);
        kb_axpy(n, -1, f, q);
        double whole = kb_norm(n, q);
        for (size_t i = 0; i < kept; i++) {
            R[i][kept] = kb_dot(n, Q + i * n, q);
            kb_axpy(n, -R[i][kept], Q + i * n, q);
        }
        R[kept][kept] = kb_norm(n, q);
        if (R[kept][kept] <= independence * whole + noise)
            continue;
        kb_scale(n, 1 / R[kept][kept], q, q);
        gamma[kept] = -kb_dot(n, q, rest);
        kb_axpy(n, gamma[kept], q, rest);
        ages[kept++] = age;
    }
    memset(move, 0, n * sizeof *move);
    for (size_t i = kept; i-- > 0;) {
        for (size_t later = i + 1; later < kept; later++)
            gamma[i] -= R[i][later] * gamma[later];
        gamma[i] /= R[i][i];
        const double *end = slot(a, ages[i]) + n;
        for (size_t j = 0; j < n; j++)
            move[j] += gamma[i] * (end[j] - g[j]);
    }
}
