"""Defines the nodes of the graph that `graph.py` builds, which the rest of the package prices."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from simphi.intrinsics import IntrinsicOperator
from simphi.ir.nodes import VectorAccess
from simphi.ir.outline import Segment
from simphi.ir.types import Type
from simphi.vectorize.analysis.accesses import Form


@dataclass(eq=False)
class Node:
    """One value, or one effect, of the optimized code.

    An intrinsic has a `stage`, and its family's name as its kind if that is a sum or a product. Any
    other `kind` is "intrinsic", an IR operator, "load", "store", "branch", "call", or one of these.
    "given" is a constant or an argument, and "index" a loop's index. "carried" is a variable as an
    iteration finds it, "after" one as a loop leaves it, and "merge" one where paths meet. "lane" is
    a value on its way into or out of statements that run lane by lane. "atomic" and "lock" are
    locked instructions. Without optimization, a variable is written by a "spill" and read by a
    "reload".
    """

    kind: str
    type: Type
    segment: Segment
    inputs: tuple["Node", ...] = ()
    address: tuple["Node", ...] = ()
    varying: bool = False  # differs from lane to lane
    form: Form | None = None  # of a load or a store, if it is in a counted loop
    site: int = -1
    final: "Node | None" = None  # of a carried variable: its value at the end of the iteration
    users: list["Node"] = field(default_factory=list)
    needed: bool = False
    repeats: int = 1  # in each pass of a vector loop, if it runs lane by lane
    number: int = 0  # its place in the graph, after all its inputs
    line: int = 0
    is_optimized: bool = True
    stage: IntrinsicOperator | None = None
    vector: VectorAccess | None = None  # of an intrinsic's load or store

    @property
    def element(self) -> Type:
        """The type of each of its lanes."""
        own = self.stage or self.vector
        return own.element if own else self.type

    @property
    def lanes(self) -> int:
        """The lanes that an intrinsic gives this node. Any other node has one."""
        own = self.stage or self.vector
        return own.lanes if own else 1

    @property
    def needs_vector_register(self) -> bool:
        return self.type.is_float or self.type.is_vector or self.varying

    @property
    def depth(self) -> int:
        """The number of loops around the place where it is computed."""
        return len(self.segment.loops)

    @property
    def stepped(self) -> bool:
        """Whether the address is a pointer that the loop steps, with no arithmetic of its own."""
        is_affine = self.form is not None and self.form.address is not None
        return is_affine and self.is_optimized


def sources(nodes: Iterable[Node], depth: int) -> set[Node]:
    """The nodes and what they are computed from in one iteration, `depth` loops deep or more."""
    pending, seen = list(nodes), set()
    while pending:
        if (node := pending.pop()) not in seen and node.depth >= depth:
            seen.add(node)
            pending += node.inputs + node.address
    return seen
