"""Records a step after each of a program's directives. Only a surveyed run has a stepper."""

from collections.abc import Hashable, Iterable, Sequence

from simphi.diagnostics import Position
from simphi.offload.card import Card
from simphi.offload.contents import Contents
from simphi.offload.holdings import Holdings
from simphi.offload.journal import Journal
from simphi.offload.operation import Operation, Request
from simphi.offload.shared import SharedMemory
from simphi.offload.signals import Signals
from simphi.offload.steps import (
    DirectiveKind,
    DirectiveRequest,
    DirectiveStep,
    Flight,
    Origin,
    Stepping,
)
from simphi.offload.table import Buffer

MOST_STEPS = 300


class Stepper:
    """The runtime tells it of each directive. `thread` is the name of the host thread."""

    def __init__(
        self,
        journal: Journal,
        contents: Contents,
        signals: Signals,
        shared: SharedMemory,
        cards: Sequence[Card],
    ) -> None:
        self._journal, self._contents, self._signals = journal, contents, signals
        self._shared, self._cards = shared, cards
        self._holdings = contents.holdings = Holdings()
        self._origins: dict[int, Position] = {}
        journal.origins = self._origins
        self._steps: list[DirectiveStep] = []
        self._omitted = 0
        self._open: dict[Operation, DirectiveRequest] = {}
        self._latest: dict[
            str, DirectiveRequest
        ] = {}  # that each thread has issued, and not yet left

    def stepping(self) -> Stepping:
        origins = (Origin(k, at.file, at.line) for k, at in sorted(self._origins.items()))
        return Stepping(tuple(self._steps), self._omitted, tuple(origins))

    def issued(self, thread: str, operation: Operation) -> None:
        if len(self._steps) < MOST_STEPS:
            self._open[operation] = self._latest[thread] = _directive(operation)
            for placed in operation.placed:
                self._holdings.listed(operation.card.number, placed)

    def after_request(self, thread: str, request: Request, ran_on_host: bool) -> None:
        if directive := self._latest.pop(thread, None):
            self._record(thread, directive)
        else:
            self.after(thread, "on host" if ran_on_host else "skipped", request.position)

    def after(
        self, thread: str, kind: DirectiveKind, position: Position, tags: Sequence[Hashable] = ()
    ) -> None:
        self._record(
            thread, DirectiveRequest(kind, position.file, position.line, waits=_names(tags))
        )

    def _record(self, thread: str, directive: DirectiveRequest) -> None:
        if len(self._steps) == MOST_STEPS:
            self._omitted += 1
            self._contents.holdings = None
            return
        self._open = {
            operation: own
            for operation, own in self._open.items()
            if not operation.done.triggered or self._signals.is_pending(operation)
        }
        self._holdings.keep(self._exists)
        self._steps.append(
            DirectiveStep(
                directive,
                thread,
                self._journal.now(),
                (*self._holdings.arrays(), *self._shared.arrays()),
                tuple(Flight(own, x.done.triggered) for x, own in self._open.items()),
            )
        )

    def _exists(self, card: int, buffer: Buffer) -> bool:
        """A buffer leaves the table when its last offload is issued, but lasts until that ends."""
        if self._cards[card].table.overlapping(buffer.host.allocation, buffer.span) is buffer:
            return True
        return any(placed.buffer is buffer for x in self._open for placed in x.placed)


def _directive(operation: Operation) -> DirectiveRequest:
    request, placed = operation.request, operation.placed
    return DirectiveRequest(
        "offload" if request.body else "transfer",
        request.position.file,
        request.position.line,
        operation.card.number,
        operation.asynchronous,
        None if request.signal is None else str(request.signal),
        _names(request.wait),
        allocated=_names(x.item.on_card.name for x in placed if x.created),
        sent=_names(x.item.on_host.name for x in operation.sends),
        returned=_names(x.item.on_host.name for x in operation.receives),
        freed=_names(x.item.on_card.name for x in placed if x.frees),
        sent_bytes=operation.sent,
        returned_bytes=operation.received,
    )


def _names(things: Iterable[object]) -> tuple[str, ...]:
    return tuple(map(str, things))
