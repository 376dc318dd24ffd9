"""The last pass, which leaves only the scopes and exits that the control flow needs."""

from collections.abc import Mapping, Sequence

from simphi.ir import walk
from simphi.ir.nodes import Block, Const, Exit, If, Statement
from simphi.ir.structure import without_tail_exits


def tidy(block: Block, before_exit: Mapping[Exit, Sequence[Statement]]) -> Block:
    """Puts each exit's assignments before it, and drops dead code and needless exits."""
    return without_tail_exits(_completed(block, before_exit))


def _completed(block: Block, before_exit: Mapping[Exit, Sequence[Statement]]) -> Block:
    """The block with each exit's moves in place, and without code that cannot run."""
    result: list[Statement] = []
    for statement in block:
        if isinstance(statement, Exit):
            result += [*before_exit[statement], statement]
        elif isinstance(statement, If) and isinstance(statement.condition, Const):
            arm = statement.then if statement.condition.value else statement.otherwise
            result += _completed(arm, before_exit)
        else:
            result.append(walk.map_blocks(statement, lambda inner: _completed(inner, before_exit)))
        if result and isinstance(result[-1], Exit):
            break
    return tuple(result)
