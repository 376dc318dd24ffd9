"""Works out which accesses of a C function may touch the same memory.

The front end labels each address with what it knows: an object, a `restrict` pointer or nothing,
and the type. C's rules tell from two labels whether they may meet. This pass renames the labels so
that later ones need no such rules: two accesses may meet if their `allocations` share a name.
"""

from dataclasses import dataclass, replace
from itertools import combinations

from simphi.ir import walk
from simphi.ir.nodes import Address, Block
from simphi.ir.program import ANY_TYPE, Kind
from simphi.ir.rewrite import Rewriter
from simphi.optimize.inlining import INSTANCE

_OBJECTS = (Kind.OBJECT, Kind.STRUCT, Kind.PRIVATE)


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


def with_aliases(body: Block) -> Block:
    """Renames allocations. Each pair that may meet gets a name, as meeting is not transitive."""
    classes = {_Class.of(text) for a in walk.accesses(body) for text in a.address.allocations}
    names = {each: {str(each)} for each in classes}
    for a, b in combinations(sorted(classes), 2):
        if _may_meet(a, b):
            names[a].add(f"{a} {b}")
            names[b].add(f"{a} {b}")
    return _Named(names).block(body)
