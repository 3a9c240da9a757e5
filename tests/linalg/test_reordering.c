/* Numbering the variables otherwise, or changing their units, changes only what it must. */
#include "support/test.h"

enum {
    N = 6,
    TRIALS = 40
};

typedef struct twins {
    double A[N * N], b[N];
    double B[N * N], c[N]; /* Bᵢⱼ = uᵢ A(pᵢ, pⱼ) / uⱼ, and cᵢ = uᵢ b(pᵢ) */
    size_t p[N];
    double u[N];
} twins;

static twins draw(kb_random *random, double decades)
{
    twins t = {0};
    for (size_t i = 0; i < N; i++) {
        size_t other = kb_random_below(random, i + 1);
        t.p[i] = t.p[other];
        t.p[other] = i;
        t.u[i] = pow(10, decades * (2 * kb_random_uniform(random) - 1));
        t.b[i] = kb_random_normal(random);
        for (size_t j = 0; j < N; j++)
            t.A[i * N + j] = kb_random_normal(random);
    }
    for (size_t i = 0; i < N; i++) {
        t.c[i] = t.u[i] * t.b[t.p[i]];
        for (size_t j = 0; j < N; j++)
            t.B[i * N + j] = t.u[i] * t.A[t.p[i] * N + t.p[j]] / t.u[j];
    }
    return t;
}

static void expect_same_spectrum(kb_const_matrix A, kb_const_matrix B)
{
    kb_eigensystem *first, *second;
    expect_status(kb_eigensystem_new(A, &first, NULL), KB_OK);
    expect_status(kb_eigensystem_new(B, &second, NULL), KB_OK);
    for (size_t k = 0; k < N; k++) {
        expect_within(second->values[k], first->values[k], 0, 1e-9);
        expect_within(second->values_imag[k], first->values_imag[k], 0, 1e-9);
    }
    kb_eigensystem_free(first);
    kb_eigensystem_free(second);
}

TEST_EACH(similar_matrices_share_solutions_determinants_and_eigenvalues, 2)
{
    kb_random *random = kb_random_new(1);
    for (int trial = 0; trial < TRIALS; trial++) {
        twins t = draw(random, 12 * _i);
        kb_const_matrix A = kb_view(t.A, N, N), B = kb_view(t.B, N, N);
        double x[N], y[N];
        expect_status(kb_solve(A, t.b, x, NULL, NULL), KB_OK);
        expect_status(kb_solve(B, t.c, y, NULL, NULL), KB_OK);
        for (size_t i = 0; i < N; i++)
            expect_answer(y[i] / t.u[i], x[t.p[i]]);
        kb_determinant_result first, second;
        expect_status(kb_determinant(A, &first), KB_OK);
        expect_status(kb_determinant(B, &second), KB_OK);
        expect_answer(second.value, first.value);
        expect_same_spectrum(A, B);
    }
    kb_random_free(random);
}
END_TEST

TEST(singular_values_do_not_depend_on_the_order)
{
    kb_random *random = kb_random_new(2);
    for (int trial = 0; trial < TRIALS; trial++) {
        twins t = draw(random, 0);
        double first[N], second[N];
        expect_status(kb_singular_values(kb_view(t.A, N, N), first, NULL), KB_OK);
        expect_status(kb_singular_values(kb_view(t.B, N, N), second, NULL), KB_OK);
        for (size_t k = 0; k < N; k++)
            expect_answer(second[k], first[k]);
    }
    kb_random_free(random);
}
END_TEST
