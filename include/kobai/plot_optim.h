/* Pictures of quadratic forms, minimisers, fits, and linear, quadratic and dynamic programs.
 * plot.h says what they have in common. A kb_can_plot_ function tells before the solve whether the
 * plot would be refused. */
#ifndef KOBAI_PLOT_OPTIM_H
#define KOBAI_PLOT_OPTIM_H

#include <kobai/dp.h>
#include <kobai/inequalities.h>
#include <kobai/lp.h>
#include <kobai/match.h>
#include <kobai/model.h>
#include <kobai/plot.h>
#include <kobai/qp.h>
#include <kobai/quadform.h>
#include <kobai/roots.h>

KB_BEGIN_PUBLIC

/* A form of two variables: its contours, its principal axes, and its values around the unit circle,
 * or around the ellipse xᵀBx = 1 unless B.data is NULL. */
kb_status kb_can_plot_quadform(kb_const_matrix A, kb_error *error);
kb_status kb_plot_quadform(FILE *stream, kb_const_matrix A, kb_const_matrix B,
                           const kb_quadform_result *result, const kb_plot_options *options,
                           kb_error *error);

/* What was minimised. Start from {0} and set the objective. */
typedef struct kb_landscape {
    kb_objective objective;
    bool maximize;
    const char *formula;               /* the objective in words, for the title */
    const kb_constraints *constraints; /* the callbacks are not called outside their bounds, */
    const kb_inequalities *typed;      /* unless they come from these, which also name them */
} kb_landscape;

/* One run of kb_minimize, kb_minimize_subject_to or a search. */
typedef struct kb_plot_run {
    const char *name; /* of the method, or NULL */
    const kb_steps *steps;
    kb_status status;
} kb_plot_run;

/* The runs' paths, and beside them their convergence. The paths lie on the graph of a function of
 * one variable and over the contours of one of two; with more variables, f is drawn by the step. */
kb_status kb_plot_minimize(FILE *stream, const kb_landscape *landscape, const kb_plot_run *runs,
                           size_t count, const kb_plot_options *options, kb_error *error);

/* The residuals of the options' steps; and the path, on the graph of one equation in one unknown,
 * or among the curves of equations in two. x is the answer of kb_roots. */
kb_status kb_plot_roots(FILE *stream, kb_equations *equations, const double *x,
                        const kb_roots_result *result, const kb_plot_options *options,
                        kb_error *error);

/* The data, the fitted curve with its bands at a level such as 0.95, and the residuals. A model of
 * several columns is drawn as the observed values against the fitted ones. */
kb_status kb_plot_model_fit(FILE *stream, const kb_model *model, kb_data data, const double *p,
                            const kb_fit_result *result, double level,
                            const kb_plot_options *options, kb_error *error);
kb_status kb_plot_curve_fit(FILE *stream, const kb_curve *curve, const double *p,
                            const kb_fit_result *result, double level,
                            const kb_plot_options *options, kb_error *error);
kb_status kb_plot_polynomial_fit(FILE *stream, const kb_polynomial *polynomial, const double *p,
                                 const kb_fit_result *result, double level,
                                 const kb_plot_options *options, kb_error *error);

/* A program of two variables and at most 2000 rows: its region, the objective's contours and the
 * optimum or a ray. The options' steps add the path of the tableau or of the active-set method. */
kb_status kb_can_plot_program(const kb_lp_model *model, kb_error *error);
kb_status kb_plot_lp(FILE *stream, const kb_lp_model *model, const kb_lp_result *result,
                     const kb_plot_options *options, kb_error *error);
kb_status kb_plot_qp(FILE *stream, const kb_lp_model *model, const kb_qp_result *result,
                     const kb_plot_options *options, kb_error *error);

/* The graph or the table, with the first optimal path and, more lightly, the other ones. The
 * options' steps add the best value of each state. A graph has at most 40 nodes and 150 arcs. The
 * options' names are those of a knapsack's items. */
kb_status kb_can_plot_dp_path(const kb_path_problem *problem, kb_error *error);
kb_status kb_plot_dp_path(FILE *stream, const kb_path_problem *problem, const kb_dp_result *result,
                          const kb_plot_options *options, kb_error *error);
kb_status kb_plot_dp_stages(FILE *stream, const kb_stages *problem, const kb_dp_result *result,
                            const kb_plot_options *options, kb_error *error);
kb_status kb_plot_dp_allocation(FILE *stream, const kb_allocation *problem,
                                const kb_dp_result *result, const kb_plot_options *options,
                                kb_error *error);
kb_status kb_plot_dp_knapsack(FILE *stream, const kb_knapsack *problem, const kb_dp_result *result,
                              const kb_plot_options *options, kb_error *error);

/* The alignment as a path through the table, which the options' steps fill. A warping also shows
 * its two sequences with their pairs. */
kb_status kb_plot_match(FILE *stream, const kb_match_result *result, const kb_plot_options *options,
                        kb_error *error);
kb_status kb_plot_warp(FILE *stream, const double *x, const double *y,
                       const kb_match_result *result, const kb_plot_options *options,
                       kb_error *error);

KB_END_PUBLIC
#endif
