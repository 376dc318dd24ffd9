"""Finds when a thread made an access, although its work is timed only afterwards, all at once.

The work is noted in pieces as it runs: each run of a region, and the serial work between. An access
belongs to the start of the piece in which it was logged. The timer says how long all the runs of a
region took, and all the serial work, and the pieces share those times by their operations.
"""

from bisect import bisect_right
from collections.abc import Mapping
from itertools import accumulate

from simphi.ir.outline import AnyLoop
from simphi.offload.timeline import Moment
from simphi.timing.account import Totals
from simphi.timing.core.work import Owner


class Progress:
    """The work of one thread outside a team, since its time last caught up."""

    def __init__(self) -> None:
        self._pieces: list[tuple[AnyLoop | None, int]] = []  # a region or none, and operations
        self._log_lengths: list[int] = []  # at the end of each piece since the log was emptied
        self._moments: list[tuple[Moment, int]] = []  # each with the number of pieces before it

    def add(self, region: AnyLoop | None, operations: int, log_length: int) -> None:
        self._pieces.append((region, max(operations, 1)))
        self._log_lengths.append(log_length)

    def log_emptied(self) -> None:
        self._log_lengths.clear()

    def moment(self, now: float, place: int | None = None) -> Moment:
        """That of the log's record at this place, or else the one that the thread has come to."""
        lengths, moment = self._log_lengths, Moment(now)
        later = 0 if place is None else len(lengths) - bisect_right(lengths, place)
        if before := len(self._pieces) - later:
            self._moments.append((moment, before))
        return moment

    def timed(self, laps: Mapping[Owner, float], end: float) -> None:
        """Moves the moments on, now that the work has ended and each owner's time is known."""
        if self._moments:
            operations: Totals[AnyLoop | None] = Totals()
            for region, own in self._pieces:
                operations[region] += own
            times = {region: laps.get(region, 0) if region else 0 for region in operations}
            times[None] = sum(laps.values()) - sum(times.values())
            shares = (times[region] * own / operations[region] for region, own in self._pieces)
            starts = list(accumulate(shares, initial=end - sum(laps.values())))
            for moment, before in self._moments:
                moment.seconds = starts[before]
        self._pieces, self._log_lengths, self._moments = [], [], []
