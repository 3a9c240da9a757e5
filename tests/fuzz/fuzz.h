/* The targets of scripts/fuzz. Each takes any bytes, and aborts if a promise is broken. */
#ifndef KB_TESTS_FUZZ_H
#define KB_TESTS_FUZZ_H

#include <kobai/kobai.h>

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

typedef struct fuzz_input {
    const char *text; /* the bytes, with a zero behind them */
    size_t size;
} fuzz_input;

#define promise(holds) ((holds) ? (void)0 : broken(#holds, __FILE__, __LINE__))
_Noreturn void broken(const char *what, const char *file, int line);

/* Whether the call succeeded. If not, it must have named a cause, which is then cleared. */
bool accepted(kb_status status, char *message);

/* A file that holds the bytes, and a stream that discards what it is given. */
const char *file_of(fuzz_input input);
FILE *nowhere(void);

/* One of the five formats, chosen by the input. */
kb_print_options print_options_for(fuzz_input input);

// clang-format off
#define FUZZ_TARGETS(X) \
    X(formula) X(typed_program) X(subscripts) X(layers) X(answer) X(literal) \
    X(table) X(matrix_market) X(npy) X(mps) X(cplex) X(idx) X(safetensors)
// clang-format on
#define DECLARE_TARGET(name) void fuzz_##name(fuzz_input input);
FUZZ_TARGETS(DECLARE_TARGET)

/* A program that was accepted prints, and comes back alike from the files that we write. */
void expect_sound_program(const kb_lp_model *model, fuzz_input input);

#endif
