/* Gaussian-process regression: y = mean + f(x) + noise, where the values of f are jointly normal
 * with covariances signal² C(r), and r² = Σⱼ ((xⱼ − x′ⱼ) / lengthⱼ)². */
#ifndef KOBAI_GAUSSIAN_PROCESS_H
#define KOBAI_GAUSSIAN_PROCESS_H

#include <kobai/matrix.h>
#include <kobai/trace.h>

KB_BEGIN_PUBLIC

enum {
    KB_GP_MAX_ROWS = 10000, /* time grows as the cube of the rows, and memory as the square */
    KB_GP_MAX_COLUMNS = 1000,
};

typedef enum kb_gp_kernel {
    KB_GP_MATERN,   /* C = (1 + a + a²/3) exp(−a) with a = √5 r: f has two derivatives */
    KB_GP_GAUSSIAN, /* C = exp(−r²/2): f has all of them */
} kb_gp_kernel;

/* In the units of the data. */
typedef struct kb_gp_parameters {
    double mean;
    double signal, noise;  /* standard deviations */
    const double *lengths; /* one for each column */
} kb_gp_parameters;

/* Step records hold "start", "log_likelihood", "signal", "noise" and "lengths". */
typedef struct kb_gp_options {
    kb_gp_kernel kernel;      /* KB_GP_MATERN */
    kb_gp_parameters known;   /* what is unknown, NaN or NULL, is fitted (all of them) */
    bool prior;               /* weak log-normal priors steady a fit to very few rows (false) */
    size_t max_iterations;    /* from each of three starts (200) */
    const char *const *names; /* of the columns, for messages (NULL) */
    kb_trace trace;
} kb_gp_options;

kb_gp_options kb_gp_defaults(void);

typedef struct kb_gp kb_gp;

typedef struct kb_gp_result {
    kb_status status;
    char message[KB_MESSAGE_SIZE]; /* with KB_OK, says if a parameter is at the end of its range */
    kb_gp *process;
    kb_gp_kernel kernel;
    size_t rows, cols;
    kb_gp_parameters parameters;
    double log_likelihood; /* of y, with f integrated out */
    size_t iterations;
    /* The evidence. The gradient is by the logarithms of the fitted parameters. When each row is
     * predicted from the others, the errors have the root mean square `left_out_error`; divided by
     * their predicted standard deviations they have `left_out_ratio`, which should be near 1. */
    double gradient_norm, left_out_error, left_out_ratio;
} kb_gp_result;

/* Fits the unknown parameters by maximum likelihood to X, with a sample in each row, and y. Both
 * are copied. A length is sought within a factor of 1000 of its column's range, and the signal
 * within one of 100 of the standard deviation of y. 10⁻¹⁰ signal² is added to the variance of the
 * noise, so that even repeated rows without noise can be factorised. */
kb_status kb_gp_fit(kb_const_matrix X, const double *y, const kb_gp_options *options,
                    kb_gp_result *result);

/* Safe after any outcome. */
void kb_gp_result_free(kb_gp_result *result);

/* For each row of X, the mean and the standard deviation of mean + f(x), given the data and the
 * parameters. A new observation has the noise besides. `deviations` may be NULL. */
kb_status kb_gp_predict(const kb_gp *process, kb_const_matrix X, double *means, double *deviations,
                        kb_error *error);

KB_END_PUBLIC
#endif
