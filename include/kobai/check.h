/* Judging an answer that was worked out by hand.
 *
 *     kb_verdict verdict;
 *     if (kb_check_solve(A, b, "[1.4 1.2]", &verdict) != KB_OK)
 *         puts(verdict.message);
 *
 * An answer is text: named parts such as "x=3.6, y=14/5" or "values=[2 7]", or one list without a
 * name. It is right if some exact solution rounds to it. A decimal stands for every number that
 * rounds to it, so 0.33 stands for 0.325 to 0.335, and 1235 for 1234.5 to 1235.5. Fractions,
 * formulas such as 1/sqrt(5), and whole numbers below 100 are exact. docs/checking.md has more.
 *
 * Each function returns KB_OK for a right answer and KB_WRONG for a wrong one. An answer that
 * cannot be read is KB_BAD_INPUT. Any other status is that of a solver which could not decide. */
#ifndef KOBAI_CHECK_H
#define KOBAI_CHECK_H

#include <kobai/constrained.h>
#include <kobai/dp.h>
#include <kobai/lp_model.h>
#include <kobai/model.h>

KB_BEGIN_PUBLIC

/* Past these a call is refused with KB_TOO_LARGE. */
enum {
    KB_CHECK_MAX_BYTES = 200000,    /* of an answer */
    KB_CHECK_MAX_UNKNOWNS = 1000,   /* also the rows of a program */
    KB_CHECK_MAX_VECTOR_ORDER = 60, /* of a matrix whose eigenvectors are judged */
};

enum {
    KB_MAX_CONDITIONS = 12
};

/* One thing that must be true of the answer, at the equation or entry where it is least so. */
typedef struct kb_condition {
    const char *name; /* a constant string, such as "Av = λv" */
    bool holds;
    double miss;    /* by how much the answer as typed misses it; NaN if it is no matter of size */
    double allowed; /* how much of that the rounding of its digits explains */
} kb_condition;

typedef struct kb_verdict {
    kb_status status;
    char message[KB_MESSAGE_SIZE]; /* with KB_WRONG, the first condition that fails, and where */
    size_t count;
    kb_condition conditions[KB_MAX_CONDITIONS];
} kb_verdict;

/* Av = λv or, unless B.data is NULL, Av = λBv. The parts are
 *   value, vector     one eigenvalue, one eigenvector, or a pair; also called lambda and v
 *   values, vectors   all of them, in any order; a row is a vector
 *   P                 in place of `vectors`, with a column for each
 * Entries may be complex, as in 1-2i. A list without a name is the eigenvalues or one vector. */
kb_status kb_check_eig(kb_const_matrix A, kb_const_matrix B, const char *answer,
                       kb_verdict *verdict);

/* The form xᵀAx on the unit sphere or, unless B.data is NULL, on xᵀBx = 1. The parts are min, max,
 * argmin and argmax (of any length and sign), values and definiteness. A list without a name is the
 * values or the direction of an extreme, which may also be given by the `names`, if not NULL. */
kb_status kb_check_quadform(kb_const_matrix A, kb_const_matrix B, const char *const *names,
                            const char *answer, kb_verdict *verdict);

/* Any x that solves Ax = b or, if none does, makes |Ax − b| least. Its entries may be named x1, x2,
 * ..., or, if there are at most three, x, y and z. */
kb_status kb_check_solve(kb_const_matrix A, const double *b, const char *answer,
                         kb_verdict *verdict);

/* Any root of the equations. The unknowns have the problem's names, or else are x1, x2, ... */
kb_status kb_check_roots(const kb_fit_problem *equations, const char *answer, kb_verdict *verdict);

typedef struct kb_optimum_problem {
    const kb_objective *objective;
    const kb_constraints *constraints; /* or NULL */
    bool maximize;
    const char *const *names; /* of the variables (NULL: x1, x2, ...) */
    const double *start;      /* the answer must be as good as what is found from here (NULL) */
} kb_optimum_problem;

/* A local minimum or maximum, and perhaps the value f there. */
kb_status kb_check_optimum(const kb_optimum_problem *problem, const char *answer,
                           kb_verdict *verdict);

/* The parameters of a least-squares fit that is as good as the one found from `start`, and perhaps
 * its rss. Of the options, which may be NULL, only the bounds are used. */
kb_status kb_check_fit(const kb_fit_problem *problem, const double *start,
                       const kb_fit_options *options, const char *answer, kb_verdict *verdict);
/* The same for a typed model, from its own start. */
kb_status kb_check_model_fit(const kb_model *model, kb_data data, const kb_fit_options *options,
                             const char *answer, kb_verdict *verdict);

/* A linear or a convex quadratic program. The answer has any of the variables' values, the
 * objective, and the duals, as a list or under the rows' names; or it is the word infeasible or
 * unbounded. */
kb_status kb_check_program(const kb_lp_model *model, const char *answer, kb_verdict *verdict);

/* Dynamic programs. The answer has choices, a value or both, or is the word infeasible. The choices
 * are as they are printed: a path's nodes, states from 1, amounts, or how often each item is taken.
 * A load may instead be given as items, by their numbers from 1 or by their `names` (or NULL). */
kb_status kb_check_path(const kb_path_problem *problem, const char *answer, kb_verdict *verdict);
kb_status kb_check_stages(const kb_stages *problem, const char *answer, kb_verdict *verdict);
kb_status kb_check_allocation(const kb_allocation *problem, const char *answer,
                              kb_verdict *verdict);
kb_status kb_check_knapsack(const kb_knapsack *problem, const char *const *names,
                            const char *answer, kb_verdict *verdict);

KB_END_PUBLIC
#endif
