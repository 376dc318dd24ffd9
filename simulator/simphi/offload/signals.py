"""Keeps track of asynchronous offloads: their tags, and what the host knows of their ends.

An offload is pending until a host thread learns that it has ended, by a wait or a poll, even if it
ended long before.
"""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence

import simpy

from simphi.diagnostics import Position, ProgramError, Severity
from simphi.execute.memory.allocation import Allocation
from simphi.offload.journal import Journal
from simphi.offload.operation import Operation
from simphi.offload.order import Clock
from simphi.offload.report import Report
from simphi.offload.threads import HostThread, Threads

_LONGEST_POLL = 1e-3  # seconds
_POLL_GROWTH = 1.1

_Key = tuple[int, Hashable]  # a tag is looked up on one card


class Signals:
    """The pending offloads of one run, and the tags by which they are waited for."""

    def __init__(self, threads: Threads, journal: Journal, report: Report) -> None:
        self._threads, self._journal, self._report = threads, journal, report
        self._pending: dict[Operation, None] = {}  # no host thread knows that these have ended
        self.in_flight: Counter[Allocation] = Counter()  # the host memory that they list
        self._tagged: dict[_Key, Operation] = {}
        self._waited: dict[_Key, tuple[simpy.Event, Clock]] = {}  # not the offload, nor its arrays
        self._pauses: dict[HostThread, float] = {}  # of each thread's last poll, if that failed

    def add(self, operation: Operation) -> None:
        """Registers an offload that the host does not wait for now, under its tag if it has one."""
        self._pending[operation] = None
        self.in_flight.update(_host_memory(operation))
        if operation.request.signal is not None:
            key = operation.card.number, operation.request.signal
            if (old := self._tagged.get(key)) and old in self._pending:
                self._report_overwritten(old, operation.request.position)
            self._tagged[key] = operation

    def is_pending(self, operation: Operation) -> bool:
        return operation in self._pending

    def take(self, card: int, tags: Sequence[Hashable], position: Position) -> list[Operation]:
        """The offloads that a `wait` names, whose tags are then free."""
        operations = []
        for tag in tags:
            if operation := self._tagged.pop((card, tag), None):
                operations.append(operation)
                self._waited[card, tag] = operation.done, operation.clock
                continue
            self._wait_again(card, tag, position)
            message = (
                f"The tag {tag!r} has been waited for already. Late runtimes go on, but early "
                "ones abort. Wait once for each signal."
            )
            self._journal.say("warning", "version-dependent", position, message)
        return operations

    def join(self, operation: Operation, position: Position) -> None:
        """Blocks the current thread until the offload has ended, and orders the thread after it."""
        reason = f"the offload of line {operation.request.position.line}"
        self._threads.block(operation.done, reason, position)
        self._threads.learn(operation.clock)
        ended = [operation]
        for known in ended:  # grows by those whose ends this one's implies
            ended += known.implied
            known.implied = []
            if known in self._pending:
                self._retire(known)
        for known in reversed(ended):
            self._report.end(known, self._threads.env.now)

    def poll(self, card: int, tag: Hashable, shortest: float, position: Position) -> bool:
        """Whether the tagged offload has ended, after a short pause.

        Failed polls in a row pause ever longer, so that a spinning loop takes few events, but no
        pause outlasts the offload.
        """
        if (operation := self._tagged.get((card, tag))) is None:
            self._wait_again(card, tag, position)
            return True
        threads = self._threads
        pause = max(_POLL_GROWTH * self._pauses.pop(threads.current, 0), shortest)
        pause = min(pause, _LONGEST_POLL) or _LONGEST_POLL
        threads.block(operation.done | threads.env.timeout(pause), "a poll", position)
        if operation.done.triggered:
            self.join(operation, position)
        else:
            self._pauses[threads.current] = pause
        return operation.done.triggered

    def finish(self) -> None:
        """At the program's end, warns of results that nothing has waited for."""
        for operation in self._pending:
            self._report.end(operation, self._threads.env.now)
            if operation.received:
                message = (
                    "The program ends without waiting for this offload's results. Wait for it."
                )
                self._journal.say("warning", "never-waited", operation.request.position, message)

    def _retire(self, operation: Operation) -> None:
        del self._pending[operation]
        for memory in _host_memory(operation):
            self.in_flight[memory] -= 1
            if not self.in_flight[memory]:
                del self.in_flight[memory]

    def _wait_again(self, card: int, tag: Hashable, position: Position) -> None:
        """Another thread may have been the one to wait, so this one has yet to learn of the end."""
        if (card, tag) not in self._waited:
            elsewhere = [number for number, other in self._tagged if other == tag]
            fix = (
                f"It is pending on card {elsewhere[0]}: give that target."
                if elsewhere
                else "Signal it first; an offload that ran on the host signals nothing."
            )
            message = f"The tag {tag!r} is not pending on card {card}. {fix}"
            raise ProgramError("unknown-tag", position, message)
        done, clock = self._waited[card, tag]
        self._threads.block(done, f"the tag {tag!r}", position)
        self._threads.learn(clock)

    def _report_overwritten(self, old: Operation, position: Position) -> None:
        message = (
            f"The tag {old.request.signal!r} is still pending from line "
            f"{old.request.position.line}, and that offload can now never be waited for. "
            "Wait first, or use another tag."
        )
        severity: Severity = "error" if old.received else "warning"
        self._journal.say(severity, "tag-overwritten", position, message)


def _host_memory(operation: Operation) -> Iterator[Allocation]:
    return (item.on_host.allocation for item in operation.request.items)
