"""The `%%simphi` cell magic of IPython, which runs a cell as C, C++ or Fortran.

The words after it are settings as for `--set`. The first may be a file name, for the language.
"""

import re
import shlex
import sys
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from simphi.cli.run import with_options
from simphi.diagnostics import InputError, Position, refusal
from simphi.languages import is_compiled_alone
from simphi.scenario.c_workload import CWorkload
from simphi.scenario.draft import read_scenario
from simphi.shown import Result, shown
from simphi.sweeps.points import Sweep
from simphi.sweeps.study import Study

_NAME = re.compile(r"[\w-]+\.[\w+]+")
_SIGNS_OF_CPP = re.compile(r"#\s*include\s*<\w+>|\bstd::|^\s*(template|class|using)\b", re.M)


@cache
def _cells() -> TemporaryDirectory[str]:
    """They are kept until Python ends, since a result may show its source."""
    return TemporaryDirectory(prefix="simphi-")


def run_cell(line: str, cell: str) -> Result | Sweep | None:
    """The program may use the files of the current folder. Bad input is printed, not raised."""
    try:
        return shown(_study(line, cell).run())
    except InputError as error:
        print(re.sub(re.escape(_cells().name) + r"/\w+/", "", str(error)), file=sys.stderr)
        return None


def _study(line: str, cell: str) -> Study:
    try:
        words = shlex.split(line)
    except ValueError as error:
        raise refusal("bad-option", Position("%%simphi"), f"{error}.") from None
    name = "cell.cpp" if _SIGNS_OF_CPP.search(cell) else "cell.c"
    if words and _NAME.fullmatch(words[0]) and is_compiled_alone(words[0]):
        name = words.pop(0)
    path = Path(mkdtemp(dir=_cells().name), name)
    path.write_text(f"\n{cell}", encoding="utf-8")  # line 1 is the magic's
    study = Study(read_scenario({"workload": name}), CWorkload(name, (path,), Path.cwd()))
    return with_options(study, words, [])
