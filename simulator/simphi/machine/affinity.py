"""Parses the text of KMP_AFFINITY, KMP_HW_SUBSET and OMP_PLACES.

Only the syntax is dealt with here; `placement.py` applies the result to a machine. Bad text raises
a `ValueError` whose message ends a sentence that names the variable.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache

from simphi.diagnostics import suggest
from simphi.documents.json_schema import any_case

KMP_TYPES = ("compact", "scatter", "balanced", "explicit", "none", "disabled")
OMP_TYPES = ("spread", "close", "master", "primary")
MAX_LISTED = 16_384

_TAKING_NUMBERS = ("compact", "scatter", "balanced")
_IGNORED = ("verbose", "noverbose", "warnings", "nowarnings")
_SWITCHES = ("respect", "norespect", "duplicates", "noduplicates")
_LEVELS = {
    "socket": ("s", "socket", "sockets", "package"),
    "tile": ("l2", "tile", "tiles"),
    "core": ("c", "core", "cores"),
    "thread": ("t", "thread", "threads", "fine"),
}
_LEVEL_OF = {word: level for level, words in _LEVELS.items() for word in words}
_NUMBER = "[0-9]{1,9}"

# Sets of the operating system's processor numbers.
ProcessorSets = tuple[tuple[int, ...], ...]


@dataclass(frozen=True)
class Affinity:
    """A binding type with its modifiers. What the text leaves open is None."""

    type: str | None = None
    permute: int = 0
    offset: int = 0
    granularity: str | None = None
    respect: bool = True
    duplicates: bool = True
    proclist: ProcessorSets | None = None


@lru_cache(16)
def parse_affinity(text: str, types: tuple[str, ...]) -> Affinity:
    """Reads "[modifier,...]type[,permute[,offset]]", where the type is one of `types`."""
    affinity = Affinity()
    numbers: list[int] = []
    for word in re.findall(r"(?:\[[^\]]*\]?|[^,])+", _squeezed(text)):
        name, _, value = word.partition("=")
        if word in types and affinity.type:
            raise ValueError(f"it has two types, {affinity.type} and {word}. Keep one.")
        if word in types:
            affinity = replace(affinity, type=word)
        elif re.fullmatch(_NUMBER, word):
            numbers.append(int(word))
        elif word in ("respect", "norespect"):
            affinity = replace(affinity, respect=word == "respect")
        elif word in ("duplicates", "noduplicates"):
            affinity = replace(affinity, duplicates=word == "duplicates")
        elif name in ("granularity", "gran"):
            if value not in _LEVEL_OF:
                hint = suggest(value, ("fine", *_LEVELS))
                raise ValueError(f"{value!r} is no granularity. {hint}")
            affinity = replace(affinity, granularity=_LEVEL_OF[value])
        elif name == "proclist":
            affinity = replace(affinity, proclist=_proclist(value))
        elif word in OMP_TYPES:
            raise ValueError(f"{word!r} is a value of OMP_PROC_BIND.")
        elif word not in _IGNORED:
            known = (*types, *_IGNORED, *_SWITCHES, "granularity", "proclist")
            raise ValueError(f"{word!r} is no type or modifier. {suggest(name, known)}")
    if affinity.proclist and not affinity.type:
        affinity = replace(affinity, type="explicit")
    if (affinity.type == "explicit") != bool(affinity.proclist):
        raise ValueError("'explicit' and 'proclist=[...]' go together.")
    if len(numbers) > (2 if affinity.type in _TAKING_NUMBERS else 0):
        raise ValueError("only compact, scatter and balanced take numbers: permute, then offset.")
    permute, offset = [*numbers, 0, 0][:2]
    return replace(affinity, permute=permute, offset=offset)


def affinity_pattern(types: tuple[str, ...]) -> str:
    """Matches the words that `parse_affinity` knows, with one type and what that type takes."""
    words = (
        any_case((*types, *_IGNORED, *_SWITCHES)),
        _NUMBER,
        rf"{any_case(['granularity', 'gran'])}\s*=\s*{any_case(_LEVEL_OF)}",
        rf"{any_case(['proclist'])}\s*=\s*\[[-0-9\s,:{{}}]+\]",
    )
    type, has_list = any_case(types), f".*{any_case(['proclist'])}"
    rules = (
        rf"(?!.*{type}.*{type})",
        rf"(?={has_list}|(?!.*{any_case(['explicit'])}))",
        rf"(?={has_list}|.*{any_case(_TAKING_NUMBERS)}|(?!.*\b[0-9]))",
    )
    return rf"^{''.join(rules)}[\s,]*(?:(?:{'|'.join(words)})\s*(?:,[\s,]*|$))*$"


def parse_subset(text: str) -> Mapping[str, range]:
    """Reads "34c@2,2t" as the indices that each level named keeps."""
    subset = {}
    for word in re.split("[,x]", _squeezed(text)):
        if re.fullmatch(f"{_NUMBER}o", word):
            raise ValueError("an offset follows its count after '@', as in '5c@15,2t'.")
        match = re.fullmatch(f"({_NUMBER})(l2|[a-z]+)(?:@({_NUMBER}))?", word)
        if not match or match[2] not in _LEVEL_OF or not int(match[1]):
            raise ValueError(
                f"{word!r} is not a count of sockets (s), tiles (L2), cores (c) or threads (t), "
                "as in '34c,2t' or '34c@2,2t'."
            )
        level, first = _LEVEL_OF[match[2]], int(match[3] or 0)
        if level in subset:
            raise ValueError(f"it counts {level}s twice.")
        subset[level] = range(first, first + int(match[1]))
    return subset


def parse_named_places(text: str) -> tuple[str, int | None] | None:
    """Reads "cores" or "cores(4)" as a level and a count; None if the text lists processors."""
    text = _squeezed(text)
    if not text[:1].isalpha():
        return None
    names = ("threads", "cores", "sockets")
    match = re.fullmatch(rf"({'|'.join(names)})(?:\(([1-9][0-9]{{0,8}})\))?", text)
    if not match:
        raise ValueError(f"it names no kind of place. {suggest(text, names)}")
    return _LEVEL_OF[match[1]], int(match[2]) if match[2] else None


def parse_listed_places(text: str) -> ProcessorSets:
    """Reads a list such as "{0,1},{4:2}" or "{0:4}:60:4", in which ":count:stride" repeats."""
    form = "a list of places looks like '{0,1},{2,3}' or '{0:2}:8:2'."
    places: list[tuple[int, ...]] = []
    room = MAX_LISTED
    for item in _items(_squeezed(text)):
        match = re.fullmatch(rf"(?:\{{([^{{}}]+)\}}|({_NUMBER}))(.*)", item)
        if not match:
            raise ValueError(form)
        members: list[int] = []
        for member in (match[1] or match[2]).split(","):
            first = re.match(_NUMBER, member)
            if not first:
                raise ValueError(form)
            members += [int(first[0]) + step for step in _steps(member[first.end() :], form)]
            _check_room(room - len(members))
        steps = _steps(match[3], form)
        room -= len(members) * len(steps)
        _check_room(room)
        places += [tuple(number + step for number in members) for step in steps]
    if not places:
        raise ValueError(form)
    return tuple(places)


def _steps(repeat: str, form: str) -> list[int]:
    """The displacements that ":count:stride", ":count" or nothing stands for."""
    match = re.fullmatch(f"(?::({_NUMBER})(?::([-+]?{_NUMBER}))?)?", repeat)
    if not match or not int(match[1] or 1):
        raise ValueError(form)
    count, stride = int(match[1] or 1), int(match[2] or 1)
    _check_room(MAX_LISTED - count)
    return [index * stride for index in range(count)]


def _proclist(text: str) -> ProcessorSets:
    form = "a proclist looks like [0,4-16:4,{20,21}]."
    if not re.fullmatch(r"\[.+\]", text):
        raise ValueError(form)
    sets: list[tuple[int, ...]] = []
    for item in _items(text[1:-1]):
        if re.fullmatch(rf"\{{{_NUMBER}(,{_NUMBER})*\}}", item):
            sets.append(tuple(map(int, item[1:-1].split(","))))
            continue
        match = re.fullmatch(f"({_NUMBER})(?:-({_NUMBER})(?::(-?{_NUMBER}))?)?", item)
        if not match or not (stride := int(match[3] or 1)):
            raise ValueError(form)
        last = int(match[2] or match[1])
        numbers = range(int(match[1]), last + (1 if stride > 0 else -1), stride)
        if not numbers:
            raise ValueError(f"the range {item} is empty.")
        _check_room(MAX_LISTED - len(sets) - len(numbers))
        sets += [(number,) for number in numbers]
    return tuple(sets)


def _items(text: str) -> list[str]:
    """The pieces between those commas that are not inside braces."""
    return re.findall(r"(?:\{[^}]*\}?|[^,])+", text)


def _check_room(room: int) -> None:
    if room < 0:
        raise ValueError(f"it lists more than the limit of {MAX_LISTED} processors.")


def _squeezed(text: str) -> str:
    """In lower case, without the spaces around punctuation or between a count and its unit."""
    return re.sub(r" ?([^\w ]) ?|(?<=[0-9]) (?=[a-z])", r"\1", " ".join(text.lower().split()))
