"""Proposes changes to how the machine is used: threads, schedules, memory, stores and pages."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from simphi.advice.fix import NOTABLE, Attempt, Fix, HotLoop, Subject
from simphi.advice.nests import Directed, SourceLoop
from simphi.ir import walk
from simphi.ir.nodes import Loop
from simphi.ir.outline import is_parallel
from simphi.timing.memory.modes import modes
from simphi.timing.team import LARGE_PAGE

_CHUNKS_A_THREAD = 16


def machine_fixes(subject: Subject) -> Iterator[Fix]:
    def setting(id: str, key: str, reason: str, values: list[Any], shown: str = "") -> Fix:
        attempts = [
            Attempt(f"{reason} Set `{key}: {shown or value}`.", None, {key: value})
            for value in values
        ]
        return Fix(id, subject.position, attempts)

    result, settings, machine = subject.result, subject.scenario.settings, subject.scenario.machine
    shared = [hot for hot in subject.hot if is_parallel(hot.loop) and not hot.survey.on_host]
    if shared:
        cores = machine.cores - (
            machine.offload.reserved_cores if machine.offload and result.offload.cards else 0
        )
        counts = [cores * h for h in range(1, machine.threads_per_core + 1)]
        attempts = [
            Attempt(f"Run {n // cores} on each core: set `threads: {n}`.", None, {"threads": n})
            for n in counts
            if n != len(result.placement.cores)
        ]
        yield Fix("threads", subject.position, attempts)
        sharing = Counter(result.placement.cores)
        reason = (
            f"The threads are on {len(sharing)} of {cores} cores."
            if len(sharing) < cores
            else "Neighbouring threads can share a cache."
        )
        others = [
            name for name in ("balanced", "scatter", "compact") if name != result.placement.affinity
        ]
        yield setting("affinity", "affinity", reason, others)
    for hot in shared:
        yield from _schedules(subject, hot)
    if result.memory != "mcdram" and "mcdram" in modes(machine):
        faster = [mode for mode in ("mcdram", "cache", "hybrid") if mode != result.memory]
        yield setting("mcdram", "memory", "MCDRAM has several times the bandwidth of DDR.", faster)
    if settings.streaming_stores == "never":
        yield setting(
            "streaming-stores",
            "streaming_stores",
            "An ordinary store reads its line first.",
            ["auto"],
        )
    elif settings.streaming_stores == "always":
        yield setting(
            "streaming-stores",
            "streaming_stores",
            "Streamed data could stay in the caches.",
            ["auto"],
        )
    if settings.page_size != LARGE_PAGE and (settings.page_size or result.offload.cards):
        reason = (
            "Large pages are quicker to allocate and to look up"
            + ", as with MIC_USE_2MB_BUFFERS" * bool(result.offload.cards)
        )
        yield setting("large-pages", "page_size", f"{reason}.", [LARGE_PAGE], "2 MiB")


def _schedules(subject: Subject, hot: HotLoop) -> Iterator[Fix]:
    loop, survey, threads = hot.loop, hot.survey, len(subject.result.placement.cores)
    if not isinstance(loop, Loop) or not survey.trips:
        return
    at = SourceLoop.of(hot.plan, loop)

    def attempt(reason: str, schedule: str) -> Attempt:
        edit = (
            f"Add `schedule({schedule})`"
            if subject.is_c
            else f'Write `loop(..., parallel=True, schedule="{schedule}")`'
        )
        return Attempt(f"{reason} {edit}.", Directed(at, {"schedule": schedule, "chunk": None}))

    inside = [x.survey.causes for x in subject.hot if x.loop in walk.loops((loop,))]
    now = loop.directives.schedule or subject.result.placement.schedule
    is_uneven = sum(causes["imbalance"] for causes in inside) > 2 * NOTABLE * survey.time_s
    if is_uneven or now != "static":
        chunk = max(survey.trips.median // (threads * _CHUNKS_A_THREAD), 1)
        reason = "Some threads wait for others." if is_uneven else "The chunks are too small."
        others = dict.fromkeys(("static", f"static,{chunk}", f"dynamic,{chunk}", "guided"))
        yield Fix(
            "schedule", loop.position, [attempt(reason, name) for name in others if name != now]
        )
    lanes = survey.vector_length
    if survey.parts and survey.parts.peel + survey.parts.remainder > NOTABLE:
        reason = (
            f"Each thread's chunk has a peel and a remainder, unless it is a multiple of {lanes}."
        )
        yield Fix(
            "round-chunks",
            loop.position,
            [attempt(reason, f"static,{-(-survey.trips.median // (threads * lanes)) * lanes}")],
        )
