"""The scaling curve: the time against the number of threads, on logarithmic axes.

Every dot is a run. The lines between them only guide the eye.
"""

from typing import NamedTuple

from simphi.lab.runs import Run
from simphi.lab.views.rendering import render
from simphi.lab.views.scales import LogScale

_MARGIN = 1.3  # above and below the times


class _Dot(NamedTuple):
    threads: int
    seconds: float
    x: float
    y: float


def curve_view(run: Run | None, pinned: Run | None) -> str:
    if not (run and (outline := run.outcome.outline) and run.curve.points.get(outline.threads)):
        return ""
    own, old = _times(run), _times(pinned) if pinned and pinned.curve is not run.curve else {}
    most, times = outline.cores * outline.threads_per_core, [*own.values(), *old.values()]
    across = LogScale(1, max(2, most, *own, *old))
    up = LogScale(min(times) / _MARGIN, max(times) * _MARGIN)

    def dots(points: dict[int, float]) -> list[_Dot]:
        return [_Dot(k, x, across.at(k), 1 - up.at(x)) for k, x in sorted(points.items())]

    fewer = (x for x in (1, 4, 16) if 2 * x <= outline.cores)
    return render(
        "curve",
        dots=dots(own),
        pinned=dots(old),
        threads=outline.threads,
        x_ticks={k: across.at(k) for k in (*fewer, outline.cores, most)},
        y_ticks={x: 1 - up.at(x) for x in up.ticks()},
        is_whole=not run.curve.missing(outline),
    )


def _times(run: Run) -> dict[int, float]:
    return {threads: seconds for threads, seconds in run.curve.points.items() if seconds}
