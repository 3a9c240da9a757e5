/* Rosenblatt's learning rule. If a plane separates the classes it ends after finitely many
 * mistakes, so weights that repeat prove that there is no such plane. */
#include <kobai/perceptron.h>

#include "core/memory.h"
#include "core/order.h"
#include "core/value.h"
#include "core/vector.h"
#include "linalg/checks.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* What rounding may leave of terms that cancel, as a share of their size. */
static const double rounding = 64 * DBL_EPSILON;

double kb_perceptron_sum(const double *unit, const double *x, size_t n)
{
    double sum = kb_dot(n, unit, x) + unit[n], slack = rounding * fabs(unit[n]);
    for (size_t j = 0; j < n; j++)
        slack += rounding * fabs(unit[j] * x[j]);
    return fabs(sum) < slack ? 0 : sum;
}

static void correct(double *weight, double change)
{
    *weight += change;
    if (fabs(*weight) < rounding * fabs(change))
        *weight = 0;
}

bool kb_perceptron_fires(const double *unit, const double *x, size_t n)
{
    return kb_perceptron_sum(unit, x, n) > 0;
}

kb_perceptron_options kb_perceptron_defaults(void)
{
    return (kb_perceptron_options){.rate = 1, .max_epochs = 1000, .stop_at_cycle = true};
}

static kb_status run_epoch(kb_const_matrix X, const double *targets, double *unit,
                           const kb_perceptron_options *options, kb_perceptron_result *result)
{
    size_t n = X.cols, epoch = result->epochs++;
    result->mistakes[epoch] = 0;
    for (size_t i = 0; i < X.rows; i++) {
        const double *x = &KB_AT(X, i, 0);
        double sum = kb_perceptron_sum(unit, x, n), output = sum > 0;
        if (!isfinite(sum))
            return kb_fail(result->message, KB_DIVERGED,
                           "the weighted sum of row %zu overflowed; scale the data down", i + 1);
        if (output != targets[i]) {
            double step = options->rate * (targets[i] - output);
            for (size_t j = 0; j < n; j++)
                correct(&unit[j], step * x[j]);
            correct(&unit[n], step);
            result->mistakes[epoch]++;
        }
        if (KB_TRACE(options->trace, epoch * X.rows + i + 1, kb_count("epoch", epoch + 1),
                     kb_list("x", x, n), kb_real("target", targets[i]), kb_real("sum", sum),
                     kb_real("output", output), kb_list("w", unit, n), kb_real("b", unit[n])))
            return kb_stopped(result->message);
    }
    return KB_OK;
}

/* Brent's search for a cycle: `earlier` is the unit after the last epoch that is a power of two. */
static kb_status learn(kb_const_matrix X, const double *targets, double *unit, double *earlier,
                       const kb_perceptron_options *options, kb_perceptron_result *result)
{
    size_t bytes = (X.cols + 1) * sizeof *unit, capacity = 0, earlier_epoch = 0, period = 0;
    memcpy(earlier, unit, bytes);
    if (KB_TRACE(options->trace, 0, kb_list("w", unit, X.cols), kb_real("b", unit[X.cols])))
        return kb_stopped(result->message);
    while (result->epochs < options->max_epochs && !(period && options->stop_at_cycle)) {
        if (!KB_RESERVE(result->mistakes, capacity, result->epochs + 1))
            return kb_no_memory(result->message);
        KB_TRY(run_epoch(X, targets, unit, options, result));
        if (result->mistakes[result->epochs - 1] == 0)
            return KB_OK;
        if (!period && memcmp(earlier, unit, bytes) == 0)
            period = result->epochs - earlier_epoch;
        if (result->epochs >= 2 * earlier_epoch) {
            memcpy(earlier, unit, bytes);
            earlier_epoch = result->epochs;
        }
    }
    if (period)
        return kb_fail(result->message, KB_CYCLING,
                       "epoch after epoch the same weights come back, so no plane separates the "
                       "classes");
    return kb_fail(result->message, KB_ITERATION_LIMIT,
                   "none of the %zu epochs was free of mistakes", result->epochs);
}

static void judge(kb_const_matrix X, const double *targets, const double *unit,
                  kb_perceptron_result *result)
{
    double least = INFINITY, length = kb_norm(X.cols, unit);
    for (size_t i = 0; i < X.rows; i++) {
        double sum = kb_perceptron_sum(unit, &KB_AT(X, i, 0), X.cols);
        result->misclassified += (sum > 0) != (targets[i] == 1);
        least = kb_smaller(least, targets[i] == 1 ? sum : 0 - sum);
    }
    result->margin = length > 0 ? least / length : NAN;
}

static kb_status check(kb_const_matrix X, const double *targets, const double *unit,
                       const kb_perceptron_options *options, char *message)
{
    KB_TRY(kb_check_view("X", X, message));
    if (X.rows == 0 || X.cols == 0 || !targets || !unit)
        return kb_fail(message, KB_BAD_INPUT, "a perceptron needs samples, targets and a start");
    KB_TRY(kb_check_finite("X", X, message));
    KB_TRY(kb_check_finite("the start", kb_view(unit, 1, X.cols + 1), message));
    for (size_t i = 0; i < X.rows; i++)
        if (targets[i] != 0 && targets[i] != 1)
            return kb_fail(message, KB_BAD_INPUT, "target %zu is %g, but must be 0 or 1", i + 1,
                           targets[i]);
    if (!(options->rate > 0 && isfinite(options->rate)))
        return kb_fail(message, KB_BAD_INPUT, "the rate is %g, but must be positive",
                       options->rate);
    return KB_OK;
}

kb_status kb_perceptron(kb_const_matrix X, const double *targets, double *unit,
                        const kb_perceptron_options *options, kb_perceptron_result *result)
{
    kb_perceptron_options chosen = options ? *options : kb_perceptron_defaults();
    kb_perceptron_result outcome = {0};
    kb_status status = check(X, targets, unit, &chosen, outcome.message);
    if (status == KB_OK) {
        double *earlier = kb_alloc(X.cols + 1, sizeof *earlier);
        status = earlier ? learn(X, targets, unit, earlier, &chosen, &outcome)
                         : kb_no_memory(outcome.message);
        kb_free(earlier);
    }
    if (kb_status_has_result(status))
        judge(X, targets, unit, &outcome);
    outcome.status = status;
    if (result)
        *result = outcome;
    else
        kb_perceptron_result_free(&outcome);
    return status;
}

void kb_perceptron_result_free(kb_perceptron_result *result)
{
    if (!result)
        return;
    kb_free(result->mistakes);
    result->mistakes = NULL;
}
