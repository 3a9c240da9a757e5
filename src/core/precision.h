/* Kernels that are written once for float and double.
 *
 * A file in meson's `real_kernel_sources` is compiled for each precision and each instruction set,
 * with the types of core/simd_real.h. Like any kernel file, it ends with a table. */
#ifndef KB_CORE_PRECISION_H
#define KB_CORE_PRECISION_H

#include "core/dispatch.h"

#define KB_DECLARE_REAL_KERNELS(type, table)                                                       \
    extern __attribute__((visibility("hidden"))) const type table##_float_baseline,                \
        table##_float_avx2, table##_float_avx512, table##_double_baseline, table##_double_avx2,    \
        table##_double_avx512

#ifdef KB_REAL
/* The table of this precision and level, to define it or to call through it. */
#define KB_REAL_TABLE(table) KB_AT_LEVEL(KB_AT_LEVEL(table, KB_REAL), KB_LEVEL)
#else
#define KB_REAL_KERNELS(table, in_double)                                                          \
    ((in_double) ? KB_KERNELS(table##_double) : KB_KERNELS(table##_float))
#endif

#endif
