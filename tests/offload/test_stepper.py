"""A survey's steps say who holds what after each directive, against sizes worked out by hand."""

import pytest

import simphi
from simphi.offload import stepper
from simphi.result.stored import restored

START = """\
import numpy as np

def bump(x):
    for i in range(len(x) // 2):
        x[i] += 1

def main(host):
    x = np.zeros(1000)
"""
KEEP = "alloc_if=False, free_if=False"


@pytest.fixture
def survey(tmp_path):
    def run(*lines, **settings):
        (tmp_path / "p.py").write_text(START + "".join(f"    {line}\n" for line in lines))
        return simphi.advise(tmp_path / "p.py", tries=False, **settings)

    return run


def states(advice):
    return [
        (x.stale_bytes, x.lost_bytes, [(b.card, b.newer_bytes, b.is_stale) for b in x.buffers])
        for step in advice.stepping.steps
        for x in step.arrays
    ]


def test_each_side_is_stale_until_the_bytes_that_changed_have_moved(survey):
    advice = survey(
        "host.transfer(in_=x, free_if=False)",
        "x[900] = 5; host.offload(bump, x, nocopy=x)",
        f"host.transfer(in_=x[800:], {KEEP})",
        f"host.transfer(out=x[:100], {KEEP})",
        "host.transfer(nocopy=x, free_if=True)",
        "x[:] = 7",
    )
    assert states(advice) == [
        (0, 0, [(0, 0, False)]),
        (4000, 0, [(0, 4000, True)]),
        (4000, 0, [(0, 4000, False)]),
        (3200, 0, [(0, 3200, False)]),
        (0, 3200, []),
        (0, 0, []),
    ]
    assert [step.directive.line for step in advice.stepping.steps[:-1]] == [9, 10, 11, 12, 13]


def test_a_result_of_one_card_makes_anothers_copy_stale(survey):
    lines = "host.transfer(in_=x, free_if=False, target=1)", "host.offload(bump, x, target=0)"
    assert states(survey(*lines, **{"machine.cards": 2}))[1] == (0, 0, [(1, 0, True)])


def test_an_offload_is_in_flight_until_the_host_has_waited(survey):
    lines = "host.offload(bump, x, signal=1)", "host.offload(bump, x.copy())", "host.wait(1)"
    advice = survey(*lines)
    steps, timeline = advice.stepping.steps, advice.offload.timeline
    flights = [[(x.directive.signal, x.has_ended) for x in step.in_flight] for step in steps]
    assert flights == [[("1", False)], [("1", True)], [], []]
    moved = [x.line for x in advice.stepping.origins if timeline[x.span].kind == "transfer"]
    assert sorted(moved) == [9, 9, 10, 10]


def test_shared_pages_are_stale_once_the_host_writes_them(survey):
    lines = "s = host.shared(x)", "host.offload_shared(bump, s)", "s[0] = 9"
    assert states(survey(*lines)) == [(0, 0, [(0, 0, False)]), (0, 0, [(0, 0, True)])]


def test_steps_beyond_the_limit_are_counted_and_change_no_figure(survey, tmp_path, monkeypatch):
    monkeypatch.setattr(stepper, "MOST_STEPS", 3)
    advice = survey("for _ in range(5): host.offload(bump, x)")
    assert (len(advice.stepping.steps), advice.stepping.omitted) == (3, 3)
    plain = simphi.run(tmp_path / "p.py").to_dict()
    assert "stepping" not in plain and restored(advice.to_dict()).to_dict() == plain
