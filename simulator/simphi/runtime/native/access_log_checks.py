"""Checks the logged accesses of a C program for races, hazards and uses of undefined data.

Generated code writes accesses to a log. Each flush looks for races in it, sums it up as the bytes
used of each allocation, and tells the offload runtime of those. A run has an allowance of records,
after which logs are short. What a full log has missed is given the benefit of the doubt.
"""

from __future__ import annotations

from collections import Counter
from dataclasses import replace

from simphi import effort
from simphi.diagnostics import Position
from simphi.execute.memory.byteset import NOTHING, ByteSet, Use
from simphi.execute.program.catalog import Site
from simphi.execute.program.heap import Block
from simphi.execute.program.log import MOST_RECORDS, Log, Records, Usage
from simphi.execute.program.protocol import DEVICE_ONLY
from simphi.execute.program.races import Search
from simphi.offload.order import OrderedStep
from simphi.offload.timeline import Moment
from simphi.runtime.native.card_image import CardImage
from simphi.runtime.native.process_image import ProcessImage
from simphi.runtime.native.program_memory import ProgramMemory
from simphi.runtime.native.progress import Progress

ALLOWANCE = 3_000_000  # records of a whole run, after which logs are short
_FEWEST_RECORDS = 1 << 13
_MOST_SEARCHED, _RECORDS_A_SEARCH = 1_000_000, 4000


class Logs:
    """The logs of one run, which share an allowance of records."""

    def __init__(self, memory: ProgramMemory, are_wanted: bool) -> None:
        self._memory, self._are_wanted = memory, are_wanted
        self.allowance = ALLOWANCE
        self.spare: list[Log] = []
        self.open: dict[AccessChecks, None] = {}
        self.searched: Counter[Position] = Counter()  # for races: records of each parallel region
        self.partly_searched: set[Position] = set()

    def may_search(self, region: Position) -> bool:
        """Each search counts for some records, however few it finds."""
        self.searched[region] += _RECORDS_A_SEARCH
        if not (is_wanted := self.searched[region] < _MOST_SEARCHED):
            self.partly_searched.add(region)
        return is_wanted

    def take(self) -> Log:
        return self.spare.pop() if self.spare else Log(self._memory.catalog, self._memory.heap)

    @property
    def room(self) -> int:
        """The records that a log may hold from now on."""
        return min(max(self.allowance // 8, _FEWEST_RECORDS), MOST_RECORDS) * self._are_wanted


class AccessChecks:
    """It checks one host thread or one offloaded statement, with the teams that it starts."""

    def __init__(self, logs: Logs, image: ProcessImage, step: OrderedStep | None = None) -> None:
        self._logs, self.image, self._memory, self._step = logs, image, image.memory, step
        self.log = logs.take()
        self.quota = 0
        self.shared: dict[Block, Use] = {}  # what it has done to shared memory
        self.racing: Position | None = None  # the parallel code that is searched for races
        self.spans_teams = False  # between which only atomics exclude
        self.listed: set[Block] = set()  # the host's variables in its offload's clauses
        self.progress = Progress()
        self._race_began: Moment | None = None  # if the log is from that moment on
        self._extra: list[tuple[Usage, Moment]] = []
        logs.open[self] = None
        self.reopen()

    def search(self) -> None:
        """For a run that has stopped, perhaps because of a race."""
        if self.racing and (records := self.log.take()):
            self._search(records, self.racing)

    def close(self) -> None:
        self.flush()
        del self._logs.open[self]
        self._logs.spare.append(self.log)

    def reopen(self) -> None:
        room = self._logs.room
        self.log.open(room, everything=bool(self._step or self.racing))
        self.quota = room // 2 if room > _FEWEST_RECORDS else room // 16

    def race(self, region: Position | None) -> None:
        """Begins or ends looking for races."""
        self.flush()
        self.racing = region if region and self._logs.may_search(region) else None
        self._race_began = self.moment() if self.racing else None
        self.reopen()

    def moment(self, place: int | None = None) -> Moment:
        """That of the log's record at this place, or else the one that the thread has come to."""
        return self.progress.moment(self._memory.runtime.journal.now(), place)

    def note(self, block: Block, use: Use, position: Position) -> None:
        """Adds what a library function has done to a block, which no generated code has logged."""
        if self._step or block.number in self._memory.watched:
            self._extra.append((Usage(block, position, use, NOTHING, False, False), self.moment()))

    def flush(self) -> None:
        records, extra, self._extra = self.log.take(), self._extra, []
        effort.spend(effort.LOGGED_ACCESS, len(records) if records else 0)
        if records and self.racing:
            self._search(records, self.racing)
        if isinstance(self.image, CardImage):
            self._on_card(self.image, records, extra)
        else:
            self._on_host(records, extra)
        self.progress.log_emptied()
        self._race_began = None
        if records:
            self._logs.allowance -= len(records)
            self.reopen()

    def _search(self, records: Records, region: Position) -> None:
        search = Search(records, self._memory.catalog, self._memory.heap, self.spans_teams)
        self._memory.runtime.journal.report(*search.races(region), moment=self._race_began)
        self._logs.searched[region] += len(records)
        is_sampled = any(map(_may_race, records.sampled_sites()))
        if records.is_cut or is_sampled or not search.is_whole:
            self._logs.partly_searched.add(region)

    def _on_card(
        self, image: CardImage, records: Records | None, extra: list[tuple[Usage, Moment]]
    ) -> None:
        assert self._step
        contents, shared = self._memory.runtime.contents, self._memory.shared
        wanted = {
            number: b.memory for number, b in image.buffers.items() if isinstance(b.memory, Block)
        }
        written = [usage for usage, _ in extra if usage.use.written]
        for usage in written:  # in which order the library's calls came is not known
            if buffer := image.buffers.get(usage.block.number):
                buffer.defined |= usage.use.written
        logged = records.usages(wanted | shared, by_line=False) if records else ()
        for usage, moment in [*((x, self.moment(x.first)) for x in logged), *extra]:
            block, whole = usage.block, ByteSet.of(range(usage.block.size))
            if block.number in shared:
                self._add_shared(usage, whole)
            elif buffer := image.buffers.get(block.number):
                step, card = replace(self._step, moment=moment), image.card.number
                for use in (usage.use, Use(usage.also_read, exact=False)):
                    contents.card_used(step, card, buffer, use, block.name, usage.position)
                image.check_global(buffer, usage, self.listed, step.stamp.position)
                host = buffer.host.allocation
                if isinstance(host, Block) and host.side == DEVICE_ONLY:
                    contents.forget(host, ByteSet.of(buffer.span))
                if usage.writes_unseen:
                    contents.card_may_have_written(image.card.number, buffer)
                    contents.clauses.used(buffer, Use(written=whole, exact=False))
                if usage.reads_unseen:
                    contents.forget(buffer.host.allocation, ByteSet.of(buffer.span))
        if records and records.is_cut:
            for buffer in image.buffers.values():
                contents.card_may_have_written(image.card.number, buffer)
                contents.forget(buffer.host.allocation, ByteSet.of(buffer.span))

    def _add_shared(self, usage: Usage, whole: ByteSet) -> None:
        old = self.shared.get(usage.block, Use())
        read = whole if usage.reads_unseen else old.read | usage.use.read | usage.also_read
        self.shared[usage.block] = Use(
            read, whole if usage.writes_unseen else old.written | usage.use.written
        )

    def _on_host(self, records: Records | None, extra: list[tuple[Usage, Moment]]) -> None:
        runtime, watched = self._memory.runtime, self._memory.watched
        logged = records.usages(watched, by_line=True) if records and watched else ()
        for usage, moment in [*((x, self.moment(x.first)) for x in logged), *extra]:
            step = replace(runtime.threads.step("the host", usage.position), moment=moment)
            for use in (usage.use, Use(usage.also_read, exact=False)):
                runtime.host_used(step, usage.block, use)
            if usage.writes_unseen and usage.use.written:
                runtime.contents.forget(usage.block, ByteSet.of(range(usage.block.size)))
        for block in watched.values() if records and records.is_cut else ():
            runtime.contents.forget(block, ByteSet.of(range(block.size)))


def _may_race(site: Site) -> bool:
    """Unless analysis has shown that no two iterations of its shared loop meet there."""
    parallel = site.unit.plan.parallels.get(site.region.loop) if site.region else None
    return not parallel or site.access.site in parallel.conflicts.watched
