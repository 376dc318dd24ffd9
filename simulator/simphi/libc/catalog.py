"""The list of the C library's functions, each with its prototype.

A function is written in Python and registered with `@function`, is written in C in `source/`, is
provided by the runtime, or is translated by the front end itself.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

from simphi.ir.operators import EXACT_FUNCTIONS, LIBRARY_FUNCTIONS
from simphi.libc.sources import LibrarySource, sources

Implementation = TypeVar("Implementation", bound=Callable[..., Any])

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


_QUERIES = (
    "max_threads num_procs num_devices default_device level active_level thread_limit dynamic "
    "initial_device nested max_active_levels cancellation proc_bind num_places "
    "place_num partition_num_places"
)
_SETTINGS = "num_threads default_device dynamic nested max_active_levels"
_COPIED = "void*, const void*, size_t"
_MATRIX = "const void*, long, long"
for _service in (
    *(f"int omp_get_{x}()" for x in _QUERIES.split()),
    *(f"void omp_set_{x}(int)" for x in _SETTINGS.split()),
    *(f"int omp_get_{x}(int)" for x in ("ancestor_thread_num", "team_size", "place_num_procs")),
    *("int omp_in_parallel()", "int omp_in_final()"),
    *("void omp_set_schedule(int, int)", "void omp_get_schedule(void*, int*)"),
    *("void omp_get_place_proc_ids(int, int*)", "void omp_get_partition_place_nums(int*)"),
    *("void* omp_target_alloc(size_t, int)", "void omp_target_free(void*, int)"),
    "int omp_target_is_present(const void*, int)",
    "int omp_target_associate_ptr(const void*, const void*, size_t, size_t, int)",
    "int omp_target_disassociate_ptr(const void*, int)",
    *(
        "void omp_set_schedule_target(int, int, int, int)",
        "void omp_get_schedule_target(int, int, void*, int*)",
    ),
    *(
        "void kmp_set_stacksize_s_target(int, int, size_t)",
        "size_t kmp_get_stacksize_s_target(int, int)",
    ),
    f"int omp_target_memcpy({_COPIED}, size_t, size_t, int, int)",
    *(f"void omp_set_{x}_target(int, int, int)" for x in ("num_threads", "dynamic", "nested")),
    *(
        f"int omp_get_{x}_target(int, int)"
        for x in ("max_threads", "num_procs", "dynamic", "nested")
    ),
    *("void kmp_set_stacksize_s(size_t)", "size_t kmp_get_stacksize_s()"),
    *("void kmp_set_defaults(const char*)", "int __cilkrts_get_nworkers()"),
    "int pthread_create(unsigned long*, const void*, ...)",
    *("int pthread_join(unsigned long, void*)", "void pthread_exit(const void*)"),
    "unsigned long pthread_self()",
    *(f"int pthread_cond_{x}(void*)" for x in ("signal", "broadcast")),
    *("int _Offload_number_of_devices()", "int _Offload_get_device_number()"),
    *("int _Offload_get_physical_device_number()", "int _Offload_signaled(int, const void*)"),
    *("void _Offload_report(int)", "void* _Offload_shared_malloc(size_t)"),
    "void* _Offload_shared_aligned_malloc(size_t, size_t)",
    *(f"int mkl_mic_{x}()" for x in ("enable", "disable", "get_device_count")),
    "int mkl_mic_set_workdivision(int, int, double)",
    "int mkl_mic_get_workdivision(int, int, double*)",
    "int mkl_mic_set_offload_report(int)",
):
    _declare(_service, None)

# What constructs and the library's own source ask of the runtime, by the name that reports show.
for _shown, _services in {
    "omp teams": ["int __limit_threads(long)"],
    "omp cancel": ["void __cancel()"],
    "omp copyprivate": ["void* __broadcast(long, void*)"],
    "omp ordered": [
        *("void __next_iteration(long)", "void __enter_ordered()", "void __leave_ordered()"),
        *("void __source(long)", "void __sink(long, long)"),
    ],
    "omp depend": ["void __depend(long, long)", "void __depended(long, long)"],
    "mkl dispatch": [
        f"void __supply_product(int, int, int, int, double, double, {', '.join([_MATRIX] * 3)})",
        f"int __supply_lu(int, int, int, int*, {_MATRIX})",
        f"int __supply_cholesky(int, int, {_MATRIX})",
        *("int __are_known(const int*, int)", "void __reach(const void*, size_t)"),
        *("int __divide_product(int, int, int, int)", "int __rows_of_card(int)"),
        *("void __card_is_full(int)", "void __report_product(int)", "void __stays_on_host(int)"),
    ],
    "pthread_mutex_lock": ["long __number_lock(void*)"],
    "pthread_cond_wait": ["void __listen(void*)", "void __await(void*)"],
    "pthread_barrier_wait": ["int __barrier_wait(void*, long)"],
}.items():
    for _service in _services:
        _declare(_service, None, _shown)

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
    *("int omp_get_team_num()", "int omp_get_num_teams()", "int omp_is_initial_device()"),
    *("void __assert(int)", "void __assume(int)", "void __assume_aligned(const void*, size_t)"),
    *("int __lock(long, long)", "void __unlock(long)", "long __new_lock()"),
    "char* __variable_arguments()",
    *("void _mm_prefetch(const void*, int)", "double nan(const char*)", "float nanf(const char*)"),
)


@cache
def _sources() -> dict[str, tuple[LibrarySource, str]]:
    """The source that defines each name, and the head of its definition. A variable has no head."""
    return {
        name or variable: (source, " ".join(head.split()))
        for source in sources()
        for head, name, variable in _DEFINITION.findall(source.text)
    }


@cache
def _prototypes() -> dict[str, str]:
    built_in = {_parts(text)[0]: text for text in (*_OPERATORS, *_BUILT_IN)}
    in_c = {name: head for name, (_, head) in _sources().items() if head}
    return built_in | in_c | {name: found.prototype for name, found in FUNCTIONS.items()}


@cache
def _of_doubles() -> set[str]:
    """The functions that also exist for float and long double, with an f or an l."""
    files = {name for name, (x, _) in _sources().items() if x.stem in ("math", "complex")}
    own = {
        name
        for name in (*files, "j0", "j1", "jn", "y0", "y1", "yn")
        if "double" in _prototypes()[name]
    }
    return own | {_parts(text)[0] for text in _OPERATORS}


def library_names() -> list[str]:
    return [name for name in _prototypes() if not name.startswith("__")]


def source_of(name: str) -> LibrarySource | None:
    """The unit that defines a function or a variable in C."""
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
