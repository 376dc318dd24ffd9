import pytest

from mutated_c import BUDGETS, outcome
from seeds import seeds


@pytest.mark.random
@pytest.mark.parametrize("seed", seeds(60))
@pytest.mark.parametrize("suffix", [".c", ".cpp"])
def test_a_mutated_source_ends_in_diagnostics_with_lines(seed, suffix, tmp_path, monkeypatch):
    for name, operations in BUDGETS.items():
        monkeypatch.setattr(f"simphi.execute.budget.{name}", operations)
    for found in outcome(seed, suffix, tmp_path):
        assert found.position.file.endswith(f"mutated{suffix}") and found.position.line
