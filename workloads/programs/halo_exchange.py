"""Two cards each keep half of a grid, and swap their edge rows through the host after each step."""

import numpy as np
from simphi.workloads.stencil2d import stencil2d

KEPT = {"alloc_if": False, "free_if": False}


def main(host, n=1000, steps=20):
    old = np.zeros((n, n))
    old[:, 0] = 1.0
    new = old.copy()
    middle = n // 2
    halves = [slice(0, middle + 1), slice(middle - 1, n)]  # each with a row of the other
    edges = [middle - 1, middle]  # the row that each card computes and the other needs
    for card, half in enumerate(halves):
        host.transfer(in_=[old[half], new[half]], free_if=False, target=card)
    for _ in range(steps):
        for card, half in enumerate(halves):
            grids, edge = (new[half], old[half]), host.item(new[edges[card]], **KEPT)
            host.offload(stencil2d, *grids, nocopy=grids, out=edge, target=card, signal="step")
        for card in (0, 1):
            host.wait("step", target=card)
        for card in (0, 1):
            host.transfer(in_=new[edges[1 - card]], target=card, signal="halo", **KEPT)
        for card in (0, 1):
            host.wait("halo", target=card)
        old, new = new, old
    for card, half in enumerate(halves):
        host.transfer(out=old[half], nocopy=new[half], alloc_if=False, free_if=True, target=card)
    print(f"the plate holds {old.sum():.6f} after {steps} steps")
    return old.sum()
