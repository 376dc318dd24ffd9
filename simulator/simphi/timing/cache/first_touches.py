"""Charges a program for the pages that it touches first, which the system must supply and clear.

It keeps the ranges of addresses that have their pages. A block that takes the place of a freed one
has the same addresses, and so pays nothing. The faults of a team are spread over its cores.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable

from simphi.timing.cache.residency import Piece
from simphi.timing.core.work import Owner
from simphi.timing.team import LARGE_PAGE, SMALL_PAGE, Team
from simphi.trace.storage import Storage


class FirstTouches:
    """`seconds` has what is due, until the timer takes it."""

    def __init__(self) -> None:
        self._edges: list[int] = []  # starts and stops, in turn
        self._brief_edges: list[int] = []  # likewise, of blocks that no call finds still there
        self.seconds: dict[Owner, float] = {}

    def take(self) -> dict[Owner, float]:
        """The seconds that are due at the end of a trace, by their owner.

        It starts counting anew.
        """
        due, self.seconds, self._brief_edges = self.seconds, {}, []
        return due

    def enter(self, owner: Owner, storage: Storage, pieces: Iterable[Piece], team: Team) -> None:
        """Only a block that can hold a large page gets any."""
        costs, line = team.machine.page_faults, team.machine.line_size
        is_large = team.page_size == LARGE_PAGE and storage.size >= LARGE_PAGE
        page, cost = (
            (LARGE_PAGE, costs.large_pages) if is_large else (SMALL_PAGE, costs.small_pages)
        )
        for piece in pieces if storage.is_demand_paged else ():
            start = max(piece.start // page * page, min(storage.address, piece.start))
            edges = self._brief_edges if storage.mappings else self._edges
            new = _added(edges, start // SMALL_PAGE, -(-piece.stop // SMALL_PAGE)) * SMALL_PAGE
            if size := min(new, piece.size / line * page):
                seconds = size * cost * (storage.mappings or 1) / team.caches[0]
                self.seconds[owner] = self.seconds.get(owner, 0) + seconds


def _added(edges: list[int], start: int, stop: int) -> int:
    """Enters a range, and returns how much of it is new."""
    low, high = bisect_left(edges, start), bisect_right(edges, stop)
    inside = [start] * (low % 2) + edges[low:high] + [stop] * (high % 2)
    edges[low:high] = [start] * (not low % 2) + [stop] * (not high % 2)
    return stop - start - (sum(inside[1::2]) - sum(inside[::2]))
