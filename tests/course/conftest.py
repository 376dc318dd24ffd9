"""Runs the commands under `simphi exercise` in the tests' own process."""

import pytest

from simphi.cli import main


@pytest.fixture
def command(capsys):
    def run(*arguments):
        with pytest.raises(SystemExit) as exit:
            main(["exercise", *map(str, arguments)])
        return exit.value.code, *capsys.readouterr()

    return run
