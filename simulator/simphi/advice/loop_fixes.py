"""Proposes changes to the hot loops: directives, threads, inlining, literals and their order."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

from simphi.advice.c_edits import Inlined, WithPragma
from simphi.advice.fix import Attempt, Fix, HotLoop, Subject
from simphi.advice.fortran_edits import WithDirective
from simphi.advice.narrowing import Narrowed, widens
from simphi.advice.nests import Blocked, Directed, Interchanged, Parallelized, Reused, SourceLoop
from simphi.ir import flow, walk
from simphi.ir.nodes import Loop, Scope
from simphi.ir.outline import is_parallel
from simphi.languages import is_fortran, spelt_directive, worded
from simphi.vectorize.analysis.scalars import classify_scalars

_TILES = 16, 64
_MOSTLY = 0.3  # of a loop's time
_SELDOM_THE_BEST = "vectorize-outer", "blocking", "prefetch"
_SIGNS = {"add": "+", "mul": "*", "and": "&", "or": "|", "xor": "^", "min": "min", "max": "max"}
_FORTRAN_SIGNS = {"and": "iand", "or": "ior", "xor": "ieor"}
_GATHER_FIXES = {
    "invariant": "never moves. Read it before the loop, or declare its index uniform",
    "uniform": "is the same in all lanes. Declare its index uniform",
    "vertical invariant": "uses the same elements in every vector. Make them private",
    "unit": "uses consecutive elements. Index it directly, or declare its index linear",
}


def loop_fixes(subject: Subject) -> Iterator[Fix]:
    """The most promising first. A change comes later for each loop around that could get it."""
    found = [(hot, fix) for hot in subject.hot for fix in _of_loop(subject, hot)]
    proposed = {(hot.loop, fix.id) for hot, fix in found}

    def rank(pair: tuple[HotLoop, Fix]) -> tuple[int, bool, float]:
        hot, fix = pair
        around = hot.plan.outline.segment[hot.loop].loops
        further_out = sum((loop, fix.id) in proposed for loop in around)
        return further_out, fix.id in _SELDOM_THE_BEST, -hot.survey.time_s

    yield from _temporaries(subject)
    yield from (fix for _, fix in sorted(found, key=rank))


def _of_loop(subject: Subject, hot: HotLoop) -> Iterator[Fix]:
    if isinstance(hot.loop, Loop) and not hot.loop.directives.library:
        written = (_order, _threads, _directives, _calls, _literals, _gathers)
        for kind in (_statements, _literals) if hot.loop.directives.statement else written:
            yield from kind(subject, hot, hot.loop)


def _statements(subject: Subject, hot: HotLoop, loop: Loop) -> Iterator[Fix]:
    around = hot.plan.outline.segment[loop].loops
    is_outermost = not (around and around[-1].position == loop.position)
    if (
        loop.directives.statement == "shareable"
        and is_outermost
        and not any(map(is_parallel, (*around, loop)))
    ):
        message = "One thread computes this statement. Give its function `@njit(parallel=True)`."
        edit = Parallelized(SourceLoop.of(hot.plan, loop), {"parallel": True, "statement": None})
        yield Fix("parallelize", loop.position, [Attempt(message, edit)], "order")


def _temporaries(subject: Subject) -> Iterator[Fix]:
    inside = (x for hot in subject.hot for x in walk.effects(hot.loop.body))
    for position in dict.fromkeys(x.position for x in inside if x.operator == "allocate"):
        message = (
            "This line allocates an array in each iteration. Loop over its elements instead, and "
            "keep them in scalars or in an array that is made once."
        )
        yield Fix("remove-temporary", position, [Attempt(message, Reused(position))])


def _waits(hot: HotLoop, *causes: str) -> bool:
    return sum(hot.survey.causes[cause] for cause in causes) > _MOSTLY * hot.survey.self_time_s


def _directives(subject: Subject, hot: HotLoop, loop: Loop) -> Iterator[Fix]:
    def directed(reason: str, pragma: str, keyword: str) -> list[Attempt]:
        edit = (
            f"Put `{spelt_directive(loop.position.file, pragma)}` before it"
            if subject.is_c
            else f"Write `loop(..., {keyword}=True)`"
        )
        return [
            Attempt(f"{reason} {edit}.", Directed(SourceLoop.of(hot.plan, loop), {keyword: True}))
        ]

    survey, inner = hot.survey, walk.loops(loop.body)
    if survey.reason.startswith("assumed dependence") and all(
        d.status == "assumed" for d in survey.dependences
    ):
        reason = (
            "The dependence that keeps this loop scalar did not occur with this input; be "
            "sure that it never can."
        )
        attempts = directed(reason, "ivdep", "ivdep")
        yield Fix("unreal-dependence", loop.position, attempts, "order")
    is_around_scalar = len(inner) == 1 and not any(
        x.survey.vectorized and x.survey.mask_utilization > 0.6
        for x in subject.hot
        if x.loop in inner
    )
    in_lanes = any(x in hot.plan.vectors for x in hot.plan.outline.body[loop].loops)
    if is_around_scalar and not in_lanes and not walk.calls(loop.body):
        reason = "The inner loop uses few lanes or none, but this one can."
        yield Fix("vectorize-outer", loop.position, directed(reason, "omp simd", "simd"), "order")
    is_irregular = any(access.pattern != "unit" for access in survey.accesses)
    asked = loop.directives.prefetch
    lacks_prefetch = asked is False or (asked is None and (is_irregular or not survey.vectorized))
    if not inner and lacks_prefetch and _waits(hot, "waiting", "memory"):
        reason = "This loop waits for lines that nothing prefetches."
        yield Fix("prefetch", loop.position, directed(reason, "prefetch", "prefetch"))


def _threads(subject: Subject, hot: HotLoop, loop: Loop) -> Iterator[Fix]:
    """Proposes to make a loop parallel, if neither it nor a loop around it is."""
    around = hot.plan.outline.segment[loop].loops
    scalars = classify_scalars(loop, hot.plan.live.after[loop])
    is_shared = any(map(is_parallel, (*around, loop))) or (
        "@" in hot.plan.kernel.name and not _is_offloaded(hot)
    )
    if is_shared or scalars.recurrences or walk.calls(loop.body) or walk.escapes((loop,)):
        return
    if not subject.is_c:
        message = "One thread runs this loop's iterations in turn. Make it a `prange`."
        edit = Parallelized(SourceLoop.of(hot.plan, loop), {"parallel": True})
        yield Fix("parallelize", loop.position, [Attempt(message, edit)], "order")
        return
    inner = [x.index for x in walk.loops(loop.body) if isinstance(x, Loop)]
    indices = sorted({name for index in inner if (name := str(index))})
    assigned = sorted(
        {str(v) for v in walk.assigned(loop.body) - flow.carried(loop)} - {"", str(loop.index)}
    )
    in_fortran = is_fortran(loop.position.file)
    signs = _SIGNS | _FORTRAN_SIGNS if in_fortran else _SIGNS
    sums = "".join(f" reduction({signs.get(r.operator)}:{r.variable})" for r in scalars.reductions)
    if in_fortran:
        own = [x for x in assigned if x not in indices]  # counters are private by themselves
        yield from _fortran_threads(loop, sums + f" private({', '.join(own)})" * bool(own))
        return
    attempts = []
    for names in dict.fromkeys(
        map(tuple, (assigned, indices, []))
    ):  # only those declared outside compile
        pragma = f"omp parallel for{sums}" + f" private({', '.join(names)})" * bool(names)
        message = f"One thread runs this loop. Put `#pragma {pragma}` before it."
        attempts.append(Attempt(message, WithPragma(loop.position, pragma)))
    risk: Literal["rounding", "order"] = "rounding" if sums else "order"
    yield Fix("parallelize", loop.position, attempts, risk, has_spellings=True)


def _fortran_threads(loop: Loop, clauses: str) -> Iterator[Fix]:
    if str(loop.index):
        directive = f"omp parallel do{clauses}"
        message = f"One thread runs this loop. Put `!${directive}` before it."
        edit = WithDirective(loop.position, directive)
    else:
        message = "One thread computes this statement. Put it in `!$omp parallel workshare`."
        edit = WithDirective(loop.position, "omp parallel workshare", "omp end parallel workshare")
    risk: Literal["rounding", "order"] = "rounding" if "reduction" in clauses else "order"
    yield Fix("parallelize", loop.position, [Attempt(message, edit)], risk)


def _is_offloaded(hot: HotLoop) -> bool:
    return hot.plan.machine.link is not None


def _calls(subject: Subject, hot: HotLoop, loop: Loop) -> Iterator[Fix]:
    for call in walk.statements(loop.body):
        if (
            isinstance(call, Scope)
            and call.kind == "call"
            and hot.plan.outline.segment[call].loops[-1] is loop
        ):
            callee = worded(call.position.file, "function `static inline`", "procedure")
            variant = spelt_directive(call.position.file, "omp declare simd")
            message = (
                f"This call is made for one iteration at a time. Define its {callee} "
                f"in this file, or else give it `{variant}`, which gains less."
            )
            edit = Inlined.at(call.position, subject.evidence.calls.functions.values())
            yield Fix("inline", call.position, [Attempt(message, edit)])


def _literals(subject: Subject, hot: HotLoop, loop: Loop) -> Iterator[Fix]:
    own = (s for s in walk.statements(loop.body) if hot.plan.outline.segment[s].loops[-1] is loop)
    if widened := next((s for s in own if any(map(widens, walk.expressions(s)))), None):
        edit = (
            worded(
                loop.position.file,
                "Write `2.0f` for `2.0`, and `sqrtf` for `sqrt`",
                "Write `2.0` for `2d0`, and declare `real`",
            )
            if subject.is_c
            else "Make its literals and scalars float32, as in `np.float32(2.0)`"
        )
        message = (
            "This float32 arithmetic is done in float64, with conversions and half the "
            f"lanes. {edit}."
        )
        attempt = Attempt(message, Narrowed(hot.plan.kernel.name, retypes=not subject.is_c))
        yield Fix("float-literals", widened.position, [attempt], "rounding")


def _order(subject: Subject, hot: HotLoop, loop: Loop) -> Iterator[Fix]:
    inside = [x for x in subject.hot if x.loop in walk.loops(loop.body)]
    inner = next((x for x in inside if hot.plan.outline.segment[x.loop].loops[-1] is loop), None)
    if inner is None:
        return
    at, lines = (
        SourceLoop.of(hot.plan, loop),
        f"the loops of lines {loop.position.line} and {inner.loop.position.line}",
    )
    strided = [a.text for x in inside for a in x.survey.accesses if a.pattern == "constant"]
    if strided or not any(x.survey.vectorized for x in inside):
        reason = (
            f"{strided[0]} is not read or written in order"
            if strided
            else "The inner loop stays scalar"
        )
        attempt = Attempt(f"{reason}. Interchange {lines}.", Interchanged(at))
        yield Fix("interchange", loop.position, [attempt], "rounding")
    if any(_waits(x, "caches", "waiting", "memory") for x in inside):
        attempts = [
            Attempt(
                f"Lines leave the cache before they are used again. Block {lines} into tiles "
                f"of {tile} by {tile}.",
                Blocked(at, tile),
            )
            for tile in _TILES
        ]
        yield Fix("blocking", loop.position, attempts, "rounding")


def _gathers(subject: Subject, hot: HotLoop, loop: Loop) -> Iterator[Fix]:
    for access in hot.survey.accesses:
        if advice := _GATHER_FIXES.get(access.gather or ""):
            message = (
                f"The {'gather' if access.kind == 'load' else 'scatter'} {access.text} {advice}."
            )
            yield Fix(
                "needless-gather", replace(loop.position, line=access.line), [], unsimulated=message
            )
