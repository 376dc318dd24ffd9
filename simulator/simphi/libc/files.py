"""The streams of `<stdio.h>`.

Files are kept in memory, and reach the disk only when the run has ended. A program may use only
files in its own folder. A `FILE *` is a small number, not a pointer.
"""

import io
import os
from dataclasses import dataclass
from pathlib import Path

from simphi.diagnostics import ProgramError
from simphi.libc.caller import Caller
from simphi.libc.catalog import function

STDIN, STDOUT, STDERR = 1, 2, 3  # as in stdio.h
EOF = -1
MOST_BYTES = 256 * 2**20  # of all files together
MOST_FILES = 1000

# A program may write data, but nothing that simphi or a shell would later take for code.
_PROTECTED = (".c", ".cc", ".cpp", ".h", ".py", ".pyc", ".pth", ".so", ".sh", ".yaml", ".yml")


@dataclass
class OpenFile:
    """An open file: its bytes, which other streams on it share, and the place reached in them."""

    data: bytearray
    readable: bool = True
    writable: bool = False
    appends: bool = False
    place: int = 0
    at_end: bool = False

    def take(self, size: int) -> bytes:
        """Reads up to `size` bytes, and notes if it met the end."""
        data = bytes(self.data[self.place : self.place + size]) if self.readable else b""
        self.place += len(data)
        self.at_end |= len(data) < size
        return data


class Files:
    """The files that one run has used, and its open streams."""

    def __init__(self) -> None:
        self.contents: dict[Path, bytearray] = {}
        self.written: set[Path] = set()
        self.streams = {STDIN: OpenFile(bytearray())}
        self.size, self.handles = 0, STDERR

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
    if file == STDIN:
        caller.say(
            "warning", "no-input", "Standard input is empty. Use `argv`, `params` or a file."
        )
    if (found := caller.state(Files).streams.get(file)) is None:
        message = "This is no open file. Test what fopen returns, and do not use it after fclose."
        raise ProgramError("bad-file", caller.position, message)
    return found


def put(caller: Caller, file: int, data: bytes) -> int:
    """Writes to a stream, and returns the length or EOF. Standard error becomes notes."""
    if file == STDOUT:
        caller.print(data)
    elif file == STDERR:
        caller.say("note", "stderr", data[:500].decode(errors="replace").strip())
    elif (target := stream(caller, file)).writable:
        start = len(target.data) if target.appends else target.place
        target.place = start + len(data)
        caller.state(Files).grow(caller, target.place - len(target.data))
        target.data.extend(bytes(max(start - len(target.data), 0)))
        target.data[start : target.place] = data
    else:
        return EOF
    return len(data)


def _allowed(caller: Caller, name: str, writes: bool) -> Path:
    folder = Path(os.path.realpath(caller.folder))
    path = Path(os.path.realpath(folder / name))
    if not path.is_relative_to(folder):
        message = f"{name!r} is outside the program's folder, and it may use only files inside."
        raise ProgramError("forbidden-file", caller.position, message)
    hidden = any(part.startswith(".") for part in path.relative_to(folder).parts)
    if hidden or (
        writes and (path.suffix.lower() in _PROTECTED or path.stem.lower() == "makefile")
    ):
        message = f"{name!r} is a hidden file or a source file. Choose a name such as out.txt."
        raise ProgramError("forbidden-file", caller.position, message)
    return path


@function("void* fopen(void*, void*)")
def _fopen(caller: Caller, name: int, how: int) -> int:
    files, mode = caller.state(Files), caller.string(how)
    writes = not mode.startswith(b"r") or b"+" in mode
    path = _allowed(caller, os.fsdecode(caller.string(name)), writes)
    if mode[:1] not in (b"r", b"w", b"a") or not os.path.isdir(path.parent):
        return 0
    exists, access = os.path.isfile(path), os.R_OK | os.W_OK * writes
    if os.path.exists(path) and not (exists and os.access(path, access)):
        return 0
    if path not in files.contents:
        if not exists and (mode.startswith(b"r") or not os.access(path.parent, os.W_OK)):
            return 0
        keeps = exists and not mode.startswith(b"w")
        files.grow(caller, path.stat().st_size if keeps else 0)
        files.contents[path] = bytearray(path.read_bytes() if keeps else b"")
    if mode.startswith(b"w"):
        files.contents[path].clear()
    files.written |= {path} if writes else set()
    files.handles += 1
    readable = mode.startswith(b"r") or b"+" in mode
    files.streams[files.handles] = OpenFile(
        files.contents[path], readable, writes, mode[:1] == b"a"
    )
    return files.handles


@function("int fclose(void*)")
def _fclose(caller: Caller, file: int) -> int:
    if file not in (STDIN, STDOUT, STDERR):
        stream(caller, file)
        del caller.state(Files).streams[file]
    return 0


@function("int fflush(void*)", "int ferror(void*)", "void setbuf(void*, void*)")
@function("int setvbuf(void*, void*, int, size_t)")
def _nothing_is_buffered(caller: Caller, *_: int) -> int:
    return 0


@function("int fputs(void*, void*)")
def _fputs(caller: Caller, text: int, file: int) -> int:
    return put(caller, file, caller.string(text))


@function("int puts(void*)")
def _puts(caller: Caller, text: int) -> int:
    return put(caller, STDOUT, caller.string(text) + b"\n")


@function("void perror(void*)")
def _perror(caller: Caller, text: int) -> None:
    put(caller, STDERR, caller.string(text) if text else b"perror")


@function("int fputc(int, void*)", "int putc(int, void*)", "int putchar(int)")
def _fputc(caller: Caller, character: int, file: int = STDOUT) -> int:
    return EOF if put(caller, file, bytes([character % 256])) < 0 else character % 256


@function("size_t fwrite(void*, size_t, size_t, void*)")
def _fwrite(caller: Caller, source: int, size: int, count: int, file: int) -> int:
    return count if put(caller, file, caller.read(source, size * count)) > 0 else 0


@function("size_t fread(void*, size_t, size_t, void*)")
def _fread(caller: Caller, target: int, size: int, count: int, file: int) -> int:
    caller.write(target, data := stream(caller, file).take(size * count))
    return len(data) // (size or 1)


@function("int fgetc(void*)", "int getc(void*)", "int getchar()")
def _fgetc(caller: Caller, file: int = STDIN) -> int:
    return next(iter(stream(caller, file).take(1)), EOF)


@function("char* fgets(void*, int, void*)")
def _fgets(caller: Caller, target: int, room: int, file: int) -> int:
    source, most = stream(caller, file), max(room - 1, 0)
    end = source.data.find(b"\n", source.place, source.place + most)
    if line := source.take(most if end < 0 else end + 1 - source.place):
        caller.write(target, line + b"\0")
    return target if line else 0


@function("int feof(void*)")
def _feof(caller: Caller, file: int) -> int:
    return stream(caller, file).at_end


@function("int fseek(void*, long, int)", "void rewind(void*)")
def _fseek(caller: Caller, file: int, offset: int = 0, whence: int = io.SEEK_SET) -> int:
    moved = stream(caller, file)
    offset += {io.SEEK_CUR: moved.place, io.SEEK_END: len(moved.data)}.get(whence, 0)
    if offset < 0:
        return EOF
    moved.place, moved.at_end = offset, False
    return 0


@function("long ftell(void*)")
def _ftell(caller: Caller, file: int) -> int:
    return stream(caller, file).place
