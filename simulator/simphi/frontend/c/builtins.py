"""Translates the compiler's built-in functions, and the library's that are no real calls."""

import math
import re
from collections.abc import Callable, Sequence

from simphi.frontend.c import complex_numbers
from simphi.frontend.c.linked import Linked
from simphi.frontend.c.math_functions import math_function
from simphi.frontend.directives.hints import promise_aligned, require
from simphi.frontend.lowering import conversions, operators, places
from simphi.frontend.lowering.problems import SourceError
from simphi.frontend.lowering.types import BYTES, INT, LONG, DataType, Number, Pointer
from simphi.frontend.lowering.values import NOTHING, Place, Value, number
from simphi.ir.constructs import LOCK, NEW_LOCK, STACK, UNLOCK
from simphi.ir.failures import Failure
from simphi.ir.nodes import Assign, Call, Const, If, Scope, Var
from simphi.ir.program import PREFETCH, SIDE, TEAM, TEAMS, THREAD, THREADS
from simphi.ir.types import Type

VARIABLE_ARGUMENTS = "..."  # the key of a variadic function's pointer to them

Builtin = Callable[[Linked, Sequence[Value], DataType], Value]

_BITS = re.compile(r"(popcount|clz|ctz|parity|ffs)(l{0,2})|(bswap)(16|32|64)")
_ATOMIC = re.compile(r"__sync_(?:fetch_and_(\w+?)|(\w+?)_and_fetch|(\w+?))(?:_\d+)?")
_UPDATES = {"add": "+", "sub": "-", "or": "|", "and": "&", "xor": "^"}
_CONSTANTS = {"inf": math.inf, "huge_val": math.inf, "nan": math.nan}


def builtin(cx: Linked, name: str, values: Sequence[Value], result: DataType) -> Value | None:
    """`name` has lost any `__builtin_`."""
    if name in _BUILTINS:
        wanted, function = _BUILTINS[name]
        if len(values) < wanted:
            raise SourceError(f"{name}() takes {wanted} arguments, not {len(values)}.")
        return function(cx, values, result)
    if (bits := _BITS.fullmatch(name)) and values:
        return _bits(cx, bits[1] or bits[3], values[0], result)
    if (atomic := _ATOMIC.fullmatch(name)) and values:
        return _atomic(cx, atomic[1], atomic[2], atomic[3], values, result)
    stem = name if name in _CONSTANTS else name[:-1]
    if stem in _CONSTANTS and isinstance(result, Number):
        return number(result, _CONSTANTS[stem])
    return math_function(cx, name, values, result)


def _require(failure: Failure) -> Builtin:
    def required(cx: Linked, values: Sequence[Value], result: DataType) -> Value:
        require(cx, conversions.truth(cx, values[0]), failure)
        return NOTHING

    return required


def _assume_aligned(cx: Linked, values: Sequence[Value], result: DataType) -> Value:
    promise_aligned(cx, values[0], conversions.index(cx, values[1], "An alignment"))
    return values[0]


def _prefetch(cx: Linked, values: Sequence[Value], result: DataType) -> Value:
    if isinstance(values[0].type, Pointer):
        wanted = Var(Type.POINTER, PREFETCH + cx.variable(Type.POINTER).name)
        cx.emit(Assign(wanted, values[0].expr, cx.position))
    return NOTHING


def _service(name: str) -> Builtin:
    def served(cx: Linked, values: Sequence[Value], result: DataType) -> Value:
        answer = cx.variable(Type.I64) if isinstance(result, Number) else None
        cx.emit(Call(name, tuple(cx.cast(x.expr, Type.I64) for x in values), answer, cx.position))
        return conversions.converted(cx, Value(LONG, answer), result) if answer else NOTHING

    return served


def _flush(cx: Linked, values: Sequence[Value], result: DataType) -> Value:
    cx.flush()
    return NOTHING


def _absolute(cx: Linked, values: Sequence[Value], result: DataType) -> Value:
    return Value(result, cx.op("abs", conversions.converted(cx, values[0], result).expr))


def _alloca(cx: Linked, values: Sequence[Value], result: DataType) -> Value:
    pointer = cx.variable(Type.POINTER, "&the block from alloca")
    cx.emit(Call(STACK, (conversions.index(cx, values[0], "A size"),), pointer, cx.position))
    cx.image.origins.fresh.add(pointer)
    return Value(BYTES, pointer)


def _variable_arguments(cx: Linked, values: Sequence[Value], result: DataType) -> Value:
    if not (symbol := cx.lookup(VARIABLE_ARGUMENTS)):
        raise SourceError("va_start needs a function whose parameters end in `...`.")
    return Value(result, places.of_symbol(cx, symbol).pointer)


def _complex(cx: Linked, values: Sequence[Value], result: DataType) -> Value:
    return complex_numbers.made(
        cx, values[0].expr, values[1].expr, complex_numbers.part_type(result)
    )


def _bits(cx: Linked, operator: str, value: Value, result: DataType) -> Value:
    word = value.expr
    if operator == "parity":
        found = cx.op("and", cx.op("popcount", word), Const(word.type, 1))
    elif operator == "ffs":
        lowest = cx.op("add", cx.op("ctz", word := cx.pinned(word)), Const(word.type, 1))
        found = cx.op("select", conversions.truth(cx, Value(value.type, word)), lowest, word)
    else:
        found = cx.op(operator, word)
    return conversions.converted(cx, Value(value.type, found), result)


def _atomic(
    cx: Linked, before: str, after: str, other: str, values: Sequence[Value], result: DataType
) -> Value | None:
    """`before` and `after` name the update, if the value from then is wanted."""
    pointer, *operands = (places.pinned(cx, value) for value in values)
    is_swap = str(other).endswith("compare_and_swap")
    if not ((before or after) in _UPDATES or is_swap or str(other).startswith("lock_")):
        return None
    assert isinstance(pointer.type, Pointer)
    target = Place(pointer.type.to, pointer.expr, "its operand")
    with cx.nested() as body:
        old = places.pinned(cx, places.load(cx, target))
        new = operands[-1] if operands else number(INT, 0)
        if other is None:
            new = places.pinned(cx, operators.binary(cx, _UPDATES[before or after], old, new))
        is_due = operators.binary(cx, "==", old, operands[0]) if is_swap else number(INT, 1)
        with cx.nested() as store:
            places.store(cx, target, new)
        cx.emit(If(conversions.truth(cx, is_due), tuple(store), (), cx.position))
    cx.emit(Scope(next(cx.numbers), tuple(body), cx.position, "critical", is_lock_free=True))
    found = new if after else is_due if str(other).startswith("bool") else old
    return conversions.converted(cx, found, result)


# For each, the fewest arguments that it takes.
_BUILTINS: dict[str, tuple[int, Builtin]] = {
    **dict.fromkeys(["abs", "labs", "llabs"], (1, _absolute)),
    **dict.fromkeys(["prefetch", "_mm_prefetch"], (1, _prefetch)),
    **dict.fromkeys(["__assume_aligned", "assume_aligned"], (2, _assume_aligned)),
    **dict.fromkeys(["__assume", "assume"], (1, _require(Failure.ASSUMPTION))),
    **dict.fromkeys(["expect", "addressof"], (1, lambda cx, values, _: values[0])),
    **dict.fromkeys(
        ["omp_get_thread_num", "__cilkrts_get_worker_number"], (0, lambda *_: Value(INT, THREAD))
    ),
    **dict.fromkeys(
        ["trap", "unreachable"], (0, lambda cx, _, result: cx.library("abort", [], result))
    ),
    **{name: (0, _service(name)) for name in (LOCK, UNLOCK, NEW_LOCK)},
    "omp_get_num_threads": (0, lambda *_: Value(INT, THREADS)),
    "omp_get_team_num": (0, lambda *_: Value(INT, TEAM)),
    "omp_get_num_teams": (0, lambda *_: Value(INT, TEAMS)),
    "omp_is_initial_device": (
        0,
        lambda cx, *_: operators.binary(cx, "==", Value(INT, SIDE), number(INT, 0)),
    ),
    "__assert": (1, _require(Failure.ASSERTION)),
    "__sync_synchronize": (0, _flush),
    "__variable_arguments": (0, _variable_arguments),
    "alloca": (1, _alloca),
    "complex": (2, _complex),
    "constant_p": (1, lambda cx, values, _: number(INT, isinstance(values[0].expr, Const))),
}
