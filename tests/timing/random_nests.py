"""Seeded random affine nests over two-dimensional arrays."""

import random
import runpy

import numpy as np

import simphi


def random_nest(seed, folder):
    """A kernel and its arguments. It makes about 50,000 to 1,000,000 accesses."""
    chance = random.Random(seed)
    names = "ijk"[: chance.choice([2, 2, 3])]
    trips = [
        round(2 ** chance.uniform(*((5.5, 9.5) if len(names) == 2 else (4, 6.8)))) for _ in names
    ]
    side = max(trips) + 4

    def element(array):
        row, column = (
            chance.sample(names, 2) if chance.random() < 0.4 else sorted(chance.sample(names, 2))
        )
        row = row if chance.random() < 0.85 else "1"
        shifts = [
            (chance.randint(0, 2), chance.randint(0, 2)) for _ in range(chance.choice([1, 1, 3]))
        ]
        return [f"{array}[{row} + {up}, {column} + {right}]" for up, right in shifts]

    lines = [
        f"{' ' * depth}for {name} in range({n}):"
        for depth, (name, n) in enumerate(zip(names, trips, strict=True), 1)
    ]
    terms = [term for array in "bc"[: chance.randint(1, 2)] for term in element(array)]
    statement = f"{element('a')[0]} {chance.choice(['=', '+='])} {' + '.join(terms)}"
    (path := folder / f"nest{seed}.py").write_text(
        "\n".join(["def nest(a, b, c):", *lines, f"    {statement}\n"])
    )
    arrays = [
        simphi.array((side, side + chance.randint(0, 9)), chance.choice([np.float32, np.float64]))
        for _ in "abc"
    ]
    return runpy.run_path(str(path))["nest"], arrays
