"""Lowers function bodies: the kernel's own, and those of its helpers, which are inlined.

A body becomes a scope, and each `return` an exit from it.
"""

import ast
import inspect
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from types import FunctionType

from simphi.diagnostics import Diagnostic
from simphi.frontend.helpers import python_function
from simphi.frontend.python import temporaries
from simphi.frontend.python.expressions import Expressions
from simphi.frontend.python.frame import RESULT, CallFrame, Closure
from simphi.frontend.python.promotion import choose_signature, convert
from simphi.frontend.python.routines import THREADED
from simphi.frontend.python.source import Source
from simphi.frontend.python.statements import StatementLowering
from simphi.frontend.python.values import (
    NONE,
    REFUSED,
    AlreadyRefused,
    OutsideSubset,
    Value,
    scalars,
)
from simphi.ir.nodes import Exit, Scope, Var


def lower_body(frame: CallFrame, arguments: dict[str, Value]) -> Value:
    """Emits a function's body and gives its result. `arguments` are in the parameters' order."""
    arguments = {name: temporaries.stored(frame.out, value) for name, value in arguments.items()}
    with _inside(frame):
        return _lower_body(frame, arguments)


@contextmanager
def _inside(frame: CallFrame) -> Iterator[None]:
    """A function without @njit of its own has threads if its caller does."""
    out, source = frame.out, frame.source
    outer = out.function, out.is_library, out.has_threads, getattr(out, "inline", None)
    out.is_library, out.inline = source.is_library, partial(_inline, frame)
    out.function = out.function if source.is_library else source.name
    if source.options is not None:
        out.has_threads = bool(source.options.get("parallel"))
    elif source.is_library:
        out.has_threads &= source.name in THREADED
    if source.options and source.options.get("fastmath"):
        message = (
            "fastmath changes no time here: simphi's compiler reorders sums in any case, unless "
            "the scenario's `compiler` forbids it. The values are checked against numba without it."
        )
        out.diagnostics.append(Diagnostic("fastmath", "note", frame.active[0].position, message))
    try:
        yield
    finally:
        out.function, out.is_library, out.has_threads, inline = outer
        out.inline = inline or out.inline


def _lower_body(frame: CallFrame, arguments: dict[str, Value]) -> Value:
    out, source, signature = frame.out, frame.source, None
    if source.signatures:
        signature = choose_signature(source.signatures, list(arguments.values()))
        declared = zip(arguments.items(), signature.args, strict=True)
        arguments = {name: convert(out, value, type) for (name, value), type in declared}
    for name, value in arguments.items():
        frame.borrowed.update(part for part in scalars(value).values() if isinstance(part, Var))
        frame.bind(name, value)

    with out.nested() as body:
        if StatementLowering(Expressions(frame)).block(frame.body):
            frame.jump(frame.returns, {RESULT: NONE})
    edges = frame.returns.edges
    if signature is not None:
        for edge in edges:
            edge.names[RESULT] = convert(out, edge.names[RESULT], signature.return_type)
    if len(edges) == 1 and isinstance(body[-1], Exit):
        out.block.extend(body[:-1])
        result = edges[0].names[RESULT]
    else:
        with frame.at(source.node):
            result = frame.join(edges, {RESULT}).get(RESULT, NONE)
        out.block.append(Scope(frame.returns.label, tuple(body), out.position))
    if result is REFUSED:
        raise AlreadyRefused
    return result


def match_arguments(
    frame: CallFrame,
    function: FunctionType | None,
    positional: Sequence[Value],
    keywords: dict[str, Value],
) -> dict[str, Value]:
    """The value of each parameter of the frame's function; `function` is None for an inner one."""
    source = frame.source
    if source.node.args.vararg or source.node.args.kwarg:
        raise OutsideSubset(f"{source.name}() has * or ** parameters. Name each parameter.")
    defaults = _defaults(source, function)
    kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
    signature = inspect.Signature([inspect.Parameter(name, kind) for name in source.parameters])
    try:
        given = signature.bind_partial(*positional, **keywords).arguments
    except TypeError as error:
        raise OutsideSubset(
            f"{source.name}{signature} cannot be called so: {error}. Change its arguments."
        ) from None
    if missing := [name for name in source.parameters if name not in given | defaults]:
        raise OutsideSubset(
            f"{source.name}{signature} is given no value for '{missing[0]}'. Pass one."
        )
    return {
        name: given[name] if name in given else frame.outside.value_of(defaults[name], name)
        for name in source.parameters
    }


def _defaults(source: Source, function: FunctionType | None) -> dict[str, object]:
    given = source.node.args
    if function is not None:
        last, named = function.__defaults__ or (), function.__kwdefaults__ or {}
    else:
        pairs = zip(given.kwonlyargs, given.kw_defaults, strict=True)
        try:
            last = tuple(map(ast.literal_eval, given.defaults))
            named = {arg.arg: ast.literal_eval(node) for arg, node in pairs if node}
        except ValueError:
            raise OutsideSubset(
                f"The defaults of the inner function {source.name}() must be literals."
            ) from None
    names = [arg.arg for arg in (*given.posonlyargs, *given.args)]
    return dict(zip(reversed(names), reversed(last), strict=False)) | named


def _inline(
    caller: CallFrame, callee: object, positional: Sequence[Value], keywords: dict[str, Value]
) -> Value:
    function = python_function(callee)
    if function is not None:
        source, parent = caller.outside.source_of(callee, function), None
    else:
        assert isinstance(callee, Closure)
        source, parent = callee.source, callee.parent
    if any(source.node is active.node for active in caller.active):
        raise OutsideSubset(f"{source.name}() calls itself. Replace the recursion by a loop.")
    frame = CallFrame(caller.out, caller.outside, source, caller, parent)
    return lower_body(frame, match_arguments(frame, function, positional, keywords))
