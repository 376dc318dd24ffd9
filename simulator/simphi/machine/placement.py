"""Decides where a team's threads run, from the scenario's settings and the OpenMP environment.

It takes the steps of Intel's runtime: choose the binding type, narrow the topology to
KMP_HW_SUBSET, choose the team's size, and bind each thread. A setting that the runtime would ignore
or override gets a diagnostic at the line that set it.
"""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from operator import gt
from typing import TypeVar

from simphi.diagnostics import Diagnostic, Position, Severity, refusal, suggest
from simphi.machine import affinity as syntax
from simphi.machine import binding
from simphi.machine.affinity import KMP_TYPES, OMP_TYPES, Affinity, ProcessorSets
from simphi.machine.schema import Machine
from simphi.machine.topology import Place, Topology, os_processors
from simphi.units import parse_number

MAX_THREADS = 4096

_Parsed = TypeVar("_Parsed")


@dataclass(frozen=True)
class Placement:
    """The core of thread 0, 1, 2, ..., and the binding type that put it there."""

    cores: tuple[int, ...]
    affinity: str
    diagnostics: tuple[Diagnostic, ...] = ()
    bound: Sequence[Place] = field(default=(), compare=False)  # the place of each thread
    places: Sequence[Place] = field(default=(), compare=False)  # all, as OpenMP lists them


def place(
    machine: Machine,
    *,
    threads: int | None,
    affinity: str | None,
    env: Mapping[str, str],
    offload: bool,
    position: Callable[[str], Position],
) -> Placement:
    """Places a team. `threads` and `affinity` win over `env`.

    `position` tells where "threads", "affinity" or "env.NAME" was written.
    """
    given = {"threads": threads, "affinity": affinity} | {f"env.{k}": v for k, v in env.items()}
    texts = {key: str(value).strip() for key, value in given.items() if value is not None}
    settings = _Settings({key: text for key, text in texts.items() if text}, position)

    chosen, key = _affinity(machine, settings)
    usable = machine.cores - (machine.offload.reserved_cores if offload and machine.offload else 0)
    tiles_visible = settings.texts.get("env.KMP_TOPOLOGY_METHOD", "").lower() == "hwloc"
    topology = Topology.of(machine, usable if chosen.respect else machine.cores, tiles_visible)
    topology = _subset(topology, settings)
    count, count_key = _team_size(len(topology.available), settings)
    places = _bind(machine, topology, chosen, key, count, settings)
    cores = binding.settle(places, machine.threads_per_core)

    if count > len(topology.available):
        message = (
            f"{count} threads take turns on {len(topology.available)} available hardware "
            "threads. The cost of switching between them is not modelled."
        )
        settings.warn("oversubscribed", count_key, message)
    elif any(map(gt, (crowds := Counter(places)).values(), map(len, crowds))):
        message = (
            "This binding makes threads take turns on a hardware thread while others are idle. "
            "The cost of switching between them is not modelled."
        )
        settings.warn("oversubscribed", key, message)
    if max(cores) >= usable:
        message = (
            f"'norespect' puts threads on core {max(cores)}, which serves the offload runtime. "
            "On a real card that slows the whole team, which is not modelled."
        )
        settings.warn("reserved-core", key, message)
    diagnostics, listed = tuple(settings.diagnostics), sorted(set(places))
    if chosen.type in OMP_TYPES and chosen.granularity in topology.levels:
        listed = _places(machine, topology, chosen.granularity, settings)
    return Placement(cores, _described(chosen), diagnostics, places, listed)


@dataclass
class _Settings:
    """What the user set, by scenario key, and what there is to say about it."""

    texts: dict[str, str]
    position: Callable[[str], Position]
    diagnostics: list[Diagnostic] = field(default_factory=list)

    def first(self, *keys: str) -> str | None:
        """The first of `keys` that is set. Any other that differs is reported as overridden."""
        present = [key for key in keys if key in self.texts]
        for key in present[1:]:
            if self.texts[key].lower() != self.texts[present[0]].lower():
                self.overridden(key, by=present[0])
        return present[0] if present else None

    def parse(self, key: str, parser: Callable[[str], _Parsed]) -> _Parsed:
        try:
            return parser(self.texts[key])
        except ValueError as error:
            message = f"Cannot use {_name(key)} {self.texts[key][:100]!r}: {error}"
            raise refusal("bad-thread-setting", self.position(key), message) from None

    def overridden(self, key: str, by: str) -> None:
        message = f"{_name(key)} has no effect, because {_name(by)} overrides it."
        # Overriding the environment from the scenario is what a sweep does on purpose.
        self.warn("setting-overridden", key, message, "warning" if "." in by else "note")

    def warn(self, id: str, key: str, message: str, severity: Severity = "warning") -> None:
        self.diagnostics.append(Diagnostic(id, severity, self.position(key), message))


def _name(key: str) -> str:
    return key.removeprefix("env.") if "." in key else f"'{key}'"


def _described(affinity: Affinity) -> str:
    numbers = f",{affinity.permute},{affinity.offset}"
    return f"{affinity.type}{'' if numbers == ',0,0' else numbers}"


def _affinity(machine: Machine, settings: _Settings) -> tuple[Affinity, str]:
    """The binding in force, with nothing left open, and the key that chose it."""
    chosen = Affinity()
    if key := settings.first("affinity", "env.KMP_AFFINITY"):
        types = KMP_TYPES + OMP_TYPES if key == "affinity" else KMP_TYPES
        chosen = settings.parse(key, lambda text: syntax.parse_affinity(text, types))
    standard = [k for k in ("env.OMP_PROC_BIND", "env.OMP_PLACES") if k in settings.texts]
    if key and chosen.type:
        for other in standard:
            if other == "env.OMP_PROC_BIND" or chosen.type not in OMP_TYPES:
                settings.overridden(other, by=key)
    elif standard:
        key = standard[0]
        policy = settings.parse(key, _policy) if key == "env.OMP_PROC_BIND" else "spread"
        chosen = replace(chosen, type=policy)
    if "env.GOMP_CPU_AFFINITY" in settings.texts:
        message = "GOMP_CPU_AFFINITY is not modelled. Use KMP_AFFINITY=explicit,proclist=[...]."
        settings.warn("setting-ignored", "env.GOMP_CPU_AFFINITY", message)

    # A runtime that binds by default does so to single hardware threads.
    default = machine.openmp.default_affinity
    granularity = chosen.granularity or ("core" if default == "none" else "thread")
    return replace(chosen, type=chosen.type or default, granularity=granularity), key or "affinity"


def _policy(text: str) -> str:
    """The outermost level's policy in OMP_PROC_BIND."""
    policies = {"true": "spread", "false": "none"} | {name: name for name in OMP_TYPES}
    word = text.partition(",")[0].strip().lower()
    if word not in policies:
        raise ValueError(f"it is no binding policy. {suggest(word, policies)}")
    return policies[word]


def _subset(topology: Topology, settings: _Settings) -> Topology:
    """What KMP_HW_SUBSET leaves. The runtime ignores a request that it cannot meet."""
    key = settings.first("env.KMP_HW_SUBSET", "env.KMP_PLACE_THREADS")
    if not key:
        return topology
    kept = topology.available
    for level, indices in settings.parse(key, syntax.parse_subset).items():
        if level not in topology.levels:
            problem = "the runtime sees no tiles; KMP_TOPOLOGY_METHOD=hwloc shows any there are"
        else:
            depth = topology.levels.index(level)
            present = 1 + max(address[depth] for address in topology.addresses.values())
            if indices.stop <= present:
                kept = tuple(n for n in kept if topology.addresses[n][depth] in indices)
                if kept:
                    continue
            within = f" in each {topology.levels[depth - 1]}" if depth else ""
            problem = f"it needs {indices.stop} {level}s{within}, and at most {present} are free"
        settings.warn("setting-ignored", key, f"{_name(key)} is ignored: {problem}.")
        return topology
    return topology.keeping(kept)


def _team_size(available: int, settings: _Settings) -> tuple[int, str]:
    key = settings.first("threads", "env.OMP_NUM_THREADS")
    count = settings.parse(key, _thread_count) if key else available
    if "env.OMP_THREAD_LIMIT" in settings.texts:
        limit = settings.parse("env.OMP_THREAD_LIMIT", _positive)
        if key and count > limit:
            message = f"OMP_THREAD_LIMIT cuts the team from {count} threads to {limit}."
            settings.warn("setting-overridden", key, message)
        count = min(count, limit)
    return count, key or "threads"


def _thread_count(text: str) -> int:
    """The outermost level's count in OMP_NUM_THREADS."""
    count, *_ = map(_positive, text.split(","))
    if count > MAX_THREADS:
        raise ValueError(f"the limit is {MAX_THREADS} threads.")
    return count


def _positive(text: str) -> int:
    number = parse_number(text.strip())
    if not isinstance(number, int) or number < 1:
        raise ValueError("it must be a whole number of at least 1.")
    return number


def _bind(
    machine: Machine,
    topology: Topology,
    chosen: Affinity,
    key: str,
    count: int,
    settings: _Settings,
) -> list[Place]:
    """The place of each thread."""
    level = chosen.granularity if chosen.granularity in topology.levels else "core"
    if level != chosen.granularity:
        settings.warn("setting-ignored", key, "The runtime sees no tiles, so it binds to cores.")
    if chosen.type in ("compact", "scatter"):
        places = binding.compact_or_scatter(topology, chosen, level, count)
    elif chosen.type == "balanced":
        places = binding.balanced(topology, level, count)
    elif chosen.proclist:
        unit = topology.units[level]
        listed = _listed(machine, topology, chosen.proclist, key, settings)
        widened = [tuple(sorted({m for n in place for m in unit[n]})) for place in listed]
        places = binding.in_turn(widened, count)
    elif chosen.type in OMP_TYPES:
        places = binding.proc_bind(_places(machine, topology, level, settings), chosen.type, count)
    else:
        places = [topology.ordered(len(topology.levels))] * count

    if key in settings.texts and binding.spans_cores(places, machine.threads_per_core):
        message = (
            "Threads are free to move between cores. simphi keeps each on the emptiest core that "
            "it may use; a real run would be slower and less steady."
        )
        settings.warn("unbound-threads", key, message)
    return places


def _places(machine: Machine, topology: Topology, level: str, settings: _Settings) -> list[Place]:
    """OMP_PLACES or, if it is not set, the units of `level`."""
    key = "env.OMP_PLACES"
    if key not in settings.texts:
        return topology.places(level)
    if named := settings.parse(key, syntax.parse_named_places):
        return topology.places(named[0])[: named[1]]
    return _listed(
        machine, topology, settings.parse(key, syntax.parse_listed_places), key, settings
    )


def _listed(
    machine: Machine, topology: Topology, sets: ProcessorSets, key: str, settings: _Settings
) -> list[Place]:
    """Sets of processor numbers as places, without the processors that are not available."""
    known = {p: n for p, n in enumerate(os_processors(machine)) if n in topology.addresses}
    places = [tuple(sorted({known[p] for p in members if p in known})) for members in sets]
    if not any(places):
        message = f"{_name(key)} lists no available processor; the lowest is {min(known)}."
        raise refusal("bad-thread-setting", settings.position(key), message)
    if absent := sorted({p for members in sets for p in members} - known.keys()):
        shown = ", ".join(map(str, absent[:8])) + (", ..." if absent[8:] else "")
        message = f"{_name(key)} lists processors that are not available, and are skipped: {shown}."
        settings.warn("setting-ignored", key, message)
    return [place for place in places if place]
