"""A run's spans, arranged for showing."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

from simphi.offload.timeline import Span, covered
from simphi.result.record import Result

DEVICE = "device"
ERRORS = "errors"  # a lane of marks, which are spans of no length


def spans_of(result: Result) -> Sequence[Span]:
    """A run with no offload has its loops end to end: a kernel its outermost ones.

    A program's loop may run inside another function's, so there each has a span of its self time.
    """
    if result.offload.timeline:
        return result.offload.timeline
    if result.is_program:
        timed = [(loop, loop.self_time_s) for loop in result.loops if loop.self_time_s]
    else:
        timed = [(loop, loop.time_s) for loop in result.loops if loop.time_s and not loop.depth]
    borders = pairwise(accumulate((seconds for _, seconds in timed), initial=0.0))
    return [
        Span(DEVICE, "compute", f"{loop.function}, line {loop.line}", *border)
        for (loop, _), border in zip(timed, borders, strict=True)
    ]


def marks_of(result: Result) -> list[Span]:
    """The hazards as spans, so that they move with the others when start-up is cut out."""
    return [
        Span(ERRORS, "launch", f"{x.id}, line {x.line}", x.time_s, x.time_s)
        for x in result.offload.hazards
    ]


def by_lane(spans: Sequence[Span]) -> dict[str, list[Span]]:
    """The host's threads, then each card's lanes in the order that data passes through them."""
    lanes: dict[str, list[Span]] = {}
    for span in sorted(spans, key=lambda span: (span.start_s, -span.end_s)):
        lanes.setdefault(span.lane, []).append(span)
    return {lane: lanes[lane] for lane in sorted(lanes, key=_lane_order)}


def _lane_order(lane: str) -> tuple[bool, int, int]:
    words = lane.split()
    number = int(words[-1]) if words[-1].isdigit() else 0
    return words[0] != "host", number, {"to": 0, "from": 2}.get(words[0], 1)


def without_startup(spans: Sequence[Span]) -> list[Span]:
    """The other spans from time 0, with the stretches in which none of them runs cut short."""
    startups = [span for span in spans if span.kind == "startup"]
    others = sorted((span for span in spans if span.kind != "startup"), key=lambda s: s.start_s)
    moved = []
    cut = reached = others[0].start_s if others else 0.0
    for span in others:
        if span.start_s > reached:
            cut += covered(startups, reached, span.start_s)
        reached = max(reached, span.end_s)
        moved.append(span.delayed(-cut))
    return moved


def stalls(card: str, lanes: dict[str, list[Span]]) -> Iterator[tuple[float, float]]:
    """When a card does nothing while its data are on the link."""
    changes = [
        (time, lane == card, step)
        for lane in (card, f"to {card}", f"from {card}")
        for span in lanes.get(lane, ())
        for time, step in ((span.start_s, 1), (span.end_s, -1))
    ]
    going = {True: 0, False: 0}  # on the card, and on its link
    for (time, is_card, step), (following, _, _) in pairwise(sorted(changes)):
        going[is_card] += step
        if going[False] and not going[True] and following > time:
            yield time, following
