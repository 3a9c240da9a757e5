#include "support/test.h"

#include "stats/sample.h"

static const char *const names[] = {"a", "b", "c", "total"};

/* By hand, the rows (1, 2), (3, 1) twice and (5, 8) have mean (3, 3) and covariance [2 3; 3 8.5].
 */
TEST_EACH(weighted_moments_survive_shifts_and_scales, 4)
{
    double shift = _i == 1 ? 1e9 : 0, unit = _i == 2 ? 1e12 : _i == 3 ? 1e-12 : 1;
    double x[] = {77, -77, 1, 2, 3, 1, 5, 8}, weights[] = {0, 1, 2, 1}, mean[2], S[4], v[2];
    for (size_t k = 0; k < KB_LENGTH(x); k++)
        x[k] = x[k] * unit + shift;
    kb_const_matrix X = kb_view(x, 4, 2);
    expect_status(kb_sample_covariance(X, weights, NULL, 0, mean, kb_matrix_of(S, 2, 2), NULL),
                  KB_OK);
    const double expected[] = {2, 3, 3, 8.5};
    for (size_t k = 0; k < 4; k++)
        expect_within(S[k], expected[k] * unit * unit, 1e-14, 0);
    expect_within(mean[1], 3 * unit + shift, 1e-15, 0);
    x[3] = NAN; /* leaves 1, 1 and 8 */
    expect_status(kb_sample_variances(X, weights, NULL, 1, mean, v, NULL), KB_OK);
    expect_within(v[0], 8.0 / 3 * unit * unit, 1e-14, 0);
    expect_within(v[1], 49.0 / 3 * unit * unit, 1e-14, 0);
}

static kb_status check(const double *x, char *message)
{
    double mean[4], S[16];
    kb_status status = kb_sample_covariance(kb_view(x, 50, 4), NULL, names, 0, mean,
                                            kb_matrix_of(S, 4, 4), message);
    return status == KB_OK ? kb_check_independent(mean, kb_view(S, 4, 4), names, message) : status;
}

TEST_EACH(faulty_columns_are_named, 2)
{
    double x[50][4], shift = _i * 1e9;
    char message[KB_MESSAGE_SIZE];
    for (int i = 0; i < 50; i++) {
        x[i][0] = sin(i) + shift, x[i][1] = 1e-12 * cos(i * i), x[i][2] = 1e12 * cos(3 * i);
        x[i][3] = sin(i) + cos(3 * i) + 1e-4 * sin(7 * i) + shift;
    }
    expect_status(check(*x, message), KB_OK);
    for (int i = 0; i < 50; i++)
        x[i][3] = sin(i) + cos(3 * i) + shift;
    expect_status(check(*x, message), KB_BAD_INPUT);
    expect_contains(message, "column \"total\" is a linear function of columns \"a\" and \"c\"");
    for (int i = 0; i < 50; i++)
        x[i][1] = 0.1, x[i][2] = 0;
    expect_status(check(*x, message), KB_BAD_INPUT);
    expect_contains(message, "columns \"b\" and \"c\" are constant");
    const struct {
        double entry;
        const char *message;
    } faults[] = {{NAN, "row 8 of the data has NaN in column \"c\""},
                  {1e200, "column \"c\" are too large"},
                  {1e-200, "column \"c\" are too small"}};
    for (size_t k = 0; k < KB_LENGTH(faults); k++) {
        x[7][2] = faults[k].entry;
        expect_status(check(*x, message), KB_BAD_INPUT);
        expect_contains(message, faults[k].message);
    }
}

TEST(too_few_rows_and_bad_weights_are_refused)
{
    double x[] = {1, 2, 3};
    char message[KB_MESSAGE_SIZE];
    expect_status(kb_check_sample_shape(kb_view(x, 3, 1), (double[]){1, 0, 1}, 3, message),
                  KB_BAD_INPUT);
    expect_contains(message, "2 rows of positive weight, but at least 3 are needed");
    expect_status(kb_check_sample_shape(kb_view(x, 3, 1), (double[]){1, -1, 1}, 1, message),
                  KB_BAD_INPUT);
    expect_contains(message, "the weight of row 2");
}
