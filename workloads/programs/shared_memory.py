"""Shared memory against explicit copies, for an update of all of a table or of a few entries."""

import numpy as np
from numba import prange


def bump(table, stride):
    for i in prange((len(table) + stride - 1) // stride):
        table[i * stride] += 1.0


def main(host, n=2_000_000, stride=100_000, shared=True, rounds=4):
    table = host.shared(n) if shared else np.zeros(n)
    table[:] = np.arange(n)
    if not shared:
        host.transfer(nocopy=table, alloc_if=True, free_if=False)
    for _ in range(rounds):
        start = host.time()
        if shared:
            host.offload_shared(bump, table, stride)
        else:
            host.offload(bump, table, stride, inout=table, alloc_if=False, free_if=False)
        table[::stride] *= 2.0
    print(f"the last round took {1e3 * (host.time() - start):.3f} ms")
    if not shared:
        host.transfer(nocopy=table, alloc_if=False, free_if=True)
    return table.sum()
