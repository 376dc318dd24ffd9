// What the SIMD classes share. A class wraps one register, and has a static member for each of its
// operations. The operators and functions here pass their operands on to those members.
#pragma once
#ifndef __cplusplus
#error The SIMD classes need C++. Give this file a name that ends in .cpp
#endif
#include <immintrin.h>
#include <__begin>

// Only an operand that is such a class leads here, so these names cannot clash with a program's.
namespace simd_classes {

template <class A, class B> typename A::_class _class_among(const A *, const B *, int);
template <class A, class B> typename B::_class _class_among(const A *, const B *, long);
// The class of the first operand that has one, if the other operand converts to it.
template <class A, class B, class V = decltype(_class_among((A *)0, (B *)0, 0))>
using _common = typename __if<__is_convertible(A, V) && __is_convertible(B, V), V>::type;

template <class Register> struct _holder { Register vec; };

#define _PASSES_TWO(name, member) \
    template <class A, class B, class V = _common<A, B>> auto name(const A &a, const B &b) { return V::member(a, b); }
#define _OPERATOR(sign, member) _PASSES_TWO(operator sign, member) \
    template <class A, class B, class V = _common<A, B>, class = typename A::_class> \
    A &operator sign##=(A &a, const B &b) { a.vec = V::member(a, b).vec; return a; }
_OPERATOR(+, _add) _OPERATOR(-, _sub) _OPERATOR(*, _mul) _OPERATOR(/, _div) _OPERATOR(%, _rem)
_OPERATOR(&, _and) _OPERATOR(|, _or) _OPERATOR(^, _xor)

#define _SHIFT(sign, member) \
    template <class A, class B, class V = typename A::_class> V operator sign(const A &a, const B &b) { return V::member(a, b); } \
    template <class A, class B, class V = typename A::_class> A &operator sign##=(A &a, const B &b) { a.vec = V::member(a, b).vec; return a; }
_SHIFT(<<, _left) _SHIFT(>>, _right)

#define _BINARY(name) _PASSES_TWO(name, _##name)
_BINARY(andnot) _BINARY(pow) _BINARY(atan2) _BINARY(hypot) _BINARY(unpack_low) _BINARY(unpack_high)
_BINARY(sat_add) _BINARY(sat_sub) _BINARY(mul_high) _BINARY(simd_avg)
_PASSES_TWO(simd_min, _min) _PASSES_TWO(simd_max, _max)

#define _COMPARISON(name) _BINARY(cmp##name) \
    template <class A, class B, class C, class D, class V = _common<A, B>> \
    V select_##name(const A &a, const B &b, const C &yes, const D &no) { return V::_select(V::_cmp##name(a, b), yes, no); }
_COMPARISON(eq) _COMPARISON(neq) _COMPARISON(lt) _COMPARISON(le) _COMPARISON(gt) _COMPARISON(ge)
_COMPARISON(nlt) _COMPARISON(nle) _COMPARISON(ngt) _COMPARISON(nge)

#define _PASSES_ONE(name, member) template <class A, class V = typename A::_class> auto name(const A &a) { return V::member(a); }
#define _UNARY(name) _PASSES_ONE(name, _##name)
#define _FUNCTIONS(each, ...) \
    each(sqrt, __VA_ARGS__) each(floor, __VA_ARGS__) each(ceil, __VA_ARGS__) each(trunc, __VA_ARGS__) \
    each(exp, __VA_ARGS__) each(exp2, __VA_ARGS__) each(log, __VA_ARGS__) each(log2, __VA_ARGS__) \
    each(log10, __VA_ARGS__) each(sin, __VA_ARGS__) each(cos, __VA_ARGS__) each(tan, __VA_ARGS__) \
    each(atan, __VA_ARGS__) each(erf, __VA_ARGS__) each(invsqrt, __VA_ARGS__)
#define _FUNCTION(name, ...) _UNARY(name)
_FUNCTIONS(_FUNCTION, ) _UNARY(abs) _UNARY(rcp) _UNARY(rsqrt) _UNARY(move_mask) _PASSES_ONE(operator-, _negated)
_UNARY(reduce_add) _UNARY(reduce_mul) _UNARY(reduce_min) _UNARY(reduce_max) _UNARY(reduce_and) _UNARY(reduce_or)
_PASSES_ONE(add_horizontal, _reduce_add) _PASSES_ONE(mul_horizontal, _reduce_mul)

// The estimates, after one step of Newton's method.
template <class A, class V = typename A::_class> V rcp_nr(const A &a) { V x = rcp(a); return (x + x) - x * a * x; }
template <class A, class V = typename A::_class> V rsqrt_nr(const A &a) { V x = rsqrt(a); return (0.5f * x) * (3.0f - a * x * x); }

template <class A, class V = typename A::_class> void loadu(A &a, const void *from) { a.vec = V::_loadu(from).vec; }
template <class A, class V = typename A::_class> void storeu(void *to, const A &a) { V::_storeu(to, a); }
template <class A, class V = typename A::_class> void store_nta(void *to, const A &a) { V::_stream(to, a); }

// The highest lane comes first, as in a constructor.
template <class Out, class A, class V = typename A::_class, class = typename Out::fmtflags>
Out &operator<<(Out &out, const A &a)
{
    for (int k = V::_lanes - 1; k >= 0; k--) {
        if (sizeof(V) == 64) out << (k == V::_lanes - 1 ? "{" : "") << +a[k] << (k ? ", " : "}");
        else out << "[" << k << "]:" << +a[k] << (k ? " " : "");
    }
    return out;
}

}

// As templates, members are not parsed unless they are used. `mm` begins the names of a class's
// intrinsics, and `e` ends them.
#define _MEMBER template <class = void> static
#define _WRAPS1(name, intrinsic) _MEMBER _class name(const _class &a) { return intrinsic(a.vec); }
#define _WRAPS2(name, intrinsic) _MEMBER _class name(const _class &a, const _class &b) { return intrinsic(a.vec, b.vec); }
#define _SAME1(name, mm, e) _WRAPS1(_##name, mm##_##name##_##e)
#define _SAME2(name, mm, e) _WRAPS2(_##name, mm##_##name##_##e)

#define _BASICS(V, Register, Element, mm, e) \
    typedef V _class; \
    typedef Element _element; \
    enum { _lanes = sizeof(Register) / sizeof(Element) }; \
    V() = default; \
    V(Register given) { vec = given; } \
    V(Element each) { vec = mm##_set1_##e(each); } \
    template <class... T, class = typename __if<sizeof...(T) == _lanes, void>::type> V(T... highest_first) { vec = mm##_set_##e(highest_first...); } \
    operator Register() const { return vec; } \
    Element &operator[](int k) { return ((Element *)&vec)[k]; } \
    const Element &operator[](int k) const { return ((const Element *)&vec)[k]; }

#define _MOVES(mm, e) \
    _MEMBER _class _loadu(const void *from) { return mm##_loadu_##e(from); } \
    _MEMBER void _storeu(void *to, const _class &a) { mm##_storeu_##e(to, a.vec); } \
    _MEMBER void _stream(void *to, const _class &a) { mm##_stream_##e(to, a.vec); }
#define _LOGIC(mm, e) _SAME2(and, mm, e) _SAME2(or, mm, e) _SAME2(xor, mm, e) _SAME2(andnot, mm, e)

// Below 512 bits, a comparison gives lanes of all ones or all zeros.
#define _SELECTS_BY_LOGIC \
    _MEMBER _class _select(const _class &mask, const _class &yes, const _class &no) { return _or(_and(mask, yes), _andnot(mask, no)); }

#define _FLOAT_ARITHMETIC(mm, e) \
    _SAME2(add, mm, e) _SAME2(sub, mm, e) _SAME2(mul, mm, e) _SAME2(div, mm, e) _SAME2(min, mm, e) _SAME2(max, mm, e) \
    _SAME2(pow, mm, e) _SAME2(atan2, mm, e) _SAME2(hypot, mm, e) _FUNCTIONS(_SAME1, mm, e) \
    _MEMBER _class _negated(const _class &a) { return _xor(a, _class(_element(-0.0))); }
#define _FLOAT_COMPARISONS(each, ...) \
    each(eq, _CMP_EQ_OQ, __VA_ARGS__) each(neq, _CMP_NEQ_UQ, __VA_ARGS__) each(lt, _CMP_LT_OS, __VA_ARGS__) \
    each(le, _CMP_LE_OS, __VA_ARGS__) each(gt, _CMP_GT_OS, __VA_ARGS__) each(ge, _CMP_GE_OS, __VA_ARGS__) \
    each(nlt, _CMP_NLT_US, __VA_ARGS__) each(nle, _CMP_NLE_US, __VA_ARGS__) each(ngt, _CMP_NGT_US, __VA_ARGS__) \
    each(nge, _CMP_NGE_US, __VA_ARGS__)
#define _BY_NAME(name, predicate, mm, e) _SAME2(cmp##name, mm, e)
#define _BY_PREDICATE(name, predicate, Result, compare) \
    _MEMBER Result _cmp##name(const _class &a, const _class &b) { return compare(a.vec, b.vec, predicate); }

// The rest of a class of floats with 128 or 256 bits.
#define _NARROW_FLOATS(mm, e) \
    _FLOAT_ARITHMETIC(mm, e) _LOGIC(mm, e) _MOVES(mm, e) _SELECTS_BY_LOGIC \
    _WRAPS2(_unpack_low, mm##_unpacklo_##e) _WRAPS2(_unpack_high, mm##_unpackhi_##e) \
    _MEMBER _class _abs(const _class &a) { return _andnot(_class(_element(-0.0)), a); } \
    _MEMBER int _move_mask(const _class &a) { return mm##_movemask_##e(a.vec); } \
    template <class = void> bool is_zero() const { return !_move_mask(_cmpneq(*this, _class(_element(0)))); }

// Those of a class with the same register convert to it, and keep their bits.
#define _INTEGER_BASICS(V, Register, Element, mm, e) _BASICS(V, Register, Element, mm, e) \
    V(const simd_classes::_holder<Register> &other) { vec = other.vec; }

// They name their class, so that they are chosen over std::min and std::max.
#define _MIN_AND_MAX(V) namespace simd_classes { \
    template <class = void> V min(const V &a, const V &b) { return V::_min(a, b); } \
    template <class = void> V max(const V &a, const V &b) { return V::_max(a, b); } }

#include <__end>
