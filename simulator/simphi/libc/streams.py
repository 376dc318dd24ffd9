"""C++'s streams. The object in the program's memory holds only a number, and its state is here.

A function that a header declares as a member takes the object's address first, and most return it.
"""

import re
import struct
from collections.abc import Callable
from ctypes import c_double, c_float
from dataclasses import dataclass, field
from enum import IntFlag, auto
from functools import partial
from typing import Any

from simphi.diagnostics import ProgramError
from simphi.libc import files
from simphi.libc.caller import Caller, Value
from simphi.libc.catalog import function
from simphi.libc.files import EOF, STDERR, STDIN, STDOUT, Files, OpenFile
from simphi.libc.printing import LONGEST_FIELD, float_text, integer_text
from simphi.libc.scanning import leading_integer

_member = partial(function, shown="iostream")
_SPACE, _WORD = re.compile(rb"\s*"), re.compile(rb"\S*")
_REAL = re.compile(rb"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_BAD, _AT_END, _FAILED = 1, 2, 4
_APPEND, _TO_END, _IN, _OUT, _TRUNCATE = 1, 2, 8, 16, 32


class FormatFlag(IntFlag):
    """The flags of a stream's format, with the values that <ios> gives them."""

    boolalpha = auto()
    dec = auto()
    fixed = auto()
    hex = auto()
    internal = auto()
    left = auto()
    oct = auto()
    right = auto()
    scientific = auto()
    showbase = auto()
    showpoint = auto()
    showpos = auto()
    skipws = auto()
    unitbuf = auto()
    uppercase = auto()


_GROUPS = (
    FormatFlag.dec | FormatFlag.hex | FormatFlag.oct,
    FormatFlag.fixed | FormatFlag.scientific,
    FormatFlag.left | FormatFlag.right | FormatFlag.internal,
)


@dataclass
class _Stream:
    file: int = 0  # as a `FILE *`; 0 while it is closed
    written: int | None = None  # of a string stream: where it writes next
    # In the order in which the header numbers them:
    flags: int = FormatFlag.dec | FormatFlag.skipws
    width: int = 0
    precision: int = 6
    fill: int = ord(" ")
    state: int = 0
    count: int = 0  # of the characters that were last read
    text: bytes = b""  # that the program is about to fetch


@dataclass
class _Streams:
    all: dict[int, _Stream] = field(
        default_factory=lambda: {x: _Stream(x) for x in (STDIN, STDOUT, STDERR)}
    )


def _stream(caller: Caller, this: int) -> _Stream:
    (number,) = struct.unpack("<q", caller.read(this, 8))
    if (found := caller.state(_Streams).all.get(number)) is None:
        raise ProgramError(
            "bad-file", caller.position, "This is no stream that has been constructed."
        )
    return found


@_member("long __stream_new()")
def _new(caller: Caller) -> int:
    streams = caller.state(_Streams).all
    streams[number := len(streams) + 1] = _Stream()
    return number


@_member("long __stream_setting(void*, int, long, long)")
def _setting(caller: Caller, this: int, which: int, mask: int, bits: int) -> int:
    """It changes the bits under the mask, and returns the old value."""
    stream, name = (
        _stream(caller, this),
        ("flags", "width", "precision", "fill", "state", "count", "file")[which],
    )
    old = int(getattr(stream, name))
    setattr(stream, name, old & ~mask | bits)
    return old


def _manipulator(mask: int, bits: int) -> Callable[[Caller, int], int]:
    def manipulate(caller: Caller, this: int) -> int:
        _setting(caller, this, 0, mask, bits)
        return this

    return manipulate


for _flag in FormatFlag:
    _group = next((group for group in _GROUPS if _flag in group), 0)
    _member(f"void* __{_flag.name}(void*)")(_manipulator(int(_group), int(_flag)))
    _member(f"void* __no{_flag.name}(void*)")(_manipulator(int(_group or _flag), 0))


# Files and strings


@_member("void __stream_open(void*, const char*, int)")
def _open(caller: Caller, this: int, name: int, mode: int) -> None:
    stream, appends = _stream(caller, this), bool(mode & _APPEND)
    writes, is_new = bool(mode & _OUT) or appends, bool(mode & _TRUNCATE or not mode & _IN)
    how = files.Mode(bool(mode & _IN), writes, is_new or appends, is_new and not appends, appends)
    stream.file = files.open_file(caller, name, how)
    stream.state = 0 if stream.file else _FAILED
    if stream.file and mode & _TO_END:
        files.stream(caller, stream.file).seek(0, 2)


@_member("void __stream_close(void*)")
def _close(caller: Caller, this: int) -> None:
    stream = _stream(caller, this)
    caller.state(Files).streams.pop(stream.file, None)
    stream.file = 0


@_member("void __stream_hold(void*, const char*, size_t, int)")
def _hold(caller: Caller, this: int, text: int, size: int, mode: int) -> None:
    """Makes it a string stream with this text."""
    _close(caller, this)
    stream = _stream(caller, this)
    stream.file = caller.state(Files).enter(OpenFile(bytearray(caller.read(text, size))))
    stream.written = size * bool(mode & (_APPEND | _TO_END))


@_member("size_t __stream_whole(void*)")
def _whole(caller: Caller, this: int) -> int:
    """This and the two that read words and lines return a length, and `__stream_fetch` the text."""
    stream = _stream(caller, this)
    stream.text = bytes(files.stream(caller, stream.file).data)
    return len(stream.text)


@_member("void __stream_fetch(void*, char*)")
def _fetch(caller: Caller, this: int, target: int) -> None:
    caller.write(target, _stream(caller, this).text + b"\0")


@_member("long __stream_seek(void*, long, int, int)")
def _seek(caller: Caller, this: int, offset: int, whence: int, is_writing: int) -> int:
    stream = _stream(caller, this)
    stream.state &= ~_AT_END if offset or whence != 1 else ~0
    if stream.state & _FAILED or stream.file <= STDERR:
        return -1
    file = files.stream(caller, stream.file)
    if is_writing and stream.written is not None:
        stream.written = max(offset + (0, stream.written, len(file.data))[whence], 0)
        return stream.written
    stream.state |= 0 if file.seek(offset, whence) else _FAILED
    return file.place


# Output


def _put(caller: Caller, stream: _Stream, data: bytes) -> None:
    caller.spend(characters=len(data))
    if stream.state & (_BAD | _FAILED):
        return
    if stream.written is not None:
        caller.state(Files).grow(caller, len(data))
        files.stream(caller, stream.file).data[stream.written : stream.written + len(data)] = data
        stream.written += len(data)
    elif not stream.file or files.put(caller, stream.file, data) == EOF:
        stream.state |= _BAD


def _put_field(caller: Caller, this: int, text: bytes, sign: bytes = b"") -> int:
    stream = _stream(caller, this)
    padding = bytes([stream.fill % 256]) * (min(stream.width, LONGEST_FIELD) - len(sign + text))
    place = 2 if stream.flags & FormatFlag.left else 1 if stream.flags & FormatFlag.internal else 0
    parts = [sign, text]
    _put(caller, stream, b"".join([*parts[:place], padding, *parts[place:]]))
    stream.width = 0
    return this


def _flags(flags: int, alternate: FormatFlag) -> str:
    return "+" * bool(flags & FormatFlag.showpos) + "#" * bool(flags & alternate)


def _put_integer(caller: Caller, this: int, value: Value, bits: int, is_signed: bool) -> int:
    flags = _stream(caller, this).flags
    kind = (
        "x"
        if flags & FormatFlag.hex
        else "o"
        if flags & FormatFlag.oct
        else "d"
        if is_signed
        else "u"
    )
    kind = "X" if kind == "x" and flags & FormatFlag.uppercase else kind
    sign, text = (
        ("", "?")
        if value is None
        else integer_text(int(value), _flags(flags, FormatFlag.showbase), -1, bits, kind)
    )
    return _put_field(caller, this, text.encode(), sign.encode())


@_member("void* __put_real(void*, ...)")
def _put_real(caller: Caller, this: int, value: Value) -> int:
    stream = _stream(caller, this)
    kind = "gfea"[
        bool(stream.flags & FormatFlag.fixed) + 2 * bool(stream.flags & FormatFlag.scientific)
    ]
    precision = -1 if kind == "a" else min(stream.precision, LONGEST_FIELD)
    kind = kind.upper() if stream.flags & FormatFlag.uppercase else kind
    sign, text = (
        ("", "?")
        if value is None
        else float_text(value, _flags(stream.flags, FormatFlag.showpoint), precision, kind)
    )
    return _put_field(caller, this, text.encode(), sign.encode())


@_member("void* __put_bool(void*, ...)")
def _put_bool(caller: Caller, this: int, value: Value) -> int:
    if value is None or not _stream(caller, this).flags & FormatFlag.boolalpha:
        return _put_integer(caller, this, value, 32, True)
    return _put_field(caller, this, b"true" if value else b"false")


@_member("void* __put_char(void*, ...)")
def _put_char(caller: Caller, this: int, value: Value) -> int:
    return _put_field(caller, this, b"?" if value is None else bytes([int(value) % 256]))


@_member("void* __put_pointer(void*, const void*)")
def _put_pointer(caller: Caller, this: int, pointer: int) -> int:
    return _put_field(caller, this, hex(pointer % 2**64).encode() if pointer else b"0")


@_member("void* __put_string(void*, const char*)", "void* __put_text(void*, const char*, size_t)")
def _put_string(caller: Caller, this: int, text: int, size: int | None = None) -> int:
    return _put_field(
        caller, this, caller.string(text) if size is None else caller.read(text, size)
    )


@_member("void* __stream_write(void*, const char*, long)")
def _write(caller: Caller, this: int, source: int, size: int) -> int:
    _put(caller, _stream(caller, this), caller.read(source, max(size, 0)))
    return this


@_member("void* __endl(void*)", "void* __stream_put(void*, char)")
def _endl(caller: Caller, this: int, character: int = ord("\n")) -> int:
    _put(caller, _stream(caller, this), bytes([character % 256]))
    return this


@_member("void* __flush(void*)")
def _flush(caller: Caller, this: int) -> int:
    return this


# Input


def _source(caller: Caller, stream: _Stream, skips: bool) -> OpenFile | None:
    """The file to read from. If there is nothing to read, the stream fails and it gives None."""
    source = files.stream(caller, stream.file) if stream.file and not stream.state else None
    if source and skips and stream.flags & FormatFlag.skipws:
        source.wait_for(rb"\S")
        _take(caller, stream, source, _SPACE)
    elif source:
        source.wait_for(rb"(?s).")
    if source and source.place < len(source.data):
        return source
    stream.state |= _FAILED | _AT_END * bool(source)
    stream.count, stream.text = 0, b""
    return None


def _take(caller: Caller, stream: _Stream, source: OpenFile, pattern: re.Pattern[bytes]) -> bytes:
    found = pattern.match(source.data, source.place)
    text = source.take(found.end() - source.place if found else 0)
    stream.state |= _AT_END * (source.place >= len(source.data))
    caller.spend(characters=len(text))
    return text


def _get_integer(caller: Caller, this: int, target: int, bits: int, is_signed: bool) -> int:
    if source := _source(caller, stream := _stream(caller, this), skips=True):
        base = 16 if stream.flags & FormatFlag.hex else 8 if stream.flags & FormatFlag.oct else 10
        number, used = leading_integer(bytes(source.data[source.place :][:200]), base)
        _take(caller, stream, source, re.compile(b"(?s).{%d}" % used))
        low, high = (
            (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1) if is_signed else (1 - 2**bits, 2**bits - 1)
        )
        stream.state |= _FAILED * (not used or not low <= number <= high)
        caller.write(
            target, (min(max(number, low), high) % 2**bits).to_bytes(-(-bits // 8), "little")
        )
    return this


def _get_real(caller: Caller, this: int, target: int, type: type[c_float | c_double]) -> int:
    if source := _source(caller, stream := _stream(caller, this), skips=True):
        text = _take(caller, stream, source, _REAL)
        stream.state |= _FAILED * (not text)
        caller.write(target, bytes(type(float(text or 0))))
    return this


for _bits in (1, 16, 32, 64):
    for _letter, _is_signed in (("i", True), ("u", False)):
        _width: dict[str, Any] = {"bits": _bits, "is_signed": _is_signed}
        _member(f"void* __put_{_letter}{_bits}(void*, ...)")(partial(_put_integer, **_width))
        _member(f"void* __get_{_letter}{_bits}(void*, void*)")(partial(_get_integer, **_width))
_member("void* __get_float(void*, void*)")(partial(_get_real, type=c_float))
_member("void* __get_double(void*, void*)")(partial(_get_real, type=c_double))


@_member("void* __get_char(void*, char*)")
def _get_char(caller: Caller, this: int, target: int) -> int:
    if source := _source(caller, _stream(caller, this), skips=True):
        caller.write(target, source.take(1))
    return this


@_member("void* __ws(void*)")
def _skip_space(caller: Caller, this: int) -> int:
    if source := _source(caller, stream := _stream(caller, this), skips=False):
        _take(caller, stream, source, _SPACE)
    return this


@_member("long __stream_word(void*)")
def _word(caller: Caller, this: int) -> int:
    """-1 if there is none."""
    if not (source := _source(caller, stream := _stream(caller, this), skips=True)):
        return -1
    stream.text = _take(caller, stream, source, _WORD)
    return len(stream.text)


@_member("long __stream_line(void*, int, long)")
def _line(caller: Caller, this: int, delimiter: int, most: int) -> int:
    """Up to so many characters, and the delimiter if it comes next."""
    if not (source := _source(caller, stream := _stream(caller, this), skips=False)):
        return -1
    source.wait_for(re.escape(bytes([delimiter % 256])) if delimiter != EOF else rb"(?!)")
    end = source.data.find(delimiter % 256, source.place) if delimiter != EOF else -1
    length = (len(source.data) if end < 0 else end) - source.place
    stream.text = source.take(min(length, max(most, 0)))
    stream.count = len(stream.text + source.take(int(end >= 0 and length <= most)))
    stream.state |= _AT_END * (end < 0 and length < most)
    caller.spend(characters=stream.count)
    return len(stream.text)


@_member("void* __stream_read(void*, char*, long)")
def _read(caller: Caller, this: int, target: int, size: int) -> int:
    if source := _source(caller, stream := _stream(caller, this), skips=False):
        caller.write(target, data := source.take(max(size, 0)))
        stream.count, stream.state = len(data), (_AT_END | _FAILED) * (len(data) < size)
    return this


@_member("int __stream_next(void*, int)")
def _next(caller: Caller, this: int, step: int) -> int:
    """A `step` of 1 reads a character, 0 only looks at it, and -1 puts the last one back."""
    stream = _stream(caller, this)
    if step < 0 and stream.file and not stream.state & _FAILED:
        stream.state &= ~_AT_END
        files.stream(caller, stream.file).seek(-1, 1)
        return 0
    was_good, source = not stream.state, _source(caller, stream, skips=False)
    if not source:
        stream.state &= ~_FAILED if was_good and not step else ~0
        return EOF
    source.place, stream.count = source.place + step, step
    return source.data[source.place - step]
