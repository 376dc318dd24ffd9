"""The functions of a program, the calls that were made among them, and their intrinsics' masks."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from simphi.cost.issue import Column
from simphi.cost.plan import Plan
from simphi.diagnostics import Position
from simphi.intrinsics import stage_of
from simphi.ir import walk
from simphi.ir.nodes import Call, Op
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

    def flops(self, plan: Plan) -> NDArray[np.float64]:
        """Of one run of each segment, without the lanes of intrinsics that were masked off."""
        flops = plan.scalar_code.table[:, Column.FLOPS].copy()
        for statement in walk.statements(plan.kernel.body) if self.masks else ():
            for op in (x for x in walk.expressions(statement) if isinstance(x, Op)):
                if (idle := 1 - self.masks.get((plan, op.operator, op.position), 1)) > 0:
                    segment = plan.outline.segment[statement]
                    flops[segment.number] -= idle * stage_of(op.operator).flops
        return np.maximum(flops, 0)
