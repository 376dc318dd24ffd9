"""The C library's memory allocation, environment, processors and ways to end."""

import importlib
import struct
from collections.abc import Callable

from simphi.diagnostics import ProgramError, refusal
from simphi.libc.caller import Caller, Exited
from simphi.libc.catalog import function
from simphi.libc.errors import EINVAL, ENOMEM, failed

_PAGE = 4096
_SC_PROCESSORS = 83, 84
_CONSTANTS = {2: 100, 30: _PAGE, 190: 64}  # of sysconf: ticks in a second, a page, a line of L1


@function("void* malloc(size_t)")
def malloc(caller: Caller, size: int) -> int:
    return caller.allocate(size) or failed(caller, ENOMEM, 0)


@function("void* calloc(size_t, size_t)")
def calloc(caller: Caller, count: int, size: int) -> int:
    caller.cleared(pointer := caller.allocate(count * size), count * size)
    return pointer


@function("void* realloc(void*, size_t)", "void* mkl_realloc(void*, size_t)")
def realloc(caller: Caller, pointer: int, size: int) -> int:
    return caller.resize(pointer, size) if pointer else caller.allocate(size)


@function("void* _mm_malloc(size_t, size_t)")
@function("void* valloc(size_t)")
def _mm_malloc(caller: Caller, size: int, align: int = _PAGE) -> int:
    return caller.allocate(size, align) if align.bit_count() == 1 else 0


@function("void* memalign(size_t, size_t)", "void* aligned_alloc(size_t, size_t)")
def _memalign(caller: Caller, align: int, size: int) -> int:
    return _mm_malloc(caller, size, align)


@function("int posix_memalign(void**, size_t, size_t)")
def posix_memalign(caller: Caller, target: int, align: int, size: int) -> int:
    if align < 8 or align.bit_count() != 1:
        return EINVAL
    if not (pointer := caller.allocate(size, align)):
        return ENOMEM
    caller.write(target, struct.pack("<q", pointer))
    return 0


@function("void hbw_free(void*)")
@function("void free(void*)", "void _mm_free(void*)", "void mkl_free(void*)")
@function("void _Offload_shared_free(void*)", "void _Offload_shared_aligned_free(void*)")
def free(caller: Caller, pointer: int) -> None:
    if pointer:
        caller.release(pointer)


@function("void exit(int)", "void _exit(int)", "void _Exit(int)")
def _exit(caller: Caller, status: int) -> None:
    raise Exited(status)


@function("void abort()")
def _abort(caller: Caller) -> None:
    raise ProgramError("aborted", caller.position, "The program calls abort().")


@function("char* getenv(const char*)")
def _getenv(caller: Caller, name: int) -> int:
    key = caller.string(name).decode(errors="replace")
    value = caller.state(_Environment).get(key, caller.variables.get(key))
    if value is None and key in caller.hidden_variables:
        message = (
            f"{key} is set in the shell, but hidden from the program. Export SIMPHI_ENV_{key}."
        )
        caller.say("warning", "ignored-env", message)
    return 0 if value is None else caller.constant(value.encode(errors="replace") + b"\0")


class _Environment(dict[str, str | None]):
    """What the program has changed."""


@function("int setenv(const char*, const char*, int)", "int unsetenv(const char*)")
def _setenv(caller: Caller, name: int, value: int = 0, overwrites: int = 1) -> int:
    if overwrites or not _getenv(caller, name):
        text = caller.string(value).decode(errors="replace") if value else None
        _change(caller, caller.string(name).decode(errors="replace"), text)
    return 0


@function("int putenv(const char*)")
def _putenv(caller: Caller, setting: int) -> int:
    name, _, value = caller.string(setting).decode(errors="replace").partition("=")
    _change(caller, name, value)
    return 0


def _change(caller: Caller, name: str, value: str | None) -> None:
    caller.state(_Environment)[name] = value
    if name.startswith(("OMP_", "KMP_", "MIC_", "OFFLOAD_", "MKL_")):
        message = (
            f"Only getenv sees this {name}. For the runtime, set it under the scenario's `env`."
        )
        caller.say("warning", "setting-ignored", message)


def _id_and_message(caller: Caller, text: int) -> tuple[str, str]:
    id, _, message = caller.string(text).decode(errors="replace").partition(" ")
    return id, message


@function("void __refuse(const char*)")
def _refuse(caller: Caller, text: int) -> None:
    id, message = _id_and_message(caller, text)
    raise refusal(id, caller.position, message)


@function("void __fail(const char*)")
def _fail(caller: Caller, text: int) -> None:
    id, message = _id_and_message(caller, text)
    raise ProgramError(id, caller.position, message)


@function("void __fortran_cut_substring()", shown="substring")
def _cut_substring(caller: Caller) -> None:
    message = (
        "A substring here reaches beyond the string that was passed. A real machine would use "
        "whatever follows it, and simphi ends the substring with the string."
    )
    caller.say("warning", "substring-overrun", message)


@function("void __start_rank()", shown="MPI_Init")
def _start_rank(caller: Caller) -> None:
    message = "MPI runs with one rank here, and its calls cost no more than their copies."
    caller.say("note", "one-rank", message)


@function("void __throw(const char*, const char*)", shown="throw")
def _throw(caller: Caller, type: int, what: int) -> None:
    name, text = (caller.string(x).decode(errors="replace") if x else "" for x in (type, what))
    message = (
        f"The program throws {name}{f' ({text[:200]})' * bool(text)}. In simphi that ends the run, "
        "even if a `catch` would have taken it."
    )
    raise ProgramError("exception", caller.position, message)


@function("long sysconf(int)")
def _sysconf(caller: Caller, name: int) -> int:
    return caller.processors if name in _SC_PROCESSORS else _CONSTANTS.get(name, -1)


@function("int getpagesize()")
def _getpagesize(caller: Caller) -> int:
    return _PAGE


@function("int get_nprocs()", "int get_nprocs_conf()")
def _get_nprocs(caller: Caller) -> int:
    return caller.processors


@function("int gethostname(char*, size_t)")
def _gethostname(caller: Caller, target: int, room: int) -> int:
    caller.write(target, f"{caller.host_name}\0".encode()[:room])
    return 0


@function("int getpid()", "int getuid()")
def _getpid(caller: Caller) -> int:
    return 1000


@function("int sched_getcpu()")
def _sched_getcpu(caller: Caller) -> int:
    return caller.hardware_thread


@function("int sched_getaffinity(int, size_t, void*)")
def _sched_getaffinity(caller: Caller, process: int, size: int, target: int) -> int:
    """Every thread is bound to one hardware thread."""
    caller.write(target, ((1 << caller.hardware_thread) % 256**size).to_bytes(size, "little"))
    return 0


@function("int sched_setaffinity(int, size_t, const void*)")
def _sched_setaffinity(caller: Caller, *_: int) -> int:
    message = "sched_setaffinity has no effect here. Set the scenario's `affinity`."
    caller.say("warning", "setting-ignored", message)
    return 0


@function("int sched_yield()", "int sched_setscheduler(int, int, const struct sched_param*)")
@function(
    "int sched_getscheduler(int)",
    "int sched_get_priority_max(int)",
    "int sched_get_priority_min(int)",
)
@function("void* signal(int, ...)")
def _nothing_else_runs(caller: Caller, *_: int) -> int:
    """No other process competes, and no signal ever comes."""
    return 0


@function("char* setlocale(int, const char*)")
def _setlocale(caller: Caller, *_: int) -> int:
    return caller.constant(b"C\0")


def _bessel(name: str) -> Callable[..., float]:
    def value(caller: Caller, *arguments: float) -> float:
        order, x = arguments if name[1] == "n" else (int(name[1]), *arguments)
        return float(getattr(importlib.import_module("scipy.special"), f"{name[0]}v")(order, x))

    return value


for _name in ("j0", "j1", "jn", "y0", "y1", "yn"):
    function(f"double {_name}({'int, ' * (_name[1] == 'n')}double)")(_bessel(_name))
