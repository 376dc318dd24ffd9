"""A shell for each machine is opened once, and the tests run commands with its variables."""

import json
import os
import subprocess
import sys
import textwrap
from functools import cache

import pytest

SHOW_AND_WAIT = "import json, os; print(json.dumps(dict(os.environ)), flush=True); input()"


@pytest.fixture(scope="session")
def variables_of():
    shells = []

    @cache
    def opened(machine):
        inner = f"'{sys.executable}' -c '{SHOW_AND_WAIT}'"
        words = [sys.executable, "-m", "simphi", "shell", "--machine", machine, "-c", inner]
        clean = {k: v for k, v in os.environ.items() if not k.startswith(("OMP_", "KMP_", "MKL_"))}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        shells.append(subprocess.Popen(words, env=clean, **pipes))
        return json.loads(shells[-1].stdout.readline())

    yield opened
    for shell in shells:
        shell.communicate(b"\n")


@pytest.fixture
def sh(tmp_path, variables_of):
    """Writes the files, runs a script in the shell, and gives its status, output and errors."""

    def run(script, files=(), machine="knc-7120p"):
        for name, text in dict(files).items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(textwrap.dedent(text).lstrip("\n"))
        ran = subprocess.run(
            ["sh", "-ec", script],
            cwd=tmp_path,
            env=variables_of(machine),
            stdin=subprocess.DEVNULL,
            capture_output=True,
        )
        return ran.returncode, ran.stdout.decode("latin-1"), ran.stderr.decode()

    return run
