"""Records when each thread of a run went on after each of its waits.

The reference run, which has SIMD off, times nothing. It wakes each thread when the real run woke
it, so its timers read the same and its threads take turns in the same order.
"""

Wait = tuple[int, int]  # a thread's serial number, and how often it has waited


class Wakings:
    """It holds the time at which each wait ended, and the thread's lead over its team then."""

    def __init__(self) -> None:
        self._times: dict[Wait, tuple[float, float]] = {}
        self._surpluses: dict[Wait, float] = {}
        self.is_open = True  # later ones are still needed

    def add(self, wait: Wait, time: float, lead: float) -> None:
        if self.is_open:
            self._times[wait] = time, lead

    def surplus(self, wait: Wait, seconds: float) -> float:
        """The CPU time beyond the wall time after a wait, as the real run had it."""
        return (
            self._surpluses.setdefault(wait, seconds)
            if self.is_open
            else self._surpluses.get(wait, seconds)
        )

    def of(self, wait: Wait) -> tuple[float, float]:
        return self._times.get(wait, (0.0, 0.0))
