"""The results that users get from Python, which can also draw and show themselves.

The layers below pass plain records around, so that none of them needs the reports.
"""

from dataclasses import fields, replace
from typing import TYPE_CHECKING, TypeVar

from simphi.advice.survey import records
from simphi.result import record
from simphi.sweeps.points import Sweep

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Result(record.Result):
    """The outcome of `simphi.run` or `simphi.simulate`. docs/results.md describes its fields."""

    def figures(self) -> "dict[str, Figure]":
        """The figures that apply to this result, by name, as matplotlib figures."""
        from simphi.report.figures import figures

        return figures(self)

    def _repr_html_(self) -> str:
        from simphi.report.page import notebook_view

        return notebook_view(self)


class Advice(Result, records.SurveyedResult):
    """The outcome of `simphi.advise`."""


Shown = TypeVar("Shown", bound=Result)


def as_shown(kind: type[Shown], result: record.Result) -> Shown:
    """The same result as an instance of `kind`."""
    return kind(**{field.name: getattr(result, field.name) for field in fields(result)})


def shown(outcome: record.Result | Sweep) -> Result | Sweep:
    """A run's result, or those of a sweep's points, as users get them."""
    if not isinstance(outcome, Sweep):
        return as_shown(Result, outcome)
    points = (replace(p, result=p.result and as_shown(Result, p.result)) for p in outcome.points)
    return Sweep(tuple(points))
