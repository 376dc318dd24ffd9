"""An offload's timeline as text, with a lane for each resource."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from simphi.offload.timeline import Span, covered
from simphi.report.text import WIDTH
from simphi.units import format_time

_MARKS = {"compute": "#", "transfer": "=", "allocation": "a", "launch": "l", "startup": "s"}
_PARTLY, _IDLE = ":", " "
_BUSY_SHARE, _IDLE_SHARE = 2 / 3, 1 / 20  # of a column, above and below which it is drawn so


def timeline(spans: Sequence[Span], subject: str = "the last call") -> list[str]:
    """The call without its start-up, beside which nothing else would be visible."""
    startup = covered(span for span in spans if span.kind == "startup")
    spans = _without_startup(spans)
    length = max((span.end_s for span in spans), default=0.0)
    if not length:
        return []
    lanes = sorted({span.lane for span in spans}, key=_lane_order)
    label_width = max(map(len, lanes))
    columns = WIDTH - label_width - len("   || 100%")
    title = f"Timeline of {subject}"
    lines = [f"{title}, without {format_time(startup)} of start-up" if startup else title]
    for lane in lanes:
        own = [span for span in spans if span.lane == lane]
        bar = _bar(own, length / columns, columns)
        lines.append(f"  {lane:<{label_width}} |{bar}| {covered(own) / length:4.0%}")
    lines.append(f"  {'':<{label_width}} 0{format_time(length):>{columns + 1}} busy")
    kinds = {span.kind for span in spans}
    legend = [f"{mark} {kind}" for kind, mark in _MARKS.items() if kind in kinds]
    lines.append("  " + "   ".join([*legend, f"{_PARTLY} partly busy"]))
    return lines


def _lane_order(lane: str) -> tuple[bool, int, int]:
    """The host's threads, then each card's lanes in the order that data passes through them."""
    words = lane.split()
    number = int(words[-1]) if words[-1].isdigit() else 0
    return words[0] != "host", number, {"to": 0, "from": 2}.get(words[0], 1)


def _without_startup(spans: Sequence[Span]) -> list[Span]:
    """The other spans from time 0, with the stretches in which none of them runs cut short."""
    startups = [span for span in spans if span.kind == "startup"]
    others = sorted((span for span in spans if span.kind != "startup"), key=lambda s: s.start_s)
    moved = []
    cut = reached = others[0].start_s if others else 0.0
    for span in others:
        if span.start_s > reached:
            cut += covered(startups, reached, span.start_s)
        reached = max(reached, span.end_s)
        moved.append(Span(span.lane, span.kind, span.label, span.start_s - cut, span.end_s - cut))
    return moved


def _bar(spans: Iterable[Span], step: float, columns: int) -> str:
    shares: list[dict[str, float]] = [defaultdict(float) for _ in range(columns)]
    for span in spans:
        first, last = span.start_s / step, span.end_s / step
        for column in range(int(first), min(int(last) + 1, columns)):
            shares[column][span.kind] += min(last, column + 1) - max(first, column)
    return "".join(map(_mark, shares))


def _mark(shares: dict[str, float]) -> str:
    busy = sum(shares.values())
    if busy >= _BUSY_SHARE:
        return _MARKS[max(shares, key=shares.__getitem__)]
    return _PARTLY if busy > _IDLE_SHARE else _IDLE
