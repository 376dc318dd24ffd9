"""Numbers what a program's generated code refers to: accesses, guards, calls, locals and loops.

The code hands such a number to the hook, and Python looks it up here.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, cached_property
from operator import add
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simphi.cost.plan import Plan
from simphi.diagnostics import Position
from simphi.execute import budget
from simphi.execute.codegen.native import Jit, spend_on_compiling
from simphi.execute.codegen.protocol import Guard
from simphi.execute.count.control_slice import RegionSteering, Steering
from simphi.execute.program.protocol import MOST_SITES, RegionWord
from simphi.ir import walk
from simphi.ir.nodes import Call, Var
from simphi.ir.outline import AnyLoop
from simphi.ir.program import LIBRARY_FILE, Function, Local
from simphi.trace.calls import CallCount, MaskedUse
from simphi.trace.counts import Tally
from simphi.trace.reuse import TRACE_LENGTH
from simphi.trace.serial import Access, FunctionTable

Words = NDArray[np.int64]

REPORTED_RUNS = 256  # of a region, after which only long ones are
LONG_RUN = 30_000  # operations


@dataclass(eq=False)
class CompiledFunction:
    """A function, as it is compiled for one machine."""

    function: Function
    plan: Plan
    offset: int  # of its tallies, among a thread's
    address: int = 0
    postponed: str = ""  # its code for LLVM, if that is to be optimized when it turns out hot

    @property
    def entry(self) -> str:
        """The function's name in the LLVM code."""
        return f"run{self.offset}"

    @property
    def tallies(self) -> slice:
        return slice(self.offset, self.offset + len(Tally) * len(self.plan.outline.segments))


class Nest:
    """A region, or a loop outside the regions. Generated code uses its arrays in place."""

    def __init__(self, unit: CompiledFunction, loop: AnyLoop) -> None:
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
        self.first_output = RegionWord.VALUES + len(self.entry)
        self.first_tally = self.first_output + len(self.outputs)  # of a vector, the first word
        self.shape = self.segments.stop - self.segments.start, len(Tally)
        self.record = np.zeros(self.first_tally + self.shape[0] * self.shape[1], np.int64)
        self.reset()

    def reset(self) -> None:
        self.record[:] = 0
        self.record[[RegionWord.CREDIT, RegionWord.THRESHOLD]] = REPORTED_RUNS, LONG_RUN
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

    @cached_property
    def accesses(self) -> list[walk.Access]:
        return walk.accesses(self.loop.body)

    @cached_property
    def costs(self) -> dict[int, int]:
        """The operations of a pass through each of its loops, by the row of that loop's tallies."""
        plan, costs = self.plan, {}
        for loop in walk.loops((self.loop,)):
            body = plan.outline.body[loop]
            lanes = max((plan.vectors[x].lanes for x in body.loops if x in plan.vectors), default=1)
            costs[body.number - self.segments.start] = budget.program_operations(loop.body, lanes)
        return costs

    def values(self, variables: Any, first: int) -> dict[Var, Any]:
        words = self.record[first : first + len(variables), None]
        types = (np.int64 if v.type.is_vector else v.type.dtype for v in variables)
        return {v: x.view(type)[0] for v, x, type in zip(variables, words, types, strict=True)}


@dataclass(frozen=True)
class Site:
    access: walk.Access
    unit: CompiledFunction
    region: Nest | None
    is_conditional: bool
    is_update: bool  # the load of `x += y`
    is_per_thread: bool  # its address depends on the thread's number


@dataclass(frozen=True)
class CallCounts:
    """How often one call has been made, and the operations that its callees took."""

    plan: Plan
    call: Call
    words: Words  # [callee, calls or operations]: a row for each symbol if it is through a pointer


class Outgrown(Exception):
    """A draft cannot finish the run, or would be slow at it."""


@dataclass
class Catalog:
    """One catalog serves the host's code and the cards'. Sites and locals count from 1."""

    symbols: dict[str, int]
    looks_for_mistakes: bool  # overflows and unset reads
    is_draft: bool
    code: FunctionTable = field(
        default_factory=FunctionTable
    )  # the same functions and sites, for the timer
    units: list[CompiledFunction] = field(default_factory=list)
    sites: list[Site] = field(default_factory=list)
    polling_sites: list[int] = field(default_factory=list)  # of loops that wait for a plain flag
    critical_names: list[str] = field(default_factory=list)
    guards: list[Guard] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)  # number 0 stands for the start of main
    locals: list[Local] = field(default_factory=list)
    nests: list[Nest] = field(default_factory=list)
    findings: dict[Guard, Words] = field(default_factory=dict)  # set by guards that do not stop
    call_counts: list[CallCounts] = field(default_factory=list)
    masks: dict[MaskedUse, Words] = field(default_factory=dict)  # active lanes, and all lanes
    logs_accesses: bool = False  # for the races of teams, or the hazards of offloads
    code_size: int = 0  # characters, as LLVM has read it
    _jits: Callable[[bool], Jit] = field(default_factory=lambda: cache(Jit))
    _routines: dict[tuple[str, bool], int] = field(default_factory=dict)

    @property
    def tallies(self) -> int:
        return self.code.starts[-1]

    def load(self, unit: CompiledFunction, text: str, optimizes: bool) -> None:
        """Calls that are under way go on in the code that they began in."""
        self.code_size += len(text)
        spend_on_compiling(text, optimizes)
        (jit := self._jits(optimizes)).add(text)
        unit.address = jit.engine.get_function_address(unit.entry)

    def need_full_code(self) -> None:
        if self.is_draft:
            raise Outgrown

    def add_site(self, site: Site) -> int:
        """Registers a site, and returns its number."""
        self.sites.append(site)
        self.code.sites[len(self.sites)] = Access(site.unit.plan, site.access)
        return len(self.sites)

    def site_of_routine(self, name: str, stores: bool) -> int:
        """One for the reads, or the writes, of a library routine that simphi serves itself."""
        number = self._routines.setdefault((name, stores), MOST_SITES - 1 - len(self._routines))
        self.code.sites[number] = name
        return number

    def tallies_of_site(self, number: int) -> int | None:
        """Where those of its segment lie among a thread's. None for a library routine's."""
        if number > len(self.sites):
            return None
        site = self.site(number)
        return site.unit.offset + len(Tally) * site.unit.plan.outline.site[site.access.site].number

    def counted_calls(self) -> dict[tuple[Plan, Call], dict[str, CallCount]]:
        """The counts of each call that generated code has made itself, by the callee's symbol."""
        found: dict[tuple[Plan, Call], dict[str, CallCount]] = {}
        for counts in self.call_counts:
            callee = counts.call.callee
            symbols = self.symbols if isinstance(callee, Var) else [getattr(callee, "body", callee)]
            own = found.setdefault((counts.plan, counts.call), {})
            for symbol, row in zip(symbols, counts.words.tolist(), strict=True):
                if row[0]:
                    own[str(symbol)] = CallCount(*map(add, own.get(str(symbol), (0, 0)), row))
        return found

    def active_lanes(self) -> dict[MaskedUse, float]:
        return {use: float(active / lanes) for use, (active, lanes) in self.masks.items() if lanes}

    def reset(self) -> None:
        """Forgets what an earlier run of the same code has left."""
        for nest in self.nests:
            nest.reset()
        for found in (*self.findings.values(), *self.masks.values()):
            found[:] = 0
        for counts in self.call_counts:
            counts.words[:] = 0

    def blamed(self, position: Position, caller: int) -> Position:
        """What happens inside the library is put down to the line of the call number `caller`."""
        return self.calls[caller].position if position.file == LIBRARY_FILE else position

    def site(self, number: int) -> Site:
        return self.sites[number - 1]

    def local(self, number: int) -> Local:
        return self.locals[number - 1]
