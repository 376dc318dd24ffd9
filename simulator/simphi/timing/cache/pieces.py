"""The pieces of memory that a run of a region, or some serial work, touches."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from simphi.timing.cache.footprint import row_of_box
from simphi.timing.cache.group import Group
from simphi.timing.cache.residency import MOST_MERGED, Levels, Piece, Touch, merged
from simphi.trace.records import Place, RegionRun
from simphi.trace.reuse import TRACE_LENGTH
from simphi.trace.serial import PAGE_LINES, Page, Touches

_SMALL_GAP = 2  # lines between two pages that do not part them


class _Outline(NamedTuple):
    """Of a group's accesses, in bytes from the start of its storage."""

    start: int
    stop: int
    size: float  # of the lines that it touches
    period: int = 0
    width: int = 0


# Weakly, since a group keeps all of a program's memory alive
_OUTLINES = WeakKeyDictionary[Group, dict[int | None, _Outline]]()


def place_of(run: RegionRun, group: Group) -> Place:
    return run.places.get(group.site) or Place(group.allocation)


def piece_of(run: RegionRun, group: Group) -> Piece:
    """What one group of the run's model touches in this run."""
    (storage, shift), line = place_of(run, group), group.line
    start, stop, size, period, width = _outline(group, len(run.part) if run.part else None)
    if run.part:
        shift += group.strides[0] * run.part.start
    if group.reuse and not _is_traced_whole(run, group):
        start, stop, shift = 0, storage.size, 0
    start, stop = start + shift, stop + shift
    left = start % period if period else 0
    start, stop = max(start, 0), max(min(stop, storage.size), start + 1, 1)
    piece = Piece(storage.address + start // line * line, storage.address - (-stop // line * line))
    if 0 < left + width <= period:
        right = min(-(-(left + width) // line) * line, period)
        piece = piece._replace(period=period, left=left // line * line, right=right)
    pattern: Hashable = group.site, run.inputs, piece.start
    return Piece.holding(piece, size, pattern)


def _is_traced_whole(run: RegionRun, group: Group) -> bool:
    """Whether the addresses of an irregular access are those of this run, and all of them."""
    trace = group.streams[0].trace
    is_own = run.is_described and not run.part
    return is_own and trace is not None and len(trace) < TRACE_LENGTH


def _outline(group: Group, iterations: int | None) -> _Outline:
    known = _OUTLINES.setdefault(group, {})
    if iterations not in known:
        known[iterations] = _new_outline(group, iterations)
    return known[iterations]


def _new_outline(group: Group, iterations: int | None) -> _Outline:
    trips = group.box(0, iterations or group.trips[0])
    size, origin = group.lines(0, trips[0]) * group.line, group.allocation.offset
    if group.reuse:
        trace = group.streams[0].trace
        assert trace is not None
        if np.ptp(trace) >= group.allocation.size:  # it goes through many allocations
            return _Outline(0, group.allocation.size, size)
        first = group.offsets[0] - origin - int(trace[0])
        return _Outline(first + int(trace.min()), first + int(trace.max()) + group.size, size)
    travels = [stride * max(n - 1, 0) for stride, n in zip(group.strides, trips, strict=True)]
    start = group.offsets[0] + round(sum(min(travel, 0) for travel in travels)) - origin
    stop = group.offsets[-1] + round(sum(max(travel, 0) for travel in travels)) - origin
    period, width = row_of_box(group.size, group.strides, trips, group.line)
    if 2 * width > period:  # such rows leave few gaps
        return _Outline(start, stop + group.size, size)
    columns = ((offset - group.offsets[0]) % period for offset in group.offsets)
    width += max(min(column, period - column) for column in columns)
    return _Outline(start, stop + group.size, size, period, round(width))


def serial_pieces(records: Sequence[Touches], line: int) -> dict[int, list[Piece]]:
    """For each site, a few pieces that hold the lines that these records touched first."""
    pages = np.concatenate([record.pages for record in records])
    if not len(pages):
        return {}
    pages = pages[np.lexsort((pages[:, Page.LOWEST], pages[:, Page.SITE]))]
    sites, lowest, highest, lines = pages.T
    firsts = np.flatnonzero(np.diff(sites, prepend=-1) | np.diff(lowest // PAGE_LINES, prepend=-1))
    sites, lowest, highest = sites[firsts], lowest[firsts], np.maximum.reduceat(highest, firsts)
    lines = np.minimum(np.add.reduceat(lines, firsts), highest - lowest + 1)
    edges = [*np.flatnonzero(np.diff(sites, prepend=-1)).tolist(), len(sites)]
    return {
        int(sites[a]): list(_runs(int(sites[a]), lowest[a:b], highest[a:b], lines[a:b], line))
        for a, b in pairwise(edges)
    }


def _runs(
    site: int, lowest: np.ndarray, highest: np.ndarray, lines: np.ndarray, line: int
) -> Iterable[Piece]:
    """One site's pages, parted at the widest gaps between them."""
    gaps = lowest[1:] - highest[:-1]
    widest = np.argsort(-gaps, kind="stable")[: MOST_MERGED - 1]
    starts = [0, *sorted((widest[gaps[widest] > _SMALL_GAP] + 1).tolist())]
    for a, b in zip(starts, [*starts[1:], len(lines)], strict=True):
        outline = Piece(int(lowest[a]) * line, (int(highest[b - 1]) + 1) * line)
        size = int(lines[a:b].sum()) * line
        yield Piece.holding(outline, size, (site, outline.start, outline.stop, size))


def touch(pieces: Sequence[Piece], is_common: bool, caches: Levels, threads: float = 1) -> Touch:
    """The use of some pieces by a team with so many caches.

    Each of `threads` has other pieces that are like these.
    """
    return Touch(pieces, tuple(1.0 if is_common else threads / count for count in caches))


def load(touches: Iterable[Touch], line: int, levels: int) -> Levels:
    """The lines that the touches put in one cache of each level."""
    by_shares: dict[Levels, list[Piece]] = {}
    for pieces, shares in touches:
        by_shares.setdefault(shares, []).extend(pieces)
    sizes: Mapping[Levels, float] = {
        shares: sum(piece.size for piece in merged(pieces, None)) / line
        for shares, pieces in by_shares.items()
    }
    return tuple(sum(shares[k] * n for shares, n in sizes.items()) for k in range(levels))
