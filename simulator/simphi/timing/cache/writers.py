"""Records who wrote each allocation first, and which have changed since a loop last began.

The first writer decides the NUMA node of the pages. A later write takes a line out of every other
core's cache.
"""

from collections.abc import Hashable, Iterable, Mapping

from simphi.timing.cache.supply import Home
from simphi.trace.storage import Storage


class Writers:
    """Allocations are known by their addresses, so that none is kept alive."""

    def __init__(self, shows_first_touch: bool) -> None:
        """Unless the trace shows it, all data were first written in parallel before it began."""
        self._runs = 0
        self._last_run: dict[Hashable, int] = {}  # of each loop
        self._last_write: dict[int, int] = {}
        self._on_one_node: dict[int, bool] = {}
        self._may_be_serial = shows_first_touch

    def enter(
        self, loop: Hashable, used: Mapping[int, Storage], written: Iterable[int], threads: int
    ) -> tuple[frozenset[int], dict[int, Home]]:
        """Notes a run, and returns the sites written since the loop's last, and all their homes."""
        since = self._last_run.get(loop, 0)
        rewritten = frozenset(
            site
            for site, storage in used.items()
            if self._last_write.get(storage.address, -1) >= since
        )
        self._runs = self._last_run[loop] = self._runs + 1
        for address in (used[site].address for site in written):
            self._last_write[address] = self._runs
            self._on_one_node.setdefault(address, self._may_be_serial and threads == 1)
        homes = {
            site: Home(storage.memory, self._on_one_node.get(storage.address, False))
            for site, storage in used.items()
        }
        return rewritten, homes
