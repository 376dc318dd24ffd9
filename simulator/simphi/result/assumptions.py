"""Names the assumed figures and the untested mechanisms that a run's time rests on.

Each cause or effect that takes a tenth of the time or more is looked up in the tables below, which
give the keys of the machine that it depends on. A key is named if its provenance is `assumed`.
"""

from collections.abc import Iterator

from simphi.cost.instructions import Instructions
from simphi.cost.plan import Plan
from simphi.ir import walk
from simphi.ir.nodes import Scope
from simphi.machine.schema import Machine
from simphi.result.record import Assumption, TimeSplit
from simphi.timing.account import Account, Totals
from simphi.timing.core.work import Effect
from simphi.trace.counts import Array, Tally

_NOTABLE = 0.1  # of the time
_ON_CORE = ("vpu", "issue", "latency", "L1")
_HANDING_OVER = {"atomic", "critical", "dynamic", "guided"}
_FIGURES_OF_BOUNDS = {
    "vpu": ["core.vector_cost"],
    "issue": ["core.issue_cost"],
    "L1": ["core.load_cost", "core.store_cost"],
    "overhead": ["openmp.barrier_per_doubling", "openmp.barrier_smt"],
}
_FIGURES_OF_OFFLOADS = {
    "transfer_s": ["link.bandwidth_to_card", "link.bandwidth_to_host", "link.latency_to_card"],
    "allocation_s": ["offload.allocation_small_pages"],
    "launch_s": ["offload.launch"],
}
_FIGURES_OF_EFFECTS = {
    Effect.LATE_LINES: ["core.demand_misses"],
    Effect.BRANCHES: ["core.branch_miss"],
    Effect.PAGE_FAULTS: ["page_faults.small_pages", "page_faults.large_pages"],
    Effect.CACHE_MODE: ["memory_cache.miss_onset"],
    Effect.LIBRARY_CALLS: [
        "library_calls.instructions",
        "library_calls.instructions_per_character",
        "library_calls.copied_bytes_per_instruction",
    ],
}
_UNTESTED = {
    Effect.BRANCHES: ("branch misses", "data are taken to be in no order"),
    Effect.FALSE_SHARING: ("false sharing", "no measurement tests how often a line moves"),
    Effect.HANDOVERS: ("lines from other cores", "only their latency is measured"),
    Effect.PAGES: ("TLB misses", "only their latency is measured"),
    Effect.LATE_LINES: ("cache misses", "few measurements test how they overlap"),
    Effect.PAGE_FAULTS: ("page faults", "one program's timings test them, on one card"),
    Effect.NODES: ("NUMA", "each node is taken to have an equal part of the bandwidth"),
    Effect.CACHE_MODE: ("MCDRAM as a cache", "no measurement tests a cache this full"),
    Effect.DEPENDENT_MISSES: (
        "dependent misses",
        "an address may come from the load before, so each miss waits in turn: an upper bound",
    ),
    Effect.LIBRARY_CALLS: (
        "library calls",
        "their instructions are estimated, but not the system or the disk: a lower bound",
    ),
    Effect.TASKS: (
        "tasks",
        "their work is spread evenly over the threads that it can keep busy: a lower bound",
    ),
}


def of_work(
    account: Account, machine: Machine, seconds: float, prefix: str = ""
) -> Iterator[Assumption]:
    """`seconds` is the time of the whole. The keys of a card's host have a `prefix`."""
    least = _NOTABLE * max(seconds, 1e-30)
    keys = [
        key
        for cause, time in account.causes.items()
        if time >= least
        for key in _figures(cause, machine)
    ]
    on_core = sum(account.causes[cause] for cause in _ON_CORE)
    if on_core >= least:
        keys += [key for key, share in _cycle_shares(account).items() if share * on_core >= least]
    if account.causes["overhead"] >= least and _hands_over(account):
        keys.append("openmp.handovers")
    effects = [effect for effect, time in account.effects.items() if time >= least]
    keys += [key for effect in effects for key in _FIGURES_OF_EFFECTS.get(effect, ())]
    built = (plan.machine for plan in account.tallies if plan.machine.compiler != machine.compiler)
    yield from _assumed(next(built, machine), keys, prefix)
    yield from (Assumption("mechanism", *_UNTESTED[effect]) for effect in effects)


def of_offload(split: TimeSplit | None, machine: Machine, seconds: float) -> Iterator[Assumption]:
    if split and seconds:
        for part, keys in _FIGURES_OF_OFFLOADS.items():
            if getattr(split, part) >= _NOTABLE * seconds:
                yield from _assumed(machine, keys)
        if split.hidden_transfer_s >= _NOTABLE * seconds:
            yield Assumption(
                "mechanism", "overlap", "no measurement tests transfers beside kernels"
            )


def _figures(cause: str, machine: Machine) -> list[str]:
    if cause in machine.memories:
        return [
            f"memories.{cause}.{key}" for key in ("read_bandwidth", "write_bandwidth", "latency")
        ]
    return _FIGURES_OF_BOUNDS.get(cause, [f"caches.{cause}.read_cost"])


def _cycle_shares(account: Account) -> dict[str, float]:
    """The share of all instructions' cycles that each slow operation and each set-up cost has."""
    cycles, total = Totals[str](), 0.0
    for plan, tallies in account.tallies.items():
        for code, times in _times_of_each_code(plan, tallies):
            if own := float(code.cycles @ times):
                total += own
                slow = code.slow_cycles(times).items()
                cycles.add({f"core.operations.{key}.cost": x for key, x in slow})
                for loop, overheads in code.overheads.items():
                    body, around = plan.outline.body[loop], plan.outline.segment[loop]
                    entries = min(times[around.number], times[body.number])
                    setups = {f"compiler.{key}": x for key, x in overheads.setups.items()}
                    cycles.add(setups, entries * plan.machine.core.scalar_cost)
    return {key: float(own / total) for key, own in cycles.items()}


def _times_of_each_code(plan: Plan, tallies: Array) -> list[tuple[Instructions, Array]]:
    """How often each segment ran as its scalar version, and as it was planned."""
    in_lanes = [any(x in plan.vectors for x in s.loops) for s in plan.outline.segments]
    one_lane = tallies[:, Tally.SCALAR] * in_lanes
    others = tallies[:, Tally.PASSES] + tallies[:, Tally.SCALAR] - one_lane
    return [(plan.scalar_code, one_lane), (plan.vector_code, others)]


def _hands_over(account: Account) -> bool:
    """Whether the code that ran has atomic updates, critical sections or chunks on demand."""
    for plan in account.tallies:
        scopes = (s.kind for s in walk.statements(plan.kernel.body) if isinstance(s, Scope))
        schedules = (loop.directives.schedule or "" for loop in plan.outline.body)
        if {*scopes, *(text.partition(",")[0] for text in schedules)} & _HANDING_OVER:
            return True
    return False


def _assumed(machine: Machine, keys: list[str], prefix: str = "") -> Iterator[Assumption]:
    for key in keys:
        if (known := machine.provenance.get(key)) and known.kind == "assumed":
            yield Assumption("parameter", prefix + key, known.source)
