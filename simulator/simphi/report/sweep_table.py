"""A sweep as tables: every point if they are few, else the best ones and the trends."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from simphi.report.text import (
    counted,
    diagnostic_lines,
    document,
    figure,
    giga_rate,
    setting_text,
    table,
    wrapped,
)
from simphi.study.sweep import Point, Sweep
from simphi.units import format_time

_MOST_ROWS = 48
_FASTEST_ROWS = 5
_TREND_ROWS = 17
_MOST_MESSAGES = 5


def sweep_summary(sweep: Sweep) -> str:
    ranked = sweep.ranked
    best = ranked[0] if ranked else None
    if len(sweep.points) <= _MOST_ROWS:
        tables = [_table(sweep.points, best)]
    else:
        tables = [
            *_selection(sweep, ranked),
            wrapped(f"--csv FILE or --json gives all {len(sweep.points):,} points."),
        ]
    return document([_heading(sweep, best), *tables, _errors(sweep), _warnings(sweep)])


def _heading(sweep: Sweep, best: Point | None) -> list[str]:
    results = [point.result for point in sweep.points if point.result]
    workloads = ", ".join(dict.fromkeys(result.workload for result in results))
    machines = ", ".join(dict.fromkeys(result.machine for result in results))
    lines = wrapped(f"{workloads} on {machines}: {counted(len(sweep.points), 'point')}")
    if best and best.result and best.result.warm_call_s is not None:
        time = format_time(best.result.warm_call_s)
        lines += wrapped(f"Best (*): {_named(best)}, with {time} for a warm call", rest="  ")
    return lines


def _selection(sweep: Sweep, ranked: list[Point]) -> list[list[str]]:
    """The fastest points, then for each key the fastest point at some of its values."""
    if not ranked:
        return []
    sections = [["The fastest", *_table(ranked[:_FASTEST_ROWS], ranked[0])]]
    for key in ranked[0].settings:
        fastest = {repr(point.settings[key]): point for point in reversed(ranked)}
        values = dict.fromkeys(repr(point.settings[key]) for point in sweep.points)
        trend = [fastest[value] for value in values if value in fastest]
        if len(trend) > 1:
            which = "each value" if len(trend) <= _TREND_ROWS else "some values"
            title = f"The fastest at {which} of {key}"
            sections.append([title, *_table(_thinned(trend), ranked[0])])
    return sections


def _thinned(points: list[Point]) -> list[Point]:
    """Evenly spaced points, with the first and the last."""
    stride = -(-len(points) // _TREND_ROWS)
    last = len(points) - 1
    return [points[index] for index in sorted({0, *range(last, -1, -stride)})]


def _table(points: Sequence[Point], best: Point | None) -> list[str]:
    settings = points[0].settings
    header = ["", *settings, "warm call", "GFLOP/s", "GB/s", "bound", "check"]
    rows = [
        ["*" if point is best else "", *map(setting_text, point.settings.values()), *_cells(point)]
        for point in points
    ]
    sides = "".join(">" if isinstance(value, int | float) else "<" for value in settings.values())
    return table([header, *rows], f"<{sides}>>><<")


def _cells(point: Point) -> list[str]:
    result = point.result
    if result is None or result.warm_call_s is None:
        return ["fault" if result else "refused", "-", "-", "-", "-"]
    status = result.check.status
    return [
        format_time(result.warm_call_s),
        figure(giga_rate(result.flops, result.warm_call_s)),
        figure(giga_rate(result.bytes, result.warm_call_s)),
        result.bound or "-",
        status if result.ok else "MISMATCH" if status == "mismatch" else "ERROR",
    ]


def _errors(sweep: Sweep) -> list[str]:
    """The first point with each kind of error, and how many more have it."""
    kinds: dict[object, list[Point]] = defaultdict(list)
    for point in sweep.points:
        if point.error is not None:
            kinds[tuple((found.id, found.position) for found in point.errors)].append(point)
    lines = []
    for first, *others in list(kinds.values())[:_MOST_MESSAGES]:
        more = f", and likewise at {len(others):,} more" if others else ""
        lines += wrapped(f"At {_named(first)}{more}:", "  ")
        lines += diagnostic_lines(first.errors, "    ") or wrapped(first.error or "", "    ")
    return _titled("Errors", lines, len(kinds))


def _warnings(sweep: Sweep) -> list[str]:
    results = [point.result for point in reversed(sweep.points) if point.result]
    found = [found for result in results for found in result.diagnostics]
    kinds = {(one.position, one.id): one for one in found if one.severity == "warning"}
    lines = diagnostic_lines(list(kinds.values())[:_MOST_MESSAGES], "  ")
    return _titled("Warnings at one point or more", lines, len(kinds))


def _titled(title: str, lines: Iterable[str], kinds: int) -> list[str]:
    rest = [f"  and {kinds - _MOST_MESSAGES} more: see --json"] if kinds > _MOST_MESSAGES else []
    return [title, *lines, *rest] if kinds else []


def _named(point: Point) -> str:
    return ", ".join(f"{key}={setting_text(value)}" for key, value in point.settings.items())
