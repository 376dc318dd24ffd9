"""`printf` and its family.

A value that was not computed prints as `?`. So does one that does not fit its conversion, with a
warning, where real C would print garbage.
"""

import math
import re
from collections.abc import Iterator

from simphi.diagnostics import ProgramError
from simphi.libc.caller import Caller, Value
from simphi.libc.catalog import function
from simphi.libc.files import STDOUT, put

LONGEST_FIELD = 10_000

_CONVERSION = re.compile(
    rb"%([-+ #0']*)(\*|\d*)(?:\.(\*|\d*))?(hh|h|ll|l|L|z|j|t|q)?(.|$)", re.DOTALL
)
_BITS = {"": 32, "h": 16, "hh": 8}


def formatted(caller: Caller, template: int, values: tuple[Value, ...]) -> bytes:
    """The text that the format string at the pointer `template` makes of the values."""
    arguments = iter(values)
    text = _CONVERSION.sub(lambda m: _field(caller, m, arguments), caller.string(template))
    caller.spend(characters=len(text))
    return text


def _field(caller: Caller, match: re.Match[bytes], arguments: Iterator[Value]) -> bytes:
    flags, width_text, _, length, kind = (part.decode("latin-1") for part in match.groups(b""))
    name = match[0].decode("latin-1")

    def take() -> Value:
        for argument in arguments:
            return argument
        raise ProgramError("bad-format", caller.position, f"No argument is left for {name}.")

    def size(text: str) -> int:
        number = int(take() or 0) if text == "*" else int(text[:9] or 0)
        if abs(number) > LONGEST_FIELD:
            message = f"The field {name} is longer than the limit of {LONGEST_FIELD:,}."
            raise ProgramError("bad-format", caller.position, message)
        return number

    if kind == "%":
        return b"%"
    if not kind or kind not in "diouxXcspfFeEgGaA":
        caller.say(
            "warning", "bad-format", f"{name!r} is no conversion. Write %% for a percent sign."
        )
        return match[0]
    width = size(width_text)
    precision = -1 if match[3] is None else size(match[3].decode())
    value, prefix, text = take(), "", "?"
    if value is not None and isinstance(value, float) != (kind in "fFeEgGaA"):
        given = "a floating-point number" if isinstance(value, float) else "an integer or a pointer"
        caller.say("warning", "bad-format", f"{name} is given {given}, and would print garbage.")
    elif isinstance(value, float):
        prefix, text = _float(value, flags, precision, kind)
    elif value is not None and kind in "csp":
        text = _text(caller, value, precision, kind)
    elif value is not None:
        prefix, text = _integer(value, flags, precision, _BITS.get(length, 64), kind)
    is_number = math.isfinite(value) if isinstance(value, float) else precision < 0
    if "-" in flags or width < 0:
        text = (prefix + text).ljust(abs(width))
    elif "0" in flags and is_number and text != "?" and kind not in "csp":
        text = prefix + text.rjust(width - len(prefix), "0")
    else:
        text = (prefix + text).rjust(width)
    return text.encode("latin-1")


def _sign(negative: bool, flags: str) -> str:
    return "-" if negative else "+" if "+" in flags else " " * (" " in flags)


def _text(caller: Caller, value: int, precision: int, kind: str) -> str:
    if kind == "c":
        return chr(value % 256)
    if not value:
        return "(nil)" if kind == "p" else "(null)"
    if kind == "p":
        return hex(value % 2**64)
    return caller.string(value, precision if precision >= 0 else None).decode("latin-1")


def _integer(value: int, flags: str, precision: int, bits: int, kind: str) -> tuple[str, str]:
    value %= 1 << bits
    prefix = f"0{kind}" if "#" in flags and kind in "xX" and value else ""
    if kind in "di":
        value -= (value >> bits - 1) << bits
        prefix = _sign(value < 0, flags)
    digits = format(abs(value), kind if kind in "oxX" else "d") if value or precision else ""
    digits = digits.rjust(precision, "0")
    return prefix, "0" * (kind == "o" and "#" in flags and digits[:1] != "0") + digits


def _float(value: float, flags: str, precision: int, kind: str) -> tuple[str, str]:
    prefix = _sign(math.copysign(1, value) < 0, flags)
    if kind in "aA" and math.isfinite(value):
        text = re.sub(r"\.?0*p", "p", abs(value).hex(), count=1) if value else "0x0p+0"
        return prefix, text if kind == "a" else text.upper()
    kind = {"a": "f", "A": "F"}.get(kind, kind)
    digits = 6 if precision < 0 else precision
    return prefix, f"%{'#' * ('#' in flags)}.{digits}{kind}" % abs(value)


@function("int printf(void*, ...)")
def _printf(caller: Caller, template: int, *values: Value) -> int:
    return _fprintf(caller, STDOUT, template, *values)


@function("int fprintf(void*, void*, ...)")
def _fprintf(caller: Caller, file: int, template: int, *values: Value) -> int:
    return put(caller, file, formatted(caller, template, values))


@function("int sprintf(void*, void*, ...)")
def _sprintf(caller: Caller, target: int, template: int, *values: Value) -> int:
    return _snprintf(caller, target, 2**62, template, *values)


@function("int snprintf(void*, size_t, void*, ...)")
def _snprintf(caller: Caller, target: int, room: int, template: int, *values: Value) -> int:
    text = formatted(caller, template, values)
    if room:
        caller.write(target, text[: room - 1] + b"\0")
    return len(text)
