"""Answers what the translation of directives asks about C and C++."""

from collections.abc import Callable, Sequence
from functools import partial

from simphi.frontend.c import calls, declarations, notation, objects, statements, variables
from simphi.frontend.c.declared_reductions import OPERANDS
from simphi.frontend.c.definitions import is_local_variable
from simphi.frontend.c.statements import Item, as_item, items_of
from simphi.frontend.c.tree import VARIABLES, Node
from simphi.frontend.c.type_table import is_trivial, record_of
from simphi.frontend.c.unit import Unit, kind_of
from simphi.frontend.directives.directive import Directive
from simphi.frontend.directives.language import NO_HINTS, DimensionSection, LoopHeading
from simphi.frontend.directives.shared_loops import FORM
from simphi.frontend.lowering import places
from simphi.frontend.lowering.problems import SourceError, Unsupported, bad_pragma
from simphi.frontend.lowering.types import BYTES, LONG, DataType
from simphi.frontend.lowering.values import Place, Symbol, Value
from simphi.ir.nodes import Directives, Expr

_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "!=": "!="}


class CUnit(Unit):
    def library(self, name: str, values: Sequence[Value], result: DataType) -> Value:
        return calls.library(self, name, values, result)

    def begin_life(self, target: Place, source: Place | None) -> bool:
        return objects.begin_life(self, target, source)

    def assign_object(self, target: Place, source: Place) -> None:
        objects.assign(self, target, source)

    def end_life(self, target: Place) -> None:
        objects.end_life(self, target)

    # Variables

    def symbol(self, node: Node) -> Symbol:
        """A field of `this` gets a name of its own, which a private copy can then hide."""
        node, named = node.bare, node.bare.referenced
        if named and named.kind == "FieldDecl" and variables.is_of_this(node):
            return self.lookup(named) or places.reference(self, named.name, self.place(node), named)
        if node.kind != "DeclRefExpr":
            raise Unsupported(f"Copy {node.text} to a variable of its own, and list that.")
        if named and named.kind not in (*VARIABLES, "ParmVarDecl"):
            raise bad_pragma(f"{node.text} is no variable. A clause lists variables.")
        return variables.symbol_of(self, node)

    def symbol_named(self, name: str) -> Symbol | None:
        visible = (x for scope in reversed(self.scopes) for x in reversed(scope.values()))
        if found := next((symbol for symbol in visible if symbol.name == name), None):
            return found
        declared = (x for x in self.tree.members[self.tree.root] if x.name == name)
        node = next((x for x in declared if x.kind in VARIABLES), None)
        return variables.global_symbol(self, node) if node else None

    def designator(self, node: Node) -> tuple[Symbol, list[DimensionSection]]:
        return self._designator(node, self.symbol)

    def listed_memory(self, node: Node) -> tuple[Symbol, list[DimensionSection]]:
        def named(root: Node) -> Symbol:
            if (root := root.bare).kind != "MemberExpr" or variables.is_of_this(root):
                return self.symbol(root)
            key, self.has_listed_members = variables.member_key(root), True
            return self.scopes[-1].get(key) or places.reference(
                self, root.text, self.place(root), key
            )

        return self._designator(node, named)

    def _designator(
        self, node: Node, named: Callable[[Node], Symbol]
    ) -> tuple[Symbol, list[DimensionSection]]:
        """A variable, `*pointer`, or a variable with sections and indices."""
        subscripts: list[tuple[Node, Node]] = []
        while (node := node.bare).kind == "ArraySubscriptExpr":
            subscripts.insert(0, (node.inner[0], node.inner[1].bare))
            node = node.inner[0]
        if node.kind == "UnaryOperator" and node.get("opcode") == "*" and not subscripts:
            node = node.inner[0]
        symbol, sections, starts = named(node), list[DimensionSection](), dict[Node, Value]()
        for array, index in subscripts:
            with notation.knowing(self, starts, []):
                if kind_of(index) == "SectionMarker":
                    sections.append(notation.bounds(self, array, index))
                    starts[index] = Value(LONG, sections[-1].start)
                else:
                    sections.append(DimensionSection(self.whole_number(index, "An index")))
        return symbol, sections

    def variables_in(self, node: Item, with_globals: bool = False) -> list[Symbol]:
        def found(declared: Node) -> Symbol | None:
            is_global = declared.kind in VARIABLES and not is_local_variable(declared)
            if not (is_global and self.linking.definitions.find(declared)):
                return self.lookup(declared)
            symbol = variables.symbol_of(self, declared)
            return symbol if with_globals or not symbol.link else None

        named = (x.referenced for x in _descendants(node) if x.kind == "DeclRefExpr")
        return list(dict.fromkeys(filter(None, (found(x) for x in dict.fromkeys(named) if x))))

    def names_in(self, node: Item) -> set[str]:
        uses = (x for x in _descendants(node) if x.kind in ("DeclRefExpr", "MemberExpr"))
        return {
            x.get("name") or x.get("referencedDecl").get("name", "")
            for x in uses
            if x.get("name") or x.get("referencedDecl")
        }

    def start_of(self, node: Node) -> Expr:
        starts: dict[Node, Value] = {}
        for part in reversed(list(node.descendants())):
            if (
                part.kind == "ArraySubscriptExpr"
                and kind_of(index := part.inner[1].bare) == "SectionMarker"
            ):
                with notation.knowing(self, starts, []):
                    starts[index] = Value(LONG, notation.bounds(self, part.inner[0], index).start)
        with notation.knowing(self, starts, []):
            return places.address_of(self, self.place(node)).expr

    def apply(self, node: Node, target: Place, other: Place) -> None:
        pointers = {
            name: Value(BYTES, places.address_of(self, x).expr)
            for name, x in zip(OPERANDS, (target, other), strict=True)
        }
        uses = (x for x in node.descendants() if x.referenced and x.referenced.name in OPERANDS)
        with (
            notation.knowing(
                self, {x: pointers[x.referenced.name] for x in uses if x.referenced}, []
            ),
            self.full_expression(),
        ):
            self.effect(node)

    def has_constructor(self, type: DataType) -> bool:
        return bool((record := record_of(type)) and not is_trivial(record, "defaultCtor"))

    def counters_in(self, node: Item) -> set[str]:
        loops = (x for x in _descendants(node) if x.kind == "ForStmt")
        return {counter.name for loop in loops if (counter := _counter(loop))}

    # Statements

    def statement(self, node: Item, hints: Directives = NO_HINTS) -> None:
        with self.scope():
            statements.statement(self, node, hints)

    def statements_in(self, node: Item) -> Sequence[Item] | None:
        return (
            items_of(node.inner) if isinstance(node, Node) and node.kind == "CompoundStmt" else None
        )

    def sequence(self, items: Sequence[Item]) -> None:
        statements.sequence(self, items)

    def updates_element(self, node: Item) -> bool:
        update = node.bare if isinstance(node, Node) else None
        is_update = update and update.kind.endswith("Operator") and update.inner
        return bool(update and is_update and notation.subscripted(update.inner[0].bare))

    def loop_nest(self, node: Item, depth: int) -> list[LoopHeading]:
        if not (isinstance(node, Node) and node.kind in ("ForStmt", "CXXForRangeStmt")):
            raise bad_pragma("A `for` loop must follow this directive.")
        loops, self.position = [node], node.position
        while len(loops) < depth:
            inner = as_item(loops[-1].inner[-1])
            while isinstance(inner, Node) and len(inside := self.statements_in(inner) or ()) == 1:
                inner = inside[0]
            if not (isinstance(inner, Node) and inner.kind == "ForStmt"):
                raise SourceError(
                    f"collapse({depth}) needs {depth} loops with nothing between them."
                )
            used = {x.referenced for part in inner.inner[:-1] for x in part.descendants()}
            if used & {_counter(loop) for loop in loops} - {None}:
                raise SourceError(
                    "The bounds of a collapsed loop cannot depend on another's counter."
                )
            loops.append(inner)
        return [self._heading(loop) for loop in loops]

    def _heading(self, loop: Node) -> LoopHeading:
        if loop.kind != "ForStmt":
            return self._range_heading(loop)
        first, _, test, step, body = loop.inner
        counter, test, step = _counter(loop), test.bare, step.bare
        if not counter or test.kind != "BinaryOperator" or test.get("opcode") not in _MIRRORED:
            is_class = test.kind == "CXXOperatorCallExpr"
            raise Unsupported(FORM) if is_class else SourceError(FORM)
        sides = [side.bare.referenced is counter for side in test.inner]
        if not any(sides):
            raise SourceError(FORM)
        relation = test.get("opcode") if sides[0] else _MIRRORED[test.get("opcode")]
        is_own = first.kind == "DeclStmt"
        return LoopHeading(
            partial(self._declared, counter)
            if is_own
            else partial(self.symbol, first.bare.inner[0]),
            None if is_own else first.bare.inner[1],
            relation,
            test.inner[sides[0]],
            *_step(step, counter),
            as_item(body),
            loop.position,
            counter.name,
        )

    def _range_heading(self, loop: Node) -> LoopHeading:
        *declarations, test, _, element, body = loop.inner
        if test.bare.kind != "BinaryOperator":
            raise Unsupported("A parallel range `for` needs a vector, an array or a string.")
        whole = Node({"kind": "CompoundStmt"}, loop, self.tree)
        whole.inner = [element, body]

        def counter() -> Symbol:
            return [self._declared(x.inner[0]) for x in declarations if x][-2]

        return LoopHeading(
            counter, None, "!=", test.bare.inner[1], None, False, whole, loop.position
        )

    def _declared(self, node: Node) -> Symbol:
        declarations.declare(self, node)
        return variables.symbol_of(self, node)


def _descendants(item: Item | None) -> list[Node]:
    if isinstance(item, Directive):
        own = [x for clause in item.clauses for part in clause.items for x in part.descendants()]
        return own + _descendants(item.statement)
    return list(item.descendants()) if item else []


def _counter(loop: Node) -> Node | None:
    """The declaration of the variable that a `for` loop starts by setting, if there is one."""
    first = loop.inner[0].bare
    if first.kind == "DeclStmt":
        return first.inner[0] if len(first.inner) == 1 and first.inner[0].initializer else None
    return first.inner[0].bare.referenced if kind_of(first) == "Assignment" else None


def _step(node: Node, counter: Node) -> tuple[Node | None, bool]:
    """The amount, and whether it is subtracted."""
    operator = (
        node.get("opcode") if node.inner and node.inner[0].bare.referenced is counter else None
    )
    if operator in ("++", "--", "+=", "-="):
        return (node.inner[1] if operator[1] == "=" else None), operator[0] == "-"
    if operator == "=" and (sum := node.inner[1].bare).kind == "BinaryOperator":
        (a, b), sign = sum.inner, sum.get("opcode")
        if sign in ("+", "-") and a.bare.referenced is counter:
            return b, sign == "-"
        if sign == "+" and b.bare.referenced is counter:
            return a, False
    raise SourceError(FORM)
