"""Holds what all the threads of one run of a C program have in common."""

from __future__ import annotations

import codecs
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import count
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING, Any, TypeVar

from simphi.diagnostics import Position, ProgramError
from simphi.execute import budget
from simphi.execute.program.binary import Build
from simphi.execute.program.follower import Follower
from simphi.execute.program.region_runs import RegionRuns
from simphi.execute.program.thread import ThreadPool
from simphi.offload.card import Card
from simphi.offload.journal import MOST_OUTPUT
from simphi.offload.openmp import OpenMP
from simphi.offload.runtime import Runtime
from simphi.runtime.native.access_log_checks import Logs
from simphi.runtime.native.card_image import CardImage
from simphi.runtime.native.checkpoints import Checkpoints
from simphi.runtime.native.controls import Controls
from simphi.runtime.native.process_image import ProcessImage
from simphi.runtime.native.program_memory import ProgramMemory
from simphi.runtime.native.terminal import Terminal
from simphi.runtime.native.timers import Timers
from simphi.runtime.native.turns import Sleepers
from simphi.runtime.native.wakings import Wakings

if TYPE_CHECKING:
    from simphi.runtime.native.exact_replay import Replays

State = TypeVar("State")


@dataclass(frozen=True)
class Surroundings:
    """What a run gets from outside."""

    argv: Sequence[str]  # with the program's name first
    folder: Path
    stack_limit: int  # the lowest address of this computer's own stack that code may use
    interrupted: Event
    loop_budget: int  # operations
    stdin: bytes | None
    noise: float | None  # of its timers
    is_thrifty: bool
    stack_size: int | None = None  # of its first thread
    terminal: Terminal | None = None
    is_patient: bool = False  # an earlier run lacked values, so this one has a larger budget


class ProgramRun:
    """The state of the whole process. `requests.run_main` runs it."""

    def __init__(
        self,
        build: Build,
        runtime: Runtime,
        outside: Surroundings,
        checks: bool,
        real: ProgramRun | None = None,
    ) -> None:
        """If the `real` run is given, this one is its reference, with SIMD off."""
        self.build, self.catalog, self.runtime = build, build.catalog, runtime
        self.outside, self.is_reference = outside, real is not None
        self.memory = ProgramMemory(runtime, self.catalog, outside.is_thrifty)
        self.heap, self.openmp = self.memory.heap, OpenMP(runtime)
        self.region_runs = RegionRuns(
            self.catalog, self.heap, outside.loop_budget, outside.is_patient
        )
        self.checkpoints: Checkpoints = Checkpoints(
            self.catalog, self.heap, self.region_runs, real.checkpoints if real else None, checks
        )
        self.wakings: Wakings = real.wakings if real else Wakings()
        self.logs = Logs(self.memory, are_wanted=not real)
        self.pool: ThreadPool[Any] = ThreadPool(self.heap)
        self.follower = Follower(self.catalog, self.heap, runtime.host.machine.line_size)
        self.sleepers = Sleepers(runtime.threads)
        self.controls: list[Controls] = []  # by their numbers
        self.number_of = cache(self._number_of)
        self.numbers = count(1)  # for phases, and for threads outside the outermost team
        self.frame_operations, self._frame_limit = 0, budget.FRAME_OPERATIONS
        self._states: dict[Any, Any] = {}
        errors = "surrogateescape" if outside.terminal else "replace"
        self._decoders = [codecs.getincrementaldecoder("utf-8")(errors) for _ in range(2)]
        self.timers = Timers(outside.noise)
        self.catalog.reset()
        self.host = ProcessImage(self.memory, build.host, runtime.host, {}, outside.stack_size)
        self.cards: dict[Card, CardImage] = {}

    def _number_of(self, controls: Controls) -> int:
        self.controls.append(controls)
        return len(self.controls) - 1

    def image_of(self, card: Card) -> CardImage:
        """The program's process on a card, which starts when it is first needed."""
        if card not in self.cards:
            assert self.build.card
            self.cards[card] = CardImage(self.host, self.build.card, card)
        return self.cards[card]

    @cached_property
    def replays(self) -> Replays:
        from simphi.runtime.native.exact_replay import Replays  # which few runs need

        return Replays(self.heap, self.runtime.models)

    def charge(self, operations: int, position: Position) -> None:
        """Spends the budget for work outside the regions, which stops an endless program."""
        self.frame_operations += operations
        self.check_draft()
        if self.frame_operations > self._frame_limit:
            message = (
                "The program has gone beyond the budget for calls, offloads and parallel regions, "
                "so it may be endless. Check its loops' conditions, or make the problem smaller."
            )
            raise ProgramError("endless-loop", position, message)

    def check_draft(self) -> None:
        spent = self.region_runs.spent + self.frame_operations // budget.DRAFT_DISCOUNT
        if spent > max(
            budget.DRAFT_OPERATIONS, budget.DRAFT_OPERATIONS_A_CHARACTER * self.catalog.code_size
        ):
            self.catalog.need_full_code()

    def print(self, data: bytes, position: Position, is_error: bool) -> None:
        output = self.runtime.journal.errors if is_error else self.runtime.journal.output
        output.write(self._decoders[is_error].decode(data, final=bool(self.outside.terminal)))
        if self.outside.terminal:  # its user sees that it is getting on
            most = budget.TERMINAL_FRAMES * budget.FRAME_OPERATIONS
            self._frame_limit = min(self.frame_operations + budget.FRAME_OPERATIONS, most)
        if output.tell() > MOST_OUTPUT:
            message = f"The program prints more than the limit of {MOST_OUTPUT:,} characters."
            raise ProgramError("too-much-output", position, message)

    def state(self, kind: Callable[[], State]) -> State:
        if kind not in self._states:
            self._states[kind] = kind()
        found: State = self._states[kind]
        return found
