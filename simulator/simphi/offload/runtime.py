"""The offload runtime, which the `offload:` block, Python host programs and C all call.

It owns the simulated clock, the host and the cards. For each `Request` it chooses a card or falls
back to the host, waits for the signals that are named, starts the card if need be, finds or
allocates the buffers, and starts an `Operation`. The host thread then waits for that, unless the
offload is asynchronous. At the program's end, the runtime reports what has been left undone.
"""

from collections.abc import Callable, Collection, Hashable, Sequence
from io import StringIO
from typing import Any

import simpy

from simphi.diagnostics import Position, ProgramError
from simphi.execute.memory.allocation import Allocation
from simphi.execute.memory.byteset import Use
from simphi.offload.card import Card
from simphi.offload.contents import Contents
from simphi.offload.journal import Journal
from simphi.offload.operation import Operation, Queue, Request
from simphi.offload.order import Clock, Order, OrderedStep
from simphi.offload.processor import Processor
from simphi.offload.report import Report
from simphi.offload.shared import SharedMemory
from simphi.offload.signals import Signals
from simphi.offload.stepper import Stepper
from simphi.offload.steps import DirectiveKind
from simphi.offload.table import OutOfMemory, Placed
from simphi.offload.tape import Tape, notice
from simphi.offload.teams import Teams
from simphi.offload.threads import HostThread, Process, Threads
from simphi.timing.models import Models


class Runtime:
    """It behaves as Intel's runtime of 2016 did. Call its methods from inside `run`."""

    def __init__(
        self,
        teams: Teams,
        models: Models | None = None,
        is_native: bool = False,
        is_taped: bool = False,
        channels: tuple[StringIO, StringIO] | None = None,
    ) -> None:
        """`teams` is for the cards. It is for the host if there are none, or if `is_native`."""
        machine, self.environment, self.teams = teams.machine, teams.environment, teams
        self.env = Tape() if is_taped else simpy.Environment()
        self.journal, self._order, self.models = Journal(), Order(), models or Models()
        if channels:  # in place of the journal's own standard output and error
            self.journal.output, self.journal.errors = channels
        self.threads, self.contents = Threads(self.env, self._order), Contents(self.journal)
        self.host_teams = teams
        if machine.host and not is_native:
            self.host_teams = Teams(
                machine.host, self.environment, schedule=teams.schedule,
                streaming_stores=teams.streaming_stores, first_touch=teams.first_touch,
            )  # fmt: skip
        self.host = Processor(self.env, self.host_teams, self.journal, self.models)
        self.physical = [] if is_native else self.environment.devices(machine.cards)
        self.cards = [
            Card(number, teams, self.host, self.models) for number in range(len(self.physical))
        ]
        self.processors: list[Processor] = [self.host, *self.cards]
        self.report = Report(self.environment.report_level, self.journal.output)
        self.shared = SharedMemory()
        self.revise: Callable[[Request], Request] = lambda request: request  # to try a change
        self.journal.now = lambda: float(self.env.now)
        self._signals = Signals(self.threads, self.journal, self.report)
        self._freed_at: set[Position] = set()  # lines whose buffers have been freed
        self._queues: dict[tuple[Card, HostThread], Queue] = {}
        self._init = self.environment.init
        self._stepper: Stepper | None = None
        self.journal.report(*self.environment.warnings())
        if self.environment.report_level:
            notice(self.env)

    def record_steps(self) -> Stepper:
        """Call it before `run`. The stepper then notes who holds what after each directive."""
        self._stepper = Stepper(self.journal, self.contents, self._signals, self.shared, self.cards)
        return self._stepper

    def step(self, kind: DirectiveKind, position: Position, tags: Sequence[Hashable] = ()) -> None:
        """The current thread has finished a directive that is no request."""
        if self._stepper:
            self._stepper.after(self.threads.current.name, kind, position, tags)

    def run(self, main: Callable[[], Any], position: Position) -> Any:
        """Runs a host program to its end, and returns its value."""

        def program() -> Any:
            if self._init == "on_start":
                self._start(self.cards, position)
            return main()

        thread = self.threads.spawn(program)
        self.threads.run()
        if self._stepper:
            self._stepper.after(thread.name, "end", position)
        self._finish()
        return thread.finished and thread.finished.value

    def block(self, process: Process, reason: str, position: Position) -> Any:
        return self.threads.block(self.env.process(process), reason, position)

    def offload(self, request: Request) -> Operation | Any:
        """The body's value or, if it has gone to a card asynchronously, its handle."""
        request = self.revise(request)
        outcome = self._offload(request)
        if self._stepper:
            may_fall_back = request.optional or not request.condition
            ran_on_host = may_fall_back and request.body is not None
            self._stepper.after_request(self.threads.current.name, request, ran_on_host)
        return outcome

    def _offload(self, request: Request) -> Operation | Any:
        began, status = self.env.now, request.status
        if status:
            status.result = "OFFLOAD_UNAVAILABLE" if request.condition else "OFFLOAD_DISABLED"
        if not request.condition:
            return self.run_on_host(request)
        if not self.cards and request.optional:
            return self._fall_back(request, "There is no card")
        if not self.cards and status:
            return None
        card = self.card(request.target, request.position)
        after = list(request.after)
        if request.signal is None or self.environment.always_waits:
            self._wait(request.wait, request.target, request.position)
        else:
            after += self._signals.take(card.number, request.wait, request.position)
        self._start(self.cards if self._init == "on_offload_all" else [card], request.position)
        try:
            placed = card.table.enter(list(request.items), request.position)
        except OutOfMemory:
            notice(self.env)
            if not status:
                raise
            status.result, status.device_number = "OFFLOAD_OUT_OF_MEMORY", card.number
            return self._fall_back(request, "The card is full") if request.optional else None
        queue, issuer = self._queue(card), self.threads.current.name
        operation = Operation(request, placed, card, queue, self.host, self.contents, issuer)
        if request.body:
            request.body.find_buffers(operation)
        self.report.begin(operation, began)
        if self._stepper:
            self._stepper.issued(issuer, operation)
        self._allocate(card, placed, request.position)
        operation.start(self._order, self.threads.publish(), after)
        if status:
            status.result, status.device_number = "OFFLOAD_SUCCESS", card.number
            status.data_sent = operation.sent + operation.by_value
            status.data_received = operation.received
        if not operation.asynchronous:
            return self.join(operation, request.position)
        self._signals.add(operation)
        return operation

    @property
    def has_open_business(self) -> bool:
        """Whether anything that the host's own code does to memory could be a mistake now."""
        return bool(
            self._signals.in_flight or self.contents.unreturned or len(self.threads.all) > 1
        )

    def concerns(self, memory: Allocation) -> bool:
        """Whether anything that the host's own code does to this allocation could be a mistake."""
        open_here = memory in self._signals.in_flight or memory in self.contents.unreturned
        return open_here or len(self.threads.all) > 1

    @property
    def in_flight(self) -> Collection[Allocation]:
        """The host memory of offloads that no thread has waited for."""
        return self._signals.in_flight.keys()

    def host_used(self, step: OrderedStep, memory: Allocation, use: Use) -> None:
        self.contents.host_used(step, memory, use, in_flight=memory in self._signals.in_flight)

    def run_on_host(self, request: Request) -> Any:
        if request.body is None:
            return None
        step, lane = self.threads.step("the host", request.position), self.threads.current.name
        return self.block(request.body.on_host(lane, step), "its own kernel", request.position)

    def card(self, target: int | None, position: Position) -> Card:
        if target is not None and target < -1:
            message = f"There is no card {target}. Use a number from 0 up, or -1 for any card."
            raise ProgramError("bad-card-number", position, message)
        if not self.cards:
            message = (
                "There is no card to offload to. Choose a machine that has one, or make the "
                "offload optional so that the host runs it, as early runtimes did unasked."
            )
            raise ProgramError("no-card", position, message)
        return self.cards[max(target or 0, 0) % len(self.cards)]

    def wait(self, tags: Sequence[Hashable], target: int | None, position: Position) -> list[Any]:
        """Blocks until the tagged offloads have ended, and returns their bodies' values."""
        values = self._wait(tags, target, position)
        self.step("wait" if tags else "skipped", position, tags)
        return values

    def _wait(self, tags: Sequence[Hashable], target: int | None, position: Position) -> list[Any]:
        operations = (
            self._signals.take(self.card(target, position).number, tags, position) if tags else []
        )
        return [self.join(operation, position) for operation in operations]

    def join(self, operation: Operation, position: Position) -> Any:
        """Blocks until the offload has ended, and returns its body's value."""
        self._signals.join(operation, position)
        return operation.value

    def signaled(self, tag: Hashable, card: Card, position: Position) -> bool:
        """Polls, which takes a little time. Once true, it orders the host as a wait does."""
        notice(self.env)
        if has_ended := self._signals.poll(
            card.number, tag, card.link_spec.async_latency, position
        ):
            self.step("wait", position, [tag])
        return has_ended

    def _fall_back(self, request: Request, reason: str) -> Any:
        if request.body:
            message = f"{reason}, so the host runs {request.body.name} itself."
            self.journal.say("note", "ran-on-host", request.position, message)
        return self.run_on_host(request)

    def _start(self, cards: list[Card], position: Position) -> None:
        for card in cards:
            if card.started is None:
                self.report.card_started(card.number, self.physical[card.number])
        if starting := [card.start() for card in cards if not card.start().processed]:
            self.threads.block(self.env.all_of(starting), "the cards to start", position)

    def _queue(self, card: Card) -> Queue:
        key, card.is_used = (card, self.threads.current), True
        if key not in self._queues:
            self._queues[key] = Queue(self._order.new_chain(), Clock())
        return self._queues[key]

    def _allocate(self, card: Card, placed: list[Placed], position: Position) -> None:
        """Allocation blocks the host, whatever the signal."""
        buffers = [item.buffer for item in placed if item.created]
        if buffers and position in self._freed_at:
            message = (
                "This line allocates card buffers again and again. Allocate them once, with "
            ) + self.journal.worded(
                "free_if false, and reuse them with alloc_if false.",
                "`target data` around the loop.",
            )
            self.journal.say("note", "allocation-in-loop", position, message)
        self._freed_at.update(item.buffer.position for item in placed if item.frees)
        if seconds := card.allocation_seconds([(b.footprint, b.page) for b in buffers]):
            label = ", ".join(buffer.memory.name for buffer in buffers)
            lane, first = self.threads.current.name, len(self.journal.spans)
            self.block(card.delay(lane, "allocation", label, seconds), "an allocation", position)
            self.journal.attribute(first, lane, position)

    def _finish(self) -> None:
        """Reports what the program has left undone."""
        self._signals.finish()
        for card in self.cards:
            for buffer in card.table:
                message = (
                    f"The buffer of {buffer.memory.name} on card {card.number} is never freed. "
                ) + self.journal.worded(
                    "Each alloc_if needs its free_if.",
                    "Each `enter data` needs its `exit data`, and each omp_target_alloc() its "
                    "omp_target_free().",
                )
                self.journal.say("warning", "leak", buffer.position, message)
        self.contents.finish()
