// The SIMD classes of integers with 128 bits. After the I of a name, s is signed and u is unsigned.
// A class with neither has only the operations that are the same for both.
#pragma once
#include <__vector_classes.h>
#include <__begin>

#define _INTEGERS(V, Element, e, set, more) struct V : simd_classes::_holder<__m128i> { \
    _INTEGER_BASICS(V, __m128i, Element, _mm, set) _LOGIC(_mm, si128) _MOVES(_mm, si128) _SELECTS_BY_LOGIC \
    _SAME2(add, _mm, e) _SAME2(sub, _mm, e) _SAME2(cmpeq, _mm, e) \
    _WRAPS2(_unpack_low, _mm_unpacklo_##e) _WRAPS2(_unpack_high, _mm_unpackhi_##e) \
    _MEMBER V _inverted(const V &a) { return _xor(a, _cmpeq(a, a)); } \
    _MEMBER V _cmpneq(const V &a, const V &b) { return _inverted(_cmpeq(a, b)); } \
    more };
// A vector as the count shifts all lanes alike, by its lower 64 bits.
#define _SHIFTS(name, how, e) \
    _MEMBER _class name(const _class &a, int count) { return _mm_##how##i_##e(a.vec, count); } \
    _MEMBER _class name(const _class &a, const simd_classes::_holder<__m128i> &count) { return _mm_##how##_##e(a.vec, count.vec); }
#define _MULTIPLIES(e) _WRAPS2(_mul, _mm_mullo_##e) _SHIFTS(_left, sll, e)
#define _SATURATES(e) _WRAPS2(_sat_add, _mm_adds_##e) _WRAPS2(_sat_sub, _mm_subs_##e)
#define _EXTREMES(e) _SAME2(min, _mm, e) _SAME2(max, _mm, e)
#define _SIGNED(e) _EXTREMES(e) _SAME1(abs, _mm, e) _SAME2(cmpgt, _mm, e) _SAME2(cmplt, _mm, e) \
    _MEMBER _class _cmpge(const _class &a, const _class &b) { return _inverted(_cmplt(a, b)); } \
    _MEMBER _class _cmple(const _class &a, const _class &b) { return _inverted(_cmpgt(a, b)); } \
    _MEMBER _class _negated(const _class &a) { return _sub(_mm_setzero_si128(), a); }

_INTEGERS(I64vec2, long long, epi64, epi64x, _SHIFTS(_left, sll, epi64))
_INTEGERS(I32vec4, int, epi32, epi32, _MULTIPLIES(epi32))
_INTEGERS(Is32vec4, int, epi32, epi32, _MULTIPLIES(epi32) _SIGNED(epi32) _SHIFTS(_right, sra, epi32))
_INTEGERS(Iu32vec4, unsigned, epi32, epi32, _MULTIPLIES(epi32) _EXTREMES(epu32) _SHIFTS(_right, srl, epi32))
_INTEGERS(I16vec8, short, epi16, epi16, _MULTIPLIES(epi16))
_INTEGERS(Is16vec8, short, epi16, epi16, _MULTIPLIES(epi16) _SIGNED(epi16) _SHIFTS(_right, sra, epi16)
    _SATURATES(epi16) _WRAPS2(_mul_high, _mm_mulhi_epi16))
_INTEGERS(Iu16vec8, unsigned short, epi16, epi16, _MULTIPLIES(epi16) _EXTREMES(epu16) _SHIFTS(_right, srl, epi16)
    _SATURATES(epu16) _WRAPS2(_mul_high, _mm_mulhi_epu16) _WRAPS2(_simd_avg, _mm_avg_epu16))
_INTEGERS(I8vec16, signed char, epi8, epi8, )
_INTEGERS(Is8vec16, signed char, epi8, epi8, _SIGNED(epi8) _SATURATES(epi8))
_INTEGERS(Iu8vec16, unsigned char, epi8, epi8, _EXTREMES(epu8) _SATURATES(epu8) _WRAPS2(_simd_avg, _mm_avg_epu8))

_MIN_AND_MAX(Is32vec4) _MIN_AND_MAX(Iu32vec4) _MIN_AND_MAX(Is16vec8) _MIN_AND_MAX(Iu16vec8)
_MIN_AND_MAX(Is8vec16) _MIN_AND_MAX(Iu8vec16)

#include <__end>
