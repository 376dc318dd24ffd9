"""Translates all of a program's files, and those of the library that they need, into one image.

Every function that the program defines is translated. An inline function, a template's instance and
a function of the library are translated only if something uses them.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace

from simphi.frontend.c import choices, expressions, functions, statics  # noqa: F401 (they register)
from simphi.frontend.c.definitions import Definitions
from simphi.frontend.c.language import CUnit
from simphi.frontend.c.linked import Linking
from simphi.frontend.c.tree import FUNCTIONS, Node, Tree
from simphi.frontend.lowering import conversions, places
from simphi.frontend.lowering.functions import finish
from simphi.frontend.lowering.image import Captures, ImageBuilder
from simphi.frontend.lowering.problems import Problems
from simphi.frontend.lowering.types import INT
from simphi.frontend.lowering.values import ON_CARDS, SHARED, Frame, number
from simphi.ir import walk
from simphi.ir.build import op
from simphi.ir.constructs import Offload, SharedOffload
from simphi.ir.nodes import Block, Call, If, Statement
from simphi.ir.program import Function, Image
from simphi.ir.rewrite import Rewriter


class Linker:
    def __init__(
        self,
        trees: Mapping[str, Tree],
        library: Callable[[str], Tree | None],
        problems: Problems,
        captured_on_card: Captures,
    ) -> None:
        self.builder = ImageBuilder(problems, captured_on_card)
        self._definitions = Definitions(problems, library)
        self.linking, self._trees = Linking(self.builder, self._definitions), trees
        self._units: dict[Tree, CUnit] = {}
        self._starts: dict[Node, str] = {}  # what runs before `main`, by its definition
        for file, tree in trees.items():
            self._definitions.add(tree, file)

    @property
    def has_main(self) -> bool:
        return "main" in self.builder.functions

    @property
    def names(self) -> set[str]:
        """The names that the C files declare."""
        return {x.name for tree in self._trees.values() for x in tree.declarations.values()}

    def image(self) -> Image:
        roots = [node for tree in self._trees.values() for node in self._definitions.roots(tree)]
        for node in roots:
            self.linking.want(node)
        self._translate()
        if self.has_main and self._units:
            self._around_main(roots)
        for link, (method, shift) in self.linking.adjusters.items():
            self.builder.functions[link] = _adjuster(link, self.builder.functions[method], shift)
        return self.builder.image()

    def _unit(self, tree: Tree) -> CUnit:
        if tree not in self._units:
            self._units[tree] = CUnit(self.linking, tree)
        return self._units[tree]

    def _translate(self) -> None:
        pending = self.linking.pending
        for node in pending:  # grows
            cx, link = self._unit(node.tree), self._definitions.link(node)
            if node.kind in FUNCTIONS:
                functions.define(cx, node, link)
                self._starts |= {node: link} if node.has_attribute("ConstructorAttr") else {}
                continue
            with cx.at(node.position):
                if start := statics.define(cx, node):
                    self._starts[node] = start
        pending.clear()

    def _around_main(self, roots: list[Node]) -> None:
        """Variables start in the order of their source. A template's later instances go first."""
        trees, order = list(self._units), list(reversed(self._starts))
        order.sort(key=lambda x: (trees.index(x.tree), x.index))
        ends = [node for node in roots if node.has_attribute("DestructorAttr")]
        functions, main = self.builder.functions, self.builder.functions["main"]
        cx = self._unit(next(iter(self._trees.values()), trees[0]))
        with cx.at(main.position):
            on_cards = [x for x in order if x.kind not in FUNCTIONS and self._is_on_cards(x)]
            flag = f"{main.symbol}#started" if on_cards else None
            if order or ends:
                self._begin(main.symbol, self._starter(cx, "host", order, ends, flag))
            for body in list(_offloaded(functions)) if on_cards else ():
                self._begin(body, self._starter(cx, "card", on_cards, [], flag))
        self._translate()
        handlers = (
            self._definitions.in_library("__run_at_exit")
            if "atexit#<library>" in functions
            else None
        )
        if handlers:
            link = self.linking.want(handlers)
            self._translate()
            for symbol, function in functions.items():
                last = (Call(link, (), None, function.position),) * (symbol == "main")
                functions[symbol] = replace(
                    function, body=_BeforeExit(link).block(function.body) + last
                )

    def _is_on_cards(self, node: Node) -> bool:
        attributes = self.builder.symbols[self._definitions.link(node)].attributes
        return ON_CARDS in attributes and SHARED not in attributes

    def _starter(
        self, cx: CUnit, side: str, order: list[Node], ends: list[Node], flag: str | None
    ) -> str:
        with cx.inside(Frame(f"main#start on the {side}", "main")) as frame:
            with cx.nested() as body:
                for node in ends:
                    statics.at_exit(cx, self._definitions.link(node))
                cx.emit(*(Call(self._starts[node], (), None, node.position) for node in order))
            if flag:
                done = statics.once(cx, flag)
                is_first = cx.pinned(cx.op("not", conversions.truth(cx, places.load(cx, done))))
                places.store(cx, done, number(INT, 1))
                body = [If(is_first, tuple(body), (), cx.position)]
            cx.emit(*body)
            finish(cx)
        return frame.symbol

    def _begin(self, symbol: str, starter: str) -> None:
        function = self.builder.functions[symbol]
        body = Call(starter, (), None, function.position), *function.body
        self.builder.functions[symbol] = replace(function, body=body)


def _offloaded(functions: Mapping[str, Function]) -> set[str]:
    callees = (call.callee for function in functions.values() for call in walk.calls(function.body))
    return {x.body for x in callees if isinstance(x, Offload | SharedOffload) and x.body}


class _BeforeExit(Rewriter):
    def __init__(self, handlers: str) -> None:
        self._handlers = handlers

    def statement(self, statement: Statement) -> Block:
        if isinstance(statement, Call) and statement.callee == "exit":
            return Call(self._handlers, (), None, statement.position), statement
        return super().statement(statement)


def _adjuster(link: str, method: Function, shift: int) -> Function:
    """It calls a virtual function with `this` moved from a base to the class that overrides it."""
    arguments = [op("add", this, shift) for this in method.parameters[:1]]
    call = Call(method.symbol, (*arguments, *method.parameters[1:]), method.result, method.position)
    return replace(method, symbol=link, body=(call,), locals=(), addresses={})
