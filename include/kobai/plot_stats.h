/* Pictures of data with what was fitted to it. plot.h says what they have in common. X has a sample
 * in each row, and the options' names are those of its columns. */
#ifndef KOBAI_PLOT_STATS_H
#define KOBAI_PLOT_STATS_H

#include <kobai/kmeans.h>
#include <kobai/line.h>
#include <kobai/mixture.h>
#include <kobai/plot.h>
#include <kobai/svm.h>
#include <kobai/whitening.h>

KB_BEGIN_PUBLIC

/* Two columns: the line, and each point's way to it. `chosen` is what kb_line_fit was given. */
kb_status kb_can_plot_line(kb_const_matrix X, kb_error *error);
kb_status kb_plot_line(FILE *stream, kb_const_matrix X, const kb_line_options *chosen,
                       const kb_line_result *result, const kb_plot_options *options,
                       kb_error *error);

/* The clusters and their centres, which the options' steps trace back to the start. More than two
 * columns are seen along their first two principal axes. `scales` are those of the clustering, or
 * NULL. */
kb_status kb_plot_kmeans(FILE *stream, kb_const_matrix X, kb_const_matrix centers,
                         const double *scales, const size_t *labels, const kb_plot_options *options,
                         kb_error *error);

/* Likewise the components, as ellipses of one and two standard deviations; or for one column their
 * densities over a histogram, in which `row_weights` count unless they are NULL. Beside that is the
 * BIC of each candidate, or else the log-likelihood of the options' steps. */
kb_status kb_plot_mixture(FILE *stream, kb_const_matrix X, const double *row_weights,
                          const kb_mixture_result *result, const kb_plot_options *options,
                          kb_error *error);

/* Two columns with their principal axes, or the first two scores of more; and the shares of the
 * variance. */
kb_status kb_plot_pca(FILE *stream, kb_const_matrix X, const kb_pca *pca,
                      const kb_plot_options *options, kb_error *error);

/* The first two columns before whitening, and after it. */
kb_status kb_plot_whitening(FILE *stream, kb_const_matrix X, const kb_whitening *whitening,
                            const kb_plot_options *options, kb_error *error);

/* The classes and the support vectors, with the boundary and the margin for two columns. For any
 * other number, two classes are drawn against f(x), and more along their principal axes. */
kb_status kb_plot_svm(FILE *stream, const kb_svm_problem *problem, const kb_svm_result *result,
                      const kb_plot_options *options, kb_error *error);

KB_END_PUBLIC
#endif
