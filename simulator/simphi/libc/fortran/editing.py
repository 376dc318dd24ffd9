"""Makes the text of one number under an edit descriptor.

Digits come from Python's own formatting, which rounds the exact binary value as gfortran does. A
width of 0 means as few characters as will do, and a number that does not fit becomes stars.
"""

import math
from bisect import bisect_right
from decimal import Decimal
from functools import lru_cache

from simphi.libc.fortran.failures import BAD_FORMAT, IoFailure
from simphi.libc.fortran.formats import EditDescriptor
from simphi.libc.fortran.items import rounded

# By kind: the digits that tell all reals apart, and those of the largest exponent.
DIGITS = {4: 9, 8: 17}
EXPONENT_DIGITS = {4: 2, 8: 3}

_BASES = {"B": "b", "O": "o", "Z": "X"}


def fitted(text: str, width: int) -> str:
    return "*" * width if 0 < width < len(text) else text.rjust(width)


def integer_text(value: int, edit: EditDescriptor, plus: bool = False) -> str:
    """Under B, O and Z the value is the item's bits, and so not negative."""
    if not value and edit.digits == 0:
        return " " * (edit.width or 1)
    sign = "-" if value < 0 else "+" * (plus and edit.name not in _BASES)
    least = 0 if edit.name == "G" else edit.digits or 0
    digits = format(abs(value), _BASES.get(edit.name, "d")).rjust(least, "0")
    return fitted(sign + digits, edit.width or 0)


def real_text(
    value: float, kind: int, edit: EditDescriptor, scale: int = 0, plus: bool = False
) -> str:
    width, digits = edit.width or 0, edit.digits or 0
    sign = "-" if math.copysign(1, value) < 0 else "+" * plus
    if not math.isfinite(value):
        return _special(value, sign, width)
    if edit.name == "F":
        text = _fixed(abs(value), digits, scale)
        return _signed(sign, text if width or not digits else text.removeprefix("0"), width)
    if not width and not digits:
        edit = edit._replace(digits=DIGITS[kind])
    if edit.name == "G":
        text = _general(abs(value), sign, kind, edit, scale)
    else:
        text = _with_exponent(abs(value), sign, edit, scale)
    if not width and len(text) > listed_width(kind) and edit.name not in ("ES", "EN"):
        return sign + text.removeprefix(sign).removeprefix("0")
    return text


def listed_text(value: float, kind: int, plus: bool, extra: int = 0) -> str:
    """The text of a real in list-directed output. With an exponent it has `extra` digits more."""
    edit = EditDescriptor("G", listed_width(kind), DIGITS[kind], EXPONENT_DIGITS[kind])
    if _decimals(abs(value), kind, DIGITS[kind]) is None:
        edit = edit._replace(name="ES", digits=DIGITS[kind] - 1 + extra)
    return real_text(value, kind, edit, plus=plus)


def listed_width(kind: int) -> int:
    return DIGITS[kind] + EXPONENT_DIGITS[kind] + 5


def _special(value: float, sign: str, width: int) -> str:
    if math.isnan(value):
        return fitted("NaN", width)
    if width >= len(sign + "Infinity"):
        return fitted(sign + "Infinity", width)
    return fitted("Inf" if width == 3 and value > 0 else sign + "Inf", width)


def _signed(sign: str, text: str, width: int) -> str:
    """A zero before the point gives way if there is no room for it."""
    if len(sign + text) == width + 1 and text.startswith("0.") and text[2:3].isdigit():
        text = text[1:]
    return fitted(sign + text, width)


def _fixed(size: float, digits: int, scale: int = 0) -> str:
    scaled = Decimal(f"{Decimal(size):f}e{scale}") if scale and size else size
    return f"{scaled:.{digits}f}" + "." * (not digits)


def _significant(size: float, count: int) -> tuple[str, int]:
    """So many digits, and how many of them stand before the point."""
    digits, _, exponent = f"{size:.{count - 1}e}".partition("e")
    return digits.replace(".", ""), int(exponent) + 1


def _engineering(size: float, decimals: int) -> tuple[str, int, int]:
    """The digits, how many are shown before the point, and how many truly stand there."""
    before = Decimal(size).adjusted() % 3 + 1
    digits, point = _significant(size, before + decimals)
    before = (point - 1) % 3 + 1  # rounding may have carried
    return digits.ljust(before + decimals, "0")[: before + decimals], before, point


def _with_exponent(size: float, sign: str, edit: EditDescriptor, scale: int) -> str:
    width, decimals = edit.width or 0, edit.digits or 0
    if edit.name == "EN":
        digits, scale, point = _engineering(size, decimals)
    else:
        scale = 1 if edit.name == "ES" else _checked_scale(scale, decimals)
        digits, point = _significant(size, decimals + min(scale, 1))
    text = f"{digits[:scale]}.{digits[scale:]}" if scale > 0 else f"0.{'0' * -scale}{digits}"
    exponent = _exponent(point - scale if size else 0, edit)
    if exponent is None:
        return "*" * (width or 1)
    text += exponent
    return fitted(sign + text, width) if scale > 0 else _signed(sign, text, width)


def _checked_scale(scale: int, decimals: int) -> int:
    if not -decimals < scale < decimals + 2:
        fault = "Scale factor out of range" if scale else "Precision not greater than zero"
        cause = f"E and D cannot show {decimals} decimals with the scale factor {scale}P"
        raise IoFailure(BAD_FORMAT, f"{fault} in format specifier 'E' or 'D'", cause)
    return scale


def _exponent(power: int, edit: EditDescriptor) -> str | None:
    """The text of a number's exponent, or None if it does not fit."""
    letter, sign, digits = "D" if edit.name == "D" else "E", "+-"[power < 0], str(abs(power))
    if not edit.width and not power:
        return ""
    if edit.exponent:
        fits = len(digits) <= edit.exponent
        return letter + sign + digits.zfill(edit.exponent) if fits else None
    if edit.exponent == 0 or not edit.width:
        return letter + sign + digits
    return letter * (len(digits) < 3) + sign + digits.zfill(2) if len(digits) < 4 else None


@lru_cache(maxsize=64)
def _bounds(kind: int, digits: int) -> list[float]:
    """The sizes that round to 0.1, 1, 10 and so on, found in the item's own precision."""
    powers = [1.0]
    for _ in range(digits):
        powers.append(rounded(powers[-1] * 10, kind))
    below_one = rounded(1 - rounded(0.5 / powers[-1], kind), kind)
    return [rounded(x * below_one, kind) for x in (0.1, *powers[:-1])] + [powers[-1] - 0.5]


def _decimals(size: float, kind: int, digits: int) -> int | None:
    """The decimals that the descriptor G shows, or None if the number needs an exponent."""
    place = bisect_right(_bounds(kind, digits), size) if size else 2
    return digits + 1 - place if digits and 0 < place <= digits + 1 else None


def _general(size: float, sign: str, kind: int, edit: EditDescriptor, scale: int) -> str:
    width, digits = edit.width or 0, edit.digits or 0
    if (decimals := _decimals(size, kind, digits)) is None:
        return _with_exponent(size, sign, edit._replace(name="E"), scale)
    blanks = min((edit.exponent or 2) + 2, width - 1) if width else 0
    text = _signed(sign, _fixed(size, decimals), width - blanks)
    return text + ("*" if text.endswith("*") else " ") * blanks
