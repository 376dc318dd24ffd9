"""Double buffering both ways: one block arrives and one leaves while a third is computed."""

import numpy as np
from simphi.workloads.logistic import logistic

KEPT = {"alloc_if": False, "free_if": False}


def main(host, n=250_000, blocks=100, steps=20, overlap=True):
    data = np.random.default_rng(1).random((blocks, n))
    # These host arrays are never used. They only name the four buffers on the card.
    inputs, outputs = [np.empty(n), np.empty(n)], [np.empty(n), np.empty(n)]
    host.transfer(nocopy=inputs + outputs, alloc_if=True, free_if=False)
    tags = []

    def signal(tag):
        """Without a tag, the host waits for each stage at once."""
        if overlap:
            tags.append(tag)
            return tag

    for turn in range(blocks + 2):
        coming, computed, leaving = turn, turn - 1, turn - 2
        if coming < blocks:
            host.transfer(in_=data[coming], into=inputs[coming % 2], signal=signal("in"), **KEPT)
        if 0 <= computed < blocks:
            pair = outputs[computed % 2], inputs[computed % 2]
            host.offload(logistic, *pair, steps, nocopy=pair, signal=signal("kernel"))
        if leaving >= 0:
            result = outputs[leaving % 2]
            host.transfer(out=result, into=data[leaving], signal=signal("out"), **KEPT)
        host.wait(tags)
        tags.clear()
    host.transfer(nocopy=inputs + outputs, alloc_if=False, free_if=True)
    print(f"the mean is {data.mean():.6f}")
    return data.mean()
