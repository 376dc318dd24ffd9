"""Builds a C program with this computer's gcc, and times whole runs of it on pinned threads.

It is built and run in a folder of its own, with copies of the files that it names, so that it
overwrites nothing of the user's.
"""

import os
import re
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from simphi.diagnostics import InputError, refusal
from simphi.languages import is_fortran, language_of
from simphi.scenario.c_workload import CWorkload, macro_text
from simphi.scenario.scenario import Scenario

_STOPWATCH = Path(__file__).with_name("stopwatch.c")
_LINES_QUOTED = 3  # of what a failed command wrote
_NOT_FOR_A_WHOLE_BUILD = re.compile(r"-[cESw]|-M.*|-shared|-Werror.*")


def has_gcc() -> bool:
    return shutil.which("gcc") is not None


def require_buildable(workload: CWorkload) -> None:
    """Refuses a program that is not for gcc, or any if there is no gcc."""
    if any(map(is_fortran, workload.files)):
        message = "Only Python, C and C++ can be timed on this computer, not Fortran."
        raise refusal("unsupported-workload", workload.position, message)
    if not has_gcc():
        raise refusal("no-gcc", workload.position, "Timing C needs gcc on the PATH.")


class BuiltProgram:
    """gcc's build of a scenario's program, with the options of its `compiler`."""

    def __init__(self, scenario: Scenario, folder: Path) -> None:
        assert isinstance(scenario.workload, CWorkload)
        self._workload, self._settings, self._folder = scenario.workload, scenario.settings, folder
        require_buildable(self._workload)
        self._call("gcc could not build it", ["gcc", "-c", _STOPWATCH])
        sources = [self._copy(number, file) for number, file in enumerate(self._workload.files)]
        options = ["stopwatch.o", *self._options(scenario), "-lm", "-o", "program"]
        options += ["-lstdc++"] * any(language_of(file) == "C++" for file in sources)
        warnings = self._call("gcc could not build it", ["gcc", *sources, *options]).stderr
        if lost := [
            x for x in self._settings.params if re.search(f"\\W{x}\\W redefined", warnings)
        ]:
            raise self._failure(f"A header overrides the param {lost[0]}. Put it under #ifndef.")
        (folder / "run").mkdir()
        self._copy_inputs(folder / "run")

    def _options(self, scenario: Scenario) -> list[str]:
        command, workload = scenario.command, self._workload
        params = {name: macro_text(value) for name, value in self._settings.params.items()}
        macros = dict(command.macros) | params
        folders = [
            *(x.parent for x in workload.files),
            *map(workload.folder.joinpath, command.folders),
        ]
        return [
            *(x for x in command.given if not _NOT_FOR_A_WHOLE_BUILD.fullmatch(x)),
            *(f"-U{name}" if text is None else f"-D{name}={text}" for name, text in macros.items()),
            *(f"-I{folder.resolve()}" for folder in folders),
        ]

    def _copy(self, number: int, file: Path) -> Path:
        """A source file without its own definitions of the params, which override them."""
        text = file.read_text(encoding="utf-8-sig", errors="replace")
        for name in self._settings.params:
            definition = rf"(?m)^[ \t]*#[ \t]*(define|undef)[ \t]+{name}\b"
            text = re.sub(definition, rf"#\1 SIMPHI_UNUSED_{name}", text)
        (copy := self._folder / str(number) / file.name).parent.mkdir()
        copy.write_text(text, encoding="utf-8")
        return copy.relative_to(self._folder)

    def _copy_inputs(self, target: Path) -> None:
        texts = (x.read_text(encoding="utf-8", errors="replace") for x in self._workload.files)
        for name in (*self._settings.argv, *re.findall(r'"([^"\n]+)"', "".join(texts))):
            source, copy = self._workload.folder / name, Path(os.path.normpath(target / name))
            if os.path.isfile(source) and copy.is_relative_to(target):
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(source, copy)

    def run(self, processors: Sequence[int], limit: float) -> tuple[float, str]:
        """The seconds of a run with a thread on each of these processors, and its output."""
        (seconds := self._folder / "seconds").unlink(missing_ok=True)
        env = self._settings.env | {
            "OMP_NUM_THREADS": str(len(processors)),
            "OMP_PLACES": ",".join(f"{{{number}}}" for number in processors),
            "OMP_PROC_BIND": "close",
            "SIMPHI_SECONDS": str(seconds),
        }
        command = [str(self._folder / "program"), *self._settings.argv]
        ran = self._call("gcc's build failed", command, "run", env, limit)
        if not seconds.exists():
            raise self._failure("gcc's build did not end by exit() or a return from main().")
        return float(seconds.read_text(encoding="ascii")), ran.stdout

    def _call(
        self,
        failure: str,
        command: Sequence[str | Path],
        folder: str = "",
        env: Mapping[str, str] | None = None,
        limit: float | None = None,
    ) -> subprocess.CompletedProcess[str]:
        variables = {**os.environ, "LC_ALL": "C", **(env or {})}
        given = self._workload.folder / name if (name := self._settings.stdin) else Path(os.devnull)
        try:
            with given.open("rb") as stdin:
                ran = subprocess.run(
                    command, cwd=self._folder / folder, env=variables,
                    timeout=limit, stdin=stdin, capture_output=True, errors="replace",
                )  # fmt: skip
        except subprocess.TimeoutExpired:
            raise self._failure(f"{failure}: it had not ended after {limit:.0f} s.") from None
        if ran.returncode:
            lines = ran.stderr.splitlines()
            errors = [x for x in lines if re.search("error|undefined", x)] or lines[-_LINES_QUOTED:]
            cause = " ".join(errors[:_LINES_QUOTED]) or f"its status was {ran.returncode}"
            raise self._failure(f"{failure}: {cause}")
        return ran

    def _failure(self, message: str) -> InputError:
        return refusal("measurement-failed", self._workload.position, message)
