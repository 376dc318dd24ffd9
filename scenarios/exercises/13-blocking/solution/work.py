from numba import prange

PADDING = 8
TILE = 32


def transpose(b, a):
    n = len(a)
    for band in prange((n + TILE - 1) // TILE):
        for start in range(0, n, TILE):
            for i in range(band * TILE, min(band * TILE + TILE, n)):
                for j in range(start, min(start + TILE, n)):
                    b[i, j] = a[j, i]
