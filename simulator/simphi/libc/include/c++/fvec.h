// The SIMD classes of floats for SSE and AVX.
#pragma once
#include <__vector_classes.h>
#include <__begin>

struct F32vec4 : simd_classes::_holder<__m128> {
    _BASICS(F32vec4, __m128, float, _mm, ps)
    _NARROW_FLOATS(_mm, ps) _FLOAT_COMPARISONS(_BY_NAME, _mm, ps) _SAME1(rcp, _mm, ps) _SAME1(rsqrt, _mm, ps)
    _MEMBER float _reduce_add(const F32vec4 &a)
    {
        __m128 pairs = _mm_add_ps(a.vec, _mm_movehl_ps(a.vec, a.vec));
        return _mm_cvtss_f32(_mm_add_ss(pairs, _mm_shuffle_ps(pairs, pairs, 1)));
    }
};

struct F32vec8 : simd_classes::_holder<__m256> {
    _BASICS(F32vec8, __m256, float, _mm256, ps)
    _NARROW_FLOATS(_mm256, ps) _FLOAT_COMPARISONS(_BY_PREDICATE, F32vec8, _mm256_cmp_ps)
    _SAME1(rcp, _mm256, ps) _SAME1(rsqrt, _mm256, ps)
    _MEMBER float _reduce_add(const F32vec8 &a) { return F32vec4::_reduce_add(_mm_add_ps(_mm256_castps256_ps128(a.vec), _mm256_extractf128_ps(a.vec, 1))); }
};

_MIN_AND_MAX(F32vec4) _MIN_AND_MAX(F32vec8)

#include <__end>
