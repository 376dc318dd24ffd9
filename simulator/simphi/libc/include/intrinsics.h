/* The types and constants of the intrinsics. simphi declares each function when a file names it. */
#pragma once
#include <stdlib.h>

#define __vectors(bits) \
    typedef float __m##bits __attribute__((vector_size(bits / 8))); \
    typedef double __m##bits##d __attribute__((vector_size(bits / 8))); \
    typedef long long __m##bits##i __attribute__((vector_size(bits / 8)));
__vectors(128) __vectors(256) __vectors(512)
typedef long long __m64 __attribute__((vector_size(8)));
typedef unsigned char __mmask8;
typedef unsigned short __mmask16, __mmask;

#define _MM_ALIGN16 __attribute__((aligned(16)))
#define _MM_SHUFFLE(d, c, b, a) ((d) << 6 | (c) << 4 | (b) << 2 | (a))
#define _MM_SHUFFLE2(b, a) ((b) << 1 | (a))
#define _MM_TRANSPOSE4_PS(a, b, c, d) do { \
        __m128 __ab = _mm_unpacklo_ps(a, b), __cd = _mm_unpacklo_ps(c, d); \
        __m128 __AB = _mm_unpackhi_ps(a, b), __CD = _mm_unpackhi_ps(c, d); \
        (a) = _mm_movelh_ps(__ab, __cd), (b) = _mm_movehl_ps(__cd, __ab); \
        (c) = _mm_movelh_ps(__AB, __CD), (d) = _mm_movehl_ps(__CD, __AB); \
    } while (0)
#define _mm_test_all_zeros(a, b) _mm_testz_si128(a, b)

#define __sincos(mm, e, cosines, a) \
    ({ __typeof__(mm##_setzero_##e()) __angles = a; *(cosines) = mm##_cos_##e(__angles); mm##_sin_##e(__angles); })
#define _mm_sincos_ps(cosines, ...) __sincos(_mm, ps, cosines, (__VA_ARGS__))
#define _mm_sincos_pd(cosines, ...) __sincos(_mm, pd, cosines, (__VA_ARGS__))
#define _mm256_sincos_ps(cosines, ...) __sincos(_mm256, ps, cosines, (__VA_ARGS__))
#define _mm256_sincos_pd(cosines, ...) __sincos(_mm256, pd, cosines, (__VA_ARGS__))
#define _mm512_sincos_ps(cosines, ...) __sincos(_mm512, ps, cosines, (__VA_ARGS__))
#define _mm512_sincos_pd(cosines, ...) __sincos(_mm512, pd, cosines, (__VA_ARGS__))

#define _MM_HINT_NONE 0
#define _MM_HINT_NT 1
#define _MM_HINT_NTA 0
#define _MM_HINT_T2 1
#define _MM_HINT_T1 2
#define _MM_HINT_T0 3
#define _MM_HINT_ENTA 4
#define _MM_HINT_ET2 5
#define _MM_HINT_ET1 6
#define _MM_HINT_ET0 7

#define _MM_FROUND_TO_NEAREST_INT 0
#define _MM_FROUND_TO_NEG_INF 1
#define _MM_FROUND_TO_POS_INF 2
#define _MM_FROUND_TO_ZERO 3
#define _MM_FROUND_CUR_DIRECTION 4
#define _MM_FROUND_RAISE_EXC 0
#define _MM_FROUND_NO_EXC 8
#define _MM_FROUND_NINT 0
#define _MM_FROUND_FLOOR 1
#define _MM_FROUND_CEIL 2
#define _MM_FROUND_TRUNC 3
#define _MM_FROUND_RINT 4
#define _MM_FROUND_NEARBYINT 12

enum {
    _CMP_EQ_OQ, _CMP_LT_OS, _CMP_LE_OS, _CMP_UNORD_Q, _CMP_NEQ_UQ, _CMP_NLT_US, _CMP_NLE_US,
    _CMP_ORD_Q, _CMP_EQ_UQ, _CMP_NGE_US, _CMP_NGT_US, _CMP_FALSE_OQ, _CMP_NEQ_OQ, _CMP_GE_OS,
    _CMP_GT_OS, _CMP_TRUE_UQ, _CMP_EQ_OS, _CMP_LT_OQ, _CMP_LE_OQ, _CMP_UNORD_S, _CMP_NEQ_US,
    _CMP_NLT_UQ, _CMP_NLE_UQ, _CMP_ORD_S, _CMP_EQ_US, _CMP_NGE_UQ, _CMP_NGT_UQ, _CMP_FALSE_OS,
    _CMP_NEQ_OS, _CMP_GE_OQ, _CMP_GT_OQ, _CMP_TRUE_US
};
typedef enum {
    _MM_CMPINT_EQ, _MM_CMPINT_LT, _MM_CMPINT_LE, _MM_CMPINT_UNUSED, _MM_CMPINT_NE, _MM_CMPINT_NLT,
    _MM_CMPINT_NLE, _MM_CMPINT_GE = 5, _MM_CMPINT_GT
} _MM_CMPINT_ENUM;
typedef enum {
    _MM_ROUND_MODE_NEAREST, _MM_ROUND_MODE_DOWN, _MM_ROUND_MODE_UP, _MM_ROUND_MODE_TOWARD_ZERO,
    _MM_ROUND_MODE_DEFAULT
} _MM_ROUND_MODE_ENUM;
typedef enum {
    _MM_MANT_NORM_1_2, _MM_MANT_NORM_p5_2, _MM_MANT_NORM_p5_1, _MM_MANT_NORM_p75_1p5
} _MM_MANTISSA_NORM_ENUM;
typedef enum {
    _MM_MANT_SIGN_src, _MM_MANT_SIGN_zero, _MM_MANT_SIGN_nan
} _MM_MANTISSA_SIGN_ENUM;
typedef enum {
    _MM_SCALE_1 = 1, _MM_SCALE_2 = 2, _MM_SCALE_4 = 4, _MM_SCALE_8 = 8
} _MM_INDEX_SCALE_ENUM;

#define __orders1(x) x##A, x##B, x##C, x##D
#define __orders2(x) __orders1(x##A), __orders1(x##B), __orders1(x##C), __orders1(x##D)
#define __orders3(x) __orders2(x##A), __orders2(x##B), __orders2(x##C), __orders2(x##D)
typedef enum {
    __orders3(_MM_PERM_A), __orders3(_MM_PERM_B), __orders3(_MM_PERM_C), __orders3(_MM_PERM_D)
} _MM_PERM_ENUM;

/* Knights Corner's */
#define _mm512_setzero_pi _mm512_setzero_epi32
#define _mm512_undefined_pi _mm512_undefined_epi32
#define _mm512_set_1to16_pi _mm512_set_1to16_epi32
#define _mm512_set_16to16_pi _mm512_set_16to16_epi32
#define _mm512_set_1to8_pq _mm512_set_1to8_epi64
#define _mm512_set_8to8_pq _mm512_set_8to8_epi64

/* simphi has the sum and the carries of such an instruction as two intrinsics, and the second is free. */
#define __carrying(name, carries, ...) \
    __m512i __sum = _mm512_##name##_epi32(__VA_ARGS__); *(carries) = _mm512_carries_of_##name##_epi32(__VA_ARGS__); __sum;
#define __sets_carries(name, a, b, carries) \
    ({ __m512i __left = (a), __right = (b); __carrying(name, carries, __left, __right) })
#define __uses_carries(name, a, k, b, carries) \
    ({ __m512i __left = (a), __right = (b); __mmask16 __carried = (k); __carrying(name, carries, __left, __carried, __right) })
#define _mm512_addsetc_epi32(a, b, carries) __sets_carries(addsetc, a, b, carries)
#define _mm512_subsetb_epi32(a, b, borrows) __sets_carries(subsetb, a, b, borrows)
#define _mm512_subrsetb_epi32(a, b, borrows) __sets_carries(subrsetb, a, b, borrows)
#define _mm512_adc_epi32(a, k, b, carries) __uses_carries(adc, a, k, b, carries)
#define _mm512_sbb_epi32(a, k, b, borrows) __uses_carries(sbb, a, k, b, borrows)
#define _mm512_sbbr_epi32(a, k, b, borrows) __uses_carries(sbbr, a, k, b, borrows)

typedef enum {
    _MM_SWIZ_REG_NONE, _MM_SWIZ_REG_DCBA = 0, _MM_SWIZ_REG_CDAB, _MM_SWIZ_REG_BADC,
    _MM_SWIZ_REG_AAAA, _MM_SWIZ_REG_BBBB, _MM_SWIZ_REG_CCCC, _MM_SWIZ_REG_DDDD, _MM_SWIZ_REG_DACB
} _MM_SWIZZLE_ENUM;
typedef enum {
    _MM_BROADCAST32_NONE, _MM_BROADCAST_16X16 = 0, _MM_BROADCAST_1X16, _MM_BROADCAST_4X16
} _MM_BROADCAST32_ENUM;
typedef enum {
    _MM_BROADCAST64_NONE, _MM_BROADCAST_8X8 = 0, _MM_BROADCAST_1X8, _MM_BROADCAST_4X8
} _MM_BROADCAST64_ENUM;
typedef enum {
    _MM_EXPADJ_NONE, _MM_EXPADJ_4, _MM_EXPADJ_5, _MM_EXPADJ_8, _MM_EXPADJ_16, _MM_EXPADJ_24,
    _MM_EXPADJ_31, _MM_EXPADJ_32
} _MM_EXP_ADJ_ENUM;
#define __narrow(x) x##_UINT8, x##_SINT8, x##_UINT16, x##_SINT16
#define __conversions(x) \
    typedef enum { x##_PS_NONE, x##_PS_FLOAT16, __narrow(x##_PS) } x##_PS_ENUM; \
    typedef enum { x##_EPI32_NONE, __narrow(x##_EPI32) } x##_EPI32_ENUM; \
    typedef enum { x##_PD_NONE } x##_PD_ENUM; \
    typedef enum { x##_EPI64_NONE } x##_EPI64_ENUM;
__conversions(_MM_UPCONV) __conversions(_MM_DOWNCONV)
