"""Edits a program's offloads for advice, as the runtime receives them."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from simphi.diagnostics import Position
from simphi.ir.constructs import Direction
from simphi.offload.clauses import Item
from simphi.offload.operation import Request
from simphi.offload.runtime import Runtime
from simphi.runs.edit import Edit

_DIRECTIONS: dict[tuple[bool, bool], Direction] = {
    (True, True): "inout", (True, False): "in", (False, True): "out", (False, False): "nocopy",
}  # fmt: skip


class OnHost(Edit):
    """Runs every offload on the host, as `if(0)` would."""

    def requests(self, runtime: Runtime) -> Callable[[Request], Request]:
        return lambda request: replace(request, condition=False)


@dataclass(frozen=True)
class Redirected(Edit):
    """Gives some variables of one offload another direction."""

    position: Position
    directions: dict[str, Direction]

    def requests(self, runtime: Runtime) -> Callable[[Request], Request]:
        def revise(request: Request) -> Request:
            own = self.directions if request.position == self.position else {}
            items = [replace(x, direction=own.get(x.data.name, x.direction)) for x in request.items]
            return replace(request, items=items)

        return revise


@dataclass(frozen=True)
class Kept(Edit):
    """Keeps one offload's buffers on the card, so that they are allocated only once.

    Those in `sent_once` are sent only the first time. Those in `returned_on` come back only on the
    given turn, counted from 1.
    """

    position: Position
    sent_once: frozenset[str] = frozenset()
    returned_on: dict[str, int] = field(default_factory=dict)

    def requests(self, runtime: Runtime) -> Callable[[Request], Request]:
        turns: Counter[str] = Counter()

        def kept(item: Item, request: Request) -> Item:
            name, section = item.data.name, item.on_card
            table = runtime.card(request.target, request.position).table
            is_there = table.overlapping(section.allocation, section.span) is not None
            turns[name] += 1
            sends = item.direction in ("in", "inout") and not (is_there and name in self.sent_once)
            returns = (
                item.direction in ("out", "inout")
                and self.returned_on.get(name, turns[name]) == turns[name]
            )
            rule = "always" if item.rule == "map" else item.rule
            return replace(
                item,
                direction=_DIRECTIONS[sends, returns],
                alloc_if=item.alloc_if and not is_there,
                free_if=False,
                rule=rule,
            )

        def revise(request: Request) -> Request:
            if request.position != self.position or not runtime.cards:
                return request
            return replace(request, items=[kept(item, request) for item in request.items])

        return revise
