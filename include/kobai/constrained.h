/* Minimising a function under constraints, by sequential quadratic programming (SQP):
 *
 *     minimise     f(x)
 *     subject to   row_lower ≤ c(x) ≤ row_upper,   lower ≤ x ≤ upper.
 *
 * inequalities.h reads constraints from text. */
#ifndef KOBAI_CONSTRAINED_H
#define KOBAI_CONSTRAINED_H

#include <kobai/active_set.h>
#include <kobai/minimize.h>

KB_BEGIN_PUBLIC

enum {
    KB_CONSTRAINED_MAX_VARIABLES = 2000,
    KB_CONSTRAINED_MAX_ROWS = 20000,
};

/* Start from {0}. A bound that is missing is ±INFINITY, and NULL stands for a whole array of them.
 * Equal bounds make an equation. No callback, and no objective, is called outside the bounds of x.
 * Where a row is undefined, make it NaN. */
typedef struct kb_constraints {
    size_t m; /* the rows of c; may be 0 */
    /* Fills c (m) and, unless it is NULL, all of the Jacobian (m × n, by rows). */
    void (*evaluate)(size_t n, const double *x, double *c, double *jacobian, void *user);
    bool has_jacobian; /* if not, `jacobian` is always NULL and differences are taken */
    /* Adds Σ weights[i] ∇²cᵢ to all of the n × n H. It is used if the objective has a Hessian too;
     * otherwise the curvature is learnt by BFGS. */
    void (*add_hessians)(size_t n, const double *x, const double *weights, double *H, void *user);
    void *user;
    const double *row_lower, *row_upper; /* m */
    const double *lower, *upper;         /* n */
    const char *const *names;            /* of the variables, for messages */
} kb_constraints;

typedef struct kb_constrained_options {
    bool maximize;         /* false */
    size_t max_iterations; /* 3000; with 0 the start is only judged */
    double tolerance;      /* on the relative KKT residuals, in (0, 1) (1e-10) */

    /* A record for each iterate, with
     *   "move"       "start", "QP step", "corrected" (bent to follow the constraints),
     *                "restore" (towards the constraints alone) or "escape" (from a saddle)
     *   "t"          the part of the QP's step that was taken
     *   "x", "f"
     *   "violation"  the most by which x breaks a constraint */
    kb_trace trace;
} kb_constrained_options;

kb_constrained_options kb_constrained_defaults(void);

/* The residuals of the KKT conditions at x. Each is relative to the terms that make it up, so that
 * units do not matter. The multipliers have the right signs by construction. */
typedef struct kb_kkt_residuals {
    double stationarity;    /* ∇f = Jᵀy + z */
    double feasibility;     /* c(x) is within its bounds; x always is */
    double complementarity; /* a constraint with a multiplier is met with equality */
} kb_kkt_residuals;

/* A value that does not exist is NaN, as the multipliers are where there is no KKT point. */
typedef struct kb_constrained_result {
    kb_status status;
    char message[KB_MESSAGE_SIZE];
    double f;
    double violation;     /* the most by which x breaks a constraint */
    double gradient_norm; /* of the Lagrangian: |∇f − Jᵀy − z| */
    kb_kkt_residuals kkt;
    kb_point_kind kind; /* among the points that meet the constraints */
    size_t freedom;     /* the directions left by equations and constraints with a multiplier */
    bool maximized;
    bool exact_hessian; /* the callbacks gave it */
    size_t iterations;
    size_t evaluations; /* points at which f and c were evaluated */

    /* These are NULL if the call was refused, and are released by kb_constrained_result_free. A
     * multiplier is the derivative of the optimum by the bound that is active. */
    size_t n, m;
    double *multipliers;       /* m: y */
    double *bound_multipliers; /* n: z */
    double *values;            /* m: c(x) */
    double *gradient;          /* n: ∇f */
    double *reaction;          /* n: Jᵀy + z, which balances ∇f */
    int8_t *active; /* n + m, as in active_set.h: the bound that is met, with a multiplier or not */
} kb_constrained_result;

/* Goes from x, which need not meet the constraints, to a local minimum. KB_OK says that the KKT
 * conditions hold, to the tolerance or else, where rounding forbids that, to 1e-6; and that the
 * Lagrangian curves upwards along the constraints or, where it is flat, that a search around x
 * found nothing lower. The other outcomes are
 *   KB_INFEASIBLE  x is a local minimum of the violation, which for convex constraints is a proof
 *   KB_UNBOUNDED   f fell without limit at points that meet the constraints
 *   KB_SADDLE      x is a KKT point with lower points beside it, and no iteration was left
 *   KB_SINGULAR    x is at a cusp of the region, where no multipliers exist
 *   KB_STALLED, KB_ITERATION_LIMIT, KB_DIVERGED, KB_STOPPED
 * After the last four, x is the lowest point seen that meets the constraints, if there was one.
 * Whatever the status, a result must be freed. */
kb_status kb_minimize_subject_to(const kb_objective *objective, const kb_constraints *constraints,
                                 double *x, const kb_constrained_options *options,
                                 kb_constrained_result *result);
void kb_constrained_result_free(kb_constrained_result *result);

KB_END_PUBLIC
#endif
