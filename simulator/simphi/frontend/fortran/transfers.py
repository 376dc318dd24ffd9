"""Translates input and output into calls of the library: a start, one for each item, and an end."""

from collections.abc import Sequence
from functools import partial, reduce

from simphi.frontend.fortran import arrays, assignments, jumps, scalars, storage, strings
from simphi.frontend.fortran.intrinsics.inquiries import byte_count, location
from simphi.frontend.fortran.intrinsics.table import single
from simphi.frontend.fortran.loops import counted_loop
from simphi.frontend.fortran.problems import invalid, unsupported
from simphi.frontend.fortran.syntax import STAR, ImpliedDo, Literal, Name, Node, Transfer
from simphi.frontend.fortran.unit import Unit
from simphi.frontend.fortran.values import (
    CHARACTER,
    INDEX,
    NULL,
    ONE,
    ZERO,
    Array,
    Operand,
    made,
    string,
)
from simphi.frontend.lowering.types import INT, LONG, VOID
from simphi.frontend.lowering.values import Value, integer
from simphi.ir.build import TRUE
from simphi.ir.nodes import Expr
from simphi.ir.types import Type

_RESULTS = {"iostat", "newunit", "size", "iomsg"}  # and in an `inquire`, all but the unit and file
_LETTERS = {
    "integer": "i",
    "boz": "i",
    "real": "r",
    "complex": "c",
    "logical": "l",
    "character": "a",
}
_END_OF_FILE, _END_OF_RECORD = -1, -2


def statement(cx: Unit, node: Transfer) -> None:
    if "iolength" in node.specifiers:
        total = reduce(
            partial(cx.op, "add"), [ZERO, *(byte_count(cx, cx.designated(x)) for x in node.items)]
        )
        assignments.assign(cx, cx.designated(node.specifiers["iolength"]), made(INDEX, total))
        return
    specifiers = dict(node.specifiers)
    group_name = str(specifiers.get("nml") or specifiers.get("fmt"))
    if group := cx.names.namelist(group_name):
        specifiers.pop("fmt", None)
        specifiers["nml"] = Literal("character", group_name)
    words, values = [node.word, *(f"{x}=label" for x in node.labels)], list[Expr]()
    for name, given in specifiers.items():
        word, own = _specifier(cx, node.word, name, given)
        words.append(word)
        values += map(cx.pinned, own)
    handle = cx.routine("__io_start", LONG, cx.string(" ".join(words).encode()), *values)
    items = _Items(cx, handle, node.word == "read", "fmt" in specifiers)
    if group:
        with cx.within(group[0]):
            items.members(group[1])
    items.each(node.items)
    _branch(cx, node, cx.cast(cx.routine("__io_end", INT, handle), Type.I64))


def _specifier(cx: Unit, word: str, name: str, node: Node) -> tuple[str, Sequence[Expr]]:
    """How the library is told of it, and its values."""
    if node == STAR:
        return f"{name}=*", []
    if name == "fmt" and isinstance(node, Literal) and node.category == "integer":
        if (text := cx.names.unit.formats.get(int(node.text))) is None:
            raise invalid(f"There is no `format` with the label {node.text}.")
        return "fmt=s", strings.passed(cx, string(text.encode(errors="surrogateescape")))
    value = cx.evaluated(node)
    is_result = name in _RESULTS or (word == "inquire" and name not in ("unit", "file"))
    if (
        is_result or (name == "unit" and value.type == CHARACTER and word == "write")
    ) and not value.is_variable:
        raise invalid(f"{node} must be a variable, since this statement sets it.")
    if value.type == CHARACTER:
        count = arrays.size(cx, value.extents) if isinstance(value, Array) else ONE
        if isinstance(value, Array) and arrays.is_packed(cx, value) != TRUE and name == "unit":
            raise unsupported("An internal file that is not contiguous")
        own = (
            assignments.packed(cx, value)
            if isinstance(value, Array)
            else assignments.in_memory(cx, value)
        )
        if name == "unit":
            return "internal=a", [location(cx, own), value.length, count]
        return f"{name}=s", [location(cx, own), cx.op("mul", value.length, count)]
    if is_result and value.type.category in ("integer", "logical") and not value.rank:
        return f"{name}={value.type.category[0]}{value.type.kind}", [location(cx, value)]
    if name == "fmt":
        raise invalid("A format is a string, a label or *.")
    return f"{name}=n", [scalars.index(cx, single(value, name))]


class _Items:
    def __init__(self, cx: Unit, handle: Expr, reads: bool, is_formatted: bool) -> None:
        self._cx, self._handle, self._reads, self._is_formatted = cx, handle, reads, is_formatted

    def each(self, items: Sequence[Node]) -> None:
        cx = self._cx
        for item in items:
            with cx.full_expression():
                if isinstance(item, ImpliedDo):
                    counted_loop(cx, item.range, partial(self.each, item.items))
                    continue
                value = cx.evaluated(item)
                if self._reads and not value.is_variable:
                    raise invalid(f"{item} must be a variable, since it is read.")
                self._transfer(value)

    def members(self, names: Sequence[str]) -> None:
        """Passes the members of a namelist to the library."""
        cx = self._cx
        for name in names:
            value = cx.evaluated(Name(name))
            if value.type.definition or (
                isinstance(value, Array) and arrays.is_packed(cx, value) != TRUE
            ):
                raise unsupported(f"A namelist with '{name}', which is no plain scalar or array,")
            lower = value.firsts[0] if isinstance(value, Array) else ONE
            cx.routine("__io_name", VOID, self._handle, cx.string(name.encode()), lower)
            self._in_memory(value)

    def _transfer(self, value: Operand) -> None:
        cx, is_by_value = self._cx, self._is_formatted and not self._reads and value.type.has_parts
        if isinstance(value, Array):
            if is_by_value or value.type.definition or arrays.is_packed(cx, value) != TRUE:
                arrays.for_elements(cx, value, self._transfer)
            else:
                arrays.check_ends(cx, value)
                self._in_memory(value)
        elif value.type.definition:
            for part in storage.parts_of(cx, assignments.in_memory(cx, value)):
                if part.storage and part.storage.entity.is_dynamic:
                    raise invalid(
                        f"{value.type} has a pointer or an allocatable. List its components."
                    )
                self._transfer(part)
        elif is_by_value:
            numbers = [
                Value(value.type.number, cx.cast(x, value.type.ir))
                for x in scalars.parts(cx, value)
            ]
            cx.library(
                "__io_number", [*(Value(LONG, x) for x in self._head(value)), *numbers], VOID
            )
        elif value.type == NULL:
            raise invalid("null() is no item of input or output.")
        else:
            self._in_memory(assignments.in_memory(cx, value))

    def _head(self, value: Operand) -> list[Expr]:
        kind = value.length if value.type == CHARACTER else integer(value.type.kind)
        return [self._handle, integer(ord(_LETTERS[value.type.category])), kind]

    def _in_memory(self, value: Operand) -> None:
        cx = self._cx
        count = arrays.size(cx, value.extents) if isinstance(value, Array) else ONE
        cx.routine("__io_items", VOID, *self._head(value), location(cx, value), count)


def _branch(cx: Unit, node: Transfer, status: Expr) -> None:
    is_end, is_short = (cx.op("eq", status, integer(x)) for x in (_END_OF_FILE, _END_OF_RECORD))
    is_error = cx.op("and", cx.op("ne", status, ZERO), cx.op("not", cx.op("or", is_end, is_short)))
    for word, label in node.labels.items():
        with cx.only_if({"end": is_end, "eor": is_short, "err": is_error}[word]):
            jumps.go_to(cx, label)
