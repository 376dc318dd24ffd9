"""One offload that allocates, sends, computes, returns and frees."""

import numpy as np
from simphi.workloads.logistic import logistic


def main(host, n=20_000, steps=25_000):
    x = np.linspace(0.1, 0.9, n)
    y = np.empty(n)
    host.offload(logistic, y, x, steps, in_=x, out=y)
    print(f"{host.time():.3f} s with the start of the card; the mean is {y.mean():.6f}")
    return y.mean()
