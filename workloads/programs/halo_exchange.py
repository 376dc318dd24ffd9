"""Each card keeps a strip of a grid, and swaps its edge rows through the host after each step."""

from itertools import pairwise

import numpy as np
from simphi.workloads.stencil2d import stencil2d

KEPT = {"alloc_if": False, "free_if": False}


def main(host, n=1000, steps=40):
    old = np.zeros((n, n))
    old[:, 0] = 1.0
    new = old.copy()
    cards = range(max(host.cards, 1))
    cuts = [1 + (n - 2) * card // len(cards) for card in range(len(cards) + 1)]
    strips = [slice(first - 1, stop + 1) for first, stop in pairwise(cuts)]  # with their halos
    # At each cut two rows cross: (the row, the card that computes it, the card that needs it).
    halos = [(cuts[card] - 1, card - 1, card) for card in cards[1:]]
    halos += [(cuts[card], card, card - 1) for card in cards[1:]]
    for card in cards:
        host.transfer(in_=[old[strips[card]], new[strips[card]]], free_if=False, target=card)
    for _ in range(steps):
        for card in cards:
            grids = new[strips[card]], old[strips[card]]
            edges = [host.item(new[row], **KEPT) for row, owner, _ in halos if owner == card]
            host.offload(stencil2d, *grids, nocopy=grids, out=edges, target=card, signal="step")
        for card in cards:
            host.wait("step", target=card)
        for row, _, card in halos:
            host.transfer(in_=new[row], target=card, **KEPT)
        old, new = new, old
    for card in cards:
        grids = {"out": old[strips[card]], "nocopy": new[strips[card]]}
        host.transfer(**grids, alloc_if=False, free_if=True, target=card)
    print(f"the plate holds {old.sum():.6f} after {steps} steps")
    return old.sum()
