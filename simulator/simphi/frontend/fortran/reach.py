"""Finds the variables that a name may reach: through an association, or by way of procedures.

It goes by the names in the source, and follows each procedure to those that it calls.
"""

from collections.abc import Iterator

from simphi.frontend.fortran import syntax
from simphi.frontend.fortran.forms import form_of, has_component
from simphi.frontend.fortran.scopes import PROCEDURES, Entity, Scope
from simphi.frontend.fortran.storage import STATIC
from simphi.frontend.fortran.unit import Unit
from simphi.frontend.fortran.values import INDEX, VariablePart, literal, scattered

_IMPURE_INTRINSICS = ("rand", "irand", "ran", "drand")


def used_names(scope: Scope) -> list[str]:
    """The names that a scope uses, with those in its namelists and statement functions."""
    declared = [(x.spec, x.dimensions, x.initializer) for x in scope.entities.values()]
    names = syntax.names_in([declared, scope.body])
    seen = set(names)
    for name in names:  # grows
        named = scope.find(name)
        if isinstance(named, Entity) and named.has("statement function"):
            more = syntax.names_in(named.initializer)
        else:
            more = (scope.namelist(name) or (scope, []))[1]
        names += (x for x in more if x not in seen)
        seen.update(more)
    return names


def host_variables(procedure: Scope) -> list[Entity]:
    """The host's variables that an internal procedure uses, itself or through its callees."""
    if not ((host := procedure.host) and host.kind in PROCEDURES):
        return []
    found: dict[Entity, None] = {}
    generic = (host.scopes.get(name) for names in host.generics.values() for name in names)
    reached = list(dict.fromkeys([procedure, *filter(None, generic)]))
    for current in reached:  # grows
        for named in (x.find(name) for x in current.inner() for name in used_names(x)):
            if isinstance(named, Scope) and named.host is host:
                reached += [named] * (named not in reached and named.kind in PROCEDURES)
                named = host.entities.get(named.name)  # a dummy with an interface
            if not (isinstance(named, Entity) and named.scope is host):
                continue
            if named.is_dummy or (named.is_variable and not named.has(STATIC)):
                found[named] = None
    return list(found)


def _procedures(cx: Unit, scope: Scope, name: str) -> Iterator[Scope | None]:
    """The procedures that a name or an operator may call.

    None stands for one whose source is not at hand.
    """
    named = scope.find(name)
    for own in (*scope.specifics(name), named):
        if isinstance(own, Scope) and own.kind in PROCEDURES and not own.is_interface:
            yield own
        elif isinstance(own, Scope) and own.is_interface:
            yield cx.program.externals.get(own.binding or f"{own.name}_")
        elif isinstance(own, Entity) and own.is_dummy and own.has("external"):
            yield None
    is_external = not named or (isinstance(named, Entity) and named.has("external"))
    if is_external and f"{name}_" in cx.program.externals:
        yield cx.program.externals[f"{name}_"]


def _operators(node: object) -> list[str]:
    return [x.operator for x in syntax.walk(node) if isinstance(x, syntax.Operation)]


def _any_part(cx: Unit, variable: Entity) -> VariablePart:
    type = form_of(cx, variable).type
    leads_on = variable.has("pointer") or has_component(cx, type, lambda x: x.has("pointer"))
    return VariablePart(variable, (), 0 if leads_on else None, False)


def of_procedure(cx: Unit, procedure: Scope | None) -> tuple[VariablePart, ...]:
    """The variables other than its own and its arguments."""
    found: dict[VariablePart, None] = {}
    reached = [procedure]
    for current in reached:  # grows
        if current is None:
            found[VariablePart(None)] = None
        for scope in current.inner() if current else ():
            for name in dict.fromkeys([*used_names(scope), *_operators(scope.body)]):
                named = scope.find(name)
                if not (isinstance(named, Entity) and named.is_variable):
                    reached += [x for x in _procedures(cx, scope, name) if x not in reached]
                elif named.scope.unit not in reached or named.has("common"):
                    found[_any_part(cx, named)] = None
    return tuple(found)


def of_name(cx: Unit, name: str) -> tuple[VariablePart, ...]:
    """Any part of a variable, or what a function or an operator may read."""
    if isinstance(named := cx.names.find(name), Entity):
        if named.has("statement function") and named not in cx.bound:
            with cx.within(named.scope, {named: literal(INDEX, 0)}):
                return of_expression(cx, named.initializer)
        if named in cx.bound:
            return scattered(cx.bound[named])
        if named.is_variable:
            return (_any_part(cx, named),)
    return tuple(use for x in _procedures(cx, cx.names, name) for use in of_procedure(cx, x))


def of_expression(cx: Unit, node: object) -> tuple[VariablePart, ...]:
    names = dict.fromkeys([*syntax.names_in(node), *_operators(node)])
    return tuple(use for name in names for use in of_name(cx, name))


def is_pure(cx: Unit, node: object) -> bool:
    """Whether it may be evaluated more than once, and in any order."""
    names = [*syntax.names_in(node), *_operators(node)]
    called = (x for name in names for x in _procedures(cx, cx.names, name))
    return set(names).isdisjoint(_IMPURE_INTRINSICS) and all(
        x and x.attributes & {"pure", "elemental"} and "impure" not in x.attributes for x in called
    )
