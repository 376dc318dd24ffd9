"""Finds contradictions between a machine's numbers, each of which is valid alone.

A contradiction names all the keys that take part in it, so that the message can point at the one
that the user wrote, and not into a bundled file.
"""

from collections.abc import Iterator
from itertools import pairwise

from simphi.machine.schema import CACHE_NAMES, OPERATION_KINDS, Machine

# The dotted keys that take part in a contradiction, and what it is.
Conflict = tuple[list[str], str]


def conflicts(machine: Machine) -> Iterator[Conflict]:
    """Every contradiction in a machine and its host."""
    yield from _cores(machine)
    yield from _caches(machine)
    yield from _card(machine)
    if missing := [kind for kind in OPERATION_KINDS if kind not in machine.core.operations]:
        yield ["core.operations"], f"'core.operations' lacks {', '.join(missing)}."
    if list(machine.memories) not in (["MCDRAM"], ["GDDR"], ["DDR"], ["MCDRAM", "DDR"]):
        yield (
            ["memories"],
            "A machine has one of the memories MCDRAM, GDDR and DDR, or MCDRAM with DDR. "
            "To remove an inherited memory, set it to null.",
        )
    if machine.host:
        for keys, message in conflicts(machine.host):
            yield [f"host.{key}" for key in keys], f"In the host: {message}"


def _cores(machine: Machine) -> Iterator[Conflict]:
    groups = {"cores_per_tile": machine.cores_per_tile} | {
        f"caches.{name}.shared_by": cache.shared_by for name, cache in machine.caches.items()
    }
    for key, size in groups.items():
        if machine.cores % (machine.sockets * size):
            yield (
                ["cores", "sockets", key],
                f"'cores' is {machine.cores}, but must be a multiple of {machine.sockets * size}: "
                f"{key!r} is {size} and 'sockets' is {machine.sockets}.",
            )
            return


def _caches(machine: Machine) -> Iterator[Conflict]:
    if tuple(machine.caches) not in (CACHE_NAMES[:2], CACHE_NAMES):
        yield ["caches"], "A machine needs the caches L1 and L2; only L3 is optional."
    if machine.line_size.bit_count() != 1 or machine.line_size * 8 < machine.vector_bits:
        yield (
            ["line_size", "vector_bits"],
            "'line_size' must be a power of two that holds a vector.",
        )
    for name, cache in machine.caches.items():
        if cache.size % (cache.ways * machine.line_size):
            yield (
                [f"caches.{name}.size", f"caches.{name}.ways", "line_size"],
                f"{name}'s {cache.size} bytes are no whole number of sets of {cache.ways} ways "
                f"of {machine.line_size} bytes.",
            )
    for (near, inner), (far, outer) in pairwise(machine.caches.items()):
        if outer.shared_by % inner.shared_by:
            yield (
                [f"caches.{far}.shared_by", f"caches.{near}.shared_by"],
                f"{far}'s 'shared_by' must be a multiple of {near}'s, {inner.shared_by}.",
            )
    if machine.miss_ramp.start >= machine.miss_ramp.end:
        yield ["miss_ramp.start", "miss_ramp.end"], "'miss_ramp' must start below its end."


def _card(machine: Machine) -> Iterator[Conflict]:
    if machine.link and not (machine.host and machine.offload):
        yield ["link", "host", "offload"], "A machine with a 'link' needs 'host' and 'offload' too."
    if machine.link and not machine.cards:
        yield ["cards"], "A machine with a 'link' has at least one card."
    if machine.cards and not machine.link:
        yield ["cards", "link"], "'cards' needs a 'link'. Extend a card, such as knl-pcie."
    if machine.offload and machine.offload.reserved_cores >= machine.cores:
        yield (
            ["cores", "offload.reserved_cores"],
            "'offload.reserved_cores' leaves no core to compute on.",
        )
