/* Problems of W. Hock and K. Schittkowski, Test Examples for Nonlinear Programming Codes (1981),
 * with their numbers, optima and starts. For 106, 112 and 116 the optimum is the lower one that has
 * been published since. Problems 16, 17, 59, 72, 101 to 103, 107, 109, 112 and 114 agree with their
 * coding in OptimizationProblems.jl, and 118 with that in CUTEst. */
#ifndef KB_TESTS_HOCK_SCHITTKOWSKI_H
#define KB_TESTS_HOCK_SCHITTKOWSKI_H

#include <stddef.h>

enum {
    HS_COUNT = 98,
    HS_MAX_VARIABLES = 15,
    HS_MAX_ROWS = 20,
};

typedef struct hs_problem {
    int number;
    double optimum;
    size_t n; /* the variables are x1, ..., xn */
    double start[HS_MAX_VARIABLES];
    const char *objective, *constraints;
} hs_problem;

extern const hs_problem hs_problems[HS_COUNT];

#endif
