/* The update rules of kobai/update.h, written once. update_kernels.c includes this file for each
 * precision, with REAL as the type, REAL_MIN as its smallest normal number and NAME(x) for names.
 */

/* Arithmetic on subnormal numbers is slow, and the state of an idle parameter decays into them. */
static inline REAL NAME(flushed)(REAL x)
{
    return fabs(x) < REAL_MIN ? 0 : x;
}

static void NAME(update)(kb_rule rule, const kb_update_options *options, size_t n, REAL *restrict p,
                         const REAL *restrict g, REAL *state, size_t all)
{
    const REAL eta = (REAL)options->rate, epsilon = (REAL)options->epsilon;
    const REAL mu = (REAL)options->momentum;
    const REAL rho = (REAL)options->decay, one_less_rho = (REAL)(1 - options->decay);
    const REAL beta1 = (REAL)options->beta1, one_less_beta1 = (REAL)(1 - options->beta1);
    const REAL beta2 = (REAL)options->beta2, one_less_beta2 = (REAL)(1 - options->beta2);
    REAL *v = state, *h = state;

    switch (rule) {
    case KB_RULE_SGD:
        for (size_t i = 0; i < n; i++)
            p[i] -= eta * g[i];
        break;
    case KB_RULE_MOMENTUM:
        for (size_t i = 0; i < n; i++) {
            v[i] = NAME(flushed)(mu * v[i] - eta * g[i]);
            p[i] += v[i];
        }
        break;
    case KB_RULE_ADAGRAD:
        for (size_t i = 0; i < n; i++) {
            h[i] += g[i] * g[i];
            p[i] -= eta * g[i] / (sqrt(h[i]) + epsilon);
        }
        break;
    case KB_RULE_RMSPROP:
        for (size_t i = 0; i < n; i++) {
            h[i] = NAME(flushed)(rho * h[i] + one_less_rho * g[i] * g[i]);
            p[i] -= eta * g[i] / (sqrt(h[i]) + epsilon);
        }
        break;
    case KB_RULE_ADAM:
        for (size_t i = 0; i < n; i++) {
            REAL *m = state + all;
            m[i] = NAME(flushed)(beta1 * m[i] + one_less_beta1 * g[i]);
            h[i] = NAME(flushed)(beta2 * h[i] + one_less_beta2 * g[i] * g[i]);
            p[i] -= eta * m[i] / (sqrt(h[i]) + epsilon);
        }
        break;
    }
}

#undef REAL
#undef REAL_MIN
#undef NAME
