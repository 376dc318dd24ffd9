"""Short ways to lower a function in a test."""

import inspect
import re
import textwrap

from simphi.frontend.python import lower
from simphi.frontend.signature import ArrayType
from simphi.ir.printer import format_kernel
from simphi.ir.types import Type


def array_type(name, element=Type.F64, rank=1):
    return ArrayType(element, (*[None] * (rank - 1), element.size), name)


def lowered(function, **types):
    """Types follow the names: n and k are int64, x and y float64, m a matrix, others vectors."""
    usual = {"n": Type.I64, "k": Type.I64, "x": Type.F64, "y": Type.F64}
    usual["m"] = array_type("m", rank=2)
    names = inspect.signature(function).parameters
    return lower(function, {n: types.get(n) or usual.get(n) or array_type(n) for n in names})


def body_text(function, **types):
    """The printed body, without the numbers that only make names unique."""
    _, _, body = format_kernel(lowered(function, **types).kernel).partition("\n")
    return re.sub(
        r"(?<=#)\d+|(?<=\d\d)\.\d+|(?<=scope) \d+|(?<=exit) \d+", "", textwrap.dedent(body)
    )
