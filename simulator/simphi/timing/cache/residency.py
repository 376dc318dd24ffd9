"""What earlier work has left in the caches: the one model of it, for every kind of workload.

The caches are taken to keep what was used last. This file therefore keeps a list of the pieces of
memory that each use has touched, oldest first, and takes out of the older pieces whatever a newer
one covers. When a use touches a piece again, the lines of that piece's use and of all later ones
are those that may have pushed it out. Whether they have is for the model of misses to say, which
knows the threads and the sets.

A piece is a range of addresses, or the same columns of each row in such a range. One that is
sparse, as irregular accesses are, meets another only by chance, unless both follow one pattern.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import inf, log2
from typing import NamedTuple, TypeVar

from simphi import effort
from simphi.machine.schema import Machine

Key = TypeVar("Key")
Levels = tuple[float, ...]  # a number for each level of cache

_DENSE = 0.9  # a piece with this share of the lines in its range is taken to have them all
_LIKE_TEAMS = 0.75  # teams whose numbers of caches differ by more do not find each other's lines
_STEPS = 32  # to a doubling; figures are rounded to them, so that like runs are timed once
_MOST_PIECES = 192
MOST_MERGED = 16  # pieces, for what one site touches in a stretch of work


class Piece(NamedTuple):
    """The bytes from `start` to `stop`, or those of them that lie in some columns."""

    start: int
    stop: int
    density: float = 1  # the share of its lines that are touched
    pattern: Hashable = None  # equal for sparse pieces that have the same lines
    period: int = 0  # bytes from row to row, or 0
    left: int = 0  # the columns, in bytes from the start of a row
    right: int = 0

    @classmethod
    def holding(cls, outline: Piece, size: float, pattern: Hashable = None) -> Piece:
        """The piece with that outline, of which `size` bytes' worth of lines are touched."""
        density = size / max(outline._replace(density=1).size, 1)
        if density >= _DENSE:
            return outline._replace(density=1, pattern=None)
        return outline._replace(density=density, pattern=pattern)

    @property
    def size(self) -> float:
        """The bytes of the lines that are touched."""
        columns = (self.right - self.left) / self.period if self.period else 1
        return (self.stop - self.start) * columns * self.density

    def share_in(self, other: Piece) -> float:
        """The share of this piece's outline that lies inside the other's."""
        share = (min(self.stop, other.stop) - max(self.start, other.start)) / (
            self.stop - self.start
        )
        if share <= 0 or not other.period:
            return max(share, 0)
        if other.period != self.period:
            return share * (other.right - other.left) / other.period
        columns = min(self.right, other.right) - max(self.left, other.left)
        return share * max(columns, 0) / (self.right - self.left)

    def without(self, other: Piece) -> Iterator[Piece]:
        """What is left of this piece, which the other overlaps."""
        if self.start < other.start:
            yield self._replace(stop=other.start)
        if other.stop < self.stop:
            yield self._replace(start=other.stop)
        both = self._replace(start=max(self.start, other.start), stop=min(self.stop, other.stop))
        if other.density < 1 and not other.has_pattern_of(self):
            yield both._replace(density=self.density * (1 - other.density * both.share_in(other)))
        elif other.period and self.period not in (0, other.period):
            yield both._replace(density=self.density * (1 - both.share_in(other)))
        elif other.period:
            left, right = (self.left, self.right) if self.period else (0, other.period)
            for columns in ((left, other.left), (other.right, right)):
                if columns[0] < columns[1]:
                    yield both._replace(period=other.period, left=columns[0], right=columns[1])

    def has_pattern_of(self, other: Piece) -> bool:
        return self.pattern is not None and self.pattern == other.pattern

    def hull(self, other: Piece) -> Piece:
        """The smallest outline that holds both."""
        hull = Piece(min(self.start, other.start), max(self.stop, other.stop))
        if self.period != other.period:
            return hull
        left, right = min(self.left, other.left), max(self.right, other.right)
        return hull._replace(period=self.period, left=left, right=right)


def merged(pieces: Iterable[Piece], pattern: Hashable) -> list[Piece]:
    """A few pieces that hold all of these. If that takes in gaps, they follow the `pattern`."""
    joined: list[Piece] = []
    for piece in sorted(set(pieces), key=lambda piece: (piece.start, piece.stop, piece.density)):
        if joined and piece.start <= joined[-1].stop:
            joined[-1] = _joined(joined[-1], piece, pattern)
        else:
            joined.append(piece)
    if len(joined) <= MOST_MERGED:
        return joined
    gaps = sorted(range(1, len(joined)), key=lambda k: joined[k - 1].stop - joined[k].start)
    breaks, few = set(gaps[: MOST_MERGED - 1]), joined[:1]
    for k, piece in enumerate(joined[1:], 1):
        few.append(piece if k in breaks else _joined(few.pop(), piece, pattern))
    return few


def _joined(a: Piece, b: Piece, pattern: Hashable) -> Piece:
    new = 1 - b.share_in(a) * (1 if a.has_pattern_of(b) and a[:2] == b[:2] else a.density)
    hull = a.hull(b)
    return Piece.holding(hull, a.size + new * b.size, (pattern, hull.start, hull.stop))


class Touch(NamedTuple):
    """What one access, or one group of them, touches in a use."""

    pieces: Sequence[Piece]
    shares: Levels  # of those lines that any one of the team's caches gets


class Past(NamedTuple):
    """What has happened to a share of the lines that a use touches."""

    share: float
    others: Levels  # lines that other uses have put in a cache since these were last used
    held_from: int  # the first level that has had them; beyond the last if none has


Pasts = tuple[Past, ...]


@dataclass(slots=True)
class _Held:
    """A piece in the caches."""

    piece: Piece
    use: int  # the number of the use that touched it last
    shares: Levels
    caches: Levels  # how many of each level that use's team had


class Residency:
    """The contents of one processor's caches."""

    def __init__(self, machine: Machine) -> None:
        self._line, self.levels = machine.line_size, len(machine.caches)
        beyond = 2 * machine.miss_ramp.end / machine.line_size  # for caches that are less crowded
        self._hopeless = tuple(beyond * cache.size for cache in machine.caches.values())
        self._held: list[_Held] = []
        self._uses = 0
        self._is_full = False

    def use(self, touches: Mapping[Key, Touch], caches: Levels) -> dict[Key, Pasts]:
        """Enters a use by a team with so many caches, and says what each touch has found."""
        effort.spend(effort.CACHE_USE, len(touches))
        found = {key: self._find(touch.pieces, caches) for key, touch in touches.items()}
        self._uses += 1
        for touch in touches.values():
            for piece in touch.pieces:
                self.remove(piece)
                self._held.append(_Held(piece, self._uses, touch.shares, caches))
        since = self._lines_since(caches)
        pasts = {
            shares: mixed(Past(share, since[use], level) for (use, level), share in shares)
            for shares in set(found.values())
        }
        self._forget(since)
        return {key: pasts[shares] for key, shares in found.items()}

    def remove(self, piece: Piece) -> None:
        """Takes lines out of the caches, as a transfer or a streaming store does."""
        start, stop, kept = piece.start, piece.stop, []
        for held in self._held:
            old = held.piece
            if old.stop <= start or stop <= old.start:
                kept.append(held)
            elif old == piece:
                continue
            elif not old.share_in(piece):
                kept.append(held)
            else:
                parts = (part for part in old.without(piece) if part.size >= self._line / 2)
                kept += (_Held(part, held.use, held.shares, held.caches) for part in parts)
        self._held = kept
        self._is_full &= bool(kept)

    def _find(
        self, pieces: Sequence[Piece], caches: Levels
    ) -> tuple[tuple[tuple[int, int], float], ...]:
        """Shares of the lines, by the use that touched them last and by `Past.held_from`."""
        shares: dict[tuple[int, int], float] = defaultdict(float)
        whole = sum(piece.size for piece in pieces)
        for piece in pieces:
            weight, missing = piece.size / whole, 1.0
            for held in reversed(self._held):
                old = held.piece
                if old.start < piece.stop and piece.start < old.stop:
                    chance = 1 if piece.has_pattern_of(old) else old.density
                    if share := min(piece.share_in(old) * chance, missing):
                        shares[held.use, self._held_from(held, caches)] += weight * share
                        missing -= share
            if missing > 1e-9:
                shares[0, self.levels] += weight * missing
        return tuple(shares.items())

    def _held_from(self, held: _Held, caches: Levels) -> int:
        """Another team has cut the data up otherwise, so they are in other cores' caches."""
        if held.caches == caches:
            return 0
        for level, (own, other) in enumerate(zip(caches, held.caches, strict=True)):
            is_in_every_cache = held.shares[level] == 1 and other >= own
            if is_in_every_cache or min(own, other) >= _LIKE_TEAMS * max(own, other):
                return level
        return self.levels

    def _lines_since(self, caches: Levels) -> _Since:
        since, lines = _Since(), [0.0] * self.levels
        for held in reversed(self._held):
            if held.use < self._uses:
                size = held.piece.size / self._line
                for level, own in enumerate(caches):
                    lines[level] += size * held.shares[level] * min(held.caches[level] / own, 1)
                since[held.use] = tuple(lines)
        since[self._uses] = (0.0,) * self.levels
        if self._is_full:
            since[0] = (inf,) * self.levels
        for use, others in since.items():
            pairs = zip(others, self._hopeless, strict=True)
            since[use] = tuple(inf if lines > most else lines for lines, most in pairs)
        return since

    def _forget(self, since: _Since) -> None:
        """Drops the uses that later ones have surely pushed out, and keeps the list short."""
        if len(self._held) > _MOST_PIECES // 4:
            lost = max((use for use, others in since.items() if others[-1] == inf), default=0)
            kept = [held for held in self._held if held.use >= lost]
            self._is_full |= len(kept) < len(self._held)
            self._held = kept
        if len(self._held) > _MOST_PIECES:
            recent = _MOST_PIECES // 4
            self._held[:-recent] = _compacted(self._held[:-recent])[-_MOST_PIECES // 2 :]


class _Since(dict[int, Levels]):
    """For each use, the lines in a cache from it and from later ones, without the present use's."""

    def __missing__(self, use: int) -> Levels:
        """Nothing is left of that use itself."""
        return self[min(later for later in self if later > use)]


def _compacted(held: list[_Held]) -> list[_Held]:
    """Neighbouring pieces become one, which counts as used when the later of them was."""
    joined: list[_Held] = []
    for each in sorted(held, key=lambda held: (held.piece.start, held.piece.left)):
        last = joined[-1] if joined else None
        if last and (last.shares, last.caches) == (each.shares, each.caches):
            size = last.piece.size + each.piece.size
            hull = Piece.holding(last.piece.hull(each.piece), size)
            if hull.density == 1 or last.piece[:2] == each.piece[:2]:
                joined[-1] = _Held(hull, max(last.use, each.use), each.shares, each.caches)
                continue
        joined.append(each)
    return sorted(joined, key=lambda held: held.use)


def mixed(pasts: Iterable[Past]) -> Pasts:
    """The same, rounded and with like ones joined. Their shares are made to add up to 1."""
    shares: dict[tuple[Levels, int], float] = defaultdict(float)
    for share, others, held_from in pasts:
        shares[tuple(map(_rounded, others)), held_from] += share
    if len(shares) == 1:
        return (Past(1.0, *next(iter(shares))),)
    whole = sum(shares.values())
    rounded = {key: _rounded(share / whole * 2**12) for key, share in sorted(shares.items())}
    whole = sum(rounded.values())
    return tuple(Past(share / whole, *key) for key, share in rounded.items() if share)


def _rounded(number: float) -> float:
    if number < 1 or number == inf:
        return 0.0 if number < 1 else inf
    return float(2 ** (round(_STEPS * log2(number)) / _STEPS))
