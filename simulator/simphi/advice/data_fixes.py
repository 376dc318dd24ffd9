"""Proposes changes to how the data lie in memory: alignment, padding, and structures of arrays."""

import re
from collections.abc import Iterator

from simphi.advice.c_edits import AlignedBlocks, PaddedRows
from simphi.advice.fix import Attempt, Fix, Subject
from simphi.advice.fortran_edits import AlignedArrays, PaddedColumns
from simphi.advice.layouts import FieldsApart, Relaid, alone
from simphi.advice.survey.records import SurveyedLoop
from simphi.diagnostics import Position
from simphi.execute.memory.allocation import View
from simphi.ir import walk
from simphi.languages import is_fortran, worded
from simphi.scenario.c_workload import CWorkload

_MOST_FIELDS = 16  # a longer stride is a row's, and not a structure's


def data_fixes(subject: Subject) -> Iterator[Fix]:
    for kind in (_alignment, _padding, _structures):
        yield from kind(subject)


def _array(text: str) -> str:
    return re.split(r"\W", text.strip("(*& "))[0]


def _is_misaligned(loop: SurveyedLoop) -> bool:
    splits = any(access.aligned is False for access in loop.accesses)
    return loop.vectorized and (splits or bool(loop.parts and loop.parts.peels))


def _alignment(subject: Subject) -> Iterator[Fix]:
    hot = next((hot for hot in subject.hot if _is_misaligned(hot.survey)), None)
    if hot is None:
        return
    line = subject.scenario.machine.line_size
    if is_fortran(hot.loop.position.file):
        message = (
            "This loop peels, or splits vectors. Give its allocatable arrays "
            "`!dir$ attributes align:64 :: name`, or compile with `-align array64byte`."
        )
        yield Fix("align", hot.loop.position, [Attempt(message, AlignedArrays())])
        return
    if subject.is_c:
        message = (
            "This loop peels, or splits vectors. Allocate with `_mm_malloc(size, 64)`, not "
            "`malloc`."
        )
        yield Fix("align", hot.loop.position, [Attempt(message, AlignedBlocks())])
        return
    arrays = alone(subject.evidence.arguments)
    if names := [name for name, x in arrays.items() if (x.allocation.offset + x.start) % line]:
        message = (
            f"Start {', '.join(names)} on a boundary of {line} bytes, with no offset or slice."
        )
        yield Fix("align", hot.loop.position, [Attempt(message, Relaid(dict.fromkeys(names, 0)))])


def _padding(subject: Subject) -> Iterator[Fix]:
    conflicts = [d.position for d in subject.result.diagnostics if d.id == "set-conflicts"]
    line, position = subject.scenario.machine.line_size, (*conflicts, subject.position)[0]
    row = worded(position.file, "row", "column")
    reason = (
        f"{row.capitalize()}s evict each other from a few sets."
        if conflicts
        else f"{row.capitalize()}s start in the middle of a vector."
    )
    if isinstance(workload := subject.scenario.workload, CWorkload):
        accesses = (a for hot in subject.hot for a in walk.accesses(hot.loop.body) if conflicts)
        edit = (PaddedColumns if is_fortran(position.file) else PaddedRows)(
            {
                _array(a.address.text): line // walk.element_size(a)
                for a in accesses
                if _array(a.address.text)
            }
        )
        message = f"{reason} Make each {row} {line} bytes longer than its data."
        attempts = [Attempt(message, edit)] * any(
            edit.changes(x, workload.text_of(x)) for x in workload.files
        )
        yield from [Fix("pad-rows", position, attempts, unsimulated=message)] * bool(conflicts)
        return
    padding, lengths = {}, {}
    for name, view in alone(subject.evidence.arguments).items():
        if (
            len(view.shape) > 1
            and view.strides[-1] == view.element.size
            and view.shape[-1] > _MOST_FIELDS // 2
        ):
            lines = -(-view.shape[-1] * view.element.size // line)
            length = (lines | bool(conflicts)) * line // view.element.size
            if length != view.shape[-1] and length * view.element.size != view.strides[-2]:
                padding[name], lengths[name] = length - view.shape[-1], length
    if padding:
        rows = ", ".join(f"{name} to {length:,}" for name, length in lengths.items())
        message = f"{reason} Pad the rows of {rows} elements, and pass a slice of each array."
        yield Fix("pad-rows", position, [Attempt(message, Relaid(padding))])


def _has_fields(view: View) -> bool:
    has_short_rows = len(view.shape) > 1 and view.shape[-1] <= _MOST_FIELDS
    return has_short_rows or bool(view.element.dtype.names)


def _structures(subject: Subject) -> Iterator[Fix]:
    strided = [
        (hot, access)
        for hot in subject.hot
        for access in hot.survey.accesses
        if access.pattern == "constant" and abs(access.stride or 0) <= _MOST_FIELDS
    ]
    if not strided:
        return
    (hot, first), arrays = strided[0], alone(subject.evidence.arguments)
    texts = {access.text for _, access in strided}
    used = {
        n
        for x, _ in strided
        for a in walk.accesses(x.loop.body)
        if a.address.text in texts
        for n in a.address.allocations
    }
    names = tuple(n for n, x in arrays.items() if x.allocation.name in used and _has_fields(x))
    message = (
        f"{first.text} skips the other fields of each element. Give each field an array of its own."
    )
    edit = FieldsApart(names, subject.scenario.machine.line_size)
    is_structure = names or re.search(r"\.|->|\]\[|\)%", first.text)
    position = Position(hot.loop.position.file, first.line)
    yield Fix(
        "structure-of-arrays",
        position,
        [Attempt(message, edit)] * bool(names),
        unsimulated=message if is_structure else None,
    )
