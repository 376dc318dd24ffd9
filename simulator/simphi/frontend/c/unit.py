"""The translation of one file, which hands each node to the handler for its kind.

An expression is translated in one of four ways: for its value, as the place of an object, into a
place that it initializes, or only for its effects. The other modules register handlers for those,
and for statements. Any way that a kind lacks is made from one that it has.
"""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Generic, TypeVar

from simphi.frontend.c.linked import Linked, Linking
from simphi.frontend.c.markers import CilkMarker, LengthMarker, NotationMarker
from simphi.frontend.c.tree import Node, Tree
from simphi.frontend.c.type_table import has_destructor, shape_of, table_of, type_of
from simphi.frontend.lowering import conversions, operators, places
from simphi.frontend.lowering.problems import Unsupported
from simphi.frontend.lowering.types import (
    BOOL,
    LONG,
    DataType,
    HeldLength,
    Scalar,
    Signature,
    Struct,
    Void,
)
from simphi.frontend.lowering.values import Place, Symbol, Value
from simphi.ir.build import FALSE, TRUE
from simphi.ir.nodes import Const, Expr, If
from simphi.ir.types import Type

Handler = TypeVar("Handler", bound=Callable[..., Any])


class Handlers(dict[str, Handler], Generic[Handler]):
    def of(self, *kinds: str) -> Callable[[Handler], Handler]:
        """A decorator that registers a handler for these kinds of node."""

        def register(handler: Handler) -> Handler:
            self.update(dict.fromkeys(kinds, handler))
            return handler

        return register


VALUE = Handlers[Callable[["Unit", Node], Value]]()
PLACE = Handlers[Callable[["Unit", Node], Place]]()
INTO = Handlers[Callable[["Unit", Node, Place], None]]()
EFFECT = Handlers[Callable[["Unit", Node], None]]()
STATEMENT = Handlers[Callable[["Unit", Node], None]]()

THIS = "this"  # the key of the object that a method is called on


def kind_of(node: Node) -> str:
    """A marker, and the comma after one, count as a kind of their own."""
    if node.kind == "BinaryOperator":
        marker = node.inner[0].marker[0] if node.get("opcode") == "," else None
        is_marked = isinstance(marker, CilkMarker | NotationMarker)
        return type(marker).__name__ if is_marked else _OPERATORS.get(node.get("opcode"), node.kind)
    marker = node.marker[0]
    return node.kind if marker is None else type(marker).__name__


_OPERATORS = {",": "Comma", "=": "Assignment", ".*": "MemberPointer", "->*": "MemberPointer"}


def unsupported_node(node: Node) -> Unsupported:
    return Unsupported(f"'{node.text}' is not supported. (clang calls it {node.kind}.)")


class Unit(Linked):
    def __init__(self, linking: Linking, tree: Tree) -> None:
        super().__init__(linking, linking.definitions.file_of(tree))
        self.tree, self.has_accessors = tree, tree.is_cpp
        self.known: dict[object, Value] = {}  # what has been evaluated already, by node or by id
        self.constants: dict[Node, Const | None] = {}  # of variables
        self.lengths: dict[LengthMarker, Node] = {}  # in the current function
        self.gotos: Any = None  # of the current function
        self.nest: Any = None  # the loops of the current statement of array notation
        self.axes: list[Expr] = []  # the element of a section that is being worked on
        self.has_listed_members = False  # in an offload's clauses
        self._is_conditional = False

    def text(self, node: Node) -> str:
        return node.text

    # Types

    def type_of(self, node: Node, key: str = "type") -> DataType:
        """The type that is written at a node. The lengths of its arrays are evaluated here."""

        def length(text: str) -> int | HeldLength | None:
            if not (expression := self.lengths.get(LengthMarker(self.tree.token(node), text))):
                return self.lookup(("typedef", text))
            found = self.whole_number(expression, "An array's length")
            if isinstance(found, Const) and node.kind != "TypedefDecl":
                return max(int(found.value), 0)
            key = ("typedef", text) if node.kind == "TypedefDecl" else None
            holder = self.declare(places.new_variable(self, f"the length {text}", LONG, key))
            holder.name += f" of {node.name or next(self.numbers)}"
            places.store(self, places.of_symbol(self, holder), Value(LONG, found))
            return holder

        return table_of(self.tree).of(shape_of(node, key), length)

    def is_class_value(self, node: Node) -> bool:
        """Whether it makes a new object of a C++ class."""
        is_value = self.tree.is_cpp and node.get("valueCategory") == "prvalue"
        type = type_of(node) if is_value else None
        return isinstance(type, Struct) and type.declaration is not None

    # Expressions

    def value(self, node: Node) -> Value:
        if node in self.known:
            return self.known[node]
        kind = kind_of(node)
        if kind in INTO and (
            self.is_class_value(node) or (kind not in VALUE and kind not in PLACE)
        ):
            return places.load(self, self.materialized(node))
        if kind in VALUE:
            return VALUE[kind](self, node)
        if kind in PLACE:
            return places.load(self, PLACE[kind](self, node))
        raise unsupported_node(node)

    def typed_value(self, node: Node) -> Value:
        """As an argument is passed: a truth value as a bool, and an object by its address."""
        if node.is_object:
            return places.address_of(self, self.place(node))
        found = self.value(node)
        is_truth = self.tree.is_cpp and type_of(node) == BOOL
        return conversions.converted(self, found, BOOL) if is_truth else found

    def place(self, node: Node) -> Place:
        """A value that is no object gets a temporary one."""
        is_object = node.is_object or isinstance(type_of(node), Signature)
        if is_object and (kind := kind_of(node)) in PLACE:
            return PLACE[kind](self, node)
        found = self.value(node)
        if not isinstance(found.type, Scalar):
            return Place(found.type, found.expr, node.text)
        places.store(self, target := places.temporary(self, found.type), found)
        return target

    def into(self, node: Node, target: Place) -> None:
        """An object as an initializer binds a reference, unless it is a string."""
        kind = kind_of(node)
        if node.is_object and isinstance(target.type, Scalar):
            places.store(self, target, self.typed_value(node))
        elif kind in INTO and (kind not in VALUE or not isinstance(target.type, Scalar)):
            INTO[kind](self, node, target)
        else:
            places.store(self, target, self.value(node))

    def effect(self, node: Node) -> None:
        """Evaluates an expression whose value nothing uses."""
        if (kind := kind_of(node)) in EFFECT:
            EFFECT[kind](self, node)
        else:
            self.discard(node)

    def discard(self, node: Node) -> None:
        if node.is_object:
            self.place(node)
            return
        result = self.value(node)
        if not (isinstance(result.type, Void) or operators.is_harmless(self, result.expr)):
            self.pinned(result.expr)

    # Temporaries

    def materialized(self, node: Node, lasts: bool = False) -> Place:
        """A new object with an expression's value. One that `lasts` ends with its scope."""
        target = places.temporary(self, type_of(node))
        self.into(node, target)
        if not has_destructor(target.type):
            return target
        is_made = self.assign(self.variable(Type.BOOL), TRUE) if self._is_conditional else None

        def end_life() -> None:
            with self.nested() as ending:
                self.end_life(target)
                if is_made:
                    self.assign(is_made, FALSE)
            self.emit(*([If(is_made, tuple(ending), (), self.position)] if is_made else ending))

        (self.frame.cleanups if lasts else self.frame.temporaries).append(end_life)
        return target

    @contextmanager
    def conditionally(self) -> Iterator[None]:
        """While it is open, the code is a part of an expression that may not be evaluated."""
        outer, self._is_conditional = self._is_conditional, True
        try:
            yield
        finally:
            self._is_conditional = outer

    @contextmanager
    def full_expression(self) -> Iterator[None]:
        """The temporaries that are made inside end their lives at the end."""
        temporaries = self.frame.temporaries
        kept = len(temporaries)
        try:
            yield
            self.clean_up(temporaries[kept:])
        finally:
            del temporaries[kept:]

    @abstractmethod
    def end_life(self, target: Place) -> None:
        """Runs an object's destructor."""

    def this(self) -> Symbol:
        if symbol := self.lookup(THIS):
            return symbol
        raise Unsupported("`this` is not supported here.")
