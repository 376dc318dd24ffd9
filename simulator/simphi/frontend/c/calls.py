"""Translates calls: of the program's functions, of the library's, and through pointers."""

from collections.abc import Sequence

from pycparser import c_ast

from simphi.diagnostics import suggest
from simphi.frontend.c import builtins, expressions, functions, notation, operators, places
from simphi.frontend.c.context import Context, Frame, Symbol, Value, integer
from simphi.frontend.c.problems import CError, refused
from simphi.frontend.c.syntax import Node, text_of
from simphi.frontend.c.types import (
    DOUBLE,
    CType,
    Number,
    Pointer,
    Scalar,
    Signature,
    Struct,
    promoted,
    spelt,
)
from simphi.ir.constructs import Construct
from simphi.ir.nodes import Call, Expr, Var
from simphi.ir.program import MOST_ARGUMENTS
from simphi.ir.types import Type
from simphi.libc import FUNCTIONS

_ALLOCATORS = ("malloc", "alloc", "memalign")  # the names of those that return a new object end so


def call(cx: Context, node: Node) -> Value:
    nodes = node.args.exprs if node.args else []
    visible = cx.lookup(node.name.name) if isinstance(node.name, c_ast.ID) else None
    if isinstance(node.name, c_ast.ID) and (not visible or isinstance(visible.type, Signature)):
        name = node.name.name
        if symbol := defined(cx, name):
            assert symbol.link and isinstance(symbol.type, Signature)
            given = arguments(cx, nodes, symbol.type)
            return emit(cx, symbol.link, name, symbol.type, given)
        if name in builtins.ON_SYNTAX:
            return builtins.ON_SYNTAX[name](cx, nodes)
        if name.startswith("__sec_"):
            return notation.function(cx, name, nodes)
        return named(cx, name, arguments(cx, nodes))
    pointer = expressions.value(cx, node.name)
    if not (isinstance(pointer.type, Pointer) and isinstance(pointer.type.to, Signature)):
        raise CError(f"{text_of(node.name)} is no function.")
    callee = cx.assign(cx.variable(Type.POINTER), pointer.expr)
    given = arguments(cx, nodes, pointer.type.to)
    return emit(cx, callee, text_of(node.name), pointer.type.to, given)


def defined(cx: Context, name: str) -> Symbol | None:
    """The function of this name that has a body, in the program or in the library."""
    visible = cx.lookup(name)
    return cx.linker.function(visible.link if visible and visible.link else name)


def arguments(cx: Context, nodes: list[Node], signature: Signature | None = None) -> list[Value]:
    """They are evaluated from the last to the first, as compilers for this processor did."""
    values: list[Value] = []
    for k in reversed(range(len(nodes))):
        with cx.nested() as effects:
            if signature and k in signature.references:
                found = expressions.address_of(cx, expressions.place(cx, nodes[k]))
            else:
                found = expressions.value(cx, nodes[k])
        values = [found, *(places.pinned(cx, later) if effects else later for later in values)]
        cx.emit(*effects)
    return values


def named(cx: Context, name: str, values: list[Value]) -> Value:
    """A call of the library's function."""
    if symbol := cx.linker.function(name):
        assert symbol.link and isinstance(symbol.type, Signature)
        return emit(cx, symbol.link, name, symbol.type, values)
    if found := builtins.on_values(cx, name, values):
        return found
    if signature := _library_signature(name):
        cx.linker.needs_host |= name.startswith(("_Offload", "omp_get_num_devices"))
        result = emit(cx, name, name, signature, values)
        if name.endswith(_ALLOCATORS) and name != "realloc" and isinstance(result.expr, Var):
            cx.linker.origins.fresh.add(result.expr)
        return result
    hint = suggest(
        name, [*FUNCTIONS, *(s.name for s in cx.linker.symbols.values() if s.name != name)]
    )
    message = (
        f"No source file defines {name}(), and it is not in the library. "
        f"{hint if hint.startswith('Did') else 'List all the files under `workload`.'}"
    )
    raise refused(name) or CError("" if cx.linker.is_incomplete else message, "undefined-function")


def _library_signature(name: str) -> Signature | None:
    if name not in FUNCTIONS:
        return None
    function = FUNCTIONS[name]
    parameters = tuple(spelt(type) for type in function.parameters if type != "...")
    return Signature(spelt(function.result), parameters, "..." in function.parameters)


def passed(cx: Context, name: str, signature: Signature, values: Sequence[Value]) -> list[Expr]:
    types: Sequence[CType] = signature.parameters or ()
    is_open = signature.variadic or signature.parameters is None
    if len(values) < len(types) or (len(values) > len(types) and not is_open):
        raise CError(f"{name}() takes {len(types)} arguments, not {len(values)}.")
    if len(values) >= MOST_ARGUMENTS:
        raise CError(f"A call must have fewer than {MOST_ARGUMENTS} arguments.")
    found = []
    for k, value in enumerate(values):
        type = types[k] if k < len(types) else _by_default(value.type)
        is_like = isinstance(type, Struct) and isinstance(value.type, Struct)
        found.append(value.expr if is_like else operators.converted(cx, value, type).expr)
    return found


def _by_default(type: CType) -> Scalar:
    if not isinstance(type, Scalar):
        raise CError(f"A value of the type {type} cannot be passed here.")
    return type if not isinstance(type, Number) else DOUBLE if type.ir.is_float else promoted(type)


def emit(
    cx: Context,
    callee: str | Var | Construct,
    name: str,
    signature: Signature,
    values: Sequence[Value],
    before: Sequence[Expr] = (),
) -> Value:
    """`before` has a construct's own arguments."""
    given, type = passed(cx, name, signature, values), signature.result
    if isinstance(type, Struct):
        target = places.temporary(cx, type).pointer
        cx.emit(Call(callee, (*before, target, *given), None, cx.position))
        return Value(type, target)
    result = cx.variable(type.ir) if isinstance(type, Scalar) else None
    cx.emit(Call(callee, (*before, *given), result, cx.position))
    return Value(type, result or integer(0))


def function_symbol(cx: Context, name: str) -> Symbol | None:
    """For a function whose address is taken. One without a body gets a body that calls it."""
    if symbol := defined(cx, name):
        return symbol
    signature = builtins.signature(name) or _library_signature(name)
    if signature is None or signature.variadic:
        return None
    symbol = cx.linker.symbol(cx, f"{name}#pointer", name, signature)
    assert symbol.link
    if symbol.link not in cx.linker.defined:
        cx.linker.defined.add(symbol.link)
        with cx.inside(Frame(symbol.link, name)) as frame:
            _, result = functions.start(cx, signature.result)
            types = [type for type in signature.parameters or () if isinstance(type, Scalar)]
            parameters = [cx.variable(type.ir) for type in types]
            found = named(cx, name, list(map(Value, types, parameters)))
            if frame.result:
                places.store(cx, frame.result, found)
            functions.finish(cx, parameters, result)
    return symbol
