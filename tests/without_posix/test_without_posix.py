"""The commands work with what Windows lacks taken away, or are refused in words.

tests/validate/test_computer.py calibrates in the same way.
"""

import errno
import json
import shutil
import subprocess
import sys
from contextlib import redirect_stdout
from pathlib import Path, PureWindowsPath
from unittest.mock import Mock

import pytest

import simphi
from simphi.cli.output import show
from simphi.frontend.c import clang

HERE = Path(__file__).parent
SOURCES = {
    "lab.c": """
        #include <stdio.h>
        #include <time.h>
        float a[1 << 20];
        int depth(int n) { return n ? 1 + depth(n - 1) : 0; }
        int main(void) {
            #pragma offload target(mic) out(a)
            #pragma omp parallel for num_threads(4)
            for (int i = 0; i < 1000; i++) a[i] = i;
            long late = 100000000000;
            printf("%g %d %s", a[7], depth(100000), ctime(&late));
        }""",
    "lab.cpp": """
        #include <cstdio>
        #include <vector>
        int main() { std::printf("size %zu", std::vector<int>(3).size()); }""",
    "lab.f90": "print '(a, i0)', 'sum ', sum([1, 2, 3])\nend",
}
TRIAD = "run triad --set params.n=1000"


COMMANDS = {
    "run lab.c": (0, "7 100000 Wed Nov 16 09:46:40 5138"),
    "run lab.cpp": (0, "size 3"),
    "run lab.f90": (0, "sum 6"),
    f"{TRIAD} --set offload=true --out page --no-advice": (0, "report.html"),
    f"{TRIAD} --sweep threads=1,2 --csv a.csv --jobs 2": (0, "threads"),
    f"{TRIAD} --sweep threads=1,2 --csv a.csv --resume": (0, "threads"),
    "exercise check exercise/solution --exercise exercise --json": (0, '"passed": true'),
    "shell": (2, "It needs Linux, macOS or WSL"),
    f"{TRIAD} --sweep threads=1,2 --scheduler 127.0.0.1:0": (2, "It needs Linux, macOS or WSL"),
}


def test_the_commands(tmp_path, without_posix):
    """One process runs them all, since its imports take longer than most of them."""
    shutil.copytree(HERE.parent / "released/version_1/exercise", tmp_path / "exercise")
    for name, text in SOURCES.items():
        (tmp_path / name).write_text(text)
    answers = subprocess.check_output(
        [sys.executable, HERE / "commands.py"],
        input="\n".join(COMMANDS),
        cwd=tmp_path,
        env=without_posix,
        text=True,
    )
    for (line, (expected, words)), answer in zip(
        COMMANDS.items(), answers.splitlines(), strict=True
    ):
        status, output = json.loads(answer)
        assert status == expected and words in output, (line, output)
    assert (tmp_path / "a.csv").read_text().count("\n") == 3


@pytest.mark.parametrize(
    "code",
    [
        "import resource",
        "from os import killpg",
        "import mmap; mmap.mmap(-1, 4096, 2)",
        "import threading; threading.stack_size(2**28)",
        "import pathlib; pathlib.Path('any').write_text('')",
    ],
)
def test_what_windows_lacks_is_really_gone(code, tmp_path, without_posix):
    def status(package):
        line = f"exec({code!r}, dict(__name__={package!r}, __package__={package!r}))"
        return subprocess.run(
            [sys.executable, "-c", line], cwd=tmp_path, env=without_posix
        ).returncode

    assert (status("other"), status("simphi")) == (0, 1)


def test_a_pipe_that_is_closed_as_on_windows_is_no_fault(tmp_path):
    with open(tmp_path / "pipe", "w") as pipe, redirect_stdout(pipe):
        pipe.write = Mock(side_effect=OSError(errno.EINVAL, "Invalid argument"))
        show("text")
    pipe.write.assert_called_once()


def test_clang_gets_paths_with_slashes():
    assert clang.path_word(PureWindowsPath(r"..\lab\a.c")) == "../lab/a.c"


def test_lines_are_right_though_clang_ends_them_as_windows_does(tmp_path, monkeypatch):
    (script := tmp_path / "clang").write_text(
        f"#!{sys.executable}\n"
        "import subprocess, sys\n"
        f"ran = subprocess.run([{clang._program()!r}, *sys.argv[1:]], capture_output=True)\n"
        "sys.stdout.buffer.write(ran.stdout.replace(b'\\n', b'\\r\\n'))\n"
        "sys.stderr.buffer.write(ran.stderr.replace(b'\\n', b'\\r\\n'))\n"
        "sys.exit(ran.returncode)\n"
    )
    script.chmod(0o755)
    monkeypatch.setattr(clang, "_program", lambda: str(script))
    (tmp_path / "lab.c").write_text("#include <stdio.h>\nint main(void) { return x; }\n")
    with pytest.raises(simphi.InputError, match=r"lab.c:2: error: 'x' is not declared\. "):
        simphi.run(tmp_path / "lab.c")
