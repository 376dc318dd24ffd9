"""Models the memory modes: which memories serve the lines that miss the caches, at what cost.

In a plain mode one memory serves them all. In the cache and hybrid modes, MCDRAM or a part of it is
a cache for DDR. The share of lines that miss it grows in a straight line with the amount of data,
from the machine's `memory_cache.miss_onset` on.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from simphi.diagnostics import Position, refusal
from simphi.machine.schema import ClusterMode, Machine, Memory
from simphi.units import format_bytes

_FAST, _LARGE = "MCDRAM", "DDR"  # where a machine has both, one can be a cache for the other
_AS_CACHE = "cache", "hybrid"  # the modes in which it is


@dataclass(frozen=True)
class MemorySystem:
    """A mode's memories as one resource, for a given amount of data."""

    mode: str
    machine: Machine
    capacity: float
    near: str  # the memory that every line passes through
    cached: float = 0  # the share of the lines for which that is a cache of the large memory
    missed: float = 0  # the share that miss it
    cluster: ClusterMode = field(default_factory=ClusterMode)

    def room_in(self, wanted: str) -> float:
        """The bytes of a memory that a program can ask for by name."""
        memory = self.machine.memories.get(wanted.upper())
        if memory is None or len(self.machine.memories) == 1:
            return 0
        return memory.size * (1 - _cache_share(self.machine, self.mode) * (wanted.upper() == _FAST))

    def holding(self, wanted: str | None) -> "MemorySystem":
        """What serves an array that asks for a memory. DDR stays behind a cache that it has."""
        if not (wanted and self.room_in(wanted)):
            return self
        if wanted.upper() == _LARGE and self.mode in _AS_CACHE:
            return replace(self, cached=1)
        return replace(self, near=wanted.upper(), cached=0, missed=0)

    @property
    def latency(self) -> float:
        memories = self.machine.memories
        far = self.missed * memories[_LARGE].latency if self.missed else 0
        return memories[self.near].latency + far

    @property
    def queueing(self) -> float:
        return self.machine.memories[self.near].queueing

    @property
    def most_dma(self) -> float:
        return self.machine.memories[self.near].most_dma

    @cached_property
    def name(self) -> str:
        """The memory that is the busier."""
        lines = self.lines(1, 0, 0)
        return max(lines, key=lambda name: _busy(self.machine.memories[name], *lines[name]))

    def lines(self, read: Any, written: Any, streamed: Any) -> dict[str, tuple[Any, Any]]:
        """The lines read from and written to each memory. A cache reads a tag for each store."""
        found = {self.near: (read + self.cached * streamed, written + streamed)}
        if self.missed:
            found[_LARGE] = self.missed * read, self.missed * (written + streamed)
        return found

    def busy(self, read: Any, written: Any, streamed: Any) -> Any:
        """The seconds for which so many lines occupy the memory."""
        parts = self.lines(read, written, streamed).items()
        speeds = {_FAST: self.cluster.mcdram_bandwidth}
        seconds = sum(
            _busy(self.machine.memories[name], *lines) / speeds.get(name, 1)
            for name, lines in parts
        )
        return seconds * self.machine.line_size


def _cache_share(machine: Machine, mode: str) -> float:
    """The share of the fast memory that is a cache in this mode."""
    return {"cache": 1.0, "hybrid": machine.memory_cache.hybrid_share}.get(mode, 0)


def _busy(memory: Memory, read: Any, written: Any) -> Any:
    combine = np.maximum if memory.duplex else np.add
    return combine(read / memory.read_bandwidth, written / memory.write_bandwidth)


def modes(machine: Machine) -> list[str]:
    """The names of the machine's memory modes. Its plain memories come first, by their speed."""
    memories = machine.memories
    plain = sorted(memories, key=lambda name: -memories[name].read_bandwidth)
    mixed = _AS_CACHE if _FAST in memories and _LARGE in memories else ()
    return [*(name.lower() for name in plain), *mixed]


def capacity(machine: Machine, mode: str | None, position: Position) -> float:
    """The most data that a mode holds or, if none is chosen, that any does."""
    available = modes(machine)
    if mode is not None and mode not in available:
        message = f"{machine.name} has no '{mode}' mode. Choose from: {', '.join(available)}."
        raise refusal("no-such-memory", position, message)
    return max(_system(machine, name, 0).capacity for name in ([mode] if mode else available))


def cluster_mode(machine: Machine, name: str | None, position: Position) -> ClusterMode:
    known = machine.cluster_modes
    for key, mode in known.items():
        if name is None or _spelling(name) == _spelling(key):
            return mode
    if name is None:
        return ClusterMode()
    fix = f"Choose from: {', '.join(known)}." if known else "Remove `cluster_mode`."
    raise refusal("no-such-cluster-mode", position, f"{machine.name} has no '{name}' mode. {fix}")


def _spelling(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower()))


def memory_system(
    machine: Machine, mode: str | None, size: int, position: Position
) -> MemorySystem:
    """The mode that was asked for, or else the fastest memory that holds `size` bytes."""
    fitting = _fitting(machine, size)
    if fitting and mode in (None, *fitting):
        return _system(machine, mode or fitting[0], size)
    most = capacity(machine, mode, position)
    fix = f"Choose from: {', '.join(fitting)}." if fitting else "Make the problem smaller."
    message = (
        f"{format_bytes(size)} of data do not fit in the {format_bytes(most)} of "
        f"{mode or 'memory'} on {machine.name}. {fix}"
    )
    raise refusal("out-of-memory", position, message)


@lru_cache(64)
def _fitting(machine: Machine, size: int) -> list[str]:
    return [name for name in modes(machine) if size <= _system(machine, name, size).capacity]


@lru_cache(64)
def _system(machine: Machine, mode: str, size: int) -> MemorySystem:
    if mode not in _AS_CACHE:
        return MemorySystem(mode, machine, machine.memories[mode.upper()].size, mode.upper())
    cache = machine.memories[_FAST].size * _cache_share(machine, mode)
    flat = machine.memories[_FAST].size - cache
    behind = max(size - flat, 0)  # the flat part is filled first
    cached = behind / size if size else _cache_share(machine, mode) == 1
    missed = cached * min(max(behind / cache - machine.memory_cache.miss_onset, 0), 1)
    return MemorySystem(mode, machine, machine.memories[_LARGE].size + flat, _FAST, cached, missed)
