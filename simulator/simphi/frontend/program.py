"""Compiles a program's C, C++ and Fortran, for the machine itself or for a host and its cards.

A program that offloads is compiled with the host's macros. If it tests one that the cards define
otherwise, such as `__MIC__`, it is compiled again for them, as Intel's compiler did.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import TYPE_CHECKING, Literal, NamedTuple

from simphi import effort
from simphi.diagnostics import Position, suggest
from simphi.frontend.c.linker import Linker
from simphi.frontend.c.preprocessor import Macros
from simphi.frontend.c.reading import parsed, read_file
from simphi.frontend.c.sources import Options, Sources
from simphi.frontend.c.tree import Tree
from simphi.frontend.fortran.preprocessing import is_preprocessed, marked_macros
from simphi.frontend.lowering.image import Captures, ImageBuilder
from simphi.frontend.lowering.problems import Problems
from simphi.intrinsics import is_intrinsic_name
from simphi.ir import walk
from simphi.ir.constructs import Offload, SharedOffload
from simphi.ir.nodes import Var
from simphi.ir.program import LIBRARY_FILE, Function, Image, Program
from simphi.languages import is_fortran, worded
from simphi.libc import HEADER_FOLDER, LibrarySource, source_of
from simphi.machine.macros import EXTENSIONS

if TYPE_CHECKING:  # Fortran's modules are imported only for a program that has such a file
    from simphi.frontend.fortran.parsing.reading import FortranFile

_MAY_OFFLOAD = re.compile(r"(?i)offload|\btarget\b|omp_get_num_devices|mkl_mic_")
_VECTOR_CLASS = re.compile(r"[FI][su]?\d+vec\d+")

_Side = Literal["native", "host", "card"]


class Targets(NamedTuple):
    """The macros of each processor that a program may be compiled for."""

    native: Macros
    host: Macros
    card: Macros


class KeptFile(NamedTuple):
    """A file as it was when it was built, with its own command line."""

    texts: Mapping[str, str]  # its own and its headers', by their paths
    options: Options
    targets: Targets


class Linkage(NamedTuple):
    """What holds for all the files together."""

    runs_on: Literal["host", "device"] | None = None  # None: on the host only if it offloads
    scalars_return: bool = True  # from a target construct that does not list them
    offloads_mkl: bool = False  # the environment enables automatic offload
    is_part: bool = False  # other files will define `main`, and whatever else is missing


class _File(NamedTuple):
    sources: Sources
    targets: Targets


class _Trees(NamedTuple):
    """What one pass has read, by file."""

    c: dict[str, Tree]
    fortran: dict[str, "FortranFile"]


def compile_program(
    files: Sequence[Path],
    macros: Mapping[str, tuple[str, Position]],
    folder: Path,
    targets: Targets,
    options: Options,
    linkage: Linkage,
    edit: Callable[[Path, str], str],
    kept: Mapping[Path, KeptFile],
) -> Program:
    """`macros` override the files' own. Headers may be in `folder`, or beside the files.

    The files that are `kept` are not read, and have their own targets and options.
    """
    problems, start = Problems(), Position(str(files[0]), 1)
    with TemporaryDirectory() as stage:
        roots = [folder, *(x.parent for x in files)]
        on_disk = Sources(Path(stage), roots, options, macros)
        read = dict.fromkeys(files, _File(on_disk, targets))
        for path in filter(is_fortran, files):  # whose macros are staged in another form
            sources = Sources(Path(mkdtemp(dir=stage)), roots, options, macros)
            read[path] = _File(sources, targets)
        for path, (texts, own, own_targets) in kept.items():
            sources = Sources(Path(mkdtemp(dir=stage)), [folder, path.parent], own, macros, texts)
            read[path] = _File(sources, own_targets)
        for path, (sources, _) in read.items():
            if is_fortran(path):
                sources.respelt = marked_macros
            sources.add(path, edit(path, sources.text_of(path, Position(str(path)), problems)))
        given = {name: value for name, (value, _) in macros.items()}
        passes = _Passes(read, given, linkage, problems)
        try:
            linker, host, card = passes.all()
        except RecursionError:
            message = "Statements or expressions are nested too deeply."
            raise problems.stop("source-limit", start, message) from None
    if not (linker.has_main or linkage.is_part or problems.errors):
        wanted = "a main program" if all(map(is_fortran, files)) else "main()"
        message = f"No source file defines {wanted}. List all the files under `workload`."
        problems.say("error", "no-main", start, message)
    for name, (_, position) in macros.items():
        if name.lower() not in passes.constants and name not in passes.macro_words:
            hint = suggest(name, {*passes.macro_words, *passes.constants})
            wanted = "macro or named constant" if any(map(is_fortran, files)) else "macro"
            message = f"The program has no {wanted} '{name}'. {hint * hint.startswith('Did')}"
            problems.say("error", "unknown-param", position, message.strip())
    if card and not problems.errors:
        _check_attributes(card, problems)
    return Program(host, card, problems.warnings(), linker.builder.undefined)


class _Passes:
    def __init__(
        self, files: Mapping[Path, _File], given: Macros, linkage: Linkage, problems: Problems
    ) -> None:
        self._files, self._given, self._linkage, self._problems = files, given, linkage, problems
        self._offloads_mkl = linkage.offloads_mkl
        self.constants: set[str] = set()  # Fortran's named scalar ones

    @property
    def _text(self) -> str:
        sources = {file.sources for file in self._files.values()}
        return "\n".join(text for own in sources for text in own.texts.values())

    @property
    def words(self) -> set[str]:
        """Every name in the program's files, in skipped lines too."""
        return set(re.findall(r"\w+", self._text))

    @property
    def macro_words(self) -> set[str]:
        """The words in the files that the preprocessor reads, any of which may be a macro."""
        own = {
            sources
            for path, (sources, _) in self._files.items()
            if not is_fortran(path) or is_preprocessed(path, sources.options)
        }
        return {word for x in own for text in x.texts.values() for word in re.findall(r"\w+", text)}

    def _differ(self, first: _Side, second: _Side) -> bool:
        words = self.words
        words |= {EXTENSIONS for x in words if is_intrinsic_name(x) or _VECTOR_CLASS.fullmatch(x)}
        pairs = ([getattr(x.targets, y) for y in (first, second)] for x in self._files.values())
        return any(a.get(name) != b.get(name) for a, b in pairs for name in words & {*a, *b})

    def _trees(self, side: _Side) -> _Trees:
        trees = _Trees({}, {})
        for path, (sources, targets) in self._files.items():
            how = path, getattr(targets, side), self._given, sources, self._problems
            if is_fortran(path):
                from simphi.frontend.fortran.parsing import reading

                trees.fortran[str(path)] = reading.read_file(*how)
            else:
                trees.c[str(path)] = read_file(*how)
        if trees.fortran and not self._problems.errors:
            from simphi.frontend.fortran.resolving import resolve

            units = [unit for file in trees.fortran.values() for unit in file.units]
            resolve(units, self._problems)
            own = (x for unit in units for scope in unit.inner() for x in scope.entities.values())
            self.constants = {x.name for x in own if x.has("parameter") and not x.rank}
        if self._problems.errors:
            raise self._problems.refusal()
        return trees

    def _link(self, trees: _Trees, side: _Side, captured: Captures) -> tuple[Linker, Image]:
        if not trees.fortran:
            linker = self._linker(trees, side, captured)
            return linker, linker.image()
        from simphi.frontend.fortran.translation import linked

        return linked(partial(self._linker, trees, side, captured), trees.fortran, self._given)

    def _linker(self, trees: _Trees, side: _Side, captured: Captures) -> Linker:
        linker = Linker(trees.c, partial(_library, self._offloads_mkl), self._problems, captured)
        target = getattr(next(iter(self._files.values())).targets, side)
        linker.builder.extensions = (target.get(EXTENSIONS) or "").split()
        linker.builder.needs_host = self._offloads_mkl
        linker.builder.scalars_return = self._linkage.scalars_return
        linker.builder.is_part = self._linkage.is_part
        return linker

    def all(self) -> tuple[Linker, Image, Image | None]:
        """The image of the host or of the machine itself, and that of the cards."""
        if (runs_on := self._linkage.runs_on) == "device":
            return *self._link(self._trees("native"), "native", {}), None
        may_offload = runs_on == "host" or self._offloads_mkl or _MAY_OFFLOAD.search(self._text)
        first: _Side = "host" if may_offload else "native"
        trees = self._trees(first)
        names = [x.name for tree in trees.c.values() for x in tree.declarations.values()]
        names += (word for file in trees.fortran.values() for word in file.words)
        self._offloads_mkl |= any(name.startswith("mkl_mic_") for name in names)
        linker, host = self._link(trees, first, {})
        if not linker.builder.needs_host:
            if runs_on == "host":
                return linker, host, host
            if not self._problems.errors and self._differ(first, "native"):
                linker, host = self._link(self._trees("native"), "native", {})
            return linker, host, None
        if self._problems.errors or not self._differ("host", "card"):
            return linker, host, host
        on_card, card = self._link(self._trees("card"), "card", {})
        if on_card.builder.captured != linker.builder.captured:
            host = self._link(trees, first, on_card.builder.captured)[1]
            _warn_of_differences(host, linker.builder, on_card.builder, self._problems)
        return linker, host, card


def _library(offloads_mkl: bool, name: str) -> Tree | None:
    source = source_of(name)
    return _library_file(source, offloads_mkl and source.is_mkl) if source else None


@cache
def _library_file(source: LibrarySource, offloads_mkl: bool) -> Tree:
    problems, path = Problems(), HEADER_FOLDER.parent / "source" / f"{source.stem}.c"
    with TemporaryDirectory() as stage, effort.limited():  # no run pays for what a process keeps
        sources = Sources(Path(stage), [], Options(), ())
        sources.add(path, source.text)
        macros = {"__AUTOMATIC_OFFLOAD": "1"} if offloads_mkl else {}
        tree = parsed(path, macros, sources, problems)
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
        fix = worded(
            function.position.file,
            "Give it __attribute__((target(mic))), `declare target` or _Cilk_shared.",
            "Give it `!dir$ attributes offload:mic`, or `!$omp declare target`.",
        )
        if not function.on_cards:
            message = f"{function.name}() is called on the card, which would not have it. {fix}"
            problems.say("warning", "no-target-attribute", position, message)
        for found in (card.globals.get(link) for link in function.addresses.values()):
            if found and not (
                found.on_cards or found.shared or found.read_only or found.symbol.count("#") > 1
            ):
                message = f"{function.name}() uses '{found.name}' on the card. {fix}"
                problems.say("warning", "no-target-attribute", function.position, message)
