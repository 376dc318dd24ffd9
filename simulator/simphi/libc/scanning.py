"""Reads numbers from text: `scanf` and its family, `atoi`, `strtol` and `strtod`."""

import math
import re
import struct
from collections.abc import Callable
from ctypes import c_double, c_float
from itertools import count
from typing import TypeVar

from simphi.diagnostics import ProgramError
from simphi.libc.caller import Caller
from simphi.libc.catalog import function
from simphi.libc.errors import ERANGE, failed
from simphi.libc.files import EOF, STDIN, OpenFile, stream
from simphi.libc.printing import Arguments, in_slots, listed

Number = TypeVar("Number", int, float)

_DIRECTIVE = re.compile(
    rb"\s+|%(\*?)(\d{0,9})(hh|h|ll|l|L|z|j|t)?(\[\^?\]?[^\]]*\]|.)|.", re.DOTALL
)
_FLOAT = re.compile(
    rb"[-+]?(?:(0x(?:[\da-f]+\.?[\da-f]*|\.[\da-f]+)(?:p[-+]?\d+)?)|(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|inf(?:inity)?|nan)",
    re.I,
)
_SPACE = re.compile(rb"\s*")
_SIZES = {None: 4, b"h": 2, b"hh": 1}
_BASES = {b"d": 10, b"u": 10, b"i": 0, b"o": 8, b"x": 16, b"X": 16, b"p": 16}
_DIGITS = b"0123456789abcdefghijklmnopqrstuvwxyz"
_LONGEST_NUMBER = 400


def leading_integer(text: bytes, base: int) -> tuple[int, int]:
    """The number that the text starts with, and its length."""
    start = re.match(rb"\s*([-+]?)(0[xX](?=[0-9a-fA-F]))?", text)
    assert start
    is_hex = bool(start[2]) and base in (0, 16)
    first = start.end() if is_hex else start.end(1)
    base = 16 if is_hex else base or (8 if text[first : first + 1] == b"0" else 10)
    pattern = b"[%s]{1,%d}" % (_DIGITS[:base], _LONGEST_NUMBER)
    digits = re.match(pattern, text[first:], re.I) if 2 <= base <= len(_DIGITS) else None
    return (int(start[1] + digits[0], base), first + digits.end()) if digits else (0, 0)


def _float(text: bytes) -> tuple[float, int]:
    found = _FLOAT.match(text, len(text) - len(text.lstrip()))
    if not found:
        return 0.0, 0
    try:
        return float.fromhex(found[0].decode()) if found[1] else float(found[0]), found.end()
    except OverflowError:
        return -math.inf if found[0].startswith(b"-") else math.inf, found.end()


def _item(text: bytes, kind: bytes, length: bytes | None) -> tuple[bytes, int]:
    """What one conversion stores, and how much of the text it uses."""
    if kind in _BASES:
        number, used = leading_integer(text, _BASES[kind])
        return (number % 2**64).to_bytes(8, "little")[
            : 8 if kind == b"p" else _SIZES.get(length, 8)
        ], used
    if kind in b"aefgAEFG":
        value, used = _float(text)
        return bytes((c_double if length else c_float)(value)), used
    if kind == b"c":
        return text, len(text)
    allowed = set(range(256)) - set(b" \t\n\r\v\f") if kind == b"s" else _scan_set(kind[1:-1])
    used = next((k for k, byte in enumerate(text) if byte not in allowed), len(text))
    return text[:used] + b"\0", used


def _scan_set(listed: bytes) -> set[int]:
    ranges = re.findall(rb"(.)(?:-(.))?", listed.removeprefix(b"^"), re.DOTALL)
    members = {byte for low, high in ranges for byte in range(low[0], (high or low)[0] + 1)}
    return set(range(256)) - members if listed.startswith(b"^") else members


def _scan(caller: Caller, source: OpenFile, template: int, targets: Arguments) -> int:
    stored, start, places = 0, source.place, count()

    def store(data: bytes) -> None:
        try:
            target = targets(next(places), False)
        except IndexError:
            target = None
        if not isinstance(target, int):
            message = f"{directive[0].decode('latin-1')} needs a pointer, as in &x."
            raise ProgramError("bad-format", caller.position, message)
        caller.write(target, data)

    for directive in _DIRECTIVE.finditer(caller.string(template)):
        skips, width, length, kind = directive.groups()
        if kind == b"n":
            if not skips:
                store((source.place - start).to_bytes(8, "little")[: _SIZES.get(length, 8)])
            continue
        if directive[0].isspace() or (kind and kind[:1] not in b"c["):
            source.wait_for(rb"\S")
            space = _SPACE.match(source.data, source.place)
            source.place = space.end() if space else source.place
        source.wait_for(rb"(?s).")
        source.at_end |= source.place >= len(source.data)
        if directive[0].isspace():
            continue
        most = int(width or 0) or (1 if kind in (None, b"c", b"%") else 4096)
        if not (text := bytes(source.data[source.place : source.place + most])):
            return stored or EOF
        literal = kind in (None, b"%")
        data, used = (b"", text == directive[0][:1]) if literal else _item(text, kind, length)
        if not used:
            break
        source.place += used
        source.at_end |= used == len(text) < most  # it has looked for one more character
        caller.spend(characters=int(used))
        if not (literal or skips):
            store(data)
            stored += 1
    return stored


def _register(name: str, before: tuple[str, ...], source: Callable[..., OpenFile]) -> None:
    """The function, and its twin that takes a `va_list`. `before` are those before the format."""
    fixed, parameters = len(before), ", ".join([*before, "const char*"])

    @function(f"int {name}({parameters}, ...)")
    def with_values(caller: Caller, *given: int) -> int:
        return _scan(
            caller, source(caller, *given[:fixed]), given[fixed], listed(given[fixed + 1 :])
        )

    @function(f"int v{name}({parameters}, va_list)")
    def with_list(caller: Caller, *given: int) -> int:
        return _scan(
            caller, source(caller, *given[:fixed]), given[fixed], in_slots(caller, given[-1])
        )


_register("scanf", (), lambda caller: stream(caller, STDIN))
_register("fscanf", ("FILE*",), stream)
_register("sscanf", ("const char*",), lambda caller, text: OpenFile(bytearray(caller.string(text))))


def _converted(
    caller: Caller, text: int, end: int, convert: Callable[[bytes], tuple[Number, int]]
) -> Number:
    """Converts a number in a string, of which it reads only as much as the number takes."""
    number, used = convert(caller.peek(text, 10 * _LONGEST_NUMBER))
    caller.read(text, used)
    caller.spend(characters=used)
    if end:
        caller.write(end, struct.pack("<q", text + used))
    return number


@function(
    "size_t strtoul(const char*, char**, int)",
    "unsigned long long strtoull(const char*, char**, int)",
)
def _strtoul(caller: Caller, text: int, end: int, base: int) -> int:
    number = _converted(caller, text, end, lambda x: leading_integer(x, base))
    return number if abs(number) < 2**64 else failed(caller, ERANGE, 2**64 - 1)


@function("long strtol(const char*, char**, int)", "long long strtoll(const char*, char**, int)")
@function("int atoi(const char*)", "long atol(const char*)", "long long atoll(const char*)")
def _strtol(caller: Caller, text: int, end: int = 0, base: int = 10) -> int:
    number = _converted(caller, text, end, lambda x: leading_integer(x, base))
    nearest = max(min(number, 2**63 - 1), -(2**63))
    return number if number == nearest else failed(caller, ERANGE, nearest)


@function("double strtod(const char*, char**)", "long double strtold(const char*, char**)")
@function("float strtof(const char*, char**)", "double atof(const char*)")
def _strtod(caller: Caller, text: int, end: int = 0) -> float:
    value = _converted(caller, text, end, _float)
    if math.isinf(value) and b"i" not in caller.peek(text, 8).lower():
        failed(caller, ERANGE)
    return value
