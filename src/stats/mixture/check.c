#include "stats/mixture/check.h"

#include "core/text.h"
#include "linalg/checks.h"
#include "linalg/dense.h"

#include <math.h>

kb_status kb_check_components(size_t k, char *message)
{
    if (k == 0)
        return kb_fail(message, KB_BAD_INPUT, "a mixture needs at least one component");
    if (k > KB_MIXTURE_MAX_COMPONENTS)
        return kb_fail(message, KB_TOO_LARGE, "%zu components are more than the limit of %d", k,
                       KB_MIXTURE_MAX_COMPONENTS);
    return KB_OK;
}

static kb_status check_weights(const kb_mixture *mixture, char *message)
{
    double total = 0;
    for (size_t c = 0; c < mixture->k; c++) {
        if (!(mixture->weights[c] >= 0))
            return kb_fail(message, KB_BAD_INPUT,
                           "the weight of component %zu is %g, but must not be negative", c,
                           mixture->weights[c]);
        total += mixture->weights[c];
    }
    if (!(total > 0 && isfinite(total)))
        return kb_fail(message, KB_BAD_INPUT, "the components' weights add up to %g", total);
    return KB_OK;
}

kb_status kb_check_mixture(const kb_mixture *mixture, size_t d, char *message)
{
    if (!mixture || !mixture->means || mixture->d == 0)
        return kb_fail(message, KB_BAD_INPUT, "the mixture has no means");
    KB_TRY(kb_check_components(mixture->k, message));
    if (mixture->d != d)
        return kb_fail(message, KB_BAD_INPUT,
                       "the means have %zu entries each, but the data has %zu column%s", mixture->d,
                       d, d == 1 ? "" : "s");
    KB_TRY(kb_check_finite("the matrix of means", kb_view(mixture->means, mixture->k, d), message));
    for (size_t c = 0; mixture->covariances && c < mixture->k; c++) {
        kb_const_matrix covariance = kb_view(mixture->covariances + c * d * d, d, d);
        if (kb_is_symmetric(covariance))
            continue;
        char name[64];
        kb_format_into(name, sizeof name, "the covariance of component %zu", c);
        KB_TRY(kb_check_symmetric(name, covariance, message));
    }
    return mixture->weights ? check_weights(mixture, message) : KB_OK;
}

kb_status kb_refuse_indefinite(size_t component, char *message)
{
    return kb_fail(message, KB_BAD_INPUT,
                   "the covariance of component %zu is not positive definite", component);
}
