"""llvmlite's builder, extended with the loops, masks and masked accesses that the code needs.

Most methods take scalars and vectors alike, so one emitter serves scalar and vector code. A mask is
a vector of bits, or None in scalar code.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from llvmlite import ir

from simphi.execute.codegen.arithmetic import constant
from simphi.execute.codegen.instructions import BIT, I8, I32, I64, POINTER, TextBuilder, i64


def lanes_of(value: Any) -> int:
    """The number of lanes of a vector, or 0 for a scalar."""
    return value.type.count if isinstance(value.type, ir.VectorType) else 0


def _suffix(type: Any) -> str:
    if isinstance(type, ir.VectorType):
        return f"v{type.count}{_suffix(type.element)}"
    return "p0" if isinstance(type, ir.PointerType) else str(type.intrinsic_name)


class Builder(TextBuilder):
    """Builds one function."""

    def holding(self, value: Any) -> Any:
        """A new variable that is set to `value` here. No path may read it without passing here."""
        variable = self.variable(value.type)
        self.store(value, variable)
        return variable

    def read(self, array: Any, index: Any, type: Any = I64) -> Any:
        """Element `index` of an int64 array, given as a pointer or an address."""
        return self.load(self.element(array, index), type, 8 * isinstance(type, ir.VectorType))

    def write(self, array: Any, index: Any, value: Any) -> None:
        """Sets element `index` of an int64 array, given as a pointer or an address."""
        value = i64(value) if isinstance(value, int) else value
        self.store(value, self.element(array, index), align=8 * bool(lanes_of(value)))

    def splat(self, value: Any, lanes: int) -> Any:
        """A scalar repeated in every lane. A vector, or any value if `lanes` is 0, is kept."""
        if not lanes or lanes_of(value):
            return value
        if isinstance(value, ir.Constant):
            return ir.Constant(ir.VectorType(value.type, lanes), [value] * lanes)
        empty = ir.Constant(ir.VectorType(value.type, lanes), ir.Undefined)
        first = self.insert_element(empty, value, I32(0))
        return self.shuffle_vector(first, empty, ir.Constant(ir.VectorType(I32, lanes), None))

    def alike(self, *values: Any) -> list[Any]:
        """The values, all as vectors if one of them is."""
        lanes = max(map(lanes_of, values))
        return [self.splat(value, lanes) for value in values] if lanes else [*values]

    def lane(self, value: Any, index: Any) -> Any:
        """One lane of a vector. A scalar stands for every lane."""
        return self.extract_element(value, index) if lanes_of(value) else value

    def lane_numbers(self, lanes: int) -> Any:
        return ir.Constant(ir.VectorType(I64, lanes), list(range(lanes)))

    def first_lanes(self, active: Any, lanes: int) -> Any:
        """The mask of lanes 0 up to `active`, which is at least 1."""
        bits = self.lshr(i64(-1), self.sub(i64(64), active))
        return self.bitcast(self.trunc(bits, ir.IntType(lanes)), ir.VectorType(BIT, lanes))

    def _bits(self, mask: Any) -> Any:
        return self.zext(self.bitcast(mask, ir.IntType(lanes_of(mask))), I64)

    def any(self, mask: Any) -> Any:
        return self.icmp_unsigned("!=", self._bits(mask), i64(0)) if lanes_of(mask) else mask

    def population(self, mask: Any) -> Any:
        """The number of active lanes."""
        return self.ctpop(self._bits(mask))

    def first_lane(self, mask: Any) -> Any:
        """The number of the lowest active lane, or 64 if there is none. For a scalar, 0."""
        return self.cttz(self._bits(mask), BIT(0)) if lanes_of(mask) else i64(0)

    def minimum(self, a: Any, b: Any) -> Any:
        return self.select(self.icmp_signed("<", a, b), a, b)

    def maximum(self, a: Any, b: Any) -> Any:
        return self.select(self.icmp_signed(">", a, b), a, b)

    @contextmanager
    def repeat(self) -> Iterator[Any]:
        """An endless loop. It yields the block that follows it, for `leave_unless`."""
        head, end = self.append_basic_block("head"), self.append_basic_block("end")
        self.branch(head)
        self.position_at_end(head)
        yield end
        self.branch(head)
        self.position_at_end(end)

    def leave_unless(self, condition: Any, end: Any) -> None:
        rest = self.append_basic_block("body")
        self.cbranch(condition, rest, end)
        self.position_at_end(rest)

    @contextmanager
    def count(self, first: Any, stop: Any) -> Iterator[Any]:
        """A loop that yields `first`, `first + 1`, ... below `stop`."""
        counter = self.holding(first)
        with self.repeat() as end:
            current = self.load(counter)
            self.leave_unless(self.icmp_signed("<", current, stop), end)
            yield current
            self.store(self.add(current, i64(1)), counter)

    @contextmanager
    def each_lane(self, mask: Any | None) -> Iterator[Any]:
        """A loop over the numbers of the active lanes; outside vector code, one run."""
        if mask is None:
            yield i64(0)
            return
        with self.count(i64(0), i64(lanes_of(mask))) as lane, self.if_then(self.lane(mask, lane)):
            yield lane

    def _masked(self, name: str, vector: Any, pointers: Any, result: Any, *arguments: Any) -> Any:
        symbol = f"llvm.masked.{name}.{_suffix(vector)}.{_suffix(pointers.type)}"
        signature = ir.FunctionType(result, [argument.type for argument in arguments])
        function = self.module.globals.get(symbol) or ir.Function(self.module, signature, symbol)
        return self.call(function, arguments)

    def _pointers(self, addresses: Any) -> Any:
        lanes = lanes_of(addresses)
        return self.inttoptr(addresses, ir.VectorType(POINTER, lanes) if lanes else POINTER)

    def load_from(self, addresses: Any, element: Any, mask: Any | None) -> Any:
        """Loads a scalar or, with a mask, consecutive elements or a gather. Other lanes are 0."""
        pointers = self._pointers(addresses)
        stored = I8 if element == BIT else element
        if mask is None:
            value = self.load(pointers, typ=stored, align=1)
        else:
            vector = ir.VectorType(stored, lanes_of(mask))
            name = "gather" if lanes_of(addresses) else "load"
            zeros = ir.Constant(vector, None)
            value = self._masked(name, vector, pointers, vector, pointers, I32(1), mask, zeros)
        return self.icmp_unsigned("!=", value, constant(value.type, 0)) if element == BIT else value

    def store_to(self, addresses: Any, value: Any, mask: Any | None) -> None:
        """Stores a scalar or, with a mask, consecutive elements or a scatter."""
        pointers, lanes = self._pointers(addresses), 0 if mask is None else lanes_of(mask)
        value = self.splat(value, lanes)
        if BIT in (value.type, getattr(value.type, "element", None)):
            value = self.zext(value, ir.VectorType(I8, lanes) if lanes else I8)
        if mask is None:
            self.store(value, pointers, align=1)
        else:
            name = "scatter" if lanes_of(addresses) else "store"
            self._masked(name, value.type, pointers, ir.VoidType(), value, pointers, I32(1), mask)
