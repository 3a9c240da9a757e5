#include "support/test.h"

#include "core/text.h"

#define BANNER "%%MatrixMarket matrix "

static void expect_matrix(const char *path, size_t rows, size_t cols, const double *entries)
{
    kb_array *array;
    kb_sparse *A;
    double dense[36];
    expect_status(kb_array_read(path, NULL, &array, NULL), KB_OK);
    expect_status(kb_read_matrix_market(path, &A, NULL), KB_OK);
    expect_status(kb_sparse_to_dense(A, kb_matrix_of(dense, rows, cols), NULL), KB_OK);
    ck_assert(array->matrix.rows == rows && array->matrix.cols == cols);
    for (size_t k = 0; k < rows * cols; k++)
        ck_assert(array->matrix.data[k] == entries[k] && dense[k] == entries[k]);
    kb_array_free(array);
    kb_sparse_free(A);
}

static const struct {
    const char *text;
    size_t rows, cols;
    double entries[9];
} variants[] = {
    {BANNER "array real general\n2 3\n1\n2\n3\n4\n5\n6", 2, 3, {1, 3, 5, 2, 4, 6}},
    {BANNER "array integer symmetric\n2 2\n1\n\n2\n3\n", 2, 2, {1, 2, 2, 3}},
    {BANNER "array real skew-symmetric\n3 3\n1\n2\n3\n", 3, 3, {0, -1, -2, 1, 0, -3, 2, 3, 0}},
    {BANNER "coordinate real general\n1 2 3\n1 2 .5\n1 1 1D1\n1 2 2\n", 1, 2, {10, 2.5}},
    {BANNER "coordinate pattern symmetric\n2 2 2\n1 1\n2 1\n", 2, 2, {1, 1, 1, 0}},
    {BANNER "coordinate real hermitian\n2 2 1\n1 2 7\n", 2, 2, {0, 7, 7, 0}},
    {BANNER "coordinate integer skew-symmetric\n2 2 1\n2 1 -4\n", 2, 2, {0, 4, -4, 0}},
    {BANNER "coordinate real general\n2 1 0\n", 2, 1, {0, 0}},
    {"\xEF\xBB\xBF\r\n%%matrixmarket MATRIX Array Double General\r\n%\r\n 1\t1 \r\n+2\r\n",
     1,
     1,
     {2}},
};

TEST_EACH(each_variant_is_known_by_its_banner, KB_LENGTH(variants))
{
    expect_matrix(scratch_file("A.txt", variants[_i].text), variants[_i].rows, variants[_i].cols,
                  variants[_i].entries);
}

static const char *const refused[][2] = {
    {"coordinate real general\n2 2 1\n1 1 1e999\n", "1e999 is too large for a double"},
    {"coordinate complex general\n1 1 1\n1 1 1 0\n", "not \"complex\""},
    {"array pattern general\n1 1\n", "real or integer"},
    {"coordinate real\n1 1 0\n", "must open with"},
    {"coordinate real general\n2 2\n", "line 2: the comments must be followed"},
    {"coordinate real symmetric\n2 3 0\n", "is square"},
    {"coordinate real general\n2 2 2\n1 1 1\n", "1 of its 2 entries"},
    {"coordinate real general\n2 2 1\n1 1 1\n2 2 1\n", "line 4: there are more entries"},
    {"coordinate real general\n2 2 1\n0 1 1\n", "line 3: the row must be from 1 to 2, not 0"},
    {"coordinate real general\n2 2 1\n1 3 1\n", "the column must be from 1 to 2, not 3"},
    {"coordinate real general\n2 2 1\n1 1\n", "a row, a column and a value"},
    {"coordinate real general\n2 2 1\n1 1 1,5\n", "decimal points"},
    {"coordinate real general\n2 2 1\n1 1 -inf\n", "line 3: the entry -inf is not finite"},
    {"coordinate real symmetric\n2 2 2\n1 2 5\n2 1 5\n", "entries in both"},
    {"coordinate real skew-symmetric\n2 2 1\n1 1 5\n", "has 0 at (1, 1)"},
    {"coordinate real general\n9 9 4000000000\n1 1 1\n", "too short"},
    {"array real general\n90000 90000\n1\n", "too short"},
    {"coordinate real general\n99999999999999999999999 1 0\n", "at most"},
    {"coordinate real general\n9000000 9000000 1\n1 1 1\n", "more than the memory"},
    {"array real general\n0 0\n", "empty"},
};

TEST_EACH(faults_are_named, KB_LENGTH(refused))
{
    char text[200];
    kb_format_into(text, sizeof text, "%s%s", BANNER, refused[_i][0]);
    kb_array *array;
    kb_error error;
    ck_assert(kb_array_read(scratch_file("A.mtx", text), NULL, &array, &error) >= KB_BAD_INPUT);
    expect_contains(error.message, refused[_i][1]);
}

static kb_status read_as_stored(void *path)
{
    kb_array *array;
    kb_status status = kb_array_read_as_stored(*(const char **)path, NULL, &array, NULL);
    ck_assert(status != KB_OK || (!array->matrix.data && kb_sparse_count(array->sparse) == 2));
    kb_array_free(array);
    return status;
}

TEST(a_large_matrix_stays_sparse)
{
    const char *path =
        scratch_file("A.mtx", BANNER "coordinate real symmetric\n900000 900000 1\n7 1 2\n");
    expect_survives_no_memory(read_as_stored, &path);
}

TEST_EACH(what_is_written_is_read_back, 2 * 3 * 3)
{
    kb_market_field field = (kb_market_field)(_i % 3);
    kb_market_symmetry symmetry = (kb_market_symmetry)(_i / 3 % 3);
    bool as_array = _i >= 9;
    kb_random *random = kb_random_new((uint32_t)_i + 1);
    double a[6][6];
    for (size_t i = 0; i < 6; i++) {
        for (size_t j = 0; j < 6; j++) {
            double x = 1e17 * kb_random_normal(random);
            a[i][j] = x < 0 ? 0 : field == KB_MARKET_PATTERN ? 1 : field ? x : 1 / x;
            if (symmetry && j <= i)
                a[i][j] = symmetry == KB_MARKET_SYMMETRIC ? a[j][i] : j == i ? 0 : -a[j][i];
        }
    }
    kb_sparse *A;
    expect_status(kb_sparse_from_dense(kb_view(*a, 6, 6), &A, NULL), KB_OK);
    const char *path = scratch_path("A.mtx");
    FILE *file = fopen(path, "w");
    kb_status status =
        as_array ? kb_write_matrix_market_array(file, kb_view(*a, 6, 6), field, symmetry, NULL)
                 : kb_write_matrix_market(file, A, field, symmetry, NULL);
    fclose(file);
    bool exists = field != KB_MARKET_PATTERN || (!as_array && symmetry != KB_MARKET_SKEW);
    expect_status(status, exists ? KB_OK : KB_BAD_INPUT);
    if (exists)
        expect_matrix(path, 6, 6, *a);
    kb_sparse_free(A);
    kb_random_free(random);
}

TEST(a_matrix_is_not_written_as_what_it_is_not)
{
    kb_const_matrix dense = kb_view((double[]){1, 0, 0.5, 1}, 2, 2);
    kb_sparse *A;
    kb_error error;
    expect_status(kb_sparse_from_dense(dense, &A, NULL), KB_OK);
    expect_status(kb_write_matrix_market(NULL, A, KB_MARKET_REAL, KB_MARKET_SYMMETRIC, &error),
                  KB_BAD_INPUT);
    expect_contains(error.message, "not symmetric in row 2, column 1");
    expect_status(kb_write_matrix_market_array(NULL, dense, KB_MARKET_INTEGER, 0, NULL),
                  KB_BAD_INPUT);
    kb_sparse_free(A);
}

/* From scipy.io.mmread 1.10: the sum is of A(i, j) sin(i + 2j) over the finite entries, from 1. */
static const struct {
    const char *name;
    size_t rows, cols, nonzero, infinite;
    double sum;
} by_scipy[] = {
    {"1138_bus", 1138, 1138, 4054, 0, 87312.8355488226},
    {"494_bus", 494, 494, 1666, 0, -50514.1959113567},
    {"ash219", 219, 85, 438, 0, -0.221606231432346},
    {"bcsstk01", 48, 48, 400, 0, 659765453.233643},
    {"bcsstk02", 66, 66, 4356, 0, 3132.8608487475},
    {"bcsstk13", 2003, 2003, 83883, 0, 5200690894983.32},
    {"can___24", 24, 24, 160, 0, 13.0523769570165},
    {"full", 3, 3, 9, 0, -0.764087240241546},
    {"full_symmetric", 4, 4, 16, 0, -27.6666434845551},
    {"fullrsa", 2, 2, 4, 0, -7.80151434355553},
    {"fullrza", 2, 2, 2, 0, 0.687214049807715},
    {"lpi_galenet", 8, 14, 22, 0, -3.27325813374206},
    {"lund_a", 147, 147, 2449, 0, -284952524.943361},
    {"nos4", 100, 100, 594, 0, 0.200245769411462},
    {"rza", 3, 3, 6, 0, 54.731882830982},
    {"skew_fp32", 6, 6, 20, 2, 1.25745420034103},
    {"west0479", 479, 479, 1888, 0, 53337.099331281},
};

DATA_TEST_EACH(published_files_read_as_scipy_reads_them, KB_LENGTH(by_scipy))
{
    char name[64];
    kb_format_into(name, sizeof name, "matrices/%s.mtx", by_scipy[_i].name);
    kb_sparse *A;
    expect_status(kb_read_matrix_market(data_path(name), &A, NULL), KB_OK);
    size_t nonzero = 0, infinite = 0;
    double sum = 0;
    for (int j = 0; j < (int)A->cols; j++) {
        for (kb_index k = A->starts[j]; k < A->starts[j + 1]; k++) {
            nonzero += A->values[k] != 0;
            infinite += isinf(A->values[k]) != 0;
            sum += isinf(A->values[k]) ? 0 : A->values[k] * sin(A->indices[k] + 2 * j + 3);
        }
    }
    ck_assert(A->rows == by_scipy[_i].rows && A->cols == by_scipy[_i].cols);
    ck_assert(nonzero == by_scipy[_i].nonzero && infinite == by_scipy[_i].infinite);
    expect_within(sum, by_scipy[_i].sum, 1e-12, 0);
    kb_sparse_free(A);
}

TEST(a_file_without_its_banner_is_not_taken_for_a_table)
{
    kb_array *array;
    kb_error error;
    kb_array_read(scratch_file("A.mtx", "2 2 2\n1 1 5\n2 2 6\n"), NULL, &array, &error);
    expect_contains(error.message, "must open with");
}
