"""Chooses the labelled values of a logarithmic axis, for the figures and for the lab."""

from collections.abc import Iterator
from math import ceil, floor, log10

# The values in each decade.
_LADDERS = (1,), (1, 3), (1, 2, 5), (1, 1.5, 2, 3, 5, 7), (1, 1.2, 1.5, 2, 3, 4, 5, 6, 8)
_EVEN_STEPS = 5, 2.5, 2, 1
_NARROW = 4  # times the low end, up to which evenly spaced values look even enough


def log_ticks(low: float, high: float, most: int = 7) -> list[float]:
    """Round values from `low` to `high`, which differ. If `most` is 6, there are 3 or more."""
    within = ([x for x in values if low <= x <= high] for values in _choices(low, high))
    return max((ticks for ticks in within if len(ticks) <= most), key=len)


def tick_text(value: float) -> str:
    """Such as 0.05, 20,000 or 2e7."""
    if 1e-3 <= value < 1e6:
        return f"{value:,g}"
    digits, exponent = f"{value:e}".split("e")
    return f"{float(digits):g}e{int(exponent)}"


def _choices(low: float, high: float) -> Iterator[list[float]]:
    """The roundest come first."""
    decades = range(floor(log10(low)), ceil(log10(high)) + 1)
    for stride in range(len(decades), 1, -1):
        yield [10.0**decade for decade in decades if decade % stride == 0]
    for ladder in _LADDERS:
        yield [step * 10.0**decade for decade in decades for step in ladder]
    if high <= _NARROW * low:
        unit = 10.0 ** floor(log10(high - low))
        for step in (size * scale for scale in (unit, unit / 10) for size in _EVEN_STEPS):
            yield [k * step for k in range(floor(low / step), ceil(high / step) + 1)]
