"""What a shell adds to a scenario: its machine, its settings, its variables and its stack limit."""

import os
from collections.abc import Iterator

from simphi.diagnostics import Diagnostic, Position, refusal
from simphi.documents import parse_value
from simphi.scenario.built_program import is_built_program
from simphi.scenario.draft import Draft
from simphi.scenario.scenario import Scenario
from simphi.toolchain import computer

_POSITION = Position("the shell")


def with_settings(draft: Draft, settings: list[str]) -> Draft:
    """Each is KEY=VALUE."""
    for text in settings:
        key, _, value = (part.strip() for part in text.partition("="))
        if not (key and value):
            raise refusal("bad-option", Position("--set"), f"Write KEY=VALUE, not {text!r}.")
        position = Position(f"--set {key}")
        draft = draft.with_setting(key, parse_value(value, position), position)
    return draft


def stack_limit() -> int | str:
    """The shell's, as the key `stack_size` takes it."""
    import resource  # which Windows lacks

    size = resource.getrlimit(resource.RLIMIT_STACK)[0]
    return "unlimited" if size == resource.RLIM_INFINITY else size >> 10


def in_shell(draft: Draft) -> Draft:
    """Inside `simphi shell`, it supplies the keys that the scenario does not have."""
    if not ((here := computer.current()) and isinstance(data := draft.document.data, dict)):
        return draft
    is_built = is_built_program(draft.folder / str(data.get("workload")))
    variables = computer.simulated_variables(os.environ)
    own = data["env"] if isinstance(data.get("env"), dict) else {}
    keys: dict[str, object] = {f"env.{x}": value for x, value in variables.items() if x not in own}
    keys |= {"machine": here.machine} if not data.get("machine") else {}
    keys |= {"stack_size": stack_limit()} if is_built and "stack_size" not in data else {}
    for key, value in keys.items():
        draft = draft.with_setting(key, value, _POSITION)
    return with_settings(
        draft, [x for x in here.settings if x.partition("=")[0].strip() not in data]
    )


def unused_variables(scenario: Scenario) -> Iterator[Diagnostic]:
    """Outside the shell, a run does not see the variables of the user's own."""
    names = computer.simulated_variables(os.environ).keys() - scenario.settings.env.keys()
    if names := {name for name in names if name in os.environ}:
        message = (
            f"Your shell has set {', '.join(sorted(names))}, which this run does not use. "
            f"Write --set env.{min(names)}=..., or work in `simphi shell`."
        )
        yield Diagnostic("shell-variable", "note", scenario.position("env"), message)
