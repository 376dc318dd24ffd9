"""What it costs a kernel to make arrays, wherever it runs."""

import numpy as np
import pytest

import simphi
from array_kernels import arguments, simulated, written

PAIRS = """
    total = 0.0
    for i in range(len(m.T)):
        for j in range(len(m.T)):
            d = m.T[j, :3] - m.T[i, :3]
            total += d[0] * d[1] + d[2]
    return total
"""
NEW = "t = np.empty_like(a)\nfor i in prange(len(a)):\n    t[i] = 2 * a[i]\nreturn t"
GIVEN = "for i in prange(len(a)):\n    b[i] = 2 * a[i]"


def large(folder, body, size, **settings):
    arrays = [simphi.array(size) for _ in range(2)]
    defaults = {"machine": "knl-7250", "repeat": 2}
    return simphi.simulate(
        written(folder, body)[0], *arrays, *arguments()[2:], **defaults | settings
    )


def test_pages_are_faulted_in_once_unless_malloc_gives_them_back(tmp_path):
    for size, is_kept in ((10**6, True), (10**7, False)):
        new, given = (large(tmp_path, body, size, threads=1, check=False) for body in (NEW, GIVEN))
        assert new.first_call_s > 1.2 * given.first_call_s
        assert (new.warm_call_s < 1.1 * given.warm_call_s) == is_kept


def test_a_huge_array_is_only_described(tmp_path):
    result = large(tmp_path, NEW, 4 * 10**9)
    assert (result.bytes, result.counts, result.check.status) == (64 * 10**9, "bounds", "skipped")
    with pytest.raises(simphi.InputError, match="out-of-memory"):
        simulated(tmp_path, "return np.ones(10**11)")


def test_a_temporary_costs_its_allocation_and_advice_says_so(tmp_path):
    function, text = written(tmp_path, PAIRS)
    advice = simphi.advise(function, *arguments(), machine="knl-7250")
    (found,) = [x for x in advice.recommendations if x.id == "remove-temporary"]
    assert "d = " in text.splitlines()[found.line - 1] and found.gain > 2


def test_advice_shares_a_statement_among_threads(tmp_path):
    function, _ = written(tmp_path, "a[:] = np.sqrt(b)")
    advice = simphi.advise(function, np.ones(10**6), np.ones(10**6), *arguments()[2:])
    assert any("parallel=True" in x.message and x.gain > 10 for x in advice.recommendations)


@pytest.mark.parametrize("chunks", [1, 4])
def test_an_offload_returns_a_new_array_and_keeps_a_temporary(tmp_path, chunks):
    settings = {"machine": "knl-pcie", "offload": {"chunks": chunks}, "repeat": 1}
    new = large(tmp_path, NEW, 10**6, **settings)
    assert (new.offload.to_card_bytes, new.offload.to_host_bytes) == (8 * 10**6,) * 2
    assert new.check.status == "match"
    kept = large(tmp_path, NEW.replace("return t", "return t[0]"), 10**6, **settings)
    assert kept.offload.to_host_bytes == 0


def test_the_exact_cache_model_follows_new_arrays(tmp_path):
    fast, exact = (large(tmp_path, NEW, 10**5, threads=4, cache_model=x) for x in ("fast", "exact"))
    assert exact.warm_call_s == pytest.approx(fast.warm_call_s, rel=0.2)


def test_a_host_program_draws_anew_in_each_call(program):
    body = """
        def draw():
            return np.random.random(3) * 2
        print(host.run(draw)[0] != host.run(draw)[0])
        host.offload(draw)
    """
    result = program(body, check=True)
    assert (result.stdout, result.check.status) == ("True\n", "match")
    assert "untimed-result" in [x.id for x in result.diagnostics]
