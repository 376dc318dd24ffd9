from mutated_c import BUDGETS, outcome


def test_a_mutated_source_ends_in_diagnostics_with_lines(tmp_path, monkeypatch):
    for name, operations in BUDGETS.items():
        monkeypatch.setattr(f"simphi.execute.budget.{name}", operations)
    for seed in range(25):
        for found in outcome(seed, tmp_path):
            assert found.position.file.endswith("mutated.c") and found.position.line, seed
