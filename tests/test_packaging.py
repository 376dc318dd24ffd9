import tomllib
from pathlib import Path

import simphi

ROOT = Path(__file__).parents[1]


def test_a_wheel_gets_every_package():
    setuptools = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]
    found = {
        ".".join((package, *file.parent.relative_to(ROOT / folder).parts))
        for package, folder in setuptools["package-dir"].items()
        for file in (ROOT / folder).rglob("*.py")
        if "exercises" not in file.parts  # their sources are data
    }
    assert found == set(setuptools["packages"])


def test_every_public_name_is_there():
    assert [getattr(simphi, name).__name__ for name in simphi.__all__] == simphi.__all__
    assert not hasattr(simphi, "nothing")


def test_a_wheel_gets_every_file_of_the_scenarios_workloads_and_machines():
    setuptools = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]
    for package in ("simphi.scenarios", "simphi.workloads", "simphi.machine_models"):
        folder = ROOT / setuptools["package-dir"][package]
        packed = {
            x for pattern in setuptools["package-data"][package] for x in folder.glob(pattern)
        }
        files = {
            x for x in folder.rglob("[!.]*") if x.is_file() and x.suffix not in (".py", ".pyc")
        }
        assert files <= packed
