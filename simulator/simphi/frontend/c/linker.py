"""Translates all of a program's files, and those of the library that they need, into one image.

It reads every file's declarations first and translates the bodies afterwards. A function of the
library is read and translated only if something calls it.
"""

from collections import Counter
from dataclasses import replace
from pathlib import Path

from pycparser import c_ast

from simphi.diagnostics import Position
from simphi.frontend.c import declarations, directives, functions
from simphi.frontend.c.context import Context, Place, Symbol
from simphi.frontend.c.origins import Origins
from simphi.frontend.c.pragma_parser import PragmaParser
from simphi.frontend.c.preprocessor import Preprocessor
from simphi.frontend.c.problems import CError, Problems
from simphi.frontend.c.syntax import Directive, Node
from simphi.frontend.c.tokens import tokenize
from simphi.frontend.c.types import CHAR, Array, CType, Signature, Struct
from simphi.ir.program import LIBRARY_FILE, Function, Global, Image
from simphi.libc import source_of

_NUMBERS_OF_A_FILE = 10**7


class Linker:
    def __init__(self, problems: Problems, captured_on_card: dict[str, dict[str, bool]]) -> None:
        self.problems, self.origins = problems, Origins()
        self.symbols: dict[str, Symbol] = {}
        self.defined: set[str] = set()
        self.functions: dict[str, Function] = {}
        self.globals: dict[str, Global] = {}
        self.structs: dict[Node, Struct] = {}
        self.needs_host = False  # the program offloads, or asks about cards
        self.is_incomplete = False  # a syntax error has hidden some declarations
        # For each offloaded statement: the variables that it uses, and whether it changes them.
        self.captured: dict[str, dict[str, bool]] = {}
        self.captured_on_card = captured_on_card
        self._bodies: dict[str, tuple[Context, Symbol, Node]] = {}
        self._wanted: list[str] = []
        self._uses: dict[str, Position] = {}
        self._outlined: Counter[str] = Counter()
        self._files = 0
        self._library: dict[Path, Context] = {}

    def first_number(self) -> int:
        """For a file's variables, sites and labels."""
        self._files += 1
        return self._files * _NUMBERS_OF_A_FILE

    def add(self, preprocessor: Preprocessor, text: str, file: str, is_cpp: bool) -> Context:
        errors = self.problems.errors
        tokens = tokenize(preprocessor.run(text, file), is_cpp, self.problems)
        nodes = PragmaParser(tokens, is_cpp, self.problems).unit()
        self.is_incomplete |= self.problems.errors > errors
        cx = Context(self, file, is_cpp)
        for node in nodes:
            with cx.at(node):
                self._external(cx, node)
            if not isinstance(node, Directive) and cx.variant:
                message = "#pragma omp declare simd has no effect, since no function follows it."
                self.problems.say("warning", "directive-ignored", cx.variant[1], message)
                cx.variant = None
        return cx

    def _external(self, cx: Context, node: Node) -> None:
        if isinstance(node, c_ast.FuncDef):
            if cx.file == LIBRARY_FILE and node.decl.name in self.defined:
                return  # the program has its own
            symbol = functions.announce(cx, node)
            assert symbol.link
            self._bodies[symbol.link] = cx, symbol, node
            self._wanted += [symbol.link] * (cx.file != LIBRARY_FILE)
        elif not isinstance(node, Directive):
            declarations.declare(cx, node)
        elif node.words[0] == "offload_attribute" or "declare" in node.words:
            directives.attribute(cx, node)
        else:
            raise CError(f"#pragma {node} must stand inside a function.", "bad-pragma")

    def symbol(self, cx: Context, link: str, name: str, type: CType) -> Symbol:
        if link not in self.symbols:
            symbol = self.symbols[link] = cx.new_symbol(name, type)
            symbol.link = link
            self.origins.variables[symbol.pointer] = symbol
        return self.symbols[link]

    def function(self, link: str) -> Symbol | None:
        """If it has a body. The library's are read when they are first asked for."""
        path = None if link in self.defined else source_of(link)
        if path and path not in self._library:
            preprocessor, text = Preprocessor({}, (), self.problems), path.read_text("utf-8")
            self._library[path] = self.add(preprocessor, text, LIBRARY_FILE, is_cpp=False)
        symbol = self.symbols.get(link) if link in self.defined else None
        if symbol is None or not isinstance(symbol.type, Signature):
            return None
        self._wanted.append(link)
        return symbol

    def used(self, symbol: Symbol, position: Position) -> None:
        assert symbol.link
        self._uses.setdefault(symbol.link, position)

    def string(self, cx: Context, data: bytes) -> Place:
        link, name = f'"{data.hex()}', f'the string "{data[:20].decode(errors="replace")}"'
        symbol = self.symbol(cx, link, name, Array(CHAR, len(data) + 1))
        symbol.is_const, symbol.attributes = True, {"target": 1}
        self.globals[link] = Global(link, name, len(data) + 1, cx.position, data)
        self.defined.add(link)
        cx.frame.addresses[symbol.pointer] = link
        return Place(symbol.type, symbol.pointer, name)

    def outlined_symbol(self, cx: Context) -> str:
        line = f"{cx.frame.symbol}@{cx.position.line}"
        self._outlined[line] += 1
        return f"{line}.{self._outlined[line]}"

    def finish(self) -> Image:
        for link in self._wanted:  # grows by the library's functions that are called
            if body := self._bodies.pop(link, None):
                cx, symbol, node = body
                with cx.at(node):
                    functions.define(cx, symbol, node)
        for link, position in self._uses.items():
            if link not in self.defined and not self.is_incomplete:
                message = f"No source file defines '{self.symbols[link].name}'."
                self.problems.say("error", "undefined-variable", position, message)
        return Image(
            {
                link: replace(f, body=self.origins.block(f.body))
                for link, f in self.functions.items()
            },
            {link: self._with_attributes(found) for link, found in self.globals.items()},
        )

    def _with_attributes(self, found: Global) -> Global:
        symbol = self.symbols[found.symbol]
        return replace(
            found,
            is_array=isinstance(symbol.type, Array),
            read_only=symbol.is_const,
            on_cards="target" in symbol.attributes or found.position.file == LIBRARY_FILE,
            shared="_Cilk_shared" in symbol.attributes,
        )
