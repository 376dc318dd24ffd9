"""The models of a workload's functions and regions, which no team changes.

They outlive a timer, so that the points of a sweep work each of them out only once.
"""

from collections.abc import Hashable

from simphi.cost.plan import Plan
from simphi.timing.region import RegionModel
from simphi.timing.segment_costs import SegmentCosts
from simphi.timing.stages import Pause, Tallied
from simphi.trace.counts import RegionCounts


class Models:
    """Makes each on first use."""

    def __init__(self, teams_kept: int = 2, shows_first_touch: bool = False) -> None:
        """Each region remembers what follows from the size of a team for so many teams.

        Only a whole program's trace `shows_first_touch`: who writes each array first.
        """
        self._teams_kept, self.shows_first_touch = teams_kept, shows_first_touch
        self._costs: dict[Plan, SegmentCosts] = {}
        self._regions: dict[RegionCounts, RegionModel] = {}
        # Of serial work that touches no memory:
        self.pauses: dict[Hashable, tuple[list[Pause], list[Tallied]]] = {}

    def costs(self, plan: Plan) -> SegmentCosts:
        if plan not in self._costs:
            self._costs[plan] = SegmentCosts(plan)
        return self._costs[plan]

    def region(self, plan: Plan, counts: RegionCounts) -> RegionModel:
        if counts not in self._regions:
            self._regions[counts] = RegionModel(self.costs(plan), counts, self._teams_kept)
        return self._regions[counts]
