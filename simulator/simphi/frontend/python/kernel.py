"""Lowers a Python function, given the types of its arguments, to a kernel in the IR."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from simphi.diagnostics import Diagnostic, InputError, Position, refusal
from simphi.frontend.helpers import python_function
from simphi.frontend.python import fusion, generations, threads
from simphi.frontend.python.calls import lower_body, match_arguments
from simphi.frontend.python.emitter import IrBuilder
from simphi.frontend.python.frame import CallFrame
from simphi.frontend.python.guesses import Guesses
from simphi.frontend.python.outside import Outside
from simphi.frontend.python.statements import TooLarge
from simphi.frontend.python.tidy import tidy
from simphi.frontend.python.values import (
    NONE,
    ArrayPart,
    Complex,
    Elementwise,
    OutsideSubset,
    Static,
    Value,
    Whole,
    describe,
)
from simphi.frontend.signature import SEED, ArgumentType
from simphi.ir import nodes, walk
from simphi.ir.nodes import Array, Expr, Kernel, Pair, Var
from simphi.ir.operators import DRAWS
from simphi.ir.types import remade


@dataclass(frozen=True)
class Lowered:
    """A kernel, with the global arrays that it reads and the remarks made while lowering it."""

    kernel: Kernel
    constants: dict[
        str, Any
    ]  # global arrays and simphi's own numbers, by their names as parameters
    diagnostics: tuple[Diagnostic, ...]  # notes and warnings
    together: tuple[frozenset[str], ...] = ()  # the names of new arrays that exist at one time
    lacks_fastmath: bool = False  # it has an @njit, without that option


def lower(
    function: Callable[..., Any],
    signature: dict[str, ArgumentType],
    wrong_guesses: frozenset[tuple[str, Position]] = frozenset(),
) -> Lowered:
    """Lowers a plain or `@njit` function. A parameter not in `signature` takes its default."""
    plain = python_function(function)
    if plain is None:
        name = getattr(function, "__name__", type(function).__name__)
        message = "A kernel must be a Python function of your own, with or without @njit."
        raise refusal("unsupported", Position(name), message)
    position = Position(plain.__code__.co_filename, plain.__code__.co_firstlineno)
    outside = Outside(signature)
    try:
        source = outside.source_of(function, plain)
        out, result = (
            IrBuilder(source.position, guesses=Guesses(outside.units, wrong_guesses)),
            None,
        )
        frame = CallFrame(out, outside, source)
        with frame.recovering():
            given = {name: outside.argument(name) for name in signature}
            value = lower_body(frame, match_arguments(frame, plain, (), given))
            result = None if value is NONE else _result(out, value)
        body = tidy(tuple(out.block), out.before_exit)
    except OutsideSubset as error:
        raise refusal("unsupported", position, str(error)) from None
    except TooLarge as error:
        raise refusal("kernel-too-large", position, str(error)) from None
    except RecursionError:
        message = "This kernel is nested too deeply. Split its longest expression or chain of ifs."
        raise refusal("kernel-too-large", position, message) from None

    diagnostics = tuple(dict.fromkeys(out.diagnostics))
    if errors := [found for found in diagnostics if found.severity == "error"]:
        raise InputError(*errors)
    returned = walk.returned(result)
    temporary = {made.name: made.pointer for made in out.made if made.name not in returned}
    body, fused = fusion.fused(body, out, temporary)
    body = threads.with_thread_numbers(body, outside, out.unique)
    if any(x.operator in DRAWS for x in walk.effects(body)):
        outside.hidden(SEED)
    kernel = Kernel(source.name, outside.parameters, body, result, source.position, tuple(out.made))
    kernel = generations.with_generations(kernel)
    is_strict = source.options is not None and not source.options.get("fastmath")
    together = generations.together(kernel)
    return Lowered(kernel, outside.constants, (*diagnostics, *fused), together, is_strict)


def _result(out: IrBuilder, value: Value) -> nodes.Value:
    def variable(part: Expr) -> Var:
        return part if isinstance(part, Var) else out.temporary(part)

    if isinstance(value, tuple):
        return remade(value, (_result(out, item) for item in value))
    if isinstance(value, Complex):
        return Pair(variable(value.real), variable(value.imag))
    if isinstance(value, Static | Elementwise | Whole) or (
        isinstance(value, ArrayPart) and not value.shape
    ):
        raise OutsideSubset(
            f"A kernel can return numbers, arrays and tuples, not {describe(value)}. Return one of "
            "those."
        )
    if isinstance(value, ArrayPart):
        shape, strides = tuple(map(variable, value.shape)), tuple(map(out.once, value.strides))
        return Array(value.element, variable(value.base), shape, strides, value.allocations)
    return variable(value)
