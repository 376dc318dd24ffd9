"""The hardware threads that the OpenMP runtime may use, as a tree of sockets, tiles and cores.

Hardware threads are numbered core by core. Each also has an address, which is its index at every
level of the tree. Sorting by those addresses gives the orders `compact` and `scatter`.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache

from simphi.machine.schema import Machine

# The hardware threads that a thread may run on. Number n is on core n // threads_per_core.
Place = tuple[int, ...]


@dataclass(frozen=True)
class Topology:
    """Levels, outermost first, and the hardware threads that are available, in order.

    A level is named socket, tile, core or thread, and `shape` has how many of its units
    each unit of the level above holds.
    """

    levels: tuple[str, ...]
    shape: tuple[int, ...]
    available: tuple[int, ...]

    @staticmethod
    def of(machine: Machine, cores: int, tiles_visible: bool) -> "Topology":
        """The first `cores` cores of a machine."""
        per_socket = machine.cores // machine.sockets
        levels = {"socket": machine.sockets}
        if tiles_visible and machine.cores_per_tile > 1:
            levels |= {"tile": per_socket // machine.cores_per_tile, "core": machine.cores_per_tile}
        else:
            levels["core"] = per_socket
        levels["thread"] = machine.threads_per_core
        available = tuple(range(cores * machine.threads_per_core))
        return _interned(Topology(tuple(levels), tuple(levels.values()), available))

    @cached_property
    def addresses(self) -> dict[int, tuple[int, ...]]:
        """Each available hardware thread's index at every level."""
        addresses = {}
        for number in self.available:
            rest, address = number, []
            for count in reversed(self.shape):
                rest, index = divmod(rest, count)
                address.append(index)
            addresses[number] = tuple(reversed(address))
        return addresses

    @cached_property
    def units(self) -> dict[str, dict[int, Place]]:
        """For each level, the unit of that level which holds each hardware thread."""
        units = {}
        for depth, level in enumerate(self.levels, start=1):
            members: dict[tuple[int, ...], list[int]] = {}
            for number, address in self.addresses.items():
                members.setdefault(address[:depth], []).append(number)
            units[level] = {n: place for place in map(tuple, members.values()) for n in place}
        return units

    def places(self, level: str) -> list[Place]:
        """The units of a level, in order."""
        return [place for number, place in self.units[level].items() if number == place[0]]

    def keeping(self, numbers: Iterable[int]) -> "Topology":
        """The same machine with only these hardware threads."""
        return _interned(Topology(self.levels, self.shape, tuple(numbers)))

    def ordered(self, permute: int) -> tuple[int, ...]:
        """The hardware threads, sorted with the `permute` innermost levels counting most."""
        return _ordered(self, min(permute, len(self.levels) - 1))


def os_processors(machine: Machine) -> list[int]:
    """The hardware thread that the operating system's processor 0, 1, 2, ... is."""
    cores, per_core = machine.cores, machine.threads_per_core
    total = cores * per_core
    if machine.openmp.numbering == "consecutive_from_1":
        return [(processor - 1) % total for processor in range(total)]
    return [processor % cores * per_core + processor // cores for processor in range(total)]


# A sweep places threads on the same few topologies at every point.


@lru_cache(maxsize=64)
def _interned(topology: Topology) -> Topology:
    """The first equal topology that was seen, which has its tables already."""
    return topology


@lru_cache(maxsize=64)
def _ordered(topology: Topology, permute: int) -> tuple[int, ...]:
    outer = len(topology.levels) - permute

    def key(number: int) -> tuple[int, ...]:
        address = topology.addresses[number]
        return address[outer:][::-1] + address[:outer]

    return tuple(sorted(topology.available, key=key))
