"""`_Cilk_offload`: a call on a card, with shared memory brought up to date around it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from simphi.diagnostics import Position
from simphi.execute import budget
from simphi.execute.memory.allocation import Allocation
from simphi.execute.memory.byteset import Use
from simphi.execute.program.catalog import Words
from simphi.execute.program.protocol import Word
from simphi.offload.operation import Operation
from simphi.offload.order import Step
from simphi.offload.shared import implicit_offload
from simphi.offload.threads import Process
from simphi.runtime.native.offloads import ON_HOST, HostOrCard

if TYPE_CHECKING:
    from simphi.runtime.native.program_thread import Strand

_RESULT = slice(Word.RESULT, Word.RESULT_UNKNOWN + 1)


class _Body(HostOrCard):
    def __init__(
        self, issuer: Strand, symbol: str, words: Words, unknown: int, position: Position
    ) -> None:
        super().__init__(issuer, issuer.side.binary.image.functions[symbol].name)
        self._symbol, self._arguments, self._position = symbol, (words, unknown), position
        self.by_value = words.nbytes

    def on_card(self, operation: Operation, step: Step) -> Process:
        run, card, position = self.issuer.run, operation.card, self._position
        memory, side = run.runtime.shared, run.side_of(card)
        stale = {block: memory.stale(card, block) for block in run.shared.values()}

        def action(strand: Strand) -> None:
            strand.call(self._symbol, *self._arguments)
            self.issuer.thread.words[_RESULT] = strand.thread.words[_RESULT]
            strand.watch.flush()
            uses: dict[Allocation, Use] = {
                b: use for b, use in strand.watch.shared.items() if b in stale
            }
            run.runtime.block(memory.acquire(card, uses, stale, position), "shared pages", position)  # type: ignore[arg-type]
            strand.settle(position)
            run.runtime.block(memory.release(card, uses), "shared pages", position)

        yield from self.as_card_thread(side, step, action)


def perform(
    strand: Strand, symbol: str, card: int, words: Words, unknown: int, position: Position
) -> None:
    run, result = strand.run, ON_HOST
    run.charge(budget.OFFLOAD_OPERATIONS, position)
    if not strand.side.number:
        strand.settle(position)
        body = _Body(strand, symbol, words, unknown, position)
        result = run.runtime.offload(implicit_offload(position, body, None if card == -1 else card))
    if result is ON_HOST:
        strand.call(symbol, words, unknown)
