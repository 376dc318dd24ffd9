"""POSIX's files: `open`, `read`, `mmap` and their kin, on the same files as `fopen`."""

import os
import struct

from simphi.diagnostics import refusal
from simphi.languages import unsupported_id
from simphi.libc import files
from simphi.libc.caller import Caller
from simphi.libc.catalog import function
from simphi.libc.errors import EBADF, EINVAL, ENOENT, ENOMEM, failed
from simphi.libc.files import STDERR, Files, OpenFile

_WRITE_ONLY, _READ_WRITE, _CREATE, _TRUNCATE, _APPEND = 1, 2, 0o100, 0o1000, 0o2000
_PROT_WRITE, _MAP_SHARED, _MAP_ANONYMOUS = 2, 1, 0x20
_PAGE, _STAT_BYTES, _REGULAR_FILE = 4096, 144, 0o100644

# A descriptor is one less than the number that stands for the `FILE *` of the same stream.


def _stream(caller: Caller, descriptor: int) -> OpenFile | None:
    is_open = descriptor + 1 in caller.state(Files).streams
    return files.stream(caller, descriptor + 1) if is_open else None


@function("int open(const char*, int, ...)")
def _open(caller: Caller, name: int, flags: int, *_: int) -> int:
    access = flags & 3
    how = files.Mode(
        access != _WRITE_ONLY,
        bool(access),
        *(bool(flags & x) for x in (_CREATE, _TRUNCATE, _APPEND)),
    )
    return files.open_file(caller, name, how) - 1


@function("int creat(const char*, unsigned)")
def _creat(caller: Caller, name: int, mode: int) -> int:
    return _open(caller, name, _WRITE_ONLY | _CREATE | _TRUNCATE)


@function("int close(int)")
def _close(caller: Caller, descriptor: int) -> int:
    is_open = caller.state(Files).streams.pop(descriptor + 1, None) or 0 <= descriptor < STDERR
    return 0 if is_open else failed(caller, EBADF)


@function("long read(int, void*, size_t)")
def _read(caller: Caller, descriptor: int, target: int, size: int) -> int:
    if not ((source := _stream(caller, descriptor)) and source.readable):
        return failed(caller, EBADF)
    source.wait_for(rb"(?s).")
    size = min(size, len(source.data) - source.place) if source.coming else size
    caller.write(target, data := source.take(size))
    return len(data)


@function("long write(int, const void*, size_t)")
def _write(caller: Caller, descriptor: int, source: int, size: int) -> int:
    if not (_stream(caller, descriptor) or 0 < descriptor < STDERR):
        return failed(caller, EBADF)
    return files.put(caller, descriptor + 1, caller.read(source, size))


@function("long lseek(int, long, int)")
def _lseek(caller: Caller, descriptor: int, offset: int, whence: int) -> int:
    if not (moved := _stream(caller, descriptor)):
        return failed(caller, EBADF)
    return moved.place if moved.seek(offset, whence) else failed(caller, EINVAL)


@function("int fileno(FILE*)")
def _fileno(caller: Caller, file: int) -> int:
    return file - 1


@function("FILE* fdopen(int, const char*)")
def _fdopen(caller: Caller, descriptor: int, mode: int) -> int:
    return descriptor + 1


@function("int isatty(int)", "int fsync(int)", "int madvise(void*, size_t, int)")
@function("int mlock(const void*, size_t)", "int munlock(const void*, size_t)")
def _without_effect(caller: Caller, *_: int) -> int:
    return 0


@function("int fstat(int, struct stat*)")
def _fstat(caller: Caller, descriptor: int, target: int) -> int:
    """`fstat`, which knows only a file's size."""
    if not (found := _stream(caller, descriptor)):
        return failed(caller, EBADF)
    fields = struct.pack("<24xI20xqq", _REGULAR_FILE, len(found.data), _PAGE)
    caller.write(target, fields.ljust(_STAT_BYTES, b"\0"))
    return 0


@function("int stat(const char*, struct stat*)")
def _stat(caller: Caller, name: int, target: int) -> int:
    descriptor = _open(caller, name, 0)
    return (
        descriptor
        if descriptor < 0
        else _fstat(caller, descriptor, target) + _close(caller, descriptor)
    )


@function("int access(const char*, int)")
def _access(caller: Caller, name: int, how: int) -> int:
    path = files.allowed(caller, os.fsdecode(caller.string(name)), writes=False)
    return 0 if files.is_there(caller, path) else failed(caller, ENOENT)


@function("void* mmap(void*, size_t, int, int, int, long)")
def _mmap(
    caller: Caller, hint: int, size: int, protection: int, flags: int, descriptor: int, offset: int
) -> int:
    """A file's bytes are copied."""
    source = OpenFile(bytearray()) if flags & _MAP_ANONYMOUS else _stream(caller, descriptor)
    if source is None or not size or offset < 0:
        return failed(caller, EINVAL if source else EBADF)
    if flags & _MAP_SHARED and protection & _PROT_WRITE and not flags & _MAP_ANONYMOUS:
        message = "Writing to a file through mmap is not supported. Use write or fwrite."
        raise refusal(unsupported_id(caller.position.file), caller.position, message)
    if not (pointer := caller.allocate(-(-size // _PAGE) * _PAGE, _PAGE)):
        return failed(caller, ENOMEM)
    caller.cleared(pointer, 0)
    caller.write(pointer, bytes(source.data[offset : offset + size]))
    return pointer


@function("int munmap(void*, size_t)")
def _munmap(caller: Caller, pointer: int, size: int) -> int:
    caller.release(pointer)
    return 0
