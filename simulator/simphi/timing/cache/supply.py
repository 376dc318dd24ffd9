"""Works out which memory serves some arrays, and how far it is from each thread of a team.

A page lies on the NUMA node of the thread that touched it first. If one node has more than its part
of the traffic, the whole memory counts as being as busy as that node.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from simphi.timing.memory.modes import MemorySystem
from simphi.timing.team import Team
from simphi.trace.counts import Array


class Home(NamedTuple):
    """Where an allocation's pages lie."""

    memory: str | None  # as the program asked
    on_one_node: bool = False  # one thread has touched them first


@dataclass(eq=False)
class Supply:
    """It sums the lines `read`, `written` and `streamed` at one home. Arrays are [thread]."""

    memory: MemorySystem
    nodes: NDArray[np.int64]  # the NUMA node that has each thread's pages
    latency: Array  # seconds
    read: Array
    written: Array
    streamed: Array

    @classmethod
    def of(cls, team: Team, home: Home, threads: int) -> "Supply":
        """A page lies on the node of the thread that touches it first."""
        memory = team.memory.holding(home.memory)
        cluster = memory.cluster
        own = team.core_of[:threads] * cluster.nodes // team.machine.cores
        on_one_node = {"serial": True, "parallel": False}.get(team.first_touch, home.on_one_node)
        nodes = np.full(threads, own[0]) if on_one_node else own
        distance = np.where(nodes == own, cluster.local_latency, cluster.remote_latency)
        return cls(memory, nodes, memory.latency * distance, *np.zeros((3, threads)))

    def busy(self, on_core: Array) -> Array:
        """Seconds of the memory, if all its nodes were as busy as the busiest."""
        memory = self.memory
        loss = memory.machine.memories[memory.name].sharing_loss * (on_core - 1)
        seconds = memory.busy(self.read, self.written, self.streamed) * (1 + loss)
        return np.asarray(seconds * self.unevenness(seconds))

    def unevenness(self, amounts: Array) -> float:
        if self.memory.cluster.nodes == 1 or not amounts.any():
            return 1
        busiest = np.bincount(self.nodes, amounts).max() / amounts.sum()
        return float(self.memory.cluster.nodes * busiest)
