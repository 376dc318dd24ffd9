"""Translates calls of procedures: the program's own, C's, and those of the library.

A result that is no plain number is a first, hidden argument. An internal procedure takes the
addresses of its host's variables last.
"""

from collections.abc import Sequence
from dataclasses import replace

from simphi.frontend.c import calls as c_calls
from simphi.frontend.fortran import (
    arrays,
    assignments,
    lifetimes,
    optionals,
    reach,
    scalars,
    storage,
    strings,
    syntax,
)
from simphi.frontend.fortran.arguments import Actual, Passing, new_storage
from simphi.frontend.fortran.callees import (
    actuals_for,
    check_argument,
    definition_of,
    dummy_procedure,
    interface_of,
    linker_name,
    pointer_to,
    wanted,
)
from simphi.frontend.fortran.designators import trips
from simphi.frontend.fortran.forms import form_of, owns_memory, spec_of
from simphi.frontend.fortran.problems import invalid
from simphi.frontend.fortran.scopes import Entity, Scope
from simphi.frontend.fortran.unit import Unit
from simphi.frontend.fortran.values import (
    CHARACTER,
    NULL,
    ONE,
    ZERO,
    Array,
    Data,
    Operand,
    Scalar,
    VariablePart,
    made,
    scattered,
)
from simphi.frontend.lowering import places
from simphi.frontend.lowering.problems import Unsupported
from simphi.frontend.lowering.types import VOID, DataType, Number
from simphi.frontend.lowering.values import Value, integer
from simphi.ir.nodes import Const, Expr
from simphi.ir.types import Type
from simphi.libc import why_refused


def call(
    cx: Unit, named: Scope | Entity, actuals: Sequence[Actual], is_function: bool
) -> Operand | None:
    """A subroutine with alternate returns gives the number of the one that it took."""
    if (interface := interface_of(cx, named)) is None:
        assert isinstance(named, Entity)
        return _without_interface(cx, named, actuals, is_function)
    if is_function != (interface.kind == "function"):
        raise invalid(f"'{named.name}' is a {interface.kind}, and cannot be used like this.")
    given, is_told = (
        actuals_for(interface, actuals),
        isinstance(named, Scope) or bool(named.interface),
    )
    if is_function and isinstance(named, Entity) and not is_told:
        own, stated = (form_of(cx, x).type for x in (interface.entities[interface.result], named))
        if str(own) != str(stated):
            raise invalid(f"{named.name} returns {own}, but is {stated} here. Declare it so.")
    if "elemental" not in interface.attributes or not any(x and x.operand.rank for x in given):
        return _call(cx, named, interface, given, is_told)

    def on_elements(*elements: Scalar | None) -> Scalar:
        pairs = zip(given, elements, strict=True)
        found = _call(
            cx, named, interface, [a._replace(value=x) if a and x else None for a, x in pairs], True
        )
        return found if isinstance(found, Scalar) else Scalar(NULL)

    operands = optionals.for_elemental(cx, [x and x.operand for x in given])
    found = arrays.elementwise(cx, on_elements, *operands)
    if is_function:
        reached = reach.of_procedure(cx, definition_of(cx, named))
        return replace(found, uses=(*found.uses, *reached))
    arrays.for_elements(cx, found, lambda element: None)
    return None


def _call(
    cx: Unit, named: Scope | Entity, interface: Scope, given: Sequence[Actual | None], is_told: bool
) -> Operand | None:
    dummies = [interface.entities[name] for name in interface.dummies]
    for dummy, actual in zip(dummies, given, strict=True):
        if actual:
            check_argument(cx, named.name, dummy, actual, is_told)

    def perform(passing: Passing, result: Data | None = None) -> Scalar | None:
        for dummy, actual in zip(dummies, given, strict=True):
            passing.add(dummy, actual)
        return _emit(cx, named, passing, result)

    if not interface.result:
        has_number = "alternate returns" in interface.attributes
        return perform(Passing(cx), Data("integer", 4) if has_number else None)
    result, passing = interface.entities[interface.result], Passing(cx)
    if is_returned(cx, result):
        return perform(passing, form_of(cx, result).type)
    if result.is_dynamic:
        passing.dynamic(own := new_storage(cx, result))
        perform(passing)
        if result.has("pointer"):
            return storage.operand_of(cx, own)
        cx.frame.temporaries.append(lambda: lifetimes.deallocate(cx, own))
        return _as_value(storage.operand_of(cx, own))

    # The call may come only after its target has been allocated anew.
    given = [x and _evaluated_now(cx, x) for x in given]

    def fill(target: Operand) -> None:
        (own := Passing(cx)).add(result, Actual(None, replace(target, is_variable=True)))
        perform(own)

    like = _result_shape(cx, named, result, dict(zip(dummies, given, strict=True)))
    if like.rank:
        operands = (x.value for x in given if x and isinstance(x.value, Scalar | Array))
        uses = (*scattered(*operands), VariablePart(None))
        if not owns_memory(cx, like.type):
            return replace(like, fill=fill, uses=uses)
        return assignments.ready(cx, replace(like, fill=fill))
    fill(target := _room_for_result(cx, like))
    return target


def _evaluated_now(cx: Unit, actual: Actual) -> Actual:
    if isinstance(value := actual.value, Scalar) and not value.is_variable:
        return actual._replace(value=scalars.held(cx, value))
    return actual


def _as_value(result: Operand) -> Operand:
    """An allocatable result is no variable, and its lower bounds are 1."""
    result = replace(result, uses=(), storage=None, is_variable=False)
    return replace(result, lowers=None) if isinstance(result, Array) else result


def _room_for_result(cx: Unit, like: Array) -> Scalar:
    if like.type == CHARACTER:
        return strings.temporary(cx, like.length)
    return lifetimes.new_scalar(cx, like)


def is_returned(cx: Unit, result: Entity) -> bool:
    """Whether a function's result comes back in a register."""
    form = form_of(cx, result)
    return form.type.category in ("integer", "real", "logical") and not form.is_indirect


def declared_shape(cx: Unit, entity: Entity) -> Array:
    """Its bounds and length, from the expressions of its declaration. What is assumed is 1."""
    form, lowers, extents = form_of(cx, entity), [], []
    for written, fixed in zip(entity.dimensions, form.extents, strict=True):
        lowers.append(cx.pinned(scalars.index_of(cx, written.start)) if written.start else ONE)
        if fixed is None and written.stop:
            extents.append(trips(cx, lowers[-1], scalars.index_of(cx, written.stop), ONE))
        else:
            extents.append(ONE if fixed is None else integer(fixed))
    node = spec_of(entity).length
    length: Expr = ONE if form.length is None else integer(form.length)
    if form.length is None and node and node not in (syntax.STAR, syntax.COLON):
        length = cx.op("max", scalars.index_of(cx, node), ZERO)
    like = arrays.blank(form.type, [cx.pinned(x) for x in extents], cx.pinned(length))
    return replace(like, lowers=tuple(lowers))


def _result_shape(
    cx: Unit, named: Scope | Entity, result: Entity, given: dict[Entity, Actual | None]
) -> Array:
    """The caller works it out, with its own arguments in place of the dummies."""
    if spec_of(result).length == syntax.STAR and isinstance(named, Entity):
        return declared_shape(cx, named)
    names = syntax.names_in([result.spec, result.dimensions])
    bound = {x: own.operand for x, own in given.items() if own and x.is_variable}
    with cx.within(result.scope, bound):
        for dummy, value in bound.items():
            if dummy.name in names and not dummy.is_dynamic:
                bound[dummy] = _as_declared(cx, dummy, value)
    with cx.within(result.scope, bound):
        return replace(declared_shape(cx, result), lowers=None)


def _as_declared(cx: Unit, dummy: Entity, value: Operand) -> Operand:
    """An argument with the bounds and the length that the procedure declares for it."""
    own = declared_shape(cx, dummy)
    if value.type == CHARACTER and spec_of(dummy).length != syntax.STAR:
        value = replace(value, length=own.length)
    if isinstance(value, Scalar):
        return value
    extents = value.extents if dummy.is_assumed_shape else own.extents
    return replace(value, lowers=own.lowers, extents=extents, storage=None)


def _without_interface(
    cx: Unit, named: Entity, actuals: Sequence[Actual], is_function: bool
) -> Scalar | None:
    passing, type = Passing(cx), form_of(cx, named).type if is_function else None
    target = None
    if type and not is_returned(cx, named):
        target = _room_for_result(cx, declared_shape(cx, named))
        passing.add(None, Actual(None, replace(target, is_variable=True)))
    for actual in actuals:
        if actual.keyword:
            raise invalid(f"A keyword argument needs an explicit interface of {named.name}.")
        passing.add(None, actual)
    return _emit(cx, named, passing, None if target else type) or target


def _emit(cx: Unit, named: Scope | Entity, passing: Passing, result: Data | None) -> Scalar | None:
    values, type = [*passing.values, *passing.lengths], result.number if result else VOID
    if cx.frame.kind == "scratch":
        found = Value(type, cx.variable(result.ir if result else Type.I64))
    elif dummy_procedure(named):
        found = c_calls.emit(
            cx, cx.assign(cx.variable(Type.POINTER), pointer_to(cx, named)), values, type
        )
    elif procedure := definition_of(cx, named):
        hosted = (x for entity in reach.host_variables(procedure) for x in cx.hosted[entity])
        values += (places.address_of(cx, places.of_symbol(cx, x)) for x in hosted)
        found = c_calls.emit(cx, wanted(cx, procedure, passing.is_strided), values, type)
    else:
        found = _in_c(cx, named, values, type)
    cx.emit(*passing.afterwards)
    if result and result.category == "logical":
        return made(result, cx.op("ne", found.expr, Const(found.expr.type, 0)))
    return made(result, found.expr) if result else None


def _in_c(cx: Unit, named: Scope | Entity, values: list[Value], type: DataType) -> Value:
    """It may be the program's own, or the library's, as BLAS is."""
    name = linker_name(named)
    defined = cx.linking.definitions.named(name) or cx.linking.definitions.in_library(name)
    if not defined:
        if not (named.binding or cx.image.is_part or why_refused(name)):
            cx.image.undefined.setdefault(name, cx.position)
            message = f"No source file defines '{named.name}'. List all the files under `workload`."
            raise Unsupported(message, "undefined-function")
        return c_calls.library(cx, name, values, type)
    given, own = c_calls.for_definition(cx, defined, values, type)
    if type != VOID and getattr(own, "ir", None) != getattr(type, "ir", None):
        wanted, stated = _in_fortran(own), _in_fortran(type)
        raise invalid(f"{named.name} returns {wanted}, but is {stated} here. Declare it so.")
    return c_calls.emit(cx, cx.linking.want(defined), given, own)


def _in_fortran(type: DataType) -> str:
    """How Fortran declares a number of this type of C's. Other types keep their names."""
    if not isinstance(type, Number):
        return str(type)
    return f"{'real' if type.ir.is_float else 'integer'}({type.ir.size})"
