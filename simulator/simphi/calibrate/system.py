"""Reads what the operating system tells of this computer: its cores, caches and memory."""

import os
import platform
import re
from collections import defaultdict
from dataclasses import dataclass
from math import ceil, gcd
from pathlib import Path

import psutil

_CPUS = "sys/devices/system/cpu"
_TYPICAL = {1: (32 * 2**10, 8), 2: (2**20, 16)}  # sizes and ways, where a level is hidden


@dataclass(frozen=True)
class CacheFacts:
    """One level of cache. Unless it `is_known`, some of its figures are only typical ones."""

    size: int
    ways: int
    shared_by: int  # cores
    is_known: bool


@dataclass(frozen=True)
class System:
    """The part of this computer that the process may use."""

    model: str
    cores: list[list[int]]  # the processors of each core that this process may use
    sockets: int
    is_topology_known: bool
    line_size: int | None
    caches: dict[str, CacheFacts]
    memory: int

    @property
    def processors(self) -> list[int]:
        """The first of every core, then the second, as `scatter` orders them."""
        return [number for row in zip(*self.cores, strict=True) for number in row]


def this_system(root: Path = Path("/"), allowed: list[int] | None = None) -> System:
    """Reads /sys and /proc under `root`, heeding a container's limits on processors and memory."""

    def told(*path: str) -> str:
        try:
            return root.joinpath(*path).read_text(encoding="utf-8").strip()
        except OSError:
            return ""

    by_core: dict[tuple[str, str], list[int]] = defaultdict(list)
    for number in allowed or _allowed():
        package, siblings = (
            told(_CPUS, f"cpu{number}/topology", name)
            for name in ("physical_package_id", "thread_siblings_list")
        )
        by_core[package, siblings or str(number)].append(number)
    quota = re.fullmatch(r"(\d+) (\d+)", told("sys/fs/cgroup/cpu.max"))
    most = ceil(int(quota[1]) / int(quota[2])) if quota else sum(map(len, by_core.values()))
    kept = sorted(by_core)[:most]
    per_core = min(*(len(by_core[key]) for key in kept), most // len(kept))
    cores = [by_core[key][:per_core] for key in kept]
    sockets = gcd(len({package for package, _ in kept}), len(cores))

    caches = {level: CacheFacts(*usual, 1, False) for level, usual in _TYPICAL.items()}
    first, line_size = f"{_CPUS}/cpu{cores[0][0]}/cache", None
    for index in (f"index{k}" for k in range(8)):
        level, size = (
            told(first, index, "level"),
            re.fullmatch(r"(\d+)([KM])", told(first, index, "size")),
        )
        if level in ("1", "2", "3") and size and told(first, index, "type") != "Instruction":
            sharing = _listed(told(first, index, "shared_cpu_list"))
            shared_by = gcd(sum(core[0] in sharing for core in cores) or 1, len(cores) // sockets)
            ways = int(told(first, index, "ways_of_associativity") or 0)
            amount = int(size[1]) << (10 if size[2] == "K" else 20)
            caches[int(level)] = CacheFacts(amount, ways or 8, shared_by, bool(ways))
            line_size = line_size or int(told(first, index, "coherency_line_size") or 0) or None
    name = re.search(r"model name\s*: (.*)", told("proc/cpuinfo"))
    memory = psutil.virtual_memory().total
    limit = told("sys/fs/cgroup/memory.max")
    return System(
        model=name[1] if name else platform.machine(),
        cores=cores,
        sockets=sockets,
        is_topology_known=bool(kept[0][0]),
        line_size=line_size,
        caches={f"L{level}": caches[level] for level in sorted(caches)},
        memory=min(memory, int(limit)) if limit.isdigit() else memory,
    )


def _allowed() -> list[int]:
    if hasattr(os, "sched_getaffinity"):
        return sorted(os.sched_getaffinity(0))
    return list(range(os.cpu_count() or 1))


def _listed(text: str) -> set[int]:
    """The numbers of a list such as 0-3,8."""
    spans = re.findall(r"(\d+)(?:-(\d+))?", text)
    return {n for low, high in spans for n in range(int(low), int(high or low) + 1)}


def pin(processor: int) -> None:
    """Keeps the calling thread on one processor, where the system can."""
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {processor})
