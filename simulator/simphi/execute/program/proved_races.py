"""The races that a shared loop has at any size, by its subscripts alone.

The analysis of a loop takes all that the loop does not change to be the same in every iteration.
That fails for what each thread has a value of its own for, so such races are left to the log.
"""

from collections.abc import Iterator

from simphi.diagnostics import Diagnostic
from simphi.execute.program.binary import Binary
from simphi.execute.program.catalog import Nest
from simphi.ir import walk
from simphi.ir.nodes import Block, Call, Store, Var
from simphi.ir.program import TEAM, THREAD


def proved_races(nest: Nest, trips: int, binary: Binary) -> Iterator[Diagnostic]:
    parallel = nest.plan.parallels.get(nest.loop)
    if not (parallel and parallel.conflicts.proved) or walk.is_watched(nest.loop.body):
        return
    own = _thread_specific(nest, binary)
    for race in parallel.conflicts.proved:
        if isinstance(race.writer, Store) and trips > race.distance:
            parts = walk.address_parts(race.writer.address)
            if not any(walk.reads(part) & own for part in parts):
                yield race.diagnostic


def _thread_specific(nest: Nest, binary: Binary) -> set[Var]:
    """The variables of the nest's function that may differ from thread to thread."""
    function = nest.unit.function
    own = {THREAD, TEAM, *(local.pointer for local in function.locals)}
    if function.symbol not in binary.reach.team_bodies:
        own.update(function.parameters)
    if binary.reach.has_thread_locals(function.symbol):
        own.update(function.addresses)
    size = 0
    while size != len(own):
        size = len(own)
        _spread(nest.plan.kernel.body, own)
    return own


def _spread(block: Block, own: set[Var]) -> None:
    for statement in block:
        if isinstance(statement, Call) or walk.reads(statement) & own:
            own.update(walk.assigned((statement,)))
        for inner in walk.blocks(statement):
            _spread(inner, own)
