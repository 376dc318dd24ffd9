"""The survey as a compiler's vectorization report, with the numbers of Intel's remarks."""

from collections.abc import Iterator
from itertools import groupby

from simphi.advice.survey.records import AccessReport, SurveyedLoop, SurveyedResult
from simphi.report.survey import dependence_text
from simphi.report.text import diagnostic_lines, document, figure, wrapped

_INDENT = "   "
_TRAITS = {
    "math functions": (15482, "calls the vector math library"),
    "divisions": (15486, "divides"),
    "type conversions": (15487, "converts types"),
    "compressing stores": (15497, "compresses lanes"),
    "expanding loads": (15498, "expands lanes"),
}


def vectorization_report(advice: SurveyedResult) -> str:
    loops = sorted(advice.survey, key=lambda loop: (loop.file, loop.line, loop.depth))
    functions = groupby(loops, lambda loop: (loop.function, loop.file))
    return document(
        [
            wrapped(f"Vectorization report of {advice.workload} for {advice.machine}"),
            *([f"Function {name} in {file}", *_nests(own)] for (name, file), own in functions),
            diagnostic_lines(advice.diagnostics),
        ]
    )


def _nests(loops: Iterator[SurveyedLoop]) -> Iterator[str]:
    depths: list[int] = []  # of the loops that are open
    for loop in (*loops, None):
        while depths and (loop is None or depths[-1] >= loop.depth):
            depths.pop()
            yield f"{_INDENT * len(depths)}LOOP END"
        if loop:
            yield f"{_INDENT * len(depths)}LOOP BEGIN at line {loop.line}"
            depths.append(loop.depth)
            indent = _INDENT * len(depths)
            for number, text in _remarks(loop):
                label = f"remark #{number}: " if number else "remark: "
                yield from wrapped(text, indent + label, indent + _INDENT)


def _remarks(loop: SurveyedLoop) -> Iterator[tuple[int | None, str]]:
    if not loop.vectorized:
        yield loop.remark, f"loop not vectorized: {loop.reason}"
        if "dependence" in loop.reason or "run-time test" in loop.reason:
            yield from ((15346, dependence_text(found)) for found in loop.dependences)
        return
    yield from filter(None, map(_on_access, loop.accesses))
    yield 15305, f"vector length {loop.vector_length}"
    yield loop.remark, f"loop {loop.reason}"
    if loop.parts and loop.parts.peel:
        yield 15301, f"a masked peel takes {loop.parts.peel:.1%} of the iterations"
    if loop.parts and loop.parts.remainder:
        yield 15301, f"a masked remainder takes {loop.parts.remainder:.1%} of the iterations"
    yield from (_TRAITS[trait] for trait in loop.traits if trait in _TRAITS)
    if loop.gain:
        yield 15476, f"scalar cost: {figure(loop.scalar_cycles)} cycles an iteration"
        yield 15477, f"vector cost: {figure(loop.vector_cycles)} cycles an iteration"
        yield 15478, f"estimated speed-up: {figure(loop.gain)}"


def _on_access(access: AccessReport) -> tuple[int, str] | None:
    name = f"the {access.kind} of {access.text}"
    if access.gather:
        return (
            (15415, f"{name} is a gather")
            if access.kind == "load"
            else (15416, f"{name} is a scatter")
        )
    if access.aligned is None:
        return None
    return (15388, f"{name} is aligned") if access.aligned else (15389, f"{name} is unaligned")
