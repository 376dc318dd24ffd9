"""What generated code refers to by number: accesses, guards, calls, locals and loops."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simphi.cost.plan import Plan
from simphi.execute.codegen.protocol import Guard
from simphi.execute.count.control_slice import RegionSteering, Steering
from simphi.execute.program.protocol import Record
from simphi.ir import walk
from simphi.ir.nodes import Call, Var
from simphi.ir.outline import AnyLoop
from simphi.ir.program import Function, Local
from simphi.trace.counts import Tally
from simphi.trace.reuse import TRACE_LENGTH

Words = NDArray[np.int64]

REPORTED_RUNS = 256  # of a region, after which only long ones are
LONG_RUN = 30_000  # operations


@dataclass(eq=False)
class Unit:
    """A function, as it is compiled for one machine."""

    function: Function
    plan: Plan
    offset: int  # of its tallies, among a thread's
    address: int = 0
    engine: Any = None  # owns the machine code

    @property
    def tallies(self) -> slice:
        return slice(self.offset, self.offset + len(Tally) * len(self.plan.outline.segments))


class Nest:
    """A region, or a loop outside the regions. Generated code uses its arrays in place."""

    def __init__(self, unit: Unit, loop: AnyLoop) -> None:
        self.unit, self.plan, self.loop = unit, unit.plan, loop
        self.segments = self.plan.outline.regions.get(loop, slice(0, 0))
        self.is_region = loop in self.plan.outline.regions
        self.entry: tuple[Var, ...] = ()
        self.inputs: list[Var] = []
        self.outputs: list[Var] = []
        self.traces: dict[int, Words] = {}
        if self.is_region:
            live, changed = self.plan.live, walk.assigned(loop.body)
            used = changed.union(*map(walk.reads, walk.statements((loop,))))
            self.entry = self.facts.entry
            self.inputs = sorted(used & live.before[loop], key=repr)
            later = live.after[loop].union(*(live.before[way] for way in walk.escapes((loop,))))
            self.outputs = sorted(changed & later, key=repr)
            self.traces = {
                site: np.zeros(TRACE_LENGTH + 1, np.int64) for site in self.steering.traced
            }
        self.first_output = Record.VALUES + len(self.entry)
        self.first_tally = self.first_output + len(self.outputs)
        self.shape = self.segments.stop - self.segments.start, len(Tally)
        self.record = np.zeros(self.first_tally + self.shape[0] * self.shape[1], np.int64)
        self.reset()

    def reset(self) -> None:
        self.record[:] = 0
        self.record[[Record.CREDIT, Record.THRESHOLD]] = REPORTED_RUNS, LONG_RUN
        self.trace_anew()

    def trace_anew(self) -> None:
        for trace in self.traces.values():
            trace[0] = 0

    @cached_property
    def steering(self) -> Steering:
        return Steering(self.plan, self.loop)

    @property
    def facts(self) -> RegionSteering:
        return self.steering.regions[self.loop]

    @cached_property
    def has_lanes(self) -> bool:
        return any(loop in self.plan.vectors for loop in walk.loops((self.loop,)))

    def values(self, variables: Any, first: int) -> dict[Var, Any]:
        words = self.record[first : first + len(variables), None]
        return {v: word.view(v.type.dtype)[0] for v, word in zip(variables, words, strict=True)}


@dataclass(frozen=True)
class Site:
    access: walk.Access
    unit: Unit
    region: Nest | None
    is_conditional: bool
    is_benign: bool  # a store of a value that is the same in every thread


@dataclass
class Catalog:
    """Of a program's code for the host and for the cards. Sites and locals count from 1."""

    symbols: dict[str, int]
    units: list[Unit] = field(default_factory=list)
    sites: list[Site] = field(default_factory=list)
    guards: list[Guard] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)
    locals: list[Local] = field(default_factory=list)
    nests: list[Nest] = field(default_factory=list)
    promises: dict[Guard, Words] = field(default_factory=dict)  # set if the run breaks one

    @property
    def tallies(self) -> int:
        return self.units[-1].tallies.stop if self.units else 0

    def reset(self) -> None:
        """Forgets what an earlier run of the same code has left."""
        for nest in self.nests:
            nest.reset()
        for broken in self.promises.values():
            broken[0] = 0

    def site(self, number: int) -> Site:
        return self.sites[number - 1]

    def local(self, number: int) -> Local:
        return self.locals[number - 1]
