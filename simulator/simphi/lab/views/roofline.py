"""The roofline: the report's dots for the long loops, under the roofs of the cores in use."""

from math import atan2, degrees, inf

from simphi.lab.views.places import hottest
from simphi.lab.views.rendering import notice, render
from simphi.lab.views.scales import LogScale
from simphi.machine.schema import CACHE_NAMES
from simphi.report.dots import dots
from simphi.result.record import Result

_WIDTH, _HEIGHT = 560, 250  # of the plot, in the picture's units


def roofline_view(result: Result, classic: bool) -> str:
    if not (result.roofs and (found := dots(result, classic))):
        return notice("No loop has run on the device, so the roofline is empty.")
    flats = {name: rate / 1e9 for name, rate in result.roofs.flops.items()}
    levels = result.roofs.bandwidths.items()
    slopes = {name: rate / 1e9 for name, rate in levels if not (classic and name in CACHE_NAMES)}
    peak, slowest = max(flats.values()), min(slopes.values())
    xs = [dot.intensity for dot in found if 0 < dot.intensity < inf]
    across = LogScale(min([0.04, *xs]) / 4, max([*xs, peak / slowest]) * 8)
    lowest = min([across.low * slowest, *(dot.gflops / 3 for dot in found if dot.gflops)])
    up = LogScale(lowest, 3 * peak)

    def point(intensity: float, rate: float) -> tuple[float, float]:
        return round(_WIDTH * across.at(intensity), 1), round(_HEIGHT * (1 - up.at(rate)), 1)

    (x0, y0), (x1, y1) = point(across.low, across.low * slowest), point(peak / slowest, peak)
    loops = {f"{x.function}, line {x.line}": [x] for x in result.loops if not x.on_host}
    return render(
        "roofline",
        width=_WIDTH,
        height=_HEIGHT,
        classic=classic,
        bits=8 * result.roofs.element_size,
        flats=[(k, x, point(x / max(slopes.values()), x)) for k, x in flats.items()],
        slopes=[
            (k, x, point(across.low, across.low * x), point(peak / x, peak))
            for k, x in sorted(slopes.items(), key=lambda level: -level[1])
        ],
        angle=degrees(atan2(y1 - y0, x1 - x0)),
        dots=[
            (x, point(x.intensity, x.gflops), hottest(loops.get(x.label, result.loops)))
            for x in found
        ],
        x_ticks={x: point(x, peak)[0] for x in across.ticks()},
        y_ticks={y: point(1, y)[1] for y in up.ticks()},
    )
