"""What the translation of directives asks of a language's front end."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from simphi.diagnostics import Position
from simphi.frontend.directives.directive import Directive, Node
from simphi.frontend.lowering import conversions
from simphi.frontend.lowering.context import Context
from simphi.frontend.lowering.problems import SourceError
from simphi.frontend.lowering.types import BYTES, LONG, DataType, is_integer
from simphi.frontend.lowering.values import Place, Symbol, Value
from simphi.ir.nodes import Block, Const, Directives, Expr
from simphi.ir.types import Type

NO_HINTS = Directives()
THROUGH = "through"  # the relation of a loop that ends with its limit, whichever way it steps


class DimensionSection(NamedTuple):
    """The elements `start:length:stride` of one dimension. With no length, it is one element."""

    start: Expr
    length: Expr | None = None
    stride: Expr | None = None
    pitch: Expr | None = None  # the bytes from one index to the next, if the type has one dimension


@dataclass(frozen=True)
class LoopHeading:
    """A loop of the form `for (counter = first; counter < limit; counter += step)`."""

    counter: Callable[[], Symbol]  # it declares and sets the counter, if that is the loop's own
    first: Node  # None if it is
    relation: str  # as in C, with the counter on the left, or THROUGH
    limit: Node
    step: Node  # None: 1
    is_down: bool  # the step is subtracted
    body: Node
    position: Position
    name: str = ""  # of the counter


class Language(Context):
    """A `Node` is an expression or a statement of the language. A statement may be a directive."""

    @abstractmethod
    def value(self, node: Node) -> Value: ...

    @abstractmethod
    def place(self, node: Node) -> Place: ...

    @abstractmethod
    def text(self, node: Node) -> str:
        """An expression as the user wrote it."""

    @abstractmethod
    def symbol(self, node: Node) -> Symbol:
        """The variable that an expression names."""

    @abstractmethod
    def symbol_named(self, name: str) -> Symbol | None: ...

    @abstractmethod
    def designator(self, node: Node) -> tuple[Symbol, list[DimensionSection]]:
        """The variable and the subscripts of an item of a clause, such as `a[i][0:n]`."""

    @abstractmethod
    def listed_memory(self, node: Node) -> tuple[Symbol, list[DimensionSection]]:
        """The variable and the section that an offload's clause lists.

        A member, such as `grid->cells`, becomes a variable in the offload.
        """

    @abstractmethod
    def statement(self, node: Node, hints: Directives = NO_HINTS) -> None:
        """Translates a statement in a scope of its own. `hints` are for the loop that it is."""

    @abstractmethod
    def statements_in(self, node: Node) -> Sequence[Node] | None:
        """The statements of a block, or None if the node is no block."""

    @abstractmethod
    def sequence(self, statements: Sequence[Node]) -> None:
        """Translates statements in the current scope."""

    @abstractmethod
    def loop_nest(self, node: Node, depth: int) -> list[LoopHeading]:
        """The headings of so many loops, with nothing between them."""

    @abstractmethod
    def variables_in(self, node: Node, with_globals: bool = False) -> list[Symbol]:
        """The local variables, declared outside a statement, that it uses."""

    @abstractmethod
    def names_in(self, node: Node) -> set[str]:
        """The names of the variables and functions that a statement or an expression uses."""

    @abstractmethod
    def start_of(self, node: Node) -> Expr:
        """The pointer to an object, or to the first element of a section."""

    @abstractmethod
    def apply(self, node: Node, target: Place, other: Place) -> None:
        """Translates the combiner or the initializer of a `declare reduction`."""

    @abstractmethod
    def has_constructor(self, type: DataType) -> bool: ...

    @abstractmethod
    def counters_in(self, node: Node) -> set[str]:
        """The names of the counters of a statement's loops."""

    @abstractmethod
    def updates_element(self, node: Node) -> bool:
        """Whether a statement assigns to an element of an array."""

    @abstractmethod
    def begin_life(self, target: Place, source: Place | None) -> bool:
        """Runs the constructor of a private copy, if its type has one, and says whether it did."""

    @abstractmethod
    def assign_object(self, target: Place, source: Place) -> None: ...

    def take_from_thread(self, target: Place, source: Place, bounds: Place | None) -> None:
        """Assigns another thread's copy of a variable, which may have bounds of its own."""
        self.assign_object(target, source)

    def knows_shape(self, symbol: Symbol) -> bool:
        """Whether it is a pointer that stands for all that it leads to, in clauses too."""
        return False

    def whole(self, symbol: Symbol) -> list[DimensionSection] | None:
        """The dimensions of what such a pointer leads to."""
        return None

    def bounds_of(self, symbol: Symbol) -> Symbol | None:
        """The variable that holds that shape."""
        return None

    def names_in_clauses(self, node: Directive, *clauses: str) -> set[str]:
        items = node.items(*clauses or (clause.name for clause in node.clauses))
        return {name for item in items for name in self.names_in(item)}

    def routine(self, name: str, result: DataType, *values: Expr) -> Expr:
        """Calls one of the runtime's, with integers or pointers."""
        types = (BYTES if x.type is Type.POINTER else LONG for x in values)
        given = [Value(t, self.cast(x, t.ir)) for t, x in zip(types, values, strict=True)]
        return self.library(name, given, result).expr

    def block(self, node: Node) -> Block:
        with self.nested() as found:
            self.statement(node)
        return tuple(found)

    def condition(self, node: Node) -> Expr:
        return conversions.truth(self, self.value(node))

    def whole_number(self, node: Node, what: str) -> Expr:
        return conversions.index(self, self.value(node), what)

    def tried(self, node: Node) -> Value:
        """An expression's value, with none of its code kept."""
        with self.inside(self.scratch()):
            return self.value(node)

    def constant(self, node: Node, what: str) -> int:
        found = self.tried(node)
        if not (isinstance(found.expr, Const) and is_integer(found.type)):
            raise SourceError(f"{what} must be a constant integer.")
        return int(found.expr.value)
