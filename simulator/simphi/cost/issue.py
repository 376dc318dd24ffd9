"""Converts counts of instructions into the cycles for which they occupy a core.

The issue slots, the vector units and the ports of L1 work side by side, so the busiest of the three
sets the time. Slow operations, such as divisions, block the core and come on top.
"""

from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simphi.machine.schema import Core

Row = NDArray[np.float64]  # of counts, by `Column`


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
    INTEGER_LOADS = 12  # those of the narrow loads that go to an integer register
    INTEGER_STORES = 13
    ONE_PORT = 14  # cycles of the instructions, such as shifts, that only one unit executes
    CROSSING = 15  # further cycles of L1, for vectors that lie across two lines
    UNBROKEN = 16  # those of the slow cycles that are single instructions, with no gaps in them


CORE_LIMITS = ("vpu", "issue", "L1")
_MOSTLY = 0.8  # vector units this busy are named as the limit, though issue is a little fuller


def empty_row() -> Row:
    return np.zeros(len(Column))


def issued(counts: NDArray[np.float64]) -> Any:
    """The instructions that take an issue slot, without the slow ones."""
    plain = counts[..., [Column.VECTOR, Column.SCALAR, Column.LOADS, Column.STORES]]
    return plain.sum(axis=-1) - counts[..., Column.FUSED]


def issue_cycles(counts: NDArray[np.float64], core: Core) -> tuple[Any, Any]:
    """Cycles for instructions counted along the last axis, and their index in CORE_LIMITS."""
    vector, scalar, loads, fused, stores, slow, _, _, narrow_loads, narrow_stores, *rest = (
        np.moveaxis(counts, -1, 0)
    )
    divider, scalar_floats, integer_loads, integer_stores, one_port, crossing, _ = rest
    integer_moves = integer_loads + integer_stores
    moves = loads - fused + stores - integer_moves
    issue = (vector + moves) * core.issue_cost
    issue = issue + (scalar + integer_moves) * min(core.issue_cost, core.scalar_cost)
    in_integer_pipes = scalar + core.moves_use_vector_unit * integer_moves
    issue = np.maximum(issue, np.maximum(in_integer_pipes * core.scalar_cost, one_port))
    vpu = (vector + core.moves_use_vector_unit * moves) * core.vector_cost
    if core.scalar_float_cost:
        vpu = vpu + scalar_floats * (core.scalar_float_cost - core.vector_cost)
    load_one, store_one = (core.operations[kind].scalar64.cost for kind in ("gather", "scatter"))
    loading = (loads - narrow_loads) * core.load_cost + narrow_loads * load_one
    ports = crossing + np.maximum(
        np.maximum(loading, integer_loads * core.integer_load_cost),
        (stores - narrow_stores) * core.store_cost + narrow_stores * store_one,
    )
    limit = np.maximum(np.maximum(issue, vpu), ports)
    on_vpu = vpu + slow >= _MOSTLY * (limit + slow)
    hidden = core.divider_overlap * np.minimum(divider, limit + slow - divider)
    return limit + slow - hidden, np.where(on_vpu, 0, np.where(issue >= ports, 1, 2))


def idle_cycles(counts: NDArray[np.float64], cycles: Any, core: Core) -> Any:
    """What a thread that may not issue in every cycle adds to the `cycles` of its instructions."""
    return (core.issue_gap - 1) * np.maximum(cycles - counts[..., Column.UNBROKEN], 0)
