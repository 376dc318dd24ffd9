"""Records how a run lets time pass, so that it can be timed again without running its program.

For each SimPy process, the tape lists the events that it made, set off and waited for, and the
steps marked `@taped`: a trace to compute, a transfer, a delay. Playing it makes the same processes
on other processors, where only those steps take another time.

That is the run which the program would have made only if it cannot tell the difference. It can if
it reads a clock or asks what is over yet, which `notice` records. It also can if its threads take
their turns in another order, so each turn leaves a mark, and playing stops if two change places.
"""

from collections.abc import Callable, Generator, Iterable, Sequence
from functools import wraps
from typing import Any, NamedTuple, TypeVar, cast

import simpy

Process = Generator[simpy.Event, Any, Any]
Method = TypeVar("Method", bound=Callable[..., Process])


class _Entry(NamedTuple):
    """One thing that a process did. Events are known by the order in which they were made."""

    action: str
    event: int = -1
    details: Any = None


class OrderChanged(Exception):
    """On these processors, the program's threads would have taken their turns otherwise."""


class Tape(simpy.Environment):
    """An environment that records what its processes do, outside their taped steps."""

    def __init__(self) -> None:
        super().__init__()
        self.entries: dict[int, list[_Entry]] = {-1: []}  # by process; -1 is outside them all
        self.is_noticed = False
        self._numbers: dict[simpy.Event, int] = {}
        self._in_step: set[simpy.Event | None] = set()  # processes that are inside a taped step
        self._marks = 0

    def _entries(self) -> list[_Entry] | None:
        """The entries of the process that is running, or None if it is not to be recorded."""
        process = self.active_process
        if process in self._in_step or (process is None and self._numbers):
            return None
        return self.entries[self._numbers[process] if process else -1]

    def _made(self, event: Any, action: str, details: Any = None) -> Any:
        if (entries := self._entries()) is not None:
            self._numbers[event] = len(self._numbers)
            entries.append(_Entry(action, self._numbers[event], details))
        return event

    def _log(self, action: str, event: simpy.Event | None = None, details: Any = None) -> None:
        if (entries := self._entries()) is not None:
            entries.append(_Entry(action, -1 if event is None else self._numbers[event], details))

    def timeout(self, delay: float = 0, value: Any = None) -> Any:
        return self._made(simpy.Timeout(self, delay, value), "timeout", delay)

    def event(self) -> Any:
        return self._made(_Event(self), "event")

    def all_of(self, events: Iterable[simpy.Event]) -> Any:
        events = list(events)
        return self._made(simpy.AllOf(self, events), "all", [self._numbers[x] for x in events])

    def process(self, generator: Process) -> Any:
        process = self._made(simpy.Process(self, self._watched(generator)), "process")
        self.entries[self._numbers[process]] = []
        return process

    def _watched(self, generator: Process) -> Process:
        resume, value = generator.send, None
        while True:
            try:
                event = resume(value)
            except StopIteration as end:
                return end.value
            if event in self._numbers:
                self._log("wait", event)
            try:
                resume, value = generator.send, (yield event)
            except BaseException as error:  # which the process is to get, as SimPy would give it
                resume, value = generator.throw, error

    def step_of(
        self, side: int, method: Callable[..., Process], arguments: Any, steps: Process
    ) -> Process:
        """Runs a taped step of the processor with that number."""
        if (process := self.active_process) in self._in_step:
            return (yield from steps)
        self._log("step", details=(side, method, *arguments))
        self._in_step.add(process)
        try:
            return (yield from steps)
        finally:
            self._in_step.discard(process)

    def mark(self) -> None:
        if self._entries() is not None:
            self._log("mark", details=self._marks)
            self._marks += 1


class _Event(simpy.Event):
    env: Tape

    def succeed(self, value: Any = None) -> Any:
        if self in self.env._numbers:
            self.env._log("succeed", self)
        return super().succeed(value)


def taped(method: Method) -> Method:
    """Marks a processor's method as a step whose time depends on the machine."""

    @wraps(method)
    def step(processor: Any, *arguments: Any, **keywords: Any) -> Process:
        steps, env = method(processor, *arguments, **keywords), processor.env
        if not isinstance(env, Tape):
            return steps
        return env.step_of(processor.side, method, (arguments, keywords), steps)

    return cast(Method, step)


def mark(env: simpy.Environment) -> None:
    """Code runs now whose effects may depend on what other code has run before it."""
    if isinstance(env, Tape):
        env.mark()


def notice(env: simpy.Environment) -> None:
    """The program has learnt something that depends on the machine's speed or on its memory."""
    if isinstance(env, Tape):
        env.is_noticed = True


def play(tape: dict[int, list[_Entry]], env: simpy.Environment, processors: Sequence[Any]) -> None:
    """Runs a tape's entries to their end on these processors, the host first."""
    events: dict[int, Any] = {}
    marks = 0

    def process(entries: list[_Entry]) -> Process:
        nonlocal marks
        for action, number, details in entries:
            if action == "mark":
                if details != marks:
                    raise OrderChanged
                marks += 1
            elif action == "step":
                side, method, arguments, keywords = details
                yield from method(processors[side], *arguments, **keywords)
            elif action == "wait":
                yield events[number]
            elif action == "succeed":
                events[number].succeed()
            elif action == "all":
                events[number] = env.all_of([events[part] for part in details])
            elif action == "process":
                events[number] = env.process(process(tape[number]))
            else:
                events[number] = env.timeout(details) if action == "timeout" else env.event()

    list(process(tape[-1]))
    try:
        env.run()
    except KeyError:  # a process has come to an event before the one that makes it
        raise OrderChanged from None
