"""What declarations say: the scopes of a program, their entities, and what a name stands for."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from simphi.diagnostics import Position
from simphi.frontend.fortran.syntax import Item, Node, Triplet, TypeSpec

PROCEDURES = ("subroutine", "function")


@dataclass(eq=False)
class Entity:
    """A variable, a constant, a component, or a procedure that is only named."""

    name: str
    scope: Scope
    position: Position
    spec: TypeSpec | None = None
    dimensions: tuple[Triplet, ...] = ()  # an open upper bound is None, and that of `(*)` STAR
    initializer: Node | None = None
    attributes: set[str] = field(default_factory=set)  # Fortran's, and those of directives
    align: int = 0
    binding: str = ""  # its name in C
    interface: str = ""  # of a procedure
    dummies: tuple[str, ...] = ()  # of a statement function, whose value is the initializer

    @property
    def rank(self) -> int:
        return len(self.dimensions)

    @property
    def is_dummy(self) -> bool:
        return self.name in self.scope.dummies

    @property
    def is_result(self) -> bool:
        return self.name == self.scope.result

    @property
    def is_dynamic(self) -> bool:
        return self.has("allocatable", "pointer")

    @property
    def is_assumed_shape(self) -> bool:
        return self.rank > 0 and self.dimensions[0].stop is None and not self.is_dynamic

    @property
    def is_variable(self) -> bool:
        return not self.has("parameter", "external", "intrinsic", "statement function", "associate")

    def has(self, *attributes: str) -> bool:
        return not self.attributes.isdisjoint(attributes)


class UseStatement(NamedTuple):
    module: str
    names: dict[str, str]  # the module's, by the local ones
    is_only: bool
    position: Position


class DataSet(NamedTuple):
    objects: tuple[Node, ...]
    values: tuple[tuple[Node | None, Node], ...]  # each with its repeat count
    position: Position


@dataclass(eq=False)
class Scope:
    """A program unit, a procedure, an interface body, a `block` or a derived type."""

    kind: str  # program, module, subroutine, function, block data, block or type
    name: str
    position: Position
    host: Scope | None = None
    file: str = ""  # that it is compiled with
    entities: dict[str, Entity] = field(default_factory=dict)
    scopes: dict[str, Scope] = field(default_factory=dict)  # procedures, interface bodies and types
    generics: dict[str, list[str]] = field(default_factory=dict)  # operators too
    uses: list[UseStatement] = field(default_factory=list)
    modules: dict[str, Scope] = field(default_factory=dict)  # that they name, once those are found
    implicit: dict[str, TypeSpec | None] = field(default_factory=dict)  # by letter
    is_public: dict[str, bool] = field(default_factory=dict)  # by name; under "" the default
    commons: dict[str, list[Entity]] = field(default_factory=dict)
    equivalences: list[tuple[tuple[Node, ...], Position]] = field(default_factory=list)
    data: list[DataSet] = field(default_factory=list)
    formats: dict[int, str] = field(default_factory=dict)
    namelists: dict[str, list[str]] = field(default_factory=dict)
    marks: list[DirectiveMark] = field(default_factory=list)
    blocks: list[Scope] = field(default_factory=list)
    dummies: list[str] = field(default_factory=list)
    result: str = ""
    attributes: set[str] = field(default_factory=set)  # such as elemental, interface or save
    binding: str = ""  # its name in C
    vector_clauses: list[str] = field(default_factory=list)  # of a SIMD-enabled procedure
    body: list[Item] = field(default_factory=list)

    @property
    def is_interface(self) -> bool:
        return "interface" in self.attributes

    @property
    def unit(self) -> Scope:
        """Itself, or for a `block` the procedure around it."""
        return self.host.unit if self.kind == "block" and self.host else self

    def entity(self, name: str, position: Position) -> Entity:
        if name not in self.entities:
            self.entities[name] = Entity(name, self, position)
        return self.entities[name]

    def inner(self) -> Iterator[Scope]:
        """Itself and every scope in it, each before those that it holds."""
        yield self
        for scope in (*self.scopes.values(), *self.blocks):
            yield from scope.inner()

    def _providers(self, name: str) -> Iterator[tuple[Scope, str]]:
        """Itself and the modules through which it may have a name, each with its own name."""
        yield self, name
        for use in self.uses:
            is_hidden = use.is_only or any(
                name in x.names.values() for x in self.uses if x[0] == use[0]
            )
            own, module = use.names.get(name, "" if is_hidden else name), self.modules[use.module]
            if own and module.is_public.get(own, module.is_public.get("", True)):
                yield from module._providers(own)

    def provides(self, name: str) -> Entity | Scope | None:
        """What it declares or takes from a module under a name."""
        found = (x.scopes.get(own) or x.entities.get(own) for x, own in self._providers(name))
        return next(filter(None, found), None)

    def find(self, name: str) -> Entity | Scope | None:
        return self.provides(name) or (self.host and self.host.find(name))

    def specifics(self, name: str) -> list[Scope]:
        """The procedures behind a generic name or an operator."""
        listed = (x.find(y) for x, own in self._providers(name) for y in x.generics.get(own, ()))
        found = [x for x in listed if isinstance(x, Scope)]
        is_hidden = isinstance(self.provides(name), Entity)
        return found + (self.host.specifics(name) if self.host and not is_hidden else [])

    def namelist(self, name: str) -> tuple[Scope, list[str]] | None:
        own = ((x, x.namelists[own]) for x, own in self._providers(name) if own in x.namelists)
        return next(own, None) or (self.host.namelist(name) if self.host else None)

    def implicit_type(self, name: str) -> TypeSpec | None:
        if name[0] in self.implicit:
            return self.implicit[name[0]]
        if self.host and not self.is_interface:
            return self.host.implicit_type(name)
        return TypeSpec("integer" if "i" <= name[0] <= "n" else "real")


class DirectiveMark(NamedTuple):
    """What a directive says of a variable, a procedure or a `/block/`."""

    name: str
    attribute: str
    position: Position
    align: int = 0
