"""Counts the cache lines that affine accesses touch in a box of iterations, without listing them.

The loops are taken from the smallest stride up. Those that leave no gap of a line merge into one
contiguous run of bytes, and the others become axes along which that run repeats. Each access is
then a box in those axes, and the lines are the volume of the union of the boxes.
"""

from collections.abc import Sequence
from functools import lru_cache
from math import ceil, gcd, prod
from typing import NamedTuple

import numpy as np

_MOST_CELLS = 1 << 16  # of the grid on which boxes are united


class _Layout(NamedTuple):
    run: float  # contiguous bytes
    grain: int  # what their start is a multiple of
    axes: list[tuple[int, float]]  # (stride, count) of the directions that leave gaps
    shift: int  # from the first iteration's address to the lowest


def _layout(size: int, strides: Sequence[int], trips: Sequence[float], line: int) -> _Layout:
    run, grain = float(size), line
    axes: list[tuple[int, float]] = []
    shift = 0
    for stride, count in sorted(zip(strides, trips, strict=True), key=lambda p: abs(p[0])):
        shift += round(min(stride, 0) * (count - 1))
        stride = abs(stride)
        if count <= 1 or not stride:
            grain = gcd(grain, stride)
        elif not axes and stride <= run + line - size:
            run += (count - 1) * stride
        elif axes and stride <= axes[-1][0] * axes[-1][1] and stride % axes[-1][0] == 0:
            axes[-1] = axes[-1][0], axes[-1][1] + (count - 1) * (stride // axes[-1][0])
            grain = gcd(grain, stride)
        else:
            axes.append((stride, count))
            grain = gcd(grain, stride)
    return _Layout(run, grain, axes, shift)


def row_of_box(
    size: int, strides: Sequence[int], trips: Sequence[float], line: int
) -> tuple[int, float]:
    """The bytes from one of a box's contiguous runs to the next, or 0, and those of a run."""
    run, _, axes, _ = _layout(size, strides, trips, line)
    return axes[0][0] if axes else 0, run


@lru_cache(4096)
def share_of_sets(
    size: int, strides: tuple[int, ...], trips: tuple[float, ...], line: int, way: int
) -> float:
    """The share of a cache's sets that the box can use, if they repeat every `way` bytes."""
    width, period = band_of_sets(size, strides, trips, line, way)
    return width / period


def band_of_sets(
    size: int, strides: tuple[int, ...], trips: tuple[float, ...], line: int, way: int
) -> tuple[int, int]:
    """The sets that the box can use are a band of so many bytes, once in every so many bytes."""
    run, _, axes, _ = _layout(size, strides, trips, line)
    period = gcd(way, *(stride for stride, _ in axes))
    return min(ceil(run / line) * line, period) if axes else period, period


def lines_touched(
    offsets: Sequence[int], size: int, strides: Sequence[int], trips: Sequence[float], line: int
) -> float:
    """The lines of `size`-byte elements at `offset + sum(stride * i)`, for each i below its trips.

    It is the mean over the alignments that the strides bring about.
    """
    run, grain, axes, shift = _layout(size, strides, trips, line)
    boxes: set[tuple[tuple[float, float], ...]] = set()
    for offset in offsets:
        rest, box = offset - offsets[0], []
        for stride, count in reversed(axes):
            place = round(rest / stride)
            box.append((place, place + count))
            rest -= place * stride
        start = rest + offsets[0] + shift
        end = -(-(start + run) // grain) * grain + line - grain
        boxes.add((*box, (start // grain * grain, end)))
    return _volume(boxes) / line


def _volume(boxes: set[tuple[tuple[float, float], ...]]) -> float:
    """The volume of the union of boxes, each a (low, high) for every axis."""
    separately = sum(prod(high - low for low, high in box) for box in boxes)
    cuts = [sorted({end for side in sides for end in side}) for sides in zip(*boxes, strict=True)]
    if len(boxes) == 1 or prod(map(len, cuts)) > _MOST_CELLS:
        return separately
    covered = np.zeros([len(axis) - 1 for axis in cuts])
    for box in boxes:
        sides = zip(cuts, box, strict=True)
        covered[tuple(slice(axis.index(low), axis.index(high)) for axis, (low, high) in sides)] = 1
    for axis in reversed(cuts):
        covered = covered @ np.diff(axis)
    return float(covered)
