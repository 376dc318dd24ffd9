"""Works out how long one thread waits for the results of its own instructions.

Two things hold it up. Within an iteration, the core can look only a window ahead for independent
work (`pace`). Between iterations, a carried value must be ready before its next use (`chain`). Both
are found by playing some iterations through, and timing the later half of them.
"""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import product
from math import ceil, isclose
from operator import attrgetter
from typing import NamedTuple

from simphi.cost.nodes import Node, sources

_TIMED_ITERATIONS = 32


class Instruction(NamedTuple):
    """One operation of a loop's body, as `pace` needs to know it."""

    inputs: tuple[int, ...]  # earlier instructions of the same iteration
    cycles: float  # until its thread can issue the next
    latency: float
    slots: float  # of the window
    is_routine: bool  # it stands for a call, which an in-order thread has to finish first


@lru_cache(1024)
def pace(body: tuple[Instruction, ...], copies: int, window: int, drains: bool) -> float:
    """The cycles of an iteration that needs nothing from the one before.

    The compiler interleaves so many copies of the body. A `window` of 1 is an in-order core. If
    it `drains`, an iteration begins only when the one before has ended.
    """
    earliest: list[float] = []
    for step in body:
        earliest.append(max((earliest[k] + body[k].latency for k in step.inputs), default=0))
    order = list(product(sorted(range(len(body)), key=earliest.__getitem__), range(copies)))
    rounds = ceil(2 * window / max(copies * sum(step.slots for step in body), 1)) + 1
    clock, filled, oldest, ends = 0.0, 0.0, 0, []
    retired: list[tuple[float, float]] = [(0, 0)]  # the slots so far, and when they were free
    for _ in range(2 * rounds):
        done: dict[tuple[int, int], float] = {}
        for k, copy in order:
            step = body[k]
            ready = max((done[source, copy] for source in step.inputs), default=0)
            filled += step.slots
            while oldest + 1 < len(retired) and retired[oldest][0] < filled - window:
                oldest += 1
            clock = max(clock, ready * bool(step.slots) if window == 1 else retired[oldest][1])
            done[k, copy] = max(clock, ready) + step.latency
            clock += max(step.cycles, step.latency * (step.is_routine and window == 1))
            retired.append((filled, max(retired[-1][1], done[k, copy])))
        clock = max(clock, retired[-1][1] * drains)
        ends.append(clock)
    return (ends[-1] - ends[rounds - 1]) / (rounds * copies)


class Chain(NamedTuple):
    """The longest dependence from one iteration of a loop to the next."""

    cycles: float
    loads: tuple[int, ...]  # sites on it whose addresses it decides
    nodes: frozenset[Node]  # on it
    restarts: bool = False  # each run of the loop has a chain of its own


def chain(
    nodes: Sequence[Node], latency: Mapping[Node, float], carried: Mapping[Node, tuple[Node, int]]
) -> Chain:
    """The pace that iterations settle to on a core of unlimited width.

    `carried` says for which node a node waits, and from how many iterations earlier.
    """
    history: list[dict[Node, float]] = []
    for _ in range(_TIMED_ITERATIONS if carried else 0):
        ready: dict[Node, float] = {}
        for node in nodes:
            waits = [ready.get(part, 0) for part in node.inputs + node.address]
            if node in carried and len(history) >= carried[node][1]:
                waits.append(history[-carried[node][1]].get(carried[node][0], 0))
            ready[node] = max(waits, default=0) + node.repeats * latency.get(node, 0)
        history.append(ready)
    half = _TIMED_ITERATIONS // 2
    paces = {n: (history[-1][n] - history[half - 1][n]) / half for n in nodes if history}
    longest = max(paces.values(), default=0)
    slowest = {node for node, own in paces.items() if longest and isclose(own, longest)}
    feeding = (
        sources((carried[n][0] for n in slowest if n in carried), nodes[0].depth)
        if slowest
        else set()
    )
    chased = [n.site for n in nodes if n.kind == "load" and _feeds_own_address(n)]
    return Chain(longest, tuple(chased), frozenset(slowest & feeding))


def ready_after(node: Node, latency: Mapping[Node, float]) -> float:
    """The cycles from the start of an iteration until the node's value is there."""
    ready: dict[Node, float] = {}
    for part in sorted(sources([node], node.depth), key=attrgetter("number")):
        waits = (ready.get(x, 0) for x in part.inputs + part.address)
        ready[part] = max(waits, default=0) + latency.get(part, 0)
    return ready[node]


def _feeds_own_address(load: Node) -> bool:
    pending, seen = list(load.address), set()
    while pending and load not in seen:
        node = pending.pop()
        if node not in seen and node.segment.loops == load.segment.loops:
            seen.add(node)
            pending += [node.final] if node.final else [*node.inputs, *node.address]
    return load in seen
