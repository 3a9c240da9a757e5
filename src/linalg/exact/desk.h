/* The desk on which one exact calculation is done. It owns every matrix that is made on it, so a
 * method can return from anywhere. */
#ifndef KB_LINALG_EXACT_DESK_H
#define KB_LINALG_EXACT_DESK_H

#include <kobai/exact.h>

#include "core/fail.h"
#include "core/fraction.h"

/* KB_AT reaches its entries. */
typedef struct kb_fraction_matrix {
    mpq_t *data;
    size_t rows, cols, stride;
} kb_fraction_matrix;

typedef struct kb_desk {
    kb_exact_options options;
    kb_exact_result *result;
    kb_fraction_matrix A;
    const kb_const_matrix *B; /* the right-hand sides, or NULL */
    size_t steps;             /* reported so far */
    mpq_t factor, term;
    kb_fraction_matrix *made;
    size_t count, capacity;
} kb_desk;

typedef kb_status kb_exact_method(kb_desk *desk);

/* Checks A, lays it on a new desk, runs the method and clears the desk. */
kb_status kb_desk_run(kb_exact_method *method, kb_const_matrix A, bool square,
                      const kb_const_matrix *B, const kb_exact_options *options,
                      kb_exact_result *result);

static inline kb_fraction_matrix kb_fraction_block(kb_fraction_matrix M, size_t i, size_t j,
                                                   size_t rows, size_t cols)
{
    return (kb_fraction_matrix){&KB_AT(M, i, j), rows, cols, M.stride};
}

/* These make 0, I, A as typed, Aᵀ, AB and [A | B]. */
kb_status kb_desk_zeros(kb_desk *desk, size_t rows, size_t cols, kb_fraction_matrix *M);
kb_status kb_desk_identity(kb_desk *desk, size_t n, kb_fraction_matrix *M);
kb_status kb_desk_read(kb_desk *desk, const char *name, kb_const_matrix A, kb_fraction_matrix *M);
kb_status kb_desk_transpose(kb_desk *desk, kb_fraction_matrix A, kb_fraction_matrix *M);
kb_status kb_desk_product(kb_desk *desk, kb_fraction_matrix A, kb_fraction_matrix B,
                          kb_fraction_matrix *M);
kb_status kb_desk_join(kb_desk *desk, kb_fraction_matrix A, kb_fraction_matrix B,
                       kb_fraction_matrix *M);

/* C = AB and A −= B, in place. */
void kb_desk_multiply(kb_desk *desk, kb_fraction_matrix A, kb_fraction_matrix B,
                      kb_fraction_matrix C);
void kb_fraction_subtract(kb_fraction_matrix A, kb_fraction_matrix B);
bool kb_fraction_all_zero(kb_fraction_matrix M);

/* KB_TOO_LARGE unless `passes` sweeps over M are affordable in numbers as long as M's minors. */
kb_status kb_desk_afford(kb_desk *desk, kb_fraction_matrix M, size_t passes);

/* Copies M into a field of the result. */
kb_status kb_desk_publish(kb_desk *desk, kb_fraction_matrix M, kb_exact_matrix *field);

/* Publishes |E|² as the result's squared residual. E's rows lie one after the other. */
kb_status kb_desk_publish_residual(kb_desk *desk, kb_fraction_matrix E);

/* Reports a step if there is a trace. M has a rule after `bar` columns. */
__attribute__((format(printf, 4, 5))) kb_status kb_desk_show(kb_desk *desk, kb_fraction_matrix M,
                                                             size_t bar, const char *format, ...);

enum {
    KB_READABLE_FRACTION = 24 /* characters */
};

/* Whether no entry is longer than that. */
bool kb_exact_is_readable(const kb_exact_matrix *M);

#endif
