"""The functions of a program, the calls that were made among them, and their intrinsics' masks."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from simphi.cost.plan import Plan
from simphi.diagnostics import Position
from simphi.ir.nodes import Call
from simphi.ir.program import Function

MaskedUse = tuple[Plan, str, Position]  # with the intrinsic's operator


class CallCount(NamedTuple):
    """How often a call went to one callee, and the operations that passed until it returned."""

    calls: int
    operations: int


@dataclass(frozen=True)
class CallsMade:
    """Python's kernels call nothing, so this is empty for them."""

    functions: Mapping[str, Function] = field(default_factory=dict)  # by symbol
    counts: Mapping[tuple[Plan, Call], Mapping[str, CallCount]] = field(default_factory=dict)
    masks: Mapping[MaskedUse, float] = field(default_factory=dict)  # the share of active lanes
