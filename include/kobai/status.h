/* Outcomes and their messages. */
#ifndef KOBAI_STATUS_H
#define KOBAI_STATUS_H

#include <stdbool.h>
#include <stddef.h>

/* What stands between these two has C linkage and is exported from the shared library. */
#ifdef __cplusplus
#define KB_BEGIN_PUBLIC                                                                            \
    _Pragma("GCC visibility push(default)") extern "C"                                             \
    {
#define KB_END_PUBLIC                                                                              \
    }                                                                                              \
    _Pragma("GCC visibility pop")
#else
#define KB_BEGIN_PUBLIC _Pragma("GCC visibility push(default)")
#define KB_END_PUBLIC _Pragma("GCC visibility pop")
#endif

KB_BEGIN_PUBLIC

typedef enum kb_status {
    KB_OK, /* solved, and the evidence holds */

    /* The method ran. Its result says how far it came. */
    KB_ITERATION_LIMIT,
    KB_TIME_LIMIT,
    KB_CYCLING,    /* a pivot rule came back to a basis that it had left */
    KB_INFEASIBLE, /* no point meets the constraints */
    KB_STALLED,    /* no step makes progress, and the point is no solution */
    KB_SADDLE,     /* stationary, but not the kind of extremum that was asked for */
    KB_DIVERGED,   /* the iterates or their values ran away */
    KB_UNBOUNDED,  /* the objective has no optimum */
    KB_SINGULAR,   /* a matrix has lost rank, so the answer is not determined */
    KB_DEFECTIVE,  /* a matrix has too few eigenvectors to be diagonalised */
    KB_NOT_CONVEX, /* a matrix that must be positive definite is not */
    KB_INACCURATE, /* the method finished, but its answer failed the check */
    KB_STOPPED,    /* a callback asked to stop */
    KB_WRONG,      /* an answer that was given to be checked fails a condition */

    /* The call was refused or could not run. Only the message is set. */
    KB_BAD_INPUT,
    KB_TOO_LARGE, /* past a stated limit */
    KB_NO_MEMORY,
    KB_IO_ERROR,
} kb_status;

enum {
    KB_MESSAGE_SIZE = 512
};

/* The cause of a failure, for functions that have no result struct. NULL is always allowed. */
typedef struct kb_error {
    char message[KB_MESSAGE_SIZE];
} kb_error;

/* "ok", "iteration_limit" and so on: the names of the command's JSON. */
const char *kb_status_name(kb_status status);

/* Whether the method ran, solved or not, so that there is a result to read. */
bool kb_status_has_result(kb_status status);

/* The library's version, such as "0.1.0". */
const char *kb_version(void);

/* The instruction set in use: "baseline", "avx2" or "avx512". It is the best that the CPU has,
 * unless the environment variable KOBAI_SIMD names a lower one when the library is loaded. */
const char *kb_simd_name(void);

KB_END_PUBLIC
#endif
