"""Decides when a sweep may replay the tape of a program's run, and not run it again.

The memory mode, the affinity, the link and the clock change only how long things take. A program
can still tell, if it reads a clock, polls, asks for a kind of memory or runs out of it. The tape
notes the first three as they happen, and the rest is checked here.
"""

from simphi.offload.runtime import Runtime
from simphi.offload.tape import Tape
from simphi.offload.teams import Teams
from simphi.scenario.scenario import Scenario

_SETTINGS_OF_TIME = {"memory", "affinity", "cluster_mode", "machine", "sweep"}
_FIGURES_OF_TIME = {"clock", "link", "provenance", "name"}


def what_it_can_notice(scenario: Scenario, teams: Teams) -> object:
    """Equal for two scenarios in which a program does the same. None: never play a tape."""
    if teams.exact_caches:
        return None
    settings = [(key, x) for key, x in scenario.settings if key not in _SETTINGS_OF_TIME]
    figures = [(key, x) for key, x in scenario.machine if key not in _FIGURES_OF_TIME]
    return scenario.workload, repr(settings), repr(figures)


def can_replay(taped: Runtime, fresh: Runtime) -> bool:
    """Whether the taped run is the one that the fresh runtime would have seen."""
    assert isinstance(taped.env, Tape)
    if taped.env.is_noticed or taped.journal.hazards:
        return False
    buffers = [0, *(card.table.most_used for card in taped.cards)]
    return all(
        len(then.teams.placement().cores) == len(now.teams.placement().cores)
        and then.most_data + used <= min(then.capacity, now.capacity)
        for then, now, used in zip(taped.processors, fresh.processors, buffers, strict=True)
    )
