"""A directive with its clauses. Its expressions and its statement are the front end's own."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from simphi.diagnostics import Position
from simphi.languages import spelt_directive

Node = Any


@dataclass(eq=False)
class Clause:
    """`name(word: items : modifiers)`. Modifiers are an expression, or clauses of their own."""

    name: str
    word: str = ""
    items: list[Node] = field(default_factory=list)
    steps: list[Node] = field(default_factory=list)  # what follows the colon after each item
    modifiers: dict[str, "Clause"] = field(default_factory=dict)
    has_one_step_for_many: bool = False

    def mapped(self, change: Callable[[Node], Node]) -> "Clause":
        return replace(
            self,
            items=[change(item) for item in self.items],
            steps=[change(step) for step in self.steps],
            modifiers={name: own.mapped(change) for name, own in self.modifiers.items()},
        )

    def step_of(self, item: Node) -> Node:
        place = self.items.index(item)
        return self.steps[place] if place < len(self.steps) else None


@dataclass(eq=False)
class Directive:
    """A pragma or a Cilk keyword, with the statement that it governs if there is one."""

    words: tuple[str, ...]
    clauses: list[Clause]
    position: Position
    statement: Node = None  # it may be another directive
    refusal: str = ""  # why a run that reaches it is refused

    def __str__(self) -> str:
        """Its construct as the source spells it, such as `#pragma omp for` or `!$omp do`."""
        return spelt_directive(self.position.file, " ".join(self.words))

    def mapped(self, change: Callable[[Node], Node]) -> "Directive":
        """A copy with `change` applied to each expression, always in the same order."""
        return replace(self, clauses=[clause.mapped(change) for clause in self.clauses])

    def all(self, *names: str) -> list[Clause]:
        return [clause for clause in self.clauses if clause.name in names]

    def get(self, name: str) -> Clause | None:
        return next(iter(self.all(name)), None)

    def items(self, *names: str) -> list[Node]:
        return [item for clause in self.all(*names) for item in clause.items]
