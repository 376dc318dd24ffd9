"""Lowers Python statements to IR statements.

A refused statement does not end the lowering. The names that it assigns are marked, so that the
lines which use them stay silent and every independent mistake is reported at once.
"""

import ast
from collections.abc import Sequence
from dataclasses import dataclass

from simphi.frontend.python import assignments, choices, loops, temporaries
from simphi.frontend.python.expressions import Expressions
from simphi.frontend.python.failures import require
from simphi.frontend.python.frame import RESULT, Edge, OpenLoop
from simphi.frontend.python.source import assigned_names
from simphi.frontend.python.values import FALSE, NONE, REFUSED, OutsideSubset, Value, map_scalars
from simphi.ir.failures import Failure
from simphi.ir.nodes import Const, Expr, If, Var
from simphi.ir.types import Type

MOST_STATEMENTS = 5000

_PASS_AND_RETURN = "Pass the value as an argument, and return the new one."
_REFUSALS: dict[type[ast.stmt], str] = {
    ast.Try: "'try' is not supported. Test for the case with 'if'.",
    ast.With: "'with' is not supported. Move it out of the kernel.",
    ast.Match: "'match' is not supported. Use 'if' and 'elif'.",
    ast.Global: f"'global' is not supported. {_PASS_AND_RETURN}",
    ast.Nonlocal: f"'nonlocal' is not supported. {_PASS_AND_RETURN}",
    ast.Delete: "'del' is not supported. Remove it.",
    **dict.fromkeys(
        (ast.Import, ast.ImportFrom), "'import' is not supported. Move it to the top of the file."
    ),
}


class TooLarge(Exception):
    """Ends the lowering at once."""


@dataclass(frozen=True)
class StatementLowering:
    """Lowers statements. Its methods tell whether control can reach the end of their code."""

    expressions: Expressions

    def block(self, nodes: Sequence[ast.stmt]) -> bool:
        return all(self._statement(node) for node in nodes)

    def _statement(self, node: ast.stmt) -> bool:
        frame = self.expressions.frame
        frame.out.size += not frame.out.is_library
        if frame.out.size > MOST_STATEMENTS:
            raise TooLarge(
                f"With its helpers inlined, this kernel has over {MOST_STATEMENTS} statements. "
                "Replace repeated statements or calls by a loop.",
            )
        with frame.at(node):
            match node:
                case ast.If():
                    return self._if(node)
                case ast.For():
                    return loops.lower_for(self.expressions, node, self.block)
                case ast.While():
                    return loops.lower_while(self.expressions, node, self.block)
                case ast.Return(value):
                    self._return(value)
                case ast.Break():
                    with frame.recovering():
                        _stay_inside(frame.loops[-1:], "break")
                    frame.jump(frame.loops[-1].breaks, frame.names)
                case ast.Continue():
                    frame.jump(frame.loops[-1].continues, frame.names)
                case _:
                    with frame.recovering():
                        self._simple(node)
                        return not isinstance(node, ast.Raise)
                    frame.names.update(dict.fromkeys(assigned_names(node), REFUSED))
                    return True
        return False

    def _simple(self, node: ast.stmt) -> None:
        expressions, frame = self.expressions, self.expressions.frame
        match node:
            case ast.Assign([ast.Name(name) as target], ast.BinOp(_, op, right)) if (
                name in frame.reduced
            ):
                assignments.update(expressions, ast.AugAssign(target, op, right))
            case ast.Raise():
                require(
                    frame.out, FALSE, Failure.DOMAIN if frame.out.is_library else Failure.RAISED
                )
            case ast.Assign([target], source) | ast.AnnAssign(target, _, ast.expr() as source):
                assignments.assign(expressions, target, expressions.value(source))
            case ast.Assign(targets, source):
                value = frame.snapshot(expressions.value(source))
                for target in targets:
                    assignments.assign(expressions, target, value)
            case ast.AugAssign():
                assignments.update(expressions, node)
            case ast.Assert(test):
                require(frame.out, expressions.condition(test), Failure.ASSERTION)
            case ast.Expr(source):
                frame.out.loaded(temporaries.stored(frame.out, expressions.value(source)))
            case ast.FunctionDef(decorator_list=[]):
                frame.bind(node.name, expressions.closure(node))
            case ast.Pass() | ast.AnnAssign():
                pass
            case _:
                fallback = "This statement is not supported in a kernel. Move it outside."
                raise OutsideSubset(_REFUSALS.get(type(node), fallback))

    def _if(self, node: ast.If) -> bool:
        frame, out = self.expressions.frame, self.expressions.frame.out
        condition: Expr = Var(Type.BOOL, "#refused")
        with frame.recovering():
            condition = self.expressions.condition(node.test)
        if isinstance(condition, Const) and choices.is_pruned(frame, node.test):
            return self.block(node.body if condition.value else node.orelse)
        entry, arms, edges = frame.names, [], []
        for arm in (node.body, node.orelse):
            frame.names = dict(entry)
            with out.nested() as block:
                if self.block(arm):
                    edges.append(Edge(frame.names, block))
            arms.append(block)
        frame.names = frame.join(edges, frame.live.after[node])
        out.block.append(If(condition, tuple(arms[0]), tuple(arms[1]), out.position))
        return bool(edges)

    def _return(self, node: ast.expr | None) -> None:
        frame = self.expressions.frame
        value: Value = REFUSED
        with frame.recovering():
            _stay_inside(frame.loops, "return")
            value = temporaries.settled(frame.out, self.expressions.value(node)) if node else NONE
        # A loop's index is not to be read outside the loop.
        indices = frame.out.indices.values()
        value = map_scalars(value, lambda x, _: frame.out.temporary(x) if x in indices else x)
        frame.jump(frame.returns, {RESULT: value})


def _stay_inside(left: Sequence[OpenLoop], keyword: str) -> None:
    if any(loop.parallel for loop in left):
        raise OutsideSubset(
            f"'{keyword}' cannot leave a parallel loop, whose iterations run in no order. "
            "Make the loop a plain range, or skip the rest of an iteration with 'continue'."
        )
