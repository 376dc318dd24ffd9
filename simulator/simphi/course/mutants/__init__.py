"""Makes the mistakes that students make, one at a time, in an exercise's solution.

A loop loses its first or its last iteration, or a `+ 1` or `- 1` is lost. A statement, a directive
or a clause is dropped. An asynchronous offload loses its signals together with their waits.
"""

from collections.abc import Callable, Iterator

from simphi.course.mutants.c import c_mutants
from simphi.course.mutants.fortran import fortran_mutants
from simphi.course.mutants.mutant import Mutant
from simphi.course.mutants.python import python_mutants
from simphi.languages import Language, language_of

_MUTATORS: dict[Language | None, Callable[[str], Iterator[Mutant]]] = {
    "Python": python_mutants,
    "Fortran": fortran_mutants,
}


def mutants_of(name: str, text: str) -> list[Mutant]:
    """The mutants of a source file, in the order of its lines, and none twice."""
    make = _MUTATORS.get(language_of(name), c_mutants)
    by_text = {mutant.text: mutant for mutant in make(text)}
    return sorted(by_text.values(), key=lambda mutant: mutant.line)
