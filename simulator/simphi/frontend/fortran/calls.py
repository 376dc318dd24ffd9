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
    scalars,
    storage,
    strings,
    syntax,
)
from simphi.frontend.fortran.arguments import Actual, Passing, matched, new_storage
from simphi.frontend.fortran.designators import trips
from simphi.frontend.fortran.forms import form_of, owns_memory, spec_of
from simphi.frontend.fortran.problems import invalid, unsupported
from simphi.frontend.fortran.scopes import PROCEDURES, Entity, Scope
from simphi.frontend.fortran.storage import STATIC, path_of
from simphi.frontend.fortran.unit import Unit, Version
from simphi.frontend.fortran.values import (
    CHARACTER,
    NULL,
    ONE,
    ZERO,
    Array,
    Data,
    Operand,
    Scalar,
    Use,
    made,
    scattered,
)
from simphi.frontend.lowering import places
from simphi.frontend.lowering.problems import SourceError, Unsupported
from simphi.frontend.lowering.types import VOID, DataType, Pointer, Signature
from simphi.frontend.lowering.values import Symbol, Value, integer
from simphi.ir.nodes import Const, Expr
from simphi.ir.types import Type
from simphi.libc import why_refused


def linker_name(procedure: Scope | Entity) -> str:
    return procedure.binding or f"{procedure.name}_"


def link_of(version: Version) -> str:
    procedure = version.procedure
    if procedure.kind == "program":
        return "main"
    return f"{procedure.name}#{path_of(procedure)}{' strided' * version.is_strided}"


def wanted(cx: Unit, procedure: Scope, is_strided: bool = False) -> str:
    """It returns the link of a version that will be translated."""
    host = procedure.host
    has_shapes = any(procedure.entities[x].is_assumed_shape for x in procedure.dummies)
    version = Version(procedure, (is_strided and has_shapes) or (host in cx.strided))
    if version not in cx.program.wanted and cx.frame.kind != "scratch":
        cx.program.wanted.append(version)
    return link_of(version)


def host_variables(procedure: Scope) -> list[Entity]:
    """Those that an internal procedure uses, by itself or through the others that it calls."""
    found: dict[Entity, None] = {}
    reached = [procedure] if procedure.host and procedure.host.kind in PROCEDURES else []
    for current in reached:  # grows
        for scope in current.inner():
            for named in map(scope.find, used_names(scope)):
                if isinstance(named, Entity) and named.scope is procedure.host:
                    is_held = named.is_dummy or (named.is_variable and not named.has(STATIC))
                    found |= {named: None} if is_held else {}
                elif isinstance(named, Scope) and named.host is procedure.host:
                    own = procedure.host and procedure.host.entities.get(named.name)
                    found |= {own: None} if own and own.is_dummy else {}
                    reached += [named] * (named not in reached and named.kind in PROCEDURES)
        generics = procedure.host.generics.values() if procedure.host else ()
        listed = (procedure.host and procedure.host.scopes.get(x) for own in generics for x in own)
        reached += [x for x in listed if x and x not in reached]
    return list(found)


def used_names(scope: Scope) -> list[str]:
    declared = [(x.spec, x.dimensions, x.initializer) for x in scope.entities.values()]
    names = syntax.names_in([declared, scope.body])
    return names + [x for name in names for x in (scope.namelist(name) or (scope, []))[1]]


def host_symbols(cx: Unit, procedure: Scope) -> list[Symbol]:
    """The host's own, and never a private copy."""
    return [x for entity in host_variables(procedure) for x in cx.hosted[entity]]


def pointer_to(cx: Unit, named: Scope | Entity) -> Expr:
    """For a procedure that is an argument."""
    if dummy := dummy_procedure(named):
        symbol = cx.lookup(dummy) or cx.new_symbol(dummy.name, Pointer(VOID))
        return places.load(cx, places.of_symbol(cx, symbol)).expr
    if procedure := definition_of(cx, named):
        if host_variables(procedure):
            raise unsupported(f"Passing '{named.name}', which uses variables of its host,")
        link = wanted(cx, procedure, is_strided=True)
    elif in_c := cx.linking.definitions.named(linker_name(named)):
        link = cx.linking.want(in_c)
    else:
        raise invalid(f"No source file defines '{named.name}', which is passed here.")
    return places.of_symbol(
        cx, cx.image.symbol(link, named.name, Signature(VOID), cx.position)
    ).pointer


def dummy_procedure(named: Scope | Entity) -> Entity | None:
    is_declared = isinstance(named, Scope) and named.is_interface and named.host
    entity = (
        named.host.entities.get(named.name)
        if is_declared and isinstance(named, Scope) and named.host
        else named
    )
    return entity if isinstance(entity, Entity) and entity.is_dummy else None


def definition_of(cx: Unit, named: Scope | Entity) -> Scope | None:
    if isinstance(named, Scope) and not named.is_interface:
        return named
    return None if dummy_procedure(named) else cx.program.externals.get(linker_name(named))


def _interface_of(cx: Unit, named: Scope | Entity) -> Scope | None:
    """What the caller has been told or, failing that, the procedure itself."""
    if isinstance(named, Scope):
        return named
    if named.interface:
        if not isinstance(interface := named.scope.find(named.interface), Scope):
            raise invalid(f"There is no interface '{named.interface}' here.")
        return interface
    if found := definition_of(cx, named):
        own = [x for x in found.entities.values() if x.is_dummy or x.is_result]
        if any(
            x.is_assumed_shape or x.is_dynamic or x.has("value") or (x.is_result and x.rank)
            for x in own
        ):
            raise invalid(f"{named.name} needs an explicit interface. Put it in a module.")
    return found


# Choosing among procedures


def _matched(procedure: Scope, actuals: Sequence[Actual]) -> list[Actual | None]:
    optional = [procedure.entities[x].has("optional") for x in procedure.dummies]
    return matched(procedure.name, procedure.dummies, optional, actuals)


def _fits(cx: Unit, dummy: Entity, actual: Actual, is_elemental: bool) -> bool:
    if not (dummy.is_variable and isinstance(actual.value, Scalar | Array)):
        return not (dummy.is_variable or isinstance(actual.value, Scalar | Array))
    is_same = actual.value.type == form_of(cx, dummy).type
    return actual.value.type == NULL or (
        is_same and (is_elemental or actual.value.rank == dummy.rank)
    )


def specific(cx: Unit, name: str, actuals: Sequence[Actual]) -> Scope | None:
    """The procedure that a generic name or an operator means for these arguments."""
    for procedure in sorted(cx.names.specifics(name), key=lambda x: "elemental" in x.attributes):
        try:
            pairs = zip(procedure.dummies, _matched(procedure, actuals), strict=True)
        except SourceError:
            continue
        is_elemental = "elemental" in procedure.attributes
        if all(_fits(cx, procedure.entities[x], own, is_elemental) for x, own in pairs if own):
            return procedure
    return None


def _check(cx: Unit, name: str, dummy: Entity, actual: Actual, is_told: bool) -> None:
    """Without an interface, a wrong type is only a warning, and the bits are passed as they are."""
    if dummy.is_variable != isinstance(actual.value, Scalar | Array):
        wanted = "a value" if dummy.is_variable else "a procedure"
        if dummy.is_variable and not is_told and dummy.name not in used_names(dummy.scope):
            return
        raise invalid(f"The argument '{dummy.name}' of {name} must be {wanted}.")
    if not dummy.is_variable or (value := actual.operand).type == NULL:
        return
    is_exact = dummy.is_assumed_shape or dummy.is_dynamic or (is_told and not dummy.rank)
    if is_exact and value.rank != dummy.rank:
        raise invalid(f"'{dummy.name}' of {name} has the rank {dummy.rank}, not {value.rank}.")
    if dummy.has("intent(out)", "intent(inout)") and not value.is_variable:
        raise invalid(f"{name} sets '{dummy.name}', so {actual.node} must be a variable.")
    own = form_of(cx, dummy).type
    if value.type != own and not (own.definition and str(own) == str(value.type)):
        message = f"'{dummy.name}' of {name} is {own}, but {actual.node} is {value.type}."
        if is_told or not (own.has_parts and value.type.has_parts):
            raise invalid(message)
        cx.warn("argument-mismatch", f"{message} Its bits are passed as they are.")


# Calls


def call(
    cx: Unit, named: Scope | Entity, actuals: Sequence[Actual], is_function: bool
) -> Operand | None:
    """A subroutine with alternate returns gives the number of the one that it took."""
    if (interface := _interface_of(cx, named)) is None:
        assert isinstance(named, Entity)
        return _without_interface(cx, named, actuals, is_function)
    if is_function != (interface.kind == "function"):
        raise invalid(f"'{named.name}' is a {interface.kind}, and cannot be used like this.")
    given, is_told = _matched(interface, actuals), isinstance(named, Scope) or bool(named.interface)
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

    operands = [x and x.operand for x in given]
    found = arrays.elementwise(cx, on_elements, *operands)
    if is_function:
        reached = (interface.find(name) for name in used_names(interface))
        outer = (
            x
            for x in reached
            if isinstance(x, Entity) and x.scope is not interface and x.is_variable
        )
        return replace(found, uses=(*found.uses, *(Use(x, is_in_order=False) for x in outer)))
    arrays.for_elements(cx, found, lambda element: None)
    return None


def _call(
    cx: Unit, named: Scope | Entity, interface: Scope, given: Sequence[Actual | None], is_told: bool
) -> Operand | None:
    dummies = [interface.entities[name] for name in interface.dummies]
    for dummy, actual in zip(dummies, given, strict=True):
        if actual:
            _check(cx, named.name, dummy, actual, is_told)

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
        return replace(storage.operand_of(cx, own), uses=(), storage=None, is_variable=False)

    def fill(target: Operand) -> None:
        (own := Passing(cx)).add(result, Actual(None, replace(target, is_variable=True)))
        perform(own)

    like = _result_shape(cx, named, result, dict(zip(dummies, given, strict=True)))
    if like.rank:
        operands = (x.value for x in given if x and isinstance(x.value, Scalar | Array))
        uses = (*scattered(*operands), Use(None))
        if not owns_memory(cx, like.type):
            return replace(like, fill=fill, uses=uses)
        return assignments.ready(cx, replace(like, fill=fill))
    target = (
        strings.temporary(cx, like.length)
        if like.type == CHARACTER
        else lifetimes.new_scalar(cx, like)
    )
    fill(target)
    return target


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
            if dummy.name in names and isinstance(value, Array) and not dummy.is_dynamic:
                own = declared_shape(cx, dummy)
                extents = value.extents if dummy.is_assumed_shape else own.extents
                bound[dummy] = replace(value, lowers=own.lowers, extents=extents, storage=None)
    with cx.within(result.scope, bound):
        return replace(declared_shape(cx, result), lowers=None)


def _without_interface(
    cx: Unit, named: Entity, actuals: Sequence[Actual], is_function: bool
) -> Scalar | None:
    passing, type = Passing(cx), form_of(cx, named).type if is_function else None
    target = None
    if type and not is_returned(cx, named):
        like = declared_shape(cx, named)
        target = (
            strings.temporary(cx, like.length)
            if type == CHARACTER
            else lifetimes.new_scalar(cx, like)
        )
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
        values += (
            places.address_of(cx, places.of_symbol(cx, x)) for x in host_symbols(cx, procedure)
        )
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
        raise invalid(f"{named.name} returns {own}, but is {type} here. Declare it so.")
    return c_calls.emit(cx, cx.linking.want(defined), given, own)
