"""A draft of a program's code, and its full code, give one result."""

from pathlib import Path

import pytest

import simphi

PROGRAMS = Path(__file__).parents[1] / "frontend/c"
NAMES = "portable/worksharing.c", "portable/target.c", "portable/tasks.c", "cpp/sorting.cpp"


@pytest.mark.parametrize("name", [*NAMES, "cpp/bodies.cpp"])
def test_outgrowing_a_draft_changes_nothing(name, monkeypatch):
    drafted = simphi.run(PROGRAMS / name, threads=4)
    monkeypatch.setattr("simphi.execute.budget.DRAFT_OPERATIONS", 1000)
    assert simphi.run(PROGRAMS / name, threads=4).to_dict() == drafted.to_dict()
