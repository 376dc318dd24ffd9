"""Makes the files that a student starts an exercise from."""

from typing import Any

import yaml

from simphi.course.exercise import ANSWERS, ASSIGNMENT, SCENARIO, Exercise, bundled_exercises
from simphi.course.figures import FIGURES


def student_files(exercise: Exercise) -> dict[str, bytes]:
    """The content of each file, by name: handout, scenario, hints, answer sheet and sources."""
    keys = exercise.keys
    is_bundled = exercise.folder in [path.resolve() for path in bundled_exercises().values()]
    assignment = {"version": 1, "exercise": exercise.name if is_bundled else str(exercise.folder)}
    chosen = f"only {', '.join(keys.choices)}" if keys.choices else "nothing"
    texts = {
        "README.md": _handout(exercise),
        SCENARIO: f"# Try any change. The check takes {chosen} from here.\n{_yaml(keys.scenario)}",
        ASSIGNMENT: _yaml(assignment),
    }
    if keys.hints:
        hints = (f"{number}. {hint}\n" for number, hint in enumerate(keys.hints, start=1))
        texts["HINTS.md"] = f"# Hints\n\nRead one, and try again.\n\n{''.join(hints)}"
    if keys.predictions:
        lines = (f"# {FIGURES[name].label}\n{name}:\n" for name in keys.predictions)
        texts[ANSWERS] = "".join(lines)
    copied = {path.name: path.read_bytes() for path in (*exercise.given, *exercise.starter)}
    return {name: text.encode() for name, text in texts.items()} | copied


def _yaml(data: dict[str, Any]) -> str:
    return yaml.safe_dump(data, sort_keys=False, allow_unicode=True)


def _handout(exercise: Exercise) -> str:
    commands = f"simphi run {SCENARIO}\nsimphi advise {SCENARIO}\nsimphi exercise check ."
    return f"{task_text(exercise)}\n```\n{commands}\n```\n"


def task_text(exercise: Exercise) -> str:
    """The handout as Markdown, without its commands."""
    keys = exercise.keys
    own = [f"`{path.name}`" for path in exercise.starter]
    own += [f"`{ANSWERS}`"] * bool(keys.predictions)
    chosen = ", ".join(f"`{key}`" for key in keys.choices)
    own += [f"and in `{SCENARIO}` {chosen}"] * bool(chosen)
    targets = "".join(f"- {target.name}\n" for target in keys.targets)
    return f"""\
# {keys.title}

{keys.goal}

{keys.handout.strip()}

## To pass

The results must be right for other inputs too, with no error. Then:

{targets}
Yours to change: {", ".join(own)}.
For everything else the check uses the exercise's own copy.
"""
