"""The list of the C library's functions and headers, and of the names that are refused.

A function is written in Python and registered with `@function`, is written in C in `source/`, or is
provided by the runtime. A program may call it without including a header.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

_HERE = Path(__file__).parent
Implementation = TypeVar("Implementation", bound=Callable[..., Any])


@dataclass(frozen=True)
class LibraryFunction:
    """A function's prototype, with types spelt as in C. The last parameter may be "..."."""

    result: str
    parameters: tuple[str, ...]
    run: Callable[..., Any] | None  # takes a `Caller` first; None if the runtime provides it


FUNCTIONS: dict[str, LibraryFunction] = {}


def _declare(prototype: str, run: Callable[..., Any] | None) -> None:
    result, name, parameters = re.split(r" (\w+)\(", prototype.removesuffix(")"))
    FUNCTIONS[name] = LibraryFunction(result, tuple(filter(None, parameters.split(", "))), run)


def function(*prototypes: str) -> Callable[[Implementation], Implementation]:
    """A decorator that registers a Python function under each of these C prototypes."""

    def register(run: Implementation) -> Implementation:
        for prototype in prototypes:
            _declare(prototype, run)
        return run

    return register


for _service in (
    "void omp_set_num_threads(int)",
    "int omp_get_max_threads()",
    "int omp_get_num_procs()",
    "int omp_in_parallel()",
    "int omp_get_num_devices()",
    "int omp_is_initial_device()",
    "int omp_get_default_device()",
    "void omp_set_default_device(int)",
    "void omp_set_num_threads_target(int, int, int)",
    "int omp_get_max_threads_target(int, int)",
    "int omp_get_num_procs_target(int, int)",
    "int __cilkrts_get_nworkers()",
    "int _Offload_number_of_devices()",
    "int _Offload_get_device_number()",
    "int _Offload_signaled(int, void*)",
    "void _Offload_report(int)",
    "void* _Offload_shared_malloc(size_t)",
    "void* _Offload_shared_aligned_malloc(size_t, size_t)",
):
    _declare(_service, None)

# For each pattern of names, what they belong to.
REFUSED = {
    r"_mm\d*_(?!malloc|free|prefetch).*|__m(64|128|256|512|mask).*|.*intrin\.h|[fi]vec\.h": (
        "Intrinsics are not supported. Write the loop, and let the vectorizer do this"
    ),
    r"MPI_.*|mpi\.h": "MPI is not supported",
    r"pthread_.*|pthread\.h": "POSIX threads are not supported. Use OpenMP",
    r"system|popen|v?fork|exec[lv].*|kill|signal|socket|dlopen|syscall|mmap": (
        "A simulated program cannot start processes or call the operating system"
    ),
    r"remove|rename|unlink|mkdir|chdir|open": "Files can only be read and written, with fopen",
    r"va_\w+|stdarg\.h|cstdarg": "Functions with variable arguments are not supported",
    r"setjmp|longjmp|setjmp\.h": "setjmp is not supported",
    r"complex\.h|_Complex": "Complex numbers are not supported",
    r"iostream|iomanip|fstream|sstream|vector|string|algorithm|chrono|random|map|cout|cerr|cin": (
        "The C++ library is not supported. Use C's"
    ),
}

_SAME_AS = {
    **{"inttypes.h": "stdint.h", "sys/time.h": "time.h", "sys/types.h": "stdint.h"},
    **{"mkl.h": "cblas.h", "mkl_cblas.h": "cblas.h", "cilk/cilk_api.h": "cilk.h"},
    **{"cilk/cilk.h": "cilk.h", "mathimf.h": "math.h", "tgmath.h": "math.h"},
}
_EMPTY = {"string.h", "strings.h", "memory.h", "malloc.h", "ctype.h", "stddef.h", "alloca.h"}
_EMPTY |= {"mm_malloc.h", "hbwmalloc.h", "sched.h", "fcntl.h", "sys/stat.h", "sys/param.h"}
_EMPTY |= {"immintrin.h", "xmmintrin.h", "emmintrin.h"}  # often included for _mm_malloc alone


def header(name: str) -> str | None:
    """The text of a system header, which has only macros and types."""
    name = name.replace("\\", "/")
    name = f"{name[1:]}.h" if re.fullmatch("c[a-z]+", name) else name
    path = _headers().get(_SAME_AS.get(name, name))
    return path.read_text(encoding="utf-8") if path else "" if name in _EMPTY else None


@cache
def _headers() -> dict[str, Path]:
    return {path.name: path for path in (_HERE / "include").glob("*.h")}


def source_of(name: str) -> Path | None:
    """The file that defines a function in C."""
    return _sources().get(name)


@cache
def _sources() -> dict[str, Path]:
    return {
        name: path
        for path in sorted((_HERE / "source").glob("*.c"))
        for name in re.findall(
            r"^(?!static|typedef)\w[\w *]*?(\w+)\(", path.read_text("utf-8"), re.M
        )
    }
