"""What the log of some threads shows, told to the runtime: races, hazards and undefined data."""

from __future__ import annotations

from typing import TYPE_CHECKING

from simphi.diagnostics import Position
from simphi.execute.memory.byteset import NOTHING, ByteSet, Use
from simphi.execute.program.heap import Block
from simphi.execute.program.log import MOST_RECORDS, Log, Records, Usage
from simphi.execute.program.protocol import Pool
from simphi.offload.order import Step
from simphi.runtime.native.card_image import CardSide
from simphi.runtime.native.process_image import Side

if TYPE_CHECKING:
    from simphi.runtime.native.run import ProgramRun

ALLOWANCE = 3_000_000  # records of a whole run, after which logs are short
_FEWEST_RECORDS = 1 << 13


class Watch:
    """Of one host thread or one offloaded statement, and of the teams that it starts."""

    def __init__(self, run: ProgramRun, side: Side, step: Step | None = None) -> None:
        self._run, self._side, self._step = run, side, step
        self.log = run.spare_logs.pop() if run.spare_logs else Log(run.catalog, run.heap)
        self.quota = 0
        self.shared: dict[Block, Use] = {}  # what it has done to shared memory
        self._racing: tuple[int, Position] | None = None
        self._extra: list[Usage] = []
        self.reopen()

    def close(self) -> None:
        self.flush()
        self._run.spare_logs.append(self.log)

    def reopen(self) -> None:
        room = (
            min(max(self._run.allowance // 8, _FEWEST_RECORDS), MOST_RECORDS) * self._run.diagnoses
        )
        self.log.open(room, everything=bool(self._step or self._racing))
        self.quota = room // 2 if room > _FEWEST_RECORDS else room // 16

    def race(self, region: Position | None) -> None:
        """Begins or ends looking for races."""
        self.flush()
        self._racing = (int(self._run.heap.pool[Pool.SERIAL]), region) if region else None
        self.reopen()

    @property
    def is_racing(self) -> bool:
        return self._racing is not None

    def note(self, block: Block, use: Use, position: Position) -> None:
        """For what a library function has done."""
        if self._step or block.number in self._run.watched:
            self._extra.append(Usage(block, position, use, NOTHING, False, False))

    def flush(self) -> None:
        records, extra, self._extra = self.log.take(), self._extra, []
        if records and self._racing:
            self._run.runtime.journal.report(*records.races(*self._racing))
        if isinstance(self._side, CardSide):
            self._on_card(self._side, records, extra)
        else:
            self._on_host(records, extra)
        if records:
            self._run.allowance -= len(records)
            self.reopen()

    def _on_card(self, side: CardSide, records: Records | None, extra: list[Usage]) -> None:
        assert self._step
        contents, shared = self._run.runtime.contents, self._run.shared
        wanted = {
            number: b.memory for number, b in side.buffers.items() if isinstance(b.memory, Block)
        }
        written = [usage for usage in extra if usage.use.written]
        for usage in written:  # in which order the library's calls came is not known
            if buffer := side.buffers.get(usage.block.number):
                buffer.defined |= usage.use.written
        for usage in [*(records.usages(wanted | shared, by_line=False) if records else ()), *extra]:
            block, whole = usage.block, ByteSet.of(range(usage.block.size))
            if block.number in shared:
                self._add_shared(usage, whole)
            elif buffer := side.buffers.get(block.number):
                for use in (usage.use, Use(usage.also_read, exact=False)):
                    contents.card_used(
                        self._step, side.card.number, buffer, use, block.name, usage.position
                    )
                if usage.writes_unseen:
                    buffer.defined |= whole
                    contents.clauses.used(buffer, Use(written=whole, exact=False))
                if usage.reads_unseen:
                    contents.forget(buffer.host.allocation, ByteSet.of(buffer.span))
        if records and records.is_cut:
            for buffer in side.buffers.values():
                buffer.defined = ByteSet.of(range(buffer.memory.size))
                contents.forget(buffer.host.allocation, ByteSet.of(buffer.span))

    def _add_shared(self, usage: Usage, whole: ByteSet) -> None:
        old = self.shared.get(usage.block, Use())
        read = whole if usage.reads_unseen else old.read | usage.use.read | usage.also_read
        self.shared[usage.block] = Use(
            read, whole if usage.writes_unseen else old.written | usage.use.written
        )

    def _on_host(self, records: Records | None, extra: list[Usage]) -> None:
        runtime, watched = self._run.runtime, self._run.watched
        for usage in [
            *(records.usages(watched, by_line=True) if records and watched else ()),
            *extra,
        ]:
            step = runtime.threads.step("the host", usage.position)
            for use in (usage.use, Use(usage.also_read, exact=False)):
                runtime.host_used(step, usage.block, use)
            if usage.writes_unseen and usage.use.written:
                runtime.contents.forget(usage.block, ByteSet.of(range(usage.block.size)))
        for block in watched.values() if records and records.is_cut else ():
            runtime.contents.forget(block, ByteSet.of(range(block.size)))
