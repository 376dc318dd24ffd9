"""Parses numbers and quantities as people write them, and formats them as simphi prints them."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

_DIGITS = r"[0-9]+(?:_[0-9]+)*"
NUMBER_PATTERN = rf"[-+]?(?:{_DIGITS}(?:\.(?:{_DIGITS})?)?|\.{_DIGITS})(?:[eE][-+]?[0-9]+)?"
_NUMBER = re.compile(NUMBER_PATTERN)
_LONGEST_NUMBER = 100
_BITS = re.compile(r"[KMGT]i?b")


@dataclass(frozen=True)
class Dimension:
    """A kind of quantity, and what each of its units is in the base unit."""

    name: str
    units: Mapping[str, Fraction | int]


_DECIMAL_BYTES = {"B": 1, "kB": 10**3, "MB": 10**6, "GB": 10**9, "TB": 10**12}
_BINARY_BYTES = {"B": 1, "KiB": 2**10, "MiB": 2**20, "GiB": 2**30, "TiB": 2**40}
_SECONDS = {unit: Fraction(1, 1000**i) for i, unit in enumerate(("s", "ms", "us", "ns"))}

FREQUENCY = Dimension("a frequency", {"Hz": 1, "kHz": 10**3, "MHz": 10**6, "GHz": 10**9})
SIZE = Dimension("a size", _DECIMAL_BYTES | _BINARY_BYTES)
# Datasheets write "512 KB" for 512 KiB, so a decimal unit would be misread here.
CACHE_SIZE = Dimension("a cache's size", _BINARY_BYTES)
BANDWIDTH = Dimension("a bandwidth", {f"{unit}/s": size for unit, size in SIZE.units.items()})
TIME = Dimension("a time", _SECONDS)
TIME_PER_BYTE = Dimension(
    "a time per size",
    {
        f"{time}/{size}": seconds / SIZE.units[size]
        for time, seconds in _SECONDS.items()
        for size in ("B", "MB", "MiB", "GB", "GiB")
    },
)
CYCLES = Dimension("a number of cycles", {"cycles": 1, "cycle": 1})


def parse_number(text: str) -> int | float | None:
    """The decimal number that `text` spells, if any. A whole number with an exponent is an int."""
    if len(text) > _LONGEST_NUMBER or not _NUMBER.fullmatch(text):
        return None
    if "e" not in text.lower():
        return float(text) if "." in text else int(text)
    number = float(text)
    if not math.isfinite(number):
        return None
    return int(number) if number.is_integer() and 0 < abs(number) <= 2**53 else number


def parse_quantity(value: object, dimension: Dimension) -> float:
    """`value` in the base unit. A `ValueError` says what is wrong and which units fit."""
    text = "" if value is None else str(value).strip()
    fits = f"{dimension.name} takes one of {', '.join(dimension.units)}"
    if re.search("[0-9],[0-9]", text):
        raise ValueError(
            f"{text!r} has a comma: write decimals with a point, and thousands with none; {fits}"
        )
    digits = _NUMBER.match(text)
    number = parse_number(digits[0]) if digits else None
    if digits is None or number is None:
        raise ValueError(f"{text!r} is not a number with a unit; {fits}")
    unit = "".join(text[digits.end() :].split())
    if not unit:
        raise ValueError(f"{text} has no unit; {fits}")
    spelling = unit.casefold().replace("\N{GREEK SMALL LETTER MU}", "u")
    for name, scale in dimension.units.items():
        if name.casefold() == spelling:
            if _BITS.search(unit):
                raise ValueError(f"{unit!r} with a small b would mean bits; {fits}")
            # Exact arithmetic makes "154 ns" equal to 154e-9; what overflows is infinite.
            return float(Fraction(str(number)) * scale) if abs(number) < 1e200 else math.inf
    raise ValueError(f"the unit {unit!r} does not fit; {fits}")


def format_time(seconds: float) -> str:
    """A time to three digits, such as "154 ns" or "1.5 s"."""
    return _scaled(seconds * 1e9, ("ns", "us", "ms", "s")) if seconds else "0 s"


def format_bytes(count: float) -> str:
    """A size to three digits in decimal units, such as "1.54 GB"."""
    return format_rate(count, "B")


def format_rate(value: float, unit: str) -> str:
    """A rate to three digits, such as "463 GB/s" for the unit "B/s"."""
    return _scaled(value, [prefix + unit for prefix in ("", "k", "M", "G", "T", "P")])


def _scaled(value: float, units: Sequence[str]) -> str:
    """Three significant digits in the largest of `units`, each 1000 times the last, that fits."""
    value = float(f"{value:.3g}")
    step = 0
    while abs(value) >= 1000 and step < len(units) - 1:
        value /= 1000
        step += 1
    return f"{value:g} {units[step]}"


def giga_rate(amount: int | None, seconds: float | None) -> float | None:
    """`amount` a second, in units of 10^9."""
    return amount / seconds / 1e9 if amount is not None and seconds else None
