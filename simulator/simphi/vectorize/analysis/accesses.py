"""Finds how each address in a loop moves from one iteration to the next.

A walk through the body substitutes each variable's value into its uses, until an address is written
in terms of the iteration's number and of what the loop does not change. If that is a polynomial of
degree one in the iteration, the access is affine and has a stride. Otherwise it needs a gather or a
scatter.
"""

from dataclasses import dataclass
from enum import Enum

from simphi.ir import walk
from simphi.ir.build import DERIVED, op
from simphi.ir.constants import constant
from simphi.ir.nodes import Assign, Block, Const, Expr, If, Load, Loop, Op, Scope, Store, Var
from simphi.ir.program import LANE_COPY
from simphi.ir.types import Type
from simphi.vectorize.analysis.polynomial import Polynomial

ITERATION = Var(Type.I64, "#iteration")  # 0, 1, 2, ... in the loop under analysis
_UNKNOWN = Var(Type.I64, "#unknown")
_LARGEST_EXPRESSION = 100  # nodes; forward substitution can double a size at each statement


@dataclass(frozen=True)
class Affine:
    """A value that is `first + slope * iteration`."""

    first: Polynomial
    slope: Polynomial

    def at(self, iteration: Expr) -> Expr:
        """The expression for its value in an iteration."""
        return (self.first + self.slope * Polynomial.of(iteration)).expression()


class Stride(Enum):
    """How the elements of neighbouring lanes lie in memory, which decides the instruction."""

    INVARIANT = "invariant"
    UNIT = "unit stride"
    REVERSED = "reversed"
    CONSTANT = "constant stride"
    INDEXED = "indexed"
    PRIVATE = "private"  # a compiler would interleave the lanes' copies
    PACKED = "packed"  # the active lanes use consecutive elements


@dataclass(frozen=True)
class Form:
    """A load or store as a function of the iteration. None marks a part that is not affine."""

    access: walk.Access
    base: Expr | None  # if it is the same in every iteration
    indices: tuple[Affine | None, ...]
    extents: tuple[Expr | None, ...]
    address: Affine | None  # with invariant indices wrapped; the others must not be negative
    conditional: bool
    steady: tuple[bool, ...]  # for each index: inner loops do not move it
    known_at_entry: bool  # all of it is affine, and can safely be evaluated before the loop
    unsigned_sums: tuple[Affine, ...]  # its parts that wrap at 32 bits, as if they did not
    imposed: Stride | None = None  # what the vector code takes it for, whatever `address` says

    @property
    def is_store(self) -> bool:
        return isinstance(self.access, Store)

    @property
    def is_broadcast(self) -> bool:
        return self.stride is Stride.INVARIANT and not self.is_store

    @property
    def is_private(self) -> bool:
        base = self.access.address.base
        return isinstance(base, Var) and base.name.startswith(LANE_COPY)

    @property
    def wraps(self) -> bool:
        """Whether a negative index counts from the end."""
        return self.access.address.is_bounded

    @property
    def size(self) -> int:
        return walk.element_size(self.access)

    @property
    def stride(self) -> Stride:
        if self.imposed or self.address is None:
            return self.imposed or Stride.INDEXED
        kinds = {0: Stride.INVARIANT, self.size: Stride.UNIT, -self.size: Stride.REVERSED}
        step = self.address.slope.constant
        return Stride.CONSTANT if step is None else kinds.get(step, Stride.CONSTANT)


def access_forms(loop: Loop) -> list[Form]:
    """The form of every access in the loop, in program order."""
    return _Substitution(loop).forms


def lane_steps(loop: Loop) -> dict[Assign, int | None]:
    """How each assigned value changes with the iteration, if that is known. None: irregularly."""
    steps: dict[Assign, int | None] = {}
    for assignment, value in _Substitution(loop).assigned.items():
        wide = Op(Type.I64, "cast", (value,), DERIVED) if value.type.is_integer else value
        if ITERATION in walk.reads(value):
            steps[assignment] = affine.slope.constant if (affine := _affine(wide)) else None
        elif _UNKNOWN not in walk.reads(value):
            steps[assignment] = 0
    return steps


class _Substitution:
    """Rewrites the loop's values in terms of its iteration and of what it does not change."""

    def __init__(self, loop: Loop) -> None:
        self.forms: list[Form] = []
        self.assigned: dict[Assign, Expr] = {}
        self._written = walk.written(loop.body)
        self._inner_indices: set[Var] = set()
        self._values: dict[Var, Expr] = dict.fromkeys(walk.assigned(loop.body), _UNKNOWN)
        self._values[loop.index] = op("add", loop.start, op("mul", loop.step, ITERATION))
        self._block(loop.body, conditional=False)

    def _block(self, block: Block, conditional: bool) -> None:
        for statement in block:
            self.forms += [self._form(a, conditional) for a in walk.own_accesses(statement)]
            if isinstance(statement, Assign):
                value = _UNKNOWN if walk.effect(statement) else self._resolve(statement.value)
                self.assigned[statement] = value
                large = sum(1 for _ in walk.expressions(value)) > _LARGEST_EXPRESSION
                self._values[statement.target] = _UNKNOWN if large else value
            elif isinstance(statement, Scope) and not walk.escapes(statement.body):
                self._block(statement.body, conditional)
            elif isinstance(statement, If | Scope):
                before = self._values
                for inner in walk.blocks(statement):
                    self._values = dict(before)
                    self._block(inner, conditional or isinstance(statement, If))
                self._values = before | dict.fromkeys(walk.assigned((statement,)), _UNKNOWN)
            elif inner_blocks := walk.blocks(statement):
                changed = dict.fromkeys(walk.assigned((statement,)), _UNKNOWN)
                self._values |= changed
                if isinstance(statement, Loop):
                    self._values[statement.index] = self._inner_index(statement)
                self._block(inner_blocks[0], conditional)
                self._values |= changed
            conditional = conditional or bool(walk.escapes((statement,)))

    def _inner_index(self, loop: Loop) -> Expr:
        """An inner loop's index, with the variable itself standing for its iteration."""
        self._inner_indices.add(loop.index)
        return op("add", self._resolve(loop.start), op("mul", self._resolve(loop.step), loop.index))

    def _resolve(self, expr: Expr) -> Expr:
        def change(part: Expr) -> Expr | None:
            if isinstance(part, Load) and part.address.allocations & self._written:
                return _UNKNOWN
            return self._values.get(part) if isinstance(part, Var) else None

        return walk.substitute(expr, change)

    def _form(self, access: walk.Access, conditional: bool) -> Form:
        base = self._resolve(access.address.base)
        address, parts = base, [base]
        indices, extents, steady = [], [], []
        conditional = conditional or access.address.is_lanewise
        declared = {bound.axis: bound.extent for bound in access.address.bounds}
        for axis, subscript in enumerate(access.address.unmasked.subscripts):
            index = self._resolve(subscript.index)
            extent = self._resolve(declared.get(axis, subscript.extent))
            index = _UNKNOWN if subscript.index.type.is_vector else index
            stride = self._resolve(subscript.stride)
            parts += [index, extent, stride]
            indices.append(_affine(index))
            extents.append(extent if self._is_fixed(extent, conditional) else None)
            steady.append(not walk.reads(index) & self._inner_indices)
            if access.address.is_bounded and ITERATION not in walk.reads(index):
                index = wrapped(index, extent)
            address = op("add", address, op("mul", index, stride))
        affine = _affine(address)
        known = (
            affine is not None
            and None not in indices
            and None not in extents
            and all(self._is_safe(part, conditional) for part in parts)
        )
        fixed_base = base if self._is_fixed(base, conditional) else None
        return Form(
            access, fixed_base, tuple(indices), tuple(extents), affine, conditional,
            tuple(steady), known, _unsigned_sums(address),
        )  # fmt: skip

    def _is_safe(self, expr: Expr, conditional: bool) -> bool:
        """Whether the parts that do not involve the iteration can be evaluated before the loop."""
        if walk.reads(expr) & {_UNKNOWN, *self._inner_indices}:
            return False
        return not ((conditional or self._inner_indices) and walk.may_fault(expr))

    def _is_fixed(self, expr: Expr, conditional: bool) -> bool:
        return ITERATION not in walk.reads(expr) and self._is_safe(expr, conditional)


def wrapped(index: Expr, extent: Expr) -> Expr:
    """The index as Python means it: a negative one counts back from `extent`."""
    if isinstance(index, Const):
        return index if index.value >= 0 else op("add", index, extent)
    return op("select", op("lt", index, 0), op("add", index, extent), index)


def _unsigned_sums(address: Expr) -> tuple[Affine, ...]:
    widened = (
        part
        for part in walk.expressions(address)
        if isinstance(part, Op) and part.operator == "cast" and part.type.size == 8
        if isinstance(inner := part.operands[0], Op) and inner.type is Type.U32
        if inner.operator != "cast"
    )
    return tuple(filter(None, map(_affine, widened)))


def _affine(expr: Expr) -> Affine | None:
    polynomial = None if _UNKNOWN in walk.reads(expr) else _polynomial(expr)
    parts = polynomial.split(ITERATION) if polynomial is not None else None
    return Affine(*parts) if parts else None


def _polynomial(expr: Expr) -> Polynomial | None:
    """The expression as a polynomial. None if the iteration is in more than sums and products."""
    moves = ITERATION in walk.reads(expr)
    if isinstance(expr, Op) and expr.type.size == 8:
        if expr.operator == "cast" and (inner := _through_cast(expr.operands[0])) is not None:
            return inner
        shift = expr.operands[-1]
        if expr.operator == "shl" and isinstance(shift, Const) and 0 <= shift.value < 63:
            return _polynomial(op("mul", expr.operands[0], 1 << int(shift.value)))
        if expr.operator in ("add", "sub", "mul", "neg") and expr.type.is_integer:
            left, right = _polynomial(expr.operands[0]), _polynomial(expr.operands[-1])
            if left is None or right is None:
                return None
            if expr.operator == "mul":
                return left * right
            return {"add": left + right, "sub": left - right, "neg": -left}[expr.operator]
    return None if moves and expr != ITERATION else Polynomial.of(expr)


def _widened(part: Expr) -> Expr:
    if isinstance(part, Const) and part.type.is_integer and part.type.size == 4:
        return Const(Type.I64, constant(Type.I32, part.value).value)  # i + -1, if it is unsigned
    return Op(Type.I64, "cast", (part,), DERIVED)


def _through_cast(inner: Expr) -> Polynomial | None:
    """An index that passes through 32 bits or uint64, as if it did not overflow on its way.

    Its constants wrap here. `Form.unsigned_sums` lets a test find out whether the rest does.
    """
    if not inner.type.is_integer or inner.type.size < 4:
        return None
    if inner.type.size == 8:
        return _polynomial(inner)
    if isinstance(inner, Op) and inner.operator in ("add", "sub", "mul", "neg", "shl", "cast"):
        wide = [_widened(part) for part in inner.operands]
        found = _polynomial(wide[0] if inner.operator == "cast" else op(inner.operator, *wide))
        return found and found.modulo(32)
    return None
