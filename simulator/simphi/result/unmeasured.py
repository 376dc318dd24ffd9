"""Finds the time that a program spends in routines of MKL that no measurement tests."""

from collections.abc import Mapping, Sequence

from simphi.diagnostics import Diagnostic, Position
from simphi.ir.program import LIBRARY_FILE
from simphi.libc import mkl_sources
from simphi.result.record import FunctionReport
from simphi.trace.calls import CallsMade

_NAMED = 0.01  # of the longest routine's time


def with_unmeasured(
    kinds: Mapping[str, float], functions: Sequence[FunctionReport]
) -> tuple[dict[str, float], tuple[Diagnostic, ...]]:
    """The shares of the kinds of code, with that time as untested, and a note that says so."""
    routines = [x for x in functions if _is_unmeasured(x.name, x.file) and x.time_s]
    if not routines:
        return dict(kinds), ()
    share = sum(x.self_time_s for x in routines) / sum(x.self_time_s for x in functions)
    shares = {kind: x * (1 - share) for kind, x in kinds.items()}
    shares["untested"] = shares.get("untested", 0) + share
    named = (x.name for x in routines if x.time_s >= _NAMED * max(y.time_s for y in routines))
    message = (
        f"No measurement stands behind the time of {', '.join(named)}: "
        f"{share:.0%} of the time in functions. The range of the predicted time is therefore wider."
    )
    own = next(x for x in functions if x.file != LIBRARY_FILE)
    note = Diagnostic("unmeasured-library", "note", Position(own.file), message)
    return {kind: round(x, 4) for kind, x in shares.items() if round(x, 4)}, (note,)


def has_unmeasured(made: CallsMade) -> bool:
    """Whether a program has such a routine, so that its range needs the times of its functions."""
    return any(_is_unmeasured(x.name, x.position.file) for x in made.functions.values())


def _is_unmeasured(name: str, file: str) -> bool:
    source = mkl_sources().get(name) if file == LIBRARY_FILE else None
    return bool(source and source.is_unmeasured)
