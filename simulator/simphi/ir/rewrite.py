"""Copies a tree of the IR, so that a pass need override only the nodes that it changes."""

from dataclasses import replace

from simphi.ir import walk
from simphi.ir.nodes import (
    Address,
    Assign,
    Block,
    Call,
    Const,
    Expr,
    If,
    Load,
    Loop,
    Op,
    Statement,
    Store,
    Subscript,
    Var,
)


class Rewriter:
    """Copies a tree, operands first. A subclass overrides the methods for what it changes."""

    def variable(self, variable: Var) -> Expr:
        """What stands for a variable where it is read."""
        return variable

    def target(self, variable: Var) -> Var:
        """What stands for a variable where it is assigned."""
        return variable

    def operation(self, op: Op) -> Expr:
        """What stands for an operation, whose operands have already been rewritten."""
        return op

    def address(self, address: Address) -> Address:
        subscripts = tuple(
            Subscript(*map(self.expr, (s.index, s.stride, s.extent))) for s in address.subscripts
        )
        base, bounds = self.expr(address.base), address.bounds
        if bounds:
            bounds = tuple(
                x._replace(first=self.expr(x.first), extent=self.expr(x.extent)) for x in bounds
            )
        return Address(base, subscripts, address.allocations, address.text, address.vector, bounds)

    def load(self, load: Load) -> Expr:
        address = self.address(load.address)
        return Load(load.type, address, load.site, load.position, load.is_checked)

    def store(self, store: Store) -> Statement:
        value = self.expr(store.value)
        address, manner = self.address(store.address), (store.is_setting, store.is_delayed)
        return Store(address, value, store.site, store.position, *manner)

    def expr(self, expr: Expr) -> Expr:
        if isinstance(expr, Op):
            operands = tuple(map(self.expr, expr.operands))
            manner = expr.is_checked, expr.is_unrounded
            return self.operation(Op(expr.type, expr.operator, operands, expr.position, *manner))
        if isinstance(expr, Load):
            return self.load(expr)
        return self.variable(expr) if isinstance(expr, Var) else expr

    def block(self, block: Block) -> Block:
        return tuple(new for statement in block for new in self.statement(statement))

    def statement(self, statement: Statement) -> Block:
        """The statements that stand for one, which may be none or several."""
        return (walk.map_blocks(self.heading(statement), self.block),)

    def heading(self, statement: Statement) -> Statement:
        """The statement with its own expressions rewritten, but not its inner blocks."""
        match statement:
            case Assign(target, value, position):
                value = self.expr(value)
                return Assign(self.target(target), value, position)
            case Store():
                return self.store(statement)
            case If():
                return replace(statement, condition=self.expr(statement.condition))
            case Loop(index, start, step, trips):
                start, step, trips = map(self._simple, (start, step, trips))
                index = self.target(index)
                return replace(statement, index=index, start=start, step=step, trips=trips)
            case Call(callee, arguments, result, position):
                callee = self.target(callee) if isinstance(callee, Var) else callee
                arguments = tuple(map(self.expr, arguments))
                return Call(callee, arguments, result and self.target(result), position)
        return statement

    def _simple(self, operand: Const | Var) -> Const | Var:
        changed = self.expr(operand)
        assert isinstance(changed, Const | Var)
        return changed


class Renamed(Rewriter):
    """Puts one variable in place of another, wherever it is read or assigned."""

    def __init__(self, old: Var, new: Var) -> None:
        self._old, self._new = old, new

    def variable(self, variable: Var) -> Expr:
        return self.target(variable)

    def target(self, variable: Var) -> Var:
        return self._new if variable == self._old else variable
