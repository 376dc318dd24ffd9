"""Writes the sentences that tell a student where a run's time goes."""

from collections.abc import Iterator

from simphi.report.summary import bound_text
from simphi.result.record import Result
from simphi.units import format_time

_MOST_REMARKS = 3


def causes(result: Result) -> Iterator[str]:
    """Sentences on the run's bound, its offload or threads, its slowest loop and its remarks."""
    if result.bound:
        yield f"It is bound by {bound_text(result.bound)}."
    if split := result.offload.split:
        yield (
            f"Computing takes {format_time(split.compute_s)}. Beyond that, transfers take "
            f"{format_time(split.transfer_s)}, allocation {format_time(split.allocation_s)} and "
            f"launches {format_time(split.launch_s)}."
        )
    elif len(cores := result.placement.cores) > 1 and result.placement.busy:
        used, busy = len(set(cores)), sum(result.placement.busy)
        yield (
            f"{len(cores)} threads run on {used} of {result.placement.machine_cores} cores, "
            f"which have work for {busy / used:.0%} of the time."
        )
    if slowest := max(result.loops, key=lambda loop: loop.self_time_s, default=None):
        where = ", on the host" * slowest.on_host
        lanes = "" if slowest.vector_length > 1 else "no SIMD of its own: "
        yield (
            f"The slowest loop is at {slowest.file}:{slowest.line}{where}, and takes "
            f"{format_time(slowest.self_time_s)} ({lanes}{slowest.reason})."
        )
    first_of_each = {found.id: found for found in reversed(result.diagnostics)}.values()
    remarks = [found for found in result.diagnostics if found in first_of_each]
    yield from map(str, remarks[:_MOST_REMARKS])
