"""The vectorizer's decision for one loop, which code generation and counting both follow."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from simphi.ir.build import all_of
from simphi.ir.nodes import Expr, Statement, Var
from simphi.vectorize.analysis.accesses import Form, Stride
from simphi.vectorize.analysis.dependences import Dependence
from simphi.vectorize.analysis.lookahead import Lookahead
from simphi.vectorize.analysis.ordering import StatementOrder
from simphi.vectorize.analysis.promises import Promise
from simphi.vectorize.analysis.scalars import Scalars


@dataclass(frozen=True)
class VectorLoop:
    """How a loop runs in lanes: a masked peel, whole vectors, and a masked remainder."""

    lanes: int
    widest: int  # bytes of a lane
    forms: dict[int, Form]  # by site
    scalars: Scalars
    tested: tuple[Dependence, ...]  # if a test before the loop finds one, it runs as scalar code
    promised_aligned: bool
    peeled_from: int  # trips; a shorter run has no peel
    lookahead: Lookahead = field(default_factory=Lookahead)
    order: StatementOrder | None = None  # None: the source's
    serial: frozenset[Statement] = frozenset()  # these run lane by lane
    passed: tuple[Var, ...] = ()  # from lane to lane, inside those
    promises: tuple[Promise, ...] = ()
    overridden: tuple[str, ...] = ()  # the proved dependences that a directive forces it over
    false_clauses: tuple[str, ...] = ()
    shortened_by: Dependence | None = None  # whose distance limits the lanes
    known_sites: frozenset[int] = frozenset()  # whose alignment the source shows

    @property
    def safe_if(self) -> Expr:
        """The test before the loop. If it fails, the loop runs one lane wide."""
        return all_of(dependence.absent_if for dependence in self.tested)

    @property
    def plain(self) -> "VectorLoop":
        """The same loop without what only several lanes need, for running one lane wide."""
        serial = self.serial - self.order.serial if self.order else self.serial
        return replace(self, lookahead=Lookahead(), order=None, serial=serial, promises=())

    @property
    def is_irregular(self) -> bool:
        """Whether its passes depend on more than its trips and its alignment."""
        return bool(self.lookahead.exits or self.lookahead.keys)

    @cached_property
    def anchor(self) -> Form | None:
        """The access that the peel aligns: the first unit-stride store, or else such a load."""
        units = [f for f in self.forms.values() if f.stride is Stride.UNIT and f.known_at_entry]
        if self.promised_aligned or not units:
            return None
        return max(units, key=lambda form: form.is_store)

    @cached_property
    def aligned_sites(self) -> frozenset[int]:
        """The sites that the compiler need not treat as unaligned, unless they really are."""
        if self.promised_aligned:
            return frozenset(self.forms)
        anchor = self.anchor.access.address if self.anchor else None
        return self.known_sites | {s for s, x in self.forms.items() if x.access.address == anchor}

    @property
    def peels(self) -> bool:
        """Whether each run has to work out its peel."""
        return self.anchor is not None and self.anchor.access.site not in self.known_sites

    def passes(self, trips: Any, address: Any) -> Any:
        """Vector iterations for runs of `trips` iterations whose anchor starts at `address`."""
        peel: Any = 0
        if self.anchor is not None:
            size = self.anchor.size
            peel = np.where(trips >= self.peeled_from, -address // size % self.lanes, 0)
        return (peel > 0) + (trips - peel + self.lanes - 1) // self.lanes
