"""An edit that keeps float32 arithmetic from being widened by a literal or a scalar.

A float64 value is wide if float64 data from memory flows into it. Every other float64 literal,
operation and variable is rewritten as float32.
"""

from dataclasses import dataclass, replace

from simphi.ir import walk
from simphi.ir.build import DERIVED
from simphi.ir.nodes import Assign, Const, Expr, Kernel, Load, Op, Statement, Var
from simphi.ir.rewrite import Rewriter
from simphi.ir.types import Type
from simphi.runs.edit import Edit


def widens(expr: Expr) -> bool:
    """Whether the expression is a conversion of float32 to float64."""
    is_cast = isinstance(expr, Op) and expr.operator == "cast" and expr.type is Type.F64
    return is_cast and walk.operands(expr)[0].type is Type.F32


@dataclass(frozen=True)
class Narrowed(Edit):
    """Does one function's arithmetic in float32 wherever no float64 data goes into it.

    `retypes` is for Python, where a variable takes the type of its values. In C it keeps the type
    that was declared.
    """

    function: str
    retypes: bool

    def kernel(self, kernel: Kernel) -> Kernel:
        if kernel.name != self.function:
            return kernel
        statements = list(walk.statements(kernel.body))
        used = {
            v
            for s in statements
            for v in walk.reads(s) | {walk.target(s)}
            if v and v.type is Type.F64
        }
        wide = set() if self.retypes else used
        for _ in statements:
            holding = {
                s.target for s in statements if isinstance(s, Assign) and _is_wide(s.value, wide)
            }
            if holding <= wide:
                break
            wide |= holding
        narrowing = _Narrowing(wide, used - wide)
        given = [v for v in walk.variables(tuple(kernel.parameters.values())) if v in used - wide]
        returned = [v for v in walk.variables(kernel.result) if v in used - wide]
        first = (Assign(narrowing.target(v), _cast(v, Type.F32), kernel.position) for v in given)
        last = (Assign(v, _cast(narrowing.target(v), Type.F64), kernel.position) for v in returned)
        return replace(kernel, body=(*first, *narrowing.block(kernel.body), *last))


def _is_wide(expr: Expr, variables: set[Var]) -> bool:
    """Whether float64 data go into it."""
    if expr.type is not Type.F64 or isinstance(expr, Const):
        return False
    if isinstance(expr, Op):
        return any(_is_wide(part, variables) for part in expr.operands)
    return isinstance(expr, Load) or expr in variables


def _cast(expr: Expr, type: Type) -> Expr:
    return expr if expr.type is type else Op(type, "cast", (expr,), DERIVED)


class _Narrowing(Rewriter):
    def __init__(self, wide: set[Var], narrow: set[Var]) -> None:
        self._wide, self._narrow = wide, narrow

    def target(self, variable: Var) -> Var:
        return Var(Type.F32, f"{variable.name}#narrow") if variable in self._narrow else variable

    def expr(self, expr: Expr) -> Expr:
        """The expression, computed as narrowly as it can be and converted to its old type."""
        return _cast(self._narrowest(expr), expr.type)

    def _narrowest(self, expr: Expr) -> Expr:
        if not isinstance(expr, Op):
            if isinstance(expr, Const) and expr.type is Type.F64:
                return Const(Type.F32, float(Type.F32.dtype.type(expr.value)))
            return self.target(expr) if isinstance(expr, Var) else super().expr(expr)
        if any(_is_wide(part, self._wide) for part in expr.operands):
            return replace(
                expr,
                operands=tuple(p if isinstance(p, Const) else self.expr(p) for p in expr.operands),
            )
        type, parts = (
            Type.F32 if expr.type is Type.F64 else expr.type,
            tuple(map(self._narrowest, expr.operands)),
        )
        return (
            _cast(parts[0], type)
            if expr.operator == "cast"
            else replace(expr, type=type, operands=parts)
        )

    def heading(self, statement: Statement) -> Statement:
        if isinstance(statement, Assign) and statement.target in self._narrow:
            value = _cast(self._narrowest(statement.value), Type.F32)
            return Assign(self.target(statement.target), value, statement.position)
        return super().heading(statement)
