"""Provokes every diagnostic from a user's input, and checks that none lacks a test or an entry."""

import ast
import asyncio
import json
import os
import re
import shlex
import sys
from pathlib import Path

import numpy as np
import pytest

import simphi
from diagnostic_examples import EXAMPLES, Said, expectation
from simphi.frontend.python.guesses import CONTIGUOUS, OVERLAP
from simphi.lab.bench import Bench
from simphi.lab.files import save
from simphi.lab.opening import open_project
from simphi.lab.scenario_text import with_key
from simphi.lab.worker import Worker

PACKAGE = Path(simphi.__file__).parent
PAGE = Path(__file__).parents[2] / "docs" / "diagnostics.md"
PRINTED = re.compile(r"(?m)^(?:simphi: )?(.*?): (error|warning|note): (.*) \[([a-z-]+)\]$")


def diagnostics_of(command, words):
    """What the command prints on standard error, and what the result of a run holds."""
    is_run = words[0] == "run" and "--csv" not in words
    _, output, errors = command(*words, *["--json"] * is_run)
    said = [Said(place, kind, id, text) for place, kind, text, id in PRINTED.findall(errors)]
    for found in json.loads(output)["diagnostics"] if is_run and output else ():
        place = f"{found['file']}:{found['line']}" if found["line"] else found["file"]
        said.append(Said(place, found["severity"], found["id"], found["message"]))
    return said


def is_at(said, place):
    return said.place.removeprefix(f"{Path.cwd()}{os.sep}") == place


def assert_said(expected, said):
    for wanted in expected:
        alike = [x for x in said if x[1:3] == wanted[1:3] and is_at(x, wanted.place)]
        assert any(wanted.words in x.words for x in alike), "\n".join(map(str, [wanted, *said]))


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda x: x.expected[0].id)
def test_an_example(example, command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in example.files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
    for name, value in example.limits.items():
        monkeypatch.setattr(name, value)
    for name in example.lacking:
        monkeypatch.setitem(sys.modules, name, None)
    words = shlex.split(example.command)
    while (word := words.pop(0)) != "simphi":
        monkeypatch.setenv(*word.split("="))
    assert_said(example.expected, diagnostics_of(command, words))


def set_a_key_that_an_alias_shares(folder):
    with_key("threads: &n 4\nrepeat: *n\n", "threads", "8")


def save_over_another_editor(folder):
    (folder / "k.py").write_text("def k(n=1): return n\n")
    project = open_project("k.py", folder)
    project.files["k.py"].text += "# mine\n"
    (folder / "k.py").write_text("def k(n=2): return n\n")
    save(project.files, project.folder, folder)


def run_code_that_ends_its_process(folder):
    (folder / "k.py").write_text("import os\nos._exit(1)\n")
    job = open_project("k.py", folder).job()
    asyncio.run(Worker(in_background=False).ask(Bench.checked, job))


IN_THE_LAB = {
    set_a_key_that_an_alias_shares: "the scenario: error cannot-set: cannot set 'threads' here",
    save_over_another_editor: "k.py: error changed-outside: nothing has been saved",
    run_code_that_ends_its_process: ": error run-stopped: crashed the process",
}


@pytest.mark.parametrize("action", IN_THE_LAB)
def test_an_action_in_the_lab(action, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(simphi.InputError) as refused:
        action(tmp_path)
    said = [Said(str(x.position), x.severity, x.id, x.message) for x in refused.value.diagnostics]
    assert_said([expectation(IN_THE_LAB[action])], said)


def shifted(a, b, m):
    a[m:] = a[:-m]
    return b.ravel()[1]


def test_a_wrong_guess_about_an_array_is_mended_and_not_reported():
    result = simphi.simulate(shifted, np.arange(4.0), np.arange(8.0)[::2], 1)
    assert (result.arrays["a"].tolist(), result.value) == ([0, 0, 1, 2], 2)
    assert not {OVERLAP, CONTIGUOUS} & {found.id for found in result.diagnostics}


# The ids in the source

NAMES_OF_IDS = {"id", "ids", "_FAILURES", "_GUARD_IDS"}
# Functions that return an id, alone or as the first of a pair.
CHOOSERS = {"id_at", "unsupported_id", "_explain"}


def takers(nodes):
    """The place of the parameter `id`, in each function or class that has one."""
    places = {"Diagnostic": {0}, "OutOfMemory": {0}, "Unsupported": {1}}
    for parent in (x for x in nodes if isinstance(x, ast.Module | ast.ClassDef | ast.FunctionDef)):
        for node in parent.body:
            if isinstance(node, ast.FunctionDef):
                names = [x.arg for x in node.args.args if x.arg != "self"]
                name = parent.name if node.name == "__init__" else node.name
                if "id" in names:
                    places.setdefault(name, set()).add(names.index("id"))
    return places


def expressions_of_ids(node, places):
    """The parts of this node whose values are ids, or tables of them."""
    match node:
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)):
            yield from (x for k, x in enumerate(node.args) if k in places.get(name, ()))
            yield from (x.value for x in node.keywords if x.arg == "id" and name in places)
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            yield from [node.value] * (name in NAMES_OF_IDS)
        case ast.FunctionDef(name=name):
            defaults = zip(node.args.args[::-1], node.args.defaults[::-1], strict=False)
            yield from (default for parameter, default in defaults if parameter.arg == "id")
            if name in CHOOSERS:
                yield from (x.value for x in ast.walk(node) if isinstance(x, ast.Return))


def literals(node):
    """The texts that an expression may have as its value, or first in it."""
    match node:
        case ast.Constant(value=str(text)):
            return [text]
        case ast.IfExp():
            parts = [node.body, node.orelse]
        case ast.BoolOp() | ast.Dict():
            parts = node.values
        case ast.Tuple():
            parts = node.elts[:1]
        case ast.Call(func=ast.Name(id="worded")):
            parts = node.args[1:]
        case _:
            parts = []
    return [text for part in parts for text in literals(part)]


def ids_in_the_source():
    """Advice has ids of its own, which docs/advice.md lists."""
    paths = (x for x in PACKAGE.rglob("*.py") if x.relative_to(PACKAGE).parts[0] != "advice")
    nodes = [node for path in paths for node in ast.walk(ast.parse(path.read_bytes()))]
    places = takers(nodes)
    ids = {id for node in nodes for x in expressions_of_ids(node, places) for id in literals(x)}
    for path in (x for x in (PACKAGE / "libc").rglob("*") if x.suffix in (".c", ".h")):
        ids |= set(re.findall(r'__(?:fail|refuse)\("([a-z-]+) ', path.read_text("utf-8")))
    return ids - {OVERLAP, CONTIGUOUS}  # which only make simphi compile the kernel again


def test_every_id_is_provoked_here_and_listed_in_the_manual():
    ids = ids_in_the_source()
    expected = [x for example in EXAMPLES for x in example.expected]
    expected += map(expectation, IN_THE_LAB.values())
    assert {x.id for x in expected} == ids, "add an example to examples/, or remove one"
    cells = re.findall(r"(?m)^\| (`.*?) \|", PAGE.read_text("utf-8"))
    assert {id for cell in cells for id in re.findall(r"`(.*?)`", cell)} == ids, PAGE.name
