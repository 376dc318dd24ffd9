"""Finds what a call leads to: a definition, an interface, or the procedure behind a generic name.

It also checks the actual arguments against that procedure's dummies.
"""

from collections.abc import Sequence

from simphi.frontend.fortran.arguments import Actual, matched
from simphi.frontend.fortran.forms import form_of
from simphi.frontend.fortran.problems import invalid, unsupported
from simphi.frontend.fortran.reach import host_variables, used_names
from simphi.frontend.fortran.scopes import Entity, Scope
from simphi.frontend.fortran.storage import path_of
from simphi.frontend.fortran.unit import Unit, Version
from simphi.frontend.fortran.values import (
    NULL,
    Array,
    Scalar,
)
from simphi.frontend.lowering import places
from simphi.frontend.lowering.problems import SourceError
from simphi.frontend.lowering.types import VOID, Pointer, Signature
from simphi.ir.nodes import Const, Expr
from simphi.ir.types import Type


def linker_name(procedure: Scope | Entity) -> str:
    return procedure.binding or f"{procedure.name}_"


def link_of(version: Version) -> str:
    procedure = version.procedure
    if procedure.kind == "program":
        return "main"
    return f"{procedure.name}#{path_of(procedure)}{' strided' * version.is_strided}"


def wanted(cx: Unit, procedure: Scope, is_strided: bool = False) -> str:
    """Queues a version of a procedure for translation, and returns its link."""
    host = procedure.host
    has_shapes = any(procedure.entities[x].is_assumed_shape for x in procedure.dummies)
    version = Version(procedure, (is_strided and has_shapes) or (host in cx.strided))
    if version not in cx.program.wanted and cx.frame.kind != "scratch":
        cx.program.wanted.append(version)
    return link_of(version)


def pointer_to(cx: Unit, named: Scope | Entity) -> Expr:
    """The address of a procedure that is passed as an argument."""
    if dummy := dummy_procedure(named):
        symbol = cx.lookup(dummy) or cx.new_symbol(dummy.name, Pointer(VOID))
        return places.load(cx, places.of_symbol(cx, symbol)).expr
    if procedure := definition_of(cx, named):
        if host_variables(procedure):
            raise unsupported(f"Passing '{named.name}', which uses variables of its host,")
        link = wanted(cx, procedure, is_strided=True)
    elif in_c := cx.linking.definitions.named(linker_name(named)):
        link = cx.linking.want(in_c)
    elif cx.image.is_part:
        return Const(Type.POINTER, 0)
    else:
        raise invalid(f"No source file defines '{named.name}', which is passed here.")
    return places.of_symbol(
        cx, cx.image.symbol(link, named.name, Signature(VOID), cx.position)
    ).pointer


def dummy_procedure(named: Scope | Entity) -> Entity | None:
    if isinstance(named, Entity):
        return named if named.is_dummy else None
    entity = named.host.entities.get(named.name) if named.is_interface and named.host else None
    return entity and dummy_procedure(entity)


def definition_of(cx: Unit, named: Scope | Entity) -> Scope | None:
    if isinstance(named, Scope) and not named.is_interface:
        return named
    return None if dummy_procedure(named) else cx.program.externals.get(linker_name(named))


def interface_of(cx: Unit, named: Scope | Entity) -> Scope | None:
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


def actuals_for(procedure: Scope, actuals: Sequence[Actual]) -> list[Actual | None]:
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
            pairs = zip(procedure.dummies, actuals_for(procedure, actuals), strict=True)
        except SourceError:
            continue
        is_elemental = "elemental" in procedure.attributes
        if all(_fits(cx, procedure.entities[x], own, is_elemental) for x, own in pairs if own):
            return procedure
    return None


def check_argument(cx: Unit, name: str, dummy: Entity, actual: Actual, is_told: bool) -> None:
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
