"""Proposes changes to what is offloaded, and how: overlap, kept buffers, directions, sharing."""

from collections.abc import Iterator

from simphi.advice.clause_edits import Kept, OnHost, Redirected
from simphi.advice.fix import NOTABLE, Attempt, Fix, Subject
from simphi.diagnostics import Position
from simphi.ir.constructs import Direction
from simphi.offload.usage import ClauseUse
from simphi.result.record import TimeSplit
from simphi.scenario.settings import OffloadSettings

_CHUNKS = 2, 4, 8, 16, 32, 64, 128
_HOST_SHARES = 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8
_MAPS = {"in": "to", "out": "from"}
_NO_GAIN = "The card does not win back what the offload costs."


def offload_fixes(subject: Subject) -> Iterator[Fix]:
    result, block = subject.result, subject.scenario.settings.offload
    if result.offload.cards and result.offload.split and result.warm_call_s:
        if block:
            yield from _of_block(subject, block, result.offload.split, result.warm_call_s)
        else:
            yield from _of_program(subject, result.offload.split, result.warm_call_s)


def _of_block(
    subject: Subject, block: OffloadSettings, split: TimeSplit, seconds: float
) -> Iterator[Fix]:
    position, alone = subject.position, subject.result.offload.host_only_s
    if subject.scenario.settings.repeat > 1 and not block.resident:
        message = "Every call sends the data again. Set `offload.resident: true`."
        yield Fix("keep-resident", position, [Attempt(message, None, {"offload.resident": True})])
    if not block.resident:
        attempts = [
            Attempt(
                "Let transfers overlap the kernel: set `offload: "
                f"{{chunks: {chunks}, buffers: {buffers}}}`.",
                None,
                {"offload.chunks": chunks, "offload.buffers": buffers},
            )
            for chunks in _CHUNKS
            for buffers in [max(block.buffers, 2)]
        ]
        yield Fix("double-buffer", position, attempts)
    if alone:
        ideal = seconds / (seconds + alone) if not block.host_share else block.host_share
        attempts = [
            Attempt(
                f"The host can work meanwhile. Set `offload.host_share: {share}`.",
                None,
                {"offload.host_share": share},
            )
            for share in _HOST_SHARES
            if share != block.host_share and abs(share - ideal) < 0.25
        ]
        yield Fix("share-with-host", position, attempts * (alone > seconds / 3))
        yield Fix(
            "do-not-offload",
            position,
            [],
            unsimulated=f"{_NO_GAIN} Run it on the host.",
            gain=seconds / alone,
        )


def _of_program(subject: Subject, split: TimeSplit, seconds: float) -> Iterator[Fix]:
    lines: dict[Position, dict[str, ClauseUse]] = {}
    for (position, name), use in subject.evidence.clauses.items():
        lines.setdefault(position, {})[name] = use
    for position, uses in lines.items():
        yield from _directions(subject, position, uses)
        yield from _keeping(subject, position, uses)
    is_mapped = any(use.is_mapped for use in subject.evidence.clauses.values())
    first = next(iter(lines), subject.position)
    if (
        min(split.transfer_s, split.compute_s) > 4 * NOTABLE * seconds
        and not split.hidden_transfer_s
    ):
        message = (
            "No transfer overlaps a kernel. Cut the data into chunks, and send the next one "
            f"with `{'nowait' if is_mapped else 'signal'}` meanwhile."
        )
        yield Fix("double-buffer", first, [], unsimulated=message)
    yield Fix("do-not-offload", first, [Attempt(f"{_NO_GAIN} Run it all on the host.", OnHost())])


def _directions(subject: Subject, position: Position, uses: dict[str, ClauseUse]) -> Iterator[Fix]:
    both = {name: use for name, use in uses.items() if use.sends and use.returns}
    needed: dict[str, Direction] = {
        name: "out" for name, use in both.items() if not use.needs_sending
    }
    needed |= {name: "in" for name, use in both.items() if not use.needs_returning}
    if needed:
        clauses = (
            f"`map({_MAPS[way]}: {name})`"
            if uses[name].is_mapped
            else f"`{way}({name})`"
            if subject.is_c
            else f"{name} under `{way}{'_' * (way == 'in')}`"
            for name, way in needed.items()
        )
        message = f"Some data go both ways, but are needed on only one. List {', '.join(clauses)}."
        yield Fix(
            "narrow-inout", position, [Attempt(message, Redirected(position, needed))], "order"
        )


def _keeping(subject: Subject, position: Position, uses: dict[str, ClauseUse]) -> Iterator[Fix]:
    off = "{}(0)" if subject.is_c else "{}=False"
    keep = f"`{off.format('free_if')}`, and reuse them with `{off.format('alloc_if')}`"
    is_mapped = any(use.is_mapped for use in uses.values())
    keep = "`target data` around the loop" if is_mapped else keep
    if any(
        d.id == "allocation-in-loop" and d.position == position for d in subject.result.diagnostics
    ):
        message = f"This line allocates its buffers every time. Keep them with {keep}."
        yield Fix("hoist-allocation", position, [Attempt(message, Kept(position))])
    if same := frozenset(name for name, use in uses.items() if 0 < use.unchanged == use.sends - 1):
        message = (
            f"The card already has {', '.join(sorted(same))}. Keep the buffers with {keep}"
            + " and `nocopy`" * (not is_mapped)
        )
        last = {name: use.returns for name, use in uses.items() if use.returns > 1}
        yield Fix(
            "keep-resident", position, [Attempt(f"{message}.", Kept(position, same))], "order"
        )
        if last:
            attempt = Attempt(
                f"{message}. Fetch {', '.join(last)} only at the end.", Kept(position, same, last)
            )
            yield Fix("keep-resident", position, [attempt], "order")
