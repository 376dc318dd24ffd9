"""What stands beside each line of the editor: its share of the time, its lanes, its diagnostics.

A result times loops, functions and directives, so only their first lines have a share.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import pairwise

from simphi.diagnostics import Diagnostic
from simphi.lab.runs import Run
from simphi.lab.views.places import origins
from simphi.offload.timeline import Span, covered
from simphi.report.sources import simd_text
from simphi.result.record import LoopReport, Result
from simphi.units import format_time


@dataclass
class Mark:
    share: float | None = None  # with inner loops and callees
    lanes: str = ""
    details: list[str] = field(default_factory=list)
    diagnostics: list[Diagnostic] = field(default_factory=list)


def marks(run: Run, file: str) -> dict[int, Mark]:
    """The marks of a file, by the number of their line."""
    found: dict[int, Mark] = defaultdict(Mark)
    result = run.outcome.result
    if result and (whole := result.warm_call_s):
        for line, seconds in _other_times(run, result, file).items():
            found[line] = Mark(seconds / whole, details=[format_time(seconds)])
        for line, loops in _loops_by_line(result, file).items():
            sides = {x.on_host: x.time_s for x in sorted(loops, key=lambda x: x.time_s)}
            lanes = _lanes(max(loops, key=lambda x: x.self_time_s), result)
            details = [_details(loop) for loop in loops]
            found[line] = Mark(sum(sides.values()) / whole, lanes, details)
    for diagnostic in run.diagnostics:
        if diagnostic.position.file == file and diagnostic.position.line:
            found[diagnostic.position.line].diagnostics.append(diagnostic)
    return found


def _details(loop: LoopReport) -> str:
    where = " on the host, without any offloads inside it" * loop.on_host
    return f"{format_time(loop.time_s)}{where}; {simd_text(loop)}"


def _lanes(loop: LoopReport, result: Result) -> str:
    """One inside a vector loop has the lanes of that. A scalar loop around others has no mark."""
    lanes = max([loop.vector_length, *(x.lanes for x in loop.instructions if not loop.vectorized)])
    after = next((b for a, b in pairwise(result.loops) if a is loop), loop)
    is_around = after.depth > loop.depth
    return "" if lanes == 1 and is_around else f"\N{MULTIPLICATION SIGN}{lanes}"


def _loops_by_line(result: Result, file: str) -> dict[int, list[LoopReport]]:
    loops = defaultdict(list)
    for loop in result.loops:
        if loop.file == file and loop.line:
            loops[loop.line].append(loop)
    return loops


def _other_times(run: Run, result: Result, file: str) -> dict[int, float]:
    """Of functions with their callees, and of directives with their transfers and kernels."""
    spans: dict[int, list[Span]] = defaultdict(list)
    for index, place in origins(run).items():
        if place.file == file and (span := result.offload.timeline[index]).kind != "startup":
            spans[place.line].append(span)
    functions = {x.line: x.time_s for x in reversed(result.functions) if x.file == file and x.line}
    return functions | {line: covered(own) for line, own in spans.items()}
