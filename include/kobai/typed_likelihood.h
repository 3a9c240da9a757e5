/* A typed log-likelihood of one row of a table, such as "log(rate) - rate*x". The rows are
 * independent, so that of the table is the sum. Its derivatives are exact. */
#ifndef KOBAI_TYPED_LIKELIHOOD_H
#define KOBAI_TYPED_LIKELIHOOD_H

#include <kobai/likelihood.h>
#include <kobai/model.h>

KB_BEGIN_PUBLIC

/* It is compiled once and never changes, so threads may share it. */
typedef struct kb_typed_likelihood kb_typed_likelihood;

/* `names` are those of the columns. The options' `start` names the parameters, in its order, and
 * any other name is refused. They have no `fixed`: type those values into the text. */
kb_status kb_typed_likelihood_new(const char *text, const char *const *names, size_t columns,
                                  const kb_model_options *options, kb_typed_likelihood **likelihood,
                                  kb_error *error);
void kb_typed_likelihood_free(kb_typed_likelihood *likelihood);

bool kb_typed_likelihood_uses(const kb_typed_likelihood *likelihood, size_t column);

/* kb_maximum_likelihood over the rows. A weight counts a row so many times; there are no sigmas. */
kb_status kb_typed_likelihood_fit(const kb_typed_likelihood *likelihood, kb_data data, double *p,
                                  const kb_likelihood_options *options,
                                  kb_likelihood_result *result);

/* Looks for the first row that cannot be used at p. If there is one, this gives KB_BAD_INPUT and
 * the reason, and sets *row, which counts from 0. It also refuses, with *row = SIZE_MAX, a density
 * whose logarithm was forgotten. */
kb_status kb_typed_likelihood_check(const kb_typed_likelihood *likelihood, kb_data data,
                                    const double *p, size_t *row, kb_error *error);

KB_END_PUBLIC
#endif
