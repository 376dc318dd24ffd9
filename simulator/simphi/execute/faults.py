"""Turns a guard at which generated code has stopped into the error that the user sees."""

from simphi.diagnostics import ProgramError
from simphi.execute.codegen.protocol import Guard, GuardKind
from simphi.ir.failures import Failure
from simphi.languages import worded

_FAILURES: dict[int, tuple[str, str]] = {
    Failure.ASSERTION: ("assertion-failed", "This assertion does not hold."),
    Failure.UNPACKING: (
        "bad-unpacking",
        "The array's length differs from the number of names that it is unpacked into.",
    ),
    Failure.ASSUMPTION: ("false-promise", "What this line tells the compiler to assume is false."),
    Failure.SECTIONS: (
        "section-mismatch",
        "The slices or sections of this line have different lengths.",
    ),
    # A kernel is compiled again, without its guess, after either of these or a SECTIONS.
    Failure.OVERLAP: ("overlapping-slices", "This line reads elements that it also writes."),
    Failure.SCATTERED: ("not-contiguous", "The array's elements are not side by side."),
    Failure.SHAPE: ("bad-shape", "This shape has a negative length, or does not fit the array."),
    Failure.RAISED: ("exception", "The kernel raises an exception here."),
    Failure.DOMAIN: ("bad-argument", "numba raises an error for the arguments of this call."),
    Failure.CONFORMANCE: ("bad-shape", "The shapes of this statement's arrays do not fit."),
    Failure.UNALLOCATED: (
        "not-allocated",
        "This line uses an array that is not allocated, or a pointer that is not associated.",
    ),
    Failure.ALLOCATED: ("already-allocated", "This array is allocated already. Deallocate it."),
    Failure.SUBSTRING: ("out-of-bounds", "A substring here reaches beyond its string."),
    Failure.NO_ROOM: ("out-of-memory", "There is no room for this array. Make it smaller."),
    Failure.WRAP_AROUND: (
        "counter-wraps",
        "This loop's unsigned counter steps over its bound and wraps around, so the loop does not "
        "end there, and simphi cannot count it. Check the bound, or use a wider counter.",
    ),
}


def fault(guard: Guard, value: int = 0, limit: int = 0, *, on_card: bool = False) -> Exception:
    """The error for a failed guard, given the offending value and the limit that it broke.

    A front end writes a failure of its own, such as an assertion, as an index check with a length
    of 0, whose index is the `Failure`.
    """
    if guard.hazard is GuardKind.INDEX and not limit and value == Failure.ALIGNMENT:
        what = worded(guard.position.file, "pointer", "array")
        fix = worded(
            guard.position.file,
            "Allocate it with _mm_malloc",
            "Give it `!dir$ attributes align:64`",
        )
        message = (
            f"The {what} is promised to be aligned, but is not. Real hardware would fault. "
            f"{fix}, or remove the promise."
        )
        return ProgramError("misaligned", guard.position, message)
    if guard.hazard is GuardKind.INDEX and not limit and value in _FAILURES:
        id, message = _FAILURES[value]
        if on_card and value == Failure.UNALLOCATED:
            message += (
                " A card has its own arrays: send this one with `in` or a map, "
                "or allocate it there."
            )
        return ProgramError(id, guard.position, message)
    if guard.hazard is GuardKind.INDEX:
        where = f" in {guard.text}" if guard.text else ""
        message = f"The index {value}{where} is out of bounds for a length of {limit}."
        return ProgramError("out-of-bounds", guard.position, message)
    if guard.hazard is GuardKind.DECLARED_BOUND:
        side = "below its lower" if value < limit else "above its upper"
        cause = "the array is empty or not allocated"
        cause = cause if value == limit else f"that is {side} bound of {limit}"
        return ProgramError(
            "out-of-bounds", guard.position, f"{guard.text} is {value}, but {cause}."
        )
    if guard.hazard is GuardKind.OUTSIDE:
        message = f"{guard.text} lies outside the memory that was allocated for the array here."
        return ProgramError("out-of-bounds", guard.position, message)
    if guard.hazard is GuardKind.ZERO_STEP:
        message = "The step of this loop is 0, or leads away from its end."
        return ProgramError("zero-step", guard.position, message)
    if guard.hazard is GuardKind.MISALIGNED:
        message = (
            f"The loop promises that {guard.text} is aligned, but a thread's first element is "
            f"{value} bytes past a vector's boundary. Real hardware would fault. Align the data "
            "and the threads' chunks, or remove the promise."
        )
        return ProgramError("misaligned", guard.position, message)
    if guard.hazard is GuardKind.MISALIGNED_VECTOR:
        message = (
            f"This instruction needs an address that is a multiple of {limit}, but that of "
            f"{guard.text} is {value} bytes past one. Real hardware would fault. Align the data "
            "with _mm_malloc or an attribute, or use an unaligned load or store."
        )
        return ProgramError("misaligned", guard.position, message)
    if guard.hazard is GuardKind.NO_FUNCTION:
        return ProgramError("bad-pointer", guard.position, "This pointer leads to no function.")
    return ProgramError("division-by-zero", guard.position, "An integer is divided by zero.")
