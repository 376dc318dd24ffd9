"""Prints the IR as text, for tests and debugging."""

from collections.abc import Iterator
from dataclasses import fields

from simphi.ir.nodes import (
    Address,
    Array,
    Assign,
    Block,
    Call,
    Const,
    Exit,
    Expr,
    If,
    Kernel,
    Load,
    Loop,
    Scope,
    Store,
    Value,
    Var,
    While,
)
from simphi.ir.types import Type

_SYMBOLS = {
    **{"add": "+", "sub": "-", "mul": "*", "div": "/", "floordiv": "//", "mod": "%"},
    **{"and": "&", "or": "|", "xor": "^", "shl": "<<", "shr": ">>"},
    **{"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="},
}


def format_kernel(kernel: Kernel) -> str:
    """The kernel as indented lines that read like Python."""
    parameters = ", ".join(map(_declaration, kernel.parameters.values()))
    lines = [f"kernel {kernel.name}({parameters}):", *_block(kernel.body)]
    if kernel.result is not None:
        lines.append(f"  return {_declaration(kernel.result)}")
    return "\n".join(lines)


def format_expression(expr: Expr) -> str:
    match expr:
        case Const(Type.BOOL, value):
            return str(bool(value))
        case Const(type, value):
            return str(value) if type in (Type.I64, Type.F64) else f"{type}({value})"
        case Var():
            return expr.name
        case Load():
            return _address(expr.address)
    if expr.operator in _SYMBOLS:
        return f" {_SYMBOLS[expr.operator]} ".join(map(_operand, expr.operands))
    name = expr.type if expr.operator == "cast" else expr.operator
    return f"{name}({', '.join(map(format_expression, expr.operands))})"


def _operand(expr: Expr) -> str:
    is_infix = not isinstance(expr, Const | Var | Load) and expr.operator in _SYMBOLS
    return f"({format_expression(expr)})" if is_infix else format_expression(expr)


def _address(address: Address) -> str:
    indices = ", ".join(format_expression(s.index) for s in address.subscripts)
    return f"{_operand(address.base)}[{indices}]"


def _declaration(value: Value) -> str:
    if isinstance(value, tuple):
        return f"({', '.join(map(_declaration, value))})"
    if isinstance(value, Array):
        return f"{value.data.name}: {value.element}[{', '.join(':' * len(value.shape))}]"
    return f"{value.name}: {value.type}"


def _block(block: Block) -> Iterator[str]:
    return (f"  {line}" for line in _statements(block))


def _statements(block: Block) -> Iterator[str]:
    for statement in block:
        match statement:
            case Assign(target, value):
                yield f"{target.name} = {format_expression(value)}"
            case Store(address, value):
                yield f"{_address(address)} = {format_expression(value)}"
            case If(condition, then, otherwise):
                yield f"if {format_expression(condition)}:"
                yield from _block(then)
                if otherwise:
                    yield "else:"
                    yield from _block(otherwise)
            case Loop():
                yield _loop_heading(statement)
                yield from _block(statement.body)
            case While(body):
                yield "repeat:"
                yield from _block(body)
            case Scope(label, body):
                yield f"scope {label}:"
                yield from _block(body)
            case Exit(label):
                yield f"exit {label}"
            case Call(callee, arguments, result):
                call = f"{callee}({', '.join(map(format_expression, arguments))})"
                yield f"{result.name} = {call}" if result else call


def _loop_heading(loop: Loop) -> str:
    start, step, trips = map(format_expression, (loop.start, loop.step, loop.trips))
    directives = "".join(
        f", {field.name}={value}"
        for field in fields(loop.directives)
        if (value := getattr(loop.directives, field.name)) != field.default
    )
    return f"for {loop.index.name} from {start} by {step}, {trips} times{directives}:"
