"""Puts a team's instructions and its cache lines together, as the `Work` that a device runs.

Regions and serial work both end here, so both pay alike for a miss, a stall or a shared core.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from simphi.timing.cache.lines import LineTraffic
from simphi.timing.core.stalls import in_flight
from simphi.timing.core.work import Effect, Owner, Work
from simphi.timing.team import Team
from simphi.trace.counts import Array

_UNEVEN = 1.2  # times its share of the traffic, from which one NUMA node counts as the limit


class Cycles(NamedTuple):
    """What instructions cost if their data are in L1, as [thread, owner]."""

    execution: Array
    limit: Any  # what bounds that, in CORE_LIMITS
    idle: Array  # between the instructions of a thread that cannot issue in every cycle
    guesses: Array  # after branches that went the other way
    chains: Array  # from one iteration to the next
    results: Array  # stalls, waiting for those of earlier instructions


def assembled(
    team: Team,
    owners: tuple[Owner, ...],
    cycles: Cycles,
    lines: LineTraffic,
    on_core: Array,
    contested: Callable[[Array], Array] = np.zeros_like,
    dispatch: Array | None = None,
    is_cold: bool = False,
) -> Work:
    """`contested` gives the cycles of loops with false sharing, from those that they take alone."""
    machine, (execution, limit, idle, guesses, chains, results) = team.machine, cycles
    overlap = in_flight(machine.core, on_core, lines.late, execution)
    chain, waits = chains + lines.chased + guesses, lines.waits / overlap
    slowed = contested(np.maximum(chain, execution + idle + results))
    memory, busy = lines.busiest_memory(on_core)
    dispatch = np.zeros(len(execution)) if dispatch is None else dispatch
    is_uneven = any(supply.unevenness(busy) > _UNEVEN for supply in lines.supplies.values())
    most_in_flight = overlap.max(axis=1)
    return Work(
        team=team,
        memory=memory,
        cores=team.core_of[: len(execution)],
        owners=owners,
        execution=execution,
        limit=limit,
        idle=idle,
        transfers=lines.transfers,
        stalls=waits + results + guesses,
        chain=np.maximum(chain, slowed),
        fills=lines.fills,
        stream=lines.stream,
        queued=lines.queued,
        awaited=lines.awaited.sum(axis=1),
        demand=(lines.awaited / overlap).sum(axis=1),
        borrowed=lines.borrowed,
        busy=busy,
        dispatch=dispatch,
        least=float(dispatch.sum()),
        traffic=lines.traffic(),
        is_cold=is_cold,
        effects={
            Effect.BRANCHES: guesses.sum(axis=1),
            Effect.FALSE_SHARING: slowed.sum(axis=1),
            Effect.HANDOVERS: lines.handovers / most_in_flight,
            Effect.PAGES: lines.page_walks / most_in_flight,
            Effect.LATE_LINES: waits.sum(axis=1),
            Effect.NODES: busy * (machine.clock * is_uneven),
            Effect.CACHE_MODE: busy * (machine.clock * (0 < memory.missed < 1)),
        },
    )
