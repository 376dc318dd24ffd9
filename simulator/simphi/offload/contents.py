"""Checks the data that moves, for hazards, undefined or lost values, and needless transfers.

The runtime reports each transfer, and each use of memory by the host or a card. From these it
follows which bytes of a buffer have values, which results are still only on a card, and, by
checksums, which values a card has had before.
"""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from simphi.diagnostics import Diagnostic, Position, Severity
from simphi.execute.memory.allocation import Allocation, checksum
from simphi.execute.memory.byteset import NOTHING, ByteSet, Use
from simphi.ir.program import LIBRARY_FILE
from simphi.offload.hazards import Hazards
from simphi.offload.holdings import Holdings
from simphi.offload.journal import Journal
from simphi.offload.order import OrderedStep
from simphi.offload.table import Buffer, Placed
from simphi.offload.usage import ClauseUses
from simphi.units import format_bytes

_WORTH_A_NOTE = 4096  # bytes
_SCALAR = 8  # bytes of a variable that a card may well leave behind, as it does a loop's counter


@dataclass
class _Result:
    """Bytes of a host allocation that a kernel wrote on a card, and nothing has used since."""

    bytes: ByteSet
    name: str
    position: Position
    has_come_back: bool = False  # by a rule that later compilers do not have


class Contents:
    """Follows the data of one run, and reports what is wrong with it to the journal."""

    def __init__(self, journal: Journal) -> None:
        self._journal, self._hazards = journal, Hazards(lambda: journal.now())
        self._results: dict[Allocation, _Result] = {}
        self._stale: dict[Allocation, list[_Result]] = defaultdict(list)  # the host's reads
        self.clauses = ClauseUses()
        self.holdings: Holdings | None = None  # while a stepper records
        # The checksum of each host range as a card last held it, by (card, start, stop).
        self._held: WeakKeyDictionary[Allocation, dict[tuple[int, range], int]] = (
            WeakKeyDictionary()
        )

    @property
    def unreturned(self) -> Collection[Allocation]:
        """The host allocations of which a card has newer values."""
        return self._results.keys()

    def access(
        self, step: OrderedStep, memory: Allocation, part: ByteSet, verb: str, name: str
    ) -> bool:
        """Records an access and reports its hazards. It returns whether there were none."""
        found = self._hazards.access(step, memory, part, verb, name)
        for hazard, moment in found:
            self._journal.report(hazard, moment=moment)
        return not found

    def host_used(self, step: OrderedStep, memory: Allocation, use: Use, in_flight: bool) -> None:
        """Records the host's use of an allocation, and reports a read of stale values.

        `in_flight` says that an offload which the host has not waited for uses the allocation.
        """
        name = memory.name
        self.access(step, memory, use.read, "reads", name)
        self.access(step, memory, use.written, "writes", name)
        result = self._results.get(memory)
        if result and not in_flight and use.exact and (read := result.bytes & use.read):
            self._report_read(result, step)
            if not result.has_come_back:
                self._stale[memory].append(_Result(read, result.name, step.stamp.position))
            self.forget(memory, result.bytes)
        self.forget(memory, use.written)

    def _report_read(self, result: _Result, step: OrderedStep) -> None:
        """OpenMP defines what the host reads, and so do Intel's clauses if it is fetched later."""
        journal, name, line = self._journal, result.name, result.position.line
        position = step.stamp.position
        if result.has_come_back:
            message = (
                f"No clause at line {line} lists {name}, so it has come back from the card, as in "
                f"OpenMP 4.0. From 4.5 on it keeps its old value. Add map(tofrom: {name})."
            )
            journal.say("warning", "unlisted-scalar", position, message)
            return
        fix = journal.worded(
            "List it as `out` or `inout`.", "Use map(from:) or `target update from`."
        )
        message = (
            f"The host reads its old values of {name}: those that the card computed at line {line} "
            f"were not copied back. {fix}"
        )
        severity: Severity = "warning" if journal.speaks_openmp else "error"
        journal.report(Diagnostic("stale-result", severity, position, message), moment=step.moment)

    def came_back_unlisted(self, memory: Allocation, part: ByteSet, position: Position) -> None:
        self._results[memory] = _Result(part, memory.name, position, has_come_back=True)

    def card_used(
        self,
        step: OrderedStep,
        card: int,
        buffer: Buffer,
        use: Use,
        name: str,
        read_at: Position | None = None,
    ) -> None:
        """Records a kernel's use of a buffer, and reports a read of bytes that have no values."""
        position, where = step.stamp.position, f"{name} on card {card}"
        ordered = self.access(step, buffer.memory, use.read, "reads", where)
        self.access(step, buffer.memory, use.written, "writes", where)
        if use.exact and ordered and (undefined := use.read - buffer.defined):
            message = (
                f"{_reader(read_at)} reads "
                f"{format_bytes(undefined.size)} of {name} that have no values on the card: "
            ) + self._journal.worded(
                "`out` and `nocopy` send nothing. Send them with `in` or `inout`, and wait for "
                "that transfer.",
                "`from` and `alloc` send nothing, nor does a map of data that are there already. "
                "Use map(to:) or `target update to`.",
            )
            found = Diagnostic("undefined-read", "error", position, message)
            self._journal.report(found, moment=step.moment)
        buffer.defined |= use.written
        if self.holdings:
            self.holdings.written(card, buffer, use.written, use.exact)
        self.clauses.used(buffer, use)
        host, start = buffer.host.allocation, buffer.span.start
        self.forget(host, use.read.shifted(start))
        if use.unused:
            kept = self._results[host].bytes if host in self._results else NOTHING
            self._results[host] = _Result(kept | use.unused.shifted(start), name, position)
        if use.written:
            self._held.pop(host, None)

    def card_may_have_written(self, card: int, buffer: Buffer) -> None:
        """Records a kernel whose writes were not all seen. Any byte may now have a value."""
        buffer.defined = ByteSet.of(range(buffer.memory.size))
        if self.holdings:
            self.holdings.written(card, buffer, buffer.defined, is_exact=False)

    def sent(self, step: OrderedStep, card: int, placed: Placed, issued_as: int | None) -> None:
        """Records a transfer to a card.

        `issued_as` is the checksum of the source when it was handed to the transfer, if known.
        """
        source, buffer, position = placed.item.on_host, placed.buffer, step.stamp.position
        ordered = self.access(step, source.allocation, placed.host_bytes, "reads", source.name)
        where = f"{placed.item.on_card.name} on card {card}"
        self.access(step, buffer.memory, placed.card_bytes, "writes", where)
        now = checksum(source.allocation, placed.host_bytes)
        if ordered and issued_as not in (now, None):
            message = (
                f"The host changed {source.name} before this transfer had sent it. "
                "Wait for the transfer first."
            )
            self._journal.say("error", "overwritten-in-flight", position, message)
        held = self._held.setdefault(source.allocation, {})
        if held.get((card, source.span)) == now and placed.host_bytes.size >= _WORTH_A_NOTE:
            message = (
                f"{source.name} ({format_bytes(placed.host_bytes.size)}) is sent again, though "
                f"card {card} has had these very values. Keep it there with "
            ) + self._journal.worded("free_if false, and use nocopy.", "`target data`.")
            self._journal.say("note", "sent-again", position, message)
        self.clauses.sent(position, placed, held.get((card, source.span)) == now)
        held[card, source.span] = now
        buffer.defined |= placed.card_bytes
        if self.holdings:
            self.holdings.transferred(card, placed)
        self.forget(buffer.host.allocation, placed.card_bytes.shifted(buffer.span.start))

    def agree(self, card: int, placed: Placed) -> bool:
        """Whether the host still has the values that the card last held for this item."""
        target = placed.item.on_host
        held = self._held.get(target.allocation, {}).get((card, target.span))
        return held is not None and held == checksum(target.allocation, placed.host_bytes)

    def received(self, step: OrderedStep, card: int, placed: Placed, agreed: bool) -> None:
        """Records a transfer from a card, and reports bytes that never had values there.

        `agreed` is what `agree` said before the bytes were copied.
        """
        target, buffer = placed.item.on_host, placed.buffer
        where = f"{placed.item.on_card.name} on card {card}"
        ordered = self.access(step, buffer.memory, placed.card_bytes, "reads", where)
        held = self._held.setdefault(target.allocation, {})
        now = checksum(target.allocation, placed.host_bytes)
        # A copy that changes none of the host's values cannot disturb a reader.
        verb = "copies back" if agreed and held.get((card, target.span)) == now else "writes"
        held[card, target.span] = now
        for read in self._stale.pop(target.allocation, ()):
            if read.bytes & placed.host_bytes and not placed.created:
                self._journal.soften("stale-result", read.position)
        self.clauses.received(step.stamp.position, placed)
        if self.holdings:
            self.holdings.transferred(card, placed)
            self.holdings.returned(placed)
        self.access(step, target.allocation, placed.host_bytes, verb, target.name)
        if ordered and (undefined := placed.card_bytes - buffer.defined):
            message = (
                f"{format_bytes(undefined.size)} of {target.name} come back though the card never "
                "had values for them, and replace the host's. Use "
                f"{self._journal.worded('`inout`', 'map(tofrom:)')}, or a smaller section."
            )
            self._journal.say("warning", "undefined-returned", step.stamp.position, message)
        self.forget(buffer.host.allocation, placed.card_bytes.shifted(buffer.span.start))

    def finish(self) -> None:
        """At the program's end, warns of results that were left on a card."""
        for result in (r for memory, r in self._results.items() if memory.size > _SCALAR):
            message = (
                f"The card computes {format_bytes(result.bytes.size)} of {result.name} that are "
                "never used or copied back. If the host needs them, "
            ) + self._journal.worded("list it as `out` or `inout`.", "use map(from:).")
            self._journal.say("warning", "result-not-returned", result.position, message)

    def forget(self, memory: Allocation, part: ByteSet) -> None:
        """Stops counting these bytes as results that are waiting on a card."""
        if result := self._results.get(memory):
            result.bytes -= part
            if not result.bytes:
                del self._results[memory]


def _reader(position: Position | None) -> str:
    """How a message names the code that reads. The library's lines are none of the user's."""
    if position is None:
        return "The kernel"
    if position.file == LIBRARY_FILE:
        return "A library routine, or the copying of a whole array,"
    return f"Line {position.line}"
