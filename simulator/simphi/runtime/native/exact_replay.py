"""Applies the exact cache model to a region of a C program.

The region is compiled as a kernel of its own, and runs again from the values that it started with,
only for its addresses. That is not possible if it has changed the data that steer it.
"""

from dataclasses import replace
from functools import cache

from simphi.diagnostics import InputError, ProgramError
from simphi.execute import budget
from simphi.execute.count.control_slice import Steering
from simphi.execute.kernel.address_trace import TappingCode
from simphi.execute.kernel.compiled_code import KernelCode, compile_plan
from simphi.execute.memory.allocation import Allocation, Argument, View, origin
from simphi.execute.program.catalog import Nest
from simphi.execute.program.heap import Block, Heap
from simphi.execute.program.protocol import RowPool
from simphi.ir import flow
from simphi.ir.nodes import Kernel
from simphi.ir.outline import Outline
from simphi.ir.types import Type
from simphi.timing.cache.misses import MissRates
from simphi.timing.models import Models
from simphi.timing.state import TeamFor
from simphi.timing.streaming import streaming_sites
from simphi.timing.team import Team
from simphi.trace.counts import RegionCounts

_MOST_BLOCKS = 1 << 15


class Replays:
    """Runs each nest at most once for each team, within one budget for the whole program."""

    def __init__(self, heap: Heap, models: Models) -> None:
        self._heap, self._models, self._accesses = heap, models, 0.0
        self._tapping, self._cold_and_warm = cache(_tapping), cache(self._replay)

    def rates(
        self, nest: Nest, counts: RegionCounts, _: TeamFor, team: Team, is_warm: bool
    ) -> MissRates | None:
        """The exact model's miss rates for a nest.

        None if the nest is beyond the budget, or the data that steered it are gone.
        """
        both = self._cold_and_warm(nest, counts, team)
        return both and both[is_warm]

    def _replay(
        self, nest: Nest, counts: RegionCounts, team: Team
    ) -> tuple[MissRates, MissRates] | None:
        from simphi.runtime.exact_caches import accesses_of, exact_rates  # which needs numba

        model, blocks = self._models.region(nest.plan, counts), int(self._heap.pool[RowPool.FRESH])
        streamed = streaming_sites(model, team, counts.profile.trips)
        accesses = accesses_of(nest.plan, counts.profile.total, nest.segments.start)
        if self._accesses + accesses > budget.EXACT_ACCESSES or blocks > _MOST_BLOCKS:
            return None
        steered = [place for place in nest.steering.places if isinstance(place, str)]
        changes_data = nest.steering.written & set(steered)
        if changes_data or (
            steered and any(getattr(s.allocation, "hollow", 0) for s in counts.streams)
        ):
            return None
        self._accesses += accesses
        arguments: dict[str, Argument] = {repr(v): value for v, value in counts.entry.items()}
        for number in range(1, blocks):  # so that each keeps its number, and pointers their meaning
            twin = _twin(self._heap.at(origin(number)), "".join(steered[:1]))
            arguments[str(number)] = View(twin, 0, Type.U8, (twin.size,), (1,))
        try:
            return exact_rates(*self._tapping(nest), lambda: arguments, team, streamed)
        except (ProgramError, InputError):
            return None


def _tapping(nest: Nest) -> tuple[KernelCode, Steering]:
    parameters = {repr(variable): variable for variable in nest.entry}
    kernel = Kernel(nest.plan.kernel.name, {**parameters}, (nest.loop,), None, nest.loop.position)
    plan = replace(nest.plan, kernel=kernel, outline=Outline(kernel), live=flow.Liveness.of(kernel))
    steering = Steering(plan)
    return compile_plan(plan, steering, counting=TappingCode), steering


def _twin(block: Block | None, steering_name: str) -> Allocation:
    """A stand-in for a block. It has the block's bytes, under a name that lets them be read."""
    if block is None or block.is_blank or not block.is_alive:
        return Allocation("blank", block.size if block else 0, block.offset if block else 0)
    twin = Allocation(steering_name, block.size, block.offset)
    twin.data = block.data
    return twin
