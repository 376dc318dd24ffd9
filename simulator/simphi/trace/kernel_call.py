"""One call of a Python kernel: its counts, and the trace that they make.

A call is counted once, on a copy of its arguments. Its trace is then made for wherever it runs: on
the arrays themselves, on a card's buffers, or one chunk at a time.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from simphi.cost.plan import Plan
from simphi.ir.outline import is_parallel
from simphi.trace.counts import Array, RegionCounts, Source, runs
from simphi.trace.records import MovingRepeat, Place, Record, RegionRun, Repeat
from simphi.trace.serial import FunctionTable, SerialWork
from simphi.trace.storage import Storage

Runs = Sequence[RegionRun | Repeat | MovingRepeat]


def run_of(
    plan: Plan, counts: RegionCounts, places: Mapping[int, Place] | None = None
) -> RegionRun:
    """A parallel loop has the default team, and a barrier at each end. `places` move a like run."""
    is_small = counts.loop.directives.library and (
        runs(counts.profile.total).max() < plan.machine.library_calls.threads_from
    )
    threads, barriers = (None, 2) if is_parallel(counts.loop) and not is_small else (1, 0)
    return RegionRun(
        plan, counts, places or {}, threads=threads, barriers=barriers, is_described=places is None
    )


@dataclass(frozen=True, eq=False)
class Counts:
    """The counts of all that one call of a kernel does."""

    plan: Plan
    regions: tuple[RegionCounts, ...]  # in the order of their first runs
    runs: Runs  # of those, in the order of all
    frame: Array  # [segment, tally] of the code outside the regions
    total: Array  # [segment, tally] of everything
    source: Source
    made: tuple[Storage, ...] = ()  # the blocks that it allocates, at their largest

    @cached_property
    def frame_work(self) -> SerialWork:
        """The code around the regions, which finds its few data in L1."""
        code = FunctionTable()
        code.add(self.plan)
        return SerialWork(code, self.frame.ravel())

    def trace(
        self,
        arrays: Mapping[str, Place] | None = None,
        threads: int | None = None,
        part: range | None = None,
        exact: Callable[[Any, Any, bool], Any] | None = None,
    ) -> list[Record]:
        """Of the whole call or, for a kernel of one loop, of a `part` of its iterations.

        `arrays` says by name where the copies that were counted really are.
        """

        def moved(run: RegionRun) -> RegionRun:
            places = dict(run.places)
            for stream in run.counts.streams if arrays else ():
                storage, shift = places.get(stream.access.site) or Place(stream.allocation)
                if real := arrays and arrays.get(storage.name):
                    places[stream.access.site] = Place(real.storage, real.shift + shift)
            return replace(
                run, places=places, threads=run.threads or threads, part=part, exact=exact
            )

        def all_moved(records: Runs) -> list[RegionRun | Repeat | MovingRepeat]:
            return [
                moved(x)
                if isinstance(x, RegionRun)
                else Repeat(all_moved(x.records), x.times)
                if isinstance(x, Repeat)
                else MovingRepeat([*map(moved, x.first)], [*map(moved, x.last)], x.times)
                for x in records
            ]

        own = all_moved(self.runs) if arrays or threads or part or exact else self.runs
        return [self.frame_work, *own] if not part or not part.start else [*own]
