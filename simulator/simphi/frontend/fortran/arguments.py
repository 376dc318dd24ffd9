"""Passes actual arguments as their dummies want them.

Everything goes by address, unless the dummy has the `value` attribute. An assumed-shape array adds
the address of its bounds, and an allocatable or a pointer passes those of its own two variables.
The lengths of strings follow all the arguments, as in ifort and gfortran.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from simphi.frontend.fortran import arrays, assignments, lifetimes, scalars, storage
from simphi.frontend.fortran.designators import anchored_array
from simphi.frontend.fortran.forms import bounds_type, form_of, variable_type
from simphi.frontend.fortran.problems import invalid
from simphi.frontend.fortran.scopes import Entity
from simphi.frontend.fortran.syntax import COLON, Node
from simphi.frontend.fortran.unit import Unit
from simphi.frontend.fortran.values import (
    CHARACTER,
    NULL,
    ZERO,
    Array,
    Indices,
    Operand,
    Scalar,
    VariableStorage,
)
from simphi.frontend.lowering import places
from simphi.frontend.lowering.types import BYTES, LONG
from simphi.frontend.lowering.values import Value
from simphi.ir.build import FALSE, TRUE
from simphi.ir.failures import Failure
from simphi.ir.nodes import Expr, Statement
from simphi.ir.types import Type


class Actual(NamedTuple):
    """An argument of a call. A procedure is a pointer to it."""

    node: Node | None
    value: Operand | Expr
    keyword: str = ""

    @property
    def operand(self) -> Operand:
        if not isinstance(self.value, Scalar | Array):
            raise invalid(f"{self.node} is a procedure, but a value is wanted here.")
        return self.value


def takes_length(cx: Unit, dummy: Entity) -> bool:
    is_deferred = dummy.spec and dummy.spec.length == COLON
    return dummy.is_variable and not is_deferred and form_of(cx, dummy).type == CHARACTER


def takes_bounds(cx: Unit, dummy: Entity) -> bool:
    return dummy.is_assumed_shape or (dummy.is_dynamic and form_of(cx, dummy).has_bounds)


def is_by_value(cx: Unit, dummy: Entity) -> bool:
    """The callee copies any other `value` dummy for itself."""
    return dummy.has("value") and not dummy.has("optional") and form_of(cx, dummy).type.has_parts


def matched(
    name: str, dummies: Sequence[str], optional: Sequence[bool], actuals: Sequence[Actual]
) -> list[Actual | None]:
    """The actual argument of each dummy."""
    found: dict[str, Actual] = {}
    for place, actual in enumerate(actuals):
        if not actual.keyword and place >= len(dummies):
            raise invalid(f"{name} takes {len(dummies)} arguments, not {len(actuals)}.")
        if (dummy := actual.keyword or dummies[place]) not in dummies or dummy in found:
            raise invalid(f"{name} has the arguments {', '.join(dummies)}. Give each at most once.")
        found[dummy] = actual
    for dummy, is_optional in zip(dummies, optional, strict=True):
        if dummy not in found and not is_optional:
            raise invalid(f"{name} needs its argument '{dummy}'.")
    return [found.get(dummy) for dummy in dummies]


def is_present(cx: Unit, operand: Operand) -> Expr:
    """An optional dummy may be absent, and so counts what is not allocated."""
    if not (own := operand.storage):
        return TRUE
    if own.entity.has("optional") and (
        own.entity.is_dynamic or not form_of(cx, own.entity).is_indirect
    ):
        return cx.is_set(own.data.pointer)
    return lifetimes.is_allocated(cx, own) if own.entity.has("optional") else TRUE


def new_storage(cx: Unit, entity: Entity) -> VariableStorage:
    """Makes the storage of an allocatable or a pointer that lasts only as long as a call."""
    form = form_of(cx, entity)
    data = replace(places.temporary(cx, variable_type(cx, form), entity.name), symbol=None)
    own = VariableStorage(
        entity, data, places.temporary(cx, bounds_type(form)) if form.has_bounds else None
    )
    lifetimes.nullify(cx, own)
    return own


@dataclass
class Passing:
    """The arguments of one call."""

    cx: Unit
    values: list[Value] = field(default_factory=list)
    lengths: list[Value] = field(default_factory=list)
    afterwards: list[Statement] = field(default_factory=list)  # which copies arrays back
    is_strided: bool = False

    def pointers(self, *pointers: Expr) -> None:
        self.values += (Value(BYTES, self.cx.pinned(x)) for x in pointers)

    def add(self, dummy: Entity | None, actual: Actual | None) -> None:
        """Without its `dummy`, it is passed as Fortran 77 does."""
        cx = self.cx
        if actual is None:
            assert dummy
            self.pointers(
                *[lifetimes.NOWHERE] * (1 + (dummy.is_variable and takes_bounds(cx, dummy)))
            )
            self.lengths += [Value(LONG, ZERO)] * takes_length(cx, dummy)
            return
        if not isinstance(value := actual.value, Scalar | Array):
            self.pointers(value)
            return
        if takes_length(cx, dummy) if dummy else value.type == CHARACTER:
            self.lengths.append(Value(LONG, cx.pinned(value.length)))
        if dummy and dummy.is_dynamic:
            self.dynamic(self._storage(dummy, actual))
        elif dummy and is_by_value(cx, dummy) and isinstance(value, Scalar):
            parts = scalars.held(cx, value).parts
            self.values += (Value(value.type.number, cx.cast(x, value.type.ir)) for x in parts)
        elif isinstance(value, Scalar):
            self.pointers(self._scalar(dummy, value))
        else:
            self._array(dummy, actual, value)

    def dynamic(self, own: VariableStorage) -> None:
        self.pointers(*(scalars.address(self.cx, x) for x in (own.data, own.bounds) if x))

    def _storage(self, dummy: Entity, actual: Actual) -> VariableStorage:
        word = "pointer" if dummy.has("pointer") else "allocatable"
        if (own := actual.operand.storage) and own.entity.has(word):
            if not own.bounds and takes_bounds(self.cx, dummy):
                raise invalid(
                    f"The length of {actual.node} must be deferred, as that of '{dummy.name}' is."
                )
            return own if takes_bounds(self.cx, dummy) else replace(own, bounds=None)
        if word == "allocatable" and actual.operand.type != NULL:
            raise invalid(f"'{dummy.name}' is allocatable, so {actual.node} must be too.")
        lifetimes.point(self.cx, own := new_storage(self.cx, dummy), actual.operand)
        return own

    def _scalar(self, dummy: Entity | None, value: Scalar) -> Expr:
        """A number that is only read goes as a copy, so its variable can stay in a register."""
        cx = self.cx
        is_single = bool(dummy and not dummy.rank) and value.type.has_parts
        may_lack = value.storage and (
            value.storage.entity.has("optional") or value.storage.entity.is_dynamic
        )
        is_read = dummy and dummy.has("intent(in)") and not dummy.has("target", "volatile")
        if not value.is_variable or (is_single and is_read and not may_lack):
            value = (
                assignments.copied_scalar(cx, value)
                if value.type.has_parts
                else assignments.in_memory(cx, value)
            )
        assert value.place
        if is_single and value.place.bounds and dummy and not dummy.has("intent(out)"):
            scalars.held(cx, value, is_copied=True)  # a check that costs a vector loop no mask
        else:
            scalars.check_subscripts(cx, value.place, may_follow_end=not dummy or dummy.rank > 0)
        return places.address_of(cx, value.place).expr

    def _array(self, dummy: Entity | None, actual: Actual, value: Array) -> None:
        cx = self.cx
        value = assignments.ready(cx, value)
        has_shape = bool(dummy and dummy.is_assumed_shape)
        if (
            value.storage
            and value.storage.entity.is_dynamic
            and not (dummy and dummy.has("optional"))
            and has_shape
        ):
            cx.require(lifetimes.is_allocated(cx, value.storage), Failure.UNALLOCATED)
        if value.strides is None:
            value = assignments.copied_array(cx, value)
        arrays.check_ends(cx, value)
        if has_shape and dummy and not dummy.has("contiguous"):
            assert value.strides
            self.is_strided |= value.strides[0] != arrays.element_bytes(
                cx, value.type, value.length
            )
            self.pointers(arrays.start(cx, value))
        else:
            self.pointers(self._packed(dummy, actual, value))
        if has_shape and dummy:
            bounds = places.temporary(
                cx, bounds_type(form_of(cx, dummy)), "the bounds of an argument"
            )
            storage.describe(cx, bounds, value)
            self.pointers(bounds.pointer)

    def _packed(self, dummy: Entity | None, actual: Actual, value: Array) -> Expr:
        """An array with gaps is copied in, and copied back unless it is only read."""
        cx, is_packed = self.cx, arrays.is_packed(self.cx, value)
        if is_packed == TRUE:
            return arrays.start(cx, value)
        if is_packed == FALSE:
            message = f"{actual.node} is not contiguous, so the call gets a copy of it."
            cx.note("array-temporary", message)
        is_there, value = is_present(cx, value), anchored_array(cx, value)
        has_gaps = cx.pinned(cx.all_of([is_there, cx.op("not", is_packed)]))
        pointer = cx.assign(cx.variable(Type.POINTER), arrays.start(cx, value))
        with cx.only_if(has_gaps):
            kept = len(cx.frame.temporaries)
            copy = arrays.temporary(cx, value.type, value.extents, value.length)
            ends, cx.frame.temporaries[kept:] = cx.frame.temporaries[kept:], []
            if value.type.definition or not (dummy and dummy.has("intent(out)")):
                copy_bits(cx, copy, value)
            cx.assign(pointer, arrays.start(cx, copy))
        with cx.nested() as after, cx.only_if(has_gaps):
            if value.is_variable and not (dummy and dummy.has("intent(in)")):
                copy_bits(cx, value, copy)
            cx.clean_up(ends)
        self.afterwards += after
        return pointer


def copy_bits(cx: Unit, target: Array, source: Array) -> None:
    """Copies an array bit for bit, so its elements need not have been set."""

    def one(indices: Indices) -> None:
        to, own = target.at(indices), source.at(indices)
        assert to.place and own.place
        if to.type == CHARACTER:
            assignments.store(cx, to, own)
        else:
            places.copy(cx, to.place, own.place)

    arrays.each(cx, source.extents, one, arrays.INDEPENDENT)
