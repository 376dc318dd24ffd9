// The SIMD classes of doubles for SSE2 and AVX. It brings in all the other classes too.
#pragma once
#include <fvec.h>
#include <ivec.h>
#include <micvec.h>
#include <__begin>

struct F64vec2 : simd_classes::_holder<__m128d> {
    _BASICS(F64vec2, __m128d, double, _mm, pd)
    _NARROW_FLOATS(_mm, pd) _FLOAT_COMPARISONS(_BY_NAME, _mm, pd)
    _MEMBER double _reduce_add(const F64vec2 &a) { return _mm_cvtsd_f64(_mm_add_sd(a.vec, _mm_unpackhi_pd(a.vec, a.vec))); }
};

struct F64vec4 : simd_classes::_holder<__m256d> {
    _BASICS(F64vec4, __m256d, double, _mm256, pd)
    _NARROW_FLOATS(_mm256, pd) _FLOAT_COMPARISONS(_BY_PREDICATE, F64vec4, _mm256_cmp_pd)
    _MEMBER double _reduce_add(const F64vec4 &a) { return F64vec2::_reduce_add(_mm_add_pd(_mm256_castpd256_pd128(a.vec), _mm256_extractf128_pd(a.vec, 1))); }
};

_MIN_AND_MAX(F64vec2) _MIN_AND_MAX(F64vec4)

#include <__end>
