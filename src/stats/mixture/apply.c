/* Using a mixture: responsibilities and densities of new rows, and random rows. */
#include <kobai/mixture.h>

#include "core/memory.h"
#include "core/vector.h"
#include "linalg/checks.h"
#include "linalg/dense.h"
#include "stats/mixture/check.h"
#include "stats/mixture/pass.h"
#include "stats/sample.h"

#include <math.h>
#include <string.h>

static kb_status check(const kb_mixture *mixture, kb_const_matrix X, char *message)
{
    KB_TRY(kb_check_view("the data", X, message));
    KB_TRY(kb_check_mixture(mixture, X.cols, message));
    if (!mixture->weights || !mixture->covariances)
        return kb_fail(message, KB_BAD_INPUT, "the mixture has no weights or no covariances");
    return KB_OK;
}

/* Refuses infinities, and finds whether there are gaps. A whole column may be one. */
static kb_status look_for_gaps(kb_const_matrix X, bool *found, char *message)
{
    *found = kb_check_sample_entries(X, NULL, false, NULL) != KB_OK;
    for (size_t i = 0; *found && i < X.rows; i++)
        for (size_t j = 0; j < X.cols; j++)
            if (isinf(KB_AT(X, i, j)))
                return kb_check_sample_entries(X, NULL, true, message);
    return KB_OK;
}

static bool is_diagonal(const kb_mixture *mixture)
{
    size_t d = mixture->d;
    for (size_t row = 0; row < mixture->k * d; row++)
        for (size_t j = 0; j < d; j++)
            if (j != row % d && mixture->covariances[row * d + j] != 0)
                return false;
    return true;
}

/* The origin is the mean of the heaviest component, and the units stay. `work` has (2k + 1)d. */
static kb_status judge(const kb_mixture *mixture, kb_mixture_rows rows, kb_mixture_outputs outputs,
                       double *work, char *message)
{
    size_t k = mixture->k, d = mixture->d, heaviest = 0;
    double *ones = work, *means = ones + d, *variances = means + k * d;
    for (size_t c = 0; c < k; c++)
        heaviest = mixture->weights[c] > mixture->weights[heaviest] ? c : heaviest;
    rows.origin = mixture->means + heaviest * d;
    rows.scale = ones;
    kb_fill(kb_matrix_of(ones, 1, d), 1);
    for (size_t at = 0; at < k * d; at++) {
        means[at] = mixture->means[at] - rows.origin[at % d];
        variances[at] = mixture->covariances[at * d + at % d];
    }
    bool diagonal = is_diagonal(mixture);
    kb_mixture_pass pass;
    if (!kb_mixture_pass_begin(&pass, rows, k, diagonal))
        return kb_no_memory(message);
    size_t sound = kb_mixture_pass_set(&pass, mixture->weights, means,
                                       diagonal ? variances : mixture->covariances, false);
    bool finite = sound == k && isfinite(kb_mixture_judge(&pass, outputs));
    kb_free(pass.memory);
    if (sound < k)
        return kb_refuse_indefinite(sound, message);
    return finite ? KB_OK
                  : kb_fail(message, KB_TOO_LARGE,
                            "a row is so far from every component that its distance overflows");
}

kb_status kb_mixture_predict(const kb_mixture *mixture, kb_const_matrix X,
                             kb_mixture_outputs outputs, kb_error *error)
{
    char *message = KB_MESSAGE_OF(error);
    KB_TRY(check(mixture, X, message));
    kb_mixture_rows rows = {.X = X};
    KB_TRY(look_for_gaps(X, &rows.missing, message));
    double *work = kb_alloc((2 * mixture->k + 1) * mixture->d, sizeof *work);
    if (!work)
        return kb_no_memory(message);
    kb_status status = judge(mixture, rows, outputs, work, message);
    kb_free(work);
    return status;
}

/* The first component whose cumulative weight exceeds u. */
static size_t component_at(const double *cumulative, size_t k, double u)
{
    size_t low = 0, high = k - 1;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (cumulative[middle] > u)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

/* x = μ + Rᵀε, where Σ = RᵀR and ε is standard normal. */
static kb_status draw(const kb_mixture *mixture, kb_random *random, kb_matrix X, size_t *labels,
                      double *work, char *message)
{
    size_t k = mixture->k, d = mixture->d;
    double *cumulative = work, *factors = work + k, total = 0;
    memcpy(factors, mixture->covariances, k * d * d * sizeof *factors);
    for (size_t c = 0; c < k; c++) {
        cumulative[c] = total += mixture->weights[c];
        if (kb_cholesky_in_place(kb_matrix_of(factors + c * d * d, d, d)) < d)
            return kb_refuse_indefinite(c, message);
    }
    for (size_t i = 0; i < X.rows; i++) {
        size_t c = component_at(cumulative, k, total * kb_random_uniform(random));
        double *x = memset(&KB_AT(X, i, 0), 0, d * sizeof *x);
        for (size_t j = 0; j < d; j++)
            kb_axpy(d - j, kb_random_normal(random), factors + (c * d + j) * d + j, x + j);
        kb_axpy(d, 1, mixture->means + c * d, x);
        if (labels)
            labels[i] = c;
    }
    return KB_OK;
}

kb_status kb_mixture_sample(const kb_mixture *mixture, kb_random *random, kb_matrix X,
                            size_t *labels, kb_error *error)
{
    char *message = KB_MESSAGE_OF(error);
    KB_TRY(check(mixture, kb_const(X), message));
    if (!random)
        return kb_fail(message, KB_BAD_INPUT, "there is no generator of random numbers");
    double *work = kb_alloc(mixture->k * (1 + mixture->d * mixture->d), sizeof *work);
    if (!work)
        return kb_no_memory(message);
    kb_status status = draw(mixture, random, X, labels, work, message);
    kb_free(work);
    return status;
}
