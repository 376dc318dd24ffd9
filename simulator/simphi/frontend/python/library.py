"""Lowers the built-in, `math` and NumPy functions that a kernel may call on scalars.

Most have a rule that builds their IR. numba says which types the operands and the result have.
"""

import ast
import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numba
import numpy as np

from simphi.frontend.python import complexes, operators
from simphi.frontend.python.emitter import IrBuilder
from simphi.frontend.python.promotion import (
    element_from,
    from_numba,
    promote,
    resolve,
    result_of,
    unify,
)
from simphi.frontend.python.values import (
    Complex,
    Number,
    OutsideSubset,
    Static,
    Value,
    describe,
    integer,
    is_array,
    number,
    scalar,
)
from simphi.ir.constants import constant
from simphi.ir.nodes import Const, Expr
from simphi.ir.types import Element, Type

# A rule gets operands that are already promoted to one type.
Rule = Callable[..., Expr]


def _operator(name: str) -> Rule:
    return lambda out, *operands: out.op(name, *operands)


def _scaled(factor: float) -> Rule:
    return lambda out, x: out.op("mul", x, constant(x.type, factor))


def _rounding(name: str) -> Rule:
    return lambda out, x: out.op(name, x) if x.type.is_float else x


def _abs(out: IrBuilder, x: Expr) -> Expr:
    return out.op("abs", x) if x.type.is_float or x.type.is_signed else x


def _square(out: IrBuilder, x: Expr) -> Expr:
    x = out.once(x)
    return out.op("mul", x, x)


def _sign(out: IrBuilder, x: Expr) -> Expr:
    x, zero = out.once(x), constant(x.type, 0)
    below = out.op("select", out.op("lt", x, zero), constant(x.type, -1), x)
    return out.op("select", out.op("gt", x, zero), constant(x.type, 1), below)


def _cube_root(out: IrBuilder, x: Expr) -> Expr:
    return out.op("cbrt", out.cast(x, Type.F64))


def _power(out: IrBuilder, a: Expr, b: Expr) -> Expr:
    if a.type.is_float:
        return operators.power(out, pow, a, b)
    return out.op("powi", a, out.cast(b, Type.I64))


def _fmod(out: IrBuilder, a: Expr, b: Expr) -> Expr:
    if not a.type.is_float:
        raise OutsideSubset("np.fmod is supported only for floats. Use % for integers.")
    return out.op("fmod", a, b)


def _extreme(name: str, keeps_nan: bool, out: IrBuilder, a: Expr, b: Expr) -> Expr:
    """np.minimum and np.maximum keep a NaN; np.fmin and np.fmax drop it."""
    if not a.type.is_float:
        return out.op(name, a, b)
    a, b = out.once(a), out.once(b)
    decider = b if keeps_nan else a  # min and max give `a` if either is a NaN
    return out.op("select", out.op("ne", decider, decider), b, out.op(name, a, b))


def _is_nan(out: IrBuilder, x: Expr) -> Expr:
    x = out.once(x)
    return out.op("ne", x, x)


def _against_infinity(comparison: str, out: IrBuilder, x: Expr) -> Expr:
    x = x if x.type.is_float else out.cast(x, Type.F64)
    return out.op(comparison, out.op("abs", x), constant(x.type, math.inf))


_SHARED = ["exp", "exp2", "expm1", "log", "log2", "log10", "log1p", "sqrt", "hypot", "copysign"]
_TRIGONOMETRIC = ["sin", "cos", "tan", "sinh", "cosh", "tanh"]
_RULES: dict[object, Rule] = {
    **{getattr(m, name): _operator(name) for m in (math, np) for name in _SHARED + _TRIGONOMETRIC},
    **{getattr(math, f"a{name}"): _operator(f"a{name}") for name in [*_TRIGONOMETRIC, "tan2"]},
    **{getattr(np, f"arc{name}"): _operator(f"a{name}") for name in [*_TRIGONOMETRIC, "tan2"]},
    **{getattr(math, name): _operator(name) for name in ("erf", "erfc", "lgamma")},
    **{
        getattr(m, name): _rounding(name) for m in (math, np) for name in ("floor", "ceil", "trunc")
    },
    **dict.fromkeys((round, np.rint), _rounding("rint")),
    **dict.fromkeys((abs, math.fabs, np.abs, np.fabs), _abs),
    **dict.fromkeys((math.radians, np.radians, np.deg2rad), _scaled(math.pi / 180)),
    **dict.fromkeys((math.degrees, np.degrees, np.rad2deg), _scaled(180 / math.pi)),
    **dict.fromkeys((math.isnan, np.isnan), _is_nan),
    **dict.fromkeys((math.isinf, np.isinf), partial(_against_infinity, "eq")),
    **dict.fromkeys((math.isfinite, np.isfinite), partial(_against_infinity, "lt")),
    math.gamma: _operator("tgamma"),
    np.cbrt: _cube_root,
    np.fmod: _fmod,
    np.power: _power,
    np.reciprocal: lambda out, x: out.op(
        "div" if x.type.is_float else "quot", constant(x.type, 1), x
    ),
    np.sign: _sign,
    np.square: _square,
    np.minimum: partial(_extreme, "min", True),
    np.maximum: partial(_extreme, "max", True),
    np.fmin: partial(_extreme, "min", False),
    np.fmax: partial(_extreme, "max", False),
}
_LOGICAL = {
    np.logical_and: "and",
    np.logical_or: "or",
    np.logical_xor: "xor",
    np.logical_not: "not",
}
_OPERATORS = {ufunc: node() for node, ufunc in operators.UFUNCS.items() if ufunc is not np.power}


def call(out: IrBuilder, function: Any, name: str, arguments: Sequence[Value]) -> Value:
    """A call of a library function, which the source calls `name`."""
    if function is complex and 0 < len(arguments) < 3:
        return complexes.made(out, *map(scalar, arguments))
    if (type := cast_target(function)) is not None:
        return out.convert(_only(name, arguments), type)
    if function in _OPERATORS or function in _LOGICAL:
        return _as_operator(out, function, [scalar(x) for x in arguments])
    if function in complexes.FUNCTIONS and complexes.is_for(function, arguments):
        return complexes.call(out, function, scalar(_only(name, arguments)))
    if function in (pow, np.power) and any(isinstance(x, Complex) for x in arguments):
        return complexes.binary(out, function, *map(scalar, arguments))
    if function is len:
        return _length(_only(name, arguments))
    if function is min or function is max:
        return _min_or_max(out, function.__name__, arguments)
    if function is int or function is float:
        return _builtin_conversion(out, function, _only(name, arguments))
    if function is np.finfo or function is np.iinfo:
        return _limits(function, name, _only(name, arguments))
    if function is round and len(arguments) == 2:
        return _round_to_digits(out, number(arguments[0]), arguments[1])
    if function is np.round or function is np.around:
        x = number(_only(name, arguments))
        return out.cast(_rounding("rint")(out, x), Type.F64 if x.type.is_float else Type.I64)
    operands = [number(argument) for argument in arguments]
    if function is pow or function is math.pow:
        return operators.power(out, function, *operands)
    if function is divmod:
        types, _ = resolve(divmod, *(x.type for x in operands))
        a, b = map(out.once, promote(out, operands, types))
        return out.op("floordiv", a, b), out.op("mod", a, b)
    return apply_rule(out, function, operands)


def _as_operator(out: IrBuilder, ufunc: Any, operands: Sequence[Number]) -> Number:
    """NumPy's function for an operator, which computes in the type of its result."""
    element, node = result_of(ufunc, *(x.type for x in operands)), _OPERATORS.get(ufunc)
    if isinstance(node, ast.cmpop):
        return operators.compare(out, node, *operands)
    if node is None:
        return out.op(_LOGICAL[ufunc], *(operators.truth(out, x) for x in operands))
    alike = [out.convert(x, element) for x in operands]
    if isinstance(node, ast.unaryop):
        return out.convert(operators.unary(out, node, *alike), element)
    assert isinstance(node, ast.operator)
    return out.convert(operators.binary(out, node, *alike), element)


def require_supported(function: object, name: str) -> None:
    """Refuses a function that `call` does not know, whatever its arguments."""
    special = (len, min, max, int, float, complex, pow, math.pow, divmod, np.finfo, np.iinfo)
    known = (*special, np.round, np.around, *_RULES, *_OPERATORS, *_LOGICAL, *complexes.FUNCTIONS)
    if any(function is other for other in known) or cast_target(function) is not None:
        return
    short_name = name.rpartition(".")[2]
    if short_name in ("range", "prange", "loop", "enumerate", "zip"):
        raise OutsideSubset(
            f"{name}() is supported only in the heading of a for loop. Move it there."
        )
    fix = "Write it as a loop or a helper function, or compute it in inputs()."
    if short_name in ("list", "List", "dict", "Dict", "set"):
        fix = "Use a tuple, or an array such as np.empty(n) and a count."
    elif function is print:
        fix = "Return the value, or store it in an array."
    elif function is numba.set_num_threads:
        fix = "Remove it, and set the scenario's `threads`."
    elif isinstance(function, np.ufunc) and not hasattr(np, function.__name__):
        fix = "Remove target= from its @vectorize, and call it under @njit(parallel=True)."
    raise OutsideSubset(f"{name}() is not supported. {fix}")


def apply_rule(out: IrBuilder, function: Any, operands: Sequence[Expr]) -> Expr:
    """Calls a function that has a rule, with its operands promoted as numba promotes them."""
    types, numba_result = resolve(function, *(x.type for x in operands))
    result = from_numba(numba_result)
    # A ufunc computes in its result's type, and so does `math` on integers.
    if result is not Type.BOOL and (isinstance(function, np.ufunc) or result.is_float):
        types = (result,) * len(operands)
    return out.cast(_RULES[function](out, *promote(out, operands, types)), result)


def _only(name: str, arguments: Sequence[Value]) -> Value:
    if len(arguments) != 1:
        raise OutsideSubset(f"{name}() takes one argument here, not {len(arguments)}.")
    return arguments[0]


def cast_target(function: object) -> Element | None:
    if function is bool:
        return Type.BOOL
    if isinstance(function, numba.types.Number | numba.types.Boolean):
        return element_from(function)
    if isinstance(function, type) and function in np.sctypeDict.values():
        return element_from(np.dtype(function))
    return None


def _builtin_conversion(out: IrBuilder, function: type, argument: Value) -> Expr:
    """As in numba, int() keeps an integer's type and float() a float's."""
    if function is float and isinstance(argument, Static) and isinstance(argument.value, str):
        try:
            return constant(Type.F64, float(argument.value))
        except ValueError:
            raise OutsideSubset(
                f"{argument.value!r} is not a number. Write one, as in 'inf'."
            ) from None
    x = number(argument)
    if function is int:
        return x if x.type.is_integer else out.cast(x, Type.I64)
    return x if x.type.is_float else out.cast(x, Type.F64)


def _limits(function: Any, name: str, argument: Value) -> Static:
    try:
        if isinstance(argument, Static):
            return Static(function(argument.value))
    except (TypeError, ValueError):
        pass
    example = "np.float32" if function is np.finfo else "np.int32"
    raise OutsideSubset(f"{name}() needs a type such as {example}.")


def _length(value: Value) -> Expr:
    if isinstance(value, tuple):
        return integer(len(value))
    if is_array(value):
        return value.shape[0]
    raise OutsideSubset(f"len() needs an array or a tuple, not {describe(value)}.")


def _min_or_max(out: IrBuilder, name: str, arguments: Sequence[Value]) -> Expr:
    items = arguments[0] if len(arguments) == 1 and isinstance(arguments[0], tuple) else arguments
    operands = [number(item) for item in items]
    if not operands or (len(operands) == 1 and items is arguments):
        raise OutsideSubset(f"{name}() needs two or more numbers, or a tuple of them.")
    best = operands[0]
    for operand in operands[1:]:
        type = unify(best.type, operand.type)
        best = out.op(name, *promote(out, (best, operand), (type, type)))
    return best


def _round_to_digits(out: IrBuilder, x: Expr, digits: Value) -> Expr:
    if not (isinstance(digits, Const) and digits.type.is_integer and abs(digits.value) <= 22):
        raise OutsideSubset("The digits of round() must be a constant integer from -22 to 22.")
    (type, _), _ = resolve(round, x.type, digits.type)
    x = out.once(out.cast(x, type))
    scale = constant(Type.F64, 10 ** abs(digits.value))
    there, back = ("mul", "div") if digits.value >= 0 else ("div", "mul")
    scaled = out.once(out.op(there, out.cast(x, Type.F64), scale))
    whole = out.cast(out.op("rint", out.cast(scaled, type)), Type.F64)
    rounded = out.cast(out.op(back, whole, scale), type)
    return out.op("select", _against_infinity("lt", out, scaled), rounded, x)
