/* For kb_floats, what simd.h has for doubles. */
#ifndef KB_CORE_SIMD_SINGLE_H
#define KB_CORE_SIMD_SINGLE_H

#include "core/simd.h"

typedef int32_t kb_ints __attribute__((vector_size(8 * KB_LANES), aligned(4)));

/* Lane by lane, a < b ? yes : no. */
KB_INLINE kb_ints kb_floats_if_less(kb_floats a, kb_floats b, kb_ints yes, kb_ints no)
{
#if defined(__AVX512F__)
    return (kb_ints)_mm512_mask_mov_epi32((__m512i)no, _mm512_cmp_ps_mask(a, b, _CMP_LT_OQ),
                                          (__m512i)yes);
#elif defined(__AVX2__)
    return (kb_ints)_mm256_blendv_ps((__m256)no, (__m256)yes, _mm256_cmp_ps(a, b, _CMP_LT_OQ));
#else
    return ((a < b) & yes) | (~(a < b) & no);
#endif
}

/* Both give b if either is NaN. */
KB_INLINE kb_floats kb_floats_min(kb_floats a, kb_floats b)
{
#ifdef KB_X86
    return KB_X86(min_ps)(a, b);
#else
    return (kb_floats)kb_floats_if_less(a, b, (kb_ints)a, (kb_ints)b);
#endif
}

KB_INLINE kb_floats kb_floats_max(kb_floats a, kb_floats b)
{
#ifdef KB_X86
    return KB_X86(max_ps)(a, b);
#else
    return (kb_floats)kb_floats_if_less(b, a, (kb_ints)a, (kb_ints)b);
#endif
}

KB_INLINE kb_floats kb_floats_sqrt(kb_floats v)
{
#ifdef KB_X86
    return KB_X86(sqrt_ps)(v);
#else
    return (kb_floats){sqrtf(v[0]), sqrtf(v[1]), sqrtf(v[2]), sqrtf(v[3])};
#endif
}

#endif
