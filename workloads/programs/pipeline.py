"""Double buffering both ways: one block arrives and one leaves while a third is computed."""

import numpy as np
from simphi.workloads.logistic import logistic

KEPT = {"alloc_if": False, "free_if": False}


def main(host, n=100_000, blocks=64, steps=100):
    x = np.random.default_rng(1).random((blocks, n))
    y = np.empty_like(x)
    # These host arrays are never used. They only name the four buffers on the card.
    inputs, outputs = [np.empty(n), np.empty(n)], [np.empty(n), np.empty(n)]
    host.transfer(nocopy=inputs + outputs, alloc_if=True, free_if=False)
    for turn in range(blocks + 2):
        coming, computed, leaving = turn, turn - 1, turn - 2
        tags = []
        if coming < blocks:
            host.transfer(in_=x[coming], into=inputs[coming % 2], signal="in", **KEPT)
            tags.append("in")
        if 0 <= computed < blocks:
            pair = outputs[computed % 2], inputs[computed % 2]
            host.offload(logistic, *pair, steps, nocopy=pair, signal="kernel")
            tags.append("kernel")
        if leaving >= 0:
            host.transfer(out=outputs[leaving % 2], into=y[leaving], signal="out", **KEPT)
            tags.append("out")
        host.wait(tags)
    host.transfer(nocopy=inputs + outputs, alloc_if=False, free_if=True)
    print(f"the mean is {y.mean():.6f}")
    return y.mean()
