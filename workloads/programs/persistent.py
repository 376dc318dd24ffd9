"""Data that stay on the card from one offload to the next."""

import numpy as np
from simphi.workloads.stencil2d import stencil2d


def main(host, n=1000, steps=40, keep=True):
    old = np.zeros((n, n))
    old[0] = 1.0
    new = old.copy()
    if keep:
        host.transfer(in_=[old, new], free_if=False)
    for _ in range(steps):
        if keep:
            host.offload(stencil2d, new, old, nocopy=[old, new])
        else:
            host.offload(stencil2d, new, old, in_=old, inout=new)
        old, new = new, old
    if keep:
        host.transfer(out=old, nocopy=new, alloc_if=False, free_if=True)
    print(f"the plate holds {old.sum():.6f} after {steps} steps")
    return old.sum()
