"""Gives each lane of a `simd` loop its own copy of the objects that are private to an iteration.

An array declared in the loop would otherwise be shared by the lanes. It becomes a row of copies,
and each iteration picks one by its number modulo the length of that row.
"""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace

from simphi.ir import walk
from simphi.ir.build import op
from simphi.ir.nodes import Assign, Block, Loop, Statement, Var
from simphi.ir.program import LANE_COPY, PRIVATE_COPIES, Function, Local
from simphi.ir.rewrite import Renamed
from simphi.ir.types import Type


def with_lane_copies(
    function: Function, own: Collection[Local], numbers: Iterator[int]
) -> Function:
    """The function with such copies. `own` are its locals from before any callee was inlined."""
    locals, everywhere = list(function.locals), _uses(function.body)

    def is_private(local: Local, loop: Loop, uses: int) -> bool:
        is_inside = local not in own or local.position.line >= loop.position.line
        is_declared = is_inside and uses == everywhere[local.pointer]
        return bool(uses) and (is_declared or local.name in loop.directives.private)

    def copied(loop: Loop) -> Loop:
        uses, body = _uses(loop.body), loop.body
        copies = max(PRIVATE_COPIES, loop.directives.vector_length or 0)
        lane = op("and", op("quot", op("sub", loop.index, loop.start), loop.step), copies - 1)
        for local in (x for x in function.locals if is_private(x, loop, uses[x.pointer])):
            number, size = next(numbers), -(-local.size // local.align) * local.align
            first, mine = (
                Var(Type.POINTER, f"&{local.name}#{number}"),
                Var(Type.POINTER, f"{LANE_COPY}{number}"),
            )
            locals.append(replace(local, pointer=first, size=copies * size))
            place = Assign(mine, op("add", first, op("mul", lane, size)), loop.position)
            body = (place, *Renamed(local.pointer, mine).block(body))
        return replace(loop, body=body)

    def visit(statement: Statement) -> Statement:
        if (
            isinstance(statement, Loop)
            and statement.directives.simd
            and not walk.calls(statement.body)
        ):
            return copied(statement)
        return walk.map_blocks(statement, lambda block: tuple(map(visit, block)))

    body = tuple(map(visit, function.body))
    return replace(function, body=body, locals=tuple(locals))


def _uses(block: Block) -> Counter[Var]:
    return Counter(variable for s in walk.statements(block) for variable in walk.reads(s))
