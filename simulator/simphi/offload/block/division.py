"""How an `offload:` block divides a kernel's iterations among chunks, cards and the host.

The host's share is the last of the iterations. The rest are cut into even chunks, and each card
gets a run of consecutive ones.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from simphi.diagnostics import Diagnostic, Position, refusal
from simphi.execute.kernel.compiled_code import stages
from simphi.ir import walk
from simphi.ir.outline import is_parallel
from simphi.offload.block.slices import Traffic, apart
from simphi.scenario.scenario import Scenario
from simphi.scenario.settings import OffloadSettings
from simphi.trace.kernel_call import Counts


@dataclass(frozen=True)
class Division:
    """The chunks of a kernel's parallel loop, and who computes each."""

    edges: NDArray[np.int64] | None  # of the chunks; None: the whole kernel is one
    cards: tuple[range, ...] = (range(1),)  # each one's chunks
    host: int | None = None  # its chunk, which is the last
    notes: tuple[Diagnostic, ...] = ()

    def part(self, chunk: int) -> range | None:
        """The iterations of a chunk, or None if the kernel is not cut up."""
        return None if self.edges is None else range(*self.edges[chunk : chunk + 2].tolist())

    def check_results_apart(self, arrays: list[Traffic], position: Position) -> None:
        """Refuses the division if one card, or the host, holds bytes that another one returns."""
        workers = [*self.cards, *([] if self.host is None else [range(self.host, self.host + 1)])]
        for traffic in arrays:
            parts = [traffic.whole(chunks) for chunks in workers]
            returned = [part.returned for part in parts if part.returned is not None]
            if returned and not apart(np.vstack([p.held for p in parts]), np.vstack(returned)):
                message = (
                    f"The iterations do not write separate slices of '{traffic.allocation.name}', "
                    "so results from several cards, or from a card and the host, cannot be put "
                    "together. Use one card and no host_share, or make the first index the loop's."
                )
                raise refusal("cannot-divide", position, message)


def divide(counts: Counts, settings: OffloadSettings, cards: int, scenario: Scenario) -> Division:
    """Divides the kernel as the settings ask, or refuses. The machine offers `cards` cards."""
    if settings.cards > cards:
        name = scenario.machine.name
        message = (
            f"{name} has {cards} usable card{'s' * (cards != 1)}, not {settings.cards}. Use a "
            f"machine such as {{extends: knl-pcie, cards: {settings.cards}}}."
        )
        raise refusal("no-card", scenario.position("offload.cards"), message)
    if settings.chunks == 1 and settings.cards == 1 and not settings.host_share:
        return Division(None)
    if len(stages(counts.plan.kernel.body)) == 1:
        raise refusal("cannot-divide", *_why_indivisible(counts))
    if not counts.regions:
        return Division(None)
    trips = counts.regions[0].profile.trips
    for_cards = trips - round(trips * settings.host_share)
    chunks = min(max(settings.chunks, settings.cards), for_cards)
    edges = [*_even_edges(for_cards, chunks), *[trips] * (for_cards < trips)]
    notes = []
    if 0 < chunks < settings.chunks:
        message = f"The cards get only {for_cards} iterations, so there are only that many chunks."
        notes.append(
            Diagnostic("fewer-chunks", "note", scenario.position("offload.chunks"), message)
        )
    by_card = tuple(
        range(*ends) for ends in pairwise(_even_edges(chunks, min(settings.cards, chunks)))
    )
    return Division(np.array(edges), by_card, chunks if for_cards < trips else None, tuple(notes))


def _even_edges(total: int, parts: int) -> list[int]:
    size, longer = divmod(total, max(parts, 1))
    return [k * size + min(k, longer) for k in range(parts + 1)]


def _why_indivisible(counts: Counts) -> tuple[Position, str]:
    kernel = counts.plan.kernel
    outer = [x for x in walk.loops(kernel.body) if not counts.plan.outline.segment[x].loops]
    fix = (
        "You can also offload it whole, with chunks: 1, one card and no host_share, "
        "or write a host program."
    )
    if not any(map(is_parallel, walk.loops(kernel.body))):
        return kernel.position, f"The kernel has no parallel loop to cut up: use prange. {fix}"
    if len(outer) > 1:
        return outer[
            1
        ].position, f"Only a kernel of one loop nest can be cut up, and this is a second. {fix}"
    why = "runs only under a condition" if is_parallel(outer[0]) else "is not parallel"
    return outer[0].position, f"The outer loop {why}, so it cannot be cut up. {fix}"


def shared_array_notes(
    arrays: list[Traffic], settings: OffloadSettings, position: Position
) -> Iterator[Diagnostic]:
    """A note on the arrays that cannot be sliced, whose transfers therefore overlap nothing."""
    names = [f"'{t.allocation.name}'" for t in arrays if t.shared and len(t.held) > 1]
    if names and settings.chunks > 1 and not settings.resident:
        message = (
            f"The chunks cannot each have a slice of {', '.join(names)}, which a card therefore "
            "holds whole: sent before its first chunk, or returned after its last, with no overlap."
        )
        yield Diagnostic("shared-array", "note", position, message)
