"""The roofline: the report's dots for the long loops, under the roofs of the cores in use."""

from math import atan2, degrees

from simphi.lab.views.places import hottest
from simphi.lab.views.rendering import notice, render
from simphi.lab.views.scales import LogScale
from simphi.report.dots import dots, flats, frame, slopes
from simphi.report.ticks import tick_text
from simphi.result.record import Result

_WIDTH, _HEIGHT = 560, 250  # of the plot, in the picture's units


def roofline_view(result: Result, classic: bool) -> str:
    if not (result.roofs and (found := dots(result, classic))):
        return notice("No loop has run on the device, so the roofline is empty.")
    peaks = flats(result.roofs)
    rates, limits = slopes(result.roofs, classic), frame(result, result.roofs)
    peak, slowest = max(peaks.values()), min(rates.values())
    across, up = LogScale(*limits[:2]), LogScale(*limits[2:])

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
        flats=[(k, x, point(x / max(rates.values()), x)) for k, x in peaks.items()],
        slopes=[
            (k, x, point(across.low, across.low * x), point(peak / x, peak))
            for k, x in sorted(rates.items(), key=lambda level: -level[1])
        ],
        angle=degrees(atan2(y1 - y0, x1 - x0)),
        dots=[
            (x, point(x.intensity, x.gflops), hottest(loops.get(x.label, result.loops)), covering)
            for x, covering in zip(found, limits.covering(found), strict=True)
        ],
        x_ticks={tick_text(x): point(x, peak)[0] for x in across.ticks(9)},
        y_ticks={tick_text(y): point(1, y)[1] for y in up.ticks(8)},
    )
