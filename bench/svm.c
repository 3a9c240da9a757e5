/* The row `svm`: training, against libsvm with its usual tolerance of 1e-3 and a cache of 1 GB.
 * Ours goes on to a relative duality gap of 1e-6. */
#include "harness.h"

#include <kobai/svm.h>

#include <libsvm/svm.h>
#include <math.h>
#include <stdlib.h>

typedef struct family {
    const char *name;
    size_t n, d, classes;
    double apart; /* the distance between blobs, in standard deviations */
    double C;
    double sharp;  /* γ times the sum of the variances; 0 for the linear kernel */
    double uneven; /* the last column's unit over the first's */
} family;

static const family families[] = {
    {"linear", 12, 2, 2, 3, 1, 0, 1},
    {"linear", 30, 2, 2, 3, 1, 0, 1},
    {"linear", 150, 4, 3, 4, 1, 0, 1},
    {"linear, uneven units", 180, 13, 3, 4, 1, 0, 100},
    {"linear", 1800, 64, 10, 8, 1, 0, 1},
    {"linear", 5000, 20, 2, 4, 1, 0, 1},
    {"linear", 2000, 300, 2, 6, 0.1, 0, 1},
    {"Gaussian", 30, 2, 2, 3, 1, 1, 1},
    {"Gaussian", 300, 2, 2, 3, 10, 1, 1},
    {"Gaussian", 1800, 64, 10, 8, 10, 1, 1},
    {"Gaussian", 5000, 2, 2, 3, 100, 4, 1},
    {"Gaussian", 8000, 20, 2, 4, 1, 1, 1},
    {"Gaussian, narrow", 5000, 10, 2, 3, 10, 5, 1},
    {"Gaussian", 2000, 400, 2, 6, 10, 1, 1},
};

enum {
    BLOBS = 3 /* in each class */
};

typedef struct contest {
    kb_svm_problem problem;
    kb_svm_options options;
    kb_svm_result result;
    struct svm_problem their_problem;
    struct svm_parameter their_options;
    struct svm_model *theirs;
} contest;

static void *allocate(size_t count, size_t size)
{
    void *block = calloc(count, size);
    if (!block)
        abort();
    return block;
}

static void run_ours(void *state)
{
    contest *c = state;
    kb_svm_result_free(&c->result);
    kb_svm(&c->problem, &c->options, &c->result);
}

static bool ours_is_solved(void *state)
{
    return ((contest *)state)->result.status == KB_OK;
}

static void run_libsvm(void *state)
{
    contest *c = state;
    svm_free_and_destroy_model(&c->theirs);
    c->theirs = svm_train(&c->their_problem, &c->their_options);
}

/* A case counts only if the two classify nearly every row of a sample alike. */
static bool libsvm_agrees(void *state)
{
    const contest *c = state;
    kb_const_matrix X = c->problem.X;
    size_t labels[300], differences = 0;
    X.rows = X.rows < 300 ? X.rows : 300;
    if (kb_svm_predict(&c->result, X, labels, NULL, NULL) != KB_OK)
        return false;
    for (size_t i = 0; i < X.rows; i++)
        differences += svm_predict(c->theirs, c->their_problem.x[i]) != (double)labels[i];
    return differences <= 1 + X.rows / 100;
}

static void say_nothing(const char *text)
{
    (void)text;
}

/* Returns the sum of the columns' variances, roughly. */
static double draw_rows(kb_random *random, family f, double *x, size_t *labels)
{
    size_t blobs = BLOBS * f.classes;
    double *centers = allocate(blobs * f.d, sizeof *centers), squares = 0;
    for (size_t e = 0; e < blobs * f.d; e++)
        centers[e] = f.apart / sqrt(2 * (double)f.d) * kb_random_normal(random);
    for (size_t i = 0; i < f.n; i++) {
        labels[i] = i % f.classes;
        const double *center = centers + (labels[i] * BLOBS + kb_random_below(random, BLOBS)) * f.d;
        for (size_t c = 0; c < f.d; c++, x++) {
            *x = (center[c] + kb_random_normal(random)) *
                 pow(f.uneven, (double)c / (double)(f.d - 1));
            squares += *x * *x;
        }
    }
    free(centers);
    return squares / (double)f.n;
}

static void race(bench *b, const char *name, family f, kb_random *random)
{
    double *x = allocate(f.n * f.d, sizeof *x), *y = allocate(f.n, sizeof *y);
    size_t *labels = allocate(f.n, sizeof *labels);
    struct svm_node *nodes = allocate(f.n * (f.d + 1), sizeof *nodes);
    struct svm_node **rows = allocate(f.n, sizeof(struct svm_node *));
    double gamma = f.sharp / draw_rows(random, f, x, labels);
    for (size_t i = 0; i < f.n; i++) {
        y[i] = (double)labels[i];
        rows[i] = nodes + i * (f.d + 1);
        for (size_t c = 0; c < f.d; c++)
            rows[i][c] = (struct svm_node){(int)c + 1, x[i * f.d + c]};
        rows[i][f.d].index = -1;
    }
    contest c = {.problem = {kb_view(x, f.n, f.d), labels, f.classes, NULL},
                 .options = kb_svm_defaults(),
                 .their_problem = {(int)f.n, y, rows},
                 .their_options = {.svm_type = C_SVC,
                                   .kernel_type = gamma > 0 ? RBF : LINEAR,
                                   .gamma = gamma,
                                   .cache_size = 1000,
                                   .eps = 1e-3,
                                   .C = f.C,
                                   .shrinking = 1}};
    c.options.kernel = gamma > 0 ? KB_SVM_GAUSSIAN : KB_SVM_LINEAR;
    c.options.gamma = gamma;
    c.options.C = f.C;
    bench_entrant entrants[] = {{"kobai", run_ours, ours_is_solved, &c},
                                {"libsvm", run_libsvm, libsvm_agrees, &c}};
    bench_case(b, name, entrants, 2);
    svm_free_and_destroy_model(&c.theirs);
    kb_svm_result_free(&c.result);
    free(x);
    free(y);
    free(labels);
    free(nodes);
    free(rows);
}

int main(int argc, char **argv)
{
    bench *b = bench_begin("svm", 1, argc, argv);
    svm_set_print_string_function(say_nothing);
    for (size_t i = 0; i < sizeof families / sizeof *families; i++) {
        kb_random *random = bench_case_random(b);
        family f = families[i];
        f.n = (size_t)((double)f.n * (0.8 + 0.4 * kb_random_uniform(random)));
        char name[80];
        snprintf(name, sizeof name, "%s %zux%zu, %zu classes", f.name, f.n, f.d, f.classes);
        if (bench_wants(b, name))
            race(b, name, f, random);
        kb_random_free(random);
    }
    return bench_end(b);
}
