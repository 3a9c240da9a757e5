/* Maximum likelihood is the default minimiser, and then the curvature at its answer. */
#include "core/fail.h"
#include "core/memory.h"
#include "core/value.h"
#include "linalg/dense.h"
#include "stats/likelihood/information.h"

#include <math.h>

/* An estimate may be so many standard errors from the maximum. */
static const double near_enough = 1e-2;

kb_likelihood_options kb_likelihood_defaults(void)
{
    return (kb_likelihood_options){.max_iterations = 10000};
}

static int on_iterate(const kb_step *step, void *user)
{
    const kb_trace *trace = user;
    return KB_TRACE(*trace, step->index, *kb_step_find(step, "x"),
                    kb_real("log_likelihood", kb_step_find(step, "f")->number),
                    *kb_step_find(step, "gradient_norm"));
}

static kb_status estimate(const kb_objective *f, double *p, kb_likelihood_options *options,
                          kb_likelihood_result *result)
{
    size_t n = result->parameters;
    if (n > KB_LIKELIHOOD_MAX_PARAMETERS)
        return kb_fail(result->message, KB_TOO_LARGE,
                       "there are %zu parameters, and the limit is %d", n,
                       KB_LIKELIHOOD_MAX_PARAMETERS);
    result->standard_errors = kb_alloc((n + 1) * n, sizeof *result->standard_errors);
    if (!result->standard_errors)
        return kb_no_memory(result->message);
    result->covariance = kb_matrix_of(result->standard_errors + n, n, n);
    kb_fill(kb_matrix_of(result->standard_errors, n + 1, n), NAN);

    kb_minimize_options climbing = kb_minimize_defaults();
    climbing.maximize = true;
    climbing.max_iterations = options->max_iterations;
    if (options->trace.on_step)
        climbing.trace = (kb_trace){on_iterate, &options->trace};
    kb_minimize_result climbed;
    kb_status status = kb_minimize(f, p, &climbing, &climbed);
    result->log_likelihood = climbed.f;
    result->iterations = climbed.iterations;
    if (status == KB_STALLED)
        return kb_fail(result->message, status,
                       "the log-likelihood rises no further, but this is no smooth maximum: there "
                       "may be none, or one at an edge or a corner, or a better start is needed");
    if (status != KB_OK)
        return kb_fail(result->message, status, "%s", climbed.message);

    KB_TRY(kb_invert_information(f, p, options->names, result));
    if (result->remaining_step <= near_enough)
        return KB_OK;
    kb_fill(kb_matrix_of(result->standard_errors, n + 1, n), NAN);
    return kb_fail(result->message, KB_INACCURATE,
                   "the estimate is still %.2g standard errors from the maximum",
                   result->remaining_step);
}

kb_status kb_maximum_likelihood(const kb_objective *log_likelihood, double *p,
                                const kb_likelihood_options *options, kb_likelihood_result *result)
{
    kb_likelihood_options chosen = options ? *options : kb_likelihood_defaults();
    kb_likelihood_result unwanted, *r = result ? result : &unwanted;
    *r = (kb_likelihood_result){.parameters = log_likelihood ? log_likelihood->n : 0,
                                .log_likelihood = NAN,
                                .remaining_step = NAN};
    r->status = estimate(log_likelihood, p, &chosen, r);
    if (!result || !kb_status_has_result(r->status))
        kb_likelihood_result_free(r);
    return r->status;
}

void kb_likelihood_result_free(kb_likelihood_result *result)
{
    if (!result)
        return;
    kb_free(result->standard_errors);
    result->standard_errors = result->covariance.data = NULL;
}
