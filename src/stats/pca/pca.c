/* Principal components in public: check the input, centre and scale, choose a method, and judge the
 * evidence. */
#include <kobai/pca.h>

#include "core/fail.h"
#include "core/memory.h"
#include "core/value.h"
#include "core/vector.h"
#include "linalg/dense.h"
#include "linalg/probe.h"
#include "stats/pca/methods.h"
#include "stats/pca/rows.h"
#include "stats/sample.h"

#include <math.h>

enum {
    SHOWN_COLUMNS = 12,
    SHOWN_ROWS = 20,
    FEW_COLUMNS = 32,    /* go through the covariance, however few the rows */
    NAMED_COLUMNS = 200, /* the most among which a dependence is looked for */
};

static const double TOLERANCE = 1e-8;

kb_pca_options kb_pca_defaults(void)
{
    return (kb_pca_options){.components = KB_ALL_COMPONENTS, .share = 1, .center = true};
}

static kb_status check_input(kb_const_matrix X, const kb_pca_options *options, char *message)
{
    KB_TRY(kb_check_sample_shape(X, NULL, options->center ? 2 : 1, message));
    size_t most = kb_min_size(X.rows, X.cols);
    if (options->components == 0 ||
        (options->components > most && options->components != KB_ALL_COMPONENTS))
        return kb_fail(message, KB_BAD_INPUT,
                       "%zu components were asked for, but %zu × %zu data has from 1 to %zu",
                       options->components, X.rows, X.cols, most);
    if (!(options->share > 0 && options->share <= 1))
        return kb_fail(message, KB_BAD_INPUT,
                       "the share of the variance is %g, but must be above 0 and at most 1",
                       options->share);
    return KB_OK;
}

static bool is_tall(kb_const_matrix X)
{
    return X.rows > X.cols || X.cols <= FEW_COLUMNS;
}

/* The operations of forming the smaller of YᵀY and YYᵀ, and of finding a few of its eigenpairs. */
static double direct_cost(kb_const_matrix X)
{
    size_t order = kb_min_size(X.rows, X.cols);
    return (double)X.rows * (double)X.cols * (double)(order + (is_tall(X) ? 0 : 200)) +
           0.4 * kb_eigen_cost(order);
}

/* Without centring, a moment about 0 takes the place of the one about the mean. */
static void undo_centring(kb_pca_model *m)
{
    kb_matrix C = m->covariance;
    double weight = (double)m->pca.rows / (double)(m->pca.rows - m->pca.ddof);
    for (size_t i = 0; i < C.rows; i++)
        for (size_t j = 0; j < C.rows; j++)
            KB_AT(C, i, j) += weight * (m->mean[i] * m->mean[j]);
    for (size_t j = 0; j < m->pca.columns; j++) {
        m->column_variances[j] += weight * (m->mean[j] * m->mean[j]);
        m->mean[j] = 0;
    }
}

/* A column that varies by rounding alone counts as constant. Its factor is 0 during the fit. */
static void find_scales(kb_pca_model *m)
{
    double *variances = m->column_variances;
    for (size_t j = 0; j < m->pca.columns; j++) {
        bool varies = variances[j] > kb_rounding_variance(m->mean[j]);
        m->scales[j] = m->pca.standardized && varies ? sqrt(variances[j]) : 1;
        if (!varies || m->pca.standardized)
            variances[j] = varies;
    }
    kb_pca_set_totals(m);
    for (size_t j = 0; j < m->pca.columns; j++)
        m->factors[j] *= variances[j] > 0;
    kb_matrix C = m->covariance;
    for (size_t i = 0; i < C.rows; i++) {
        for (size_t j = 0; j < C.rows; j++)
            KB_AT(C, i, j) *= m->factors[i] * m->factors[j];
        KB_AT(C, i, i) = variances[i];
    }
}

static kb_status find_moments(const kb_pca_job *job)
{
    kb_pca_model *m = job->model;
    const kb_pca *pca = &m->pca;
    double ddof = (double)pca->ddof;
    if (m->covariance.rows > 0) {
        KB_TRY(kb_sample_covariance(job->X, NULL, pca->names, ddof, m->mean, m->covariance,
                                    job->message));
        for (size_t j = 0; j < pca->columns; j++)
            m->column_variances[j] = KB_AT(m->covariance, j, j);
    } else {
        KB_TRY(kb_sample_variances(job->X, NULL, pca->names, ddof, m->mean, m->column_variances,
                                   job->message));
    }
    if (!pca->centered)
        undo_centring(m);
    double largest = kb_max_abs(pca->columns, m->column_variances);
    if (!isfinite(largest * (double)pca->rows * (double)pca->columns))
        return kb_fail(job->message, KB_BAD_INPUT,
                       "the values are too large for their squares to be held; change their unit");
    find_scales(m);
    if (pca->total_variance > 0)
        return KB_OK;
    return kb_fail(job->message, KB_BAD_INPUT,
                   "every column is constant, so there is no variance to analyse");
}

/* True if the callback asks to stop. */
static bool report_working(const kb_pca_job *job, kb_trace trace)
{
    const kb_pca *pca = &job->model->pca;
    size_t d = pca->columns, count = 0;
    if (!trace.on_step || d > SHOWN_COLUMNS)
        return false;
    double rows[SHOWN_ROWS * SHOWN_COLUMNS];
    kb_value values[3];
    values[count++] = kb_point("mean", pca->mean, d);
    if (pca->standardized)
        values[count++] = kb_point("deviations", pca->scales, d);
    if (pca->rows <= SHOWN_ROWS) {
        kb_matrix Y = kb_matrix_of(rows, pca->rows, d);
        kb_centre_rows(pca, job->X, Y);
        values[count++] = KB_GRID(pca->standardized ? "standardised" : "centred", Y);
    }
    return trace.on_step(&(kb_step){0, count, values}, trace.user) != 0 ||
           KB_TRACE(trace, 1, KB_GRID("covariance", pca->covariance)) ||
           KB_TRACE(trace, 2, kb_list("eigenvalues", pca->variances, pca->count),
                    KB_GRID("eigenvectors", pca->axes));
}

/* For p = Vᵀc with a probe c, Vp must be c, and Cp must be VᵀΛc. */
static kb_status gather_evidence(const kb_pca_job *job)
{
    kb_pca *pca = &job->model->pca;
    size_t k = pca->count, d = pca->columns;
    double *c, *back, *p, *Cp;
    void *block = KB_ALLOC_PARTS(KB_PART(c, k), KB_PART(back, k), KB_PART(p, d), KB_PART(Cp, d));
    if (!block)
        return kb_no_memory(job->message);
    for (size_t i = 0; i < k; i++)
        c[i] = kb_probe(i);
    kb_scale(k, 1 / kb_norm(k, c), c, c);
    kb_matvec_transposed(pca->axes, c, p);
    kb_matvec(pca->axes, p, back);
    kb_axpy(k, -1, c, back);
    pca->orthogonality = kb_norm(k, back);
    if (pca->covariance.rows > 0) {
        kb_matvec(pca->covariance, p, Cp);
    } else if (!kb_times_covariance(pca, job->X, kb_view(p, 1, d), kb_matrix_of(Cp, 1, d))) {
        kb_free(block);
        return kb_no_memory(job->message);
    }
    for (size_t i = 0; i < k; i++)
        c[i] *= pca->variances[i];
    kb_matvec_transposed(pca->axes, c, p);
    kb_axpy(d, -1, p, Cp);
    pca->residual = kb_norm(d, Cp) / pca->variances[0];
    kb_free(block);
    double tolerance = TOLERANCE; /* and what was taken for rounding, and set to 0 */
    for (size_t i = pca->rank; i < k; i++)
        tolerance += (double)(d + 1) * kb_pca_rounding_along(pca, &KB_AT(pca->axes, i, 0)) /
                     pca->variances[0];
    if (pca->residual <= tolerance && pca->orthogonality <= TOLERANCE)
        return KB_OK;
    return kb_fail(
        job->message, KB_INACCURATE,
        "the residual is %.1e and the loss of orthogonality %.1e, but both should be below %.0e",
        pca->residual, pca->orthogonality, TOLERANCE);
}

/* The checks that other methods refuse data by give the note. */
static kb_status name_faulty_columns(kb_pca_model *m, char *message)
{
    const kb_pca *pca = &m->pca;
    size_t d = pca->columns;
    if (!pca->centered)
        return KB_OK;
    double *mean = kb_alloc(d, sizeof *mean);
    if (!mean)
        return kb_no_memory(message);
    for (size_t j = 0; j < d; j++)
        mean[j] = pca->mean[j] * m->factors[j];
    bool dependent = pca->shares[pca->count - 1] < 1e-11 && pca->rows > d && d <= NAMED_COLUMNS;
    kb_status status =
        dependent && pca->covariance.rows > 0
            ? kb_check_independent(mean, pca->covariance, pca->names, m->note)
            : kb_check_not_constant(d, mean, pca->column_variances, 1, pca->names, m->note);
    kb_free(mean);
    return status == KB_NO_MEMORY ? kb_no_memory(message) : KB_OK;
}

static kb_status fit(kb_pca_job *job, const kb_pca_options *options, kb_pca_method method)
{
    kb_const_matrix X = job->X;
    size_t count = kb_min_size(options->components, kb_min_size(X.rows, X.cols));
    kb_pca_model *m = job->model =
        kb_pca_model_new(count, X.cols, options->names, method == KB_PCA_COVARIANCE);
    if (!m)
        return kb_no_memory(job->message);
    m->pca.rows = X.rows;
    m->pca.ddof = options->ddof;
    m->pca.centered = options->center;
    m->pca.standardized = options->standardize;
    m->pca.method = method;
    KB_TRY(find_moments(job));
    if (method == KB_PCA_LANCZOS)
        KB_TRY(kb_lanczos(job, (kb_const_matrix){0}, direct_cost(X), m->variances, m->axes));
    else
        KB_TRY(method == KB_PCA_COVARIANCE ? kb_pca_of_tall(job) : kb_pca_of_wide(job));
    kb_settle_components(&m->pca, is_tall(X) ? 1 : (double)X.cols, m->variances, m->axes);
    if (m->variances[0] == 0)
        return kb_fail(job->message, KB_BAD_INPUT, "the data varies only in its last digits");
    kb_pca_set_shares(m, options->share);
    if (report_working(job, options->trace))
        return kb_stopped(job->message);
    KB_TRY(name_faulty_columns(m, job->message));
    KB_TRY(gather_evidence(job));
    kb_pca_set_totals(m);
    return KB_OK;
}

kb_status kb_pca_new(kb_const_matrix X, const kb_pca_options *options, kb_pca **pca,
                     kb_error *error)
{
    kb_pca_options chosen = options ? *options : kb_pca_defaults();
    kb_pca_job job = {.X = X, .trace = chosen.trace, .message = KB_MESSAGE_OF(error)};
    *pca = NULL;
    KB_TRY(check_input(X, &chosen, job.message));
    kb_status status = KB_ITERATION_LIMIT;
    if (chosen.components != KB_ALL_COMPONENTS &&
        kb_lanczos_may_pay(X.cols, chosen.components, 2 * (double)X.rows, direct_cost(X)))
        status = fit(&job, &chosen, KB_PCA_LANCZOS);
    if (status == KB_ITERATION_LIMIT) {
        kb_pca_free((kb_pca *)job.model);
        status = fit(&job, &chosen, is_tall(X) ? KB_PCA_COVARIANCE : KB_PCA_GRAM);
    }
    if (status == KB_OK) {
        *pca = &job.model->pca;
        return KB_OK;
    }
    kb_pca_free((kb_pca *)job.model);
    /* A NaN spoils every product and is refused there, which saves a pass to look for one. */
    KB_TRY(kb_check_sample_entries(X, chosen.names, false, job.message));
    return status;
}
