"""The narrow formats that Knights Corner converts from as it loads, and to as it stores."""

from typing import NamedTuple

from simphi.intrinsics.conversions import clamped, from_float16, to_float16
from simphi.intrinsics.families import FamilyMember
from simphi.intrinsics.integers import saturated
from simphi.intrinsics.records import Lanes
from simphi.ir.types import Type

_NARROW = (Type.U8, Type.I8, Type.U16, Type.I16)
# What lies in memory, by `_MM_UPCONV_PS_NONE` and its kin.
_STORED = {Type.F32: (Type.F32, Type.U16, *_NARROW), Type.I32: (Type.I32, *_NARROW)}
_FLOAT16 = 1


def conversion_token(member: FamilyMember) -> str:
    """For the constant that names a format, in a signature."""
    return {"ps": "#six", "epi32": "#five"}.get(member.suffix, "#zero")


class Format(NamedTuple):
    element: Type  # in a register
    conversion: int = 0

    @property
    def stored(self) -> Type:
        return _STORED[self.element][self.conversion] if self.conversion else self.element

    @property
    def _is_float16(self) -> bool:
        return self.element.is_float and self.conversion == _FLOAT16

    def widened(self, loaded: Lanes) -> Lanes:
        narrow = loaded.view(self.stored)
        return from_float16(narrow) if self._is_float16 else narrow.to(self.element)

    def narrowed(self, a: Lanes) -> Lanes:
        """An integer format saturates. An unsigned one takes integer lanes as unsigned."""
        if not self.conversion:
            return a
        if self.element.is_float:
            return to_float16(a) if self._is_float16 else clamped(self.stored, a)
        return saturated(a if self.stored.is_signed else a.as_unsigned, self.stored)
