/* Allocation sweeps of calls that neither a command nor their own tests make short of memory. */
#include "support/test.h"

#include "core/fail.h"

static const double entries[] = {4, 1, 0, 1, 3, 1, 0, 1, 2}, b[] = {1, 2, 3};
static const kb_const_matrix A = {entries, 3, 3, 3};

static kb_status linear_algebra(void *user)
{
    (void)user;
    const kb_const_matrix B = kb_view((double[]){2, 0, 0, 0, 1, 0, 0, 0, 5}, 3, 3);
    double values[3], vectors[9];
    size_t rank;
    KB_TRY(kb_eig_generalized(A, B, values, kb_matrix_of(vectors, 3, 3), NULL, NULL));
    KB_TRY(kb_eig_batch(1, 3, entries, values, vectors, NULL));
    KB_TRY(kb_singular_values(A, values, NULL));
    KB_TRY(kb_matrix_rank(A, &rank, NULL));
    KB_TRY(kb_condition_number(A, values, NULL));
    KB_TRY(kb_matrix_power(A, 0.5, kb_matrix_of(vectors, 3, 3), NULL, NULL));
    kb_svd *svd;
    KB_TRY(kb_svd_new(A, NULL, &svd, NULL));
    kb_status status = kb_svd_solve(svd, b, values, NULL);
    if (status == KB_OK)
        status = kb_svd_pseudo_inverse(svd, kb_matrix_of(vectors, 3, 3), NULL);
    kb_svd_free(svd);
    return status;
}

static double squares(size_t n, const double *x, void *user)
{
    (void)user;
    return x[0] * x[0] + x[n - 1] * x[n - 1];
}

static kb_status optimisation(void *user)
{
    (void)user;
    kb_objective objective = {3, .value = squares};
    double out[9];
    size_t distance;
    KB_TRY(kb_central_differences(&objective, b, 1e-3, out, NULL));
    KB_TRY(kb_numerical_gradient(&objective, b, out, NULL));
    KB_TRY(kb_numerical_hessian(&objective, b, out, NULL));
    KB_TRY(
        kb_edit_distances(1, (const char *[]){"勾配"}, (const char *[]){"配列"}, &distance, NULL));
    kb_lp_model *model;
    KB_TRY(kb_lp_model_dense(true, b, A, NULL, b, &model, NULL));
    kb_lp_model_free(model);
    kb_lp_builder *builder = kb_lp_builder_new(true);
    kb_index x = kb_lp_add_variable(builder, "x", 3, 0, INFINITY);
    kb_lp_add_row(builder, "wood", 1, &x, b, -INFINITY, 10);
    kb_lp_add_quadratic(builder, x, x, -1);
    kb_status status = kb_lp_model_new(builder, &model, NULL);
    kb_lp_builder_free(builder);
    if (status == KB_OK)
        kb_lp_model_free(model);
    return status;
}

static kb_status files(void *paths)
{
    const char *picture = ((const char **)paths)[0], *words = ((const char **)paths)[1];
    kb_image *image;
    char *text;
    KB_TRY(kb_png_save(picture, NULL, &(kb_image){1, 2, 1, (const uint8_t[]){0, 255}}, NULL));
    KB_TRY(kb_png_read(picture, &image, NULL));
    kb_image_free(image);
    KB_TRY(kb_text_file_read(words, "CP1252", &text, NULL));
    kb_text_file_free(text);
    return KB_OK;
}

TEST(calls_from_c_survive_a_lack_of_memory)
{
    expect_survives_no_memory(linear_algebra, NULL);
    expect_survives_no_memory(optimisation, NULL);
    expect_survives_no_memory(
        files, (const char *[]){scratch_path("a.png"), scratch_file("a.txt", "caf\xe9\n")});
}
