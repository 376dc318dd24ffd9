"""Four arrays, each in the memory that was chosen for it."""

import numpy as np
from work import IN_MCDRAM, relax

from simphi import array

__all__ = ["inputs", "relax"]


def inputs(n=6_000_000, steps=10, seed=1):
    random = np.random.default_rng(seed)
    lengths = {"history": 5 * n // 3, "u": n, "v": n, "source": n}
    if unknown := set(IN_MCDRAM) - set(lengths):
        raise ValueError(f"IN_MCDRAM names no array: {', '.join(sorted(unknown))}")

    def placed(name):
        values, memory = random.random(lengths[name]), "mcdram" if name in IN_MCDRAM else "ddr"
        return array(len(values), fill=lambda i: values, memory=memory)

    return {name: placed(name) for name in lengths} | {"steps": steps}
