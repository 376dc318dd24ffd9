"""Puts callees into their callers' loops, so that a loop nest can be seen whole.

A loop's calls are inlined only if all of them can be. Outside loops only small callees are. One
that a real compiler could not have inlined stays inside a `Scope` that is priced as a call.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import count

from simphi.diagnostics import Position
from simphi.ir import walk
from simphi.ir.nodes import (
    Address,
    Assign,
    Block,
    Call,
    Const,
    Exit,
    Expr,
    Load,
    Loop,
    Op,
    Scope,
    Statement,
    Store,
    Var,
    While,
)
from simphi.ir.outline import is_parallel
from simphi.ir.program import GIVEN, LIBRARY_FILE, Function, Image, InlinedCall
from simphi.ir.registers import InRegisters, plain_accesses
from simphi.ir.rewrite import Rewriter
from simphi.machine.schema import ModelledCompiler
from simphi.optimize.forwarding import forwarded

INSTANCE = "|"  # in an allocation's name, before the number of each inlined call around the access

_LARGEST_CALLEE = 400  # statements
_SMALL_CALLEE = 12  # is inlined outside loops too
_SMALL_TEMPLATE = 40  # likewise, with its loops
_MOST_GROWTH = 4000  # statements, of one function
_FIRST_NUMBER = 10**12  # above the front end's


def _size(block: Block) -> int:
    return sum(1 for _ in walk.statements(block))


class Inliner:
    def __init__(self, image: Image, compiler: ModelledCompiler) -> None:
        self.image, self.compiler = image, compiler
        self.numbers = count(_FIRST_NUMBER)
        self._flat: dict[str, Function | None] = {}

    def expanded(self, symbol: str, in_loop: bool = False) -> Function:
        expansion = _Expansion(self, self.image.functions[symbol], in_loop)
        body = expansion.block(expansion.function.body)
        function = _tidied(replace(expansion.function, body=body))
        return forwarded(function) if function.has_accessors else function

    def flat(self, callee: object) -> Function | None:
        """The function with no call left in it, if that can be had and is not too large."""
        if not (isinstance(callee, str) and callee in self.image.functions):
            return None
        if callee not in self._flat:
            self._flat[callee] = None  # which is what a recursive call finds
            calls = walk.calls(self.image.functions[callee].body)
            if self._may_open(self.image.functions[callee]) and all(
                self.flat(call.callee) for call in calls
            ):
                function = self.expanded(callee, in_loop=True)
                is_plain = not (
                    walk.calls(function.body) or any(map(is_parallel, walk.loops(function.body)))
                )
                self._flat[callee] = (
                    function if is_plain and _size(function.body) <= _LARGEST_CALLEE else None
                )
        return self._flat[callee]

    def _may_open(self, callee: Function) -> bool:
        """The library's loops were built for the machine, whatever the program's options are."""
        compiler = self.compiler
        is_as_good = compiler.vectorizes == "all" and compiler.masks and compiler.searches
        return callee.unit != LIBRARY_FILE or is_as_good or not walk.loops(callee.body)


class _Expansion(Rewriter):
    def __init__(self, inliner: Inliner, function: Function, in_loop: bool) -> None:
        self._inliner, self.function, self._in_loop = inliner, function, in_loop
        self._room, self._depth = _MOST_GROWTH, 0

    def heading(self, statement: Statement) -> Statement:
        return statement

    def statement(self, statement: Statement) -> Block:
        if isinstance(statement, Loop | While):
            outer = self._in_loop
            self._in_loop = all(self._inliner.flat(c.callee) for c in walk.calls(statement.body))
            self._depth += 1
            inner = super().statement(statement)
            self._in_loop, self._depth = outer, self._depth - 1
            return inner
        if isinstance(statement, Call) and (callee := self._inliner.flat(statement.callee)):
            size = _size(callee.body)
            is_small = size <= _SMALL_CALLEE and not (
                walk.loops(callee.body) or callee.locals or self._is_closed(callee)
            )
            # A template of the library, such as std::accumulate, shows its loop at its call.
            is_template = (
                callee.position.file == LIBRARY_FILE != callee.unit and size <= _SMALL_TEMPLATE
            )
            if (self._in_loop or is_small or is_template) and size <= self._room:
                self._room -= size
                return self._inlined(statement, callee)
        return super().statement(statement)

    def _is_closed(self, callee: Function) -> bool:
        """Whether the real compiler would have had to call it."""
        if callee.unit == LIBRARY_FILE:
            return bool(callee.addresses and walk.written(callee.body))  # it has a state
        reach = self._inliner.compiler.inlines
        is_elsewhere = callee.unit != self.function.unit and reach != "program"
        return callee.never_inlined or is_elsewhere or reach == "nothing"

    def _inlined(self, call: Call, callee: Function) -> Block:
        copy, at = _Copy(callee, call, self._depth, self._inliner.numbers), call.position
        locals = (replace(local, pointer=copy.target(local.pointer)) for local in callee.locals)
        self.function = replace(
            self.function,
            locals=(*self.function.locals, *locals),
            addresses=self.function.addresses | callee.addresses,
        )
        block: Block = tuple(
            Assign(copy.target(parameter), argument, at)
            for parameter, argument in zip(callee.parameters, call.arguments, strict=False)
        )
        if callee.result:
            block += (Assign(copy.target(callee.result), Const(callee.result.type, 0), at),)
        block += copy.block(callee.body)
        if call.result and callee.result:
            block += (Assign(call.result, copy.target(callee.result), at),)
        if not self._is_closed(callee):
            return block
        label = next(self._inliner.numbers)
        steps = tuple((str(p), callee.simd_steps.get(str(p))) for p in callee.parameters)
        return (Scope(label, block, at, "simd" if callee.simd_enabled else "call", steps),)


class _Copy(Rewriter):
    """A callee's body, with variables, sites and labels of its own."""

    def __init__(self, callee: Function, call: Call, depth: int, numbers: Iterator[int]) -> None:
        self._kept, self._numbers = {*GIVEN, *callee.addresses}, numbers
        self._instance, self._labels = next(numbers), dict[int, int]()
        self._position = call.position
        self._call = InlinedCall(callee.symbol, depth, None)
        self._calls: dict[object, InlinedCall] = {None: self._call}

    def _moved(self, position: Position) -> Position:
        """It says which call the code came with. The library's code is at the line of that call."""
        own = self._position if position.file == LIBRARY_FILE else position
        return replace(own, inlined=self._inside(position.inlined))

    def _inside(self, call: object) -> InlinedCall:
        if call not in self._calls:
            assert isinstance(call, InlinedCall)
            depth = self._call.depth + call.depth
            self._calls[call] = InlinedCall(call.symbol, depth, self._inside(call.within))
        return self._calls[call]

    def operation(self, op: Op) -> Expr:
        return replace(op, position=self._moved(op.position))

    def variable(self, variable: Var) -> Var:
        return (
            variable
            if variable in self._kept
            else Var(variable.type, f"{variable.name}#{self._instance}")
        )

    target = variable

    def address(self, address: Address) -> Address:
        names = (f"{name}{INSTANCE}{self._instance}" for name in address.allocations)
        return replace(super().address(address), allocations=frozenset(names))

    def load(self, load: Load) -> Expr:
        position = self._moved(load.position)
        address = self.address(load.address)
        return Load(load.type, address, next(self._numbers), position, load.is_checked)

    def heading(self, statement: Statement) -> Statement:
        copy = super().heading(statement)
        if isinstance(copy, Scope):
            self._labels[copy.label] = next(self._numbers)
        if isinstance(copy, Scope | Exit):
            copy = replace(copy, label=self._labels[copy.label])
        elif isinstance(copy, Store):
            copy = replace(copy, site=next(self._numbers))
        return replace(copy, position=self._moved(copy.position))


def _tidied(function: Function) -> Function:
    """A local whose address only went to inlined callees can now be a variable."""
    objects = {local.pointer for local in function.locals}
    statements = list(walk.statements(function.body))
    assignments = Counter(walk.target(statement) for statement in statements)
    copies: dict[Var, Var] = {}
    for s in statements:
        if isinstance(s, Assign) and isinstance(s.value, Var) and assignments[s.target] == 1:
            original = copies.get(s.value, s.value)
            if original in objects and s.target not in (function.result, *function.parameters):
                copies[s.target] = original
    if not copies:
        return function
    body = _WithoutCopies(copies).block(function.body)
    plain = plain_accesses(body, {local.pointer: local.size for local in function.locals})
    locals = tuple(local for local in function.locals if local.pointer not in plain)
    return replace(function, body=InRegisters(plain).block(body), locals=locals)


class _WithoutCopies(Rewriter):
    def __init__(self, copies: dict[Var, Var]) -> None:
        self._copies = copies

    def variable(self, variable: Var) -> Var:
        return self._copies.get(variable, variable)

    def statement(self, statement: Statement) -> Block:
        is_copy = isinstance(statement, Assign) and statement.target in self._copies
        return () if is_copy else super().statement(statement)
