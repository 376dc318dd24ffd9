"""A small temporary array in a hot loop."""

from simphi import array


def inputs(n=150):
    return {"p": array((n, 3), fill="random")}


def pair_distances(p):
    total = 0.0
    for i in range(len(p)):
        for j in range(len(p)):
            d = p[j] - p[i]
            total += d[0] * d[0] + d[1] * d[1] + d[2] * d[2]
    return total
