"""Prints a sweep as tables: every point if they are few, or else the best ones and the trends."""

from collections import defaultdict
from collections.abc import Sequence

from simphi.report.text import (
    counted,
    document,
    figure,
    setting_text,
    table,
    wrapped,
)
from simphi.report.winner import named, reasons
from simphi.sweeps.points import Point, Sweep, series_keys
from simphi.units import format_time, giga_rate

_MOST_ROWS = 48
_FASTEST_ROWS = 5
_TREND_ROWS = 17
_MOST_MESSAGES = 5


Table = tuple[str, list[list[str]]]  # a title, and rows under a header
Problems = tuple[str, list[tuple[str, list[str]]]]  # a title, and items with their messages


def sweep_summary(sweep: Sweep) -> str:
    title, *best = heading(sweep)
    top = [*wrapped(title), *wrapped(fault_text(sweep), rest="  ")]
    top += (line for text in best for line in wrapped(text, rest="  "))
    top += (line for reason in reasons(sweep) for line in wrapped(reason, "  ", "    "))
    values = [
        next(p.settings[key] for p in sweep.points if key in p.settings) for key in sweep.keys
    ]
    sides = "<" + "".join(">" if isinstance(value, int | float) else "<" for value in values)
    shown = [
        [*filter(None, [name]), *table(rows, f"{sides:><{len(rows[0]) - 2}}<<")]
        for name, rows in tables(sweep)
    ]
    notes = wrapped(speedup_note(sweep))
    if len(sweep.points) > _MOST_ROWS:
        notes += wrapped(f"--csv FILE or --json gives all {len(sweep.points):,} points.")
    return document([top, *shown, notes, *(_lines(*found) for found in problems(sweep))])


def _lines(title: str, items: list[tuple[str, list[str]]]) -> list[str]:
    lines = [title]
    for lead, messages in items:
        lines += wrapped(lead, "  ", "      ")
        lines += (line for text in messages for line in wrapped(text, "    ", "        "))
    return lines


def fault_text(sweep: Sweep) -> str:
    """It is empty if the program is right at every point that can run."""
    wrong = sum(not point.result.ok for point in sweep.points if point.result)
    return f"The program is wrong at {counted(wrong, 'point')}: see Errors." * bool(wrong)


def speedup_note(sweep: Sweep) -> str:
    """What the table's speed-ups are over."""
    first = next((point for point in sweep.points if point.seconds), None)
    if first is None:
        return ""
    if not (alike := series_keys(sweep.keys)):
        return f"Speed-ups are over {named(first)}."
    return (
        "In the table, each speed-up is over the first right point with the same "
        f"{' and '.join(alike)}. Between rows that differ in that, compare the times."
    )


def heading(sweep: Sweep) -> list[str]:
    """A title, and a line on the best point if there is one."""
    results = [point.result for point in sweep.points if point.result]
    workloads = ", ".join(dict.fromkeys(result.workload for result in results))
    machines = list(dict.fromkeys(result.machine for result in results))
    where = ", ".join(machines) if len(machines) <= _MOST_MESSAGES else f"{len(machines)} machines"
    return [f"{workloads} on {where}: {counted(len(sweep.points), 'point')}"] + [
        f"Best (*): {named(best)}, with {format_time(best.seconds or 0)} for a warm call"
        for best in sweep.ranked[:1]
    ]


def problems(sweep: Sweep) -> list[Problems]:
    """The sweep's errors and its warnings, as far as it has any."""
    found = {"Errors": _errors(sweep), "Warnings at one point or more": _warnings(sweep)}
    for items in found.values():
        if len(items) > _MOST_MESSAGES:
            items[_MOST_MESSAGES:] = [(f"and {len(items) - _MOST_MESSAGES} more: see --json", [])]
    return [(title, items) for title, items in found.items() if items]


def tables(sweep: Sweep) -> list[Table]:
    """All points, or else the fastest, then for each key the fastest at some of its values."""
    ranked, keys = sweep.ranked, sweep.keys
    if len(sweep.points) <= _MOST_ROWS:
        return [("", _rows(sweep.points, keys, ranked[:1]))]
    found = [("The fastest", _rows(ranked[:_FASTEST_ROWS], keys, ranked[:1]))] * bool(ranked)
    for key in keys:
        fastest = {repr(point.settings.get(key)): point for point in reversed(ranked)}
        values = dict.fromkeys(repr(point.settings.get(key)) for point in sweep.points)
        trend = [fastest[value] for value in values if value in fastest]
        if len(trend) > 1:
            which = "each value" if len(trend) <= _TREND_ROWS else "some values"
            title = f"The fastest at {which} of {key}"
            found.append((title, _rows(_thinned(trend), keys, ranked[:1])))
    return found


def _thinned(points: list[Point]) -> list[Point]:
    """Evenly spaced points, with the first and the last."""
    stride = -(-len(points) // _TREND_ROWS)
    last = len(points) - 1
    return [points[index] for index in sorted({0, *range(last, -1, -stride)})]


def _rows(points: Sequence[Point], keys: list[str], best: list[Point]) -> list[list[str]]:
    scales = "threads" in keys
    header = ["", *keys, "warm call", "speed-up", "efficiency" if scales else "GB/s", "GFLOP/s"]
    return [[*header, "bound", "check"]] + [
        [
            "*" if any(point is one for one in best) else "",
            *(setting_text(point.settings.get(key, "-")) for key in keys),
            *_cells(point, scales),
        ]
        for point in points
    ]


def _cells(point: Point, scales: bool) -> list[str]:
    result = point.result
    if result is None or result.warm_call_s is None:
        return ["fault" if result else "refused", *"-----"]
    status = result.check.status
    efficiency = "-" if point.efficiency is None else f"{point.efficiency:.0%}"
    return [
        format_time(result.warm_call_s),
        figure(point.speedup),
        efficiency if scales else figure(giga_rate(result.bytes, result.warm_call_s)),
        figure(giga_rate(result.flops, result.warm_call_s)),
        result.bound or "-",
        status if result.ok else "MISMATCH" if status == "mismatch" else "ERROR",
    ]


def _errors(sweep: Sweep) -> list[tuple[str, list[str]]]:
    """The first point with each kind of error, and how many more have it."""
    kinds: dict[object, list[Point]] = defaultdict(list)
    for point in sweep.points:
        if point.error is not None:
            kinds[tuple((found.id, found.position) for found in point.errors)].append(point)
    items = []
    for first, *others in kinds.values():
        more = f", and likewise at {len(others):,} more" if others else ""
        messages = list(map(str, first.errors)) or [first.error or ""]
        items.append((f"At {named(first)}{more}:", messages))
    return items


def _warnings(sweep: Sweep) -> list[tuple[str, list[str]]]:
    results = [point.result for point in reversed(sweep.points) if point.result]
    found = [found for result in results for found in result.diagnostics]
    kinds = {(one.position, one.id): one for one in found if one.severity == "warning"}
    return [(str(one), []) for one in kinds.values()]
