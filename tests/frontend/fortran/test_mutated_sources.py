import random
from pathlib import Path

import pytest

import simphi
from mutated_c import BUDGETS
from mutated_fortran import mutated
from seeds import seeds

PROGRAMS = sorted((Path(__file__).parent / "programs").iterdir())


@pytest.mark.random
@pytest.mark.parametrize("seed", seeds(60))
def test_a_mutated_source_ends_in_diagnostics_with_lines(seed, tmp_path, monkeypatch):
    for name, operations in BUDGETS.items():
        monkeypatch.setattr(f"simphi.execute.budget.{name}", operations)
    original = random.Random(seed).choice(PROGRAMS)
    (path := tmp_path / original.name).write_text(mutated(original.read_text(), seed))
    try:
        found = simphi.run(path, threads=4).diagnostics
    except simphi.InputError as error:
        assert (found := error.diagnostics)
    assert all(x.position.file == str(path) and x.position.line for x in found)
