"""Lowers the functions of `np.random` and `random`, of one number or of an array of them."""

import random
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from simphi.frontend.python import creation, temporaries
from simphi.frontend.python.emitter import IrBuilder
from simphi.frontend.python.routines import distributions, intrinsics
from simphi.frontend.python.values import (
    NONE,
    Elementwise,
    OutsideSubset,
    Value,
    integer,
    is_array,
    number,
    scalar,
    whole_number,
)
from simphi.ir.types import Type

_NUMPY, _PYTHON = integer(0), integer(1)


def _seed(generator: Any, out: IrBuilder, seed: Value) -> Value:
    out.effect("seed", Type.I64, generator, out.cast(whole_number(seed, "A seed"), Type.I64))
    return NONE


def _sized(
    routine: Callable[..., Any], count: int, out: IrBuilder, /, *given: Value, **named: Value
) -> Value:
    """One of NumPy's distributions, which has `count` parameters and then `size`."""
    if len(given) > count + 1 or named.keys() & {"replace", "p", "dtype"}:
        raise OutsideSubset(
            "Nothing may follow `size` here. Remove it; for distinct items use permutation(a)[:n]."
        )
    size = given[count] if len(given) > count else named.pop("size", NONE)
    if size is NONE:
        return out.inline(routine, [_NUMPY, *given[:count]], named)
    if (
        any(map(is_array, (*given[:count], *named.values())))
        and routine is not distributions.choice
    ):
        raise OutsideSubset(
            "A distribution's parameters must be numbers. Scale its result instead."
        )
    values = [out.loaded(temporaries.stored(out, x)) for x in given[:count]]

    def draw(_: object = ()) -> Any:
        return scalar(out.inline(routine, [_NUMPY, *values], named))

    with out.nested():  # only to learn its type
        element = draw().type
    return temporaries.stored(out, Elementwise(element, creation.checked_shape(out, size), draw))


def _with_lengths(routine: Callable[..., Any], out: IrBuilder, *shape: Value) -> Value:
    return _sized(routine, 0, out, shape or NONE)


def _of_python(
    routine: Callable[..., Any], out: IrBuilder, /, *given: Value, **named: Value
) -> Value:
    return out.inline(routine, [_PYTHON, *given], named)


LOWERED: dict[object, Callable[..., Value]] = {
    intrinsics.draw: lambda out, generator: out.effect("draw", Type.I64, number(generator)),
    intrinsics.draw_normal: lambda out, generator: out.effect(
        "draw_normal", Type.F64, number(generator)
    ),
    np.random.seed: partial(_seed, _NUMPY),
    random.seed: partial(_seed, _PYTHON),
    np.random.rand: partial(_with_lengths, distributions.random),
    np.random.randn: partial(_with_lengths, distributions.standard_normal),
    **{
        getattr(np.random, name): partial(_sized, distributions.random, 0)
        for name in ("random_sample", "sample", "ranf")
    },
    **{
        getattr(np.random, name): partial(_sized, getattr(distributions, name), count)
        for count, names in enumerate(
            (
                "random standard_normal",
                "exponential choice permutation shuffle",
                "uniform normal lognormal randint",
            )
        )
        for name in names.split()
    },
    **{
        getattr(random, name): partial(_of_python, getattr(distributions, name))
        for name in ("random", "uniform", "randrange", "expovariate", "shuffle")
    },
    **dict.fromkeys(
        (random.gauss, random.normalvariate), partial(_of_python, distributions.normal)
    ),
    random.randint: partial(_of_python, distributions.between),
}
