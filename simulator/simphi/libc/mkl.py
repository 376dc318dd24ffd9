"""What MKL's routines, which are written in C, need of the run: settings, and ways to complain."""

from simphi.diagnostics import refusal
from simphi.languages import unsupported_id
from simphi.libc.caller import Caller
from simphi.libc.catalog import function

_FAMILY = 20  # a generator's number has its family above so many bits
_GENERATORS = range(1, 17)
_QUASI_RANDOM, _ABSTRACT = (6, 7), (10, 11, 12)
_INVALID_GENERATOR = -1000
_USUAL_BOUNDARY = 32


@function("void* mkl_malloc(size_t, int)")
def _malloc(caller: Caller, size: int, align: int) -> int:
    return caller.allocate(size, align if align > 0 and align.bit_count() == 1 else _USUAL_BOUNDARY)


@function("void* mkl_calloc(size_t, size_t, int)")
def _calloc(caller: Caller, count: int, size: int, align: int) -> int:
    caller.cleared(pointer := _malloc(caller, count * size, align), count * size)
    return pointer


@function("int __xerbla(const char*, const char*)", shown="xerbla")
def _xerbla(caller: Caller, routine: int, wrong: int) -> int:
    """`routine` is a name and then its parameters. Fortran's name is padded with underscores."""
    padded, *parameters = caller.string(routine).decode().split()
    name, parameter = padded.rstrip("_"), caller.string(wrong).decode()
    number = parameters.index(parameter) + 1
    text = f"Parameter {number} was incorrect on entry to {name.ljust(len(padded))}."
    caller.print(f"\nIntel MKL ERROR: {text}\n".encode())
    message = f"{text} That is `{parameter}`. The routine returns with nothing done."
    caller.say("error", "bad-argument", message)
    return -number


@function("void __overlapping_product()", shown="xerbla")
def _overlapping_product(caller: Caller) -> None:
    message = (
        "The result C is also a factor of this product, so its values are undefined. "
        "Give C an array of its own."
    )
    caller.say("warning", "overlapping-arguments", message)


@function("void __bad_distribution()", shown="xerbla")
def _bad_distribution(caller: Caller) -> None:
    message = "The method, the count or a parameter is out of range, so nothing is drawn."
    caller.say("error", "bad-argument", message)


@function("int __new_generator(int)", shown="vslNewStream")
def _new_generator(caller: Caller, number: int) -> int:
    if (family := number >> _FAMILY) in _QUASI_RANDOM + _ABSTRACT:
        message = "MKL's quasi-random and abstract streams are not supported. Use VSL_BRNG_MT19937."
        raise refusal(unsupported_id(caller.position.file), caller.position, message)
    if family not in _GENERATORS:
        caller.say("error", "bad-argument", f"{number} is none of the VSL_BRNG_* generators.")
        return _INVALID_GENERATOR
    message = (
        "This stream has simphi's own sequence, not MKL's. It is the same in every run, and every "
        "generator takes the same time."
    )
    caller.say("note", "other-sequence", message)
    return 0


@function("int __mkl_environment()", shown="mkl_get_max_threads")
def _environment(caller: Caller) -> int:
    """The threads that it asks for, or 0."""
    count = caller.variables.get("MKL_NUM_THREADS", "0").strip()
    if count.isdecimal():
        return min(int(count), caller.processors)
    caller.say("warning", "setting-ignored", f"MKL_NUM_THREADS is '{count}', which is no count.")
    return 0


@function("long __threads_from()", shown="mkl_get_max_threads")
def _threads_from(caller: Caller) -> int:
    return caller.threads_from
