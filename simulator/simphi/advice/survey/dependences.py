"""Reports a loop's dependences: the proved ones, and whether the assumed ones really occur.

For an assumed dependence the recording has the pointers that both of its accesses used. Sorting
them by pointer and then by iteration puts each use next to the one before it.
"""

from collections.abc import Iterator

import numpy as np

from simphi.advice.survey.records import DependenceReport, Reference
from simphi.execute.recording import ITERATION_BITS, Recording, Words
from simphi.ir import walk
from simphi.ir.nodes import Loop
from simphi.ir.outline import AnyLoop
from simphi.trace.counts import Array
from simphi.vectorize.analysis.accesses import Form
from simphi.vectorize.analysis.dependences import Dependence
from simphi.vectorize.analysis.scalars import classify_scalars


def dependence_reports(
    recording: Recording, loop: AnyLoop, times: Array
) -> tuple[DependenceReport, ...]:
    """The loop's dependences, the observed first and the assumed last.

    `times` is how often each segment ran.
    """
    reports = [_report(recording, found, times) for found in recording.dependences.get(loop, ())]
    if isinstance(loop, Loop) and loop in recording.dependences:
        reports += _of_scalars(recording, loop)
    order = ("observed", "proved", "assumed")
    return tuple(sorted(dict.fromkeys(reports), key=lambda report: order.index(report.status)))


def _reference(form: Form) -> Reference:
    return Reference(form.access.address.text, form.access.position.line)


def _report(recording: Recording, found: Dependence, times: Array) -> DependenceReport:
    ends = _reference(found.source), _reference(found.sink)
    if found.distance:
        return DependenceReport(found.kind, *ends, "proved", found.distance)
    sites = found.source.access.site, found.sink.access.site
    uses = [recording.watched[site].rows for site in sites]
    totals = (
        times[recording.plan.outline.site[site].number] * _mentions(recording, site)
        for site in sites
    )
    shares = (len(rows) / total for rows, total in zip(uses, totals, strict=True) if total)
    distance = _shortest_distance(*uses)
    watched = min([1.0, *map(float, shares)])
    return DependenceReport(
        found.kind, *ends, "observed" if distance else "assumed", distance, watched
    )


def _mentions(recording: Recording, site: int) -> int:
    """The index of an update is evaluated for its load and for its store."""
    return sum(access.site == site for access in walk.accesses(recording.owner[site].body))


def _shortest_distance(source: Words, sink: Words) -> int | None:
    """The fewest iterations from the source's use of a pointer to the sink's, in one run."""
    if not (len(source) and len(sink)):
        return None
    if source[:, 0].max() < sink[:, 0].min() or sink[:, 0].max() < source[:, 0].min():
        return None
    pointers, stamps = np.concatenate([sink, source]).T  # within an iteration, the sink goes first
    order = np.lexsort((stamps, pointers))
    pointers, stamps, is_source = pointers[order], stamps[order], order >= len(sink)
    latest = np.maximum.accumulate(np.where(is_source, np.arange(len(order)), -1))
    meets = ~is_source & (latest >= 0) & (pointers[latest] == pointers)
    meets &= stamps[latest] >> ITERATION_BITS == stamps >> ITERATION_BITS
    return int((stamps - stamps[latest])[meets].min()) if meets.any() else None


def _of_scalars(recording: Recording, loop: Loop) -> Iterator[DependenceReport]:
    scalars = classify_scalars(loop, recording.plan.live.after[loop])
    for update in (*scalars.recurrences, *scalars.doubtful):
        reader = next(s for s in walk.statements(loop.body) if update.target in walk.reads(s))
        ends = (Reference(str(update.target), s.position.line) for s in (update, reader))
        if update in scalars.doubtful:
            yield DependenceReport("read after write", next(ends), next(ends), "assumed", None)
        else:
            yield DependenceReport("read after write", next(ends), next(ends), "proved", 1)
