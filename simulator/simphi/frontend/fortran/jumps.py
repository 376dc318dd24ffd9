"""Translates a block with labels. The IR is structured, so each `go to` has to leave a scope.

A label ends a scope that began with its block. The statements from a label to the last jump back to
it become a loop. A jump into the middle of such a loop sets a variable, and the loop begins by
jumping on to where that variable says.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from simphi.frontend.fortran import syntax
from simphi.frontend.fortran.problems import invalid
from simphi.frontend.fortran.syntax import Item, Label, Statement
from simphi.frontend.fortran.unit import Unit
from simphi.ir.build import FALSE, TRUE
from simphi.ir.nodes import Exit, Scope, While
from simphi.ir.types import Type


@dataclass(eq=False)
class _Repeated(Statement):
    """Statements that begin with a label to which one of them jumps back."""

    items: Sequence[Item]


def targets(node: object) -> set[int]:
    """The labels that it may jump to."""
    found = set[int]()
    for part in syntax.walk(node):
        if isinstance(part, syntax.Goto | syntax.Call):
            found.update(part.labels)
        elif isinstance(part, syntax.Transfer):
            found.update(part.labels.values())
    return found


def go_to(cx: Unit, label: int) -> None:
    if f"goto {label}" not in cx.frame.jumps:
        raise invalid(f"There is no label {label} that this statement can reach.")
    if label in cx.sought:
        cx.assign(cx.sought[label], TRUE)
    cx.jump(f"goto {label}")


def _labels(items: Sequence[Item]) -> list[int]:
    own = (
        _labels(x.items) if isinstance(x, _Repeated) else [x.number]
        for x in items
        if isinstance(x, Label | _Repeated)
    )
    return [label for labels in own for label in labels]


def _with_loops(items: Sequence[Item]) -> list[Item]:
    wanted, found, start = [targets(x) for x in items], list[Item](), 0
    while start < len(items):
        end, place = start, start
        while place <= end:
            if isinstance(label := items[place], Label):
                end = max(
                    [end, *(k for k in range(place, len(items)) if label.number in wanted[k])]
                )
            place += 1
        own = items[start : end + 1]
        found.append(_Repeated(own, position=own[0].position) if end > start else items[start])
        start = end + 1
    return found


def sequence(
    cx: Unit, items: Sequence[Item], translate: Callable[[Item], None], entries: Sequence[int] = ()
) -> None:
    """`entries` are labels among them that are being sought."""
    if not any(isinstance(x, Label) for x in items):
        for item in items:
            translate(item)
        return
    frame, start, items = cx.frame, len(cx.frame.block), _with_loops(items)
    outer, ends = dict(frame.jumps), {x: cx.new_jump() for x in items if _labels([x])}
    for place, item in enumerate(items):
        for number, label in enumerate(_labels([item])):
            frame.jumps[f"goto {label}"] = ends[item]
            if number and (label in targets(items[:place]) or label in entries):
                cx.sought.setdefault(label, cx.variable(Type.BOOL))
    for label in entries:
        with cx.only_if(cx.sought[label]):
            cx.jump(f"goto {label}")
    for item in items:
        if item in ends and ends[item].is_used:
            frame.block[start:] = [
                Scope(ends[item].label, tuple(frame.block[start:]), item.position)
            ]
        if isinstance(item, _Repeated):
            _repeat(cx, item, translate)
        elif not isinstance(item, Label):
            translate(item)
        elif item.number in cx.sought:
            cx.assign(cx.sought.pop(item.number), FALSE)
    frame.jumps.clear()
    frame.jumps.update(outer)


def _repeat(cx: Unit, loop: _Repeated, translate: Callable[[Item], None]) -> None:
    (head, *others), done, at = _labels(loop.items), next(cx.numbers), loop.position
    if head in cx.sought:
        cx.assign(cx.sought.pop(head), FALSE)
    with cx.nested() as body, cx.leavable(f"goto {head}"):
        sequence(cx, loop.items[1:], translate, [x for x in others if x in cx.sought])
        cx.emit(Exit(done, at))
    cx.emit(Scope(done, (While(tuple(body), cx.frame.name, at),), at))
