"""Finds the value in the text of one field or list item. Text that holds none gives None."""

import math
import re
from decimal import Decimal

from simphi.libc.fortran.items import rounded

_DIGITS = {2: "01", 8: "01234567", 10: "0123456789", 16: "0123456789abcdefABCDEF"}
_LONGEST_INTEGER = 70  # any more digits overflow in every base
_REAL = re.compile(r"([-+]?)([0-9]*)(\.[0-9]*)?(?:[edq]([-+]?[0-9]+)|([-+][0-9]+))?", re.I)
_SPECIAL = re.compile(r"([-+]?(?:inf(?:inity)?|nan))(?:(?<=nan)\(\w*\))?", re.I)
_LOGICAL = re.compile(r"\.?([tf])", re.I)


def without_blanks(field: str, are_zeros: bool) -> str:
    return field.replace("\t", " ").lstrip(" ").replace(" ", "0" * are_zeros)


def integer_of(text: str, base: int = 10) -> int | None:
    digits = text[text.startswith(("+", "-")) :]
    if not digits or digits.strip(_DIGITS[base]):
        return None
    size = int(digits.lstrip("0")[:_LONGEST_INTEGER] or "0", base)
    return -size if text[0] == "-" else size


def fits(value: int, kind: int) -> bool:
    return -(1 << 8 * kind - 1) <= value < 1 << 8 * kind - 1


def real_of(text: str, kind: int, decimals: int = 0, scale: int = 0) -> float | None:
    """`decimals` count if the text has no point, and `scale` if it has no exponent."""
    if not (match := _REAL.fullmatch(text)):
        return float(special[1]) if (special := _SPECIAL.fullmatch(text)) else None
    sign, whole, fraction, exponent = match[1], match[2], match[3], match[4] or match[5]
    power = ((integer_of(exponent) or 0) if exponent else -scale) - (0 if fraction else decimals)
    exact = f"{sign}0{whole}{fraction or ''}e{power}"
    return _single(exact) if kind == 4 else float(exact)


def _single(exact: str) -> float:
    """Rounds once: a double that is halfway between two singles is first moved off that point."""
    value = float(exact)
    below, above = math.nextafter(value, -math.inf), math.nextafter(value, math.inf)
    if rounded(below, 4) != rounded(above, 4) and Decimal(exact) != Decimal(value):
        halfway = (rounded(below, 4) + rounded(above, 4)) / 2
        value = below if Decimal(exact) < Decimal(halfway) else above
    return rounded(value, 4)


def logical_of(text: str) -> int | None:
    return int(match[1] in "tT") if (match := _LOGICAL.match(text)) else None
