"""Matrix transposition in tiles, so that each cache line is used up before it is evicted."""

from numba import prange

from simphi import array


def inputs(n=4000, tile=16):
    return {"b": array((n, n)), "a": array((n, n), fill="index"), "tile": tile}


def transpose_blocked(b, a, tile):
    rows, columns = b.shape
    for band in prange((rows + tile - 1) // tile):
        top = band * tile
        for left in range(0, columns, tile):
            for i in range(top, min(top + tile, rows)):
                for j in range(left, min(left + tile, columns)):
                    b[i, j] = a[j, i]
