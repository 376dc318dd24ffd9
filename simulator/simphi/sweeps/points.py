"""The results of a sweep: its points, their speed-ups and ranks, and their form as JSON."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

from simphi.diagnostics import Diagnostic, InputError
from simphi.result.plain import FORMAT_VERSION, plain
from simphi.result.record import Result
from simphi.result.stored import diagnostics_in, restored

# What only a single run reports: a point leaves these out of its JSON.
_DETAILS = ("placement", "loops", "functions", "roofs", "scenario", "arrays")
_PROBLEM = ("workload", "params", "argv", "stdin")


@dataclass(frozen=True)
class Point:
    """The swept keys with their values, and either a result or why the point is impossible."""

    settings: dict[str, Any]
    result: Result | None
    refusals: tuple[Diagnostic, ...] = ()
    speedup: float | None = None  # over the first right point of its series
    efficiency: float | None = None  # that for each thread, if `threads` is swept

    @property
    def seconds(self) -> float | None:
        """The time of a warm call, or None unless the point's result is right."""
        return self.result.warm_call_s if self.result and self.result.ok else None

    @property
    def errors(self) -> tuple[Diagnostic, ...]:
        found = self.result.diagnostics if self.result else self.refusals
        return tuple(diagnostic for diagnostic in found if diagnostic.severity == "error")

    @property
    def error(self) -> str | None:
        """Why the point was refused, or what is wrong with its result."""
        if self.errors:
            return " ".join(diagnostic.message for diagnostic in self.errors)
        return self.result.check.detail if self.result and not self.result.ok else None


@dataclass(frozen=True)
class Sweep:
    """The outcome of `simphi.run` on a scenario with a sweep. The last key varies fastest."""

    points: tuple[Point, ...]

    @classmethod
    def of(cls, points: Iterable[Point]) -> "Sweep":
        """The sweep of these points. If none of them is possible, their refusals are raised."""
        sweep = cls(tuple(points))
        if not any(point.result for point in sweep.points):
            kinds = {(p.refusals[0].id, p.refusals[0].position): p for p in sweep.points[::-1]}
            raise InputError(*(x for point in reversed(kinds.values()) for x in point.refusals))
        return sweep

    @property
    def keys(self) -> list[str]:
        return list(dict.fromkeys(key for point in self.points for key in point.settings))

    @property
    def ok(self) -> bool:
        """False if the program is at fault at any point. An impossible point is no fault."""
        return all(point.result.ok for point in self.points if point.result)

    @property
    def ranked(self) -> list[Point]:
        """The points without an error, fastest warm call first."""
        timed = (point for point in self.points if point.seconds is not None)
        return sorted(timed, key=lambda point: point.seconds or 0)

    def to_dict(self) -> dict[str, Any]:
        """What `simphi run --json` prints."""
        ranks = {id(point): rank for rank, point in enumerate(self.ranked, start=1)}
        points = [_point_dict(point, ranks.get(id(point))) for point in self.points]
        return {"version": FORMAT_VERSION, "points": points}


def brief(result: Result) -> Result:
    """A result without its bulky parts, as a point keeps it."""
    return replace(
        result,
        placement=replace(result.placement, busy=()),
        offload=replace(result.offload, timeline=()),
        loops=(),
        functions=(),
        roofs=None,
        scenario={},
        value=plain(result.value),
        arrays={},
    )


def problem_keys(keys: Sequence[str]) -> list[str]:
    """The keys that change what is computed, and not only how."""
    return [key for key in keys if key.partition(".")[0] in _PROBLEM]


def series_keys(keys: Sequence[str]) -> list[str]:
    """The keys in which the points of one series are alike."""
    return [key for key in keys if key != "threads"] if "threads" in keys else problem_keys(keys)


def compared(points: Iterable[Point], keys: Sequence[str]) -> Iterator[Point]:
    """The points, each with its speed-up over the first right one of its series.

    The points of a series differ in `threads` alone. If that is not swept, they are those with the
    same workload, params and arguments.
    """
    scales = "threads" in keys
    alike = series_keys(keys)
    firsts: dict[str, tuple[float, int]] = {}
    for point in points:
        if not (point.result and (seconds := point.seconds)):
            yield point
            continue
        series, asked = repr([point.settings.get(k) for k in alike]), point.settings.get("threads")
        threads = asked if isinstance(asked, int) else len(point.result.placement.cores)
        first, first_threads = firsts.setdefault(series, (seconds, threads))
        efficiency = first / seconds * first_threads / threads if scales else None
        yield replace(point, speedup=first / seconds, efficiency=efficiency)


def _point_dict(point: Point, rank: int | None) -> dict[str, Any]:
    names = [field.name for field in fields(Result) if field.name not in _DETAILS]
    if result := point.result:
        figures = {name: plain(getattr(result, name)) for name in names}
        del figures["offload"]["timeline"]
    else:
        figures = dict.fromkeys(names) | {"diagnostics": plain(point.refusals)}
    own = {"rank": rank, "speedup": point.speedup, "efficiency": point.efficiency}
    return {"settings": plain(point.settings), **own, "error": point.error, **figures}


def point_text(point: Point) -> str:
    """A point as one line of JSON, without its settings, for a journal or from a worker."""
    return json.dumps([plain(point.result), plain(point.refusals)], separators=(",", ":"))


def point_from(text: str, settings: dict[str, Any]) -> Point:
    """The point that `point_text` wrote, with its settings put back."""
    result, refusals = json.loads(text)
    return Point(settings, result and restored(result), diagnostics_in(refusals))
