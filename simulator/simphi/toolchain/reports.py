"""The compiler's reports on one file: on its loops, and on its offloads.

They come from the plans of its functions, so nothing is run. `-vec-report` prints a line for each
loop, as Intel's compiler did up to version 14. `-qopt-report` writes nested blocks to a file.
"""

import re
import sys
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from simphi.cost.plan import Plan, make_plan
from simphi.ir import walk
from simphi.ir.constructs import Offload
from simphi.ir.nodes import Kernel
from simphi.ir.outline import AnyLoop
from simphi.ir.program import LIBRARY_FILE, Image, Program
from simphi.machine.schema import Machine
from simphi.optimize.function import optimized
from simphi.optimize.inlining import Inliner
from simphi.runs.large_stack import with_large_stack
from simphi.scenario.scenario import Scenario
from simphi.toolchain.command_line import CompilerCall
from simphi.toolchain.computer import Computer
from simphi.toolchain.fortran_modules import with_modules
from simphi.toolchain.objects import Object
from simphi.toolchain.scenarios import translated
from simphi.vectorize.analysis.accesses import Stride

_INDENT = "   "
_ON_CARD = "*MIC* "
_DIRECTIONS = {"in": "sent to the card", "out": "received from the card"}
_DETAILED = 3  # the level from which accesses and lanes are listed


class _Loop(NamedTuple):
    side: str
    function: str
    plan: Plan
    loop: AnyLoop

    @property
    def depth(self) -> int:
        return len(self.plan.outline.segment[self.loop].loops)

    @property
    def outermost(self) -> AnyLoop:
        return self.plan.outline.body[self.loop].loops[0]

    @property
    def place(self) -> str:
        return f"{self.loop.position.file}({self.loop.position.line})"


def _value(call: CompilerCall, pattern: str) -> str | None:
    """The value of the last option with this pattern. It is empty if that option has none."""
    found = [x for option in call.reports if (x := re.fullmatch(pattern, option))]
    return (found[-1][1] or "") if found else None


def write_reports(made: Object, output: Path, call: CompilerCall, computer: Computer) -> None:
    flat = _value(call, r"-q?vec[-_]report=?(\d)?")
    nested = _value(call, r"-q?opt[-_]report=?(\d)?")
    phases = _value(call, r"-q?opt[-_]report[-_]phase[=:]?(.+)")
    file = _value(call, r"-q?opt[-_]report[-_]file[=:](.+)")
    others = [x.seen_from_here() for x in with_modules(made, call)[1:]]
    scenario, program = translated(computer.program([made.file, *others]), is_part=True)
    loops = with_large_stack(lambda interrupted: list(_loops(scenario, program)))
    loops = [x for x in loops if x.loop.position.file not in {other.path for other in others}]
    if flat is not None:
        sys.stderr.writelines(f"{line}\n" for line in _flat(loops, int(flat or 1)))
    if (nested is None and not (phases or file)) or nested == "0":
        return
    wanted = set((phases or "all").split(","))
    lines = ["Optimization report of simphi's modelled compiler", f"Options: {made.file.command}"]
    lines += _nested(loops, int(nested or 2)) if wanted & {"all", "vec", "loop", "hpo"} else ()
    lines += _offloads(program.host) if wanted & {"all", "offload"} else ()
    text = "".join(f"{line}\n" for line in lines)
    is_old = not any(option.startswith("-qopt") for option in call.reports)
    if file in ("stdout", "stderr") or (is_old and not file):
        getattr(sys, file or "stderr").write(text)
    if file not in ("stdout", "stderr"):
        Path(file or output.with_suffix(".optrpt")).write_text(text, "utf-8", "surrogateescape")


def _loops(scenario: Scenario, program: Program) -> Iterator[_Loop]:
    machine = scenario.machine
    first = machine.host if machine.host and program.card else machine
    yield from _planned("", program.host, scenario.built(first))
    calls = (x for f in program.host.functions.values() for x in walk.calls(f.body))
    is_marked = any(x.on_cards and x.symbol == x.name for x in program.host.functions.values())
    if program.card and (is_marked or any(isinstance(x.callee, Offload) for x in calls)):
        yield from _planned(_ON_CARD, program.card, scenario.built(machine))


def _planned(side: str, image: Image, machine: Machine) -> Iterator[_Loop]:
    inliner, on_card = Inliner(image, machine.compiler), _for_cards(image)
    own = (x for x in image.functions.values() if x.position.file != LIBRARY_FILE)
    for found in sorted(own, key=lambda x: (x.position.file, x.position.line)):
        if not side or found.symbol in on_card:
            function = optimized(inliner, found.symbol)
            kernel = Kernel(found.symbol, {}, function.body, function.result, function.position)
            plan = make_plan(kernel, machine, "auto")
            written = (x for x in plan.outline.body if x.position.file != LIBRARY_FILE)
            yield from (_Loop(side, found.name, plan, loop) for loop in written)


def _for_cards(image: Image) -> list[str]:
    """The offloaded statements, the functions that are marked for cards, and their regions."""
    functions = image.functions
    calls = (call for x in functions.values() for call in walk.calls(x.body))
    reached = [x.callee.body for x in calls if isinstance(x.callee, Offload) and x.callee.body]
    reached += [symbol for symbol, x in functions.items() if x.on_cards and "@" not in symbol]
    for symbol in reached:  # grows
        bodies = (getattr(x.callee, "body", None) for x in walk.calls(functions[symbol].body))
        reached += [body for body in bodies if body and body not in reached]
    return reached


def _verdict(found: _Loop) -> str:
    plan, loop = found.plan, found.loop
    if loop in plan.vectors:
        return f"{'SIMD ' * bool(loop.directives.simd)}LOOP WAS VECTORIZED"
    return f"loop was not vectorized: {plan.reasons[loop]}"


def _details(found: _Loop) -> Iterator[tuple[int, str]]:
    if not (vector := found.plan.vectors.get(found.loop)):
        return
    for site, form in vector.forms.items():
        start = f"vectorization support: reference {form.access.address.text}"
        if form.stride in (Stride.UNIT, Stride.REVERSED):
            is_aligned = site in vector.aligned_sites
            yield 15388 + (not is_aligned), f"{start} has {'un' * (not is_aligned)}aligned access"
        elif form.stride in (Stride.CONSTANT, Stride.INDEXED):
            how = "indexed" if form.stride is Stride.INDEXED else "strided"
            yield (
                15415 + form.is_store,
                f"{start} is a {how} {'store' if form.is_store else 'load'}",
            )
    yield 15305, f"vectorization support: vector length {vector.lanes}"
    if (reason := found.plan.reasons[found.loop]) != "vectorized":
        yield 15301, reason


def _flat(loops: list[_Loop], level: int) -> Iterator[str]:
    """Level 1 has the vectorized loops, 2 and 3 all, 4 and 5 the others, and 6 all in detail."""
    lines = []
    for found in sorted(loops, key=lambda x: (x.side, x.loop.position.file, x.loop.position.line)):
        is_shown = level not in ((0, 4, 5) if found.loop in found.plan.vectors else (0, 1))
        texts = [text for _, text in _details(found) if level >= 6] + [_verdict(found)] * is_shown
        lines += [f"{found.place}: remark: {found.side}{text}" for text in texts]
    yield from dict.fromkeys(lines)


def _nested(loops: list[_Loop], level: int) -> Iterator[str]:
    for (side, function), own in groupby(loops, lambda x: (x.side, x.function)):
        yield from ("", f"Begin optimization report for: {side}{function}", "")
        depth = 0
        for found in (*sorted(own, key=lambda x: x.outermost.position.line), None):
            while depth > (found.depth if found else 0):
                depth -= 1
                yield f"{_INDENT * depth}LOOP END"
            if found:
                yield f"{_INDENT * depth}LOOP BEGIN at {found.place}"
                depth += 1
                remarks = [*dict.fromkeys(_details(found) if level >= _DETAILED else ())]
                for number, text in (*remarks, (found.plan.remarks[found.loop], _verdict(found))):
                    yield f"{_INDENT * depth}remark{f' #{int(number)}' if number else ''}: {text}"


def _offloads(image: Image) -> Iterator[str]:
    for function in image.functions.values():
        for call in walk.calls(function.body):
            if isinstance(call.callee, Offload) and call.position.file != LIBRARY_FILE:
                yield ""
                yield f"{call.position.file}({call.position.line}): OFFLOAD: in {function.name}"
                for transfer in call.callee.transfers:
                    what = _DIRECTIONS.get(
                        transfer.direction, "sent to the card, and received from it"
                    )
                    what = "not copied" if transfer.direction == "nocopy" else what
                    yield (
                        f"{_INDENT}{transfer.piece.variable.name}: {what}"
                        + ", though no clause lists it" * (not transfer.listed)
                    )
