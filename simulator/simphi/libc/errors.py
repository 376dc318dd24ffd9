"""`errno`, with Linux's numbers and glibc's texts for them."""

import struct

from simphi.libc.caller import Caller
from simphi.libc.catalog import function

ENOENT, EBADF, ENOMEM, EACCES, EEXIST, ENODEV, EISDIR, EINVAL, ERANGE = (
    2,
    9,
    12,
    13,
    17,
    19,
    21,
    22,
    34,
)

_TEXTS = (
    *("Success", "Operation not permitted", "No such file or directory", "No such process"),
    *("Interrupted system call", "Input/output error", "No such device or address"),
    *("Argument list too long", "Exec format error", "Bad file descriptor", "No child processes"),
    *("Resource temporarily unavailable", "Cannot allocate memory", "Permission denied"),
    *("Bad address", "Block device required", "Device or resource busy", "File exists"),
    *("Invalid cross-device link", "No such device", "Not a directory", "Is a directory"),
    *("Invalid argument", "Too many open files in system", "Too many open files"),
    *("Inappropriate ioctl for device", "Text file busy", "File too large"),
    *("No space left on device", "Illegal seek", "Read-only file system", "Too many links"),
    *("Broken pipe", "Numerical argument out of domain", "Numerical result out of range"),
)


@function("int* __errno_location()", shown="errno")
def _location(caller: Caller) -> int:
    """The host and each card have one, which their threads share."""
    return caller.constant(b"\0\0\0\0errno")


def failed(caller: Caller, number: int, result: int = -1) -> int:
    """Sets `errno`, and returns the result."""
    caller.write(_location(caller), struct.pack("<i", number))
    return result


def error_number(caller: Caller) -> int:
    return int.from_bytes(caller.read(_location(caller), 4), "little", signed=True)


def error_text(caller: Caller, number: int | None = None) -> bytes:
    """The text of an error number, by default that in `errno`."""
    if number is None:
        number = error_number(caller)
    return (_TEXTS[number] if 0 <= number < len(_TEXTS) else f"Unknown error {number}").encode()


@function("char* strerror(int)")
def _strerror(caller: Caller, number: int) -> int:
    return caller.constant(error_text(caller, number) + b"\0")
