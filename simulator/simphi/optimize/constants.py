"""Puts constants in place of the variables that hold them, and drops code that cannot run.

It is one forward walk. What a loop or a branch assigns is forgotten after it, and what a loop
assigns is forgotten inside it too, so nothing has to be repeated until it settles. No constant
enters a call that the compiler cannot inline.
"""

from simphi.ir import walk
from simphi.ir.folding import simplified
from simphi.ir.nodes import Assign, Block, Const, Exit, Expr, If, Loop, Op, Statement, Var, While
from simphi.ir.rewrite import Rewriter


def propagated(body: Block) -> Block:
    """The block with its constants propagated and folded."""
    return _Propagation(walk.parameter_assignments(body)).block(body)


class _Propagation(Rewriter):
    def __init__(self, arguments: set[Assign]) -> None:
        self._known: dict[Var, Const] = {}
        self._parameters = {assignment.target for assignment in arguments}

    def variable(self, variable: Var) -> Expr:
        return self._known.get(variable, variable)

    def operation(self, op: Op) -> Expr:
        return simplified(op)

    def block(self, block: Block) -> Block:
        result: list[Statement] = []
        for statement in block:
            result += self.statement(statement)
            if result and isinstance(result[-1], Exit):
                break
        return tuple(result)

    def statement(self, statement: Statement) -> Block:
        statement = self.heading(statement)
        if isinstance(statement, If) and isinstance(statement.condition, Const):
            return self.block(statement.then if statement.condition.value else statement.otherwise)
        is_passed = walk.target(statement) in self._parameters
        if isinstance(statement, Assign) and isinstance(statement.value, Const) and not is_passed:
            self._known[statement.target] = statement.value
            return (statement,)
        changed = walk.assigned((statement,))
        if not walk.blocks(statement):
            for variable in changed:
                self._known.pop(variable, None)
            return (statement,)
        before, after = self._known, {v: c for v, c in self._known.items() if v not in changed}

        def inner(block: Block) -> Block:
            self._known = dict(after if isinstance(statement, Loop | While) else before)
            return self.block(block)

        statement = walk.map_blocks(statement, inner)
        self._known = after
        return (statement,)
