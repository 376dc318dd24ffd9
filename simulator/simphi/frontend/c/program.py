"""Compiles a program's source files, for the machine itself or for a host and its cards.

A program that offloads is compiled with the host's macros. If it tests one that the cards define
otherwise, such as `__MIC__`, it is compiled again for them, as Intel's compiler did.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from simphi.diagnostics import Position, suggest
from simphi.frontend.c.linker import Linker
from simphi.frontend.c.parsing import NeedsHeaders, parse
from simphi.frontend.c.preprocessor import Macros, preprocess
from simphi.frontend.c.sources import Options, Sources, read_source
from simphi.frontend.c.tree import Tree
from simphi.frontend.lowering.image import Captures, ImageBuilder
from simphi.frontend.lowering.problems import Problems
from simphi.intrinsics import is_intrinsic_name
from simphi.ir import walk
from simphi.ir.constructs import Offload, SharedOffload
from simphi.ir.nodes import Var
from simphi.ir.program import LIBRARY_FILE, Function, Image, Program
from simphi.libc import HEADER_FOLDER, Source, source_of
from simphi.machine.macros import EXTENSIONS

CPP_SUFFIXES = (".cc", ".cpp", ".cxx", ".c++", ".C", ".CC", ".CPP", ".CXX")
_MAY_OFFLOAD = re.compile(r"[oO]ffload|\btarget\b|omp_get_num_devices|mkl_mic_")
_VECTOR_CLASS = re.compile(r"[FI][su]?\d+vec\d+")
_EVERYWHERE: Macros = {
    **{"__DATE__": '"Jan  1 1970"', "__TIME__": '"00:00:00"', "__TIMESTAMP__": '"1970"'},
    **dict.fromkeys(["__clang__", "__clang_major__", "__llvm__", "linux", "unix"]),
}


class Targets(NamedTuple):
    """The macros of each processor that a program may be compiled for."""

    native: Macros
    host: Macros
    card: Macros


def compile_program(
    files: Sequence[Path],
    macros: Mapping[str, tuple[str, Position]],
    folder: Path,
    targets: Targets,
    options: Options,
    edit: Callable[[Path, str], str],
) -> Program:
    """`macros` override the files' own. Headers may be in `folder`, or beside the files."""
    problems = Problems()
    with TemporaryDirectory() as stage:
        sources = Sources(Path(stage), [folder, *(x.parent for x in files)], options, macros)
        for path in files:
            sources.add(path, edit(path, read_source(path, Position(str(path)), problems)))
        given = dict(options.macros) | {name: value for name, (value, _) in macros.items()}
        passes = _Passes(files, sources, given, problems)
        try:
            linker, host, card = passes.all(targets)
        except RecursionError:
            message = "Statements or expressions are nested too deeply."
            raise problems.stop("source-limit", Position(str(files[0]), 1), message) from None
    if not linker.has_main and not problems.errors:
        message = "No source file defines main(). List all the files under `workload`."
        problems.say("error", "no-main", Position(str(files[0]), 1), message)
    for name, (_, position) in macros.items():
        if name not in passes.words:
            hint = suggest(name, passes.words)
            message = f"The program has no macro '{name}'. {hint if hint.startswith('Did') else ''}"
            problems.say("error", "unknown-param", position, message.strip())
    if card and not problems.errors:
        _check_attributes(card, problems)
    return Program(host, card, problems.warnings())


class _Passes:
    def __init__(
        self, files: Sequence[Path], sources: Sources, given: Macros, problems: Problems
    ) -> None:
        self._files, self._sources, self._given, self._problems = files, sources, given, problems
        self._offloads_mkl = sources.options.offloads_mkl

    @property
    def words(self) -> set[str]:
        """Every name in the program's files, in skipped lines too."""
        return set(re.findall(r"\w+", "\n".join(self._sources.texts.values())))

    def _differ(self, a: Macros, b: Macros) -> bool:
        words = self.words
        words |= {EXTENSIONS for x in words if is_intrinsic_name(x) or _VECTOR_CLASS.fullmatch(x)}
        return any(a.get(name) != b.get(name) for name in words & {*a, *b})

    def _trees(self, target: Macros) -> dict[str, Tree]:
        macros = {**_EVERYWHERE, **target, **self._given}
        trees = {str(x): _read(x, macros, self._sources, self._problems) for x in self._files}
        if self._problems.errors:
            raise self._problems.refusal()
        return trees

    def _link(
        self, trees: dict[str, Tree], target: Macros, captured: Captures
    ) -> tuple[Linker, Image]:
        linker = Linker(trees, partial(_library, self._offloads_mkl), self._problems, captured)
        linker.builder.extensions = (target.get(EXTENSIONS) or "").split()
        linker.builder.needs_host = self._offloads_mkl
        linker.builder.scalars_return = self._sources.options.scalars_return
        return linker, linker.image()

    def all(self, targets: Targets) -> tuple[Linker, Image, Image | None]:
        """The image of the host or of the machine itself, and that of the cards."""
        may_offload = any(map(_MAY_OFFLOAD.search, self._sources.texts.values()))
        first = targets.host if may_offload or self._offloads_mkl else targets.native
        trees = self._trees(first)
        names = (x.name for tree in trees.values() for x in tree.declarations.values())
        self._offloads_mkl |= any(name.startswith("mkl_mic_") for name in names)
        linker, host = self._link(trees, first, {})
        if not linker.builder.needs_host:
            if not self._problems.errors and self._differ(first, targets.native):
                linker, host = self._link(self._trees(targets.native), targets.native, {})
            return linker, host, None
        if self._problems.errors or not self._differ(targets.host, targets.card):
            return linker, host, host
        on_card, card = self._link(self._trees(targets.card), targets.card, {})
        if on_card.builder.captured != linker.builder.captured:
            host = self._link(trees, first, on_card.builder.captured)[1]
            _warn_of_differences(host, linker.builder, on_card.builder, self._problems)
        return linker, host, card


def _read(path: Path, macros: Macros, sources: Sources, problems: Problems) -> Tree:
    is_cpp = path.suffix in CPP_SUFFIXES
    macros = {"__cplusplus": "201402L", **macros} if is_cpp else macros
    errors, added = problems.errors, set[str]()
    while True:
        source = preprocess(path, is_cpp, macros, sources, problems, sorted(added))
        if problems.errors > errors:
            raise problems.refusal()
        try:
            return parse(source, Position(str(path), 1), is_cpp, problems)
        except NeedsHeaders as needed:
            added, errors = added | needed.args[0], problems.errors


def _library(offloads_mkl: bool, name: str) -> Tree | None:
    source = source_of(name)
    return _library_file(source, offloads_mkl and source.is_mkl) if source else None


@cache
def _library_file(source: Source, offloads_mkl: bool) -> Tree:
    problems, path = Problems(), HEADER_FOLDER.parent / "source" / f"{source.stem}.c"
    with TemporaryDirectory() as stage:
        sources = Sources(Path(stage), [], Options(), ())
        sources.add(path, source.text)
        tree = _read(path, {"__AUTOMATIC_OFFLOAD": "1"} if offloads_mkl else {}, sources, problems)
    problems.warnings()
    return tree


def _warn_of_differences(host: Image, a: ImageBuilder, b: ImageBuilder, problems: Problems) -> None:
    for symbol, variables in a.captured.items():
        if symbol in b.captured and variables.keys() != b.captured[symbol].keys():
            message = (
                "This statement uses other variables under __MIC__, which Intel's manual forbids. "
                "Test __MIC__ in a function that it calls."
            )
            problems.say("warning", "passes-differ", host.functions[symbol].position, message)


def callees(function: Function) -> list[tuple[str, Position]]:
    """The functions that it calls by name, or hands to a runtime."""
    return [
        (symbol, call.position)
        for call in walk.calls(function.body)
        if not isinstance(call.callee, Var)
        and (symbol := call.callee if isinstance(call.callee, str) else call.callee.body)
    ]


def _check_attributes(card: Image, problems: Problems) -> None:
    """What an offload reaches must be compiled for the card."""
    pending = [
        (call.callee.body, call.position)
        for function in card.functions.values()
        for call in walk.calls(function.body)
        if isinstance(call.callee, Offload | SharedOffload) and call.callee.body
    ]
    seen = set()
    for symbol, position in pending:  # grows
        function = card.functions.get(symbol)
        if function is None or symbol in seen or function.position.file == LIBRARY_FILE:
            continue
        seen.add(symbol)
        pending += callees(function)
        fix = "Give it __attribute__((target(mic))), `declare target` or _Cilk_shared."
        if not function.on_cards:
            message = f"{function.name}() is called on the card, which would not have it. {fix}"
            problems.say("warning", "no-target-attribute", position, message)
        for found in (card.globals.get(link) for link in function.addresses.values()):
            if found and not (
                found.on_cards or found.shared or found.read_only or found.symbol.count("#") > 1
            ):
                message = f"{function.name}() uses '{found.name}' on the card. {fix}"
                problems.say("warning", "no-target-attribute", function.position, message)
