"""The state of one file's translation: the variables in scope, and the code that is emitted."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager

from simphi.diagnostics import Position
from simphi.frontend.lowering.image import ImageBuilder
from simphi.frontend.lowering.problems import SourceError, Unsupported
from simphi.frontend.lowering.types import DataType
from simphi.frontend.lowering.values import Cleanup, Frame, Jump, Symbol, Value
from simphi.ir.constructs import REFUSE
from simphi.ir.folding import simplified
from simphi.ir.nodes import Assign, Call, Const, Exit, Expr, Op, Scope, Statement, Var
from simphi.ir.operators import COMPARISONS
from simphi.ir.program import LIBRARY_FILE
from simphi.ir.types import Type


class Context(ABC):
    has_accessors = False  # whether the language reaches its data through small functions

    def __init__(self, image: ImageBuilder, file: str) -> None:
        self.image, self.problems, self.numbers = image, image.problems, image.numbers
        self.file, self.position = file, Position(file)
        self.scopes: list[dict[Hashable, Symbol]] = [{}]
        self.frame = Frame("", "", "scratch")

    @abstractmethod
    def library(self, name: str, values: Sequence[Value], result: DataType) -> Value:
        """Calls a function of the C library, such as memcpy."""

    @property
    def checks(self) -> bool:
        """Whether the run is to look for overflows and unset reads in the current code."""
        return self.position.file != LIBRARY_FILE and self.frame.kind != "scratch"

    # Names

    def lookup(self, key: Hashable) -> Symbol | None:
        return next((scope[key] for scope in reversed(self.scopes) if key in scope), None)

    def new_symbol(self, name: str, type: DataType, key: Hashable = None) -> Symbol:
        pointer = self.variable(Type.POINTER, f"&{name}")
        return Symbol(name, type, self.position, pointer, pointer if key is None else key)

    def declare(self, symbol: Symbol) -> Symbol:
        self.scopes[-1][symbol.key] = symbol
        return symbol

    @contextmanager
    def scope(self) -> Iterator[None]:
        """What is declared inside ends its life at the end."""
        cleanups = self.frame.cleanups
        kept = len(cleanups)
        self.scopes.append({})
        try:
            yield
            if not (self.frame.block and isinstance(self.frame.block[-1], Exit)):
                self.clean_up(cleanups[kept:])
        finally:
            self.scopes.pop()
            del cleanups[kept:]

    def clean_up(self, cleanups: Sequence[Cleanup]) -> None:
        for cleanup in reversed(cleanups):
            cleanup()

    @contextmanager
    def inside(self, frame: Frame) -> Iterator[Frame]:
        outer, self.frame = self.frame, frame
        try:
            yield frame
        finally:
            self.frame = outer

    def scratch(self) -> Frame:
        """A frame for trying an expression, whose code is thrown away."""
        return Frame(self.frame.symbol, self.frame.name, "scratch")

    # Errors

    @contextmanager
    def at(self, position: Position) -> Iterator[None]:
        """What is refused inside is reported, and the translation goes on behind it."""
        outer, self.position = self.position, position
        try:
            yield
        except Unsupported as error:
            self.refuse_here(error)
        except SourceError as error:
            self.problems.add(error, self.position)
        finally:
            self.position = outer

    def refuse_here(self, error: SourceError) -> None:
        """Emits the refusal of a run that gets this far."""
        text = f"{error.id_at(self.position)} {error.message}".encode(errors="replace")
        self.emit(Call(REFUSE, (self.string(text),), None, self.position))

    def warn(self, id: str, message: str) -> None:
        self.problems.say("warning", id, self.position, message)

    # Code

    def emit(self, *statements: Statement) -> None:
        self.frame.block += statements

    def service(self, name: str, *arguments: Expr) -> None:
        self.emit(Call(name, arguments, None, self.position))

    def flush(self) -> None:
        """Here another thread may have changed memory."""
        self.emit(Scope(next(self.numbers), (), self.position, "flush"))

    @contextmanager
    def nested(self) -> Iterator[list[Statement]]:
        """Gathers what is emitted inside."""
        frame = self.frame
        outer, frame.block = frame.block, []
        try:
            yield frame.block
        finally:
            frame.block = outer

    def string(self, data: bytes) -> Var:
        symbol = self.image.string(data, self.position)
        self.frame.addresses[symbol.pointer] = str(symbol.link)
        return symbol.pointer

    def variable(self, type: Type, name: str = "") -> Var:
        return Var(type, f"{name}#{next(self.numbers)}")

    def assign(self, variable: Var, value: Expr) -> Var:
        self.image.origins.flow(variable, value)
        self.emit(Assign(variable, value, self.position))
        return variable

    def pinned(self, value: Expr) -> Expr:
        """A form of the value that later statements do not change."""
        if isinstance(value, Const | Var) or self.frame.kind == "scratch":
            return value
        return self.assign(self.variable(value.type), value)

    def op(self, operator: str, *operands: Expr, is_checked: bool = False) -> Expr:
        type = Type.BOOL if operator in COMPARISONS else operands[operator == "select"].type
        return simplified(Op(type, operator, operands, self.position, is_checked))

    def cast(self, value: Expr, type: Type) -> Expr:
        return simplified(Op(type, "cast", (value,), self.position))

    # Jumps

    def new_jump(self) -> Jump:
        return Jump(next(self.numbers), len(self.frame.cleanups))

    def jump(self, name: str) -> None:
        if (jump := self.frame.jumps.get(name)) is None:
            word = name.partition(" ")[0]
            raise SourceError(f"This {word} would leave an OpenMP or offload block.")
        jump.is_used = True
        self.clean_up(self.frame.cleanups[jump.cleanups :])
        self.emit(Exit(jump.label, self.position))

    @contextmanager
    def leavable(self, name: str) -> Iterator[Jump]:
        """What is emitted inside is a scope that a jump of this name leaves."""
        jumps, jump = self.frame.jumps, self.new_jump()
        outer, jumps[name] = jumps.get(name), jump
        try:
            with self.nested() as body:
                yield jump
        finally:
            del jumps[name]
            jumps |= {name: outer} if outer else {}
        self.emit(*([Scope(jump.label, tuple(body), self.position)] if jump.is_used else body))

    @contextmanager
    def closed(self) -> Iterator[None]:
        """No jump may leave what is emitted inside."""
        frame = self.frame
        jumps, frame.jumps = frame.jumps, {}
        try:
            yield
        finally:
            frame.jumps = jumps
