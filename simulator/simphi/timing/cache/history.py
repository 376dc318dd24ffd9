"""What the other runs of a call's regions leave in the caches for each run."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import NamedTuple

from simphi.ir.outline import AnyLoop
from simphi.timing.cache.group import Group
from simphi.timing.cache.reuse import RegionReuse
from simphi.trace.counts import Array, RegionCounts
from simphi.trace.storage import Storage


@dataclass(frozen=True, eq=False)
class MissRates:
    """What the exact model found: for each site, [misses or write-backs, level, thread] a use."""

    by_site: dict[int, Array]


class Home(NamedTuple):
    """Where an allocation's pages lie."""

    memory: str | None  # as the program asked
    on_one_node: bool = False  # one thread has touched them first


@dataclass(frozen=True)
class History:
    """Shares are of the lines that a run touches in an allocation; 0 where it is not listed."""

    between: float  # other lines that the call touches between two runs of this loop
    beyond: float  # other lines that the whole call touches
    moved: Mapping[Storage, float]  # the share that the loop's previous run did not touch
    cold: Mapping[Storage, float]  # the share that no cache has
    rewritten: frozenset[Storage] = frozenset()  # since the loop's previous run
    homes: Mapping[Storage, Home] = field(default_factory=dict)  # if not simply as asked for
    contested: Mapping[Storage, int] = field(default_factory=dict)  # cores that store to a line
    exact: MissRates | None = None  # what a simulation found, in place of all that

    def distinct(self, groups: Iterable[Group]) -> Iterator[tuple[Group, int]]:
        """One for all the equivalents that have the same past, and their number."""
        alike: dict[object, list[Group]] = defaultdict(list)
        for group in groups:
            a = group.allocation
            past = self.moved.get(a), self.cold.get(a), a in self.rewritten, self.homes.get(a)
            alike[group if self.exact else group.equivalent, past].append(group)
        return ((equivalents[0], len(equivalents)) for equivalents in alike.values())


@dataclass(frozen=True)
class Runs:
    """Like runs of a region, or of a part of its iterations."""

    counts: RegionCounts
    reuse: RegionReuse
    lines: Mapping[Storage, float]  # of one run


@dataclass(frozen=True)
class _Path:
    """How the runs of one loop pass through one allocation."""

    start: int
    moved: float
    lines: float  # of all the runs


def histories(call: Sequence[Runs], cold: bool, line: int) -> Iterator[list[tuple[int, History]]]:
    """For each item of the call: how many of its runs have which history."""
    paths = _paths(call)
    whole = _whole(paths, line)
    counts: Counter[AnyLoop] = Counter()
    for runs in call:
        counts[runs.counts.loop] += runs.counts.repeats
    untouched = dict(whole) if cold else {}
    flushed = {group.allocation: 1.0 for runs in call for group in runs.reuse.streamed}
    rewritten = frozenset(group.allocation for runs in call for group in runs.reuse.dirty)
    begun = set()
    for runs in call:
        loop, repeats = runs.counts.loop, runs.counts.repeats
        beyond = max(sum(whole.values()) - sum(runs.lines.values()), 0)
        between = sum(
            path.lines * min(counts[other] / counts[loop], 1)
            for (other, _), path in paths.items()
            if other is not loop
        )
        moved = {a: paths[loop, a].moved for a in runs.lines}
        new = {}
        for a, lines in runs.lines.items():
            first = moved[a] if (loop, a) in begun else 1
            new[a] = min(untouched.get(a, 0), lines * (first + moved[a] * (repeats - 1)))
            untouched[a] = untouched.get(a, 0) - new[a]
            begun.add((loop, a))
        cold_runs = max((repeats if moved[a] else 1 for a in new if new[a]), default=0)
        shares = {a: n / runs.lines[a] / cold_runs for a, n in new.items() if n}
        yield [
            (count, History(min(between, beyond), beyond, moved, fresh | flushed, rewritten))
            for count, fresh in ((cold_runs, shares), (repeats - cold_runs, {}))
            if count
        ]


def _paths(call: Sequence[Runs]) -> dict[tuple[AnyLoop, Storage], _Path]:
    visits: dict[tuple[AnyLoop, Storage], list[tuple[Runs, Group]]] = defaultdict(list)
    for runs in call:
        for allocation in runs.lines:
            groups = (group for group in runs.reuse.touched if group.allocation is allocation)
            visits[runs.counts.loop, allocation].append((runs, max(groups, key=_all_lines)))
    return {key: _path(visited) for key, visited in visits.items()}


def _all_lines(group: Group) -> float:
    return group.lines(0, group.trips[0])


def _path(visits: list[tuple[Runs, Group]]) -> _Path:
    """The first two places give the step. Counting keeps only a sample of the later ones."""
    starts = list(dict.fromkeys(group.offsets[0] for _, group in visits))
    lines = [runs.lines[group.allocation] for runs, group in visits]
    if len(starts) == 1:
        return _Path(starts[0], 0, max(lines))
    step = starts[1] - starts[0]
    moved = visits[0][1].new_share(step)
    repeats = sum(runs.counts.repeats for runs, _ in visits)
    steps = min(max((max(starts) - min(starts)) / abs(step), len(starts) - 1), repeats - 1)
    return _Path(min(starts), moved, max(lines) + steps * moved * fmean(lines))


def _whole(paths: Mapping[tuple[AnyLoop, Storage], _Path], line: int) -> dict[Storage, float]:
    """The lines of each allocation that the call touches. Loops that start alike share theirs."""
    places: dict[Storage, dict[int, float]] = defaultdict(dict)
    for (_, allocation), path in paths.items():
        places[allocation][path.start] = max(places[allocation].get(path.start, 0), path.lines)
    return {a: min(sum(found.values()), a.size / line + 1) for a, found in places.items()}
