/* The row `minimize`: the time until the gradient is a millionth of what it was at the start.
 * kobai runs its default method, and its time includes allocation and the check of curvature. */
#include "cases.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

double *descent_vector(size_t n)
{
    double *v = aligned_alloc(64, (n / 8 + 1) * 64);
    if (!v)
        abort();
    return memset(v, 0, n * sizeof *v);
}

double descent_gradient_norm(size_t n, const double *gradient)
{
    double squares = 0;
#pragma omp simd reduction(+ : squares)
    for (size_t i = 0; i < n; i++)
        squares += gradient[i] * gradient[i];
    return sqrt(squares);
}

static double gradient_norm_at(const descent_case *c, const double *x)
{
    double *g = descent_vector(c->n);
    c->family->evaluate(c->n, x, g, c->data);
    double norm = descent_gradient_norm(c->n, g);
    free(g);
    return norm;
}

static void *kobai_make(const descent_case *c)
{
    return descent_vector(c->n);
}

static const double *kobai_solve(const descent_case *c, void *x)
{
    kb_objective objective = {
        .n = c->n, .value_and_gradient = c->family->evaluate, .user = c->data};
    kb_minimize_options options = kb_minimize_defaults();
    options.gradient_tolerance = c->tolerance;
    memcpy(x, c->start, c->n * sizeof *c->start);
    return kb_minimize(&objective, x, &options, NULL) == KB_OK ? x : NULL;
}

static const descent_solver descent_kobai = {"kobai", kobai_make, kobai_solve, free};

typedef struct runner {
    const descent_case *c;
    const descent_solver *solver;
    void *workspace;
    const double *answer;
} runner;

static void run(void *state)
{
    runner *r = state;
    r->answer = r->solver->solve(r->c, r->workspace);
}

static bool correct(void *state)
{
    const runner *r = state;
    return r->answer && gradient_norm_at(r->c, r->answer) <= 1.000001 * r->c->tolerance;
}

static void race(bench *b, const char *name, const descent_case *c)
{
    const descent_solver *solvers[] = {&descent_kobai,    &descent_liblbfgs, &descent_nlopt,
                                       &descent_gsl_bfgs, &descent_gsl_cg,   &descent_ceres};
    enum {
        COUNT = sizeof solvers / sizeof(descent_solver *)
    };
    runner runners[COUNT];
    bench_entrant entrants[COUNT];
    for (size_t s = 0; s < COUNT; s++) {
        runners[s] = (runner){c, solvers[s], solvers[s]->make(c), NULL};
        entrants[s] = (bench_entrant){solvers[s]->name, run, correct, &runners[s]};
    }
    bench_case(b, name, entrants, COUNT);
    for (size_t s = 0; s < COUNT; s++)
        solvers[s]->release(runners[s].workspace);
}

static void draw_case(bench *b, const descent_family *family, size_t about)
{
    kb_random *random = bench_case_random(b);
    size_t n = about - kb_random_below(random, about / 3);
    n = (n + family->block - 1) / family->block * family->block;
    char name[64];
    snprintf(name, sizeof name, "%s, n = %zu (1e%.0f)", family->name, n, log10((double)about));
    if (bench_wants(b, name)) {
        descent_case c = {family, n, descent_vector(n), descent_vector(n), 0};
        for (size_t i = 0; i < n; i++) {
            c.start[i] = family->start[i % 4] + family->scatter * (kb_random_uniform(random) - 0.5);
            c.data[i] = kb_random_uniform(random);
        }
        c.tolerance = 1e-6 * gradient_norm_at(&c, c.start);
        race(b, name, &c);
        free(c.start);
        free(c.data);
    }
    kb_random_free(random);
}

int main(int argc, char **argv)
{
    static const size_t sizes[] = {2, 12, 100, 1000, 10000, 100000, 1000000};
    bench *b = bench_begin("minimize", 3, argc, argv);
    for (size_t s = 0; s < sizeof sizes / sizeof *sizes; s++)
        for (size_t f = 0; f < DESCENT_FAMILIES; f++)
            if (sizes[s] <= descent_families[f].largest)
                draw_case(b, &descent_families[f], sizes[s]);
    return bench_end(b);
}
