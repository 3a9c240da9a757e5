/* The row `kmeans`: Lloyd's iteration from the same centres until no row changes its cluster. */
#include "peer_armadillo.h"
#include "python_peer.h"

#include <kobai/kmeans.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Beyond so many multiplications in an iteration, Armadillo takes ten seconds and more a run. */
static const double most_work_for_armadillo = 2e8;

typedef enum kind {
    OVERLAPPING, /* k Gaussians, from random rows */
    APART,       /* the same far apart, and a start in each, which leaves the bounds no time */
    UNIFORM,     /* no clusters at all */
    IMAGE_LIKE,  /* overlapping in 16 dimensions, turned into d, with noise */
} kind;

typedef struct family {
    kind kind;
    size_t n, d, k;
} family;

static const family families[] = {
    {OVERLAPPING, 150, 4, 3},      {OVERLAPPING, 1000, 2, 5},    {APART, 500, 13, 3},
    {IMAGE_LIKE, 1800, 64, 10},    {OVERLAPPING, 5000, 8, 20},   {UNIFORM, 20000, 2, 100},
    {OVERLAPPING, 100000, 1, 4},   {UNIFORM, 50000, 3, 16},      {OVERLAPPING, 200000, 16, 8},
    {APART, 200000, 16, 8},        {OVERLAPPING, 1000000, 2, 4}, {UNIFORM, 10000, 50, 10},
    {OVERLAPPING, 20000, 32, 100}, {APART, 20000, 128, 30},      {IMAGE_LIKE, 10000, 128, 400},
    {IMAGE_LIKE, 8000, 784, 10},   {IMAGE_LIKE, 300, 3000, 4},
};

typedef struct problem {
    kb_matrix X, start, ours, theirs;
    size_t *labels;
    kb_kmeans_result result;
} problem;

static kb_matrix new_matrix(size_t rows, size_t cols)
{
    double *data = calloc(rows * cols, sizeof *data);
    if (!data)
        abort();
    return kb_matrix_of(data, rows, cols);
}

static kb_matrix draw_normal(kb_random *random, size_t rows, size_t cols, double deviation)
{
    kb_matrix A = new_matrix(rows, cols);
    for (size_t e = 0; e < rows * cols; e++)
        A.data[e] = deviation * kb_random_normal(random);
    return A;
}

/* The first k rows are the start. */
static kb_matrix draw_rows(kb_random *random, family f)
{
    size_t d = f.kind == IMAGE_LIKE ? 16 : f.d;
    kb_matrix X = draw_normal(random, f.n, d, 1);
    kb_matrix means = draw_normal(random, f.k, d, f.kind == APART ? 5 : 4 / sqrt((double)d));
    for (size_t i = 0; i < f.n; i++) {
        size_t j = f.kind == APART && i < f.k ? i : kb_random_below(random, f.k);
        for (size_t c = 0; c < d; c++)
            KB_AT(X, i, c) =
                f.kind == UNIFORM ? kb_random_uniform(random) : KB_AT(X, i, c) + KB_AT(means, j, c);
    }
    free(means.data);
    if (f.kind != IMAGE_LIKE)
        return X;
    kb_matrix image = draw_normal(random, f.n, f.d, 0.5), turn = draw_normal(random, d, f.d, 0.25);
    for (size_t i = 0; i < f.n; i++)
        for (size_t l = 0; l < d; l++)
            for (size_t c = 0; c < f.d; c++)
                KB_AT(image, i, c) += KB_AT(X, i, l) * KB_AT(turn, l, c);
    free(turn.data);
    free(X.data);
    return image;
}

static void reset(const problem *p, kb_matrix centers)
{
    memcpy(centers.data, p->start.data, centers.rows * centers.cols * sizeof(double));
}

static void run_ours(void *state)
{
    problem *p = state;
    kb_kmeans_options options = kb_kmeans_defaults();
    options.start = KB_KMEANS_GIVEN;
    reset(p, p->ours);
    kb_kmeans(kb_const(p->X), p->ours, p->labels, &options, &p->result);
}

static bool ours_converged(void *state)
{
    return ((problem *)state)->result.status == KB_OK;
}

/* A case counts only if a peer ends at our centres. */
static bool agrees_with_ours(const double *centers, size_t count, void *state)
{
    const problem *p = state;
    bool agrees = count == p->ours.rows * p->ours.cols;
    for (size_t e = 0; agrees && e < count; e++)
        agrees = fabs(centers[e] - p->ours.data[e]) <= 1e-9;
    return agrees;
}

static void run_armadillo(void *state)
{
    problem *p = state;
    reset(p, p->theirs);
    armadillo_kmeans(p->X, p->theirs);
}

static bool armadillo_agrees(void *state)
{
    kb_matrix centers = ((problem *)state)->theirs;
    return agrees_with_ours(centers.data, centers.rows * centers.cols, state);
}

static void race(bench *b, bench_python *python, const char *name, family f, kb_random *random)
{
    problem p = {.labels = calloc(f.n, sizeof(size_t)),
                 .X = draw_rows(random, f),
                 .ours = new_matrix(f.k, f.d),
                 .theirs = new_matrix(f.k, f.d)};
    p.start = kb_block(p.X, 0, 0, f.k, f.d);
    bench_python_array(python, "X", p.X.data, 2, (size_t[]){f.n, f.d});
    bench_python_array(python, "start", p.start.data, 2, (size_t[]){f.k, f.d});
    bench_python_peer peers[] = {{python, "lloyd", agrees_with_ours, &p},
                                 {python, "elkan", agrees_with_ours, &p}};
    bench_entrant entrants[] = {{"kobai", run_ours, ours_converged, &p},
                                bench_python_entrant("scikit-learn, Lloyd", &peers[0]),
                                bench_python_entrant("scikit-learn, Elkan", &peers[1]),
                                {"Armadillo", run_armadillo, armadillo_agrees, &p}};
    bench_case(b, name, entrants, (double)(f.n * f.d * f.k) > most_work_for_armadillo ? 3 : 4);
    free(p.X.data);
    free(p.ours.data);
    free(p.theirs.data);
    free(p.labels);
}

static size_t near(kb_random *random, size_t typical)
{
    long size = lround((double)typical * (0.8 + 0.4 * kb_random_uniform(random)));
    return size > 0 ? (size_t)size : 1;
}

int main(int argc, char **argv)
{
    static const char *const kinds[] = {"overlapping", "apart", "uniform", "image-like"};
    bench *b = bench_begin("kmeans", 3, argc, argv);
    bench_python *python = bench_python_start("kmeans", "kmeans.py");
    for (size_t i = 0; i < sizeof families / sizeof *families; i++) {
        kb_random *random = bench_case_random(b);
        family f = families[i];
        f.n = near(random, f.n);
        f.d = near(random, f.d);
        f.k = near(random, f.k);
        char name[80];
        snprintf(name, sizeof name, "%s %zux%zu k=%zu", kinds[f.kind], f.n, f.d, f.k);
        if (bench_wants(b, name))
            race(b, python, name, f, random);
        kb_random_free(random);
    }
    bench_python_stop(python);
    return bench_end(b);
}
