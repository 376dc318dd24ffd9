"""Makes twins of a host program's functions, which tell a watcher about each use of an array.

NumPy offers no hook on ordinary arrays, so the program's source is compiled a second time with
calls to the watcher in it. Kernels are always taken as the user wrote them.
"""

import ast
import inspect
from collections.abc import Iterator
from pathlib import Path
from types import CellType, CodeType, FunctionType
from typing import Any

WATCHER = "__simphi_watch__"  # the global through which a twin reaches the watcher


def _hook(name: str, node: ast.expr) -> ast.expr:
    if isinstance(node, ast.Constant):
        return node
    method = ast.Attribute(ast.Name(WATCHER, ast.Load()), name, ast.Load())
    return ast.copy_location(ast.Call(method, [node], []), node)


class _Rewriter(ast.NodeTransformer):
    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        return node if node.decorator_list else self.generic_visit(node)  # numba may compile it

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        self.generic_visit(node)
        node.value = _hook("indexed", node.value)
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        node.func = _hook("called", node.func)
        return node

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        node.left, node.right = _hook("read", node.left), _hook("read", node.right)
        return node

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.AST:
        self.generic_visit(node)
        node.operand = _hook("read", node.operand)
        return node

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        self.generic_visit(node)
        if not isinstance(node.ops[0], ast.Is | ast.IsNot):
            node.left = _hook("read", node.left)
            node.comparators = [_hook("read", operand) for operand in node.comparators]
        return node

    def visit_FormattedValue(self, node: ast.FormattedValue) -> ast.AST:
        self.generic_visit(node)
        node.value = _hook("read", node.value)
        return node

    def visit_For(self, node: ast.For | ast.comprehension) -> ast.AST:
        self.generic_visit(node)
        node.iter = _hook("iterated", node.iter)
        return node

    visit_comprehension = visit_For

    def visit_While(self, node: ast.While) -> ast.AST:
        self.generic_visit(node)
        tick = ast.copy_location(ast.Expr(_hook("repeated", ast.Tuple([], ast.Load()))), node)
        node.body.insert(0, tick)
        return node

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.AST | list[ast.AST]:
        self.generic_visit(node)
        node.value = _hook("read", node.value)
        if not isinstance(node.target, ast.Name):
            return node
        update = ast.Expr(
            _hook("updated", ast.copy_location(ast.Name(node.target.id, ast.Load()), node))
        )
        return [ast.copy_location(update, node), node]


def _codes(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from _codes(constant)


class Instrumented:
    """Maps the functions in the file of `main` to their instrumented twins, and back."""

    def __init__(self, main: FunctionType) -> None:
        file = main.__code__.co_filename
        source = Path(file).read_bytes()
        rewritten = ast.fix_missing_locations(_Rewriter().visit(ast.parse(source)))
        modules = (compile(text, file, "exec", dont_inherit=True) for text in (source, rewritten))
        self._twin = dict(zip(*map(_codes, modules), strict=True))
        self._original = {twin: code for code, twin in self._twin.items() if twin != code}
        self._globals = main.__globals__
        self._restored: dict[tuple[Any, ...], tuple[FunctionType, list[Any]]] = {}

    def twin(self, function: Any) -> Any:
        """The instrumented copy of a function of this file. Anything else is returned as it is."""
        if not inspect.isfunction(function) or function.__globals__ is not self._globals:
            return function
        code = self._twin.get(function.__code__)
        return _with(function, code, function.__closure__) if code else function

    def original(self, function: Any) -> Any:
        """A kernel that a twin has defined, as it was written, with its closure as it is now."""
        if not inspect.isfunction(function):
            return function
        code = self._original.get(function.__code__, function.__code__)
        if code is function.__code__ and not function.__closure__:
            return function
        cells = (cell.cell_contents for cell in function.__closure__ or ())
        contents = [value if value is function else self.original(value) for value in cells]
        if (key := (code, *map(id, contents))) not in self._restored:
            closure = tuple(map(CellType, contents))
            self._restored[key] = _with(function, code, closure), contents
        return self._restored[key][0]


def _with(function: FunctionType, code: CodeType, closure: Any) -> FunctionType:
    copy = FunctionType(
        code, function.__globals__, function.__name__, function.__defaults__, closure
    )
    copy.__kwdefaults__ = function.__kwdefaults__
    return copy
