"""Finds what each pointer may point into, as far as its own function shows.

Every assignment of a pointer is noted during translation, whatever its place in the control flow.
At the end each access follows these back to objects, parameters or the unknown. The answer tells
the vectorizer which accesses may alias.
"""

from collections import defaultdict
from dataclasses import replace

from simphi.frontend.lowering.types import Pointer, Scalar, Struct
from simphi.frontend.lowering.values import Symbol
from simphi.ir.nodes import Address, Const, Expr, Load, Op, Var
from simphi.ir.program import Kind
from simphi.ir.rewrite import Rewriter
from simphi.ir.types import Type

_Origin = tuple[Kind, str]
_UNKNOWN: _Origin = (Kind.UNKNOWN, "")
_GIVEN: _Origin = (Kind.GIVEN, "")


class Origins(Rewriter):
    """Gathers every assignment of a pointer, and at the end fills in `Address.allocations`."""

    def __init__(self) -> None:
        self.variables: dict[Var, Symbol] = {}  # by their pointers
        self.parameters: set[Var] = set()
        self.fresh: set[Var] = set()  # each points at a new object
        # Pointers that are as if `restrict`, but no variables: by the pointer, or its load's site.
        self.restricted: dict[Var | int, str] = {}
        self._values: dict[Var, list[Expr]] = defaultdict(list)
        self._contents: dict[Var, list[Expr]] = defaultdict(list)
        self._accesses: list[tuple[Expr, str]] = []
        self._numbers: dict[tuple[Expr, str], int] = {}  # their places in that list

    def flow(self, variable: Var, value: Expr) -> None:
        if value.type is Type.POINTER:
            self._values[variable].append(value)

    def stored(self, symbol: Symbol, value: Expr) -> None:
        if value.type is Type.POINTER:
            self._contents[symbol.pointer].append(value)

    def placeholder(self, base: Expr, type: str) -> frozenset[str]:
        """Accesses with one base and type get the same, so that equal loads compare as equal."""
        if (number := self._numbers.setdefault((base, type), len(self._accesses))) == len(
            self._accesses
        ):
            self._accesses.append((base, type))
        return frozenset({str(number)})

    def address(self, address: Address) -> Address:
        base, type = self._accesses[int(*address.allocations)]
        names = frozenset(kind.named(name, type) for kind, name in self._of(base) or {_UNKNOWN})
        return replace(super().address(address), allocations=names)

    def _of(self, pointer: Expr) -> set[_Origin]:
        found: set[_Origin] = set()
        pending, seen = [pointer], set()
        while pending:
            part = pending.pop()
            if id(part) not in seen:
                seen.add(id(part))
                sources = self._step(part)
                found |= {sources} if isinstance(sources, tuple) else set()
                pending += sources if isinstance(sources, list) else []
        return found

    def _step(self, pointer: Expr) -> _Origin | list[Expr]:
        """The origin of a pointer, or else the pointers that it is computed from."""
        match pointer:
            case Const():
                return []
            case Op(_, "add" | "select", operands):
                return [operand for operand in operands if operand.type is Type.POINTER]
            case Var() if pointer in self.restricted:
                return Kind.RESTRICTED, self.restricted[pointer]
            case Load(site=site) if site in self.restricted:
                return Kind.RESTRICTED, self.restricted[site]
            case Var() if pointer in self._values:
                return self._values[pointer]
            case Var() if pointer in self.variables:
                symbol = self.variables[pointer]
                is_private = isinstance(symbol.type, Scalar) and not symbol.escapes
                kind = Kind.STRUCT if isinstance(symbol.type, Struct) else Kind.OBJECT
                return Kind.PRIVATE if is_private else kind, pointer.name
            case Var() if pointer in self.fresh:
                return Kind.OBJECT, pointer.name
            case Var() if pointer in self.parameters:
                return _GIVEN
            case Load(address=Address(base=Var() as base)) if base in self.variables:
                symbol = self.variables[base]
                if symbol.restricted:
                    return Kind.RESTRICTED, base.name
                if isinstance(symbol.type, Pointer) and not symbol.escapes:
                    return _GIVEN if symbol.link else self._contents[base]
        return _UNKNOWN
