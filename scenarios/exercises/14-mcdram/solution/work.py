from numba import prange

IN_MCDRAM = ["u", "v"]  # of "history", "u", "v" and "source"; the others lie in DDR


def relax(history, u, v, source, steps):
    for i in prange(len(history)):
        history[i] += 1.0
    for _ in range(steps):
        for i in prange(1, len(u) - 1):
            v[i] = 0.5 * (u[i - 1] + u[i + 1])
        for i in prange(1, len(u) - 1):
            u[i] = 0.5 * (v[i - 1] + v[i + 1])
    for i in prange(len(u)):
        u[i] += source[i]
