import pytest

from mutated_c import BUDGETS, outcome


@pytest.mark.parametrize("first", [0, 20])
def test_a_mutated_source_ends_in_diagnostics_with_lines(first, tmp_path, monkeypatch):
    for name, operations in BUDGETS.items():
        monkeypatch.setattr(f"simphi.execute.budget.{name}", operations)
    for seed in range(first, first + 20):
        for found in outcome(seed, tmp_path):
            assert found.position.file.endswith("mutated.c") and found.position.line, seed
