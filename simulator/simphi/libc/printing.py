"""`printf` and its family.

A value that was not computed prints as `?`. So does one that does not fit its conversion, with a
warning, where real C would print garbage.
"""

import math
import re
import struct
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import count, takewhile
from typing import Any

from simphi.diagnostics import ProgramError
from simphi.libc.caller import Caller, Value
from simphi.libc.catalog import function
from simphi.libc.errors import error_text
from simphi.libc.files import STDOUT, put

LONGEST_FIELD = 10_000

_CONVERSION = re.compile(
    rb"%(?:(\d{1,3})\$)?([-+ #0']*)(\*|\d*)(?:\.(\*|\d*))?(hh|h|ll|l|L|z|j|t|q)?(.|$)", re.DOTALL
)
_BITS = {"": 32, "h": 16, "hh": 8}


Arguments = Callable[[int, bool], Value]  # by its place, and whether a double is wanted


def listed(values: Sequence[Value]) -> Arguments:
    return lambda place, is_real: values[place]


def in_slots(caller: Caller, pointer: int) -> Arguments:
    """The arguments of a `va_list`, which lie in slots of 8 bytes."""
    return lambda place, is_real: struct.unpack(
        "<d" if is_real else "<q", caller.read(pointer + 8 * place, 8)
    )[0]


def formatted(caller: Caller, template: int, arguments: Arguments) -> bytes:
    """The text that the format string at the pointer `template` makes of the arguments."""
    form, text, end, places = caller.string(template), b"", 0, count()
    for match in _CONVERSION.finditer(form):
        text += form[end : match.start()]
        text, end = text + _field(caller, match, arguments, places, len(text)), match.end()
    caller.spend(characters=len(text := text + form[end:]))
    return text


def _field(
    caller: Caller,
    match: re.Match[bytes],
    arguments: Arguments,
    places: Iterator[int],
    written: int,
) -> bytes:
    place, flags, width_text, _, length, kind = (
        part.decode("latin-1") for part in match.groups(b"")
    )
    name = match[0].decode("latin-1")

    def take(is_real: bool = False) -> Value:
        try:
            return arguments(int(place) - 1 if place else next(places), is_real)
        except IndexError:
            raise ProgramError(
                "bad-format", caller.position, f"No argument is left for {name}."
            ) from None

    def size(text: str) -> int:
        number = int(take() or 0) if text == "*" else int(text[:9] or 0)
        if abs(number) > LONGEST_FIELD:
            message = f"The field {name} is longer than the limit of {LONGEST_FIELD:,}."
            raise ProgramError("bad-format", caller.position, message)
        return number

    if kind == "%":
        return b"%"
    if kind == "m":
        return error_text(caller)
    if kind == "n":
        caller.write(int(take() or 0), written.to_bytes(8, "little")[: _BITS.get(length, 64) // 8])
        return b""
    if not kind or kind not in "diouxXcspfFeEgGaA":
        caller.say(
            "warning", "bad-format", f"{name!r} is no conversion. Write %% for a percent sign."
        )
        return match[0]
    width = size(width_text)
    precision = -1 if match[4] is None else size(match[4].decode())
    value, prefix, text = take(kind in "fFeEgGaA"), "", "?"
    if value is not None and isinstance(value, float) != (kind in "fFeEgGaA"):
        given = "a floating-point number" if isinstance(value, float) else "an integer or a pointer"
        caller.say("warning", "bad-format", f"{name} is given {given}, and would print garbage.")
    elif isinstance(value, float):
        prefix, text = float_text(value, flags, precision, kind)
    elif value is not None and kind in "csp":
        text = _text(caller, value, precision, kind, length == "l")
    elif value is not None:
        prefix, text = integer_text(value, flags, precision, _BITS.get(length, 64), kind)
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


def _text(caller: Caller, value: int, precision: int, kind: str, is_wide: bool) -> str:
    if is_wide and kind != "p" and value:
        codes = (int.from_bytes(caller.read(value + 4 * k, 4), "little") for k in count())
        wide = "".join(
            chr(x % 0x110000) for x in ([value] if kind == "c" else takewhile(bool, codes))
        )
        return wide.encode(errors="replace").decode("latin-1")[
            : precision if precision >= 0 else None
        ]
    if kind == "c":
        return chr(value % 256)
    if not value:
        return "(nil)" if kind == "p" else "(null)"
    if kind == "p":
        return hex(value % 2**64)
    return caller.string(value, precision if precision >= 0 else None).decode("latin-1")


def integer_text(value: int, flags: str, precision: int, bits: int, kind: str) -> tuple[str, str]:
    value %= 1 << bits
    prefix = f"0{kind}" if "#" in flags and kind in "xX" and value else ""
    if kind in "di":
        value -= (value >> bits - 1) << bits
        prefix = _sign(value < 0, flags)
    digits = format(abs(value), kind if kind in "oxX" else "d") if value or precision else ""
    digits = digits.rjust(precision, "0")
    return prefix, "0" * (kind == "o" and "#" in flags and digits[:1] != "0") + digits


def float_text(value: float, flags: str, precision: int, kind: str) -> tuple[str, str]:
    prefix = _sign(math.copysign(1, value) < 0, flags)
    if kind in "aA" and math.isfinite(value):
        text = _hexadecimal(abs(value), precision, "#" in flags)
        return (prefix + "0x", text) if kind == "a" else (prefix + "0X", text.upper())
    kind = {"a": "f", "A": "F"}.get(kind, kind)
    digits = 6 if precision < 0 else precision
    return prefix, f"%{'#' * ('#' in flags)}.{digits}{kind}" % abs(value)


def _hexadecimal(value: float, precision: int, has_point: bool) -> str:
    digits, _, exponent = value.hex().removeprefix("0x").partition("p")
    first, _, fraction = digits.partition(".")
    if precision >= 0:
        scaled = round(Fraction(int(first + fraction, 16) * 16**precision, 16 ** len(fraction)))
        first, fraction = f"{scaled >> 4 * precision:x}", f"{scaled:0{precision + 1}x}"[1:]
    fraction = fraction if precision >= 0 else fraction.rstrip("0")
    return f"{first}{'.' * bool(fraction or has_point)}{fraction}p{exponent}"


def _to_file(caller: Caller, text: bytes, file: int = STDOUT) -> int:
    return put(caller, file, text)


def _to_string(caller: Caller, text: bytes, target: int, room: int = 2**62) -> int:
    if room:
        caller.write(target, text[: room - 1] + b"\0")
    return len(text)


def _to_new_string(caller: Caller, text: bytes, target: int) -> int:
    caller.write(target, struct.pack("<q", pointer := caller.allocate(len(text) + 1)))
    return _to_string(caller, text, pointer)


def _register(name: str, before: tuple[str, ...], deliver: Callable[..., int]) -> None:
    """The function, and its twin that takes a `va_list`. `before` are those before the format."""
    fixed, parameters = len(before), ", ".join([*before, "const char*"])

    @function(f"int {name}({parameters}, ...)")
    def with_values(caller: Caller, *given: Any) -> int:
        return deliver(
            caller, formatted(caller, given[fixed], listed(given[fixed + 1 :])), *given[:fixed]
        )

    @function(f"int v{name}({parameters}, va_list)")
    def with_list(caller: Caller, *given: int) -> int:
        return deliver(
            caller, formatted(caller, given[fixed], in_slots(caller, given[-1])), *given[:fixed]
        )


_register("printf", (), _to_file)
_register("fprintf", ("FILE*",), _to_file)
_register("dprintf", ("int",), lambda caller, text, descriptor: put(caller, descriptor + 1, text))
_register("sprintf", ("char*",), _to_string)
_register("snprintf", ("char*", "size_t"), _to_string)
_register("asprintf", ("char**",), _to_new_string)
