"""What a sweep found."""

from dataclasses import dataclass, fields, replace
from typing import Any

from simphi.diagnostics import Diagnostic
from simphi.study.plain import FORMAT_VERSION, plain
from simphi.study.result import Result

# What only a single run reports: a point leaves these out of its JSON.
_DETAILS = ("placement", "loops", "roofs", "scenario", "arrays")


@dataclass(frozen=True)
class Point:
    """The swept keys with their values, and either a result or why the point is impossible."""

    settings: dict[str, Any]
    result: Result | None
    refusals: tuple[Diagnostic, ...] = ()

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

    @property
    def ok(self) -> bool:
        """False if the program is at fault at any point. An impossible point is no fault."""
        return all(point.result.ok for point in self.points if point.result)

    @property
    def ranked(self) -> list[Point]:
        """The points without an error, fastest warm call first."""
        timed = [
            (point.result.warm_call_s, index)
            for index, point in enumerate(self.points)
            if point.result and point.result.ok and point.result.warm_call_s is not None
        ]
        return [self.points[index] for _, index in sorted(timed)]

    def to_dict(self) -> dict[str, Any]:
        """What `simphi run --json` prints."""
        ranks = {id(point): rank for rank, point in enumerate(self.ranked, start=1)}
        points = [_point_dict(point, ranks.get(id(point))) for point in self.points]
        return {"version": FORMAT_VERSION, "points": points}


def _point_dict(point: Point, rank: int | None) -> dict[str, Any]:
    names = [field.name for field in fields(Result) if field.name not in _DETAILS]
    if result := point.result:
        result = replace(result, offload=replace(result.offload, timeline=()))
        figures = {name: plain(getattr(result, name)) for name in names}
        del figures["offload"]["timeline"]
    else:
        figures = dict.fromkeys(names) | {"diagnostics": plain(point.refusals)}
    return {"settings": plain(point.settings), "rank": rank, "error": point.error, **figures}
