#include "support/test.h"

#include <kobai/pca_file.h>
#include <kobai/print_pca.h>
#include <kobai/safetensors.h>

static kb_pca *analyse(kb_const_matrix X, kb_pca_options options)
{
    kb_pca *pca;
    kb_error error;
    ck_assert_msg(kb_pca_new(X, &options, &pca, &error) == KB_OK, "%s", error.message);
    return pca;
}

static kb_pca_options with_ddof(size_t ddof)
{
    kb_pca_options options = kb_pca_defaults();
    options.ddof = ddof;
    return options;
}

TEST(a_tied_axis_has_one_sign_in_every_order_of_the_rows)
{
    const double y[] = {5, 3, 4, 1, 2};
    for (int code = 0; code < 120; code++) {
        double X[10];
        int left[] = {0, 1, 2, 3, 4};
        for (int i = 0, rest = code; i < 5; rest /= 5 - i++) {
            int *pick = &left[rest % (5 - i)];
            X[2 * i] = *pick + 1, X[2 * i + 1] = y[*pick];
            *pick = left[4 - i];
        }
        kb_pca *pca = analyse(kb_view(X, 5, 2), with_ddof(1));
        expect_answer(pca->variances[0], 4.5);
        expect_answer(pca->variances[1], 0.5);
        expect_answer(pca->axes.data[0], M_SQRT1_2);
        expect_answer(pca->axes.data[1], -M_SQRT1_2);
        kb_pca_free(pca);
    }
}

TEST(timestamps_keep_their_digits)
{
    double X[40];
    for (int i = 0; i < 20; i++)
        X[2 * i] = 1.7e9 + i, X[2 * i + 1] = 1.7e9 + 2 * i + (i % 2 ? -1 : 1);
    kb_pca *pca = analyse(kb_view(X, 20, 2), with_ddof(1));
    expect_within(KB_AT(pca->covariance, 0, 1), 1320.0 / 19, 1e-14, 0);
    expect_within(pca->variances[0], 173.7369059591, 1e-11, 0);
    expect_within(pca->variances[1], 0.2104624619, 1e-9, 0);
    expect_within(pca->axes.data[0], 0.4477560832, 1e-9, 0);
    kb_pca_free(pca);
}

/* Entry i of the k-th unit cosine of length n. They are orthogonal, and sum to 0 for k > 0. */
static double cosine(size_t n, size_t k, size_t i)
{
    return sqrt((k ? 2.0 : 1.0) / (double)n) *
           cos(M_PI * (double)(k * (2 * i + 1) % (4 * n)) / (double)(2 * n));
}

/* Data whose k-th component has the deviation ratio^k, for k below `rank`, and cosine k as its
 * axis. */
typedef struct planted {
    size_t rows, cols, rank, components;
    double ratio;
    kb_pca_method method;
} planted;

static double *plant(planted p, double unit)
{
    double *X = malloc(p.rows * p.cols * sizeof *X), *U = malloc(p.rows * p.rank * sizeof *U);
    double *V = malloc(p.rank * p.cols * sizeof *V);
    for (size_t k = 0; k < p.rank; k++) {
        double size = unit * sqrt((double)p.rows) * pow(p.ratio, (double)k);
        for (size_t i = 0; i < p.rows; i++)
            U[i * p.rank + k] = size * cosine(p.rows, k + 1, i);
        for (size_t j = 0; j < p.cols; j++)
            V[k * p.cols + j] = cosine(p.cols, k, j);
    }
    kb_multiply(kb_view(U, p.rows, p.rank), kb_view(V, p.rank, p.cols),
                kb_matrix_of(X, p.rows, p.cols), NULL);
    for (size_t i = 0; i < p.rows * p.cols; i++)
        X[i] += unit / 8;
    free(U);
    free(V);
    return X;
}

static const planted plants[] = {
    {2, 1, 1, KB_ALL_COMPONENTS, 1, KB_PCA_COVARIANCE},
    {3, 7, 2, KB_ALL_COMPONENTS, 0.5, KB_PCA_COVARIANCE},
    {301, 9, 9, KB_ALL_COMPONENTS, 0.1, KB_PCA_COVARIANCE}, /* variances down to 1e-16 */
    {20001, 27, 20, KB_ALL_COMPONENTS, 0.5, KB_PCA_COVARIANCE},
    {300, 256, 70, 90, 0.85, KB_PCA_COVARIANCE},
    {900, 330, 60, 5, 0.8, KB_PCA_COVARIANCE},  /* a few eigenpairs of it */
    {5000, 430, 60, 5, 0.8, KB_PCA_COVARIANCE}, /* by Lanczos's method */
    {37, 101, 36, KB_ALL_COMPONENTS, 0.9, KB_PCA_GRAM},
    {60, 61, 17, KB_ALL_COMPONENTS, 0.3, KB_PCA_GRAM},
    {330, 900, 60, 3, 0.7, KB_PCA_GRAM},
    {900, 1000, 40, 4, 0.7, KB_PCA_LANCZOS},
    {900, 1000, 2, 4, 0.7, KB_PCA_GRAM}, /* more components than the rank */
};

TEST_EACH(planted_components_are_found, KB_LENGTH(plants))
{
    planted p = plants[_i];
    double unit = _i % 3 == 0 ? 1 : _i % 3 == 1 ? 1e12 : 1e-12, *X = plant(p, unit);
    kb_pca_options options = kb_pca_defaults();
    options.components = p.components;
    kb_pca *pca = analyse(kb_view(X, p.rows, p.cols), options);
    ck_assert_int_eq(pca->method, p.method);
    ck_assert_uint_eq(pca->count, kb_min_size(p.components, kb_min_size(p.rows, p.cols)));
    ck_assert_uint_eq(pca->rank, kb_min_size(p.rank, pca->count));
    for (size_t k = 0; k < pca->rank; k++) {
        double deviation = pow(p.ratio, (double)k);
        expect_within(sqrt(pca->variances[k]) / unit, deviation, 1e-9, 1e-15);
        for (size_t j = 0; j < p.cols; j++)
            expect_within(KB_AT(pca->axes, k, j), cosine(p.cols, k, j), 0,
                          1e-9 + 1e-14 / deviation);
    }
    free(X);
    kb_pca_free(pca);
}

TEST(a_repeated_variance_is_found_as_often_as_it_occurs)
{
    double *X = plant((planted){.rows = 900, .cols = 1000, .rank = 9, .ratio = 1}, 1);
    kb_pca_options options = kb_pca_defaults();
    options.components = 6;
    kb_pca *pca = analyse(kb_view(X, 900, 1000), options);
    ck_assert_int_eq(pca->method, KB_PCA_LANCZOS);
    expect_within(pca->variances[5], 1, 1e-12, 0);
    expect_within(pca->shares[0], 1.0 / 9, 1e-12, 0);
    free(X);
    kb_pca_free(pca);
}

/* The error of k components is N times the variance of the others. */
TEST_EACH(reconstruction_loses_the_variance_that_is_left_out, 2)
{
    planted p = {_i ? 40 : 5003, _i ? 90 : 11, 8, .ratio = 0.5};
    size_t n = p.rows, d = p.cols;
    double *X = plant(p, 1), *scores = malloc(n * 3 * sizeof *X), *back = malloc(n * d * sizeof *X);
    kb_pca_options options = kb_pca_defaults();
    options.share = 0.98; /* 1 − 1/4^k reaches it at 3 */
    kb_pca *pca = analyse(kb_view(X, n, d), options);
    ck_assert_uint_eq(pca->count, 3);
    expect_status(kb_pca_scores(pca, kb_view(X, n, d), kb_matrix_of(scores, n, 3), NULL), KB_OK);
    expect_status(kb_pca_reconstruct(pca, kb_view(scores, n, 3), kb_matrix_of(back, n, d), NULL),
                  KB_OK);
    double squares = 0;
    for (size_t i = 0; i < n * d; i++)
        squares += (X[i] - back[i]) * (X[i] - back[i]);
    expect_within(squares / (double)n, (pow(4, -3) - pow(4, -8)) * 4 / 3, 1e-12, 0);
    free(X), free(scores), free(back);
    kb_pca_free(pca);
}

enum {
    ROWS = 200,
    COLS = 5
};

/* Correlated columns in units from 1e-12 to 1e12. With `dependent`, the last is made of two others.
 */
static void draw_graded(double X[ROWS][COLS], bool dependent)
{
    const double units[] = {1, 1e12, 1e-12, 1e-6, 1e5};
    kb_random *random = kb_random_new(3);
    for (size_t i = 0; i < ROWS; i++) {
        double common = kb_random_normal(random), x[COLS];
        for (size_t j = 0; j < COLS; j++)
            x[j] = 5 + common + kb_random_normal(random);
        for (size_t j = 0; j < COLS; j++)
            X[i][j] = units[j] * (dependent && j == 4 ? x[0] - 2 * x[3] : x[j]);
    }
    kb_random_free(random);
}

TEST_EACH(whitening_holds_in_any_units, 8)
{
    bool dependent = _i & 1;
    static double X[ROWS][COLS], Z[ROWS * COLS], back[ROWS][COLS];
    draw_graded(X, dependent);
    kb_whitening_options options = kb_whitening_defaults();
    options.kind = _i & 2 ? KB_WHITEN_PCA : KB_WHITEN_ZCA;
    options.pca.standardize = _i & 4;
    kb_whitening *w;
    kb_error error;
    ck_assert_msg(kb_whitening_new(kb_view(*X, ROWS, COLS), &options, &w, &error) == KB_OK, "%s",
                  error.message);
    ck_assert_uint_eq(w->rank, COLS - dependent);
    size_t m = w->outputs;
    expect_status(kb_whiten(w, kb_view(*X, ROWS, COLS), kb_matrix_of(Z, ROWS, m), NULL), KB_OK);
    double S[COLS * COLS], square[COLS * COLS], trace = 0; /* S is a projection of the right rank */
    kb_multiply_add(1.0 / ROWS, kb_view(Z, ROWS, m), KB_TRANSPOSED, kb_view(Z, ROWS, m), KB_AS_IS,
                    0, kb_matrix_of(S, m, m), NULL);
    kb_multiply(kb_view(S, m, m), kb_view(S, m, m), kb_matrix_of(square, m, m), NULL);
    for (size_t k = 0; k < m * m; k++) {
        expect_within(square[k], S[k], 0, 1e-9);
        trace += k % (m + 1) ? 0 : S[k];
    }
    expect_within(trace, (double)w->rank, 1e-9, 0);
    expect_status(kb_unwhiten(w, kb_view(Z, ROWS, m), kb_matrix_of(*back, ROWS, COLS), NULL),
                  KB_OK);
    double W[COLS * COLS], M[COLS * COLS];
    kb_whitening_matrix(w, kb_matrix_of(W, m, COLS), NULL);
    kb_whitening_inverse(w, kb_matrix_of(M, COLS, m), NULL);
    double z = 0;
    for (size_t j = 0; j < COLS; j++) {
        double x = w->pca->mean[j];
        for (size_t k = 0; k < m; k++)
            x += M[j * m + k] * Z[k];
        expect_within(x, X[0][j], 1e-8, 0);
        expect_within(back[ROWS - 1][j], X[ROWS - 1][j], 1e-8, 0);
        z += W[j] * (X[0][j] - w->pca->mean[j]);
    }
    expect_within(z, Z[0], 1e-9, 0);
    kb_whitening_free(w);
}

TEST_EACH(rounding_is_not_whitened, 2)
{
    static double X[ROWS][3];
    for (int i = 0; i < ROWS; i++) {
        double x[] = {sin(i), cos(i * i), sin(i) + cos(i * i)};
        for (int j = 0; j < 3; j++)
            X[i][j] = _i ? (float)x[j] : x[j] / 1e4 + 1e9;
    }
    kb_whitening *w;
    expect_status(kb_whitening_new(kb_view(*X, ROWS, 3), NULL, &w, NULL), KB_OK);
    ck_assert_uint_eq(w->rank, 2);
    expect_contains(w->pca->note, "column 3 is a linear function of columns 1 and 2");
    kb_whitening_free(w);
}

static void expect_refusal(kb_const_matrix X, kb_pca_options options, const char *part)
{
    kb_pca *pca;
    kb_error error;
    expect_status(kb_pca_new(X, &options, &pca, &error), KB_BAD_INPUT);
    ck_assert_ptr_null(pca);
    expect_contains(error.message, part);
}

TEST(bad_input_is_named)
{
    double X[80] = {0};
    kb_pca_options options = kb_pca_defaults();
    expect_refusal(kb_view(X, 1, 2), options, "1 row, but at least 2");
    expect_refusal(kb_view(X, 3, 2), options, "every column is constant");
    X[0] = 1;
    expect_refusal(kb_view(X, 3, 2), with_ddof(3), "ddof is 3");
    X[3] = NAN;
    expect_refusal(kb_view(X, 3, 2), options, "row 2 of the data has NaN in column 2");
    expect_refusal(kb_view(X, 2, 40), options, "row 1 of the data has NaN in column 4");
    options.components = 3;
    expect_refusal(kb_view(X, 3, 2), options, "has from 1 to 2");
}

TEST(a_file_of_another_version_or_kind_is_refused)
{
    const char *path = scratch_path("t.safetensors"), *versions[] = {"2", "1"};
    const char *causes[] = {"format version \"2\"", "its \"axes\" is missing"};
    kb_pca *pca;
    kb_whitening *whitening;
    kb_error error;
    for (size_t k = 0; k < 2; k++) {
        kb_metadatum metadata[] = {{.key = "kobai_format", .text = "pca"},
                                   {.key = "kobai_version", .text = versions[k]}};
        expect_status(
            kb_safetensors_save(path, NULL, &(kb_safetensors){NULL, 0, metadata, 2}, NULL), KB_OK);
        expect_status(kb_pca_load(path, &pca, &error), KB_BAD_INPUT);
        expect_contains(error.message, causes[k]);
    }
    expect_status(kb_whitening_load(path, &whitening, &error), KB_BAD_INPUT);
    expect_contains(error.message, "holds a \"pca\"");
}

static kb_status whiten_save_and_print(void *user)
{
    kb_const_matrix X = *(kb_const_matrix *)user;
    const char *path = scratch_path("w.safetensors");
    kb_whitening *fitted, *loaded = NULL;
    kb_status status = kb_whitening_new(X, NULL, &fitted, NULL);
    if (status == KB_OK)
        status = kb_whitening_save(fitted, path, NULL, NULL);
    if (status == KB_OK)
        status = kb_whitening_load(path, &loaded, NULL);
    double Z[400];
    kb_transformed_rows rows = {X, kb_view(Z, X.rows, X.cols), .fitted = true, .listed = true};
    if (status == KB_OK)
        status = kb_whiten(loaded, X, kb_matrix_of(Z, X.rows, X.cols), NULL);
    FILE *stream = tmpfile();
    if (status == KB_OK)
        status = kb_print_whitening(stream, fitted, &rows, NULL);
    ck_assert_int_eq(fclose(stream), 0);
    kb_whitening_free(fitted);
    kb_whitening_free(loaded);
    return status;
}

TEST_EACH(transforms_survive_no_memory, 2)
{
    planted p = {_i ? 6 : 20, _i ? 40 : 4, 3, .ratio = 0.01};
    double *data = plant(p, 1);
    kb_const_matrix X = kb_view(data, p.rows, p.cols);
    expect_survives_no_memory(whiten_save_and_print, &X);
    free(data);
}

/* Both were saved from the points (11, 12), (12, 11), (8, 9) and (9, 8). */
TEST(transforms_of_format_version_1_still_open)
{
    kb_pca *pca;
    kb_whitening *zca;
    expect_status(kb_pca_load(KOBAI_SOURCE "/tests/io/pca-version1.safetensors", &pca, NULL),
                  KB_OK);
    expect_answer(pca->mean[1], 10);
    expect_answer(pca->variances[0], 4.5);
    expect_answer(KB_AT(pca->axes, 1, 1), -sqrt(0.5));
    expect_status(
        kb_whitening_load(KOBAI_SOURCE "/tests/io/whitening-version1.safetensors", &zca, NULL),
        KB_OK);
    expect_answer(zca->gains[1], sqrt(2));
    ck_assert_uint_eq(zca->outputs, 2);
    kb_pca_free(pca);
    kb_whitening_free(zca);
}
