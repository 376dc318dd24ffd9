"""Double buffering of the input alone: the next block travels while this one is computed."""

import numpy as np
from simphi.workloads.logistic import logistic

KEPT = {"alloc_if": False, "free_if": False}


def main(host, n=250_000, blocks=100, steps=20, overlap=True):
    random = np.random.default_rng(1)
    inputs = [random.random(n), np.empty(n)]
    result = np.empty(n)
    host.transfer(nocopy=[*inputs, result], alloc_if=True, free_if=False)
    host.transfer(in_=inputs[0], **KEPT)
    total = 0.0
    for block in range(blocks):
        this, following = inputs[block % 2], inputs[1 - block % 2]
        if overlap and block > 0:
            host.wait(this)
        if block + 1 < blocks:
            following[:] = random.random(n)
            host.transfer(in_=following, signal=following if overlap else None, **KEPT)
        host.offload(logistic, result, this, steps, nocopy=this, out=result, **KEPT)
        total += result.sum()
    host.transfer(nocopy=[*inputs, result], alloc_if=False, free_if=True)
    print(f"the mean is {total / (n * blocks):.6f}")
    return total / (n * blocks)
