"""Quotients, powers and elementary functions of finite complex numbers."""

import math

from numpy import float64

from simphi.frontend.python.routines import Number


def divide(a: Number, b: Number) -> Number:
    """Smith's method, which scales by the larger part."""
    if abs(b.real) >= abs(b.imag):
        ratio = b.imag / b.real
        scale = b.real + b.imag * ratio
        return complex((a.real + a.imag * ratio) / scale, (a.imag - a.real * ratio) / scale)
    ratio = b.real / b.imag
    scale = b.real * ratio + b.imag
    return complex((a.real * ratio + a.imag) / scale, (a.imag * ratio - a.real) / scale)


def power(a: Number, b: Number) -> Number:
    if b == 2:
        return a * a
    if a == 0:
        return a + (b == 0)
    size, turn = (
        math.hypot(float64(a.real), float64(a.imag)),
        math.atan2(float64(a.imag), float64(a.real)),
    )
    length, phase = math.pow(size, float64(b.real)), turn * b.real
    if b.imag != 0:
        length /= math.exp(turn * b.imag)
        phase += b.imag * math.log(size)
    return complex(length * math.cos(phase), length * math.sin(phase))


def exp(z: Number) -> Number:
    size = math.exp(z.real)
    return complex(size * math.cos(z.imag), size * math.sin(z.imag))


def log(z: Number) -> Number:
    return complex(math.log(math.hypot(z.real, z.imag)), math.atan2(z.imag, z.real))


def sqrt(z: Number) -> Number:
    larger = math.sqrt((abs(z.real) + math.hypot(z.real, z.imag)) * 0.5)
    smaller = z.imag / (2 * larger) if larger else z.imag
    if z.real >= 0:
        return complex(larger, smaller)
    return complex(abs(smaller), math.copysign(larger, z.imag))


def sin(z: Number) -> Number:
    return complex(math.sin(z.real) * math.cosh(z.imag), math.cos(z.real) * math.sinh(z.imag))


def cos(z: Number) -> Number:
    return complex(math.cos(z.real) * math.cosh(z.imag), -math.sin(z.real) * math.sinh(z.imag))
