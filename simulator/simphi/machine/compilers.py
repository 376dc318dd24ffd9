"""Turns a compiler's command line into the habits of the modelled compiler.

A profile in machine_models/compilers says what each option sets. The machine's own `compiler`
section is overridden by the profile's habits, then by the last optimization level, by the widest
target, and by the other options in their order.
"""

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib import resources
from pathlib import Path, PurePath
from typing import Any, NamedTuple

from simphi.diagnostics import Diagnostic, Position, refusal
from simphi.documents import Document
from simphi.machine.notation import attach_provenance, detach_provenance
from simphi.machine.schema import Machine, ModelledCompiler, Provenance

_FOLDER = Path(str(resources.files("simphi.machine_models"))) / "compilers"
_DASHES = re.compile(r"(?<!\S)[\u2010-\u2015\u2212]")  # as slides and word processors have them
_MACRO = re.compile(r"-(D|U) ?([A-Za-z_]\w*(?:\([\w, .]*\))?)(?:=(.*))?")
_FOLDER_OPTION = re.compile(r"-(?:I|isystem) ?(.+)")
_FILE = re.compile(r"[^-].*\.\w+|\$[@<^]")
_OUTPUT = re.compile(r"-o.*|-M[FTQ] .*")
_ABOUT_SOURCES = _MACRO, _FOLDER_OPTION, _FILE


class Habit(NamedTuple):
    """A value for a key of a machine's `compiler` section."""

    key: str
    value: Any
    provenance: Provenance


@dataclass(frozen=True)
class CommandLine:
    """What a scenario's `compiler` asks for. Without that key, all its parts are empty."""

    habits: tuple[Habit, ...] = ()  # of the compiler, at its optimization level
    target: tuple[Habit, ...] = ()
    options: tuple[Habit, ...] = ()
    macros: tuple[tuple[str, str | None], ...] = ()  # None: it is undefined
    folders: tuple[str, ...] = ()  # of headers
    unknown: tuple[str, ...] = ()  # options
    lacks_openmp: bool = False
    profile: str = ""  # the name of its file
    given: tuple[str, ...] = ()  # its words, but for macros, folders and files

    @property
    def scalars_return(self) -> bool:
        """From a `target` that does not list them, as they did before OpenMP 4.5."""
        versions = (x.partition("=")[2] for x in self.given if x.startswith("-fopenmp-version="))
        return ["40", *versions][-1] < "45"

    def notes(self, position: Position) -> Iterator[Diagnostic]:
        if self.unknown:
            message = (
                f"simphi does not know {', '.join(self.unknown)}, so it has no effect on the time."
            )
            yield Diagnostic("unknown-option", "note", position, message)


def parse_command(text: str, position: Position) -> CommandLine:
    """Refuses a compiler that has no profile, and quotes that do not match."""
    try:
        return _parsed(text)
    except ValueError as error:
        raise refusal("bad-compiler", position, f"{str(error).rstrip('.')}.") from None


def compiler_names() -> str:
    """A pattern for the first word of a command line."""
    return "|".join(profile["names"] for profile in _profiles())


@lru_cache(64)
def _parsed(text: str) -> CommandLine:
    plain = _DASHES.sub("-", re.sub(r"\\\r?\n|\s", " ", text))
    name, *words = shlex.split(plain, comments=True) or [""]
    named = (p for p in _profiles() if re.fullmatch(p["names"], PurePath(name).name))
    if not (profile := next(named, None)):
        raise ValueError(
            f"'{name}' is no compiler that simphi knows. Begin with icc, icpc, ifort, gcc or g++"
        )
    options = list(_with_arguments(words, profile["with_argument"]))
    levels = [x for option in options for x in _matching(profile["levels"], option)]
    level = levels[-1:] or _matching(profile["levels"], profile["default_level"])
    targets = {x for option in options for x, _ in _matching(profile["target_options"], option)}
    widest = max(targets | {profile["default_target"]}, key=list(profile["targets"]).index)
    effects = [x for option in options for x in _matching(profile["options"], option)]
    macros = filter(None, map(_MACRO.fullmatch, options))
    return CommandLine(
        habits=_habits(profile, [(profile["habits"], None), *level]),
        target=_habits(profile, [(profile["targets"][widest], None)]),
        options=_habits(profile, effects),
        macros=tuple(
            (m[2], None if m[1] == "U" else "1" if m[3] is None else m[3]) for m in macros
        ),
        folders=tuple(m[1] for m in map(_FOLDER_OPTION.fullmatch, options) if m),
        unknown=tuple(option for option in options if not _is_known(profile, option)),
        lacks_openmp=not any(re.fullmatch(profile["openmp"], option) for option in options),
        profile=profile["name"],
        given=tuple(
            word
            for x in options
            if not any(p.fullmatch(x) for p in (*_ABOUT_SOURCES, _OUTPUT))
            for word in x.split(" ", 1)
        ),
    )


def _with_arguments(words: list[str], pattern: str) -> Iterator[str]:
    rest = iter(words)
    for word in rest:
        yield f"{word} {next(rest, '')}".strip() if re.fullmatch(pattern, word) else word


def _matching(table: dict[str, Any], option: str) -> list[tuple[Any, re.Match[str] | None]]:
    """The entries of the spellings that an option has, each with the match."""
    return [(entry, found) for key, entry in table.items() if (found := re.fullmatch(key, option))]


class Spellings(NamedTuple):
    """The patterns of a compiler's options."""

    options: list[str]
    targets: dict[str, str]  # those that choose a target, with its name
    with_argument: str


def spellings(name: str) -> Spellings:
    """The options that a compiler knows. `name` is that in the compiler's YAML file."""
    profile = next(x for x in _profiles() if x["name"] == name)
    parts = "levels", "target_options", "options", "without_effect"
    options = [pattern for part in parts for pattern in profile[part]]
    return Spellings(options, profile["target_options"], profile["with_argument"])


def _is_known(profile: dict[str, Any], option: str) -> bool:
    patterns: tuple[str | re.Pattern[str], ...] = (
        *spellings(profile["name"]).options,
        *_ABOUT_SOURCES,
    )
    return any(re.fullmatch(pattern, option) for pattern in patterns)


def _habits(
    profile: dict[str, Any], entries: list[tuple[Any, re.Match[str] | None]]
) -> tuple[Habit, ...]:
    habits: list[Habit] = []
    for entry, match in entries:
        document = Document.of(entry, Position(str(_FOLDER)))
        values = detach_provenance(attach_provenance(document, profile["sources"]))
        for key, known in values["provenance"].items():
            is_number = match and values[key] == r"\1"
            habits.append(Habit(key, int(match[1]) if match and is_number else values[key], known))
    return tuple(habits)


@cache
def _profiles() -> list[dict[str, Any]]:
    """Each compiler's file, joined with the common one."""
    files = {path.stem: Document.read(path).data for path in sorted(_FOLDER.glob("*.yaml"))}
    common = files.pop("common")
    return [
        common
        | own
        | {"name": name}
        | {key: _joined(common[key], own[key]) for key in common.keys() & own.keys()}
        for name, own in files.items()
    ]


def _joined(common: Any, own: Any) -> Any:
    if isinstance(common, dict):
        return common | own
    return f"{common}|{own}" if isinstance(common, str) else common + own


@lru_cache(64)
def built_for(machine: Machine, command: CommandLine, reset: tuple[str, ...] = ()) -> Machine:
    """The machine with the compiler of a command line, but for the keys to `reset`."""
    target = () if machine.link else command.target
    habits = [x for x in (*command.habits, *target, *command.options) if x.key not in reset]
    if not habits:
        return machine
    values = machine.compiler.model_dump() | {habit.key: habit.value for habit in habits}
    if not values["optimizes"]:  # then no other option counts
        values |= {x.key: x.value for x in command.habits if x.key not in reset}
    provenance = machine.provenance | {f"compiler.{x.key}": x.provenance for x in habits}
    return machine.model_copy(
        update={"compiler": ModelledCompiler.model_validate(values), "provenance": provenance}
    )
