"""Lowers arithmetic on complex numbers to that of their parts, by numba's formulas."""

import cmath
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from simphi.frontend.python.emitter import IrBuilder, as_complex
from simphi.frontend.python.promotion import result_of
from simphi.frontend.python.routines import complex_math
from simphi.frontend.python.values import (
    Complex,
    Number,
    OutsideSubset,
    Value,
    integer,
    number,
    scalar,
)
from simphi.ir.nodes import Const

_ROUTINES = {
    getattr(module, name): getattr(complex_math, name)
    for module in (cmath, np)
    for name in ("exp", "log", "sqrt", "sin", "cos")
}
_OF_REALS_TOO = np.conj, cmath.phase, *(x for x in _ROUTINES if not isinstance(x, np.ufunc))
FUNCTIONS = {*_ROUTINES, *_OF_REALS_TOO, abs, np.abs, np.square}


def is_for(function: object, arguments: Sequence[Value]) -> bool:
    """Whether this call of one of the `FUNCTIONS` is lowered here."""
    return function in _OF_REALS_TOO or any(isinstance(x, Complex) for x in arguments)


def _settled(out: IrBuilder, value: Number) -> Complex:
    z = as_complex(value)
    return Complex(out.once(z.real), out.once(z.imag))


def made(out: IrBuilder, real: Number, imag: Number | None = None) -> Number:
    """`complex()`."""
    if imag is None:
        return out.convert(real, result_of(complex, real.type))
    return out.convert(
        Complex(number(real), number(imag)), result_of(complex, real.type, imag.type)
    )


def negated(out: IrBuilder, z: Complex) -> Complex:
    return Complex(out.op("neg", z.real), out.op("neg", z.imag))


def binary(out: IrBuilder, function: Any, left: Number, right: Number) -> Number:
    element = result_of(function, left.type, right.type)
    a, b = (as_complex(out.convert(x, element)) for x in (left, right))
    if function in (operator.add, operator.sub):
        name = function.__name__
        return Complex(out.op(name, a.real, b.real), out.op(name, a.imag, b.imag))
    if function is operator.mul:
        return _product(out, a, b)
    if function is operator.truediv:
        return out.convert(out.call(complex_math.divide, a, b), element)
    if function not in (operator.pow, pow, np.power):
        raise OutsideSubset("Complex numbers have + - * / and **. Use .real and .imag for others.")
    if isinstance(right, Const) and right.value == 2:
        return _product(out, a := _settled(out, a), a)
    return out.convert(out.call(complex_math.power, a, b), element)


def _product(out: IrBuilder, left: Complex, right: Complex) -> Complex:
    a, b = _settled(out, left), _settled(out, right)
    return Complex(
        out.op("sub", out.op("mul", a.real, b.real), out.op("mul", a.imag, b.imag)),
        out.op("add", out.op("mul", a.real, b.imag), out.op("mul", a.imag, b.real)),
    )


def conjugate(out: IrBuilder, z: Number) -> Number:
    return Complex(z.real, out.op("neg", z.imag)) if isinstance(z, Complex) else z


def imaginary(out: IrBuilder, z: Number) -> Number:
    return z.imag if isinstance(z, Complex) else out.convert(integer(0), z.type)


def call(out: IrBuilder, function: Any, argument: Number) -> Number:
    if function is np.conj:
        return conjugate(out, argument)
    z = as_complex(argument if isinstance(argument, Complex) else made(out, argument))
    if function in (abs, np.abs):
        return out.op("hypot", z.real, z.imag)
    if function is cmath.phase:
        return out.op("atan2", z.imag, z.real)
    if function is np.square:
        return _product(out, z := _settled(out, z), z)
    return out.convert(scalar(out.call(_ROUTINES[function], z)), z.type)
