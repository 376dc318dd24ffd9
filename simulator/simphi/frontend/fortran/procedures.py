"""Translates the definition of a procedure or of the main program."""

import re
from collections.abc import Hashable
from typing import Any

from simphi.frontend.directives import variants
from simphi.frontend.fortran import callees, calls, reach, scalars, statements, storage, variables
from simphi.frontend.fortran.forms import bounds_type, form_of, variable_type
from simphi.frontend.fortran.parsing.directives import VECTOR
from simphi.frontend.fortran.scopes import Scope
from simphi.frontend.fortran.unit import Unit, Version
from simphi.frontend.fortran.values import Scalar
from simphi.frontend.lowering import functions
from simphi.frontend.lowering.types import BYTES, INT, VOID, DataType
from simphi.frontend.lowering.values import BOUNDS, ON_CARDS, Frame
from simphi.ir.nodes import Var
from simphi.ir.types import Type


def define(cx: Unit, version: Version) -> None:
    scope = version.procedure
    cx.strided = {scope, *filter(None, [scope.host])} if version.is_strided else set()
    frame = Frame(callees.link_of(version), scope.name)
    with cx.inside(frame), cx.within(scope), cx.at(scope.position), cx.scope():
        hosted = _hosted(cx, scope)
        own = scope.entities.get(scope.result)
        is_returned = bool(own and calls.is_returned(cx, own))
        has_number = "alternate returns" in scope.attributes
        _, result = functions.start(
            cx, form_of(cx, own).type.number if own and is_returned else INT if has_number else VOID
        )
        dummies = [
            *([own] if own and not is_returned else []),
            *(scope.entities[x] for x in scope.dummies),
        ]
        given = {x: variables.incoming(cx, x) for x in dummies}
        parameters = [x for each in given.values() for x in each.values]
        parameters += (each.length for each in given.values() if each.length)
        with cx.scope():
            if scope.kind == "program":
                parameters = _command(cx)
            variables.declare_all(cx, scope, given)
            with cx.leavable("return"):
                statements.sequence(cx, scope.body)
            if own and is_returned and frame.result:
                value = storage.variable(cx, own)
                assert isinstance(value, Scalar)
                scalars.store(cx, Scalar(value.type, place=frame.result), value)
        functions.finish(cx, [*parameters, *hosted], result, **_traits(cx, scope))


def parameter_count(cx: Unit, scope: Scope) -> int:
    own = scope.entities.get(scope.result)
    dummies = [
        *([own] if own and not calls.is_returned(cx, own) else []),
        *(scope.entities[x] for x in scope.dummies),
    ]
    return sum(
        len(x.values) + bool(x.length) for x in (variables.incoming(cx, dummy) for dummy in dummies)
    )


def _hosted(cx: Unit, scope: Scope) -> list[Var]:
    """An internal procedure has symbols of its own for its host's variables, which it is passed."""
    parameters: list[Var] = []
    for entity in reach.host_variables(scope):
        form = entity.is_variable and form_of(cx, entity)
        own: list[tuple[str, DataType, Hashable]] = [
            (entity.name, variable_type(cx, form) if form else BYTES, entity)
        ]
        if form and form.has_bounds:
            own.append((storage.bounds_name(entity), bounds_type(form), (entity, BOUNDS)))
        symbols = [variables.in_place(cx, *x, cx.variable(Type.POINTER, f"&{x[0]}")) for x in own]
        cx.hosted[entity] = symbols
        if form:
            variables.describe_in_place(cx, symbols[0], entity)
        parameters += (x.pointer for x in symbols)
    return parameters


def _command(cx: Unit) -> list[Var]:
    """The main program hands its arguments to the library, if the program asks for them."""
    parameters = [cx.variable(Type.I32), cx.variable(Type.POINTER)]
    words = set().union(*(x.words for x in cx.program.files.values()))
    if words & {"command_argument_count", "iargc", "get_command_argument", "getarg", "get_command"}:
        cx.routine("__fortran_start", VOID, *parameters)
    return parameters


def _traits(cx: Unit, scope: Scope) -> dict[str, Any]:
    steps = {}
    if VECTOR in scope.attributes:
        dummies = [scope.entities[x] for x in scope.dummies]
        types = {x.name: variable_type(cx, form_of(cx, x)) for x in dummies if x.is_variable}
        words = re.sub(
            r"\b(ref|val|uval) \( (\w+) \)", r"\2", " ".join(scope.vector_clauses)
        ).split()
        steps = variants.steps(words, scope.name, types)
        steps |= {f"&{name}": step for name, step in steps.items()}
    return {
        "never_inlined": "noinline" in scope.attributes,
        "simd_enabled": VECTOR in scope.attributes,
        "simd_steps": steps,
        "on_cards": ON_CARDS in scope.attributes,
    }
