import gc
import os
from functools import partial
from pathlib import Path

import hypothesis
import pytest

import simphi
from c_programs import run_c
from host_programs import run_program
from seeds import FUZZ_SEED
from simphi.cli import main
from simphi.runs.garbage import collect_seldom
from written_kernels import arguments, kernel_of

collect_seldom()  # as the command does

# Hypothesis tries the same examples in every run, except under `make fuzz`.
hypothesis.settings.register_profile(
    "simphi",
    derandomize=not os.environ.get(FUZZ_SEED),
    database=None,
    deadline=None,
    suppress_health_check=[hypothesis.HealthCheck.too_slow],  # which a busy computer would fail
)
hypothesis.settings.load_profile("simphi")


def pytest_collection_modifyitems(items):
    """The longest tests go first, so that no worker is left with one at the end."""
    items.sort(key=lambda item: item.path.parent.name != "validate")


def pytest_collection_finish():
    gc.freeze()  # the tests and their imports stay, so no collection need look at them


@pytest.fixture
def program(tmp_path):
    """Runs the body of a host program, which finds `x` = 0, 1, ... 999 and `y` = 0."""
    return partial(run_program, tmp_path)


@pytest.fixture
def kernel(tmp_path):
    """Simulates the body of `kernel(a, b, index, n, k)`."""

    def simulate(body, given=None, **settings):
        defaults = {"machine": "knl-7250", "threads": 7}
        function = kernel_of(tmp_path, body)
        return simphi.simulate(function, *(given or arguments()), **defaults | settings)

    return simulate


@pytest.fixture
def c(tmp_path):
    """Runs C statements, or a whole program."""
    return partial(run_c, tmp_path)


@pytest.fixture(scope="session")
def without_posix():
    """The environment of a process in which simphi has only what Python has on Windows."""
    folder = Path(__file__).with_name("without_posix")
    return os.environ | {"PYTHONPATH": str(folder), "PYTHONWARNDEFAULTENCODING": "1"}


@pytest.fixture
def command(capfd):
    """Runs `simphi` with these words, and gives its status, standard output and standard error."""

    def call(*words):
        with pytest.raises(SystemExit) as ended:
            main(list(words))
        return ended.value.code, *capfd.readouterr()

    return call
