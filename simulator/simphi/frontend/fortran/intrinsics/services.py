"""What a program asks of its surroundings: clocks, random numbers, arguments, and the runtimes.

The routines of OpenMP, of the offload runtime and of MKL's services are C's, called by their
prototypes: a number goes by value, and anything else by address.
"""

import re
from collections.abc import Sequence
from functools import partial

from simphi.frontend.fortran import arrays, assignments, lifetimes, scalars, storage, strings
from simphi.frontend.fortran.arguments import Actual
from simphi.frontend.fortran.intrinsics.inquiries import location
from simphi.frontend.fortran.intrinsics.table import (
    count,
    elemental,
    intrinsic,
    single,
    variable,
    whole,
)
from simphi.frontend.fortran.operators import applied
from simphi.frontend.fortran.problems import invalid
from simphi.frontend.fortran.unit import Unit
from simphi.frontend.fortran.values import (
    CHARACTER,
    DOUBLE_PRECISION,
    INDEX,
    LOGICAL,
    ONE,
    ZERO,
    Data,
    Operand,
    Scalar,
    literal,
    made,
    string,
)
from simphi.frontend.lowering.types import BYTES, DOUBLE, INT, LONG, VOID
from simphi.frontend.lowering.values import Value, integer
from simphi.ir.build import FALSE
from simphi.ir.constants import constant
from simphi.ir.nodes import Const, Expr
from simphi.ir.types import Type
from simphi.libc import prototype

subroutine = partial(intrinsic, sort="subroutine")

_SINGLE = Data("real", 4)
_OF_C = re.compile(r"(omp|kmp|mkl|hbw)_\w+|dsecnd|getpid|sched_getcpu")
_TRUTHS = re.compile(r"omp_(in_\w+|is_\w+|get_(dynamic|nested|cancellation)(_target)?|test_lock)")
_SIGNALED = "offload_signaled"
_SEED_WORDS = 2


def _set(cx: Unit, target: Operand | None, value: Scalar) -> None:
    if target:
        assignments.assign(cx, variable(target), value)


# Clocks


def _seconds(cx: Unit) -> Expr:
    return cx.library("omp_get_wtime", [], DOUBLE).expr


def _cpu_seconds(cx: Unit) -> Scalar:
    ticks = cx.cast(cx.library("clock", [], LONG).expr, Type.F64)
    return made(DOUBLE_PRECISION, cx.op("div", ticks, constant(Type.F64, 1e6)))


@subroutine("system_clock", "count? count_rate? count_max?")
def _system_clock(
    cx: Unit, ticks: Operand | None, rate: Operand | None, most: Operand | None
) -> None:
    """As ifort's: 10,000 ticks a second for default integers, and a million for long ones."""
    kind = min((x.type.kind for x in (ticks, rate, most) if x), default=4)
    each_second = 10**6 if kind == 8 else 10**4
    if ticks:
        passed = cx.op("mul", _seconds(cx), constant(Type.F64, each_second))
        _set(cx, ticks, made(DOUBLE_PRECISION, passed))
    _set(cx, rate, literal(INDEX, each_second))
    _set(cx, most, literal(INDEX, Data("integer", kind).ir.values[-1]))


subroutine("cpu_time", "time")(lambda cx, time: _set(cx, time, _cpu_seconds(cx)))
intrinsic("dclock", "")(lambda cx: made(DOUBLE_PRECISION, _seconds(cx)))
intrinsic("second", "")(lambda cx: scalars.converted(cx, _cpu_seconds(cx), _SINGLE))


@intrinsic("secnds", "x")
def _seconds_since(cx: Unit, since: Operand) -> Scalar:
    now = scalars.converted(cx, made(DOUBLE_PRECISION, _seconds(cx)), since.type)
    return applied(cx, "-", now, single(since))


@intrinsic("etime", "values", "inquiry")
def _elapsed(cx: Unit, values: Operand) -> Scalar:
    found = scalars.held(cx, scalars.converted(cx, _cpu_seconds(cx), _SINGLE))
    own = whole(values, 1)
    _set(cx, own.at([ZERO]), found)
    _set(cx, own.at([ONE]), literal(_SINGLE, 0))
    return found


@subroutine("date_and_time", "date? time? zone? values?")
def _date_and_time(
    cx: Unit,
    date: Operand | None,
    time: Operand | None,
    zone: Operand | None,
    values: Operand | None,
) -> None:
    clock = strings.temporary(cx, integer(10))
    numbers = arrays.temporary(cx, Data("integer", 4), [integer(8)])
    strings.routine(cx, "time_of_day", clock, arrays.start(cx, numbers), result=VOID)
    for target, text in ((date, string(b"19700101")), (time, clock), (zone, string(b"+0000"))):
        _set(cx, target, text)
    for index in map(integer, range(8) if values else ()):
        _set(cx, values and whole(values, 1).at([index]), numbers.at([index]))


@subroutine("sleep", "seconds")
def _sleep(cx: Unit, seconds: Operand) -> None:
    cx.routine("sleep", INT, scalars.index(cx, single(seconds)))


# Random numbers


def _uniform(cx: Unit, type: Data) -> Scalar:
    """It has as many random bits as the type has digits, so that it is never rounded up to 1."""
    digits = integer(24 if type.kind == 4 else 53)
    return made(DOUBLE_PRECISION, cx.routine("__fortran_random", DOUBLE, digits))


@subroutine("random_number", "harvest")
def _random_number(cx: Unit, harvest: Operand) -> None:
    if harvest.type.category != "real":
        raise invalid(f"random_number fills reals, not {harvest.type}.")
    own = assignments.with_values(cx, variable(harvest))
    arrays.for_elements(cx, own, lambda element: scalars.store(cx, element, _uniform(cx, own.type)))


@subroutine("random_seed", "size? put? get?")
def _random_seed(cx: Unit, size: Operand | None, put: Operand | None, get: Operand | None) -> None:
    _set(cx, size, literal(INDEX, _SEED_WORDS))
    for word in map(integer, range(_SEED_WORDS)):
        if put:
            given = scalars.index(cx, whole(put, 1).at([word]))
            cx.routine("__fortran_put_seed", VOID, word, given)
        if get:
            found = made(INDEX, cx.routine("__fortran_get_seed", LONG, word))
            _set(cx, whole(get, 1).at([word]), found)


intrinsic("rand", "flag?")(lambda cx, flag: scalars.converted(cx, _uniform(cx, _SINGLE), _SINGLE))


@subroutine("srand", "seed")
def _seed(cx: Unit, seed: Operand) -> None:
    cx.routine("__fortran_put_seed", VOID, ZERO, scalars.index(cx, single(seed)))


# The command and the environment

intrinsic("command_argument_count iargc", "")(
    lambda cx: count(cx, strings.routine(cx, "argument_count"))
)


def _fetch(
    cx: Unit,
    name: str,
    key: Sequence[Scalar | Expr],
    value: Operand | None,
    length: Operand | None,
    status: Operand | None,
) -> None:
    """The library's routine fills the value, and gives its whole length, or -1 if there is none."""
    target = single(variable(value)) if value else strings.temporary(cx, ZERO)
    found = strings.routine(cx, name, *key, target)
    _set(cx, length, made(INDEX, cx.op("max", found, ZERO)))
    is_cut = cx.op("gt", found, target.length) if value else FALSE
    code = cx.op("select", cx.op("lt", found, ZERO), ONE, cx.op("neg", cx.cast(is_cut, Type.I64)))
    _set(cx, status, made(INDEX, code))


@subroutine("get_command_argument getarg", "number value? length? status?")
def _argument(cx: Unit, number: Operand, *results: Operand | None) -> None:
    _fetch(cx, "argument", [scalars.index(cx, single(number))], *results)


subroutine("get_command", "command? length? status?")(
    lambda cx, *results: _fetch(cx, "command", [], *results)
)


@subroutine("get_environment_variable getenv", "name value? length? status?")
def _environment(cx: Unit, name: Operand, *results: Operand | None) -> None:
    _fetch(cx, "environment", [single(name)], *results)


@subroutine("exit", "status?")
def _exit(cx: Unit, status: Operand | None) -> None:
    cx.routine("exit", VOID, scalars.index(cx, single(status)) if status else ZERO)


@subroutine("abort", "")
def _abort(cx: Unit) -> None:
    cx.routine("abort", VOID)


subroutine("flush", "unit?")(lambda cx, unit: None)  # nothing is buffered
for _name, _code in {"is_iostat_end": -1, "is_iostat_eor": -2}.items():
    elemental(_name, "i")(lambda cx, i, own=_code: applied(cx, "==", i, literal(INDEX, own)))


@subroutine("move_alloc", "from to")
def _move_allocation(cx: Unit, source: Operand, target: Operand) -> None:
    if not (
        source.storage
        and target.storage
        and source.storage.entity.has("allocatable")
        and target.storage.entity.has("allocatable")
    ):
        raise invalid("move_alloc takes two allocatable variables.")
    if (source.type, source.rank) != (target.type, target.rank):
        raise invalid("move_alloc takes two variables of one type and rank.")
    lifetimes.deallocate(cx, target.storage)
    storage.describe(cx, target.storage.bounds, source)
    lifetimes.set_pointer(cx, target.storage, storage.pointer_in(cx, source.storage))
    lifetimes.nullify(cx, source.storage)


# C's routines


def c_name(name: str) -> str | None:
    """That of the library's routine, if a Fortran program may call it by this name."""
    own = f"_O{name[1:]}" if name.startswith("offload_") else name if _OF_C.fullmatch(name) else ""
    return own if own and prototype(own) else None


def call_c(cx: Unit, name: str, actuals: Sequence[Actual]) -> Scalar | None:
    result, parameters = re.split(
        r"\s*\b\w+\(", str(prototype(own := c_name(name) or "")).rstrip(")")
    )
    wanted = [x for x in parameters.split(",") if x.strip() not in ("", "void")]
    if len(wanted) != len(actuals) or any(x.keyword for x in actuals):
        noun = "argument" if len(wanted) == 1 else "arguments"
        raise invalid(f"{name} takes {len(wanted)} {noun}, without keywords.")
    values = [
        _for_c(cx, x.operand, "*" in text, name) for x, text in zip(actuals, wanted, strict=True)
    ]
    type = {"double": DOUBLE_PRECISION, "int": Data("integer", 4), "void": None}.get(result, INDEX)
    found = cx.library(own, values, type.number if type else VOID).expr
    if _TRUTHS.fullmatch(name) or name == _SIGNALED:
        return made(LOGICAL, cx.op("ne", found, Const(found.type, 0)))
    return made(type, found) if type else None


def _for_c(cx: Unit, operand: Operand, is_pointer: bool, name: str) -> Value:
    if operand.type == CHARACTER:
        ended = strings.joined(cx, assignments.in_memory(cx, single(operand)), string(b"\0"))
        return Value(BYTES, location(cx, ended))
    is_tag = name == _SIGNALED and operand.type.category == "integer" and not operand.rank
    if is_pointer and not is_tag:
        return Value(BYTES, location(cx, operand))
    (value,) = scalars.parts(cx, single(operand))[:1]
    return Value(operand.type.number, cx.cast(value, operand.type.ir))
