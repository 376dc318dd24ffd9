"""Mutates the functions of a Python file, by replacing one node of its syntax tree at a time."""

import ast
import copy
from collections.abc import Iterator

from simphi.course.mutants.mutant import Mutant

_LOOPS = ("range", "prange", "loop")
_Node = ast.expr | ast.stmt


def python_mutants(text: str) -> Iterator[Mutant]:
    tree = ast.parse(text.encode(errors="surrogateescape"))  # so that a `coding` line counts
    functions = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]
    nodes = [node for function in functions for top in function.body for node in ast.walk(top)]
    # The `- 1` of a division that rounds up may be lost without harm.
    dividends = [x.left for x in nodes if isinstance(x, ast.BinOp) and type(x.op) is ast.FloorDiv]
    for node in nodes:
        if isinstance(node, _Node) and node not in dividends:
            for new, may_be_right in _replacements(node):
                # The memo makes the copy take `new` wherever the tree has `node`.
                changed = ast.unparse(copy.deepcopy(tree, {id(node): new}))
                shown = "" if isinstance(new, ast.Pass) else ast.unparse(new)
                yield Mutant(node.lineno, ast.unparse(node), shown, changed, may_be_right)


def _replacements(node: _Node) -> Iterator[tuple[_Node, bool]]:
    """What a student might have written for the node, and whether that may be right too."""
    match node:
        case ast.BinOp(left, ast.Add() | ast.Sub(), ast.Constant(int(1))):
            yield left, False
        case ast.Expr(ast.Call(function)) if ast.unparse(function) != "print":
            yield ast.Pass(), False
        case ast.Assign() | ast.AugAssign():
            yield ast.Pass(), False
        case ast.Call(ast.Name(name) | ast.Attribute(attr=name), [_, *_]) if name in _LOOPS:
            yield from _other_loops(node, name)


def _other_loops(call: ast.Call, name: str) -> Iterator[tuple[_Node, bool]]:
    start, stop, *steps = call.args if len(call.args) > 1 else [ast.Constant(0), *call.args]
    step = steps[0] if steps else ast.Constant(1)
    for bounds in (
        [ast.BinOp(start, ast.Add(), step), stop],
        [start, ast.BinOp(stop, ast.Sub(), step)],
    ):
        yield ast.Call(call.func, [*bounds, *steps], call.keywords), False
    if name == "prange":
        yield ast.Call(ast.Name("range"), call.args, []), True
    for dropped in call.keywords:
        yield ast.Call(call.func, call.args, [x for x in call.keywords if x is not dropped]), True
