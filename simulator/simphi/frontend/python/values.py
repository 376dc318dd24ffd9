"""What a Python expression stands for while it is being lowered.

Only scalars exist in the IR. Arrays, tuples and compile-time objects are structures of this front
end, which hold IR expressions for their parts.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from types import ModuleType

from simphi.ir.nodes import Const, Directives, Expr, Subscript
from simphi.ir.types import Element, Type


class Unsupported(Exception):
    """Refuses the code that is being lowered. The message gives the cause and the fix."""


class AlreadyRefused(Exception):
    """Gives up on code that depends on a refused line, with no message of its own."""


@dataclass(frozen=True)
class ArrayPart:
    """An array, or a part of one. None of its expressions holds a load."""

    element: Element
    base: Expr
    shape: tuple[Expr, ...]
    strides: tuple[Expr, ...]
    allocations: frozenset[str]
    fixed: tuple[Subscript, ...] = ()  # the dimensions already chosen, as in `a[i]` of `a[i][j]`
    text: str = field(default="an array", compare=False)


@dataclass(frozen=True, eq=False)
class Elementwise:
    """An expression of whole arrays. It has no memory: the statement that uses it computes it."""

    element: Type  # of the array that numba would make of it
    shape: tuple[Expr, ...]
    item: Callable[[Sequence[Expr]], Expr]  # at some indices; it may be of a wider type
    in_step: tuple[ArrayPart, ...]  # read at those indices
    gathered: tuple[ArrayPart, ...] = ()
    outer: Directives = field(default_factory=Directives)  # for the outermost loop that computes it


@dataclass(frozen=True, eq=False)
class Static:
    """An object that exists only while compiling: None, a string, a module or a function."""

    value: object


Value = Expr | ArrayPart | Elementwise | Static | tuple["Value", ...]

NONE = Static(None)
REFUSED = Static(AlreadyRefused)  # what a refused line assigns
TRUE, FALSE = Const(Type.BOOL, 1), Const(Type.BOOL, 0)


def integer(value: int) -> Const:
    return Const(Type.I64, value)


def map_scalars(value: Value, change: Callable[[Expr, str], Expr], path: str = "") -> Value:
    """The value with each scalar changed. `change` also gets a path, as in `t[0].shape[1]`."""
    if isinstance(value, Static):
        return value
    if isinstance(value, Elementwise):
        raise Unsupported(
            "This needs a temporary array, and a kernel cannot allocate. Pass one from inputs() "
            "and assign to its slice, as in `t[:] = a + b`."
        )
    if isinstance(value, tuple):
        return tuple(map_scalars(item, change, f"{path}[{n}]") for n, item in enumerate(value))
    if not isinstance(value, ArrayPart):
        return change(value, path)

    def each(name: str, *parts: Expr) -> tuple[Expr, ...]:
        return tuple(change(part, f"{path}.{name}[{n}]") for n, part in enumerate(parts))

    return replace(
        value,
        base=change(value.base, path),
        shape=each("shape", *value.shape),
        strides=each("strides", *value.strides),
        fixed=tuple(
            Subscript(*each(f"fixed[{n}]", s.index, s.stride, s.extent))
            for n, s in enumerate(value.fixed)
        ),
    )


def scalars(value: Value, path: str = "") -> dict[str, Expr]:
    """The scalars in a value, by path."""
    found: dict[str, Expr] = {}
    map_scalars(value, lambda part, where: found.setdefault(where, part), path)
    return found


def describe(value: Value) -> str:
    """A value's kind, for messages."""
    if isinstance(value, tuple):
        return f"a tuple of {len(value)}"
    if isinstance(value, ArrayPart) and not value.shape:
        return "a record"
    if isinstance(value, ArrayPart | Elementwise):
        return f"a {len(value.shape)}-D {value.element} array"
    if not isinstance(value, Static):
        return f"{'an' if value.type.is_signed else 'a'} {value.type}"
    if value.value is None:
        return "None"
    if isinstance(value.value, ModuleType):
        return "a module"
    return "a function" if callable(value.value) else f"a Python {type(value.value).__name__}"


def number(value: Value) -> Expr:
    """The value, which must be a scalar."""
    if not isinstance(value, Expr):
        fix = " Write a loop over the elements." * isinstance(value, ArrayPart | Elementwise)
        raise Unsupported(f"A number is needed here, not {describe(value)}.{fix}")
    return value


def whole_number(value: Value, role: str) -> Expr:
    """The value, which must be an integer; `role` starts the sentence that says so."""
    if isinstance(value, Expr) and value.type.is_integer:
        return value
    is_float = isinstance(value, Expr) and value.type.is_float
    fix = " Divide with // instead of /, or convert with int()." if is_float else ""
    raise Unsupported(f"{role} must be an integer, not {describe(value)}.{fix}")
