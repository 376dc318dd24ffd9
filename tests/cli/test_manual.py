"""The examples in the manual work as they are written, and its links hold."""

import re
import runpy
import shlex
from pathlib import Path

import pytest

import simphi
from simphi.cli import main

ROOT = Path(__file__).parents[2]


def blocks(page, language):
    fenced = re.findall(r"^```(\w*)\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S)
    return [text for kind, text in fenced if kind == language]


def test_the_readme(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("kernels.py").write_text(blocks("README.md", "python")[0])
    Path("triad.yaml").write_text(blocks("README.md", "yaml")[0])
    commands = re.findall(r"^simphi (\w+ triad.*)", "".join(blocks("README.md", "")), re.M)
    assert commands
    for command in commands:
        with pytest.raises(SystemExit, match=r"^0$"):
            main(shlex.split(command))


def test_the_page_on_scenarios(tmp_path):
    for text in blocks("docs/scenarios.md", "yaml"):
        (tmp_path / "s.yaml").write_text(text)
        assert simphi.run(tmp_path / "s.yaml", check=False).ok
    kernel, script = blocks("docs/scenarios.md", "python")
    (tmp_path / "k.py").write_text(kernel)
    assert simphi.run(tmp_path / "k.py", params={"n": 3, "s": 2}).arrays["a"].tolist() == [2, 2, 2]
    (tmp_path / "script.py").write_text(script)
    assert len(runpy.run_path(str(tmp_path / "script.py"))["sweep"].points) == 7


def test_the_page_on_offload(tmp_path):
    (tmp_path / "program.py").write_text(blocks("docs/offload.md", "python")[0])
    result = simphi.run(tmp_path / "program.py", params={"n": 5})
    assert result.ok and result.stdout.startswith("285 after")  # the squares of 0 to 9


def test_the_page_on_c(tmp_path):
    (tmp_path / "lab.c").write_text(blocks("docs/c.md", "c")[0])
    result = simphi.run(tmp_path / "lab.c", params={"N": 6})
    assert result.ok and result.stdout.startswith("10 after")


def test_every_link_leads_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            headings = re.findall(r"^#+ (.*)", (page.parent / (file or page)).read_text(), re.M)
            anchors = [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
            assert anchor in ["", *anchors], (page.name, file, anchor)
