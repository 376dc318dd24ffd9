"""Works out which accesses of a C function may touch the same memory.

The front end labels each address with what it knows: an object, a `restrict` pointer or nothing,
and the type. C's rules tell from two labels whether they may meet. This pass renames the labels so
that later ones need no such rules: two accesses may meet if their `allocations` share a name.
A compiler's options change the labels first: they drop the types, or make pointers `restrict`.
"""

from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import combinations

from simphi.ir import walk
from simphi.ir.nodes import Address, Assign, Block, Expr, Load, Var
from simphi.ir.program import ANY_TYPE, Kind
from simphi.ir.registers import fixed_offset
from simphi.ir.rewrite import Rewriter
from simphi.ir.types import Type
from simphi.machine.schema import ModelledCompiler
from simphi.optimize.inlining import INSTANCE

_OBJECTS = (Kind.OBJECT, Kind.STRUCT, Kind.PRIVATE)
_PROMISED = {"arguments": {Kind.GIVEN, Kind.RESTRICTED}, "nothing": set(Kind) - {Kind.PRIVATE}}


@dataclass(frozen=True, order=True)
class _Class:
    """A parsed label. All the accesses that have it may meet the same others."""

    kind: Kind
    name: str
    type: str
    calls: tuple[str, ...]  # the inlined ones around the access, innermost first

    @classmethod
    def of(cls, text: str) -> "_Class":
        own, *calls = text.split(INSTANCE)
        name, _, type = own[1:].rpartition(":")
        kind = Kind(own[0])
        return cls(kind, name, type, () if kind is Kind.PRIVATE else tuple(calls))

    def __str__(self) -> str:
        return INSTANCE.join([self.kind.named(self.name, self.type), *self.calls])


def _may_meet(a: _Class, b: _Class) -> bool:
    same_type = a.type == b.type or ANY_TYPE in (a.type, b.type)
    if a.kind in _OBJECTS and b.kind in _OBJECTS:
        return a.name == b.name and (same_type or a.kind is not Kind.STRUCT)
    if Kind.PRIVATE in (a.kind, b.kind):
        return False
    if Kind.RESTRICTED in (a.kind, b.kind) and a.calls == b.calls:
        return a.name == b.name or (same_type and Kind.UNKNOWN in (a.kind, b.kind))
    return same_type


class _Named(Rewriter):
    def __init__(self, names: dict[_Class, set[str]]) -> None:
        self._names = names

    def address(self, address: Address) -> Address:
        names = frozenset().union(*(self._names[_Class.of(text)] for text in address.allocations))
        return replace(super().address(address), allocations=names)


class _PrivateObjects(Rewriter):
    """Labels the accesses to the objects of these names as meeting no others."""

    def __init__(self, names: set[str]) -> None:
        self._names = names

    def address(self, address: Address) -> Address:
        labels = (
            replace(x, kind=Kind.PRIVATE) if x.kind is Kind.OBJECT and x.name in self._names else x
            for x in map(_Class.of, address.allocations)
        )
        return replace(super().address(address), allocations=frozenset(map(str, labels)))


class _Relabelled(Rewriter):
    """For a compiler that lets pointers alias "any" type, no other "arguments", or "nothing"."""

    def __init__(self, body: Block, compiler: ModelledCompiler, exported: set[str]) -> None:
        self._exported = set() if compiler.sees_all_globals else exported
        self._compiler, self._values = compiler, defaultdict[Expr, list[Expr]](list)
        for statement in walk.statements(body):
            if isinstance(statement, Assign) and statement.target.type is Type.POINTER:
                self._values[statement.target].append(statement.value)

    def address(self, address: Address) -> Address:
        labels = {x for text in address.allocations for x in self._labels(_Class.of(text), address)}
        return replace(super().address(address), allocations=frozenset(map(str, labels)))

    def _labels(self, label: _Class, address: Address) -> list[_Class]:
        aliasing = self._compiler.aliasing
        if label.kind is Kind.PRIVATE and label.name in self._exported:
            label = replace(label, kind=Kind.OBJECT)
        if aliasing == "any":
            return [label if label.kind is Kind.STRUCT else replace(label, type=ANY_TYPE)]
        promised = _PROMISED.get(aliasing, ())
        roots = self._roots(address.base, frozenset()) if label.kind in promised else ()
        return [_Class(Kind.RESTRICTED, root, label.type, ()) for root in roots] or [label]

    def _roots(self, pointer: Expr, seen: frozenset[Expr]) -> set[str]:
        """Names for where a pointer may come from. The rows of one table have one name."""
        if isinstance(pointer, Load):
            field = fixed_offset(pointer.address)
            return {f"{root}[{field}]" for root in self._roots(pointer.address.base, seen)}
        if isinstance(pointer, Var) and pointer not in self._values:
            return {pointer.name}
        parts = self._values.get(pointer) or walk.operands(pointer)
        pointers = (x for x in parts if x.type is Type.POINTER and pointer not in seen)
        return {root for part in pointers for root in self._roots(part, seen | {pointer})}


def with_aliases(
    body: Block, compiler: ModelledCompiler, exported: set[str], unescaped: set[str]
) -> Block:
    """Renames allocations. Each pair that may meet gets a name, as meeting is not transitive.

    `exported` names the pointers to the globals that other files can see, and `unescaped` those to
    the local arrays that no other pointer can reach.
    """
    body = _PrivateObjects(unescaped).block(body) if unescaped else body
    if compiler.aliasing != "types" or not compiler.sees_all_globals:
        body = _Relabelled(body, compiler, exported).block(body)
    classes = {_Class.of(text) for a in walk.accesses(body) for text in a.address.allocations}
    names = {each: {str(each)} for each in classes}
    for a, b in combinations(sorted(classes), 2):
        if _may_meet(a, b):
            names[a].add(f"{a} {b}")
            names[b].add(f"{a} {b}")
    return _Named(names).block(body)
