/* Linear programming: the book's tableau in exact fractions, and a sparse revised simplex method.
 *
 *     kb_lp_model_parse("max 3x+4y; 2x+y<=10; x+3y<=12", NULL, &model, &error);
 *     kb_lp_result result;
 *     if (kb_lp(model, NULL, &result) == KB_OK)
 *         printf("%s at x = %g\n", result.exact.objective, result.x[0]);
 *     kb_lp_result_free(&result);
 *
 * The model has m rows and n variables. */
#ifndef KOBAI_LP_H
#define KOBAI_LP_H

#include <kobai/lp_model.h>
#include <kobai/trace.h>

KB_BEGIN_PUBLIC

enum {
    /* The size of a classroom model. */
    KB_LP_CLASSROOM_ROWS = 20,
    KB_LP_CLASSROOM_VARIABLES = 30,
    /* Past these the tableau is refused with KB_TOO_LARGE: its entries, and those of all the step
     * records of one solve. So it is when an entry grows to 65536 bits, or all of them to 8 MB. */
    KB_LP_MAX_TABLEAU = 50000,
    KB_LP_MAX_RECORDED = 2000000,
};

typedef enum kb_lp_method {
    /* The tableau for a classroom model whose numbers look typed, and not computed; the revised
     * method for any other, and, without a trace, for one on which the tableau takes 2000 pivots.
     */
    KB_LP_AUTOMATIC,
    KB_LP_TABLEAU,
    KB_LP_REVISED,
} kb_lp_method;

typedef enum kb_lp_simplex {
    KB_LP_EITHER, /* the method chooses; the tableau takes the primal, unless it has a start */
    KB_LP_PRIMAL,
    KB_LP_DUAL,
} kb_lp_simplex;

/* Of the tableau. In the dual simplex, rows and columns change places. */
typedef enum kb_lp_rule {
    /* The most negative entry of the objective row enters, and a tie in the ratio test goes to the
     * lexicographically least row. It cannot cycle. */
    KB_LP_LEXICOGRAPHIC,
    /* The same, but a tie goes to the smallest index. It may end with KB_CYCLING. */
    KB_LP_DANTZIG,
    /* The first negative entry enters, and a tie goes to the smallest index. It cannot cycle. */
    KB_LP_BLAND,
} kb_lp_rule;

/* A basis has one of these for each variable, and then for each row's activity (A x)ᵢ. */
enum {
    KB_LP_BASIC,
    KB_LP_AT_LOWER,
    KB_LP_AT_UPPER,
    KB_LP_AT_ZERO, /* free, and not basic */
};

typedef struct kb_lp_options {
    kb_lp_method method;   /* KB_LP_AUTOMATIC */
    kb_lp_simplex simplex; /* KB_LP_EITHER */
    kb_lp_rule rule;       /* KB_LP_LEXICOGRAPHIC */

    /* The first pivots of the tableau, as "x2/x4, x1/x3": what enters, and what leaves. If a pivot
     * has one name, the ratio test finds the other. The rule goes on where the list ends. One that
     * is not allowed gives KB_STOPPED, and the message says why (NULL). */
    const char *pivots;

    /* A basis to start from, usually that of a result before the model was changed. Mark rows that
     * were added since as KB_LP_BASIC. It is repaired if it is no basis (NULL). */
    const uint8_t *start;

    bool relax;            /* ignore integer marks, which are otherwise refused (false) */
    bool presolve;         /* of the revised method (true) */
    bool sensitivity;      /* ranges and uniqueness, which the tableau always gives (false) */
    size_t max_iterations; /* SIZE_MAX */
    double max_seconds;    /* INFINITY */

    /* A record for the start and for each pivot, with "phase", "entering", "leaving" and
     * "objective". The revised method adds "infeasibility", a count of broken conditions.
     * The tableau has a record for the start of each phase too, and adds:
     *   "tableau"      after the pivot: the constraints' rows, then the objective's; the right-hand
     *                  side is last. A minimum of z is found as the maximum of −z.
     *   "x"            the model's variables at that basis
     *   "columns", "basis"   the names of its columns and rows
     *   "artificials"  how many of the last columns may not enter
     *   "ratios"       of the test that led to the pivot: by row, or in the dual simplex by column
     *   "degenerate"   whether its ratio was 0
     *   "note"         on how the pivot was chosen, or on what the phase does
     *   "meanings"     in the first record: what each column stands for */
    kb_trace trace;

    /* Once a solve has taken a second, this gets "phase" and "objective" five times a second. */
    kb_trace progress;
} kb_lp_options;

kb_lp_options kb_lp_defaults(void);

/* Recomputed on the model as given, each relative to the terms that make it up. The tableau's
 * residuals are exactly 0. What does not apply is NaN. */
typedef struct kb_lp_evidence {
    double primal_residual, dual_residual, gap;
    double certificate_residual; /* what should be zero in a Farkas vector or a ray */
    double certificate_margin;   /* what must be positive: the contradiction, or the gain */
} kb_lp_evidence;

/* The numbers of a result as fractions such as "18/5". An infinite one is NULL. */
typedef struct kb_lp_exact {
    const char *objective;
    const char *const *x, *const *reduced_costs;
    const char *const *activities, *const *slacks, *const *duals;
    const char *const *certificate;
    const char *const *cost_low, *const *cost_high, *const *rhs_low, *const *rhs_high;
    const char *const *other_x;
} kb_lp_exact;

typedef enum kb_lp_uniqueness {
    KB_LP_UNCHECKED,
    KB_LP_UNIQUE,
    KB_LP_NOT_UNIQUE,
} kb_lp_uniqueness;

/* An array that does not apply to the outcome is NULL. */
typedef struct kb_lp_result {
    kb_status status;
    char message[KB_MESSAGE_SIZE];
    kb_lp_method method; /* the one that ran */
    kb_lp_simplex simplex;
    kb_lp_rule rule;
    size_t iterations;

    double objective; /* at x; NaN if the model is infeasible or unbounded */
    /* The optimum; a feasible point if the model is unbounded; or the last point, feasible or not.
     */
    const double *x;          /* n */
    const double *activities; /* m: A x */
    const double *slacks;     /* m: how far the activity is from the nearer bound */
    const uint8_t *basis;     /* n + m */

    /* Of an optimum. */
    const double *duals;         /* m shadow prices: the optimum's derivative by each row's bound */
    const double *reduced_costs; /* n: c − Aᵀy */

    /* If infeasible, m multipliers y (Farkas): the least yᵀr within the rows' bounds exceeds the
     * greatest (Aᵀy)ᵀx within the variables' bounds. If two bounds cross, the message names them
     * and there is no certificate. If unbounded, n entries of a ray from x. The largest entry is
     * ±1. */
    const double *certificate;
    kb_lp_evidence evidence;

    /* The intervals in which one cost (n) or one row's bound (m) may move while the basis stays
     * optimal. The bound of a row is the nearer one; an equation's two move together. */
    const double *cost_low, *cost_high, *rhs_low, *rhs_high;
    kb_lp_uniqueness uniqueness; /* of x */
    const double *other_x;       /* n: from the tableau, another optimum if there is one */

    kb_lp_exact exact; /* from the tableau */

    struct kb_lp_answer *store; /* private */
} kb_lp_result;

/* KB_OK, KB_INFEASIBLE and KB_UNBOUNDED are said only if their evidence holds; otherwise the status
 * is KB_INACCURATE. Free the result, whatever the status. */
kb_status kb_lp(const kb_lp_model *model, const kb_lp_options *options, kb_lp_result *result);
void kb_lp_result_free(kb_lp_result *result);

/* The dual problem, with a row for each variable and a variable for each row. The variables are y1,
 * y2, ..., and their optimum is the shadow prices. A row with two different bounds has one for
 * each, and so has every bound on a variable other than its sign; the dual's notes name those. */
kb_status kb_lp_dual(const kb_lp_model *model, kb_lp_model **dual, kb_error *error);

KB_END_PUBLIC
#endif
