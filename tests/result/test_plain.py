import json

import numpy as np

from sample_results import sample_result
from simphi.diagnostics import Diagnostic, Position


def test_a_result_is_strict_json_without_its_arrays():
    result = sample_result(
        value=(np.float32(1.5), float("nan"), -np.inf),
        arrays={"a": np.ones(3)},
        diagnostics=(Diagnostic("id", "note", Position("k.py", 4), "Text."),),
    )
    data = json.loads(json.dumps(result.to_dict(), allow_nan=False))
    assert data == result.to_dict()
    assert data["version"] == 1
    assert "arrays" not in data
    assert data["value"] == [1.5, "nan", "-inf"]
    assert data["placement"]["cores"] == [0, 0, 1, 1, 2]
    assert data["diagnostics"] == [
        {"id": "id", "severity": "note", "file": "k.py", "line": 4, "message": "Text."}
    ]
