"""Converts counts of instructions into the cycles for which they occupy a core.

The issue slots, the vector units and the ports of L1 work side by side, so the busiest of the three
sets the time. Slow operations, such as divisions, block the core and come on top.
"""

from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simphi.machine.schema import Core


class Column(IntEnum):
    """What is counted for one run of a segment."""

    VECTOR = 0  # instructions on the vector units, which also do scalar floating point
    SCALAR = 1
    LOADS = 2
    FUSED = 3  # loads that are an operand of another instruction
    STORES = 4
    SLOW = 5  # cycles of operations that block the core
    FLOPS = 6
    BYTES = 7
    NARROW_LOADS = 8  # those of the loads that move one element
    NARROW_STORES = 9
    DIVIDER = 10  # those of the slow cycles that are divisions and roots
    SCALAR_FLOATS = 11  # those of the vector units' instructions that use one lane


CORE_LIMITS = ("vpu", "issue", "L1")
_MOSTLY = 0.8  # vector units this busy are named as the limit, though issue is a little fuller


def issue_cycles(counts: NDArray[np.float64], core: Core) -> tuple[Any, Any]:
    """Cycles for instructions counted along the last axis, and their index in CORE_LIMITS."""
    vector, scalar, loads, fused, stores, slow = (counts[..., column] for column in range(6))
    moves = loads - fused + stores
    issue = np.maximum((vector + scalar + moves) * core.issue_cost, scalar * core.scalar_cost)
    vpu = (vector + core.moves_use_vector_unit * moves) * core.vector_cost
    if core.scalar_float_cost:
        vpu = vpu + counts[..., Column.SCALAR_FLOATS] * (core.scalar_float_cost - core.vector_cost)
    narrow_loads, narrow_stores = (
        counts[..., Column.NARROW_LOADS],
        counts[..., Column.NARROW_STORES],
    )
    load_one, store_one = (core.operations[kind].scalar64.cost for kind in ("gather", "scatter"))
    ports = np.maximum(
        (loads - narrow_loads) * core.load_cost + narrow_loads * load_one,
        (stores - narrow_stores) * core.store_cost + narrow_stores * store_one,
    )
    limit = np.maximum(np.maximum(issue, vpu), ports)
    on_vpu = vpu + slow >= _MOSTLY * (limit + slow)
    divider = counts[..., Column.DIVIDER]
    hidden = core.divider_overlap * np.minimum(divider, limit + slow - divider)
    return limit + slow - hidden, np.where(on_vpu, 0, np.where(issue >= ports, 1, 2))
