import pytest

from mutated_c import BUDGETS, outcome
from seeds import seeds


@pytest.mark.random
@pytest.mark.parametrize("seed", seeds(60))
def test_a_mutated_source_ends_in_diagnostics_with_lines(seed, tmp_path, monkeypatch):
    for name, operations in BUDGETS.items():
        monkeypatch.setattr(f"simphi.execute.budget.{name}", operations)
    for found in outcome(seed, tmp_path):
        assert found.position.file.endswith("mutated.c") and found.position.line
