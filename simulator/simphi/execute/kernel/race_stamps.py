"""Emits the watch for data races in a parallel loop, whose threads run one after another.

Each watched element has stamps in shadow memory: the last iteration that wrote it, and two that
read it. An access races if it finds the stamp of another iteration of the same run of the loop, and
one of the two writes. Stamps only grow from run to run, so the shadow memory is never cleared.
"""

from typing import Any

from simphi.execute.codegen.emitter import Emitter
from simphi.execute.codegen.instructions import I64, i64
from simphi.execute.codegen.protocol import STAMPS, Entry, Guard, GuardKind, StateWord
from simphi.ir import walk
from simphi.ir.nodes import Loop, Statement, Store, Var
from simphi.vectorize.analysis.races import Conflicts


class RaceStamps:
    """The watch for one parallel loop. A stamp below that of iteration 0 is from an earlier run."""

    def __init__(self, emitter: Emitter, loop: Loop, conflicts: Conflicts) -> None:
        self._emitter, self._builder = emitter, emitter.builder
        self.loop, self.conflicts = loop, conflicts
        self._first, self._needless = None, None
        self._scalars: dict[Var, tuple[Any, Any]] = {}  # the writer, and a reader of an old value

    def begin_chunk(self) -> None:
        """Reads the stamp of iteration 0, and makes the test that may show the watch needless."""
        with self._emitter.outside_lanes():
            self._needless = self._emitter.value(self.conflicts.safe_if)
        self._first = self._builder.read(self._emitter.state, StateWord.STAMP)

    def element(self, access: walk.Access, pointers: Any, iterations: Any) -> None:
        """Checks and stamps the elements that an access uses in these iterations."""
        builder, emitter = self._builder, self._emitter
        guard = Guard(GuardKind.RACE, access.position, access.address.text, self.loop)
        with (
            builder.if_then(builder.not_(self._needless), likely=False),
            builder.each_lane(emitter.mask) as lane,
            emitter.outside_lanes(),
        ):
            pointer = builder.lane(pointers, lane)
            mine = builder.add(self._first, builder.lane(iterations, lane))
            offset = builder.mul(emitter.element_number(pointer), i64(8 * STAMPS))
            stamps = builder.add(emitter.entry(pointer, Entry.SHADOW), offset)
            writer, reader, second_reader = (builder.read(stamps, k) for k in range(STAMPS))
            self._report(guard, writer, mine)
            if isinstance(access, Store):
                self._report(guard, reader, mine)
                self._report(guard, second_reader, mine)
                builder.write(stamps, 0, mine)
            else:  # of two readers, one differs from any writer
                builder.write(
                    stamps, builder.select(self._foreign(reader, mine), i64(2), i64(1)), mine
                )

    def scalar(self, variable: Var, statement: Statement, iteration: Any, writes: bool) -> None:
        """Checks a use of a shared scalar.

        An iteration may read one that it has set itself, or one that no iteration sets.
        """
        builder, emitter = self._builder, self._emitter
        guard = Guard(GuardKind.SCALAR_RACE, statement.position, str(variable), self.loop)
        if variable not in self._scalars:
            self._scalars[variable] = builder.local(I64), builder.local(I64)
        writer, reader = self._scalars[variable]
        mine = builder.add(self._first, iteration)
        with builder.each_lane(emitter.mask), emitter.outside_lanes():
            self._report(guard, builder.load(reader if writes else writer), mine)
            if writes:
                builder.store(mine, writer)
            else:
                with builder.if_then(builder.icmp_signed("!=", builder.load(writer), mine)):
                    builder.store(mine, reader)

    def _foreign(self, stamp: Any, mine: Any) -> Any:
        recent = self._builder.icmp_signed(">=", stamp, self._first)
        return self._builder.and_(recent, self._builder.icmp_signed("!=", stamp, mine))

    def _report(self, guard: Guard, other: Any, mine: Any) -> None:
        iterations = (self._builder.sub(stamp, self._first) for stamp in (other, mine))
        self._emitter.check(self._foreign(other, mine), guard, *iterations, stops=False)
