"""Writes an edit that advice has simulated as new source text, where its shape is plain enough.

The gain of a recommendation is that of the edit. The text is not run here.
"""

from contextlib import suppress
from pathlib import Path

from simphi.advice import compiled_rewrites, python_rewrites
from simphi.advice.c_edits import WithPragma
from simphi.advice.clause_edits import Redirected
from simphi.advice.fortran_edits import WithDirective
from simphi.advice.nests import LoopEdit
from simphi.runs.edit import Edit, NotApplicable
from simphi.scenario.c_workload import CWorkload
from simphi.scenario.workload import Workload


def rewritten(edit: Edit, workload: Workload | CWorkload) -> dict[str, str]:
    """The new text of each file that the edit changes. It is empty if it cannot be written."""
    if isinstance(workload, CWorkload) and workload.built:
        return {}
    with suppress(NotApplicable, OSError, UnicodeError):
        if isinstance(edit, LoopEdit | WithPragma | WithDirective | Redirected):
            file = (edit.at if isinstance(edit, LoopEdit) else edit).position.file
            rewrites = compiled_rewrites if isinstance(workload, CWorkload) else python_rewrites
            return {file: rewrites.rewritten(edit, Path(file), _text(Path(file)))}
        if isinstance(workload, CWorkload):
            texts = ((path, _text(path)) for path in workload.files)
            return {
                str(path): new.replace("\f", "\n")
                for path, old in texts
                if (new := edit.source(path, old)) != old
            }
    return {}


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig")
