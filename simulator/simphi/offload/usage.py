"""Records what became of the data of each clause, over all the times that it ran.

Advice uses this to find an `inout` that could be `in` or `out`, and data that could stay on the
card.
"""

from collections import defaultdict
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from simphi.diagnostics import Position
from simphi.execute.memory.byteset import NOTHING, ByteSet, Use
from simphi.offload.table import Buffer, Placed


@dataclass
class ClauseUse:
    """How often one variable of a clause moved each way, and whether it had to."""

    is_mapped: bool = False  # by OpenMP
    sends: int = 0
    unchanged: int = 0  # sends of values that the card had had
    returns: int = 0
    needs_sending: bool = False  # the card read it, or did not write all that came back
    needs_returning: bool = False  # the card wrote it


class ClauseUses:
    """The `ClauseUse` of each variable, by the offload's position and the variable's name."""

    def __init__(self) -> None:
        self.uses: dict[tuple[Position, str], ClauseUse] = defaultdict(ClauseUse)
        self._since_sent: WeakKeyDictionary[Buffer, tuple[bool, ByteSet]] = WeakKeyDictionary()

    def sent(self, position: Position, placed: Placed, is_unchanged: bool) -> None:
        use = self.uses[position, placed.item.data.name]
        use.is_mapped = placed.item.rule != "pragma"
        use.sends, use.unchanged = use.sends + 1, use.unchanged + is_unchanged
        self._since_sent[placed.buffer] = False, NOTHING

    def used(self, buffer: Buffer, use: Use) -> None:
        was_read, written = self._since_sent.get(buffer, (False, NOTHING))
        self._since_sent[buffer] = was_read or bool(use.read), written | use.written

    def received(self, position: Position, placed: Placed) -> None:
        use = self.uses[position, placed.item.data.name]
        was_read, written = self._since_sent.get(placed.buffer, (True, placed.card_bytes))
        use.returns, use.is_mapped = use.returns + 1, placed.item.rule != "pragma"
        use.needs_sending |= was_read or bool(placed.card_bytes - written)
        use.needs_returning |= bool(written)
