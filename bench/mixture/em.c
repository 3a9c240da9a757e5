/* The row `em`: the same number of full-covariance EM iterations from the same start. Ours is the
 * whole call, with its checks and its final likelihood. Clusters lie apart, so that most
 * responsibilities are 0, or overlap, so that none is. */
#include "armadillo.h"
#include "python_peer.h"

#include <math.h>
#include <stdlib.h>

typedef struct shape {
    size_t rows, d, k, iterations;
    bool apart;
} shape;

static const shape shapes[] = {
    {300, 1, 2, 10, false},    {300, 2, 3, 10, true},    {300, 4, 3, 10, false},
    {1000, 8, 4, 10, false},   {1000, 32, 2, 5, false},  {5000, 3, 10, 10, true},
    {5000, 64, 4, 4, false},   {20000, 6, 6, 8, false},  {20000, 12, 16, 4, true},
    {20000, 32, 8, 3, true},   {20000, 64, 6, 3, true},  {200000, 2, 5, 5, false},
    {100000, 16, 8, 3, false}, {200000, 16, 8, 3, true}, {1000000, 1, 3, 4, false},
    {1000000, 4, 4, 3, true},
};

typedef struct em_case {
    shape shape;
    double *X, *numbers;
    kb_mixture start;
    kb_mixture_result ours;
    armadillo_em *armadillo;
} em_case;

/* AAᵀ for A = I + noise. */
static void draw_covariance(kb_random *random, size_t d, double noise, double *S)
{
    double *A = bench_zeros(d * d);
    for (size_t at = 0; at < d * d; at++)
        A[at] = (at % (d + 1) == 0) + noise * kb_random_normal(random);
    for (size_t at = 0; at < d * d; at++) {
        S[at] = 0.1 * (at % (d + 1) == 0);
        for (size_t j = 0; j < d; j++)
            S[at] += A[at / d * d + j] * A[at % d * d + j];
    }
    free(A);
}

/* The start has the true means, moved by two standard deviations, and round covariances. */
static void draw_case(kb_random *random, em_case *c)
{
    size_t d = c->shape.d, k = c->shape.k;
    double *weights = c->numbers = bench_zeros(k * (1 + d + d * d)), *means = weights + k;
    double *covariances = means + k * d, root = sqrt((double)d);
    for (size_t i = 0; i < k; i++) {
        weights[i] = 1 + kb_random_uniform(random);
        for (size_t j = 0; j < d; j++)
            means[i * d + j] = (c->shape.apart ? 6 : 2) / root * kb_random_normal(random);
        draw_covariance(random, d, c->shape.apart ? 0.4 / root : 0.4 / (double)d,
                        covariances + i * d * d);
    }
    c->start = (kb_mixture){k, d, weights, means, covariances};
    c->X = bench_zeros(c->shape.rows * d);
    if (kb_mixture_sample(&c->start, random, kb_matrix_of(c->X, c->shape.rows, d), NULL, NULL))
        abort();
    for (size_t i = 0; i < k; i++) {
        weights[i] = 1 / (double)k;
        for (size_t j = 0; j < d; j++)
            means[i * d + j] += (c->shape.apart ? 2 : 1) / root * kb_random_normal(random);
        for (size_t at = 0; at < d * d; at++)
            covariances[i * d * d + at] = at % (d + 1) == 0 ? 2 : 0;
    }
}

static void run_ours(void *state)
{
    em_case *c = state;
    kb_mixture_options options = kb_mixture_defaults();
    options.start = &c->start;
    options.em.max_iterations = c->shape.iterations;
    kb_mixture_result_free(&c->ours);
    kb_mixture_fit(kb_view(c->X, c->shape.rows, c->shape.d), c->shape.k, &options, &c->ours);
}

static bool ours_ran(void *state)
{
    const em_case *c = state;
    return kb_status_has_result(c->ours.status) && c->ours.iterations == c->shape.iterations;
}

static bool are_close(const double *a, const double *b, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!(fabs(a[i] - b[i]) <= 1e-8))
            return false;
    return true;
}

/* Each peer is held against our answer, so a wrong one of ours leaves the case without a time. */
static bool agrees(const em_case *c, kb_mixture peer)
{
    const kb_mixture *ours = &c->ours.mixture;
    size_t k = ours->k, d = ours->d;
    return k == peer.k && are_close(ours->weights, peer.weights, k) &&
           are_close(ours->means, peer.means, k * d) &&
           are_close(ours->covariances, peer.covariances, k * d * d);
}

static void run_armadillo(void *state)
{
    armadillo_em_run(((em_case *)state)->armadillo);
}

static bool armadillo_agrees(void *state)
{
    return agrees(state, armadillo_em_answer(((em_case *)state)->armadillo));
}

static bool python_agrees(const double *answer, size_t count, void *state)
{
    const em_case *c = state;
    size_t k = c->shape.k, d = c->shape.d;
    return count == k * (1 + d + d * d) &&
           agrees(c, (kb_mixture){k, d, answer, answer + k, answer + k + k * d});
}

static void race(bench *b, bench_python *python, const char *name, em_case *c)
{
    size_t k = c->shape.k, d = c->shape.d;
    run_ours(c); /* if it converges early, the peers stop there too */
    c->shape.iterations = c->ours.iterations;
    c->armadillo = armadillo_em_new(c->X, c->shape.rows, &c->start, c->shape.iterations);
    bench_python_array(python, "X", c->X, 2, (size_t[]){c->shape.rows, d});
    bench_python_array(python, "weights", c->start.weights, 1, &k);
    bench_python_array(python, "means", c->start.means, 2, (size_t[]){k, d});
    bench_python_array(python, "covariances", c->start.covariances, 3, (size_t[]){k, d, d});
    bench_python_array(python, "iterations", &(double){(double)c->shape.iterations}, 0, NULL);
    bench_python_peer peer = {python, "gaussian_mixture", python_agrees, c};
    bench_entrant entrants[] = {{"kobai", run_ours, ours_ran, c},
                                {"Armadillo", run_armadillo, armadillo_agrees, c},
                                bench_python_entrant("scikit-learn", &peer)};
    bench_case(b, name, entrants, 3);
    armadillo_em_free(c->armadillo);
    kb_mixture_result_free(&c->ours);
}

int main(int argc, char **argv)
{
    bench *b = bench_begin("em", 10, argc, argv);
    bench_python *python = bench_python_start("em", "em.py");
    for (const shape *s = shapes; s < shapes + sizeof shapes / sizeof *shapes; s++) {
        kb_random *random = bench_case_random(b);
        em_case c = {.shape = *s};
        c.shape.rows += kb_random_below(random, s->rows / 16);
        c.shape.d -= kb_random_below(random, s->d / 8 + 1);
        char name[64];
        snprintf(name, sizeof name, "d=%zu k=%zu n=%zu %s, %zu steps", c.shape.d, s->k,
                 c.shape.rows, s->apart ? "apart" : "overlap", s->iterations);
        if (bench_wants(b, name)) {
            draw_case(random, &c);
            race(b, python, name, &c);
        }
        free(c.X);
        free(c.numbers);
        kb_random_free(random);
    }
    bench_python_stop(python);
    return bench_end(b);
}
