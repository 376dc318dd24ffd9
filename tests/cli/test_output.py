import os
from pathlib import Path

import pytest

from simphi.cli.output import check_output_path
from simphi.diagnostics import InputError
from simphi.report.writing import replace_file


def test_a_failed_write_keeps_the_old_file(tmp_path, monkeypatch):
    def fill_the_disk(path, content):
        path.write_text("half")
        raise OSError(28, "No space left on device")

    path = tmp_path / "out.csv"
    path.write_text("old")
    monkeypatch.setattr(Path, "write_bytes", fill_the_disk)
    with pytest.raises(InputError, match="No space left"):
        replace_file(path, b"new")
    assert path.read_text() == "old"
    assert os.listdir(tmp_path) == ["out.csv"]


def test_a_link_is_written_through(tmp_path):
    (tmp_path / "link.csv").symlink_to("real.csv")
    replace_file(tmp_path / "link.csv", b"new")
    assert (tmp_path / "real.csv").read_text() == "new"


@pytest.mark.parametrize(
    ("name", "words"), [("s.yaml", "scenario or source"), ("no/a.csv", "no folder"), ("", "folder")]
)
def test_paths_that_are_refused(tmp_path, name, words):
    with pytest.raises(InputError, match=words):
        check_output_path(tmp_path / name)


@pytest.mark.parametrize(
    "name",
    [
        "a.c",
        "a.h",
        "a.inc",
        "a.C",
        "a.cc",
        "a.cpp",
        "a.CPP",
        "a.cxx",
        "a.c++",
        "a.hh",
        "a.hpp",
        "a.f",
        "a.F90",
        "a.fi",
        "a.py",
        "a.yml",
    ],
)
def test_no_source_is_overwritten(tmp_path, name):
    with pytest.raises(InputError, match="scenario or source"):
        check_output_path(tmp_path / name)


def test_no_source_is_overwritten_through_a_link(tmp_path):
    (tmp_path / "out.csv").symlink_to("lab.cpp")
    with pytest.raises(InputError, match="scenario or source"):
        check_output_path(tmp_path / "out.csv")
