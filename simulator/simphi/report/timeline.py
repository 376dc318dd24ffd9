"""An offload's timeline as text, with a lane for each resource."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from simphi.offload.timeline import Span, covered
from simphi.report.spans import by_lane, without_startup
from simphi.report.text import WIDTH, share_text
from simphi.units import format_time

_MARKS = {"compute": "#", "transfer": "=", "allocation": "a", "launch": "l", "startup": "s"}
_PARTLY, _IDLE = ":", " "
_BUSY_SHARE, _IDLE_SHARE = 2 / 3, 1 / 20  # of a column, above and below which it is drawn so


def timeline(spans: Sequence[Span], subject: str = "a warm call") -> list[str]:
    """The call without its start-up, beside which nothing else would be visible."""
    startup = covered(span for span in spans if span.kind == "startup")
    spans = without_startup(spans)
    length = max((span.end_s for span in spans), default=0.0)
    if not length:
        return []
    lanes = by_lane(spans)
    label_width = max(map(len, lanes))
    columns = WIDTH - label_width - len("   || 100%")
    title = f"Timeline of {subject}"
    lines = [f"{title}, without {format_time(startup)} of start-up" if startup else title]
    for lane, own in lanes.items():
        bar = _bar(own, length / columns, columns)
        lines.append(f"  {lane:<{label_width}} |{bar}| {share_text(covered(own) / length):>4}")
    lines.append(f"  {'':<{label_width}} 0{format_time(length):>{columns + 1}} busy")
    kinds = {span.kind for span in spans}
    legend = [f"{mark} {kind}" for kind, mark in _MARKS.items() if kind in kinds]
    lines.append("  " + "   ".join([*legend, f"{_PARTLY} partly busy"]))
    return lines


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
