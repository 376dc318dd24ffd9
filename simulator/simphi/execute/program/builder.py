"""The builder of a program's generated code, with the idioms that all its routines share."""

from typing import Any

from llvmlite import ir

from simphi.execute.codegen.builder import Builder
from simphi.execute.codegen.instructions import I64, i64
from simphi.execute.memory.allocation import OFFSET_BITS
from simphi.execute.program.protocol import ROWS, Event, TableColumn, Word


def function_type(parameters: int) -> Any:
    return ir.FunctionType(I64, [I64] * parameters)


class Code(Builder):
    """A builder with the idioms of a function whose first parameter is a thread's state."""

    def __init__(self, function: Any) -> None:
        super().__init__(function)
        self.state = function.args[0]

    def get(self, word: int, type: Any = I64) -> Any:
        return self.read(self.state, word, type)

    def put(self, word: int, value: Any) -> None:
        self.write(self.state, word, value)

    def bump(self, array: Any, index: Any, amount: Any) -> Any:
        """Adds to an element of an array, and returns the element's old value."""
        old = self.load(place := self.element(array, index), typ=I64)
        self.store(self.add(old, _word(amount)), place)
        return old

    def test(self, a: Any, relation: str, b: Any) -> Any:
        return self.icmp_signed(relation, a, _word(b))

    def is_set(self, value: Any, bits: int = -1) -> Any:
        return self.test(self.and_(value, i64(bits)), "!=", 0)

    def size_of(self, use: Any) -> Any:
        """Emits what `protocol.size_of` computes: the bytes that an access uses."""
        return self.lshr(self.shl(i64(1), self.and_(self.lshr(use, i64(4)), i64(15))), i64(1))

    def invoke(self, address: Any, *arguments: Any) -> Any:
        """Calls machine code, with the state before the arguments."""
        return self.call_address(_word(address), [self.state, *map(_word, arguments)])

    def hook(self, event: Event, subject: Any = 0, value: Any = 0) -> Any:
        return self.invoke(self.get(Word.HOOK), event, subject, value)

    def row(self, number: Any) -> Any:
        return self.add(self.get(Word.TABLE), self.mul(number, i64(8 * len(TableColumn))))

    def row_of(self, pointer: Any) -> Any:
        """The address of the table's row for the allocation that a pointer belongs to."""
        return self.row(self.and_(self.lshr(pointer, i64(OFFSET_BITS)), i64(ROWS - 1)))

    def routine(self, name: str, *arguments: Any) -> Any:
        """Calls a routine that has been built earlier in the same module."""
        return self.call(self.module.get_global(name), [self.state, *map(_word, arguments)])

    def give_up_if(self, condition: Any) -> None:
        with self.if_then(condition, likely=False):
            self.ret(i64(0))


def _word(value: Any) -> Any:
    return i64(value) if isinstance(value, int) else value
