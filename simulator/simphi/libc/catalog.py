"""The list of the C library's functions, each with its prototype.

A function is written in Python and registered with `@function`, is written in C in `source/`, is
provided by the runtime, or is translated by the front end itself.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from simphi.ir.operators import EXACT_FUNCTIONS, LIBRARY_FUNCTIONS

Implementation = TypeVar("Implementation", bound=Callable[..., Any])

_SOURCES = Path(__file__).parent / "source"
_DEFINITION = re.compile(
    r"^(?!static|typedef)(\w[\w *]*?\b(\w+)\([^{;]*?\))\s*\{"
    r"|^(?:int|char|long) \*?(\w+)(?:\[\])?(?: =.*)?;",
    re.MULTILINE,
)


@dataclass(frozen=True)
class LibraryFunction:
    """A function in Python, with its parameters' types spelt as in C. The last may be "..."."""

    symbol: str  # the name that reports show, and after a `#` its own if that is another
    prototype: str
    parameters: tuple[str, ...]
    run: Callable[..., Any] | None  # takes a `Caller` first; None if the runtime provides it


FUNCTIONS: dict[str, LibraryFunction] = {}


def _parts(prototype: str) -> tuple[str, tuple[str, ...]]:
    _, name, parameters = re.split(r"\b(\w+)\(", prototype.removesuffix(")"), maxsplit=1)
    return name, tuple(filter(None, parameters.split(", ")))


def _declare(prototype: str, run: Callable[..., Any] | None, shown: str = "") -> None:
    name, parameters = _parts(prototype)
    FUNCTIONS[name] = LibraryFunction(
        f"{shown}#{name}" if shown else name, prototype, parameters, run
    )


def function(*prototypes: str, shown: str = "") -> Callable[[Implementation], Implementation]:
    """A decorator that registers a Python function under each of these C prototypes."""

    def register(run: Implementation) -> Implementation:
        for prototype in prototypes:
            _declare(prototype, run, shown)
        return run

    return register


for _service in (
    *(f"int omp_get_{x}()" for x in ("max_threads", "num_procs", "num_devices", "default_device")),
    *(f"int omp_get_{x}()" for x in ("level", "active_level", "thread_limit", "initial_device")),
    "void omp_set_num_threads(int)",
    "int omp_in_parallel()",
    "int omp_is_initial_device()",
    "void omp_set_default_device(int)",
    "void omp_set_schedule(int, int)",
    "void omp_get_schedule(void*, int*)",
    "void omp_set_num_threads_target(int, int, int)",
    "int omp_get_max_threads_target(int, int)",
    "int omp_get_num_procs_target(int, int)",
    "int __cilkrts_get_nworkers()",
    "int _Offload_number_of_devices()",
    "int _Offload_get_device_number()",
    "int _Offload_signaled(int, const void*)",
    "void _Offload_report(int)",
    "void* _Offload_shared_malloc(size_t)",
    "void* _Offload_shared_aligned_malloc(size_t, size_t)",
):
    _declare(_service, None)

_OF_TWO = {"pow", "atan2", "hypot", "fmod", "copysign", "fmin", "fmax", "fdim"}
_OF_ONE = {"fabs", "round", "nearbyint", "invsqrt", "exp10", *EXACT_FUNCTIONS, *LIBRARY_FUNCTIONS}
_COMPARISONS = "isgreater isgreaterequal isless islessequal islessgreater isunordered"
_OPERATORS = (
    *(f"double {name}(double)" for name in _OF_ONE - _OF_TWO),
    *(f"double {name}(double, double)" for name in _OF_TWO),
    *(f"long {name}(double)" for name in ("lround", "lrint")),
    *(f"long long {name}(double)" for name in ("llround", "llrint")),
    *(f"int is{name}(double)" for name in ("nan", "inf", "finite", "normal")),
    *(f"int {name}(double)" for name in ("signbit", "fpclassify", "finite")),
    *(f"int {name}(double, double)" for name in _COMPARISONS.split()),
    "double fma(double, double, double)",
)
_BUILT_IN = (
    *("int abs(int)", "long labs(long)", "long long llabs(long long)", "void* alloca(size_t)"),
    *("int omp_get_thread_num()", "int omp_get_num_threads()", "int __cilkrts_get_worker_number()"),
    *("void __assert(int)", "void __assume(int)", "void __assume_aligned(const void*, size_t)"),
    *("void __lock()", "void __unlock()", "char* __variable_arguments()"),
    *("void _mm_prefetch(const void*, int)", "double nan(const char*)", "float nanf(const char*)"),
)


@cache
def _sources() -> dict[str, tuple[Path, str]]:
    """With the head of each function's definition. A variable has none."""
    return {
        name or variable: (path, " ".join(head.split()))
        for path in sorted(_SOURCES.glob("*.c"))
        for head, name, variable in _DEFINITION.findall(path.read_text("utf-8"))
    }


@cache
def _prototypes() -> dict[str, str]:
    built_in = {_parts(text)[0]: text for text in (*_OPERATORS, *_BUILT_IN)}
    in_c = {name: head for name, (_, head) in _sources().items() if head}
    return built_in | in_c | {name: found.prototype for name, found in FUNCTIONS.items()}


@cache
def _of_doubles() -> set[str]:
    """The functions that also exist for float and long double, with an f or an l."""
    files = {name for name, (path, _) in _sources().items() if path.stem in ("math", "complex")}
    own = {
        name
        for name in (*files, "j0", "j1", "jn", "y0", "y1", "yn")
        if "double" in _prototypes()[name]
    }
    return own | {_parts(text)[0] for text in _OPERATORS}


def library_names() -> list[str]:
    return [name for name in _prototypes() if not name.startswith("__")]


def source_of(name: str) -> Path | None:
    """The file that defines a function or a variable in C."""
    return _sources()[name][0] if name in _sources() else None


def is_math(name: str) -> bool:
    """Whether C++ overloads it."""
    return name in _of_doubles() and "_Complex" not in _prototypes()[name]


def prototype(name: str) -> str | None:
    if name in _prototypes() or name[:-1] not in _of_doubles() or name[-1] not in "fl":
        return _prototypes().get(name)
    text = _prototypes()[name[:-1]].replace(f"{name[:-1]}(", f"{name}(")
    return text.replace("double", "float" if name[-1] == "f" else "long double")


def double_version(name: str, is_single: bool) -> str | None:
    """What does a math function's work: its own version for floats, or else that for doubles."""
    if is_single and f"{name}f" in _prototypes() and name in _of_doubles():
        return f"{name}f"
    return name[:-1] if name not in _prototypes() and prototype(name) else None
