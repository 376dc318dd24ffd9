"""Runs each file in `cases/` as the command does, and checks what its first comments claim."""

import json
import re
import shutil
from collections import defaultdict
from pathlib import Path

import pytest

CASES = Path(__file__).parent / "cases"
CLAIM = re.compile(r"(?://|#|!) (\w+): (.*)")
NUMBER = re.compile(r"(?<![\w.])-?(?:\d+\.?\d*(?:e[-+]?\d+)?|nan|inf)(?!\w)")


def claims_of(path):
    claims = defaultdict(list)
    for line in path.read_text().splitlines():
        if not (found := CLAIM.fullmatch(line)):
            break
        claims[found[1].lower()].append(found[2])
    return claims


def outcome(command, name, function, settings):
    """The result's JSON, with the `exit` status, any `refusal` and the printed numbers `x`."""
    options = [word for setting in settings for word in ("--set", setting)]
    status, out, refusal = command(
        "run", f"{name}:{function}" if function else name, "--json", *options
    )
    result = {"diagnostics": [], "stdout": "", **(json.loads(out) if out else {})}
    numbers = [float(word) for word in NUMBER.findall(result["stdout"])]
    return result | {"exit": status, "refusal": refusal, "x": numbers}


def near(a, b, factor):
    return b / factor <= a <= b * factor


@pytest.mark.parametrize("case", sorted(str(x.relative_to(CASES)) for x in CASES.glob("*/*.*")))
def test_a_case_has_its_right_outcome(case, command, tmp_path, monkeypatch):
    path = Path(shutil.copy(CASES / case, tmp_path))
    monkeypatch.chdir(tmp_path)
    claims = claims_of(path)
    assert claims["right"]

    def again(*settings, function=(claims["function"] or [None])[0]):
        return outcome(command, path.name, function, [*claims["set"], *settings])

    r = again()
    wants_diagnostic = claims["reports"] or claims["says"]
    assert str(r["exit"]) in (claims["exit"] or ("01" if wants_diagnostic else "0")), r["refusal"]
    ids = " ".join(found["id"] for found in r["diagnostics"])
    messages = " ".join(found["message"] for found in r["diagnostics"]) + r["refusal"]
    assert all(r["stdout"].split() == text.split() for text in claims["prints"]), r["stdout"]
    assert all(re.search(pattern, ids) for pattern in claims["reports"]), ids
    assert not any(re.search(pattern, ids) for pattern in claims["lacks"]), ids
    assert all(re.search(pattern, messages, re.IGNORECASE) for pattern in claims["says"]), messages
    for claim in claims["holds"]:
        assert eval(claim, {"r": r, "x": r["x"], "again": again, "near": near}), (claim, r["x"])
