"""Integer polynomials whose unknowns are IR expressions.

They are the normal form in which indices are compared: `2 * (i + n) - n` and `n + i + i` come out
equal, and a difference of two indices shows whether it is a constant.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import reduce

from simphi.ir.build import op
from simphi.ir.nodes import Const, Expr
from simphi.ir.types import Type

Monomial = tuple[Expr, ...]  # factors in a fixed order; () stands for 1


@dataclass(frozen=True)
class Polynomial:
    """A sum of monomials, each with an integer coefficient."""

    terms: dict[Monomial, int]  # no coefficient is 0

    @classmethod
    def of(cls, value: Expr | int) -> Polynomial:
        """A number, or an expression taken as one unknown."""
        if isinstance(value, Const):
            value = int(value.value)
        if isinstance(value, int):
            return cls({(): value} if value else {})
        return cls({(value,): 1})

    def __add__(self, other: Polynomial) -> Polynomial:
        terms = dict(self.terms)
        for monomial, coefficient in other.terms.items():
            if total := terms.get(monomial, 0) + coefficient:
                terms[monomial] = total
            else:
                del terms[monomial]
        return Polynomial(terms)

    def __neg__(self) -> Polynomial:
        return Polynomial({monomial: -c for monomial, c in self.terms.items()})

    def __sub__(self, other: Polynomial) -> Polynomial:
        return self + -other

    def __mul__(self, other: Polynomial) -> Polynomial:
        if (factor := other.constant) is not None:
            return Polynomial({m: c * factor for m, c in self.terms.items() if factor})
        products = (
            Polynomial({tuple(sorted(left + right, key=repr)): a * b})
            for left, a in self.terms.items()
            for right, b in other.terms.items()
        )
        return sum(products, Polynomial({}))

    @property
    def constant(self) -> int | None:
        """The polynomial's value, or None if it has unknowns."""
        return self.terms.get((), 0) if self.terms.keys() <= {()} else None

    def split(self, unknown: Expr) -> tuple[Polynomial, Polynomial] | None:
        """(a, b) such that this is a + b * unknown, or None if it is not linear in it."""
        if any(monomial.count(unknown) > 1 for monomial in self.terms):
            return None
        rest = {m: c for m, c in self.terms.items() if unknown not in m}
        slope = {
            tuple(f for f in m if f != unknown): c for m, c in self.terms.items() if unknown in m
        }
        return Polynomial(rest), Polynomial(slope)

    def modulo(self, bits: int) -> Polynomial:
        """The polynomial with each coefficient wrapped into a signed integer of so many bits."""
        wrapped = {monomial: _wrapped(c, bits) for monomial, c in self.terms.items()}
        return Polynomial({monomial: c for monomial, c in wrapped.items() if c})

    def expression(self) -> Expr:
        """The IR that computes it, in int64."""
        total: Expr = Const(Type.I64, _wrapped(self.terms.get((), 0)))
        for monomial, coefficient in self.terms.items():
            if monomial:
                product: Expr = Const(Type.I64, _wrapped(coefficient))
                total = op("add", total, reduce(lambda a, b: op("mul", a, b), monomial, product))
        return total


def _wrapped(value: int, bits: int = 64) -> int:
    half = 1 << (bits - 1)
    return (value + half) % (2 * half) - half
