"""What Intel's runtime does with each clause, judged by the values and the bytes that move."""

import numpy as np
import pytest

import simphi
from host_programs import TWO_CARDS, faults, spans

X = np.arange(1000.0)
NO_CARDS = {"OFFLOAD_DEVICES": "none"}

# A program, then the elements that go to the card and back, and the `x` and `y` that it leaves.
TRANSFERS = {
    "in and out": ("host.offload(double, y, x, in_=x, out=y)", 1000, 1000, X, 2 * X),
    "by name": ("host.offload(double, y, x, in_='x', out='y')", 1000, 1000, X, 2 * X),
    "unlisted is inout": ("host.offload(double, y, x)", 2000, 2000, X, 2 * X),
    "length": ("host.offload(bump, x[:10], inout=x, length=10)", 10, 10, X + (X < 10), 0),
    "section": (
        "host.offload(bump, x[990:], inout=x, section=(990, 10))",
        *(10, 10, X + (X >= 990), 0),
    ),
    "strided view": ("host.offload(bump, x[::2])", 500, 500, X + (X % 2 == 0), 0),
    "into, both ways": (
        """
        z = np.empty(1000)
        host.transfer(in_=x, into=z, free_if=False)
        host.transfer(out=z, into=y, alloc_if=False)
        """,
        *(1000, 1000, X, X),
    ),
    "a kept buffer, reached by a length of 0": (
        """
        host.transfer(in_=x, free_if=False)
        host.offload(bump, x, in_=x, length=0, **KEPT)
        host.transfer(out=x, alloc_if=False)
        """,
        *(1000, 1000, X + 1, 0),
    ),
    "a part of a kept buffer": (
        """
        host.offload(bump, x, in_=x, free_if=False)
        host.transfer(out=x[500:510], alloc_if=False, free_if=False)
        host.offload(total, x, nocopy=x, free_if=True)
        """,
        *(1000, 10, X + ((X >= 500) & (X < 510)), 0),
    ),
    "a pragma copies whatever the count is": (
        """
        host.transfer(in_=x, free_if=False)
        host.offload(bump, x, inout=x)
        host.transfer(nocopy=x, free_if=True)
        """,
        *(2000, 1000, X + 1, 0),
    ),
    "if false": ("host.offload(double, y, x, in_=x, out=y, if_=False)", 0, 0, X, 2 * X),
    "map": ("host.target(double, y, x, to=x, from_=y)", 1000, 1000, X, 2 * X),
    "a map copies only at the first entry and the last exit": (
        """
        with host.target_data(tofrom=x):
            for _ in range(3):
                host.target(bump, x, tofrom=x)
        """,
        *(1000, 1000, X + 3, 0),
    ),
    "map always": (
        """
        with host.target_data(alloc=x):
            host.target(bump, x, tofrom=x, always=True)
        """,
        *(1000, 1000, X + 1, 0),
    ),
    "update": (
        """
        host.enter_data(alloc=x)
        host.update(to=x)
        host.target(bump, x)
        host.update(from_=x)
        host.exit_data(release=x)
        """,
        *(1000, 1000, X + 1, 0),
    ),
    "update of unmapped data": ("host.update(to=x, from_=y)", 0, 0, X, 0),
    "a map of length 0": ("host.enter_data(to=host.item(x, length=0))", 0, 0, X, 0),
    "delete ends every reference": (
        "host.enter_data(to=x)\nhost.enter_data(to=x)\nhost.exit_data(delete=x)",
        *(1000, 0, X, 0),
    ),
    "depend orders nowait": (
        """
        host.target(bump, x, nowait=True, depend_out=x)
        host.target(double, y, x, to=x, from_=y, nowait=True, depend_in=x)
        host.taskwait()
        """,
        *(2000, 2000, X + 1, 2 * X + 2),
    ),
}  # fmt: skip


@pytest.mark.parametrize("case", TRANSFERS)
def test_what_moves(program, case):
    body, sent, returned, x, y = TRANSFERS[case]
    indent = " " * 8 * body.startswith("\n")
    result = program(f"{body}\n{indent}return x, y")
    assert faults(result) == []
    assert (result.offload.to_card_bytes, result.offload.to_host_bytes) == (8 * sent, 8 * returned)
    np.testing.assert_array_equal(result.value[0], x)
    np.testing.assert_array_equal(result.value[1], y)


def test_alloc_takes_only_the_listed_elements(program):
    def allocated(clause):
        body = f"host.transfer(in_=x, section=(900, 100){clause})"
        return (
            program(body, env={"OFFLOAD_REPORT": 3}).stdout.partition("on target: ")[2].split()[0]
        )

    assert (allocated(""), allocated(", alloc=(900, 100)")) == ("size=8000", "size=800")


@pytest.mark.parametrize(("first", "offset"), [(8, 64), (1, 0)])
def test_align_keeps_the_low_bits_of_an_aligned_address_only(program, first, offset):
    result = program(f"host.transfer(in_=x[{first}:], align=64)", env={"OFFLOAD_REPORT": 3})
    assert f" offset={offset}\n" in result.stdout


@pytest.mark.parametrize(("target", "card"), [(None, 0), (-1, 0), (1, 1), (2, 0), (7, 1)])
def test_the_target_is_taken_modulo_the_cards(program, target, card):
    result = program(f"host.offload(bump, x, target={target})", machine=TWO_CARDS)
    assert [span.lane for span in spans(result, "compute")] == [f"card {card}"]


@pytest.mark.parametrize(
    ("clauses", "env", "expected"),
    [
        ("", {}, ("OFFLOAD_SUCCESS", 0, 8000, 8000, 1)),
        ("if_=False", {}, ("OFFLOAD_DISABLED", -1, 0, 0, 1)),
        ("optional=True", NO_CARDS, ("OFFLOAD_UNAVAILABLE", -1, 0, 0, 1)),
        ("mandatory=True", NO_CARDS, ("OFFLOAD_UNAVAILABLE", -1, 0, 0, 0)),
    ],
)
def test_status(program, clauses, env, expected):
    body = f"""
        s = host.status()
        host.offload(bump, x, status=s, {clauses})
        return s.result, s.device_number, s.data_sent, s.data_received, x[0]
    """
    result = program(body, env=env)
    assert result.ok and result.value == expected


def test_status_catches_a_full_card_and_leaves_the_table_whole(program):
    body = """
        import simphi
        s = host.status()
        host.transfer(in_=[x, simphi.array(2**32)], free_if=False, status=s)
        return s.result
    """
    result = program(body)
    assert result.value == "OFFLOAD_OUT_OF_MEMORY" and faults(result) == []


@pytest.mark.parametrize("call", ["target(bump, x)", "offload_shared(bump, x)"])
def test_openmp_and_cilk_fall_back_to_the_host(program, call):
    result = program(f"x = host.shared(x)\nhost.{call}\nreturn x[0]", env=NO_CARDS)
    assert result.value == 1 and [d.id for d in result.diagnostics] == ["ran-on-host"]
    assert [span.lane for span in spans(result, "compute")] == ["host"]


def test_a_value_comes_back_from_the_offload_or_from_its_wait(program):
    body = "a = host.offload(total, x)\nhost.offload(total, x, signal=1)\nreturn a, host.wait(1)"
    result = program(body, check=True)
    assert result.value == (499_500, 499_500) and result.check.status == "match"


def test_polling_ends_when_the_offload_does(program):
    body = """
        host.offload(bump, x, signal="a")
        polls = 0
        while not host.signaled("a"):
            polls += 1
        return polls, host.time(), x[0]
    """
    result = program(body)
    polls, time, value = result.value
    assert polls > 0 and value == 1 and faults(result) == []
    assert time == pytest.approx(spans(result, "transfer")[-1].end_s)


@pytest.mark.parametrize(("stride", "pages"), [(1, 64), (8 * 512, 8)])
def test_shared_memory_moves_the_pages_that_a_call_touches(program, stride, pages):
    body = f"""
        x = host.shared(np.ones(64 * 512))
        for _ in range(2):
            host.offload_shared(bump, x[::{stride}])
        x[0] = 7
        host.offload_shared(bump, x[::{stride}])
        return x[0], x[{stride}]
    """
    result = program(body)
    assert result.value == (8, 4) and faults(result) == []
    assert result.offload.to_card_bytes == (pages + 1) * 4096  # later, only what the host changed
    assert result.offload.to_host_bytes == 3 * pages * 4096


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("offload(bump, x, inuot=x)", "inout"),
        ("offload(bump, x, in_='z')", "no argument 'z'"),
        ("offload(bump, x, y)", "cannot be called so"),
        ("transfer(in_=x, out=y)", "one way"),
        ("transfer(in_=3.0)", "lists arrays"),
        ("transfer(in_=x, align=48)", "power of two"),
        ("offload(bump, x, inout=x, into=y)", "`into` needs"),
        ("offload(bump, x, optional=True, mandatory=True)", "not both"),
        ("offload(bump, x, target='mic')", "whole number"),
    ],
)
def test_a_malformed_call_is_refused_at_its_line(program, call, message):
    with pytest.raises(simphi.InputError, match=rf"program.py:32: .*{message}"):
        program(f"host.{call}")
