"""Makes the errors for Fortran that is invalid, or that simphi does not support."""

from simphi.frontend.lowering.problems import SourceError

UNSUPPORTED = "unsupported-fortran"


def invalid(message: str) -> SourceError:
    return SourceError(message, "invalid-fortran")


def unsupported(what: str) -> SourceError:
    """It refuses the program, whether or not a run would get there."""
    return SourceError(f"{what} is not supported.", UNSUPPORTED)
