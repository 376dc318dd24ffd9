"""Reads numbers from text: `scanf` and its family, `atoi`, `strtol` and `strtod`."""

import re
import struct

import numpy as np

from simphi.diagnostics import ProgramError
from simphi.libc.caller import Caller
from simphi.libc.catalog import function
from simphi.libc.files import EOF, STDIN, OpenFile, stream

_DIRECTIVE = re.compile(
    rb"\s+|%(\*?)(\d{0,9})(hh|h|ll|l|L|z|j|t)?(\[\^?\]?[^\]]*\]|.)|.", re.DOTALL
)
_FLOAT = re.compile(rb"[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|inf(?:inity)?|nan)", re.I)
_SPACE = re.compile(rb"\s*")
_SIZES = {None: 4, b"h": 2, b"hh": 1}
_BASES = {b"d": 10, b"u": 10, b"i": 0, b"o": 8, b"x": 16, b"X": 16}
_DIGITS = b"0123456789abcdefghijklmnopqrstuvwxyz"
_LONGEST_NUMBER = 400


def _integer(text: bytes, base: int) -> tuple[int, int]:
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
    return (float(found[0]), found.end()) if found else (0.0, 0)


def _item(text: bytes, kind: bytes, length: bytes | None) -> tuple[bytes, int]:
    """What one conversion stores, and how much of the text it uses."""
    if kind in _BASES:
        number, used = _integer(text, _BASES[kind])
        return (number % 2**64).to_bytes(8, "little")[: _SIZES.get(length, 8)], used
    if kind in b"aefgEFG":
        value, used = _float(text)
        with np.errstate(over="ignore"):
            return (np.float64 if length else np.float32)(value).tobytes(), used
    if kind == b"c":
        return text, len(text)
    allowed = set(range(256)) - set(b" \t\n\r\v\f") if kind == b"s" else _scan_set(kind[1:-1])
    used = next((k for k, byte in enumerate(text) if byte not in allowed), len(text))
    return text[:used] + b"\0", used


def _scan_set(listed: bytes) -> set[int]:
    ranges = re.findall(rb"(.)(?:-(.))?", listed.removeprefix(b"^"), re.DOTALL)
    members = {byte for low, high in ranges for byte in range(low[0], (high or low)[0] + 1)}
    return set(range(256)) - members if listed.startswith(b"^") else members


def _scan(caller: Caller, source: OpenFile, template: int, targets: tuple[int, ...]) -> int:
    stored = 0
    for directive in _DIRECTIVE.finditer(caller.string(template)):
        skips, width, length, kind = directive.groups()
        if directive[0].isspace() or (kind and kind[:1] not in b"c["):
            space = _SPACE.match(source.data, source.place)
            source.place = space.end() if space else source.place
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
        caller.spend(characters=int(used))
        if not (literal or skips):
            if stored == len(targets) or not isinstance(targets[stored], int):
                message = f"{directive[0].decode('latin-1')} needs a pointer, as in &x."
                raise ProgramError("bad-format", caller.position, message)
            caller.write(targets[stored], data)
            stored += 1
    return stored


@function("int sscanf(void*, void*, ...)")
def _sscanf(caller: Caller, text: int, template: int, *targets: int) -> int:
    return _scan(caller, OpenFile(bytearray(caller.string(text))), template, targets)


@function("int fscanf(void*, void*, ...)")
def _fscanf(caller: Caller, file: int, template: int, *targets: int) -> int:
    return _scan(caller, stream(caller, file), template, targets)


@function("int scanf(void*, ...)")
def _scanf(caller: Caller, template: int, *targets: int) -> int:
    return _fscanf(caller, STDIN, template, *targets)


def _set_end(caller: Caller, end: int, pointer: int) -> None:
    if end:
        caller.write(end, struct.pack("<q", pointer))


@function("size_t strtoul(void*, void*, int)", "size_t strtoull(void*, void*, int)")
def _strtoul(caller: Caller, text: int, end: int, base: int) -> int:
    number, used = _integer(caller.string(text), base)
    caller.spend(characters=used)
    _set_end(caller, end, text + used)
    return min(number, 2**64 - 1)


@function("long strtol(void*, void*, int)", "long strtoll(void*, void*, int)")
@function("int atoi(void*)", "long atol(void*)", "long atoll(void*)")
def _strtol(caller: Caller, text: int, end: int = 0, base: int = 10) -> int:
    return max(min(_strtoul(caller, text, end, base), 2**63 - 1), -(2**63))


@function("double strtod(void*, void*)", "float strtof(void*, void*)", "double atof(void*)")
def _strtod(caller: Caller, text: int, end: int = 0) -> float:
    value, used = _float(caller.string(text))
    caller.spend(characters=used)
    _set_end(caller, end, text + used)
    return value
