"""What each lane did in a loop that is written in intrinsics, from the recording's logs."""

from collections.abc import Iterator

import numpy as np

from simphi.advice.survey.accesses import PASSES_SHOWN
from simphi.advice.survey.records import LaneRow
from simphi.execute.recording import Lane, Recording, Total
from simphi.intrinsics import stage_of
from simphi.ir.nodes import Op, Store
from simphi.ir.outline import AnyLoop
from simphi.vectorize.written import masked_operations, own_parts


def traits(loop: AnyLoop) -> Iterator[str]:
    yield "intrinsics"
    yield from ["masks"] * bool(masked_operations(loop))
    for part in own_parts(loop):
        if not isinstance(part, Op) and (vector := part.address.vector):
            yield from ["masks"] * (vector.masked and vector.manner != "half")
            yield from ["scatters" if isinstance(part, Store) else "gathers"] * bool(vector.indices)


def lane_pictures(recording: Recording, loop: AnyLoop) -> tuple[tuple[LaneRow, ...], ...]:
    """For each of its first iterations: the elements of each access, and the lanes of each mask."""
    pictures = (tuple(dict.fromkeys(_picture(recording, loop, k + 1))) for k in range(PASSES_SHOWN))
    return tuple(filter(None, pictures))


def _picture(recording: Recording, loop: AnyLoop, iteration: int) -> Iterator[LaneRow]:
    masked = masked_operations(loop)
    for part in own_parts(loop):
        if isinstance(part, Op):
            if part not in masked:
                continue
            rows = recording.lanes[part.operator, part.position].rows
            numbers = values = rows[rows[:, Lane.PASS] == iteration, Lane.NUMBER]
            label, lanes = (
                f"line {part.position.line}, {part.operator}",
                stage_of(part.operator).lanes,
            )
        else:
            log, vector = recording.lanes[part.site].rows, part.address.vector
            assert vector
            rows, lanes = log[log[:, Lane.PASS] == iteration], vector.lanes
            first = np.where(rows[:, Lane.BASE], rows[:, Lane.BASE], log[:1, Lane.POINTER].sum())
            numbers, values = (
                rows[:, Lane.NUMBER],
                (rows[:, Lane.POINTER] - first) // vector.element.size,
            )
            if len(rows) and not part.address.is_lanewise:
                numbers, values = np.arange(lanes), values[0] + np.arange(lanes)
            label = f"{'store' if isinstance(part, Store) else 'load'} {part.address.text}"
        if iteration <= recording.totals[loop][Total.PASSES]:
            cells = dict(zip(numbers.tolist(), values.tolist(), strict=True))
            yield LaneRow(label, tuple(map(cells.get, range(lanes))))
