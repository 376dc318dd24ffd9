"""Puts together the survey of one source loop from its counts, its plan and its recording."""

import linecache
import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from simphi.advice.survey import intrinsics
from simphi.advice.survey.accesses import access_reports, lane_pictures
from simphi.advice.survey.dependences import dependence_reports
from simphi.advice.survey.records import Parts, SurveyedLoop, Trips
from simphi.cost.estimate import cycles
from simphi.cost.instructions import Instructions
from simphi.execute.recording import Recording, Recordings, Total
from simphi.ir import walk
from simphi.ir.outline import AnyLoop, is_parallel
from simphi.machine.schema import Machine
from simphi.result.loops import Copy, loop_report, ran_in_lanes, segments_inside
from simphi.timing.account import Account
from simphi.trace.calls import CallsMade
from simphi.trace.counts import Array, Tally, runs
from simphi.vectorize.description import move_names
from simphi.vectorize.refusals import Remark

_LINES_SHOWN = 8
_TRAITS = {
    "fma": "FMA",
    **dict.fromkeys(["divide", "exact_divide", "quick_divide", "narrow_divide"], "divisions"),
    **dict.fromkeys(["integer_divide", "unsigned_divide"], "integer divisions"),
    **dict.fromkeys(["sqrt", "exact_sqrt", "quick_sqrt", "reciprocal_root"], "square roots"),
    **dict.fromkeys(["convert", "to_integer"], "type conversions"),
    **dict.fromkeys(["exp", "exp2", "log", "trig", "pow", "special"], "math functions"),
}


def surveyed(
    copies: list[Copy], account: Account, made: CallsMade, recordings: Recordings, machine: Machine
) -> SurveyedLoop:
    """The survey of a loop that may have several compiled copies, the slowest first.

    Amounts are added up over all of them. Everything else describes the slowest.
    """
    copy, report = copies[0], loop_report(copies, account, made, machine)
    plan, loop, recording = copy.plan, copy.loop, recordings[copy.plan]
    flops, operands, moved = report.flops, report.bytes, report.memory_bytes
    calls = sum(_calls(each, recordings[each.plan]) for each in copies)
    scalar, vector = (
        _cycles(copy, recording) if report.vectorized and loop in plan.vectors else (None, None)
    )
    is_written = loop in plan.written
    gain = scalar / vector if scalar and vector else None
    remark = (
        plan.remarks[loop]
        if report.vectorized or loop not in plan.vectors
        else Remark.SCALAR_VERSION
    )
    return SurveyedLoop(
        **vars(report),
        source=_source(loop),
        calls=calls,
        trips=_trips(copies, recordings, calls),
        remark=remark and int(remark),
        gain=gain,
        efficiency=gain and efficiency(gain, report.vector_length),
        scalar_cycles=scalar,
        vector_cycles=vector,
        parts=_parts(recording, loop) if report.vectorized else None,
        intensity=flops / operands if operands else None,
        memory_intensity=flops / moved if moved else None,
        traits=tuple(dict.fromkeys(_traits(copy))),
        dependences=dependence_reports(recording, loop, runs(copy.tallies)),
        accesses=access_reports(recording, loop, 1 if is_written else report.vector_length),
        lanes=(intrinsics.lane_pictures if is_written else lane_pictures)(recording, loop)
        if report.vectorized
        else (),
    )


def efficiency(gain: float, lanes: int) -> float:
    """A vector loop's gain as a share of the ideal one, which is its number of lanes."""
    return min(gain / lanes, 1.0)


def _calls(copy: Copy, recording: Recording) -> int:
    around, recorded = (
        copy.plan.outline.segment[copy.loop],
        int(recording.totals[copy.loop][Total.CALLS]),
    )
    is_counted = around.region is not None and not is_parallel(copy.loop)
    return round(runs(copy.tallies)[around.number]) if is_counted else recorded


def _trips(copies: list[Copy], recordings: Recordings, calls: int) -> Trips | None:
    seen = [(recordings[x.plan].totals[x.loop], recordings[x.plan].trips[x.loop]) for x in copies]
    if not (
        seen := [
            (totals, trips[: totals[Total.CALLS]]) for totals, trips in seen if totals[Total.CALLS]
        ]
    ):
        return None
    totals, trips = (
        np.array([totals for totals, _ in seen]),
        np.sort(np.concatenate([x for _, x in seen])),
    )
    fewest, most = totals[:, Total.FEWEST].min(), totals[:, Total.MOST].max()
    is_sampled = totals[:, Total.CALLS].sum() < calls or (len(trips) < calls and fewest < most)
    return Trips(int(fewest), int(trips[(len(trips) - 1) // 2]), int(most), bool(is_sampled))


def _parts(recording: Recording, loop: AnyLoop) -> Parts | None:
    totals = recording.totals[loop].tolist()
    if not (iterations := min(totals[Total.WIDE], totals[Total.TRIPS])):
        return None
    peel, remainder = (
        min(totals[Total.PEELED] / iterations, 1),
        totals[Total.REMAINING] / iterations,
    )
    return Parts(peel, max(1 - peel - remainder, 0), remainder, totals[Total.PEELS])


def _cycles(copy: Copy, recording: Recording) -> tuple[float | None, float | None]:
    """The cycles of an average iteration: as scalar code, and as it ran, with its lanes' set-up."""
    plan, loop, inside = copy.plan, copy.loop, segments_inside(copy)
    if not (iterations := runs(copy.tallies)[plan.outline.body[loop].number]):
        return None, None
    tallies = np.zeros_like(copy.tallies)
    tallies[inside] = copy.tallies[inside] / iterations
    totals, around = recording.totals[loop], plan.outline.segment[loop].number
    entries = np.zeros(len(tallies))
    entries[around] = totals[Total.WIDE_RUNS] / max(min(totals[Total.WIDE], totals[Total.TRIPS]), 1)

    def cost(code: Instructions, times: Array) -> float:
        return cycles(plan.outline, plan.machine.core, code, loop, times)

    set_up = max(cost(plan.vector_code, entries) - cost(plan.scalar_code, entries), 0)
    as_run = cost(plan.vector_code, tallies[:, Tally.PASSES]) + cost(
        plan.scalar_code, tallies[:, Tally.SCALAR]
    )
    return cost(plan.scalar_code, runs(tallies)), as_run + set_up


def _traits(copy: Copy) -> Iterator[str]:
    plan, loop, in_lanes = copy.plan, copy.loop, ran_in_lanes(copy)
    kinds = reversed((plan.vector_code if in_lanes else plan.scalar_code).kinds.items())
    yield from (
        _TRAITS[kind]
        for node, kind in kinds
        if node.segment.loops[-1:] == (loop,) and kind in _TRAITS
    )
    if loop in plan.written:
        yield from intrinsics.traits(loop)
    if in_lanes:
        yield from (f"{name}s" for name in move_names(plan.vectors[loop]))
        yield from ["masks"] * any(
            plan.outline.segments[k].conditional for k in segments_inside(copy)
        )


def _source(loop: AnyLoop) -> tuple[str, ...]:
    """The loop's first lines of source, leaving out the code of inlined functions."""
    file, first = loop.position.file, loop.position.line
    own = [s.position.line for s in walk.statements(loop.body) if s.position.file == file]
    last = max((line for line in own if line < first + _LINES_SHOWN), default=first)
    return tuple(source_lines(file)[first - 1 : max(last, first)])


def source_lines(file: str) -> list[str]:
    lines = linecache.getlines(file)  # of a notebook's cell, for one
    is_built = linecache.cache.get(file, ())[3:] == ("",)  # the text that a built program holds
    if os.path.isfile(file) and not is_built:
        lines = Path(file).read_text(encoding="utf-8-sig", errors="replace").rstrip().split("\n")
    return [line.rstrip() for line in lines]
