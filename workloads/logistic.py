"""The logistic map, iterated for each element: `steps` sets the arithmetic for each byte moved."""

from simphi import array, loop


def inputs(n=1_000_000, steps=200):
    return {"y": array(n), "x": array(n, fill="random"), "steps": steps}


def logistic(y, x, steps):
    for i in loop(len(x), parallel=True, simd=True):
        value = x[i]
        for _ in range(steps):
            value = 3.7 * value * (1.0 - value)
        y[i] = value
