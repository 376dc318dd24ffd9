"""Places a run's loops in the roofline, by their flops a byte and their rates."""

from math import hypot, inf, log
from typing import NamedTuple

from simphi.machine.schema import CACHE_NAMES
from simphi.result.record import Result, Roofs

_MOST_DOTS = 8
_LEAST_SHARE = 0.01  # of the longest loop's time
_FOR_LABELS = 0.3  # of the decades up to the last dot: the room after it for the roofs' names
_NEAR = 0.025  # of the plot's sides


class Dot(NamedTuple):
    """A loop's place in the roofline."""

    label: str
    intensity: float  # flops a byte, from 0 to infinity
    gflops: float


class Frame(NamedTuple):
    """The limits of a roofline's axes."""

    left: float
    right: float
    bottom: float
    top: float

    def place(self, dot: Dot) -> tuple[float, float]:
        """A dot with no flops or no bytes is at the edge."""
        return min(max(dot.intensity, self.left), self.right), max(dot.gflops, self.bottom)

    def covering(self, found: list[Dot]) -> list[int]:
        """For each dot, how many later ones are drawn over it. It is made that much larger."""
        across, up = log(self.right / self.left), log(self.top / self.bottom)
        places = [(log(x) / across, log(y) / up) for x, y in map(self.place, found)]
        return [
            sum(hypot(x - a, y - b) < _NEAR for a, b in places[k + 1 :])
            for k, (x, y) in enumerate(places)
        ]


def frame(result: Result, roofs: Roofs) -> Frame:
    """It is the same for both kinds of roofline, so that they can be compared."""
    found = [*dots(result, classic=False), *dots(result, classic=True)]
    peak, slowest = max(roofs.flops.values()) / 1e9, min(roofs.bandwidths.values()) / 1e9
    xs = [dot.intensity for dot in found if 0 < dot.intensity < inf]
    left, last = min([0.04, *xs]) / 4, max([*xs, peak / slowest])
    rates = [dot.gflops for dot in found if dot.gflops]
    bottom = min([left * slowest / 2, *(rate / 3 for rate in rates)])
    return Frame(left, last * (last / left) ** _FOR_LABELS, bottom, 3 * max([peak, *rates]))


def flats(roofs: Roofs) -> dict[str, float]:
    """The flat roofs, in GFLOP/s. A scalar loop with FMAs can be above the one for adding."""
    names = {"scalar": "scalar add", "vector": "vector add", "FMA": "vector FMA"}
    return {names[name]: rate / 1e9 for name, rate in roofs.flops.items()}


def slopes(roofs: Roofs, classic: bool) -> dict[str, float]:
    """The sloping roofs, in GB/s."""
    levels = roofs.bandwidths.items()
    return {name: rate / 1e9 for name, rate in levels if not (classic and name in CACHE_NAMES)}


def dots(result: Result, classic: bool) -> list[Dot]:
    """A dot for each long loop on the device, inner loops included, and one for a whole offload."""
    loops = sorted((x for x in result.loops if x.time_s and not x.on_host), key=lambda x: -x.time_s)
    found = [
        _dot(
            f"{x.function}, line {x.line}",
            x.flops,
            x.memory_bytes if classic else x.bytes,
            x.time_s,
        )
        for x in loops[:_MOST_DOTS]
        if x.time_s >= _LEAST_SHARE * loops[0].time_s
    ]
    offload = result.offload
    linked = (offload.to_card_bytes + offload.to_host_bytes) / result.repeat
    if linked and result.warm_call_s and not offload.resident:
        label = "the whole offload, by bytes over PCIe"
        found.append(_dot(label, result.flops or 0, linked, result.warm_call_s))
    return found


def _dot(label: str, flops: float, size: float, seconds: float) -> Dot:
    return Dot(label, flops and (flops / size if size else inf), flops / seconds / 1e9)
