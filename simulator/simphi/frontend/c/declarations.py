"""Translates declarations of variables, types and functions, in a block or in a file."""

import numpy as np
from pycparser import c_ast

from simphi.frontend.c import cilk, declarators, expressions, initializers, places, variants
from simphi.frontend.c.context import Context, Symbol, Value
from simphi.frontend.c.problems import CError, unsupported
from simphi.frontend.c.syntax import Cilk, Node
from simphi.frontend.c.types import CType, Number, Pointer, Scalar, Signature, Void, fixed_size
from simphi.ir.nodes import Const
from simphi.ir.program import Global


def declare(cx: Context, node: Node) -> None:
    """A name whose declaration is refused draws no further errors."""
    try:
        if isinstance(node, c_ast.StaticAssert):
            if not expressions.constant(cx, node.cond, "A static assertion"):
                raise CError("This static assertion does not hold.")
        else:
            _declare(cx, node)
    except CError:
        if name := getattr(node, "name", None):
            cx.declare(cx.new_symbol(name, Void())).is_broken = True
        raise


def _declare(cx: Context, node: Node) -> None:
    type = declarators.type_of(cx, node.type, node.name or "")
    if not node.name:
        return
    attributes = declarators.attributes(cx, node)
    if "_Thread_local" in node.storage:
        raise unsupported("Thread-local variables are not supported.")
    if isinstance(node, c_ast.Typedef):
        restricted = declarators.has_qualifier(cx, node, "restrict")
        symbol = cx.declare(cx.new_symbol(node.name, declarators.aliasing(type, attributes)))
        symbol.is_type, symbol.restricted, symbol.attributes = True, restricted, attributes
    elif isinstance(type, Signature):
        linked(cx, node, type, attributes)
    elif isinstance(type, Void):
        raise CError(f"The variable '{node.name}' cannot be void.")
    elif len(cx.scopes) == 1 or {"static", "extern"} & {*node.storage}:
        _global(cx, node, initializers.completed(cx, type, node.init), attributes)
    elif (old := cx.scopes[-1].ordinary.get(node.name)) and not old.is_broken:
        raise CError(f"'{node.name}' is declared already, at line {old.position.line}.")
    elif declarators.is_reference(node):
        if node.init is None:
            raise CError(f"The reference '{node.name}' needs an initializer.")
        reference(cx, node.name, expressions.address_of(cx, expressions.place(cx, node.init)))
    else:
        _local(cx, node, initializers.completed(cx, type, node.init), attributes)


def linked(cx: Context, node: Node, type: CType, attributes: dict[str, int]) -> Symbol:
    """The one symbol of a global or a function, whichever declaration it is met by."""
    visible, link = cx.scopes[0].ordinary.get(node.name), node.name
    if "static" in node.storage and len(cx.scopes) > 1 and not isinstance(type, Signature):
        link = f"{node.name}#{cx.frame.symbol}#{cx.position.line}"
    elif "static" in node.storage or (cx.is_cpp and _is_const(cx, node) and not node.storage):
        link = f"{node.name}#{cx.file}"
    elif visible and visible.link:
        link = visible.link
    symbol = cx.linker.symbol(cx, link, node.name, type)
    if isinstance(symbol.type, Signature) != isinstance(type, Signature):
        raise CError(f"'{node.name}' is something else at {symbol.position}.")
    symbol.attributes |= attributes | dict.fromkeys(cx.pushed, 1)
    if isinstance(type, Signature) and (cx.variant or "vector" in attributes):
        symbol.attributes["vector"], symbol.simd_steps = 1, variants.steps(cx, node, type)
    if link not in cx.linker.defined:
        symbol.type = type
    return cx.declare(symbol)


def _is_const(cx: Context, node: Node) -> bool:
    return declarators.has_qualifier(cx, node, "const")


def _qualify(cx: Context, symbol: Symbol, node: Node) -> None:
    symbol.is_const = _is_const(cx, node)
    symbol.restricted = declarators.has_qualifier(cx, node, "restrict")


def _global(cx: Context, node: Node, type: CType, attributes: dict[str, int]) -> None:
    symbol = linked(cx, node, type, attributes)
    assert symbol.link
    _qualify(cx, symbol, node)
    old = cx.linker.globals.get(symbol.link)
    if node.init is None and ("extern" in node.storage or old):
        return
    if old and (old.data or old.pointers):
        raise CError(f"'{node.name}' is defined already, at {old.position}.")
    if (size := fixed_size(type)) is None:
        raise CError(f"'{node.name}' is static, so its length must be a constant.")
    symbol.type, found = type, initializers.Contents()
    if node.init is not None:
        found = initializers.contents(cx, type, node.init, is_static=True)
        _remember_constant(cx, symbol, node.init)
    cx.linker.defined.add(symbol.link)
    cx.linker.globals[symbol.link] = Global(
        symbol.link, node.name, size, cx.position, bytes(found.data), tuple(found.pointers)
    )


def _remember_constant(cx: Context, symbol: Symbol, init: Node) -> None:
    """As in C++, a const number that is set to a constant is one itself."""
    if symbol.is_const and isinstance(symbol.type, Number) and not isinstance(init, Cilk):
        found = initializers.contents(cx, symbol.type, init, is_static=False)
        if found.data and not found.rest:
            kind = symbol.type.ir
            symbol.constant = Const(kind, np.frombuffer(found.data, kind.dtype).item())


def _local(cx: Context, node: Node, type: CType, attributes: dict[str, int]) -> None:
    symbol = cx.declare(places.new_variable(cx, node.name, type, attributes.get("aligned", 1)))
    _qualify(cx, symbol, node)
    target = places.of_symbol(cx, symbol)
    if isinstance(node.init, Cilk) and node.init.spawns:
        cilk.spawn(cx, node.init, target)
    elif node.init is not None:
        initializers.initialize(cx, target, node.init)
        _remember_constant(cx, symbol, node.init)
    elif isinstance(type, Scalar):  # so that no value seems to pass from one iteration to the next
        places.store(cx, target, Value(type, Const(type.ir, 0)))


def reference(cx: Context, name: str, address: Value) -> None:
    assert isinstance(address.type, Pointer)
    symbol = cx.declare(cx.new_symbol(name, address.type.to))
    symbol.frame, symbol.escapes = cx.frame, True
    cx.assign(symbol.pointer, address.expr)
