"""Random expressions of arrays match numba, and take as long as their loops written out."""

import random

import pytest

import simphi
from array_kernels import faults, simulated, written
from seeds import seeds

OPERANDS = (
    "a", "b[::-1]", "k", "m", "m[1]", "m[:, :1]", "m[::-1]", "m[2:3]", "a[None]",
    "x", "n", "2", "0.5",
    "a.astype(np.float32)", "m.sum(axis=0)", "b.max()", "a[k]", "np.arange(37)",
)  # fmt: skip
FORMS = (
    "({} + {})", "({} - {})", "({} * {})", "({} / (np.abs({}) + 1))", "np.maximum({}, {})",
    "np.where(a > {}, {}, b)", "(np.sqrt(np.abs({})) * {})", "({} + ({} < b))", "(-{} * {} ** 2)",
)  # fmt: skip
STATEMENTS = "t = {}\nm += t", "m[:] = {}", "m[:, ::-1] = {}", "m *= {}", "b = b + ({} + m).sum(0)"


def expression(chance, operands, depth, forms=FORMS):
    if not depth:
        return chance.choice(operands)
    parts = (expression(chance, operands, chance.randrange(depth), forms) for _ in range(2))
    return chance.choice(forms).format(*parts)


@pytest.mark.random
@pytest.mark.parametrize("seed", seeds(24))
def test_they_match_numba(tmp_path, seed):
    chance = random.Random(seed)
    first, second = (expression(chance, OPERANDS, 3) for _ in range(2))
    body = f"{chance.choice(STATEMENTS).format(first)}\nreturn {second}, b"
    result = simulated(tmp_path, body, decorator=chance.choice(["", "@njit(parallel=True)"]))
    assert (faults(result), result.check.status) == ([], "match"), (body, result.check.detail)


@pytest.mark.random
@pytest.mark.parametrize("seed", seeds(24))
def test_they_take_as_long_as_their_loops(tmp_path, seed):
    chance = random.Random(seed)
    text = expression(chance, ("a[i]", "b[i]", "z[i]", "x"), 3, FORMS[:5]) + " + a[i]"
    size, has_threads = chance.choice([4000, 10**5, 10**7]), chance.random() < 0.5
    loop = f"for i in {'prange' if has_threads else 'range'}(len(m)):\n    m[i] = {text}"
    times = []
    for body in (f"m[:] = {text.replace('[i]', '')}", loop):
        function, _ = written(tmp_path, body, decorator=f"@njit(parallel={has_threads})")
        arrays = [simphi.array(size) for _ in range(5)]
        times.append(simphi.simulate(function, *arrays, 1, 0.5, check=False).warm_call_s)
    assert times[0] == pytest.approx(times[1], rel=0.1), text
