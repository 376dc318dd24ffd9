"""Finds the loops that the source has put in lanes itself, with intrinsics."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from simphi.intrinsics import MASK_OF, stage_of
from simphi.ir import walk
from simphi.ir.nodes import Load, Op, Statement, Store
from simphi.ir.operators import is_intrinsic
from simphi.ir.outline import AnyLoop
from simphi.ir.types import Type


class WrittenVector(NamedTuple):
    lanes: int
    element: Type

    @property
    def bits(self) -> int:
        return 8 * self.lanes * self.element.size


def own_parts(loop: AnyLoop) -> Iterator[Op | walk.Access]:
    """Its intrinsics and their accesses, in their order, without those of inner loops."""
    inner: set[Statement] = {s for x in walk.loops(loop.body) for s in walk.statements(x.body)}
    for statement in (s for s in walk.statements(loop.body) if s not in inner):
        for part in (*walk.expressions(statement), statement):
            if (isinstance(part, Op) and is_intrinsic(part.operator)) or (
                isinstance(part, Load | Store) and part.address.vector
            ):
                yield part


def masked_operations(loop: AnyLoop) -> list[Op]:
    """The masked intrinsics of a loop that work in registers, and so are no loads or stores."""
    ops = (x for x in own_parts(loop) if isinstance(x, Op) and not x.operator.endswith(MASK_OF))
    return [op for op in ops if stage_of(op.operator).mask is not None]


def written_vector(loop: AnyLoop) -> WrittenVector | None:
    """The commonest shape of its vectors, where arithmetic counts before anything else.

    An outer loop is one only if it has arithmetic in lanes of its own.
    """
    if not walk.has_vectors(loop.body):
        return None
    shapes: Counter[tuple[bool, WrittenVector]] = Counter()
    for part in own_parts(loop):
        own = stage_of(part.operator) if isinstance(part, Op) else part.address.vector
        if own and own.lanes > 1:
            shapes[bool(getattr(own, "flops", 0)), WrittenVector(own.lanes, own.element)] += 1
    computes, shape = max(shapes, key=lambda x: (x[0], shapes[x]), default=(False, None))
    return shape if computes or not walk.loops(loop.body) else None
