"""Works out how each access moved through memory, and what each lane did.

Both come from the recording's log of the first addresses that the access used. A stride is taken
from the vectorizer's analysis where that knows it, and otherwise from the log.
"""

from collections.abc import Iterator

import numpy as np

from simphi.advice.survey.records import AccessReport, LaneRow
from simphi.execute.recording import Lane, Recording, Words
from simphi.ir import walk
from simphi.ir.nodes import Exit, Store
from simphi.ir.outline import AnyLoop, Segment
from simphi.vectorize.analysis.accesses import Stride

PASSES_SHOWN = 3
_TURNS_SHOWN = 4  # of an inner loop, in one pass


def access_reports(recording: Recording, loop: AnyLoop, lanes: int) -> tuple[AccessReport, ...]:
    """A report on each of the loop's accesses that ran. `lanes` is 1 unless it ran in lanes."""
    own = (a for a in walk.accesses(loop.body) if recording.owner[a.site] is loop)
    reports = (
        _of_intrinsic(recording, a) if a.address.vector else _report(recording, loop, a, lanes)
        for a in own
        if len(recording.lanes[a.site].rows)
    )
    return tuple(dict.fromkeys(reports))


def _report(recording: Recording, loop: AnyLoop, access: walk.Access, lanes: int) -> AccessReport:
    plan, rows, size = recording.plan, recording.lanes[access.site].rows, walk.element_size(access)
    form = plan.forms.get(loop, {}).get(access.site)
    is_nested = plan.outline.site[access.site].loops[-1] is not loop
    step = form.address.slope.constant if form and form.address else None
    if step is None:
        step = _only(_steps(rows, Lane.TURN if is_nested else Lane.RUN, Lane.ITERATION))
    stride = size if form and form.stride is Stride.PACKED and lanes > 1 else step
    elements = None if stride is None else stride // size if stride % size == 0 else stride / size
    is_contiguous = lanes > 1 and form is not None and form.stride in (Stride.UNIT, Stride.REVERSED)
    is_gathered = (
        lanes > 1 and form is not None and form.stride in (Stride.CONSTANT, Stride.INDEXED)
    )
    alignment = (
        _alignment(rows, step or 0, lanes, plan.machine.line_size) if elements in (-1, 1) else None
    )
    return AccessReport(
        access.address.text,
        access.position.line,
        "store" if isinstance(access, Store) else "load",
        "variable" if elements is None else "unit" if elements in (-1, 0, 1) else "constant",
        elements,
        alignment,
        alignment >= min(lanes * size, plan.machine.line_size)
        if is_contiguous and alignment
        else None,
        _gather_pattern(rows, size, lanes) if is_gathered else None,
    )


def _of_intrinsic(recording: Recording, access: walk.Access) -> AccessReport:
    """Its lanes decide its stride, however far the loop moves it."""
    vector, rows = access.address.vector, recording.lanes[access.site].rows
    assert vector
    size, line = vector.element.size, recording.plan.machine.line_size
    step = _only(_steps(rows, Lane.TURN, Lane.NUMBER)) if vector.indices else size
    starts = rows[:, Lane.POINTER] - size * rows[:, Lane.NUMBER]
    alignment = None if vector.indices else int(np.gcd.reduce(starts, initial=line))
    pattern = (
        "irregular" if step is None else {0: "uniform", size: "unit"}.get(abs(step), "constant")
    )
    return AccessReport(
        access.address.text,
        access.position.line,
        "store" if isinstance(access, Store) else "load",
        "variable" if step is None else "unit" if abs(step) in (0, size) else "constant",
        None if step is None else step // size if step % size == 0 else step / size,
        alignment,
        alignment >= vector.lanes * size if alignment else None,
        pattern if vector.indices else None,
    )


def _steps(rows: Words, same: Lane, along: Lane) -> Words:
    """How far the pointer moves for one step of a column, between rows alike in another."""
    changes = np.diff(rows, axis=0)
    changes = changes[(changes[:, same] == 0) & (changes[:, along] > 0)]
    return np.asarray(changes[:, Lane.POINTER] / changes[:, along])


def _only(values: Words) -> int | None:
    is_one = len(values) and (values == values[0]).all() and values[0] == int(values[0])
    return int(values[0]) if is_one else None


def _alignment(rows: Words, step: int, lanes: int, line: int) -> int:
    """The bytes that the access's vectors are aligned to, up to a line.

    A run's first pass may be a peel, so its later passes decide, if there are any.
    """
    firsts = np.unique(rows[:, Lane.RUN], return_index=True)[1]
    later = ~np.isin(rows[:, Lane.PASS], rows[firsts, Lane.PASS])
    chosen = rows[later] if lanes > 1 and later.any() else rows[firsts]
    starts = chosen[:, Lane.POINTER] - step * (chosen[:, Lane.NUMBER] - (lanes - 1) * (step < 0))
    return int(np.gcd.reduce(starts, initial=line))


def _gather_pattern(rows: Words, size: int, lanes: int) -> str:
    """Classifies a gather by its strides from lane to lane, and from one vector to the next."""
    across = _only(_steps(rows, Lane.TURN, Lane.NUMBER))
    changes = np.diff(rows[np.argsort(rows[:, Lane.NUMBER], kind="stable")], axis=0)
    is_next = (changes[:, [Lane.NUMBER, Lane.RUN]] == 0).all(axis=1) & (
        changes[:, Lane.ITERATION] == lanes
    )
    down = _only(changes[is_next, Lane.POINTER])
    if across == 0:
        return "invariant" if down == 0 else "uniform"
    if across is not None and down == 0:
        return "vertical invariant"
    if across is not None and (down == across * lanes or not is_next.any()):
        return "unit" if abs(across) == size else "constant"
    return "irregular"


def lane_pictures(recording: Recording, loop: AnyLoop) -> tuple[tuple[LaneRow, ...], ...]:
    """For each of a vector loop's first passes, rows that show what each lane worked on."""
    body = recording.lanes[recording.plan.outline.body[loop]].rows
    passes = np.unique(body[:, Lane.PASS])[:PASSES_SHOWN]
    return tuple(tuple(_picture(recording, loop, number)) for number in passes)


def _picture(recording: Recording, loop: AnyLoop, number: int) -> Iterator[LaneRow]:
    lanes = recording.plan.vectors[loop].lanes
    outline, shown = recording.plan.outline, set()
    for subject, label, size in _subjects(recording, loop):
        is_nested = (outline.site[subject] if isinstance(subject, int) else subject).loops[
            -1
        ] is not loop
        log = recording.lanes[subject].rows
        rows = log[log[:, Lane.PASS] == number]
        if size:
            values = (
                rows[:, Lane.POINTER]
                - np.where(rows[:, Lane.BASE], rows[:, Lane.BASE], log[:1, Lane.POINTER].sum())
            ) // size
        else:
            values = rows[:, Lane.ITERATION]
        for turn in np.unique(rows[:, Lane.TURN])[:_TURNS_SHOWN].tolist() or [None]:
            now = rows[:, Lane.TURN] == turn
            cells = dict(zip(rows[now, Lane.NUMBER].tolist(), values[now].tolist(), strict=True))
            row = LaneRow(label, tuple(map(cells.get, range(lanes))))
            yield from [row] * (is_nested or row not in shown)
            shown.add(row)


def _subjects(recording: Recording, loop: AnyLoop) -> Iterator[tuple[int | Segment, str, int]]:
    """Each access with its element's size, and the masked code that has none."""
    outline = recording.plan.outline
    yield outline.body[loop], "iteration", 0
    for statement in walk.statements(loop.body):
        segment = outline.segment[statement]
        is_work = statement in outline.openers and not isinstance(statement, Exit)
        if is_work and segment not in outline.site.values():
            yield segment, f"line {statement.position.line}", 0
        for access in walk.own_accesses(statement):
            verb = "store" if isinstance(access, Store) else "load"
            yield access.site, f"{verb} {access.address.text}", walk.element_size(access)
