"""Reads the answers that an exercise's author lists, and makes each one's files.

They are in `solution/variants.yaml`, which students never get. A variant is the starter or the
solution with some text replaced, so it is short, and follows later changes of both.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import yaml
from pydantic import Field

from simphi.course.exercise import ANSWERS, SCENARIO, Exercise, sources
from simphi.course.schema import Keys
from simphi.diagnostics import refusal
from simphi.documents import Document

VARIANTS = "variants.yaml"
Texts = dict[str, str]  # of a submission's files, by name


class Variant(Keys):
    """One answer to an exercise."""

    folder: str = Field("solution", alias="from", description="Its files replace the starter's")
    replace: dict[str, str] = Field({}, description="New text for old, in every source")
    scenario: dict[str, Any] | None = Field(None, description="In place of scenario.yaml")
    answers: dict[str, Any] | None = Field(None, description="In place of answers.yaml")


class VariantKeys(Keys):
    """The answers by which `simphi exercise verify` judges an exercise."""

    version: Literal[1] = 1
    hints_only: Variant | None = Field(None, description="It does what the hints say, and no more")
    right: dict[str, Variant] = Field({}, description="Other answers that must pass")
    wrong: dict[str, Variant] = Field({}, description="Answers that must fail")
    harmless: dict[str, str] = Field({}, description="Mutants that are right, each with the reason")


@dataclass(frozen=True)
class Variants:
    """The files of the starter, of the solution, and of each listed answer."""

    starter: Texts
    solution: Texts
    hints_only: Texts | None
    right: dict[str, Texts]
    wrong: dict[str, Texts]
    harmless: dict[str, str]

    @classmethod
    def of(cls, exercise: Exercise) -> "Variants":
        path = exercise.folder / "solution" / VARIANTS
        if not path.parent.is_dir():
            message = "There is no folder `solution` beside this file, so nothing can be verified."
            raise refusal("bad-exercise", exercise.document.position(), message)
        empty = Document.of({}, exercise.document.position())
        document = Document.read(path) if path.exists() else empty
        keys = document.validate(VariantKeys)

        def made(variant: Variant, *where: str) -> Texts:
            return _texts_of(exercise, variant, document, where)

        return cls(
            _texts(exercise.starter),
            made(Variant.model_validate({})),
            made(keys.hints_only, "hints_only") if keys.hints_only else None,
            {name: made(variant, "right", name) for name, variant in keys.right.items()},
            {name: made(variant, "wrong", name) for name, variant in keys.wrong.items()},
            keys.harmless,
        )


def write(texts: Texts, folder: Path) -> None:
    for name, text in texts.items():
        (folder / name).write_text(text, "utf-8", "surrogateescape")


def _texts(paths: list[Path]) -> Texts:
    return {path.name: path.read_text("utf-8-sig", "surrogateescape") for path in paths}


def _texts_of(
    exercise: Exercise, variant: Variant, document: Document, where: tuple[str, ...]
) -> Texts:
    folder = exercise.folder / variant.folder
    if not folder.is_dir():
        message = f"There is no folder {folder}."
        raise refusal("missing-file", document.position((*where, "from")), message)
    texts = _texts([*exercise.starter, *sources(folder)])
    for old, new in variant.replace.items():
        if not (old and any(old in text for text in texts.values())):
            message = f"No source in `{variant.folder}` has this text, so nothing would change."
            raise refusal("bad-exercise", document.position((*where, "replace", old)), message)
        texts = {name: text.replace(old, new) for name, text in texts.items()}
    for name, data in ((SCENARIO, variant.scenario), (ANSWERS, variant.answers)):
        if data is not None:
            texts[name] = yaml.safe_dump(data)
        elif (folder / name).exists():
            texts[name] = yaml.safe_dump(Document.read(folder / name).data)
    return texts
