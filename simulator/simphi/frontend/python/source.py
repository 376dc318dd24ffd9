"""Finds the syntax tree of a function, and the objects that its outer names stand for."""

import ast
import builtins
import inspect
import linecache
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from types import FunctionType
from typing import Any

from simphi.diagnostics import Position
from simphi.frontend.helpers import declared_locals, explicit_signatures, jit_options
from simphi.frontend.python.values import OutsideSubset

Definition = ast.FunctionDef | ast.Lambda


@dataclass(frozen=True, eq=False)
class Source:
    """A function that can be lowered."""

    node: Definition
    file: str
    outer: dict[str, object]  # its built-ins, globals and closure variables
    signatures: list[Any] = field(default_factory=list)  # as given to @njit
    declared: dict[str, Any] = field(default_factory=dict)  # as given to @njit(locals=...)
    options: Mapping[str, Any] | None = None  # of @njit; None without it

    @property
    def is_library(self) -> bool:
        """Whether it is one of the `routines`, whose code belongs to the line that calls it."""
        return str(self.outer.get("__name__")).startswith(f"{__package__}.routines")

    @property
    def name(self) -> str:
        return self.node.name if isinstance(self.node, ast.FunctionDef) else "<lambda>"

    @property
    def position(self) -> Position:
        return Position(self.file, self.node.lineno)

    @property
    def parameters(self) -> list[str]:
        given = self.node.args
        return [arg.arg for arg in (*given.posonlyargs, *given.args, *given.kwonlyargs)]

    @property
    def body(self) -> list[ast.stmt]:
        if isinstance(self.node, ast.FunctionDef):
            return self.node.body
        return [ast.copy_location(ast.Return(self.node.body), self.node.body)]


def read_source(original: object, function: FunctionType) -> Source:
    """The source of a plain function, or of the dispatcher `original` that wraps it."""
    code = function.__code__
    outer = vars(builtins) | function.__globals__
    for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
        try:
            outer[name] = cell.cell_contents
        except ValueError:  # not assigned yet
            outer.pop(name, None)
    signatures, declared = explicit_signatures(original), declared_locals(original)
    return Source(
        _find(function), code.co_filename, outer, signatures, declared, jit_options(original)
    )


def _find(function: FunctionType) -> Definition:
    code = function.__code__
    if inspect.iscoroutinefunction(function) or inspect.isgeneratorfunction(function):
        raise OutsideSubset(
            f"{code.co_name}() must be an ordinary function, without yield or async."
        )
    if written := getattr(function, "syntax_tree", None):  # by simphi, around a ufunc
        assert isinstance(written, ast.FunctionDef)
        return written
    linecache.checkcache(code.co_filename)
    try:
        tree = ast.parse("".join(linecache.getlines(code.co_filename, function.__globals__)))
    except SyntaxError:
        tree = ast.parse("")
    found = [
        node
        for node in ast.walk(tree)
        if isinstance(node, Definition)
        and getattr(node, "name", "<lambda>") == code.co_name
        and [*getattr(node, "decorator_list", ()), node][0].lineno == code.co_firstlineno
    ]
    if len(found) > 1:
        raise OutsideSubset(
            "Several lambdas share a line. Give each a line of its own, or use def."
        )
    if not found:
        raise OutsideSubset(
            f"The source of {code.co_name}() cannot be read. Define it in a file or in a plain "
            "notebook cell, not under %%time, in exec() or on standard input; if its file has "
            "changed, import it again."
        )
    return found[0]


def own_nodes(node: ast.AST) -> Iterator[ast.AST]:
    """A node and all that is in it, but for the insides of inner functions."""
    pending = [node]
    while pending:
        yield (node := pending.pop())
        if not isinstance(node, Definition):
            pending.extend(ast.iter_child_nodes(node))


def assigned_names(*nodes: ast.AST) -> set[str]:
    """The names that these nodes bind, leaving out the insides of inner functions."""
    names = set()
    for node in (inner for outer in nodes for inner in own_nodes(outer)):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
        elif isinstance(node, ast.FunctionDef | ast.ClassDef):
            names.add(node.name)
        elif isinstance(node, ast.alias):
            names.add((node.asname or node.name).partition(".")[0])
    return names
