"""The exact model's caches against the same rules written with dictionaries."""

from types import SimpleNamespace

import numpy as np
import pytest

from simphi.timing.cache import lru

LINE, SITES, LENGTH = 64, 5, 20_000


def plain_counts(shapes, accesses):
    """A set is a dictionary from a line to the site that made it dirty, the oldest line first."""
    levels = [[{} for _ in range(sets)] for sets, _ in shapes]
    counts = np.zeros((2, len(shapes), SITES + 1), np.int64)

    def use(number, line, reader, writer):
        if number == len(shapes):
            return
        sets, ways = shapes[number]
        own = levels[number][line % sets]
        is_miss = line not in own
        own[line] = own.pop(line, 0) or writer
        if is_miss and reader:
            counts[lru.MISSES, number, reader] += 1
            use(number + 1, line, reader, 0)
        if len(own) > ways and (dirtier := own.pop(oldest := next(iter(own)))):
            counts[lru.WRITE_BACKS, number, dirtier] += 1
            use(number + 1, oldest, 0, dirtier)

    for line, site, kind in accesses:
        if kind == lru.STREAM:
            for sets in levels:
                sets[line % len(sets)].pop(line, None)
        else:
            use(0, line, site, site * (kind == lru.STORE))
    return counts


@pytest.mark.parametrize("shapes", [[(4, 8), (8, 16), (13, 20)], [(5, 1), (2, 40)], [(1, 33)]])
def test_misses_and_write_backs_of_each_site_and_level(shapes):
    random = np.random.default_rng(0)
    lines, sites = random.geometric(0.01, LENGTH), random.integers(1, SITES + 1, LENGTH)
    kinds = random.choice([lru.LOAD, lru.STORE, lru.STREAM], LENGTH, p=[0.7, 0.28, 0.02])
    caches = [SimpleNamespace(size=n * ways * LINE, ways=ways, shared_by=1) for n, ways in shapes]
    accesses = (lines << lru.SITE_BITS | sites) << lru.KIND_BITS | kinds
    counts = np.zeros((1, 2, len(shapes), SITES + 1), np.int64)
    lru.Hierarchy(caches, LINE, 2).feed(accesses[None], np.array([LENGTH]), np.array([1]), counts)
    expected = plain_counts(shapes, zip(lines, sites, kinds, strict=True))
    assert expected[..., 1:].all()
    assert (counts[0] == expected).all()
