"""Evaluates expressions. A name with parentheses may be an array, a call or a structure."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from simphi.diagnostics import suggest
from simphi.frontend.fortran import (
    arrays,
    assignments,
    callees,
    calls,
    constants,
    constructors,
    designators,
    intrinsics,
    operators,
    scalars,
    storage,
    strings,
)
from simphi.frontend.fortran.arguments import Actual
from simphi.frontend.fortran.forms import form_of
from simphi.frontend.fortran.intrinsics.numbers import complex_from
from simphi.frontend.fortran.problems import invalid, unsupported
from simphi.frontend.fortran.scopes import PROCEDURES, Entity, Scope
from simphi.frontend.fortran.syntax import (
    Constructor,
    Evaluated,
    Keyword,
    Literal,
    Member,
    Name,
    Node,
    Operation,
    Reference,
    Triplet,
)
from simphi.frontend.fortran.unit import Unit
from simphi.frontend.fortran.values import CHARACTER, Array, Data, Operand, Scalar, literal, made
from simphi.frontend.lowering.operators import is_harmless, unchecked
from simphi.frontend.lowering.values import integer
from simphi.ir.types import Type

# Intrinsic procedures that simphi lacks
_LACKING = {"this_image", "num_images", "co_sum", "co_max", "co_min", "co_broadcast", "system"}
_LACKING |= {"execute_command_line", "c_loc", "c_f_pointer", "c_funloc", "c_associated", "dtime"}


def designated(cx: Unit, node: Node) -> Operand:
    if isinstance(node, Literal):
        return constants.of_literal(cx, node)
    cx.step()
    match node:
        case Evaluated():
            found: Operand = node.value
            return found
        case Name(name):
            return _named(cx, name)
        case Member():
            return designators.listed_member(cx, node) or _part(cx, node, [])
        case Reference():
            return _reference(cx, node)
        case Operation():
            return _operation(cx, node)
        case Constructor():
            return constructors.array(cx, node)
    raise invalid(f"'{node}' cannot stand here.")


def _named(cx: Unit, name: str) -> Operand:
    entity = cx.names.find(name)
    if isinstance(entity, Entity):
        if entity in cx.bound:
            return cx.bound[entity]
        if entity.has("parameter"):
            return constants.named(cx, entity)
        if entity.is_variable:
            return storage.variable(cx, entity)
    if entity:
        raise invalid(f"'{name}' is no variable and no constant.")
    hint = suggest(name, cx.names.entities)
    raise invalid(f"'{name}' is not declared. {hint if hint.startswith('Did') else ''}".strip())


def _part(cx: Unit, node: Member, references: Sequence[Reference]) -> Operand:
    """A component with its subscripts, which belong to each element if its parent is an array."""

    if isinstance(parent := cx.evaluated(node.base), Array):
        references = [_with_values(cx, x) for x in references]

    def select(whole: Scalar) -> Operand:
        found = designators.member(cx, whole, node)
        for reference in references:
            found = _subscripted(cx, found, reference)
        return found

    return designators.for_each(cx, parent, select)


def _with_values(cx: Unit, node: Reference) -> Reference:
    """Subscripts that all the elements of an array share are evaluated once, before its loops."""

    def once(part: Node) -> Node:
        if isinstance(part, Triplet):
            return Triplet(*(x and once(x) for x in (part.start, part.stop, part.step)))
        return Evaluated(str(part), arrays.invariant(cx, cx.evaluated(part)))

    return replace(node, arguments=tuple(map(once, node.arguments)))


def _subscripted(cx: Unit, whole: Operand, node: Reference) -> Operand:
    if isinstance(whole, Array) and not isinstance(node.base, Reference):
        return designators.subscripted(cx, whole, node)
    if whole.type != CHARACTER:
        raise invalid(f"{node.base} is no array and no function.")
    node = _with_values(cx, node) if whole.rank else node
    return designators.for_each(
        cx, whole, lambda x: designators.substring(cx, x, node.arguments, node.base)
    )


def _reference(cx: Unit, node: Reference) -> Operand:
    base = node.base
    if isinstance(base, Member) and not designators.listed_member(cx, base):
        return _part(cx, base, [node])
    if isinstance(base, Reference) and isinstance(base.base, Member):
        return _part(cx, base.base, [base, node])
    if isinstance(base, Name):
        named = cx.names.find(base.name)
        is_data = isinstance(named, Entity) and (
            named.is_variable or named.has("parameter", "associate")
        )
        if (
            isinstance(named, Entity)
            and named.is_result
            and not named.rank
            and not any(isinstance(x, Triplet) for x in node.arguments)
        ):
            raise invalid(f"To call itself, {base} needs `recursive` and a `result(...)`.")
        if not is_data:
            found = called(cx, base.name, node.arguments, is_function=True)
            if found is None:
                raise invalid(f"{base} is a subroutine. Write `call {base}`.")
            return found
    return _subscripted(cx, cx.designated(base), node)


# Calls


def _actual(cx: Unit, node: Node) -> Actual:
    keyword, node = (node.name, node.value) if isinstance(node, Keyword) else ("", node)
    named = cx.names.find(node.name) if isinstance(node, Name) else None
    if (isinstance(named, Scope) and named.kind in PROCEDURES) or (
        isinstance(named, Entity) and named.has("external")
    ):
        return Actual(node, callees.pointer_to(cx, named), keyword)
    if isinstance(named, Entity) and named.has("intrinsic"):
        return Actual(node, callees.pointer_to(cx, cx.program.wrapper(named)), keyword)
    return Actual(node, cx.designated(node), keyword)


def called(cx: Unit, name: str, arguments: Sequence[Node], is_function: bool) -> Operand | None:
    named = cx.names.find(name)
    if isinstance(named, Entity) and named.has("statement function"):
        return _statement_function(cx, named, arguments)
    actuals = (
        [_actual(cx, x) for x in arguments]
        if not _is_type(named) or cx.names.specifics(name)
        else []
    )
    if procedure := callees.specific(cx, name, actuals):
        return calls.call(cx, procedure, actuals, is_function)
    if isinstance(named, Scope) and _is_type(named):
        return constructors.structure(cx, named, arguments)
    table = intrinsics.FUNCTIONS if is_function else intrinsics.SUBROUTINES
    is_declared = isinstance(named, Scope) or bool(named and named.has("declared external"))
    if name in table and not (
        named
        and is_declared
        and (callees.definition_of(cx, named) or callees.dummy_procedure(named))
    ):
        return intrinsics.apply(cx, name, table[name], actuals)
    if cx.names.specifics(name) and not isinstance(named, Scope):
        types = ", ".join(f"{x.operand.type}{'(:)' * bool(x.operand.rank)}" for x in actuals)
        raise invalid(f"No procedure of the generic {name} takes ({types}).")
    named = named or Entity(name, cx.names, cx.position, attributes={"external"})
    if isinstance(named, Entity) and not named.has("external", "intrinsic"):
        raise invalid(f"'{name}' is no procedure.")
    is_own = callees.definition_of(cx, named) or callees.dummy_procedure(named)
    if not (is_own or cx.linking.definitions.named(callees.linker_name(named))):
        if intrinsics.services.c_name(name):
            return intrinsics.services.call_c(cx, name, actuals)
        if name in _LACKING or name.startswith("mpi_"):
            raise unsupported(f"The procedure {name}")
    return calls.call(cx, named, actuals, is_function)


def _is_type(named: object) -> bool:
    return isinstance(named, Scope) and named.kind == "type"


def _statement_function(cx: Unit, function: Entity, arguments: Sequence[Node]) -> Scalar:
    def as_declared(entity: Entity, value: Scalar) -> Scalar:
        type = form_of(cx, entity).type
        if type == value.type == CHARACTER and (length := form_of(cx, entity).length) is not None:
            strings.store(cx, fitted := strings.temporary(cx, integer(length)), value)
            return fitted
        return scalars.held(cx, scalars.converted(cx, value, type)) if type.has_parts else value

    if len(arguments) != len(function.dummies) or function in cx.bound:
        raise invalid(
            f"{function.name} takes {len(function.dummies)} arguments, and cannot use itself."
        )
    dummies = [x for x in map(function.scope.find, function.dummies) if isinstance(x, Entity)]
    bound = {
        x: as_declared(x, cx.scalar(node)) for x, node in zip(dummies, arguments, strict=False)
    }
    assert function.initializer
    with cx.within(function.scope, {**bound, function: literal(cx.default_integer, 0)}):
        return as_declared(function, cx.scalar(function.initializer))


# Operators


def _parenthesized(cx: Unit, value: Operand) -> Operand:
    """The value of `(x)`, which is no longer a variable."""
    if isinstance(value, Array):
        return replace(value, lowers=None, strides=None, storage=None, is_variable=False)
    if not value.is_variable:
        return value
    if value.type.has_parts:
        return made(value.type, *scalars.parts(cx, value))
    return assignments.copied_scalar(cx, value)


def _operation(cx: Unit, node: Operation) -> Operand:
    if (operator := node.operator) == ",":
        parts = [cx.scalar(x) for x in node.operands]
        kinds = (x.type.kind for x in parts if x.type.category == "real")
        return complex_from(cx, Data("complex", max(kinds, default=cx.dialect.real)), *parts)
    first = cx.evaluated(node.operands[0])
    if operator == "()":
        return _parenthesized(cx, first)
    if operator in (".and.", ".or.") and (truth := _short_circuit(cx, node, first)):
        return truth
    operands = [first, *map(cx.evaluated, node.operands[1:])]
    is_intrinsic = operators.is_intrinsic(operator, *(x.type for x in operands))
    actuals = [Actual(*pair) for pair in zip(node.operands, operands, strict=True)]
    is_plain = is_intrinsic and len({x.rank for x in operands} - {0}) < 2
    if not is_plain and (procedure := callees.specific(cx, operator, actuals)):
        found = calls.call(cx, procedure, actuals, is_function=True)
        assert found
        return found
    return arrays.elementwise(cx, partial(operators.applied, cx, operator), *operands)


def _short_circuit(cx: Unit, node: Operation, first: Operand) -> Scalar | None:
    """The second operand is left out where that is safer, as in `i <= n .and. a(i) > 0`."""
    if isinstance(first, Array) or first.type.category != "logical":
        return None
    operator = node.operator
    with cx.nested() as block, cx.full_expression():
        second = cx.evaluated(node.operands[1])
        is_truth = isinstance(second, Scalar) and second.type.category == "logical"
        value = scalars.truth(cx, second) if is_truth and isinstance(second, Scalar) else None
        if value and not block and is_harmless(cx, value):
            return operators.applied(cx, operator, first, made(second.type, unchecked(value)))
        if value:
            cx.assign(result := cx.variable(Type.BOOL), value)
    if not value:
        return None
    cx.assign(result, scalars.truth(cx, first))
    with cx.only_if(result if operator == ".and." else cx.op("not", result)):
        cx.emit(*block)
    return made(first.type, result)
