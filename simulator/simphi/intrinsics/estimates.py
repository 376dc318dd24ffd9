"""The instructions that estimate a reciprocal, a reciprocal root, a power of two or a logarithm.

Each gives the exact value, rounded to the bits that it promises, so its last bits are not the real
instruction's.
"""

from functools import partial

import numpy as np

from simphi.intrinsics.arithmetic import applying, of_second, reciprocal, reciprocal_root
from simphi.intrinsics.families import FLOATS, NARROW, WIDE, IntrinsicTable
from simphi.intrinsics.records import Compute, Lanes
from simphi.ir.types import Type


def _to_bits(exact: Compute, bits: int) -> Compute:
    def compute(a: Lanes) -> Lanes:
        found = exact(a)
        dropped = np.finfo(a.element.dtype).nmant - bits - 1
        if dropped <= 0:
            return found
        word = (found.as_integers + (1 << dropped - 1)) >> dropped << dropped
        return found.is_nan.where(found, word.view(a.element))

    return compute


def _flushed(a: Lanes) -> Lanes:
    is_denormal = a.apply("abs") < float(np.finfo(a.element.dtype).smallest_normal)
    return is_denormal.where(a.like(0).apply("copysign", a), a)


def _flushing(compute: Compute) -> Compute:
    """A denormal operand or result counts as 0. Only the estimates of 14 bits keep them."""
    return lambda a: _flushed(compute(_flushed(a)))


def _fixed_point_power(a: Lanes) -> Lanes:
    """The exponent has 24 bits after its point."""
    return _flushed((a.to(Type.F64) / 2.0**24).apply("exp2").to(Type.F32))


def define(table: IntrinsicTable) -> None:
    add = partial(table.family, steps="estimate", widths=WIDE, flops=1)
    for name, exact in (("rcp", reciprocal), ("rsqrt", reciprocal_root)):
        add(name, "v = v", "ps ss", _to_bits(_flushing(exact), 11), widths=NARROW)
        add(f"{name}23", "v = v", "ps", _flushing(exact), needs="knc")
        for bits, needs, own in ((14, "avx512f", exact), (28, "avx512er", _flushing(exact))):
            add(f"{name}{bits}", "v = v", FLOATS, _to_bits(own, bits), needs=needs)
            add(f"{name}{bits}", "v = v v", "ss sd", of_second(_to_bits(own, bits)), needs=needs)
    add("log2ae23", "v = v", "ps", _flushing(applying("log2")), needs="knc")
    power = partial(add, steps="power_estimate")
    power("exp2a23", "v = v", FLOATS, _to_bits(_flushing(applying("exp2")), 23), needs="avx512er")
    power("exp223", "v = i", "ps", _fixed_point_power, needs="knc")
