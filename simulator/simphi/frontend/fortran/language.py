"""Answers what the translation of directives asks about Fortran."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from simphi.frontend.directives.language import NO_HINTS, THROUGH, DimensionSection, LoopHeading
from simphi.frontend.fortran import (
    arguments,
    arrays,
    assignments,
    constructs,
    designators,
    expressions,
    lifetimes,
    scalars,
    statements,
    storage,
    syntax,
    variables,
)
from simphi.frontend.fortran.forms import form_of, has_component, owns_memory
from simphi.frontend.fortran.intrinsics.inquiries import location
from simphi.frontend.fortran.intrinsics.table import whole
from simphi.frontend.fortran.problems import unsupported
from simphi.frontend.fortran.scopes import Entity
from simphi.frontend.fortran.syntax import Block, Item, Member, Name, Node, Reference
from simphi.frontend.fortran.unit import Unit
from simphi.frontend.fortran.values import ONE, ZERO, Array, Axis, Operand, Scalar, VariableStorage
from simphi.frontend.lowering import places
from simphi.frontend.lowering.problems import bad_pragma
from simphi.frontend.lowering.types import BOOL, BYTES, DataType
from simphi.frontend.lowering.values import (
    BOUNDS,
    LOCAL,
    ON_CARDS,
    THREAD_LOCAL,
    Place,
    Symbol,
    Value,
)
from simphi.ir.build import FALSE, TRUE
from simphi.ir.nodes import Directives, Expr
from simphi.ir.types import Type


class FortranUnit(Unit):
    def designated(self, node: Node) -> Operand:
        return expressions.designated(self, node)

    def evaluated(self, node: Node) -> Operand:
        return assignments.with_values(self, self.designated(node))

    def assign_value(self, target: Operand, value: Operand) -> None:
        assignments.assign(self, target, value)

    # Expressions

    def value(self, node: Node) -> Value:
        """An array or a real variable is its address, which may serve as the tag of a signal."""
        found = self.designated(node)
        if isinstance(found, Array) or (
            found.is_variable and found.type.category not in ("integer", "logical")
        ):
            return Value(BYTES, location(self, found))
        return Value(
            BOOL if found.type.category == "logical" else found.type.number,
            scalars.parts(self, found)[0],
        )

    def condition(self, node: Node) -> Expr:
        return scalars.truth(self, self.scalar(node))

    def place(self, node: Node) -> Place:
        if not (isinstance(found := self.designated(node), Scalar) and found.place):
            raise bad_pragma(f"{node} must be a scalar variable here.")
        return found.place

    def text(self, node: Node) -> str:
        return str(node)

    def start_of(self, node: Node) -> Expr:
        """A dependence only names an element, which may lie outside its array."""
        if isinstance(found := self.designated(node), Scalar) and found.place:
            return places.address_of(self, found.place).expr
        return location(self, found)

    # Variables

    def _variable(self, name: str) -> Entity | None:
        entity = self.names.find(name)
        return (
            entity
            if isinstance(entity, Entity) and entity.is_variable and entity not in self.bound
            else None
        )

    def symbol(self, node: Node) -> Symbol:
        if not (isinstance(node, Name) and (entity := self._variable(node.name))):
            raise bad_pragma(f"{node} is no variable. A clause lists variables.")
        if (overlay := self.program.overlays.get(entity)) and overlay.is_shared:
            raise unsupported(f"A clause with '{node}', whose memory has other names too,")
        return storage.data_symbol(self, entity)

    def symbol_named(self, name: str) -> Symbol | None:
        entity = self._variable(name.removeprefix(storage.BOUNDS_OF))
        if entity and name.startswith(storage.BOUNDS_OF):
            return storage.bounds_symbol(self, entity)
        return storage.data_symbol(self, entity) if entity else None

    def variables_in(self, node: object, with_globals: bool = False) -> list[Symbol]:
        entities = filter(None, map(self._variable, syntax.names_in(node)))
        symbols = (
            storage.data_symbol(self, x)
            for x in entities
            if x.has(storage.STATIC) or self.lookup(x)
        )
        return [x for x in symbols if with_globals or not x.link]

    def names_in(self, node: object) -> set[str]:
        """A variable goes by the name of its symbol, which `use` or `common` may have changed."""
        return {
            *syntax.names_in(node),
            *(x.name for x in self.variables_in(node, with_globals=True)),
        }

    def counters_in(self, node: Item) -> set[str]:
        return set(constructs.counters(node))

    def _storage(self, symbol: Symbol) -> VariableStorage:
        bounds = self._bounds_beside(symbol)
        data = places.of_symbol(self, symbol)
        return VariableStorage(
            self.program.entities[symbol.key], data, storage.place_of(self, bounds)
        )

    def bounds_of(self, symbol: Symbol) -> Symbol | None:
        entity = self.program.entities.get(symbol.key)
        if entity and entity.scope.kind == "type":
            return self.lookup((symbol.key, BOUNDS))
        return storage.bounds_symbol(self, entity) if entity else None

    def knows_shape(self, symbol: Symbol) -> bool:
        entity = self.program.entities.get(symbol.key)
        return bool(entity and form_of(self, entity).is_indirect)

    def whole(self, symbol: Symbol) -> list[DimensionSection] | None:
        if not self.knows_shape(symbol):
            return None
        found = storage.operand_of(self, own := self._storage(symbol))
        if isinstance(found, Scalar):
            count = self.cast(lifetimes.is_allocated(self, own), Type.I64)
            return [DimensionSection(ZERO, self.op("mul", count, self._characters(found)))]
        if designators.OPEN_END in found.extents:
            raise bad_pragma(
                f"The size of '{symbol.name}' is not known. List a section, or give length(n)."
            )
        if arrays.is_packed(self, found) == TRUE:
            return [
                DimensionSection(ZERO, arrays.size(self, [*found.extents, self._characters(found)]))
            ]
        return self._sections(
            found, [Axis(x, ONE, n) for x, n in zip(found.firsts, found.extents, strict=True)]
        )

    def _characters(self, operand: Operand) -> Expr:
        """The units of its pointer in one element."""
        return (
            operand.length
            if operand.storage and form_of(self, operand.storage.entity).length is None
            else ONE
        )

    def _sections(self, array: Array, axes: Sequence[Axis]) -> list[DimensionSection]:
        assert array.strides
        found = [
            DimensionSection(
                designators.offset(self, axis.start, lower), axis.extent, axis.step, stride
            )
            for axis, lower, stride in zip(axes, array.firsts, array.strides, strict=True)
        ]
        if self._characters(array) != ONE:
            found.insert(0, DimensionSection(ZERO, array.length, ONE, ONE))
        return found[::-1]

    def designator(self, node: Node) -> tuple[Symbol, list[DimensionSection]]:
        """For a reduction, in which a section stands for its whole array."""
        symbol = self.symbol(node.base if isinstance(node, Reference) else node)
        found = storage.operand_of(self, self._storage(symbol))
        return symbol, [
            DimensionSection(
                ZERO, arrays.size(self, found.extents if isinstance(found, Array) else ())
            )
        ]

    def listed_memory(self, node: Node) -> tuple[Symbol, list[DimensionSection]]:
        base = node.base if isinstance(node, Reference) else node
        symbol = self._listed_member(base) if isinstance(base, Member) else self.symbol(base)
        if self._is_plain_local(symbol):
            symbol.attributes.add(LOCAL)
        if not isinstance(node, Reference):
            return symbol, []
        array = storage.operand_of(self, self._storage(symbol))
        axes = designators.subscripts(self, array, node) if isinstance(array, Array) else [array]
        if not (isinstance(array, Array) and all(isinstance(x, Axis) for x in axes)):
            raise bad_pragma(f"{node} must be an element or a section of an array.")
        return symbol, self._sections(array, [x for x in axes if isinstance(x, Axis)])

    def _is_plain_local(self, symbol: Symbol) -> bool:
        """Whether it is an array to which the program gives no first values, on any side."""
        entity = self.program.entities[symbol.key]
        return (
            entity.scope.kind not in ("module", "type")
            and bool(entity.rank)
            and not (entity.is_dynamic or entity.initializer or entity in self.program.overlays)
            and not entity.has("save", "common", ON_CARDS, THREAD_LOCAL)
            and not form_of(self, entity).type.definition
        )

    def _listed_member(self, node: Member) -> Symbol:
        if symbol := self.scopes[-1].get(key := designators.listed_key(node)):
            return symbol
        if not (own := self.designated(node).storage):
            raise bad_pragma(f"{node} must be one component of one structure.")
        self.program.entities[key] = own.entity
        if own.bounds:
            places.reference(
                self, f"{storage.BOUNDS_OF}{node}", own.bounds, (key, BOUNDS)
            ).attributes.add(BOUNDS)
        return places.reference(self, str(node), own.data, key)

    # Private copies

    def begin_life(self, target: Place, source: Place | None) -> bool:
        """The copy of an array gets the shape of its original, and memory of its own."""
        assert target.symbol
        entity = self.program.entities.get(target.symbol.key)
        if not entity or not (
            (form := form_of(self, entity)).is_indirect
            or has_component(self, form.type, lambda x: x.is_dynamic or x.initializer)
        ):
            return False
        hidden = target.symbol.original
        assert hidden
        if bounds := self.bounds_of(hidden):
            copy = self.declare(places.new_variable(self, bounds.name, bounds.type, bounds.key))
            copy.original = bounds
        own = self._storage(target.symbol)
        original = storage.operand_of(self, self._storage(hidden))
        if form.is_indirect and not entity.is_dynamic:
            like = (
                original
                if isinstance(original, Array)
                else arrays.blank(form.type, (), original.length)
            )
            variables.give_room(self, own, whole(assignments.with_values(self, like)))
        variables.begin_life(self, own)
        assert original.storage
        is_there = (
            lifetimes.is_allocated(self, original.storage) if entity.has("allocatable") else TRUE
        )
        with self.only_if(is_there), self.full_expression():
            if entity.has("allocatable"):
                lifetimes.allocate_like(self, own, original)
            if source:
                self._copy(own, original)
        return True

    def _copy(self, own: VariableStorage, value: Operand) -> None:
        if own.entity.has("pointer"):
            lifetimes.point(self, own, value)
        elif (
            isinstance(target := storage.operand_of(self, own), Array)
            and isinstance(value, Array)
            and not owns_memory(self, value.type)
        ):
            arguments.copy_bits(self, target, value)
        else:
            assignments.assign(self, replace(target, uses=()), value)

    def assign_object(self, target: Place, source: Place) -> None:
        """Assigns to an object from the private copy that hides it."""
        assert target.symbol
        assert source.symbol
        bounds = self._bounds_beside(source.symbol)
        self.take_from_thread(target, source, storage.place_of(self, bounds))

    def _bounds_beside(self, symbol: Symbol) -> Symbol | None:
        """A variable's bounds: those in scope, or those that were hidden together with it."""
        bounds, shown = self.bounds_of(symbol), self.lookup(symbol.key)
        while bounds and shown and shown is not symbol and shown.original:
            bounds, shown = bounds.original or bounds, shown.original
        return bounds

    def take_from_thread(self, target: Place, source: Place, bounds: Place | None) -> None:
        assert target.symbol
        entity = self.program.entities.get(target.symbol.key)
        form = entity and form_of(self, entity)
        if not (form and (form.is_indirect or owns_memory(self, form.type))):
            places.copy(self, target, source)
            return
        own = self._storage(target.symbol)
        other = VariableStorage(own.entity, source, bounds)
        if not own.entity.has("allocatable"):
            with self.full_expression():
                self._copy(own, storage.operand_of(self, other))
            return
        is_there = self.pinned(lifetimes.is_allocated(self, other))
        with self.only_if(self.op("eq", is_there, FALSE)):
            lifetimes.deallocate(self, own)
        with self.only_if(is_there), self.full_expression():
            value = replace(storage.operand_of(self, other), uses=())
            assignments.assign(self, storage.operand_of(self, own), value)

    def has_constructor(self, type: DataType) -> bool:
        return False

    def apply(self, node: Node, target: Place, other: Place) -> None:
        raise unsupported("!$omp declare reduction")

    # Statements

    def statement(self, node: Item, hints: Directives = NO_HINTS) -> None:
        with self.scope():
            statements.statement(self, node, hints)

    def statements_in(self, node: Item) -> Sequence[Item] | None:
        return node.body if isinstance(node, Block) else None

    def sequence(self, items: Sequence[Item]) -> None:
        statements.sequence(self, items)

    def updates_element(self, node: Item) -> bool:
        return isinstance(node, syntax.Assignment) and isinstance(node.target, Reference)

    def loop_nest(self, node: Item, depth: int) -> list[LoopHeading]:
        headings: list[LoopHeading] = []
        for _ in range(depth):
            if not (isinstance(node, syntax.Do) and node.range):
                wanted = (
                    f"{depth} loops with nothing between them"
                    if headings
                    else "A counted `do` loop"
                )
                raise bad_pragma(f"{wanted} must follow this directive.")
            if {x.name for x in headings} & {
                *syntax.names_in([node.range.start, node.range.stop, node.range.step])
            }:
                raise bad_pragma(
                    "The bounds of a collapsed loop cannot depend on another's counter."
                )
            headings.append(self._heading(node, node.range))
            inner = [
                x
                for x in node.body
                if not (isinstance(x, syntax.Label) or (isinstance(x, Block) and not x.body))
            ]
            node = inner[0] if len(inner) == 1 else Block([])
        self.position = headings[0].position
        return headings

    def _heading(self, loop: syntax.Do, own: syntax.Range) -> LoopHeading:
        body = Block(loop.body, None, loop.name, "cycle", position=loop.position)
        counter, name = partial(self.symbol, own.counter), own.counter.name
        return LoopHeading(
            counter, own.start, THROUGH, own.stop, own.step, False, body, loop.position, name
        )
