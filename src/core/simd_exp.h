/* An exponential for the kernels that spend most of their time in it. It has none of the special
 * cases of SLEEF's, and is inlined, so that several run at once and no register is spilled. */
#ifndef KB_CORE_SIMD_EXP_H
#define KB_CORE_SIMD_EXP_H

#include "core/simd_words.h"

/* eˣ = 2ⁿ eʳ for |x| ≤ 700, to about a unit in the last place. Since |r| ≤ ½ log 2, Taylor's series
 * is below the rounding after r¹³/13!. */
KB_INLINE kb_vec kb_vexp_moderate(kb_vec x)
{
    const double to_integer = 0x1.8p52; /* leaves n in the low bits */
    kb_vec shifted = x * M_LOG2E + to_integer, n = shifted - to_integer;
    kb_vec r = (x - n * 0x1.62e42feep-1) - n * 0x1.a39ef35793c76p-33; /* log 2, in two parts */
    double factorial = 6227020800;
    kb_vec square = r * r, odd = kb_splat(1 / factorial), even = kb_splat(13 / factorial);
#pragma GCC unroll 6
    for (int power = 11; power > 0; power -= 2) { /* two short chains in place of a long one */
        factorial /= (power + 2) * (power + 1);
        odd = odd * square + 1 / factorial;
        even = even * square + power / factorial;
    }
    return (kb_vec)((kb_bits)(even + r * odd) + ((kb_bits)shifted << 52));
}

#endif
