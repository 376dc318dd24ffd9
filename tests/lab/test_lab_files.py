"""The lab's files without its page: opening, setting keys, and saving."""

import pytest

from sample_results import sample_result
from simphi.diagnostics import InputError
from simphi.lab.files import save
from simphi.lab.jobs import Outcome
from simphi.lab.opening import examples, open_example, open_project
from simphi.lab.runs import Curve, Run
from simphi.lab.scenario_text import with_key
from simphi.lab.views.timeline import Window, timeline_view
from simphi.offload.timeline import Span
from simphi.result.record import OffloadReport


@pytest.mark.parametrize(
    ("text", "key", "value", "expected"),
    [
        ("a: 1  # why\nb: 2", "a", "3", "a: 3  # why\nb: 2"),
        ("a: 1  # why\nb: 2\n", "a", None, "b: 2\n"),
        ("# only\n", "a", "1", "# only\na: 1\n"),
        ("p:\n  n: 1 # x\n# y\nb: 2\n", "p.m", "4", "p:\n  n: 1 # x\n  m: 4\n# y\nb: 2\n"),
        ("p: {n: 1, m: 2}\n", "p.m", None, "p: {n: 1}\n"),
        ("p: {n: 1, m: 2}\n", "p.n", None, "p: {m: 2}\n"),
        ("p: {}\n", "p.n", "a,b", 'p: {n: "a,b"}\n'),
        ("p:\nb: é🙂\n", "p.n", "1", "p: {n: 1}\nb: é🙂\n"),
        ("p:\n  n: 1\n  m: [2]\nb: 2\n", "p", None, "b: 2\n"),
        ("{a: 1}", "b", "x #y: z", '{a: 1, b: "x #y: z"}'),
    ],
)
def test_a_key_is_set_in_place(text, key, value, expected):
    assert with_key(text, key, value) == expected


@pytest.mark.parametrize("text", ["a: [", "- a", "a: &x 1\nb: *x\n"])
def test_a_text_in_which_a_key_cannot_change_alone_is_refused(text):
    with pytest.raises(InputError, match="cannot-set"):
        with_key(text, "a", "2")


def test_every_example_opens_with_a_source_and_writes_nothing(tmp_path):
    for name in (name for group in examples().values() for name in group):
        project = open_example(name, tmp_path)
        assert len(project.job().files) > 1 and not project.edited
    assert not list(tmp_path.iterdir())


def test_a_saved_example_opens_again_and_a_sweep_has_its_first_point(tmp_path):
    project = open_project("affinity", tmp_path)
    project.change("", project.with_keys({"threads": "5"}))
    save(project.files, project.folder, project.home)
    assert open_project("affinity", tmp_path).command == (
        "simphi run affinity/scenario.yaml --set sweep=null --set affinity=compact"
    )


def test_a_saved_exercise_opens_in_its_folder_with_its_answers(tmp_path):
    started = open_project("1", tmp_path)
    save(started.files | started.hidden, started.folder, started.home)
    project = open_project(None, started.folder)
    assert project.exercise == started.exercise and project.job().files == started.job().files


def test_saving_keeps_a_files_encoding_and_newlines(tmp_path):
    (tmp_path / "a.c").write_bytes(b'// caf\xe9\r\n#include "a.h"\r\n')
    (tmp_path / "a.h").write_text("")
    (tmp_path / "a.yaml").write_text("another")
    project = open_project("a.c", tmp_path)
    assert project.job().files.keys() == {"a.c", "a.h", "a-2.yaml"}
    project.files["a.c"].text += "int x;\n"
    assert save(project.files, tmp_path, tmp_path) == ["a.c", "a-2.yaml"]
    assert (tmp_path / "a.c").read_bytes() == b'// caf\xe9\r\n#include "a.h"\r\nint x;\r\n'


@pytest.mark.parametrize("name", ["../outside.c", "link.c"])
def test_nothing_is_saved_if_a_file_lies_outside_the_labs_folder(tmp_path, name):
    (home := tmp_path / "home").mkdir()
    (tmp_path / "outside.c").write_text("old")
    (home / "link.c").symlink_to(tmp_path / "outside.c")
    (home / "s.yaml").write_text(f"workload: {name}")
    project = open_project("s.yaml", home)
    project.change("", dict.fromkeys(project.job().files, "new"))
    with pytest.raises(InputError, match="outside the lab's folder"):
        save(project.files, home, home)
    assert "new" not in (tmp_path / "outside.c").read_text() + (home / "s.yaml").read_text()
    with pytest.raises(InputError, match="plain name"):
        project.add("../new.c")


def test_a_crowded_timeline_is_drawn_in_columns_until_it_is_zoomed(tmp_path):
    spans = tuple(Span("card 0", "compute", "f", 2 * k, 2 * k + 1) for k in range(5000))
    result = sample_result(offload=OffloadReport(cards=1, timeline=spans))
    run = Run(open_project("triad", tmp_path).job(), Outcome(result), Curve(None, ""))
    whole, near = (timeline_view(run, result, Window().zoomed(x)) for x in (1, 100))
    assert "too many spans" in whole and whole.count("style=") < 310 and "50% busy" in whole
    assert "too many spans" not in near and near.count("compute: f, 1 s") in (50, 51)
