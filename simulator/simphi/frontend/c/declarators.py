"""Works out the types and attributes that declarations spell."""

from collections.abc import Iterable
from dataclasses import replace

from pycparser import c_ast

from simphi.frontend.c import expressions, operators, places
from simphi.frontend.c.context import Context, Frame, Symbol, Value
from simphi.frontend.c.parser import REFERENCE, Parser
from simphi.frontend.c.problems import CError, unsupported
from simphi.frontend.c.syntax import Attribute, Node
from simphi.frontend.c.types import (
    INT,
    LONG,
    Array,
    CType,
    Member,
    Number,
    Pointer,
    Signature,
    Struct,
    Void,
    alignment,
    basic,
    fixed_size,
)
from simphi.ir.folding import constant
from simphi.ir.nodes import Const

_REFUSED = ("packed", "vector_size", "constructor", "destructor", "cleanup", "thread")


def type_of(cx: Context, node: Node, name: str = "") -> CType:
    """`name` is that of the variable, for the lengths of its arrays."""
    match node:
        case c_ast.TypeDecl() | c_ast.Typename():
            return type_of(cx, node.type, name)
        case c_ast.IdentifierType():
            return _named(cx, node.names)
        case c_ast.PtrDecl():
            return Pointer(type_of(cx, node.type, name))
        case c_ast.ArrayDecl():
            return _array(cx, node, name)
        case c_ast.FuncDecl():
            return _signature(cx, node)
        case c_ast.Struct() | c_ast.Union():
            return _struct(cx, node)
        case c_ast.Enum():
            return _enum(cx, node)
        case c_ast.TypeOf():
            return expressions.type_of(cx, node.expr)
    raise unsupported("This type is not supported.")


def _named(cx: Context, words: list[str]) -> CType:
    symbol = cx.lookup(words[0])
    if symbol and (symbol.is_broken or symbol.is_type):
        if symbol.is_broken:
            raise CError
        return symbol.type
    if "long" in words and "double" in words:
        cx.warn("long-double", "long double is computed and timed as double, in 8 bytes.")
    return basic(words)


def _array(cx: Context, node: Node, name: str) -> CType:
    element = type_of(cx, node.type, f"{name}[]")
    if isinstance(element, Void | Signature):
        raise CError(f"There can be no array of {element}.")
    fixed_size(element)
    if node.dim is None or (isinstance(node.dim, c_ast.ID) and node.dim.name == "*"):
        return Array(element, None)
    length = operators.index(cx, expressions.value(cx, node.dim), "An array's length")
    if isinstance(length, Const):
        if length.value < 0:
            raise CError(f"An array's length cannot be negative, as {length.value} is.")
        return Array(element, int(length.value))
    holder = cx.declare(places.new_variable(cx, f"the length of {name or next(cx.numbers)}", LONG))
    places.store(cx, places.of_symbol(cx, holder), Value(LONG, length))
    return Array(element, holder)


def parameters_of(function: Node) -> list[Node]:
    """The declarations in a declarator's parentheses, without `void` and `...`."""
    given = function.args.params if function.args else []
    match given:
        case [c_ast.Typename(type=c_ast.TypeDecl(type=c_ast.IdentifierType(names=["void"])))]:
            return []
    return [node for node in given if not isinstance(node, c_ast.EllipsisParam)]


def parameter_type(cx: Context, node: Node) -> CType:
    declarator, name = node.type, node.name or ""
    if isinstance(declarator, c_ast.ArrayDecl):
        return Pointer(type_of(cx, declarator.type, f"{name}[]"))
    type = type_of(cx, declarator, name)
    if isinstance(type, Void):
        raise CError("A parameter cannot be void.")
    if isinstance(type, Signature):
        return Pointer(type)
    return Pointer(type.of) if isinstance(type, Array) else type


def is_reference(node: Node) -> bool:
    return isinstance(node.type, c_ast.PtrDecl) and REFERENCE in node.type.quals


def _signature(cx: Context, node: Node) -> Signature:
    result, given = type_of(cx, node.type), parameters_of(node)
    if isinstance(result, Array | Signature):
        raise CError(f"A function cannot return an {result}.")
    if node.args is None or any(isinstance(parameter, c_ast.ID) for parameter in given):
        return Signature(result, None)
    types = []
    with cx.scope(), cx.inside(Frame("", "", "scratch")):
        for parameter in given:
            types.append(parameter_type(cx, parameter))
            cx.declare(cx.new_symbol(parameter.name or "", types[-1]))
    variadic = isinstance(node.args.params[-1], c_ast.EllipsisParam)
    references = frozenset(k for k, parameter in enumerate(given) if is_reference(parameter))
    return Signature(result, tuple(types), variadic, references)


def _struct(cx: Context, node: Node) -> Struct:
    if node in cx.linker.structs:  # `struct {...} a, b;` has one node for both
        return cx.linker.structs[node]
    scopes = cx.scopes[-1:] if node.decls is not None else cx.scopes[::-1]
    struct = next((scope.tags[node.name] for scope in scopes if node.name in scope.tags), None)
    if struct is None:
        struct = Struct(node.name or "without a name", isinstance(node, c_ast.Union))
        if node.name:
            cx.scopes[-1 if node.decls is not None else 0].tags[node.name] = struct
            _name_type(cx, node.name, struct)
    if node.decls is not None:
        if struct.members is not None:
            raise CError(f"{struct} is defined twice.")
        _lay_out(cx, struct, node)
        cx.linker.structs |= {node: struct} if len(cx.scopes) == 1 or not node.name else {}
    return struct


def _name_type(cx: Context, name: str, type: CType) -> None:
    if cx.is_cpp:
        cx.declare(cx.new_symbol(name, type)).is_type = True


def _lay_out(cx: Context, struct: Struct, node: Node) -> None:
    members, size, align = [], 0, _read(cx, node.attributes).get("aligned", 1)
    for field in node.decls:
        if not isinstance(field, c_ast.Decl):
            continue
        if field.bitsize is not None:
            raise unsupported("Bit-fields are not supported. Use whole integers.")
        type = type_of(cx, field.type)
        if isinstance(type, Signature):
            raise unsupported("Member functions, as C++ classes have them, are not supported.")
        is_open = isinstance(type, Array) and type.length is None
        if (length := 0 if is_open else fixed_size(type)) is None:
            raise CError(f"The member '{field.name}' needs a constant length.")
        own = max(alignment(type), attributes(cx, field).get("aligned", 1))
        offset = 0 if struct.is_union else -(-size // own) * own
        members.append(Member(field.name, type, offset))
        size, align = max(size, offset + length), max(align, own)
    struct.members, struct.size, struct.align = members, -(-size // align) * align, align


def _enum(cx: Context, node: Node) -> CType:
    following = 0
    for item in node.values.enumerators if node.values else ():
        if item.value is not None:
            following = expressions.constant(cx, item.value, f"The value of {item.name}")
        cx.declare(cx.new_symbol(item.name, INT)).constant = constant(INT.ir, following)
        following += 1
    if node.name:
        _name_type(cx, node.name, INT)
    return INT


def attributes(cx: Context, declaration: Node) -> dict[str, int]:
    """Those anywhere in it, and those of its typedef. All but "aligned" have the value 1."""
    words, node = qualifiers(declaration)
    found = dict(named.attributes) if (named := _typedef(cx, node)) else {}
    for specifier in getattr(declaration, "align", None) or ():
        given = specifier.alignment
        is_type = isinstance(given, c_ast.Typename)
        found["aligned"] = alignment(type_of(cx, given)) if is_type else _alignment(cx, given)
    return found | _read(cx, words)


def qualifiers(declaration: Node) -> tuple[list[object], Node]:
    """With the attributes among them, and its innermost node."""
    words, node = list(declaration.quals), declaration.type
    while isinstance(node, c_ast.PtrDecl | c_ast.ArrayDecl | c_ast.FuncDecl):
        words += getattr(node, "quals", [])
        node = node.type
    if isinstance(node, c_ast.TypeDecl):
        words += node.align or []
        words += getattr(node.type, "attributes", None) or []
    return words, node


def _typedef(cx: Context, node: Node) -> Symbol | None:
    is_named = isinstance(node, c_ast.TypeDecl) and isinstance(node.type, c_ast.IdentifierType)
    return cx.lookup(node.type.names[0]) if is_named else None


def _read(cx: Context, words: Iterable[object]) -> dict[str, int]:
    found = {}
    for word in words:
        if not isinstance(word, Attribute):
            continue
        if word in _REFUSED:
            raise unsupported(f"The attribute '{word}' is not supported.")
        if word in ("aligned", "align") and word.tokens:
            argument = Parser(list(word.tokens), False, cx.problems).argument()
            found["aligned"] = _alignment(cx, argument)
        else:
            found[str(word)] = 16 if word == "aligned" else 1
    return found


def _alignment(cx: Context, node: Node) -> int:
    align = expressions.constant(cx, node, "An alignment")
    if not (0 < align <= 2**21 and align.bit_count() == 1):
        raise CError(f"An alignment must be a power of two up to 2 MiB, not {align}.")
    return align


def has_qualifier(cx: Context, declaration: Node, qualifier: str) -> bool:
    """Whether the variable itself has it, or else the elements of its array."""
    node = declaration.type
    while isinstance(node, c_ast.ArrayDecl):
        if qualifier in node.dim_quals:
            return qualifier == "restrict"
        node = node.type
    named = _typedef(cx, node)
    inherited = bool(named and qualifier == "restrict" and named.restricted)
    return qualifier in (getattr(node, "quals", None) or ()) or inherited


def aliasing(type: CType, found: dict[str, int]) -> CType:
    is_marked = isinstance(type, Number) and "may_alias" in found
    return replace(type, may_alias=True) if isinstance(type, Number) and is_marked else type
