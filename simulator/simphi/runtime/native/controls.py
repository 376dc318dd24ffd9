"""OpenMP's control variables, which each task has for itself, and its place among nested teams."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from simphi.machine.placement import MAX_THREADS
from simphi.machine.schedule import Schedule

ANY_DEPTH = 2**31 - 1


def is_on(variables: Mapping[str, str], name: str) -> bool:
    return variables.get(name, "").strip().lower() in ("true", "1", "yes", "on")


@dataclass(frozen=True)
class Controls:
    threads: int | None = None  # None: the scenario's
    schedule: Schedule | None = None
    device: int | None = None
    is_dynamic: bool = False  # a team has all its threads either way
    nests: bool = False
    most_active_levels: int = ANY_DEPTH
    thread_limit: int = MAX_THREADS
    teams: int = 1  # of its league
    team: int = 0
    inner_threads: tuple[int, ...] = ()  # of the next levels, from a list in OMP_NUM_THREADS
    levels: tuple[tuple[int, int], ...] = ()  # its number in each team that it is in, and the size

    @classmethod
    def of(cls, variables: Mapping[str, str]) -> "Controls":
        """The control variables with which a program starts in this environment."""

        def number(name: str, default: int) -> int:
            return int(text) if (text := variables.get(name, "").strip()).isdecimal() else default

        counts = variables.get("OMP_NUM_THREADS", "").split(",")[1:]
        return cls(
            inner_threads=tuple(int(count) for count in counts if count.strip().isdecimal()),
            is_dynamic=is_on(variables, "OMP_DYNAMIC"),
            nests=is_on(variables, "OMP_NESTED"),
            most_active_levels=number("OMP_MAX_ACTIVE_LEVELS", ANY_DEPTH),
            thread_limit=number("OMP_THREAD_LIMIT", MAX_THREADS) or 1,
        )

    def inside(self, alone: int, number: int, size: int) -> "Controls":
        """The controls of a member of a new team, which is inside `alone` teams of one."""
        levels = *self.levels, *((0, 1),) * alone, (number, size)
        threads = next(iter(self.inner_threads), self.threads)
        return replace(self, levels=levels, threads=threads, inner_threads=self.inner_threads[1:])

    @property
    def may_fork(self) -> bool:
        active = sum(size > 1 for _, size in self.levels)
        return not self.levels or (active < self.most_active_levels and (self.nests or not active))
