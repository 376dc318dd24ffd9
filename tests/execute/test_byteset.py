"""Sets of bytes against Python's sets."""

from itertools import product
from operator import and_, or_, sub

import numpy as np

from simphi.execute.memory.byteset import ByteSet


def test_every_pair_of_small_sets():
    def as_bytes(members):
        return ByteSet.where(np.isin(range(5), list(members)), 1)

    sets = [set(np.flatnonzero(flags)) for flags in product((0, 1), repeat=5)]
    for a, b, operation in product(sets, sets, (and_, or_, sub)):
        found, expected = operation(as_bytes(a), as_bytes(b)), operation(a, b)
        assert found.edges.tolist() == as_bytes(expected).edges.tolist()
        assert found.span == range(min(expected, default=0), max(expected, default=-1) + 1)
