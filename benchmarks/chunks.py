"""Simulating a double-buffered offload in 10,000 chunks against one in 1,000.

The small case runs ten times in a row, so that both meet the computer's noise for equally long.
Exits with 1 if the ratio is above the target.
"""

import sys
import time

import simphi

TARGET = 12
REPEATS = 2
CHUNKS = 1000, 10_000


def seconds(chunks, runs=1):
    offload = {"chunks": chunks, "buffers": 2}
    start = time.perf_counter()
    for _ in range(runs):
        simphi.run({"workload": "triad", "params": {"n": 1e8}, "offload": offload, "check": False})
    return (time.perf_counter() - start) / runs


def main():
    seconds(2)  # imports all that a run needs
    pairs = [[seconds(chunks, CHUNKS[-1] // chunks) for chunks in CHUNKS] for _ in range(REPEATS)]
    few, many = (min(column) for column in zip(*pairs, strict=True))
    for chunks, took in zip(CHUNKS, (few, many), strict=True):
        print(f"{chunks:>6,} chunks: {took:.2f} s")
    print(f"Ratio {many / few:.1f}; the target is at most {TARGET}.")
    return int(many / few > TARGET)


if __name__ == "__main__":
    sys.exit(main())
