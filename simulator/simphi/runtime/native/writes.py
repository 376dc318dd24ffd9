"""Who has written a program's allocations first, and which have changed since a loop last ran."""

from dataclasses import replace
from weakref import WeakKeyDictionary

from simphi.execute.program.thread import Run
from simphi.timing.cache.history import History, Home
from simphi.timing.cache.reuse import RegionReuse
from simphi.trace.storage import Storage


class Writes:
    def __init__(self) -> None:
        self._runs = 0
        self._last_run: dict[object, int] = {}  # of each nest
        self._last_write: WeakKeyDictionary[Storage, int] = WeakKeyDictionary()
        self._on_one_node: WeakKeyDictionary[Storage, bool] = WeakKeyDictionary()

    def enter(self, run: Run, reuse: RegionReuse, threads: int, history: History) -> History:
        """The history, with what earlier runs and this one have written."""
        used = (group.allocation for group in reuse.touched + reuse.streamed)
        actual = {allocation: run.moved.get(allocation, (allocation,))[0] for allocation in used}
        since = self._last_run.get(run.nest, 0)
        rewritten = {a for a, own in actual.items() if self._last_write.get(own, -1) >= since}
        self._runs = self._last_run[run.nest] = self._runs + 1
        for group in reuse.dirty + reuse.streamed:
            self._last_write[actual[group.allocation]] = self._runs
            self._on_one_node.setdefault(actual[group.allocation], threads == 1)
        homes = {
            a: Home(own.memory, self._on_one_node.get(own, False)) for a, own in actual.items()
        }
        return replace(history, rewritten=frozenset(rewritten), homes=homes)
