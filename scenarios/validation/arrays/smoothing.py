"""Steps of diffusion, each of which starts from a copy."""

from simphi import array


def inputs(n=8000, steps=20):
    return {"u": array(n, fill="random"), "steps": steps}


def smoothing(u, steps):
    for _ in range(steps):
        old = u.copy()
        for i in range(len(u) - 2):
            u[i + 1] = 0.25 * (old[i] + old[i + 2]) + 0.5 * old[i + 1]
