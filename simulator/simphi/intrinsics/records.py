"""What simphi knows of one intrinsic.

An intrinsic has a stage in registers (an `IntrinsicOperator`), an `IntrinsicAccess` to memory, or
both: a load comes before its stage, and a store after it.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from simphi.ir.nodes import VectorAccess
from simphi.ir.types import Type

Lanes = Any  # a vector with operators, as `execute.codegen.lanes` has it; a scalar has one lane
Compute = Callable[..., Lanes]
Steps = tuple[tuple[str, float], ...]  # kinds of operation in a machine file, and how many in a row


class Operand(NamedTuple):
    """A parameter or a result."""

    kind: Literal["vector", "scalar", "mask", "pointer", "constant", "void"]
    spelling: str  # in C
    type: Type
    element: Type
    lanes: int  # those that count; the rest of a result's register is 0
    allowed: Collection[int] | None = None  # of a constant, if not all values are


@dataclass(frozen=True)
class IntrinsicOperator:
    """An operator of the IR. `compute` gets a constant as a number, and the rest as `Lanes`."""

    parameters: tuple[Operand, ...]
    result: Operand
    compute: Compute
    steps: Steps
    element: Type
    lanes: int
    name: str  # of its family
    flops: float = 0  # of all its lanes
    mask: int | None = None  # the operand that says which lanes are active


class IntrinsicAccess(NamedTuple):
    """A load or a store, or a prefetch. The numbers are those of arguments."""

    kind: Literal["load", "store", "prefetch"]
    pointer: int
    shape: Callable[..., VectorAccess]  # from the constant arguments
    indices: int | None = None
    scale: int | None = None
    offset: int = 0  # bytes from the pointer


@dataclass(frozen=True)
class Intrinsic:
    name: str
    result: Operand
    parameters: tuple[Operand, ...]
    extensions: frozenset[str]  # a processor needs one of them
    stage: IntrinsicOperator | None  # None: the value stays as it is, or is 0 if there is none
    access: IntrinsicAccess | None = None
    memory_mask: IntrinsicOperator | None = None

    @property
    def prototype(self) -> str:
        listed = ", ".join(parameter.spelling for parameter in self.parameters)
        return f"{self.result.spelling} {self.name}({listed})"
