/* Printing fits by maximum likelihood, and divergences. The options' names are those of the columns
 * of a line or a Gaussian, and of the parameters of a log-likelihood. */
#ifndef KOBAI_PRINT_LIKELIHOOD_H
#define KOBAI_PRINT_LIKELIHOOD_H

#include <kobai/divergence.h>
#include <kobai/line.h>
#include <kobai/print.h>
#include <kobai/typed_likelihood.h>

KB_BEGIN_PUBLIC

/* `chosen` are the options of the fit, or NULL for the defaults. `sources` says where each point's
 * errors came from, or is NULL. */
kb_status kb_print_line(FILE *stream, const kb_line_options *chosen, const char *sources,
                        const kb_line_result *result, const kb_print_options *options);

/* `typed` is NULL for a C function. */
kb_status kb_print_likelihood(FILE *stream, const kb_typed_likelihood *typed, const double *p,
                              const kb_likelihood_result *result, const kb_print_options *options);

kb_status kb_print_gaussian(FILE *stream, const kb_gaussian_result *result,
                            const kb_print_options *options);

/* The steps of the options are in nats, even if the answer is in bits. */
kb_status kb_print_divergence(FILE *stream, const kb_divergence_result *result, bool bits,
                              const kb_print_options *options);

KB_END_PUBLIC
#endif
