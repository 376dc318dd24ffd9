"""The survey as text: a table of the loops, and then each beside its source."""

import textwrap
from collections import Counter
from collections.abc import Iterator
from pathlib import PurePath

from simphi.advice.survey.records import (
    AccessReport,
    DependenceReport,
    Recommendation,
    SurveyedLoop,
    SurveyedResult,
    UntriedChange,
)
from simphi.report.summary import Facts, answer
from simphi.report.text import (
    WIDTH,
    counted,
    diagnostic_lines,
    document,
    figure,
    labelled,
    table,
    wrapped,
)
from simphi.result.record import LoopReport
from simphi.units import format_bytes, format_time

_MOST_LISTED = 12  # dependences or accesses of a loop
_MOST_INSTRUCTIONS = 16


def survey_text(advice: SurveyedResult, shows_lanes: bool) -> str:
    ran = [loop for loop in advice.survey if loop.calls]
    return document(
        [
            wrapped(f"{advice.workload} on {advice.machine}"),
            labelled(answer(advice)),
            _recommendations(advice),
            _overview(advice.survey),
            *(_details(loop, shows_lanes) for loop in ran),
            ["Diagnostics"] * bool(advice.diagnostics) + diagnostic_lines(advice.diagnostics, "  "),
        ]
    )


def gain_text(gain: float | None) -> str:
    return "not simulated" if gain is None else f"{figure(gain)} times as fast"


def advice_heading(advice: SurveyedResult) -> str:
    return " ".join([*_untried(advice), _verdict(advice)])


def _verdict(advice: SurveyedResult) -> str:
    if advice.recommendations:
        return "Recommendations, each tried by itself:"
    return "No change that was tried would help." if advice.ok else "Mend the faults first."


def _untried(advice: SurveyedResult) -> Iterator[str]:
    if advice.untried:
        changes = "; ".join(f"{x.id} at {_place(advice, x)}" for x in advice.untried)
        yield f"To keep the advice quick, these changes were not tried in full: {changes}."


def _place(advice: SurveyedResult, found: Recommendation | UntriedChange) -> str:
    """A file and a line. The file has as many of its folders as tell it from the others."""
    kinds = advice.survey, advice.recommendations, advice.untried
    files = {x.file for kind in kinds for x in kind}
    own, others = PurePath(found.file).parts, [PurePath(x).parts for x in files - {found.file}]
    depth = next((n for n in range(1, len(own)) if all(x[-n:] != own[-n:] for x in others)), 0)
    return f"{PurePath(*own[-depth:])}:{found.line}"


def _recommendations(advice: SurveyedResult) -> list[str]:
    lines = [_verdict(advice)]
    for found in advice.recommendations:
        lines += [
            f"  {_place(advice, found)}, {found.id}: {gain_text(found.gain)}",
            *wrapped(found.message, "      "),
        ]
    return lines + [line for sentence in _untried(advice) for line in wrapped(sentence)]


def _overview(loops: tuple[SurveyedLoop, ...]) -> list[str]:
    rows = [
        [
            f"  {loop.function}, line {loop.line}",
            format_time(loop.self_time_s),
            format_time(loop.time_s),
            f"{loop.vector_length} lanes" if loop.vectorized else "no",
            figure(loop.gain),
            "-" if loop.efficiency is None else f"{loop.efficiency:.0%}",
        ]
        for loop in loops
    ]
    return (
        table(
            [["Loops, hottest first", "self", "total", "SIMD", "gain", "efficiency"], *rows],
            "<>><>>",
        )
        if rows
        else []
    )


def _details(loop: SurveyedLoop, shows_lanes: bool) -> list[str]:
    source = textwrap.dedent("\n".join(line.expandtabs(4) for line in loop.source)).splitlines()
    return [
        f"{loop.function}, line {loop.line}",
        *(f"  {number:>5} | {line}"[:WIDTH] for number, line in enumerate(source, loop.line)),
        *labelled(loop_facts(loop)),
        *_listed("Dependences", [dependence_text(found) for found in loop.dependences]),
        *_listed(_stride_shares(loop), [access_text(access) for access in loop.accesses]),
        *_instructions(loop),
        *(_lanes(loop) if shows_lanes else ()),
    ]


def loop_facts(loop: SurveyedLoop) -> Facts:
    """Labelled lines on a loop's time, trips, vectorization and work."""
    yield "Time", f"{format_time(loop.self_time_s)} self, {format_time(loop.time_s)} total"
    calls = counted(loop.calls, "call")
    if (trips := loop.trips) and trips.min == trips.max:
        calls += f" of {counted(trips.max, 'trip')}"
    elif trips:
        calls += f"; trips: minimum {trips.min:,}, median {trips.median:,}, maximum {trips.max:,}"
    yield "Trips", calls + ", in a sample" * bool(trips and trips.sampled)
    verdict = loop.reason if loop.vectorized else f"not vectorized: {loop.reason}"
    yield "SIMD", f"{verdict} (remark {loop.remark})" if loop.remark else verdict
    if loop.gain and loop.efficiency:
        lanes = f"{loop.vector_length} lanes"
        yield "Gain", f"{figure(loop.gain)} on {lanes}, an efficiency of {loop.efficiency:.0%}"
    if parts := loop.parts:
        shares = f"peel {parts.peel:.1%}, body {parts.body:.1%}, remainder {parts.remainder:.1%}"
        yield "Iterations", f"{shares}; {counted(parts.peels, 'peel')}"
    if loop.vectorized or loop.mask_utilization < 1:
        yield "Masks", f"{loop.mask_utilization:.1%} of the lanes are active"
    operands, moved = format_bytes(loop.bytes), format_bytes(loop.memory_bytes)
    yield "Work", f"{loop.flops:,} flops, {operands} of operands, {moved} to and from memory"
    if loop.intensity is not None:
        classic = (
            "nothing from"
            if loop.memory_intensity is None
            else f"{figure(loop.memory_intensity)} a byte of"
        )
        yield "Intensity", f"{figure(loop.intensity)} flops a byte of operands, {classic} memory"
    if loop.traits:
        yield "Traits", ", ".join(loop.traits)


def instruction_rows(loop: LoopReport) -> list[list[str]]:
    """A header, and each of the loop's modelled instructions with its cycles."""
    rows = [
        [
            x.name + " (in a branch)" * x.conditional + " *" * x.on_chain,
            f"{x.lanes} x {x.type}" if x.lanes > 1 else x.type,
            *(f"{number:g}" for number in (x.line, x.count, x.cost, x.latency)),
        ]
        for x in loop.instructions
    ]
    subject = "One vector pass" if loop.vectorized else "One iteration"
    return [[subject, "type", "line", "count", "cost", "latency"], *rows]


def instruction_legend(loop: LoopReport) -> str:
    chain = " Each iteration waits for the last through those marked *."
    return "Cost and latency are in cycles." + chain * any(x.on_chain for x in loop.instructions)


def _instructions(loop: LoopReport) -> list[str]:
    """The dearest, if there are many."""
    header, *rows = instruction_rows(loop)
    by_cost = sorted(range(len(rows)), key=lambda k: -loop.instructions[k].cost)
    shown = [[f"  {rows[k][0]}", *rows[k][1:]] for k in sorted(by_cost[:_MOST_INSTRUCTIONS])]
    rest = f"{len(rows) - len(shown)} cheaper ones are in --json. " * (len(rows) > len(shown))
    lines = [f"  {line}" for line in table([header, *shown], "<<>>>>")]
    return [*lines, *wrapped(rest + instruction_legend(loop), "    ")] if rows else []


def _listed(title: str, items: list[str]) -> Iterator[str]:
    if len(items) > _MOST_LISTED:
        items = [*items[:_MOST_LISTED], f"and {len(items) - _MOST_LISTED} more, which --json lists"]
    yield from [f"  {title}"] * bool(items)
    yield from (line for item in items for line in wrapped(item, "    ", "        "))


def dependence_text(found: DependenceReport) -> str:
    ends = (f"{end.text} (line {end.line})" for end in (found.sink, found.source))
    text = f"{found.status}: {found.kind}, {' after '.join(ends)}"
    if found.distance:
        return f"{text}, distance {found.distance}"
    if found.watched is None:
        return text
    seen = "any iteration" if found.watched == 1 else f"the {100 * found.watched:.2g}% watched"
    return f"{text}; not observed in {seen}"


def _stride_shares(loop: SurveyedLoop) -> str:
    counts = Counter(access.pattern for access in loop.accesses)
    return "Accesses: " + ", ".join(
        f"{n / len(loop.accesses):.0%} {name}" for name, n in counts.items()
    )


def access_text(access: AccessReport) -> str:
    facts = [
        f"{access.pattern} stride" + ("" if access.stride in (1, None) else f" ({access.stride:g})")
    ]
    if access.aligned is not None:
        facts.append("aligned" if access.aligned else "unaligned")
    elif access.alignment:
        facts.append(f"starts aligned to {access.alignment} bytes")
    if access.gather:
        facts.append(f"{'gather' if access.kind == 'load' else 'scatter'} pattern {access.gather}")
    return f"{access.kind} {access.text} (line {access.line}): {', '.join(facts)}"


def _lanes(loop: SurveyedLoop) -> Iterator[str]:
    for number, picture in enumerate(loop.lanes, 1):
        cells = [["." if cell is None else str(cell) for cell in row.cells] for row in picture]
        width = max(len(cell) for row in cells for cell in row)
        label = max(len(row.label) for row in picture)
        yield f"  Vector {number}: each lane's iteration and elements; a dot is masked off"
        for row, texts in zip(picture, cells, strict=True):
            yield f"    {row.label:<{label}} " + " ".join(text.rjust(width) for text in texts)
