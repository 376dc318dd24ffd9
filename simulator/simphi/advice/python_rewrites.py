"""Writes an edit of a Python loop as text: its directives, an interchange, or tiles.

The syntax tree finds the loop, and only the lines of its heading are written anew.
"""

import ast
import re
from pathlib import Path

from simphi.advice.nests import Blocked, Directed, Interchanged, LoopEdit
from simphi.runs.edit import Edit, NotApplicable

_HOMES = {"prange": "numba", "loop": "simphi"}


def rewritten(edit: Edit, path: Path, text: str) -> str:
    """It raises `NotApplicable` if the edit or the loop is of another shape."""
    if not isinstance(edit, LoopEdit) or edit.at.level:
        raise NotApplicable
    tree, lines = ast.parse(text), text.split("\n")
    loops = (x for x in ast.walk(tree) if isinstance(x, ast.For))
    outer = next((x for x in loops if x.lineno == edit.at.position.line), None)
    if outer is None:
        raise NotApplicable
    if isinstance(edit, Directed):
        name = _direct(lines, outer, edit)
        _import(lines, tree, name)
    elif isinstance(edit, Interchanged):
        _interchange(lines, outer, _only_inner(outer))
    elif isinstance(edit, Blocked):
        _block(lines, outer, _only_inner(outer), edit.tile)
    else:
        raise NotApplicable
    return "\n".join(lines)


def _call(loop: ast.For) -> ast.Call:
    """The `range`, `prange` or `loop` of a heading that has a line to itself."""
    call = loop.iter
    is_alone = call.end_lineno == loop.lineno < loop.body[0].lineno
    if not (isinstance(call, ast.Call) and is_alone and not loop.orelse):
        raise NotApplicable
    if _kind(call) not in ("range", *_HOMES):
        raise NotApplicable
    return call


def _kind(call: ast.Call) -> str:
    return ast.unparse(call.func).rpartition(".")[2]


def _only_inner(outer: ast.For) -> ast.For:
    if len(outer.body) != 1 or not isinstance(inner := outer.body[0], ast.For):
        raise NotApplicable
    return inner


def _heading(line: str, loop: ast.For, index: str, call: ast.Call) -> str:
    """The loop's line with another index and call. Its indentation and its comment stay."""
    old = line.encode()  # the tree counts columns in bytes
    before, after = old[: loop.target.col_offset], old[loop.iter.end_col_offset :]
    return f"{before.decode()}{index} in {ast.unparse(call)}{after.decode()}"


def _direct(lines: list[str], loop: ast.For, edit: Directed) -> str:
    """It returns the name of the function that the heading now calls."""
    if "statement" in edit.directives:
        raise NotApplicable
    call = _call(loop)
    added = {key: value for key, value in edit.directives.items() if value is not None}
    if _kind(call) == "range" and added == {"parallel": True}:
        call = ast.Call(ast.Name("prange"), call.args, [])
    else:
        added = ({"parallel": True} if _kind(call) == "prange" else {}) | added
        kept = [x for x in call.keywords if x.arg not in added]
        keywords = [*kept, *(ast.keyword(key, ast.Constant(x)) for key, x in added.items())]
        function = call.func if _kind(call) == "loop" else ast.Name("loop")
        call = ast.Call(function, call.args, keywords)
    row = loop.lineno - 1
    lines[row] = _heading(lines[row], loop, ast.unparse(loop.target), call)
    return ast.unparse(call.func)


def _import(lines: list[str], tree: ast.Module, name: str) -> None:
    imports = [x for x in tree.body if isinstance(x, ast.Import | ast.ImportFrom)]
    if name not in _HOMES or any((y.asname or y.name) == name for x in imports for y in x.names):
        return
    if any(isinstance(x, ast.Name) and x.id == name for x in ast.walk(tree)):
        raise NotApplicable  # the name means something else here
    opening = imports or tree.body[: ast.get_docstring(tree) is not None]
    row = (opening[-1].end_lineno or 0) if opening else 0
    lines.insert(row, f"from {_HOMES[name]} import {name}")


def _interchange(lines: list[str], outer: ast.For, inner: ast.For) -> None:
    """The indices and the bounds change places. Directives stay at their depth."""
    for loop, other in ((outer, inner), (inner, outer)):
        call, row = _call(loop), loop.lineno - 1
        swapped = ast.Call(call.func, _call(other).args, call.keywords)
        lines[row] = _heading(lines[row], loop, ast.unparse(other.target), swapped)


def _block(lines: list[str], outer: ast.For, inner: ast.For, tile: int) -> None:
    """Two loops over the tiles go around the two loops, which then run within one tile."""
    step = " " * (inner.col_offset - outer.col_offset)
    if inner.lineno != outer.lineno + 1 or "\t" in lines[inner.lineno - 1]:
        raise NotApplicable
    over_tiles, within = [], []
    for loop in (outer, inner):
        call, index, line = _call(loop), ast.unparse(loop.target), lines[loop.lineno - 1]
        number = f"{index}_tile"
        if len(call.args) not in (1, 2) or re.search(rf"\b{number}\b", "\n".join(lines)):
            raise NotApplicable
        *start, stop = map(ast.unparse, call.args)
        trips = " - ".join(f"({x})" for x in (stop, *start))
        first = " + ".join([*(f"({x})" for x in start), f"{tile} * {number}"])
        count = _expressions(f"({trips} + {tile - 1}) // {tile}")
        bounds = _expressions(first, f"min({first} + {tile}, {stop})")
        own, plain = (call.func, call.keywords), (ast.Name("range"), list[ast.keyword]())
        around, inside = (own, plain) if loop is outer else (plain, own)
        over_tiles.append(_heading(line, loop, number, ast.Call(around[0], count, around[1])))
        within.append(_heading(line, loop, index, ast.Call(inside[0], bounds, inside[1])))
    moved = [*within, *lines[inner.lineno : inner.end_lineno]]
    lines[outer.lineno - 1 : inner.end_lineno] = [
        *over_tiles,
        *(line and 2 * step + line for line in moved),
    ]


def _expressions(*texts: str) -> list[ast.expr]:
    return [ast.parse(text, mode="eval").body for text in texts]
