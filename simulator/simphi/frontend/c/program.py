"""Compiles a program's source files, for the host and for the cards.

One pass serves both, unless the program offloads and tests `__MIC__`. Then it is compiled again
with that macro defined, as Intel's compiler did.
"""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from simphi.diagnostics import Position, suggest
from simphi.frontend.c.linker import Linker
from simphi.frontend.c.preprocessor import NO_OPTIONS, Options, Preprocessor, read_source
from simphi.frontend.c.problems import Problems
from simphi.ir import walk
from simphi.ir.constructs import Offload, SharedOffload
from simphi.ir.nodes import Var
from simphi.ir.program import LIBRARY_FILE, Function, Image, Program

_ON_CARD = {"__MIC__": "1", "__TARGET_ARCH_MIC": "1"}
_CPP_SUFFIXES = (".cc", ".cpp", ".cxx")


def compile_program(
    files: Sequence[Path],
    macros: Mapping[str, tuple[str, Position]],
    folder: Path,
    edit: Callable[[Path, str], str] = lambda path, text: text,
    options: Options = NO_OPTIONS,
) -> Program:
    """`macros` override the files' own. Headers may be in `folder`, or beside the files."""
    problems = Problems()
    texts = {path: edit(path, read_source(path, Position(str(path)), problems)) for path in files}
    words: set[str] = set()

    def run_pass(
        fixed: Mapping[str, str], captured: dict[str, dict[str, bool]]
    ) -> tuple[Linker, Image]:
        linker, roots = Linker(problems, captured), [folder, *(path.parent for path in files)]
        for path, text in texts.items():
            is_cpp = path.suffix.lower() in _CPP_SUFFIXES
            own = {name: value for name, (value, _) in macros.items()}
            own |= {"__cplusplus": "199711L"} if is_cpp else {}
            preprocessor = Preprocessor({**own, **fixed}, roots, problems, options)
            linker.add(preprocessor, text, str(path), is_cpp)
            words.update(preprocessor.words)
        return linker, linker.finish()

    try:
        linker, host = run_pass({}, {})
        card = host if linker.needs_host else None
        if card and words & _ON_CARD.keys() and not problems.errors:
            card_linker, card = run_pass(_ON_CARD, {})
            if card_linker.captured != linker.captured:
                host = run_pass({}, card_linker.captured)[1]
                _warn_of_differences(host, linker, card_linker, problems)
    except RecursionError:
        message = "Statements or expressions are nested too deeply."
        problems.say("error", "source-limit", Position(str(files[0]), 1), message)
        raise problems.refusal() from None
    if "main" not in linker.defined and not problems.errors:
        message = "No source file defines main(). List all the files under `workload`."
        problems.say("error", "no-main", Position(str(files[0]), 1), message)
    for name, (_, position) in macros.items():
        if name not in words:
            hint = suggest(name, words)
            message = f"The program has no macro '{name}'. {hint if hint.startswith('Did') else ''}"
            problems.say("error", "unknown-param", position, message.strip())
    if card and not problems.errors:
        _check_attributes(card, problems)
    return Program(host, card, problems.warnings())


def _warn_of_differences(host: Image, a: Linker, b: Linker, problems: Problems) -> None:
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
        if function is None or symbol in seen or function.unit == LIBRARY_FILE:
            continue
        seen.add(symbol)
        pending += callees(function)
        fix = "Give it __attribute__((target(mic))), `declare target` or _Cilk_shared."
        if not function.on_cards:
            message = f"{function.name}() is called on the card, which would not have it. {fix}"
            problems.say("warning", "no-target-attribute", position, message)
        for found in (card.globals.get(link) for link in function.addresses.values()):
            if found and not (
                found.on_cards
                or found.shared
                or found.read_only
                or "#" in found.symbol[len(found.name) + 1 :]
            ):
                message = f"{function.name}() uses '{found.name}' on the card. {fix}"
                problems.say("warning", "no-target-attribute", function.position, message)
