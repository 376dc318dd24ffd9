"""What a program's earlier loops have left in the caches for its next one."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from math import log2

from simphi.machine.schema import Machine
from simphi.timing.cache.group import Group
from simphi.timing.cache.history import History
from simphi.timing.cache.reuse import RegionReuse
from simphi.trace.storage import Storage

_MOST_PIECES = 128
_STEPS = 8  # to which shares are rounded, and doublings of distances, so that runs come out alike


@dataclass(frozen=True)
class Piece:
    """Some lines of an allocation, between two offsets from its 4 KiB boundary."""

    allocation: Storage
    span: range
    lines: float
    threads: int = 1

    def share_in(self, other: "Piece") -> float:
        if self.allocation is not other.allocation:
            return 0
        common = min(self.span.stop, other.span.stop) - max(self.span.start, other.span.start)
        return max(common, 0) / len(self.span)

    def moved(self, allocation: Storage, distance: int) -> "Piece":
        span = range(self.span.start + distance, self.span.stop + distance)
        return replace(self, allocation=allocation, span=span)


def pieces(reuse: RegionReuse, iterations: int, threads: int) -> tuple[list[Piece], list[Piece]]:
    """What a run brings to the caches, and what its streaming stores take out of them."""

    def span(allocation: Storage, groups: list[Group]) -> range:
        ends: list[float] = []
        for group in (group for group in groups if group.allocation is allocation):
            travels = [s * (n - 1) for s, n in zip(group.strides, group.trips, strict=True)]
            low = group.offsets[0] + sum(min(travel, 0) for travel in travels)
            high = group.offsets[-1] + sum(max(travel, 0) for travel in travels) + group.size
            ends += [0, allocation.offset + allocation.size + 1] if group.reuse else [low, high]
        return range(int(min(ends)), int(max(ends)) + 1)

    cached = reuse.footprints(iterations).items()
    streamed = dict.fromkeys(group.allocation for group in reuse.streamed)
    return (
        [Piece(a, span(a, reuse.touched), lines, threads) for a, lines in cached],
        [Piece(a, span(a, reuse.streamed), 0) for a in streamed],
    )


class Recency:
    """The pieces that were used last, newest first."""

    def __init__(self, machine: Machine) -> None:
        last = [*machine.caches.values()][-1]
        self._room = 2 * last.size * machine.cores / last.shared_by / machine.line_size
        self._is_common = last.shared_by > machine.cores_per_tile  # all cores reach the last cache
        self._pieces: list[Piece] = []

    def invalidate(self, gone: Piece) -> None:
        self._pieces = [piece for piece in self._pieces if piece.share_in(gone) < 0.5]

    def use(self, used: Mapping[Storage, Piece]) -> History:
        """The keys are the allocations that the history is to speak of."""
        cold, distances = {}, {}
        for key, piece in used.items():
            cold[key], distances[key] = self._find(piece, used)
        kept = [
            old for old in self._pieces if all(old.share_in(new) < 0.9 for new in used.values())
        ]
        self._pieces, lines = [], 0.0
        for piece in [*used.values(), *kept][:_MOST_PIECES]:
            if lines < self._room or piece in used.values():
                self._pieces.append(piece)
                lines += piece.lines
        warm = [distances[key] for key in used if cold[key] < 1] or [0.0]
        near, far = min(warm), max(warm)
        moved = {key: 1.0 for key in used if distances[key] > (near + far) / 2}
        return History(near, far, moved, {key: share for key, share in cold.items() if share})

    def _find(self, piece: Piece, used: Mapping[Storage, Piece]) -> tuple[float, float]:
        """The share of it that no cache has, and the other lines that were used since the rest."""
        covered = best = distance = between = 0.0
        for old in self._pieces:
            others = old.lines * (1 - min(sum(old.share_in(new) for new in used.values()), 1))
            share = piece.share_in(old) * (self._is_common or old.threads == piece.threads)
            if share > best:
                best, distance = share, between + others
            covered, between = covered + share, between + others
        rounded = 2 ** (round(_STEPS * log2(distance)) / _STEPS) if distance >= 1 else 0.0
        return round(_STEPS * max(1 - covered, 0)) / _STEPS, rounded
