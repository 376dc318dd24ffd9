"""Collects the functions and globals of all a program's files, in one pass of the compiler."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from itertools import count

from simphi.diagnostics import Position
from simphi.frontend.lowering.origins import Origins
from simphi.frontend.lowering.problems import Problems
from simphi.frontend.lowering.types import CHAR, Array, DataType
from simphi.frontend.lowering.values import LINKED, LOCAL, ON_CARDS, SHARED, THREAD_LOCAL, Symbol
from simphi.ir.nodes import Var
from simphi.ir.program import LIBRARY_FILE, Function, Global, Image
from simphi.ir.types import Type

# For each offloaded statement: the variables that it uses, and whether it changes them.
Captures = dict[str, dict[str, bool]]


class ImageBuilder:
    def __init__(self, problems: Problems, captured_on_card: Mapping[str, dict[str, bool]]) -> None:
        self.problems, self.origins = problems, Origins()
        self.numbers = count(1)  # make variables, sites and labels unique
        self.symbols: dict[str, Symbol] = {}
        self.functions: dict[str, Function] = {}
        self.globals: dict[str, Global] = {}
        self.scalars_return = True  # from a target construct, as before OpenMP 4.5
        self.extensions: list[str] = []  # of the processor, which decide its intrinsics
        self.is_part = False  # what no file here defines is taken to be in another
        self.undefined: dict[str, Position] = {}  # or else, where each such name is first used
        self.needs_host = False  # the program offloads, or asks about cards
        self.captured: Captures = {}
        self.captured_on_card = captured_on_card
        self._names: Counter[str] = Counter()

    def symbol(self, link: str, name: str, type: DataType, position: Position) -> Symbol:
        """The one symbol of a global or a function."""
        if link not in self.symbols:
            pointer = Var(Type.POINTER, f"&{name}#{next(self.numbers)}")
            symbol = self.symbols[link] = Symbol(name, type, position, pointer, link, link=link)
            self.origins.variables[pointer] = symbol
        return self.symbols[link]

    def string(self, data: bytes, position: Position) -> Symbol:
        """A constant with these bytes, and a 0 after them."""
        link, name = f'"{data.hex()}', f'the string "{data[:20].decode(errors="replace")}"'
        symbol = self.symbol(link, name, Array(CHAR, len(data) + 1), position)
        symbol.is_const, symbol.attributes = True, {ON_CARDS}
        self.globals[link] = Global(link, name, len(data) + 1, position, data)
        return symbol

    def new_link(self, stem: str) -> str:
        """A symbol for what the source does not name. It is the same in both passes."""
        self._names[stem] += 1
        return f"{stem}.{self._names[stem]}"

    def image(self) -> Image:
        functions = self.functions.items()
        return Image(
            {link: replace(f, body=self.origins.block(f.body)) for link, f in functions},
            {link: self._with_attributes(found) for link, found in self.globals.items()},
        )

    def _with_attributes(self, found: Global) -> Global:
        symbol = self.symbols[found.symbol]
        return replace(
            found,
            is_array=isinstance(symbol.type, Array),
            read_only=symbol.is_const,
            on_cards=ON_CARDS in symbol.attributes or found.position.file == LIBRARY_FILE,
            shared=SHARED in symbol.attributes,
            is_thread_local=THREAD_LOCAL in symbol.attributes,
            is_linked=LINKED in symbol.attributes,
            is_local=LOCAL in symbol.attributes and not found.data,
        )
