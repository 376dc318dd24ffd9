"""What a processor's timer remembers from one trace to the next."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import replace

from simphi.cost.plan import Plan
from simphi.diagnostics import Diagnostic
from simphi.ir.outline import AnyLoop
from simphi.machine.schedule import Schedule
from simphi.machine.schema import Machine
from simphi.timing.cache.first_touches import FirstTouches
from simphi.timing.cache.misses import History
from simphi.timing.cache.residency import Levels, Past, Pasts, Piece, Residency, mixed
from simphi.timing.cache.reuse import RegionReuse
from simphi.timing.cache.writers import Writers
from simphi.timing.core.work import Work
from simphi.timing.models import Models
from simphi.timing.region import RegionModel
from simphi.timing.shares import Shares
from simphi.timing.team import Team
from simphi.trace.counts import Array, RegionCounts

# The team of so many threads, or the default one. The same arguments give the same object.
TeamFor = Callable[[int | None], Team]


class TimerState:
    """The contents of the caches, the work that has been modelled, and what users should know."""

    def __init__(self, machine: Machine, models: Models) -> None:
        self.machine, self.models = machine, models
        self.residency, self.writers = Residency(machine), Writers(models.shows_first_touch)
        self.first_touches = FirstTouches()
        self.diagnostics: dict[Hashable, Diagnostic] = {}
        self.contended: dict[Diagnostic, float] = defaultdict(float)  # seconds of waiting
        # Of each region, on one core and on several
        self.first_runs: dict[tuple[AnyLoop, bool], tuple[RegionModel, Team]] = {}
        self.placed: dict[Hashable, RegionReuse] = {}  # with the stores that stream
        self.last_pieces: dict[tuple[AnyLoop, int], Piece] = {}  # of one thread's runs, by site
        self._tables: dict[Plan, Array] = {}
        self._sampled: set[object] = set()
        self._works: dict[Hashable, tuple[Work, Array]] = {}
        self._variants: dict[Hashable, tuple[Team, Team]] = {}

    def note_run(self, model: RegionModel, team: Team) -> None:
        self.first_runs.setdefault((model.counts.loop, len(team.cores) > 1), (model, team))

    def region(self, plan: Plan, counts: RegionCounts) -> RegionModel:
        """The first model of a loop also gives the cost of its addresses to its short runs."""
        model = self.models.region(plan, counts)
        if counts.loop not in self._sampled:
            self._sampled.add(counts.loop)
            self.table(plan)[model.segments] = model.table
        return model

    def table(self, plan: Plan) -> Array:
        """The function's instructions, as `SegmentCosts.table`, for its serial work."""
        if plan not in self._tables:
            self._tables[plan] = self.models.costs(plan).table.copy()
        return self._tables[plan]

    def scheduled(self, team: Team, schedule: Schedule | None) -> Team:
        if schedule in (None, team.schedule):
            return team
        return self._variant(team, schedule, lambda: replace(team, schedule=schedule))

    def members(self, team: Team, numbers: tuple[int, ...]) -> Team:
        if numbers == tuple(range(len(team.cores))):
            return team
        return self._variant(team, numbers, lambda: team.members(numbers))

    def _variant(self, team: Team, change: Hashable, make: Callable[[], Team]) -> Team:
        if (key := (id(team), change)) not in self._variants:
            self._variants[key] = team, make()  # the first is kept, so that its id stays its own
        return self._variants[key][1]

    def work(
        self,
        model: RegionModel,
        team: Team,
        reuse: RegionReuse,
        history: History,
        shares: Shares | range,
    ) -> tuple[Work, Array]:
        """A region's work, and the tallies that it is for.

        For a range, the team's schedule gives the shares.
        """
        own = shares.tallies.tobytes() if isinstance(shares, Shares) else alike(model, shares)
        if (key := (reuse, id(team), history.key, own)) not in self._works:
            if isinstance(shares, range):
                shares = model.shares(team, shares, reuse, history)
            self._works[key] = model.work(team, shares, reuse, history), shares.tallies.sum(axis=0)
        return self._works[key]


def alike(model: RegionModel, part: range) -> Hashable:
    """Equal for parts of a region's iterations that take the same time."""
    if len(model.counts.profile.edges) > 2:
        return part
    return len(part), part.start % model.plan.machine.line_size


def after(pasts: Pasts, load: Levels) -> Pasts:
    """The same, had so many more lines come to each cache meanwhile."""
    return mixed(
        past._replace(others=tuple(a + max(b, 0) for a, b in zip(past.others, load, strict=True)))
        for past in pasts
    )


def weighted(parts: Iterable[tuple[float, Pasts]]) -> Pasts:
    """The pasts of several uses, each with its weight, as those of one."""
    return mixed(past._replace(share=weight * past.share) for weight, own in parts for past in own)


def resolved(
    inside: Mapping[int, Pasts], before: Mapping[int, Pasts], levels: int
) -> dict[int, Pasts]:
    """What a stretch of work finds, from what it has left itself and what was there `before`."""

    def of(site: int, past: Past) -> Pasts:
        return before[site] if past.held_from == levels else (past._replace(share=1),)

    return {
        site: weighted((past.share, of(site, past)) for past in inside[site])
        if site in inside
        else pasts
        for site, pasts in before.items()
    }
