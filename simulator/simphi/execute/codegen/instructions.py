"""Emits the commonest LLVM instructions, and none whose result is known already.

Compiling is most of a short run. llvmlite takes ten times as long to build and print an instruction
as it takes to write its line, and LLVM's own time grows with each one.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import count
from operator import eq, ge, gt, le, lt, ne
from typing import Any

from llvmlite import ir

BIT, I8, I32, I64 = (ir.IntType(bits) for bits in (1, 8, 32, 64))
POINTER = ir.PointerType()

_RELATIONS = {"<": lt, "<=": le, ">": gt, ">=": ge, "==": eq, "!=": ne}


@lru_cache(4096)
def i64(value: int) -> Any:
    return ir.Constant(I64, int(value))


def known(value: Any) -> int | None:
    """The number, if a value is a constant integer that is not written without its sign."""
    number = value.constant if type(value) is ir.Constant else None
    return number if isinstance(number, int) and number < 2**63 else None


class InstructionText(ir.Value):
    """An instruction as its text."""

    def __init__(self, type: Any, name: str, text: str, holds: Any = None) -> None:
        """A variable `holds` a type."""
        self.type, self.text, self.holds, self._name = type, text, holds, name

    def get_reference(self) -> str:
        return self._name

    def set_weights(self, weights: Sequence[int]) -> None:
        """Tells LLVM how likely each of a branch's two ways is."""
        self.text += f', !prof !{{!"branch_weights", i32 {weights[0]}, i32 {weights[1]}}}'

    def __str__(self) -> str:
        return self.text


def _typed(value: Any) -> str:
    return f"{value.type} {value.get_reference()}"


class TextBuilder(ir.IRBuilder):
    """An LLVM builder that writes common instructions as text. It only appends to a block."""

    def __init__(self, function: Any) -> None:
        self._entry, start = (function.append_basic_block(x) for x in ("locals", "start"))
        ir.IRBuilder(self._entry).branch(start)
        super().__init__(start)
        self._numbers = count()
        self._elements: dict[
            tuple[int, int], InstructionText
        ] = {}  # of the arrays that are arguments

    def _line(self, type: Any, text: str, at_entry: bool = False) -> InstructionText:
        name = f"%v{next(self._numbers)}" if type else ""
        line = InstructionText(type, name, f"{name} = {text}" if type else text)
        if at_entry:
            self._entry.instructions.insert(-1, line)
        else:
            self.block.instructions.append(line)
            self.position_at_end(self.block)
        return line

    def _binary(self, name: str, a: Any, b: Any, type: Any = None) -> InstructionText:
        return self._line(type or a.type, f"{name} {_typed(a)}, {b.get_reference()}")

    def variable(self, type: Any) -> InstructionText:
        """LLVM keeps it in a register."""
        variable = self._line(POINTER, f"alloca {type}", at_entry=True)
        variable.holds = type
        return variable

    def local(self, type: Any) -> InstructionText:
        """A variable that is zero when the function starts."""
        variable = self.variable(type)
        self._line(None, f"store {type} zeroinitializer, {_typed(variable)}", at_entry=True)
        return variable

    def element(self, array: Any, index: Any, at_entry: bool = False) -> Any:
        """The pointer to an element of an int64 array, given as a pointer or an address."""
        if isinstance(index, int) and (address := known(array)) is not None:
            return InstructionText(POINTER, f"inttoptr (i64 {address + 8 * index} to ptr)", "")
        is_fixed = isinstance(index, int) and isinstance(array, ir.Argument)
        if is_fixed and (key := (id(array), index)) in self._elements:
            return self._elements[key]
        if array.type == I64:
            array = self._line(POINTER, f"inttoptr {_typed(array)} to ptr", is_fixed)
        place = _typed(i64(index) if isinstance(index, int) else index)
        found = self._line(
            POINTER, f"getelementptr i64, {_typed(array)}, {place}", is_fixed or at_entry
        )
        if is_fixed:
            self._elements[key] = found
        return found

    def load(self, pointer: Any, typ: Any = None, align: int | None = None) -> InstructionText:
        type = typ or pointer.holds
        return self._line(
            type, f"load {type}, {_typed(pointer)}" + f", align {align}" * bool(align)
        )

    def store(self, value: Any, pointer: Any, align: int | None = None) -> None:
        assert getattr(pointer, "holds", None) in (None, value.type)
        self._line(
            None, f"store {_typed(value)}, {_typed(pointer)}" + f", align {align}" * bool(align)
        )

    def branch(self, target: Any) -> None:
        self.block.terminator = self._line(None, f"br {_typed(target)}")

    def cbranch(self, test: Any, yes: Any, no: Any) -> InstructionText:
        line = self._line(None, f"br {_typed(test)}, {_typed(yes)}, {_typed(no)}")
        self.block.terminator = line
        return line

    def call_address(self, address: Any, arguments: Sequence[Any]) -> InstructionText:
        """Calls machine code that returns an int64."""
        code = self._line(POINTER, f"inttoptr {_typed(address)} to ptr").get_reference()
        return self._line(I64, f"call i64 {code}({', '.join(map(_typed, arguments))})")

    def add(self, a: Any, b: Any) -> Any:
        return b if known(a) == 0 else a if known(b) == 0 else self._binary("add", a, b)

    def sub(self, a: Any, b: Any, name: str = "") -> Any:
        return a if known(b) == 0 else self._binary("sub", a, b)

    def mul(self, a: Any, b: Any) -> Any:
        return b if known(a) == 1 else a if known(b) == 1 else self._binary("mul", a, b)

    def or_(self, a: Any, b: Any) -> Any:
        return b if known(a) == 0 else a if known(b) == 0 else self._binary("or", a, b)

    def and_(self, a: Any, b: Any) -> Any:
        ones = 1 if a.type is BIT else -1
        if known(a) == ones or known(b) == 0:
            return b
        return a if known(b) == ones or known(a) == 0 else self._binary("and", a, b)

    def not_(self, a: Any) -> Any:
        return BIT(1 - bit) if (bit := known(a)) is not None and a.type is BIT else super().not_(a)

    def select(self, test: Any, a: Any, b: Any) -> Any:
        if (bit := known(test)) is not None:
            return a if bit else b
        return self._line(a.type, f"select {_typed(test)}, {_typed(a)}, {_typed(b)}")

    def icmp_signed(self, relation: str, a: Any, b: Any) -> Any:
        if a.type is not I64:
            return super().icmp_signed(relation, a, b)
        test, x, y = _RELATIONS[relation], known(a), known(b)
        if x is not None and y is not None:
            return BIT(int(test(x, y)))
        return self._binary(f"icmp {'s' * (test not in (eq, ne))}{test.__name__}", a, b, BIT)
