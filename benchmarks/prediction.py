"""Predicting a 12 GB triad of described arrays against a 1.2 GB one, in time and in memory.

Exits with 1 if a ratio is above the target.
"""

import sys
import time
import tracemalloc

import simphi

TARGET = 1.2
REPEATS = 15
ELEMENTS = 50_000_000, 500_000_000  # of each of the three arrays


def predict(n):
    simphi.run({"workload": "triad", "machine": "knl-7250", "params": {"n": n}})


def seconds(n):
    start = time.perf_counter()
    predict(n)
    return time.perf_counter() - start


def peak_bytes(n):
    """NumPy reports its arrays to tracemalloc, whether or not their pages are touched."""
    tracemalloc.start()
    predict(n)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def main():
    pairs = [[seconds(n) for n in ELEMENTS] for _ in range(REPEATS)]
    times = [min(column) for column in zip(*pairs, strict=True)]
    peaks = [peak_bytes(n) for n in ELEMENTS]
    for n, took, peak in zip(ELEMENTS, times, peaks, strict=True):
        print(f"{24 * n / 1e9:>5} GB: {1e3 * took:.1f} ms, {peak / 1e6:.2f} MB")
    ratios = times[1] / times[0], peaks[1] / peaks[0]
    print(f"Time ratio {ratios[0]:.2f}, memory ratio {ratios[1]:.2f}; the target is {TARGET}.")
    return int(max(ratios) > TARGET)


if __name__ == "__main__":
    sys.exit(main())
