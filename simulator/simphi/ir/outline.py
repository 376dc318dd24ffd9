"""Cuts a kernel into the regions and segments by which its work is counted and timed.

One walk goes through the statements in their order. A new segment begins with each loop's body,
each arm of an `if`, and the statement after one that may jump out. The outermost loop that does not
belong to the frame is a region, and the segments inside it get consecutive numbers.
docs/glossary.md has an example.
"""

from dataclasses import dataclass

from simphi.ir import flow, walk
from simphi.ir.nodes import Block, Kernel, Loop, Scope, Statement, While
from simphi.ir.types import Type

AnyLoop = Loop | While


@dataclass(frozen=True)
class Segment:
    """A segment holds statements that always run equally often, so one count serves them all."""

    number: int
    loops: tuple[AnyLoop, ...]  # around it, outermost first
    conditional: bool  # an iteration of the innermost of them may skip it
    region: AnyLoop | None


class Outline:
    """A kernel's segments and regions.

    A region is a loop nest that is counted and timed as one piece: a parallel loop, or a serial
    nest. The code between regions is the frame. It holds the loops around parallel loops or
    calls, and those that swap arrays between the runs of their inner loops.
    """

    def __init__(self, kernel: Kernel) -> None:
        self.segments: list[Segment] = []
        self.segment: dict[Statement, Segment] = {}  # the one that a statement is in
        self.body: dict[AnyLoop, Segment] = {}  # the first of a loop's body
        self.openers: set[Statement] = set()  # begin a segment, other than a body's first
        self.regions: dict[AnyLoop, slice] = {}  # their segments' numbers
        self.site: dict[int, Segment] = {}  # the one that a load or store is in
        self._visit(kernel.body, self._new((), False, None))

    def _new(self, loops: tuple[AnyLoop, ...], optional: bool, region: AnyLoop | None) -> Segment:
        self.segments.append(Segment(len(self.segments), loops, optional, region))
        return self.segments[-1]

    def _visit(self, block: Block, segment: Segment, fresh: bool = False) -> None:
        for statement in block:
            if fresh:
                segment = self._new(segment.loops, True, segment.region)
                self.openers.add(statement)
            self.segment[statement] = segment
            self.site.update({access.site: segment for access in walk.own_accesses(statement)})
            if isinstance(statement, Loop | While):
                self._visit_loop(statement, segment)
            else:
                for inner in walk.blocks(statement):
                    self._visit(inner, segment, fresh=not isinstance(statement, Scope))
            fresh = bool(walk.escapes((statement,)))

    def _visit_loop(self, loop: AnyLoop, outer: Segment) -> None:
        region = outer.region or (None if _belongs_to_frame(loop) else loop)
        first = self.body[loop] = self._new((*outer.loops, loop), False, region)
        self._visit(loop.body, first)
        if region is loop:
            self.regions[loop] = slice(first.number, len(self.segments))


def is_parallel(loop: AnyLoop) -> bool:
    return isinstance(loop, Loop) and loop.directives.parallel


def _belongs_to_frame(loop: AnyLoop) -> bool:
    inner = walk.loops(loop.body)
    if walk.calls(loop.body):
        return True
    if is_parallel(loop) or not inner:
        return False
    swaps_arrays = any(variable.type is Type.POINTER for variable in flow.carried(loop))
    return swaps_arrays or any(map(is_parallel, inner))
