"""Performs `_Cilk_offload`: a call on a card, with shared memory brought up to date around it.

The call runs first, which shows the pages that it touches. Time then passes in the real order: for
fetching the stale pages, for the call's work, and for returning the pages that it wrote.
"""

from __future__ import annotations

from simphi.diagnostics import Position
from simphi.execute import budget
from simphi.execute.memory.allocation import Allocation
from simphi.execute.memory.byteset import Use
from simphi.execute.program.catalog import Words
from simphi.execute.program.protocol import Word
from simphi.offload.operation import Operation
from simphi.offload.order import OrderedStep
from simphi.offload.shared import implicit_offload
from simphi.offload.threads import Process
from simphi.runtime.native import clock
from simphi.runtime.native.offloads import ON_HOST, HostOrCard
from simphi.runtime.native.program_thread import ProgramThread

_RESULT = slice(Word.RESULT, Word.RESULT_UNKNOWN + 1)


class _CallBody(HostOrCard):
    def __init__(
        self, issuer: ProgramThread, symbol: str, words: Words, unknown: int, position: Position
    ) -> None:
        super().__init__(issuer, issuer.image.binary.image.functions[symbol].name)
        self._symbol, self._arguments, self._position = symbol, (words, unknown), position
        self.by_value = words.nbytes

    def on_card(self, operation: Operation, step: OrderedStep) -> Process:
        run, card, position = self.issuer.run, operation.card, self._position
        memory, image = run.runtime.shared, run.image_of(card)
        stale = {block: memory.stale(card, block) for block in run.memory.shared.values()}

        def action(thread: ProgramThread) -> None:
            thread.call(self._symbol, *self._arguments)
            self.issuer.native.words[_RESULT] = thread.native.words[_RESULT]
            thread.checks.flush()
            uses: dict[Allocation, Use] = {
                b: use for b, use in thread.checks.shared.items() if b in stale
            }
            run.runtime.block(memory.acquire(card, uses, stale, position), "shared pages", position)  # type: ignore[arg-type]
            clock.settle(thread, position)
            run.runtime.block(memory.release(card, uses), "shared pages", position)

        yield from self.as_card_thread(image, step, action)


def perform(
    thread: ProgramThread, symbol: str, card: int, words: Words, unknown: int, position: Position
) -> None:
    run, result = thread.run, ON_HOST
    run.charge(budget.OFFLOAD_OPERATIONS, position)
    if not thread.image.number:
        clock.settle(thread, position)
        body = _CallBody(thread, symbol, words, unknown, position)
        result = run.runtime.offload(implicit_offload(position, body, None if card == -1 else card))
    if result is ON_HOST:
        thread.call(symbol, words, unknown)
