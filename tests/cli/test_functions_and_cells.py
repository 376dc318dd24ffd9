"""A function and its arguments stand in for a scenario, and so does a notebook's cell."""

import nbformat
import numpy as np
import pytest
from nbclient import NotebookClient

import simphi
from simphi.cli.notebook import run_cell


def scale(a, factor=1.0, repeat=1):
    return a * factor * repeat


def repeated(a, repeat):
    return a * repeat


def test_arguments_go_by_keyword_too():
    result = simphi.simulate(scale, a=np.ones(3), factor=2.0, repeat=3)
    assert (list(result.value), result.repeat) == ([2, 2, 2], 3)
    assert list(simphi.simulate(repeated, np.ones(1), repeat=3).value) == [3]
    assert simphi.advise(scale, np.ones(99), factor=2.0, tries=False).survey


def test_a_sweep_varies_settings_and_numbers():
    rows = simphi.sweep(scale, np.ones(99), factor=[1.0, 2.0], machine=["knl-7250", "knc-7120p"])
    assert {(row["params.factor"], row["machine"]) for row in rows} == {
        (factor, machine) for factor in (1, 2) for machine in ("knl-7250", "knc-7120p")
    }


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: simphi.simulate(scale, np.ones(1), a=np.ones(1)), "given twice"),
        (lambda: simphi.advise("triad", 5), "Only a function"),
        (lambda: simphi.sweep(scale, np.ones(1), threads=[1, 2], jobs=2), "in a file"),
    ],
)
def test_a_wrong_call(call, words):
    with pytest.raises(simphi.InputError, match=words):
        call()


def test_a_cell_runs_a_program(tmp_path):
    cells = [
        "import simphi",
        '%%simphi machine=knc-7120p\n#include <stdio.h>\nint main() { printf("from <C>"); }',
        "%%simphi\n#include <iostream>\nint main() { std::cout << 6 * 7; }",
        "print(_.stdout)",
        "%%simphi lab.c\nint main() { return x; }",
    ]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(x) for x in cells])
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    _, in_c, _, printed, wrong = (cell.outputs for cell in notebook.cells)
    assert "knc-7120p" in (page := in_c[0].data["text/html"]) and "from &lt;C&gt;" in page
    assert printed[0].text == "42\n"
    assert wrong[0].text.startswith("lab.c:2: error")


def test_a_cell_may_be_named_as_fortran():
    assert run_cell("lab.f90", "print '(i0)', 6 * 7\nend\n").stdout == "42\n"
