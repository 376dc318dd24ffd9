"""Works out the roofs of a roofline for the cores that a run uses.

They are the rates that the timing model can attain with those threads, which may be well below the
machine's peaks. A memory's roof is the best of a few mixes of reads and streaming stores.
"""

from collections import Counter
from functools import lru_cache

import numpy as np

from simphi.machine.schema import Machine, Memory
from simphi.result.record import Roofs
from simphi.timing.core.device import queue_stretch

_MIXES = (1, 0), (2, 1), (1, 1)  # lines read, and lines streamed out


def roofs(machine: Machine, cores: tuple[int, ...], element_size: int, offloads: bool) -> Roofs:
    used = set(cores)
    tiles = len({core // machine.cores_per_tile for core in used})
    turns = sum(min(threads / machine.core.issue_gap, 1) for threads in Counter(cores).values())
    return _roofs(machine, len(used), tiles, turns, element_size, offloads)


@lru_cache(256)
def _roofs(
    machine: Machine, cores: int, tiles: int, turns: float, size: int, offloads: bool
) -> Roofs:
    """`turns` are the cores' worth of issue slots that the threads can use."""
    core, line, vector = machine.core, machine.line_size, machine.vector_bits / 8
    scalar = turns * machine.clock / core.vector_cost
    flops = {"scalar": scalar, "vector": scalar * vector / size}
    flops |= {"FMA": 2 * flops["vector"]} if machine.fma else {}
    slowest = core.vector_cost if core.moves_use_vector_unit else core.issue_cost
    moves = min(1 / core.load_cost + 1 / core.store_cost, 1 / slowest)
    bandwidths, cycles = {"L1": turns * machine.clock * moves * vector}, 0.0
    for name, cache in list(machine.caches.items())[1:]:
        ports = tiles if 1 < cache.shared_by <= machine.cores_per_tile else cores
        cycles += cache.read_cost
        bandwidths[name] = min(ports * machine.clock * line / max(cycles, 1e-9), bandwidths["L1"])
    for name, memory in machine.memories.items():
        bandwidths[name] = max(_streaming(machine, memory, cores, tiles, *mix) for mix in _MIXES)
    if offloads and (link := machine.link):
        both = link.bandwidth_to_card, link.bandwidth_to_host
        bandwidths["PCIe"] = sum(both) if link.duplex else max(both)
    return Roofs(flops, bandwidths, size)


def _streaming(
    machine: Machine, memory: Memory, cores: int, tiles: int, read: int, written: int
) -> float:
    core, line = machine.core, machine.line_size
    ports = cores / tiles * (read + written) * machine.caches["L2"].fill_cost / machine.clock
    waiting = memory.latency * (read + core.streaming_weight * written) / core.lines_in_flight
    sides = line * read / memory.read_bandwidth, line * written / memory.write_bandwidth
    busy = cores * (max(sides) if memory.duplex else sum(sides))
    fixed, latency, asked = np.array([[max(ports, 1e-12)], [waiting], [busy]])
    stretch = queue_stretch(fixed, latency, asked, memory.queueing, 0)
    return cores * line * (read + written) / max(ports, stretch * waiting)
