"""The examples in the manual work as they are written, and its links hold."""

import io
import re
import runpy
import shlex
import shutil
from contextlib import redirect_stdout
from pathlib import Path

import nbformat
import numpy as np
import pytest
import yaml
from nbclient import NotebookClient
from numba import njit

import simphi
from simphi.cli import main
from simphi.course.exercise import Exercise
from simphi.course.observation import observe
from simphi.course.verification import verify

ROOT = Path(__file__).parents[2]
README = ROOT / "README.md"
PAGES = sorted([*ROOT.glob("docs/*.md"), *ROOT.glob("docs/*.ipynb")])


def blocks(page, language):
    fenced = re.findall(r"^```(\w*)\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S)
    return [text for kind, text in fenced if kind == language]


def run_commands(page, start="simphi "):
    """The exit status and the output of each that stands in a plain block."""
    lines = [line for line in "".join(blocks(page, "")).splitlines() if line.startswith(start)]
    assert lines
    for line in lines:
        with pytest.raises(SystemExit) as exit, redirect_stdout(io.StringIO()) as output:
            main(shlex.split(line, comments=True)[1:])
        yield exit.value.code, output.getvalue()


def save(page, language, *names):
    for name, text in zip(names, blocks(page, language), strict=True):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_readme():
    save("README.md", "python", "kernels.py")
    save("README.md", "yaml", "triad.yaml")
    shutil.copy(ROOT / "workloads/c/c_first_offload.c", "lab.c")
    statuses, outputs = zip(*run_commands("README.md"), strict=True)
    assert set(statuses) == {0}
    assert not missing_lines("docs/results.md", outputs[0])  # the timeline of double-buffering


def test_the_page_on_fortran():
    save("docs/fortran.md", "fortran", "lab.f90")
    ran = list(run_commands("docs/fortran.md"))
    assert {status for status, _ in ran} == {0} and "200000. after" in ran[0][1]


def test_the_page_on_openmp():
    save("docs/openmp.md", "c", "lock.c")
    result = simphi.run("lock.c")
    assert result.stdout == "199990000\n"
    assert [x.position.line for x in result.diagnostics if x.id == "contention"] == [10]


def test_the_tutorial():
    save("docs/tutorial.md", "python", "wave.py")
    save("docs/tutorial.md", "yaml", "wave.yaml", "card.yaml")
    statuses, outputs = zip(*run_commands("docs/tutorial.md"), strict=True)
    first, advice, _, _, card, *_ = outputs
    assert set(statuses) == {0} and "8 lanes" in first and "offload-does-not-pay" in card
    assert "parallelize" in advice and "float-literals" in advice


@pytest.mark.parametrize("page", ["advice", "reports"])
def test_the_commands_of_a_page(page):
    assert {status for status, _ in run_commands(f"docs/{page}.md")} == {0}


def missing_lines(page, output):
    """Those of the page's first sample of output that the real output lacks."""
    return set(blocks(page, "text")[0].splitlines()) - set(output.splitlines())


def test_the_page_on_the_survey():
    statuses, outputs = zip(*run_commands("docs/survey.md"), strict=True)
    assert set(statuses) == {0} and not missing_lines("docs/survey.md", outputs[0])


def test_the_page_on_vectorization():
    save("docs/vectorization.md", "python", "running_sum.py")
    result = simphi.run("running_sum.py")
    assert result.check.status == "mismatch"
    assert "forced-dependence" in {x.id for x in result.diagnostics}


def test_the_notebook():
    notebook = nbformat.read(ROOT / "docs/tour.ipynb", 4)
    NotebookClient(notebook, timeout=None, startup_timeout=600).execute()
    shown = [
        {kind for x in cell.get("outputs", ()) for kind in x.get("data", ())}
        for cell in notebook.cells
    ]
    assert "text/html" in shown[1] and all("image/png" in kinds for kinds in shown[3::2])


def test_the_page_on_exercises():
    assert [status for status, _ in run_commands("docs/exercises.md")] == [0, 0, 1]


def test_the_exercise_of_the_page_on_teaching():
    save("docs/teaching.md", "yaml", "own/exercise.yaml", "own/solution/variants.yaml")
    save("docs/teaching.md", "python", "own/main.py", "own/starter/work.py", "own/solution/work.py")
    Path("own/solution/scenario.yaml").write_text("threads: 68")
    found = verify(Exercise.read(Path("own")), observe)
    assert [x for x in found.verdicts if not x.is_fair] == [] and len(found.verdicts) > 8


@pytest.mark.parametrize("page", ["scenarios", "sweeps", "offload"])
def test_the_scenarios_of_a_page(page):
    texts = blocks(f"docs/{page}.md", "yaml")
    assert texts
    for text in texts:
        Path("s.yaml").write_text(text)
        assert simphi.run("s.yaml", check=False).ok


@pytest.mark.parametrize("page", ["python", "sweeps"])
def test_the_script_of_a_page(page):
    save(f"docs/{page}.md", "python", "script.py")
    runpy.run_path("script.py")  # it has assertions of its own


def test_the_yaml_of_machines_and_threads():
    named, own = blocks("docs/machines.md", "yaml")
    Path("own.yaml").write_text(own)
    for text in named, "machine: own.yaml", *blocks("docs/threads.md", "yaml"):
        keys = {"workload": "triad", "check": False} | yaml.safe_load(text)
        assert simphi.run(keys).ok


def test_the_yaml_of_compilers():
    (text,) = blocks("docs/compilers.md", "yaml")
    result = simphi.run(yaml.safe_load(text))
    assert result.ok and "unknown-option" not in {found.id for found in result.diagnostics}


def test_the_kernels_of_the_references():
    Path("k.py").write_text(blocks("docs/scenarios.md", "python")[0])
    assert simphi.run("k.py", params={"n": 3, "s": 2}).arrays["a"].tolist() == [2, 2, 2]
    save("docs/kernels.md", "python", "saxpy.py", "shift.py", "distances.py", "squared.py")
    assert simphi.run("saxpy.py").check.status == "match"
    shift = runpy.run_path("shift.py")["shift"]
    assert simphi.simulate(shift, np.zeros(9), 4).arrays["a"].tolist() == [0] * 4 + [1] * 4 + [2]
    distances = runpy.run_path("distances.py", {"np": np})["distances"]
    assert simphi.simulate(distances, np.array([[0.0, 0], [3, 4]]), 0).value.tolist() == [0, 5]
    squared = runpy.run_path("squared.py", {"njit": njit})["squared_error"]
    result = simphi.simulate(squared, np.ones(9), np.full(9, 3.0))
    assert result.value == 36 and "fused-loops" in {x.id for x in result.diagnostics}


def test_every_advice_is_listed():
    source = "".join(x.read_text() for x in (ROOT / "simulator/simphi/advice").glob("*.py"))
    ids = set(re.findall(r'\b(?:Fix|setting)\(\s*"([a-z-]+)"', source))
    page = (ROOT / "docs/advice.md").read_text()
    assert len(ids) > 15 and {id for id in ids if f"`{id}`" not in page} == set()


def test_the_page_on_offload(tmp_path):
    (tmp_path / "program.py").write_text(blocks("docs/offload.md", "python")[0])
    result = simphi.run(tmp_path / "program.py", params={"n": 5})
    assert result.ok and result.stdout.startswith("285 after")  # the squares of 0 to 9


def test_the_page_on_c(tmp_path):
    (tmp_path / "lab.c").write_text(blocks("docs/c.md", "c")[0])
    result = simphi.run(tmp_path / "lab.c", params={"N": 6})
    assert result.ok and result.stdout.startswith("10 after")


def prose(page):
    """Its text without the fenced blocks. Of a notebook, that of the Markdown cells."""
    if page.suffix == ".ipynb":
        cells = nbformat.read(page, 4).cells
        return "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)


def links(page):
    """The file and the anchor of each relative link or image."""
    found = re.findall(r'(?:\]\(|src=")(?!https?:)([^)"#]*)#?([^)"]*)', prose(page))
    return [((page.parent / (file or page.name)).resolve(), anchor) for file, anchor in found]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere():
    broken = [
        (page.name, target.name, anchor)
        for page in [README, *PAGES]
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert broken == []


def test_the_readme_lists_every_page_once():
    listed = re.findall(r"^\| \[[^]]+\]\(docs/([^)]+)\)", README.read_text(), re.M)
    assert sorted(listed) == sorted(page.name for page in PAGES)


def test_every_source_file_that_a_page_names_exists():
    package = ROOT / "simulator/simphi"
    missing = [
        (page.name, name)
        for page in PAGES
        for name in re.findall(r"`((?:\w+/)+\w+\.(?:py|csv))`", prose(page))
        if not any((folder / name).exists() for folder in (ROOT, package, package.parent))
        and not name.startswith(("starter/", "solution/"))  # which are inside an exercise
    ]
    assert missing == []
