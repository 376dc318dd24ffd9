"""Adds up an offload's timeline: where the time went, what bounds it, and whether it pays.

Spans overlap, so each moment counts once, for the first kind that is under way in this order:
compute, transfer, allocation, launch, start-up. A transfer beside a computation is thus hidden.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from simphi.diagnostics import Diagnostic, Position
from simphi.offload.timeline import Span, covered
from simphi.result.record import TimeSplit
from simphi.timing.account import Account
from simphi.units import format_time


def split_time(spans: Sequence[Span], total: float) -> TimeSplit:
    parts, counted, so_far = [], [], 0.0
    for kind in ("compute", "transfer", "allocation", "launch", "startup"):
        counted += [span for span in spans if span.kind == kind]
        parts.append(max(covered(counted) - so_far, 0))
        so_far += parts[-1]
    hidden = covered(span for span in spans if span.kind == "transfer") - parts[1]
    compute, transfer, allocation, launch, startup = parts
    idle = _rounded(total - so_far, total)
    return TimeSplit(compute, transfer, allocation, launch, startup, idle, _rounded(hidden, total))


def _rounded(seconds: float, total: float) -> float:
    """Turns the tiny remainder that subtracting clock readings can leave into 0."""
    return seconds if seconds > 1e-9 * total else 0.0


def offload_bound(spans: Sequence[Span], card_work: Account, duplex: bool) -> str:
    """The resource that is busy longest, start-up aside."""
    resources: dict[tuple[str, str], list[Span]] = defaultdict(list)
    for span in spans:
        if span.kind == "transfer":
            resources["link", span.lane if duplex else span.lane.split()[-1]].append(span)
        elif span.kind == "compute":
            on_card = span.lane.startswith("card")
            resources[(card_work.bound, span.lane) if on_card else ("host", "")].append(span)
        elif span.kind != "startup":
            resources["overhead", ""].append(span)
    return max(resources, key=lambda key: covered(resources[key]), default=("overhead",))[0]


def start_up_in_the_way(spans: Sequence[Span], position: Position) -> Iterator[Diagnostic]:
    """A note if the host's kernels run while a card starts its threads, not while it computes."""
    own = [span for span in spans if span.kind == "compute" and span.lane.startswith("host")]
    starts = [span for span in spans if span.kind == "startup" and span.lane.startswith("card")]
    if 2 * sum(covered(own, span.start_s, span.end_s) for span in starts) > covered(own):
        message = (
            "The host computes while a card is still starting, so the time shows less overlap "
            "than later calls would. Warm the card up first, with a small offload or `repeat`."
        )
        yield Diagnostic("start-up-in-the-way", "note", position, message)


def unprofitable(
    spans: Sequence[Span], host_only: float | None, position: Position
) -> Iterator[Diagnostic]:
    """A note if the transfers that nothing hides take longer than the cards save."""
    split = split_time(spans, 0)
    if host_only and split.transfer_s and split.transfer_s > host_only - split.compute_s:
        saving = host_only - split.compute_s
        saves = f"saves only {format_time(saving)}" if saving > 0 else "saves nothing"
        message = (
            f"Transfers add {format_time(split.transfer_s)}, and computing on the card {saves} "
            "against the host. Keep the data on the card, overlap the transfers, or do not offload."
        )
        yield Diagnostic("offload-does-not-pay", "note", position, message)
