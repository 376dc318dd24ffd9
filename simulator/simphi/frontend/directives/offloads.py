"""Translates Intel's offload pragmas and OpenMP's target constructs.

Each becomes one call that carries a description of its clauses, with their run-time values as
arguments. The offloaded statement is outlined, and the variables that it uses but no clause lists
are added to the transfers.
"""

from collections.abc import Callable
from dataclasses import replace

from simphi.diagnostics import suggest
from simphi.frontend.directives import sharing
from simphi.frontend.directives.directive import Clause, Directive, Node
from simphi.frontend.directives.language import DimensionSection, Language
from simphi.frontend.lowering import functions, places
from simphi.frontend.lowering.problems import SourceError, Unsupported, bad_pragma
from simphi.frontend.lowering.types import (
    Array,
    DataType,
    Number,
    Pointer,
    Scalar,
    Signature,
    Struct,
    is_complex,
)
from simphi.frontend.lowering.values import BOUNDS, ON_CARDS, SHARED, Symbol, integer
from simphi.ir.constructs import (
    Argument,
    Captured,
    ClauseMemory,
    Direction,
    Offload,
    Rule,
    Transfer,
)
from simphi.ir.nodes import Call, Const, Expr
from simphi.ir.program import MOST_VALUES
from simphi.ir.types import Type
from simphi.languages import worded

_DIRECTIONS: dict[str, Direction] = {"in": "in", "out": "out", "inout": "inout", "nocopy": "nocopy"}
_MAPS: dict[str, Direction] = {"to": "in", "from": "out", "tofrom": "inout", "": "inout"}
_MAPS |= {"alloc": "nocopy", "release": "nocopy", "delete": "nocopy"}
_STATUS_BYTES = 24


class _Builder:
    """The description of one offload, and the values that go with it."""

    def __init__(self, cx: Language, node: Directive) -> None:
        self.cx, self.node = cx, node
        self.values: list[Expr] = []
        self.captured: dict[Symbol, Captured] = {}
        self.transfers: list[Transfer] = []
        cx.image.needs_host = True

    def argument(self, value: Expr) -> Argument:
        value = self.cx.pinned(self.cx.cast(value, Type.I64) if value.type.size < 8 else value)
        if value not in self.values:
            self.values.append(value)
        return self.values.index(value)

    def number(self, clause: Clause | None) -> Argument | None:
        if clause is None or not clause.items:
            return None
        if len(clause.items) > 1:
            raise bad_pragma(f"{clause.name}() takes one expression.")
        if clause.name in ("if", "alloc_if", "free_if"):
            return self.argument(self.cx.condition(clause.items[0]))
        return self.argument(self.cx.whole_number(clause.items[0], f"{clause.name}()"))

    def tag(self, node: Node) -> tuple[Argument, str]:
        cx = self.cx
        value = cx.value(node)
        if not isinstance(value.type, Scalar) or value.type.ir.is_float:
            raise bad_pragma(f"A tag is an address or an integer, but {cx.text(node)} is neither.")
        return self.argument(value.expr), cx.text(node)

    def capture(self, symbol: Symbol) -> Captured:
        if isinstance(symbol.type, Signature):
            raise bad_pragma(f"{symbol.name} is a function. A clause lists variables.")
        if symbol not in self.captured:
            cx, type = self.cx, symbol.type
            if any(x.name == symbol.name for x in self.captured):
                raise Unsupported(f"This offload uses two variables declared as '{symbol.name}'.")
            self.captured[symbol] = Captured(
                symbol.name,
                "array"
                if isinstance(type, Array)
                else "pointer"
                if isinstance(type, Pointer)
                else "scalar",
                self.argument(places.of_symbol(cx, symbol).pointer),
                self.argument(places.size_of(cx, type)),
                cx.knows_shape(symbol),
            )
        return self.captured[symbol]

    def piece(self, node: Node, length: Expr | None = None) -> ClauseMemory:
        """A variable, `*pointer`, or either with sections and indices."""
        return self._piece(*self.cx.listed_memory(node), length, self.cx.text(node))

    def _piece(
        self, symbol: Symbol, sections: list[DimensionSection], length: Expr | None, text: str
    ) -> ClauseMemory:
        cx, variable, place = self.cx, self.capture(symbol), places.of_symbol(self.cx, symbol)
        is_pointer = isinstance(symbol.type, Pointer)
        start = origin = cx.pinned(
            places.load(cx, place, is_copied=True).expr if is_pointer else place.pointer
        )
        type: DataType = (
            Array(symbol.type.to, None) if isinstance(symbol.type, Pointer) else symbol.type
        )
        scalar, sections = None, sections or (not length and cx.whole(symbol)) or []
        if not sections and (is_pointer or length):
            sections = [DimensionSection(integer(0))]
            type = type if isinstance(type, Array) else Array(type, None)
            innermost = type.of
            while length and isinstance(innermost, Array):
                scalar = self.argument(places.size_of(cx, innermost := innermost.of))
        dimensions: list[tuple[Argument, Argument]] = []
        for section in sections:
            if not (dimensions and section.pitch):
                if not isinstance(type, Array):
                    raise bad_pragma(
                        f"{text} goes through a pointer or a scalar. List contiguous memory."
                    )
                type = type.of
            first, stride = section.start, section.stride or integer(1)
            count = section.length or (length if section is sections[-1] else None) or integer(1)
            size = section.pitch or places.size_of(cx, type)
            start = places.moved(cx, start, first, size)
            dimensions.append((self.argument(count), self.argument(cx.op("mul", stride, size))))
        element = self.argument(places.size_of(cx, type))
        return ClauseMemory(
            variable,
            self.argument(origin),
            self.argument(start),
            element,
            tuple(dimensions),
            scalar,
        )

    def unlisted(self, symbol: Symbol, direction: Direction, rule: Rule) -> None:
        is_bare = isinstance(symbol.type, Pointer) and not self.cx.knows_shape(symbol)
        length = integer(0) if is_bare else None
        piece = self._piece(symbol, [], length, symbol.name)
        is_legacy = (
            rule == "map" and isinstance(symbol.type, Number) and not self.node.get("defaultmap")
        )
        self.transfers.append(Transfer(piece, direction, rule, False, is_legacy=is_legacy))

    def outline(self, lower: Callable[[], None], rule: Rule, is_asynchronous: bool) -> str:
        """Variables that the statement uses in either pass, and that no clause lists, go too."""
        cx = self.cx
        with cx.inside(functions.child(cx, "offload")) as frame:
            with cx.scope():
                lower()
            read = functions.only_read(tuple(frame.block), list(frame.captured))
            functions.finish(
                cx, [s.pointer for s in frame.captured if s.pointer not in frame.addresses]
            )
        changes = {x: x not in read or cx.knows_shape(x) for x in frame.captured}
        for name, is_changed in cx.image.captured_on_card.get(frame.symbol, {}).items():
            if symbol := cx.symbol_named(name):
                changes[symbol] = changes.get(symbol, False) or is_changed
        cx.image.captured[frame.symbol] = {
            symbol.name: changed for symbol, changed in changes.items()
        }
        counters = cx.counters_in(self.node.statement)
        for symbol, is_changed in changes.items():
            self._check(symbol, rule)
            if symbol not in self.captured and SHARED not in symbol.attributes:
                is_dead = is_asynchronous and symbol.name in counters
                stays = symbol.is_const or is_dead or BOUNDS in symbol.attributes
                returns = is_changed and not stays
                self.unlisted(symbol, "inout" if returns else "in", rule)
        return frame.symbol

    def add_bounds(self) -> None:
        """Those of the arrays that the cards have too, for the procedures that use them there."""
        for bounds in filter(None, map(self.cx.bounds_of, list(self.captured))):
            if ON_CARDS in bounds.attributes and bounds not in self.captured:
                self.unlisted(bounds, "in", "pragma")

    def _check(self, symbol: Symbol, rule: Rule) -> None:
        name, is_shared = symbol.name, SHARED in symbol.attributes
        if rule != "pragma" or is_shared or self.cx.knows_shape(symbol):
            return
        if isinstance(symbol.type, Pointer) and symbol not in self.captured:
            message = (
                f"The offload uses the pointer '{name}', which no clause lists. Say how much to "
                f"copy, as in in({name} : length(n)), or use nocopy({name})."
            )
            self.cx.problems.add(SourceError(message, "unlisted-pointer"), self.cx.position)

    def emit(self, offload: Offload) -> None:
        if len(self.values) > MOST_VALUES:
            raise bad_pragma(f"An offload may name about {MOST_VALUES // 4} variables at most.")
        arrays = {
            self.captured[bounds]: own
            for symbol, own in self.captured.items()
            if (bounds := self.cx.bounds_of(symbol)) and bounds in self.captured
        }
        transfers = (replace(x, describes=arrays.get(x.piece.variable)) for x in self.transfers)
        whole = replace(offload, captured=tuple(self.captured.values()), transfers=tuple(transfers))
        self.cx.emit(Call(whole, tuple(self.values), None, self.node.position))


def pragma(cx: Language, node: Directive) -> None:
    builder, target, status = _Builder(cx, node), node.get("target"), node.items("status")
    if target is None or target.word.lower() != "mic":
        raise bad_pragma(f"{node} needs target(mic), or target(mic:n).")
    if node.get("optional") and node.get("mandatory"):
        raise bad_pragma("An offload is optional or mandatory, not both.")
    if len(node.items("signal")) > 1:
        raise bad_pragma("An offload has one signal at most.")
    for clause in node.all(*_DIRECTIONS):
        _list(builder, clause)
    moving = {transfer.direction for transfer in builder.transfers} - {"nocopy"}
    if node.statement is None and moving not in (set(), {"in"}, {"out"}):
        raise bad_pragma(
            "A transfer goes one way: list variables under in() or under out(), not both."
        )
    offload = Offload(
        None,
        target=builder.number(target),
        condition=builder.number(node.get("if")),
        optional=bool(node.get("optional")),
        status=builder.argument(_status(cx, status[0])) if status else None,
        signal=next(map(builder.tag, node.items("signal")), None),
        wait=tuple(map(builder.tag, node.items("wait"))),
    )
    if node.statement is not None:
        body = builder.outline(
            lambda: cx.emit(*cx.block(node.statement)), "pragma", bool(offload.signal)
        )
        offload = replace(offload, body=body)
    builder.add_bounds()
    builder.emit(offload)


def _status(cx: Language, node: Node) -> Expr:
    place = cx.place(node)
    if not (isinstance(place.type, Struct) and place.type.layout.size == _STATUS_BYTES):
        type = worded(
            cx.position.file,
            "_Offload_status, from offload.h",
            "offload_status, from the module mic_lib",
        )
        raise bad_pragma(f"status() takes a variable of the type {type}.")
    return place.pointer


def _list(builder: _Builder, clause: Clause) -> None:
    modifiers, direction = clause.modifiers, _DIRECTIONS[clause.name]
    given = builder.number(modifiers.get("length"))
    length = None if given is None else builder.values[given]
    alloc_if, free_if, align = (
        builder.number(modifiers.get(m)) for m in ("alloc_if", "free_if", "align")
    )
    if "into" in modifiers and (direction not in ("in", "out") or len(clause.items) > 1):
        raise bad_pragma("into() needs in() or out(), with a single variable.")
    boundary = None if align is None else builder.values[align]
    if isinstance(boundary, Const) and (boundary.value < 1 or int(boundary.value).bit_count() != 1):
        raise bad_pragma(f"align() must be a power of two, not {boundary.value}.")
    into, alloc = (
        builder.piece(modifiers[name].items[0], length) if name in modifiers else None
        for name in ("into", "alloc")
    )
    if "preallocated" in modifiers:
        true = worded(builder.cx.position.file, "1", ".true.")
        raise Unsupported(
            f"preallocated is not supported. Allocate with alloc_if({true}) targetptr."
        )
    for item in clause.items:
        piece, extent = builder.piece(item, length), _extent(builder, item, modifiers.get("extent"))
        given_flags = alloc_if, free_if, into, alloc, align, extent, "targetptr" in modifiers
        builder.transfers.append(Transfer(piece, direction, "pragma", True, *given_flags))


def _extent(
    builder: _Builder, item: Node, clause: Clause | None
) -> tuple[Argument, Argument] | None:
    if clause is None:
        return None
    cx, type = builder.cx, builder.cx.listed_memory(item)[0].type
    row = type.of if isinstance(type, Array) else type.to if isinstance(type, Pointer) else None
    if not isinstance(row, Pointer) or len(clause.items) != 2:
        raise bad_pragma("Write extent(start:length), after a section of an array of pointers.")
    size = places.size_of(cx, row.to)
    start, length = (cx.op("mul", cx.whole_number(x, "An extent"), size) for x in clause.items)
    return builder.argument(start), builder.argument(length)


def target(cx: Language, node: Directive, rest: Callable[[], None]) -> None:
    builder, words = _Builder(cx, node), node.words
    for clause in node.all("map", "to", "from"):
        kind = clause.word if clause.name == "map" else clause.name
        if kind not in _MAPS:
            raise bad_pragma(f"'{kind}' is no type of map. {suggest(kind, filter(None, _MAPS))}")
        rule: Rule = "always" if clause.modifiers else "map"
        rule = "update" if "update" in words else "delete" if kind == "delete" else rule
        builder.transfers += [
            Transfer(builder.piece(item), _MAPS[kind], rule) for item in clause.items
        ]
    depends = [
        (c.word, builder.argument(cx.start_of(x))) for c in node.all("depend") for x in c.items
    ]
    offload = Offload(
        None,
        target=builder.number(node.get("device")),
        condition=builder.number(next((c for c in node.all("if") if c.word != "parallel"), None)),
        openmp=True,
        nowait=bool(node.get("nowait")),
        depend_in=tuple(start for word, start in depends if word == "in"),
        depend_out=tuple(start for word, start in depends if word != "in"),
    )

    def phase(enters: bool, leaves: bool, dropped: Direction | None = None) -> None:
        """The start of `target data` drops the direction out, and its end the direction in."""
        flags = [builder.argument(integer(int(flag))) for flag in (enters, leaves)]
        builder.add_bounds()
        maps = builder.transfers
        builder.transfers = [
            replace(
                t, direction=_without(t.direction, dropped), alloc_if=flags[0], free_if=flags[1]
            )
            for t in maps
        ]
        builder.emit(offload)
        builder.transfers = maps

    def body(by_value: list[Symbol]) -> None:
        for symbol in by_value:
            sharing.first_private(cx, symbol)
        if len(words) == 2:
            with sharing.privatized(cx, node):
                rest()
        else:
            rest()

    if words[2:] == ("data",):
        phase(True, False, "out")
        with cx.closed():
            cx.emit(*cx.block(node.statement))
        phase(False, True, "in")
    elif node.statement is None:
        phase("enter" in words, "exit" in words)
    else:
        with cx.scope():  # copies go, since the card may hold the variables with older values
            copies = [sharing.first_private(cx, x) for x in _by_value(builder)]
            outlined = builder.outline(lambda: body(copies), "map", offload.nowait)
            offload = replace(offload, body=outlined)
            phase(True, True)


def _by_value(builder: _Builder) -> list[Symbol]:
    """The scalars that are firstprivate in a `target`: in OpenMP 4.0, only those so listed."""
    cx, node = builder.cx, builder.node
    found = sharing.listed(cx, node, "firstprivate")
    if not (cx.image.scalars_return or node.get("defaultmap")):
        used = cx.variables_in(node.statement, with_globals=True)
        found |= dict.fromkeys(x for x in used if not {ON_CARDS, SHARED} & x.attributes)
    results = (cx.listed_memory(x)[0] for x in node.items("reduction", "lastprivate", "linear"))
    mapped = {*builder.captured, *results}
    scalars = (x for x in found if isinstance(x.type, Number) or is_complex(x.type))
    return [x for x in scalars if x not in mapped]


def _without(direction: Direction, dropped: Direction | None) -> Direction:
    if direction == "inout" and dropped:
        return "in" if dropped == "out" else "out"
    return "nocopy" if direction == dropped else direction
