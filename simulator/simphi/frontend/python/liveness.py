"""Finds which variables are still needed where paths meet; only those must agree on a type.

It is the usual backward analysis, on the syntax tree. A loop needs no iteration to a fixed point:
live at its head is what its body reads before writing, and what is live after it.
"""

import ast
from collections.abc import Sequence
from dataclasses import dataclass

from simphi.frontend.python.source import Definition, assigned_names, own_nodes

Names = frozenset[str]


@dataclass(frozen=True)
class _Jumps:
    """What is live where `break` and `continue` lead."""

    after: Names = frozenset()
    head: Names = frozenset()


class LiveNames:
    """The names that are live `after` each statement of a body, and `at_head` of each loop."""

    def __init__(self, body: Sequence[ast.stmt]) -> None:
        self.after: dict[ast.stmt, Names] = {}
        self.at_head: dict[ast.stmt, Names] = {}  # of a loop
        inner = (n for s in body for n in own_nodes(s) if isinstance(n, Definition))
        self._captured = _read(*inner)  # an inner function may read these whenever it is called
        self._block(body, frozenset(), _Jumps(), record=True)

    def _block(self, body: Sequence[ast.stmt], live: Names, jumps: _Jumps, record: bool) -> Names:
        for node in reversed(body):
            if record:
                self.after[node] = live | self._captured
            live = self._before(node, live, jumps, record)
        return live

    def _before(self, node: ast.stmt, live: Names, jumps: _Jumps, record: bool) -> Names:
        match node:
            case ast.If():
                arms = (self._block(arm, live, jumps, record) for arm in (node.body, node.orelse))
                return _read(node.test).union(*arms)
            case ast.For() | ast.While():
                return self._before_loop(node, live, jumps, record)
            case ast.Break():
                return jumps.after
            case ast.Continue():
                return jumps.head
            case ast.Return():
                return _read(node)
            case ast.AugAssign():
                return live | _read(node) | assigned_names(node.target)
            case ast.AnnAssign(value=None):
                return live
        return live - assigned_names(node) | _read(node)

    def _before_loop(
        self, node: ast.For | ast.While, live: Names, jumps: _Jumps, record: bool
    ) -> Names:
        head = self._block(node.orelse, live, jumps, record)
        body = self._block(node.body, frozenset(), _Jumps(live), record=False)
        if isinstance(node, ast.For):
            head |= body - assigned_names(node.target) | _read(node.target)
        else:
            head |= body | _read(node.test)
        if record:
            self.at_head[node] = head | self._captured
            self._block(node.body, head, _Jumps(live, head), record)
        return head | _read(node.iter) if isinstance(node, ast.For) else head


def _read(*nodes: ast.AST) -> Names:
    names = (inner for node in nodes for inner in ast.walk(node) if isinstance(inner, ast.Name))
    return frozenset(name.id for name in names if isinstance(name.ctx, ast.Load))
