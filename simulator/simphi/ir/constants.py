"""Makes the IR's constants from Python's and NumPy's numbers."""

from ctypes import c_float
from typing import Any

from simphi.ir.nodes import Const
from simphi.ir.types import Type


def constant(type: Type, value: Any) -> Const:
    """An integer wraps around to fit, and a float is rounded."""
    if type is Type.BOOL:
        return Const(type, int(bool(value)))
    if type is Type.F32 and not isinstance(value, float):  # which would be rounded twice
        value = type.dtype.type(value)
    if type.is_float:
        return Const(type, c_float(value).value if type is Type.F32 else float(value))
    span = 1 << (8 * type.size)
    lowest = -span // 2 if type.is_signed else 0
    return Const(type, (int(value) - lowest) % span + lowest)
