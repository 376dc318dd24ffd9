"""Translates function definitions, and outlines statements into functions of their own.

A parallel region, a task or an offload is outlined. The variables that it uses become its
parameters: by value if it only reads them and their address is never taken, or else by pointer.
"""

from collections.abc import Callable

from pycparser import c_ast

from simphi.frontend.c import declarations, declarators, places, statements
from simphi.frontend.c.context import Context, Frame, Jump, Place, Symbol, Value
from simphi.frontend.c.problems import CError, unsupported
from simphi.frontend.c.syntax import Node
from simphi.frontend.c.types import INT, CType, Pointer, Scalar, Signature, Struct, fixed_size
from simphi.ir.constructs import TASKWAIT
from simphi.ir.nodes import Block, Call, Expr, Load, Scope, Var
from simphi.ir.program import MOST_ARGUMENTS, Function
from simphi.ir.registers import InRegisters, plain_accesses, register
from simphi.ir.types import Type


def announce(cx: Context, node: Node) -> Symbol:
    """Declares a function at its definition. Its body is translated once all are known."""
    if not isinstance(node.decl.type, c_ast.FuncDecl):
        raise CError("A body must follow a function's parameters.")
    _modernize(node)
    type = declarators.type_of(cx, node.decl.type)
    assert isinstance(type, Signature)
    if type.variadic:
        raise unsupported("Functions with variable arguments are not supported.")
    if "inline" in node.decl.funcspec and not node.decl.storage:
        node.decl.storage = ["static"] * (node.decl.name in cx.linker.defined)
    symbol = declarations.linked(cx, node.decl, type, declarators.attributes(cx, node.decl))
    assert symbol.link
    if symbol.link in cx.linker.defined:
        raise CError(f"'{symbol.name}' is defined already, at {symbol.position}.")
    cx.linker.defined.add(symbol.link)
    symbol.type = Signature(type.result, type.parameters or (), False, type.references)
    symbol.position = cx.position
    return symbol


def _modernize(node: Node) -> None:
    """Moves the parameters of an old-style definition into its parentheses."""
    given = node.decl.type.args.params if node.decl.type.args else []
    declared = {getattr(item, "name", None): item for item in node.param_decls or ()}
    for k, name in enumerate(given):
        if isinstance(name, c_ast.ID):
            plain = c_ast.TypeDecl(name.name, [], None, c_ast.IdentifierType(["int"]))
            implicit = c_ast.Decl(name.name, [], [], [], [], plain, None, None, name.coord)
            given[k] = declared.get(name.name, implicit)


def define(cx: Context, symbol: Symbol, node: Node) -> None:
    assert symbol.link and isinstance(symbol.type, Signature)
    frame = Frame(symbol.link, symbol.name)
    with cx.inside(frame), cx.scope():
        parameters, result = start(cx, symbol.type.result)
        for declaration in declarators.parameters_of(node.decl.type):
            parameters.append(_parameter(cx, declaration))
        frame.jumps["return"] = end = Jump(next(cx.numbers))
        with cx.nested() as body:
            statements.sequence(cx, node.body.block_items or [])
        cx.emit(Scope(end.label, tuple(body), cx.position))
        if frame.spawns:
            cx.emit(Call(TASKWAIT, (), None, cx.position))
        finish(cx, parameters, result, symbol)


def start(cx: Context, type: CType) -> tuple[list[Var], Var | None]:
    """Makes room for the result. It returns the hidden parameters, and the result's variable."""
    if isinstance(type, Struct):
        fixed_size(type)
        target = cx.variable(Type.POINTER)
        cx.frame.result = Place(type, target, "the result")
        return [target], None
    if not isinstance(type, Scalar):
        return [], None
    cx.frame.result = places.temporary(cx, type, "")
    assert isinstance(cx.frame.result.pointer, Var)
    return [], register(cx.frame.result.pointer, 0, type.ir)


def _parameter(cx: Context, node: Node) -> Var:
    type, name = declarators.parameter_type(cx, node), node.name or ""
    incoming = cx.variable(type.ir if isinstance(type, Scalar) else Type.POINTER, name)
    cx.linker.origins.parameters.add(incoming)
    if declarators.is_reference(node):
        declarations.reference(cx, name, Value(type, incoming))
    else:
        symbol = cx.declare(places.new_variable(cx, name, type))
        symbol.restricted = isinstance(type, Pointer) and declarators.has_qualifier(
            cx, node, "restrict"
        )
        places.store(cx, places.of_symbol(cx, symbol), Value(type, incoming))
    return incoming


def finish(
    cx: Context, parameters: list[Var], result: Var | None, symbol: Symbol | None = None
) -> None:
    """Hands the current frame to the linker, with what can leave memory moved to variables."""
    frame, attributes = cx.frame, symbol.attributes if symbol else {}
    for name, jump in frame.jumps.items():
        for position, _ in jump.origins if name.endswith(":") else ():
            message = (
                f"goto can only jump forward, to a label of a block around it: '{name}' is none."
            )
            cx.problems.add(unsupported(message), position)
    if len(parameters) > MOST_ARGUMENTS:
        raise CError(f"A function or a construct may take at most {MOST_ARGUMENTS} variables.")
    body = tuple(frame.block)
    plain = plain_accesses(body, {local.pointer: local.size for local in frame.locals})
    cx.linker.functions[frame.symbol] = Function(
        frame.symbol,
        frame.name,
        tuple(parameters),
        InRegisters(plain).block(body),
        result,
        cx.position,
        tuple(local for local in frame.locals if local.pointer not in plain),
        frame.addresses,
        frozenset(s.pointer for s in frame.captured if s.pointer in parameters),
        cx.file,
        never_inlined="noinline" in attributes,
        simd_enabled="vector" in attributes,
        simd_steps={str(parameters[k]): step for k, step in symbol.simd_steps.items()}
        if symbol
        else {},
        on_cards=symbol is None or bool({"target", "_Cilk_shared"} & attributes.keys()),
    )


def child(cx: Context, kind: str) -> Frame:
    """For a statement to outline. Its symbol is the same in both passes."""
    if cx.frame.kind == "scratch":
        raise CError("A construct cannot stand inside this expression.")
    return Frame(cx.linker.outlined_symbol(cx), cx.frame.name, kind, cx.frame)


def only_read(body: Block, symbols: list[Symbol]) -> list[Symbol]:
    """The scalars among them that the block only loads."""
    sizes = {s.pointer: s.type.ir.size for s in symbols if isinstance(s.type, Scalar)}
    uses = plain_accesses(body, sizes)
    return [
        symbol
        for symbol in symbols
        if symbol.pointer in uses and all(isinstance(use, Load) for use in uses[symbol.pointer])
    ]


def outline(
    cx: Context, kind: str, lower: Callable[[], None], given: list[Expr] | None = None
) -> tuple[str, list[Expr]]:
    """A function of what `lower` emits, and its arguments. `given` has variables that it uses."""
    with cx.inside(child(cx, kind)) as frame, cx.scope():
        lower()
        by_value = only_read(tuple(frame.block), [s for s in frame.captured if not s.escapes])
        frame.block = list(InRegisters(s.pointer for s in by_value).block(tuple(frame.block)))
        passed = [variable for variable in dict.fromkeys(given or ()) if isinstance(variable, Var)]
        parameters = [
            register(s.pointer, 0, _scalar_type(s)) if s in by_value else s.pointer
            for s in frame.captured
        ]
        finish(cx, parameters + passed, None)
    outer = [places.of_symbol(cx, symbol) for symbol in frame.captured]
    arguments = [places.load(cx, p).expr if p.symbol in by_value else p.pointer for p in outer]
    return frame.symbol, [*arguments, *passed]


def _scalar_type(symbol: Symbol) -> Type:
    return symbol.type.ir if isinstance(symbol.type, Scalar) else INT.ir
