"""Emits the Mersenne Twister, so that a kernel draws the numbers that it would under numba.

Each draw renews the one word that it uses, which gives the same sequence as renewing all at once.
Normal numbers come in pairs from Marsaglia's polar method, and the second of a pair goes first.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from simphi.execute.codegen import arithmetic
from simphi.execute.codegen.builder import Builder
from simphi.execute.codegen.instructions import i64
from simphi.ir.build import op
from simphi.ir.nodes import Const
from simphi.ir.types import Type

_WORDS, _AHEAD = 624, 397
_PLACE, _HAS_NORMAL, _NORMAL, ROW_WORDS = range(_WORDS, _WORDS + 4)
_REAL = arithmetic.llvm_type(Type.F64)


def generators(seed: int) -> NDArray[np.int64]:
    """Both of them, as `np.random.seed` and `random.seed` leave them."""
    rows = np.zeros((2, ROW_WORDS), np.int64)
    rows[:, :_WORDS] = np.random.RandomState(seed).get_state(legacy=False)["state"]["key"]
    return rows


def apply(b: Builder, name: str, rows: Any, generator: Any, *operands: Any) -> Any:
    row = b.add(rows, b.mul(generator, i64(8 * ROW_WORDS)))
    if name == "seed":
        return _seed(b, row, *operands)
    return _draw(b, row) if name == "draw" else _draw_normal(b, row)


def _seed(b: Builder, row: Any, seed: Any) -> Any:
    word = b.holding(seed)
    with b.count(i64(0), i64(_WORDS)) as k:
        b.write(row, k, low := b.and_(b.load(word), i64(2**32 - 1)))
        mixed = b.mul(b.xor(low, b.lshr(low, i64(30))), i64(1812433253))
        b.store(b.add(mixed, b.add(k, i64(1))), word)
    b.write(row, _PLACE, 0)
    b.write(row, _HAS_NORMAL, 0)
    return seed


def _draw(b: Builder, row: Any) -> Any:
    place = b.read(row, _PLACE)
    following, ahead = (b.urem(b.add(place, i64(k)), i64(_WORDS)) for k in (1, _AHEAD))
    top, rest = (
        b.and_(b.read(row, place), i64(2**31)),
        b.and_(b.read(row, following), i64(2**31 - 1)),
    )
    both = b.or_(top, rest)
    twist = b.mul(b.and_(both, i64(1)), i64(0x9908B0DF))
    word = b.xor(b.xor(b.read(row, ahead), b.lshr(both, i64(1))), twist)
    b.write(row, place, word)
    b.write(row, _PLACE, following)
    word = b.xor(word, b.lshr(word, i64(11)))
    for shift, mask in ((7, 0x9D2C5680), (15, 0xEFC60000)):
        word = b.xor(word, b.and_(b.shl(word, i64(shift)), i64(mask)))
    return b.xor(word, b.lshr(word, i64(18)))


def _signed_fraction(b: Builder, row: Any) -> Any:
    """Uniform from -1 to 1, of 53 bits."""
    high, low = b.lshr(_draw(b, row), i64(5)), b.lshr(_draw(b, row), i64(6))
    bits = b.sitofp(b.or_(b.shl(high, i64(26)), low), _REAL)
    return b.fsub(b.fmul(bits, _REAL(2.0**-52)), _REAL(1))


def _draw_normal(b: Builder, row: Any) -> Any:
    def function(name: str, value: Any) -> Any:
        return arithmetic.apply(b, op(name, Const(Type.F64, 0)), [value])

    result, has_one = b.holding(b.read(row, _NORMAL, _REAL)), b.read(row, _HAS_NORMAL)
    b.write(row, _HAS_NORMAL, b.xor(has_one, i64(1)))
    with b.if_then(b.icmp_signed("==", has_one, i64(0))):
        with b.repeat() as end:
            x, y = _signed_fraction(b, row), _signed_fraction(b, row)
            square = b.fadd(b.fmul(x, x), b.fmul(y, y))
            is_outside = b.fcmp_ordered(">=", square, _REAL(1))
            b.leave_unless(b.or_(is_outside, b.fcmp_ordered("==", square, _REAL(0))), end)
        scale = function("sqrt", b.fdiv(b.fmul(_REAL(-2), function("log", square)), square))
        b.write(row, _NORMAL, b.fmul(scale, x))
        b.store(b.fmul(scale, y), result)
    return b.load(result)
