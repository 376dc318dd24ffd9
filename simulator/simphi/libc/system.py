"""The C library's memory allocation, environment, clocks and ways to end.

Every clock gives the simulated time since the program began.
"""

import struct

from simphi.diagnostics import ProgramError
from simphi.libc.caller import Caller, Exited
from simphi.libc.catalog import function

_EINVAL, _ENOMEM, _ENODEV = 22, 12, 19
_PAGE = 4096
_SC_PAGESIZE, _SC_PROCESSORS = 30, (83, 84)


@function("void* malloc(size_t)")
def _malloc(caller: Caller, size: int) -> int:
    return caller.allocate(size)


@function("void* calloc(size_t, size_t)")
def _calloc(caller: Caller, count: int, size: int) -> int:
    caller.cleared(pointer := caller.allocate(count * size), count * size)
    return pointer


@function("void* realloc(void*, size_t)")
def _realloc(caller: Caller, pointer: int, size: int) -> int:
    return caller.resize(pointer, size) if pointer else caller.allocate(size)


@function("void* _mm_malloc(size_t, size_t)", "void* mkl_malloc(size_t, size_t)")
@function("void* valloc(size_t)")
def _mm_malloc(caller: Caller, size: int, align: int = _PAGE) -> int:
    return caller.allocate(size, align) if align.bit_count() == 1 else 0


@function("void* memalign(size_t, size_t)", "void* aligned_alloc(size_t, size_t)")
def _memalign(caller: Caller, align: int, size: int) -> int:
    return _mm_malloc(caller, size, align)


@function("int posix_memalign(void*, size_t, size_t)")
def _posix_memalign(caller: Caller, target: int, align: int, size: int) -> int:
    if align < 8 or align.bit_count() != 1:
        return _EINVAL
    if not (pointer := caller.allocate(size, align)):
        return _ENOMEM
    caller.write(target, struct.pack("<q", pointer))
    return 0


@function("int hbw_check_available()")
def _hbw_check_available(caller: Caller) -> int:
    return 0 if caller.fast_room() else _ENODEV


@function("void* hbw_malloc(size_t)", "void* hbw_calloc(size_t, size_t)")
def _hbw_malloc(caller: Caller, count: int, size: int = 1) -> int:
    if pointer := caller.allocate(count * size):
        caller.make_fast(pointer)
    return pointer


@function("void* hbw_realloc(void*, size_t)")
def _hbw_realloc(caller: Caller, pointer: int, size: int) -> int:
    if pointer := _realloc(caller, pointer, size):
        caller.make_fast(pointer)
    return pointer


@function("int hbw_posix_memalign(void*, size_t, size_t)")
def _hbw_posix_memalign(caller: Caller, target: int, align: int, size: int) -> int:
    if not (error := _posix_memalign(caller, target, align, size)):
        caller.make_fast(*struct.unpack("<q", caller.read(target, 8)))
    return error


@function("void hbw_free(void*)")
@function("void free(void*)", "void _mm_free(void*)", "void mkl_free(void*)")
@function("void _Offload_shared_free(void*)", "void _Offload_shared_aligned_free(void*)")
def _free(caller: Caller, pointer: int) -> None:
    if pointer:
        caller.release(pointer)


@function("void exit(int)", "void _exit(int)", "void _Exit(int)")
def _exit(caller: Caller, status: int) -> None:
    raise Exited(status)


@function("void abort()")
def _abort(caller: Caller) -> None:
    raise ProgramError("aborted", caller.position, "The program calls abort().")


@function("char* getenv(void*)")
def _getenv(caller: Caller, name: int) -> int:
    value = caller.variables.get(caller.string(name).decode(errors="replace"))
    return 0 if value is None else caller.constant(value.encode(errors="replace") + b"\0")


@function("long sysconf(int)")
def _sysconf(caller: Caller, name: int) -> int:
    return caller.processors if name in _SC_PROCESSORS else _PAGE if name == _SC_PAGESIZE else -1


@function("int gethostname(void*, size_t)")
def _gethostname(caller: Caller, target: int, room: int) -> int:
    caller.write(target, b"simphi\0"[:room])
    return 0


@function("double omp_get_wtime()", "double dsecnd()")
def _seconds(caller: Caller) -> float:
    return caller.time()


@function("long clock()")
def _clock(caller: Caller) -> int:
    return int(caller.time() * 1e6)


@function("long time(void*)")
def _time(caller: Caller, target: int) -> int:
    seconds = int(caller.time())
    if target:
        caller.write(target, struct.pack("<q", seconds))
    return seconds


@function("int gettimeofday(void*, void*)")
def _gettimeofday(caller: Caller, target: int, zone: int) -> int:
    caller.write(target, struct.pack("<qq", *divmod(int(caller.time() * 1e6), 10**6)))
    return 0


@function("int clock_gettime(int, void*)")
def _clock_gettime(caller: Caller, clock: int, target: int) -> int:
    caller.write(target, struct.pack("<qq", *divmod(int(caller.time() * 1e9), 10**9)))
    return 0


@function("int sleep(unsigned)")
def _sleep(caller: Caller, seconds: float) -> int:
    caller.sleep(seconds)
    return 0


@function("int usleep(unsigned)")
def _usleep(caller: Caller, microseconds: int) -> int:
    return _sleep(caller, microseconds / 1e6)
