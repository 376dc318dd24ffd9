"""The streams of `<stdio.h>`.

Files are kept in memory, and reach the disk only when the run has ended. A program may use only
files in its own folder. A `FILE *` is a small number, not a pointer.
"""

import codecs
import io
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from simphi.diagnostics import ProgramError
from simphi.languages import FILE_KINDS
from simphi.libc.caller import Caller
from simphi.libc.catalog import function
from simphi.libc.errors import EACCES, EBADF, EINVAL, EISDIR, ENOENT, error_text, failed

STDIN, STDOUT, STDERR = 1, 2, 3  # as in stdio.h
EOF = -1
MOST_BYTES = 256 * 2**20  # of all files together
MOST_FILES = 1000

# A program may write data, but nothing that simphi or a shell would later take for code.
_PROTECTED = (*FILE_KINDS, ".pyc", ".pth", ".so", ".sh")


class Mode(NamedTuple):
    reads: bool
    writes: bool
    creates: bool
    truncates: bool
    appends: bool


@dataclass
class OpenFile:
    """An open file: its bytes, which other streams on it share, and the place reached in them."""

    data: bytearray
    readable: bool = True
    writable: bool = False
    appends: bool = False
    place: int = 0
    at_end: bool = False
    coming: Iterator[bytes] | None = None  # the lines of standard input that are not yet in `data`

    def wait_for(self, pattern: bytes) -> None:
        """Until what is unread has a match of one character, or no more input comes."""
        start = self.place
        while self.coming and not re.compile(pattern).search(self.data, start):
            start = len(self.data)
            self._receive()

    def _receive(self) -> None:
        self.data += (line := next(self.coming or iter(()), b""))
        self.coming = self.coming if line else None

    def take(self, size: int) -> bytes:
        """Reads up to `size` bytes, and notes if it met the end."""
        while self.coming and len(self.data) < self.place + size:
            self._receive()
        data = bytes(self.data[self.place : self.place + size]) if self.readable else b""
        self.place += len(data)
        self.at_end |= len(data) < size
        return data

    def seek(self, offset: int, whence: int) -> bool:
        self.wait_for(rb"(?!)" if whence == io.SEEK_END else b"")
        offset += {io.SEEK_CUR: self.place, io.SEEK_END: len(self.data)}.get(whence, 0)
        if offset >= 0:
            self.place, self.at_end = offset, False
        return offset >= 0


class Files:
    """The files that one run has used, and its open streams."""

    def __init__(self) -> None:
        self.contents: dict[Path, bytearray] = {}
        self.written: set[Path] = set()
        self.streams = {STDIN: OpenFile(bytearray())}
        self.size, self.handles, self.has_input = 0, STDERR, False

    def enter(self, opened: OpenFile) -> int:
        """Registers an open file, and returns its `FILE *`."""
        self.handles += 1
        self.streams[self.handles] = opened
        return self.handles

    def grow(self, caller: Caller, size: int) -> None:
        """Counts more bytes of files, and stops the program if it is over a limit."""
        self.size += max(size, 0)
        if self.size > MOST_BYTES or len(self.contents) > MOST_FILES:
            message = f"A program may use {MOST_FILES:,} files, and {MOST_BYTES >> 20} MiB of them."
            raise ProgramError("too-much-output", caller.position, message)

    def save(self) -> None:
        """Writes to the disk the files that the program opened for writing."""
        for path in sorted(self.written):
            path.write_bytes(self.contents[path])


def stream(caller: Caller, file: int) -> OpenFile:
    """The open stream that a `FILE *` stands for. Any other value stops the program."""
    files = caller.state(Files)
    if file == STDIN and not files.has_input:
        files.has_input, files.streams[STDIN] = True, OpenFile(bytearray(), coming=caller.stdin)
        if files.streams[STDIN].coming is None:
            caller.say("warning", "no-input", "Standard input is empty. Name a file as `stdin`.")
    if (found := files.streams.get(file)) is None:
        message = "This is no open file. Test what fopen returns, and do not use it after fclose."
        raise ProgramError("bad-file", caller.position, message)
    return found


def put(caller: Caller, file: int, data: bytes) -> int:
    """Writes to a stream, and returns the length or EOF. Standard error also draws a note."""
    is_reopened = file in caller.state(Files).streams
    if file == STDOUT and not is_reopened:
        caller.print(data)
    elif file == STDERR and not is_reopened:
        caller.print(data, is_error=True)
        caller.say("note", "stderr", data[:500].decode(errors="replace").strip())
    elif (target := stream(caller, file)).writable:
        start = len(target.data) if target.appends else target.place
        target.place = start + len(data)
        caller.state(Files).grow(caller, target.place - len(target.data))
        target.data.extend(bytes(max(start - len(target.data), 0)))
        target.data[start : target.place] = data
    else:
        return failed(caller, EBADF, EOF)
    return len(data)


def input_bytes(folder: Path, name: str) -> bytes:
    """The bytes of the file that is the standard input. A `ValueError` says why it cannot be."""
    path = Path(os.path.realpath(folder / name))
    if not path.is_relative_to(os.path.realpath(folder)):
        raise ValueError(f"{name} is outside the program's folder.")
    try:
        if not path.is_file() or path.stat().st_size > MOST_BYTES:
            raise OSError(0, f"It is no file of up to {MOST_BYTES >> 20} MiB")
        return path.read_bytes().removeprefix(codecs.BOM_UTF8)
    except OSError as error:
        raise ValueError(f"Cannot read {name}: {error.strerror}.") from None


def _is_script(path: Path) -> bool:
    """Such as a program that simphi has built."""
    if not (os.path.isfile(path) and os.access(path, os.R_OK | os.X_OK)):
        return False
    with path.open("rb") as file:
        return file.read(2) == b"#!"


def allowed(caller: Caller, name: str, writes: bool) -> Path:
    folder = Path(os.path.realpath(caller.folder))
    path = Path(os.path.realpath(folder / name))
    if not path.is_relative_to(folder):
        message = f"{name!r} is outside the program's folder, and it may use only files inside."
        raise ProgramError("forbidden-file", caller.position, message)
    hidden = any(part.startswith(".") for part in path.relative_to(folder).parts)
    is_code = path.suffix.lower() in _PROTECTED or path.stem.lower() == "makefile"
    if hidden or (writes and (is_code or _is_script(path))):
        message = (
            f"{name!r} is a hidden file, a source or a program. Choose a name such as out.txt."
        )
        raise ProgramError("forbidden-file", caller.position, message)
    return path


def is_there(caller: Caller, path: Path) -> bool:
    """Whether it is on the disk, or the run has made it."""
    return path in caller.state(Files).contents or os.path.exists(path)


def open_file(caller: Caller, name: int, mode: Mode) -> int:
    """The `FILE *`, or 0."""
    return open_named(caller, os.fsdecode(caller.string(name)), mode)


def open_named(caller: Caller, name: str, mode: Mode) -> int:
    files, path = caller.state(Files), allowed(caller, name, mode.writes)
    exists, access = os.path.isfile(path), os.R_OK | os.W_OK * mode.writes
    if os.path.exists(path) and not (exists and os.access(path, access)):
        return failed(caller, EACCES if exists else EISDIR, 0)
    if path not in files.contents:
        if not exists and not (
            mode.creates and os.path.isdir(path.parent) and os.access(path.parent, os.W_OK)
        ):
            return failed(caller, ENOENT, 0)
        keeps = exists and not mode.truncates
        files.grow(caller, path.stat().st_size if keeps else 0)
        files.contents[path] = bytearray(path.read_bytes() if keeps else b"")
    if mode.truncates and mode.writes:
        files.contents[path].clear()
    files.written |= {path} if mode.writes else set()
    return files.enter(OpenFile(files.contents[path], mode.reads, mode.writes, mode.appends))


@function("FILE* fopen(const char*, const char*)")
def _fopen(caller: Caller, name: int, how: int) -> int:
    kind, is_both = caller.string(how)[:1], b"+" in caller.string(how)
    if kind not in (b"r", b"w", b"a"):
        return failed(caller, EINVAL, 0)
    reads = kind == b"r"
    return open_file(
        caller,
        name,
        Mode(reads or is_both, not reads or is_both, not reads, kind == b"w", kind == b"a"),
    )


@function("FILE* freopen(const char*, const char*, FILE*)")
def _freopen(caller: Caller, name: int, how: int, file: int) -> int:
    files, opened = caller.state(Files), _fopen(caller, name, how)
    if opened:
        files.streams[file] = files.streams.pop(opened)
        files.has_input |= file == STDIN
    return file * bool(opened)


@function("int remove(const char*)")
@function("int unlink(const char*)")
def _remove(caller: Caller, name: int) -> int:
    return remove_named(caller, os.fsdecode(caller.string(name)))


def remove_named(caller: Caller, name: str) -> int:
    """Only a file that this run has made, so that nothing of the user's is lost."""
    files, path = caller.state(Files), allowed(caller, name, writes=True)
    if os.path.lexists(path):
        message = f"{name!r} was there before the run, so simphi does not remove it."
        caller.say("warning", "setting-ignored", message)
        return failed(caller, EACCES, EOF)
    files.written.discard(path)
    return 0 if files.contents.pop(path, None) is not None else failed(caller, ENOENT, EOF)


@function("FILE* tmpfile()")
def _tmpfile(caller: Caller) -> int:
    return caller.state(Files).enter(OpenFile(bytearray(), writable=True))


@function("int fclose(FILE*)")
def _fclose(caller: Caller, file: int) -> int:
    if file not in (STDIN, STDOUT, STDERR):
        stream(caller, file)
        del caller.state(Files).streams[file]
    return 0


@function("int fflush(FILE*)", "int ferror(FILE*)", "void setbuf(FILE*, char*)")
@function("int setvbuf(FILE*, char*, int, size_t)")
def _nothing_is_buffered(caller: Caller, *_: int) -> int:
    return 0


@function("int fputs(const char*, FILE*)")
def _fputs(caller: Caller, text: int, file: int) -> int:
    return put(caller, file, caller.string(text))


@function("int puts(const char*)")
def _puts(caller: Caller, text: int) -> int:
    return put(caller, STDOUT, caller.string(text) + b"\n")


@function("void perror(const char*)")
def _perror(caller: Caller, text: int) -> None:
    opening = caller.string(text) if text else b""
    put(caller, STDERR, b": ".join(filter(None, (opening, error_text(caller)))) + b"\n")


@function("int fputc(int, FILE*)", "int putc(int, FILE*)", "int putchar(int)")
def _fputc(caller: Caller, character: int, file: int = STDOUT) -> int:
    return EOF if put(caller, file, bytes([character % 256])) < 0 else character % 256


@function("size_t fwrite(const void*, size_t, size_t, FILE*)")
def _fwrite(caller: Caller, source: int, size: int, count: int, file: int) -> int:
    return (
        count
        if put(caller, file, caller.read(source, size * count, may_be_unknown=True)) > 0
        else 0
    )


@function("size_t fread(void*, size_t, size_t, FILE*)")
def _fread(caller: Caller, target: int, size: int, count: int, file: int) -> int:
    caller.write(target, data := stream(caller, file).take(size * count))
    return len(data) // (size or 1)


@function("int fgetc(FILE*)", "int getc(FILE*)", "int getchar()")
def _fgetc(caller: Caller, file: int = STDIN) -> int:
    return next(iter(stream(caller, file).take(1)), EOF)


@function("char* fgets(char*, int, FILE*)")
def _fgets(caller: Caller, target: int, room: int, file: int) -> int:
    source, most = stream(caller, file), max(room - 1, 0)
    source.wait_for(b"\n")
    end = source.data.find(b"\n", source.place, source.place + most)
    if line := source.take(most if end < 0 else end + 1 - source.place):
        caller.write(target, line + b"\0")
    return target if line else 0


@function("int ungetc(int, FILE*)")
def _ungetc(caller: Caller, character: int, file: int) -> int:
    source = stream(caller, file)
    if character == EOF or not source.seek(-1, io.SEEK_CUR):
        return EOF
    if source.data[source.place : source.place + 1] != bytes([character % 256]):
        source.data = bytearray(source.data)  # the file itself stays as it is
        source.data[source.place : source.place + 1] = [character % 256]
    return character % 256


@function("long getline(char**, size_t*, FILE*)")
def _getline(caller: Caller, buffer: int, room: int, file: int) -> int:
    source = stream(caller, file)
    source.wait_for(b"\n")
    end = source.data.find(b"\n", source.place)
    if not (line := source.take(len(source.data) + 1 if end < 0 else end + 1 - source.place)):
        return EOF
    target, size = (int.from_bytes(caller.read(x, 8), "little") for x in (buffer, room))
    if not target or size <= len(line):
        target = caller.resize(target, len(line) + 1) if target else caller.allocate(len(line) + 1)
        caller.write(buffer, target.to_bytes(8, "little"))
        caller.write(room, (len(line) + 1).to_bytes(8, "little"))
    caller.write(target, line + b"\0")
    return len(line)


@function("void clearerr(FILE*)")
def _clearerr(caller: Caller, file: int) -> None:
    stream(caller, file).at_end = False


@function("int feof(FILE*)")
def _feof(caller: Caller, file: int) -> int:
    return stream(caller, file).at_end


@function("int fseek(FILE*, long, int)", "int fseeko(FILE*, long, int)", "void rewind(FILE*)")
def _fseek(caller: Caller, file: int, offset: int = 0, whence: int = io.SEEK_SET) -> int:
    return 0 if stream(caller, file).seek(offset, whence) else failed(caller, EINVAL)


@function("long ftell(FILE*)", "long ftello(FILE*)")
def _ftell(caller: Caller, file: int) -> int:
    return stream(caller, file).place
