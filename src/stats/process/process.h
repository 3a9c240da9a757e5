/* A Gaussian process with given parameters. It works on columns that are scaled to [0, 1], and on a
 * y that is centred and scaled, so that no answer depends on the units. */
#ifndef KB_STATS_PROCESS_PROCESS_H
#define KB_STATS_PROCESS_PROCESS_H

#include <kobai/gaussian_process.h>

/* The places in a list of parameters. */
enum {
    KB_GP_SIGNAL,
    KB_GP_NOISE,
    KB_GP_LENGTHS,
};

struct kb_gp {
    size_t n, d;
    kb_gp_kernel kernel;
    double *origin, *range; /* of each column */
    double centre, spread;  /* of y */
    kb_matrix X, U;         /* d × n: the scaled points, and the same in units of the lengths */
    double *y;

    double *theta; /* signal, noise and lengths, scaled */
    double mean;
    bool mean_known;
    double *lengths; /* in the data's units, for the result */

    kb_matrix R;   /* K = RᵀR */
    double *alpha; /* K⁻¹(y − mean) */
    double *spare; /* n numbers */
    void *block;
};

/* Sets U, R, alpha and an unknown mean from theta. Returns the log-likelihood of the scaled y, or
 * NaN if K cannot be factorised. */
double kb_gp_condition(kb_gp *p);

/* After kb_gp_condition, the upper triangle of W becomes −K⁻¹. V is n × n workspace. W may be R. */
void kb_gp_invert(const kb_gp *p, kb_matrix V, kb_matrix W);

/* After kb_gp_invert, the log-likelihood's derivatives by log theta. */
void kb_gp_gradient(kb_gp *p, kb_const_matrix W, double *gradient);

#endif
