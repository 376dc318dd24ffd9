// The SIMD classes with 512 bits, for Knights Corner and for AVX-512. A comparison gives a mask.
#pragma once
#include <__vector_classes.h>
#include <__begin>

#ifdef __KNC__
#define _SWIZZLED(e, permute, order, ...) _mm512_swizzle_##e(vec, _MM_SWIZ_REG_##order)
#define _ESTIMATES _WRAPS1(_rcp, _mm512_rcp23_ps) _WRAPS1(_rsqrt, _mm512_rsqrt23_ps)
#define _WIDE_MOVES(e, whole) \
    _MEMBER _class _loadu(const void *from) { return _mm512_loadunpackhi_##e(_mm512_loadunpacklo_##e(_mm512_setzero_##whole(), from), (const char *)from + 64); } \
    _MEMBER void _storeu(void *to, const _class &a) { _mm512_packstorelo_##e(to, a.vec), _mm512_packstorehi_##e((char *)to + 64, a.vec); } \
    _MEMBER void _stream(void *to, const _class &a) { _mm512_storenrngo_ps(to, (__m512)a.vec); }
#else
#define _SWIZZLED(e, permute, order, ...) _mm512_##permute##_##e(vec, _MM_SHUFFLE(__VA_ARGS__))
#define _ESTIMATES _WRAPS1(_rcp, _mm512_rcp14_ps) _WRAPS1(_rsqrt, _mm512_rsqrt14_ps)
#define _WIDE_MOVES(e, whole) _MOVES(_mm512, whole)
#endif

// A name lists where each four lanes come from, the highest first. Unmoved, they are dcba.
#define _SWIZZLE(name, ...) template <class = void> _class name() const { return _SWIZZLED(__VA_ARGS__); }
#define _SWIZZLES(e, permute) \
    template <class = void> _class dcba() const { return vec; } \
    _SWIZZLE(cdab, e, permute, CDAB, 2, 3, 0, 1) _SWIZZLE(badc, e, permute, BADC, 1, 0, 3, 2) \
    _SWIZZLE(dacb, e, permute, DACB, 3, 0, 2, 1) _SWIZZLE(aaaa, e, permute, AAAA, 0, 0, 0, 0) \
    _SWIZZLE(bbbb, e, permute, BBBB, 1, 1, 1, 1) _SWIZZLE(cccc, e, permute, CCCC, 2, 2, 2, 2) \
    _SWIZZLE(dddd, e, permute, DDDD, 3, 3, 3, 3)

#define _ON_BITS(name) \
    _MEMBER _class _##name(const _class &a, const _class &b) { return (decltype(vec))_mm512_##name##_si512((__m512i)a.vec, (__m512i)b.vec); }
#define _REDUCES(name, e) \
    _MEMBER _element _reduce_##name(const _class &a) { return _mm512_reduce_##name##_##e(a.vec); } \
    template <class = void> _element reduce_##name() const { return _reduce_##name(*this); }
#define _WIDE(Mask, e, whole, permute) \
    _ON_BITS(and) _ON_BITS(or) _ON_BITS(xor) _ON_BITS(andnot) _WIDE_MOVES(e, whole) _SWIZZLES(e, permute) \
    _REDUCES(add, e) _REDUCES(mul, e) \
    _MEMBER _class _select(Mask mask, const _class &yes, const _class &no) { return _mm512_mask_blend_##e(mask, no.vec, yes.vec); }

#define _WIDE_FLOATS(V, Register, Element, Mask, e, permute, more) struct V : simd_classes::_holder<Register> { \
    _BASICS(V, Register, Element, _mm512, e) _WIDE(Mask, e, e, permute) _FLOAT_ARITHMETIC(_mm512, e) \
    _FLOAT_COMPARISONS(_BY_PREDICATE, Mask, _mm512_cmp_##e##_mask) _SAME1(abs, _mm512, e) \
    _REDUCES(min, e) _REDUCES(max, e) more }; \
    _MIN_AND_MAX(V)
_WIDE_FLOATS(F32vec16, __m512, float, __mmask16, ps, permute, _ESTIMATES)
_WIDE_FLOATS(F64vec8, __m512d, double, __mmask8, pd, permutex, )

#define _COMPARES(name, Mask, e) \
    _MEMBER Mask _cmp##name(const _class &a, const _class &b) { return _mm512_cmp##name##_##e##_mask(a.vec, b.vec); }
// A vector as the count has one for each lane.
#define _WIDE_SHIFTS(name, how, e) \
    _MEMBER _class name(const _class &a, int count) { return _mm512_##how##i_##e(a.vec, count); } \
    _MEMBER _class name(const _class &a, const simd_classes::_holder<__m512i> &counts) { return _mm512_##how##v_##e(a.vec, counts.vec); }
#define _WIDE_INTEGERS(V, Element, Mask, e, permute, multiply, more) struct V : simd_classes::_holder<__m512i> { \
    _INTEGER_BASICS(V, __m512i, Element, _mm512, e) _WIDE(Mask, e, si512, permute) \
    _SAME2(add, _mm512, e) _SAME2(sub, _mm512, e) _WRAPS2(_mul, _mm512_##multiply##_##e) _WIDE_SHIFTS(_left, sll, e) \
    _COMPARES(eq, Mask, e) _COMPARES(neq, Mask, e) _REDUCES(and, e) _REDUCES(or, e) \
    _MEMBER V _negated(const V &a) { return _sub(_mm512_setzero_si512(), a); } \
    more };
// What depends on whether the lanes have a sign.
#define _BY_SIGN(e, right) \
    _SAME2(div, _mm512, e) _SAME2(rem, _mm512, e) _SAME2(min, _mm512, e) _SAME2(max, _mm512, e) \
    _COMPARES(lt, __mmask16, e) _COMPARES(le, __mmask16, e) _COMPARES(gt, __mmask16, e) _COMPARES(ge, __mmask16, e) \
    _REDUCES(min, e) _REDUCES(max, e) _WIDE_SHIFTS(_right, right, epi32)
_WIDE_INTEGERS(I64vec8, long long, __mmask8, epi64, permutex, mullox, )
_WIDE_INTEGERS(I32vec16, int, __mmask16, epi32, shuffle, mullo, )
_WIDE_INTEGERS(Is32vec16, int, __mmask16, epi32, shuffle, mullo, _BY_SIGN(epi32, sra)
    _MEMBER Is32vec16 _abs(const Is32vec16 &a) { return _max(a, _negated(a)); })
_WIDE_INTEGERS(Iu32vec16, unsigned, __mmask16, epi32, shuffle, mullo, _BY_SIGN(epu32, srl))
_MIN_AND_MAX(Is32vec16) _MIN_AND_MAX(Iu32vec16)

#include <__end>
