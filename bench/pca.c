/* The row `pca`: one fit, for all components or the first few. scikit-learn runs without its checks
 * of the input, and with every solver that has a chance. An answer counts if its variances are
 * right to 1e-6 of their size, or 1e-12 of the largest, and its first axis to 1e-5. */
#include "python_peer.h"

#include <kobai/pca.h>

#include <math.h>
#include <stdlib.h>

enum {
    ALL = 0,
    MOST_FACTORS = 100,
    MOST_SVD_WORK = 2000000000, /* beyond this, the SVD of tall data is hopeless */
    MOST_EIGH_COLUMNS = 2500,   /* and so is the covariance beyond these */
};

/* Rows are factors of size 1/j^decay in random directions, with noise and an offset. */
typedef struct family {
    size_t rows, cols, components;
    double decay, noise;
} family;

static const family families[] = {
    {150, 4, ALL, 1, 0.1},       {1800, 64, ALL, 1, 0.01},    {200000, 16, ALL, 1, 0.1},
    {1000000, 3, ALL, 1, 0.1},   {50000, 100, ALL, 1, 0.001}, {50000, 100, 5, 0.5, 0.1},
    {20000, 784, ALL, 1, 0.01},  {20000, 784, 20, 0.7, 0.01}, {3000, 600, 10, 0, 1},
    {4000, 1800, 10, 0.7, 0.02}, {40, 1000, ALL, 0.5, 0.1},   {400, 8000, ALL, 1, 0.01},
    {400, 8000, 10, 0.7, 0.02},  {1500, 6000, 4, 1, 0.01},
};

typedef struct analysis {
    kb_const_matrix X;
    kb_pca_options options;
    kb_pca *pca;
    const bench_python_peer *reference;
} analysis;

static void run_ours(void *state)
{
    analysis *a = state;
    kb_pca_free(a->pca);
    kb_pca_new(a->X, &a->options, &a->pca, NULL);
}

/* Ours is judged by an exact solver of scikit-learn's, and each of its solvers by ours. */
static bool agrees_with_ours(const double *answer, size_t count, void *state)
{
    const kb_pca *pca = ((analysis *)state)->pca;
    if (!pca || count != pca->count + pca->columns)
        return false;
    for (size_t k = 0; k < pca->count; k++)
        if (!(fabs(answer[k] - pca->variances[k]) <= 1e-6 * answer[k] + 1e-12 * answer[0]))
            return false;
    double cosine = 0;
    for (size_t j = 0; j < pca->columns; j++)
        cosine += answer[pca->count + j] * pca->axes.data[j];
    return fabs(fabs(cosine) - 1) <= 1e-10 / 2;
}

static bool ours_is_correct(void *state)
{
    bench_python_peer reference = *((analysis *)state)->reference;
    bench_python_seconds(&reference, 1);
    return bench_python_entrant("", &reference).correct(&reference);
}

static double *draw_normal(kb_random *random, size_t count, double deviation)
{
    double *x = malloc(count * sizeof *x);
    if (!x)
        abort();
    for (size_t i = 0; i < count; i++)
        x[i] = deviation * kb_random_normal(random);
    return x;
}

static double *draw_data(kb_random *random, const family *f, size_t n, size_t d)
{
    size_t m = d < MOST_FACTORS ? d : MOST_FACTORS;
    double *X = draw_normal(random, n * d, f->noise), *offset = draw_normal(random, d, 1);
    double *factors = draw_normal(random, n * m, 1);
    double *directions = draw_normal(random, m * d, 1 / sqrt((double)d));
    for (size_t k = 0; k < m * d; k++)
        directions[k] *= pow(floor((double)k / (double)d) + 1, -f->decay);
    for (size_t k = 0; k < n * d; k++)
        X[k] += offset[k % d];
    kb_multiply_add(1, kb_view(factors, n, m), KB_AS_IS, kb_view(directions, m, d), KB_AS_IS, 1,
                    kb_matrix_of(X, n, d), NULL);
    free(offset);
    free(factors);
    free(directions);
    return X;
}

static void race(bench *b, bench_python *python, const char *name, analysis *a)
{
    size_t n = a->X.rows, d = a->X.cols, count = 1;
    bool few = a->options.components != KB_ALL_COMPONENTS;
    const char *solvers[] = {"covariance_eigh", "arpack", "full", "randomized"};
    bool runs[] = {d <= MOST_EIGH_COLUMNS, few,
                   n * d * (n < d ? n : d) <= MOST_SVD_WORK || (n < d && !few), few};
    bench_python_peer peers[4];
    bench_entrant entrants[5] = {{"kobai", run_ours, ours_is_correct, a}};
    for (size_t k = 0; k < 4; k++)
        if (runs[k]) {
            peers[count - 1] = (bench_python_peer){python, solvers[k], agrees_with_ours, a};
            entrants[count] = bench_python_entrant(solvers[k], &peers[count - 1]);
            count++;
        }
    a->reference = &peers[0];
    bench_case(b, name, entrants, count);
}

static size_t vary(kb_random *random, size_t size)
{
    return (size_t)lround((double)size * (0.8 + 0.4 * kb_random_uniform(random)));
}

static void run_family(bench *b, bench_python *python, const family *f, kb_random *random)
{
    size_t n = vary(random, f->rows), d = vary(random, f->cols);
    size_t k = f->components == ALL ? (n < d ? n : d) : vary(random, f->components);
    char name[64];
    sprintf(name, "%s %s %zux%zu, %zu", n > d ? "tall" : "wide",
            f->components == ALL ? "all" : "few", n, d, k);
    if (!bench_wants(b, name))
        return;
    double *X = draw_data(random, f, n, d);
    bench_python_array(python, "X", X, 2, (size_t[]){n, d});
    bench_python_array(python, "components", &(double){(double)k}, 0, NULL);
    analysis a = {.X = kb_view(X, n, d), .options = kb_pca_defaults()};
    a.options.ddof = 1;
    if (f->components != ALL)
        a.options.components = k;
    race(b, python, name, &a);
    kb_pca_free(a.pca);
    free(X);
}

int main(int argc, char **argv)
{
    bench *b = bench_begin("pca", 2, argc, argv);
    bench_python *python = bench_python_start("pca", "pca.py");
    for (size_t i = 0; i < sizeof families / sizeof *families; i++) {
        kb_random *random = bench_case_random(b);
        run_family(b, python, &families[i], random);
        kb_random_free(random);
    }
    bench_python_stop(python);
    return bench_end(b);
}
