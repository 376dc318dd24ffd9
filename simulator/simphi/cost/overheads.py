"""The instructions that a loop has beyond those of its statements.

Each iteration has its share of the loop's control, its spills and the compiler's prefetches. Each
run sets the loop up. A vector loop also tests for overlap, works out its peel and its remainder,
and folds its partial results, which is why a short one gains little.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import log2

from simphi.cost import unrolling
from simphi.cost.graph import Graph
from simphi.cost.issue import Column, Row, empty_row
from simphi.cost.nodes import Node
from simphi.ir import walk
from simphi.ir.nodes import Assign
from simphi.ir.outline import AnyLoop
from simphi.libc import source_of
from simphi.machine.schema import Machine
from simphi.vectorize.analysis.accesses import Stride
from simphi.vectorize.analysis.carries import Role
from simphi.vectorize.analysis.interleaving import stream_of
from simphi.vectorize.vector_loop import VectorLoop


@dataclass
class Overheads:
    """Rows of counts, for one loop."""

    control: Row = field(default_factory=empty_row)  # in each iteration or pass
    entry: Row = field(default_factory=empty_row)  # in each run
    vector_entry: Row = field(default_factory=empty_row)  # in each run in lanes, or thread's chunk
    end: Row = field(default_factory=empty_row)  # in each masked peel or remainder
    drain: float = 0  # cycles for which folding the partial results waits
    setups: dict[str, float] = field(default_factory=dict)  # instructions, by key under `compiler`
    streams: int = 0  # of lines, that it steps through side by side


def overheads(
    graph: Graph,
    loop: AnyLoop,
    nodes: Sequence[Node],
    copies: int,
    is_whole: bool,
    machine: Machine,
) -> Overheads:
    """The overheads of a loop whose body has so many `copies`.

    It `is_whole` if those are all its iterations.
    """
    compiler, own = machine.compiler, Overheads(streams=_streams(nodes, 2 * machine.line_size))
    own.control[[Column.LOADS, Column.STORES]] += unrolling.spills(nodes, _registers(machine))
    if not is_whole:
        # A loop that does not count has its test and its steps among its statements.
        own.control[Column.SCALAR] += compiler.loop_control / copies if loop in graph.trips else 1
        own.entry[Column.SCALAR] = own.setups["loop_entry"] = compiler.loop_entry
        is_written = any(node.vector for node in nodes)
        lines = _lines_each(nodes, machine.line_size) if is_written else 1
        prefetches = _prefetches(loop, own.streams, lines, machine)
        own.control[Column.SCALAR] += prefetches / (
            1 if loop in graph.vectors or is_written else copies
        )
    if not compiler.optimizes:  # the counter and its bound are in memory
        own.control[[Column.LOADS, Column.NARROW_LOADS, Column.INTEGER_LOADS]] += 3
        own.control[[Column.STORES, Column.NARROW_STORES, Column.INTEGER_STORES]] += 1
    if vector := graph.vectors.get(loop):
        is_settled = graph.trips.get(loop) in graph.constants and not vector.peels
        tests = len({dependence.absent_if for dependence in vector.tested})
        setups = {
            "vector_entry": compiler.vector_entry * (not is_whole and not is_settled),
            "peel_test": compiler.peel_test * (not is_whole and vector.peels),
            "overlap_test": compiler.overlap_test * tests,
        }
        own.setups |= setups
        own.vector_entry[Column.SCALAR] = sum(setups.values())
        if compiler.versions_loops and not (is_whole or is_settled or source_of(loop.function)):
            own.vector_entry[Column.SLOW] = machine.core.versioning_cost
        own.control[Column.VECTOR] += _across_lanes(vector, machine)
        _add_folds(own, vector, copies if compiler.partial_sums else 1, machine)
        if compiler.gathered_ends and not vector.promised_aligned:
            _add_gathers(own.end, nodes, machine)
    return own


def _registers(machine: Machine) -> int:
    """Older instruction sets name only half of them."""
    is_older = machine.built_bits < machine.vector_bits == 512
    return machine.core.vector_registers // (1 + is_older)


def _streams(nodes: Sequence[Node], apart: int) -> int:
    """Accesses that move alike are one stream, unless they lie so many bytes apart."""
    forms = (node.form for node in nodes if node.form and node.stepped)
    moving = (stream_of(form) for form in forms if form.stride is not Stride.INVARIANT)
    return len({(stream, round(offset / apart)) for stream, offset in moving})


def _lines_each(nodes: Sequence[Node], line: int) -> float:
    """For each of its streams, the lines that an iteration of a loop in intrinsics touches."""
    return max(_streams(nodes, line) / max(_streams(nodes, 2 * line), 1), 1)


def _prefetches(loop: AnyLoop, streams: int, lines: float, machine: Machine) -> float:
    """The instructions of the compiler's own prefetches, and of the source's."""
    asked, compiler = loop.directives, machine.compiler
    is_on = machine.compiler_prefetches if asked.prefetch is None else asked.prefetch
    prefetched = min(streams, compiler.prefetched_streams) * (is_on and not walk.loops(loop.body))
    return compiler.prefetch_instructions * (prefetched * lines + len(asked.prefetched_sites))


def _add_folds(own: Overheads, vector: VectorLoop, copies: int, machine: Machine) -> None:
    core, halvings = machine.core, log2(vector.lanes)
    folds = 2 * halvings + copies - 1  # a shuffle and an operation for each halving
    extremes = sum(carry.role is Role.EXTREME for carry in vector.lookahead.carries)
    results = len(vector.scalars.reductions) + 2 * extremes
    own.vector_entry[Column.VECTOR] += results * folds
    waiting = core.operations["arithmetic"].vector32.latency - results * core.issue_gap
    own.drain = bool(results) * folds * max(waiting, 0)


def _add_gathers(row: Row, nodes: Sequence[Node], machine: Machine) -> None:
    """Each contiguous move of a partial pass is a gather or a scatter."""
    for node in nodes:
        if node.varying and node.form and node.form.stride in (Stride.UNIT, Stride.REVERSED):
            kind = "scatter" if node.kind == "store" else "gather"
            row[[Column.SLOW, Column.UNBROKEN]] += machine.core.operations[kind].vector32.latency


def _across_lanes(vector: VectorLoop, machine: Machine) -> float:
    """The instructions of a pass with which its lanes learn of each other."""
    ahead, halvings = vector.lookahead, log2(vector.lanes)
    is_packed = Stride.INDEXED not in {form.stride for form in vector.forms.values()}
    count = machine.compiler.exit_test * bool(ahead.exits)
    for carry in ahead.carries:
        is_plain = all(isinstance(statement, Assign) for statement in carry.probe.block)
        counts_mask = carry.role is Role.COUNTER and is_packed
        is_scan = not (is_plain or counts_mask or carry.role is Role.EXTREME)
        count += 2 * halvings if is_scan else 1 if is_plain else 2
    has_instruction = machine.conflict_detection and machine.built_bits == machine.vector_bits
    compares = 1 if has_instruction else 2 * vector.lanes  # or a broadcast for each lane
    return count + len(ahead.keys) * (compares + machine.compiler.conflict_test)
