"""Links objects, and the members of archives that they need, into a program.

The program is translated once, which finds the undefined symbols and the errors in its pragmas.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from simphi.diagnostics import InputError
from simphi.ir.program import LIBRARY_FILE
from simphi.scenario.built_program import BuiltProgram
from simphi.toolchain import CommandFailure
from simphi.toolchain.command_line import CompilerCall
from simphi.toolchain.computer import Computer
from simphi.toolchain.objects import Object, objects_in
from simphi.toolchain.scenarios import translated

_ARCHIVE, _SHARED = b"!<arch>\n", b"simphi shared library\n"
# The libraries whose routines are simphi's own, or are refused by name when they are called.
_OF_THE_SYSTEM = re.compile(
    r"m|c|rt|dl|util|pthread|stdc\+\+|gcc(_s)?|[ig]omp5?|omp|ifcore\w*|ifport|gfortran|irc|imf|svml|intlc|irng|cilkrts|offload"
    r"|coi_\w+|scif|myo.*|mkl_\w+|c?blas|lapacke?|memkind|jemalloc|numa|mpi\w*|tbb\w*|fftw3\w*"
)


def link(compiled: dict[str, Object], call: CompilerCall, computer: Computer) -> tuple[bytes, bool]:
    """What to write, and whether that is a program. `compiled` has the call's own sources."""
    is_for_card = "-mmic" in call.options
    needed: list[Object] = []
    members: list[Object] = []
    for name in (*call.files, *_libraries(call)):
        objects, is_library = ([compiled[name]], False) if name in compiled else _read(name)
        if any(("-mmic" in x.file.options) != is_for_card for x in objects):
            sides = ("the host", "a card (-mmic)")
            raise CommandFailure(
                f"ld: {name} was compiled for {sides[not is_for_card]}, "
                f"and cannot be linked into a program for {sides[is_for_card]}"
            )
        (members if is_library else needed).extend(objects)
    if "-shared" in call.flags:
        return _SHARED + b"".join(x.as_bytes() for x in needed), False
    program = _program(_with_members(needed, members), call, computer)
    _check(program)
    return program.as_script(), True


def _libraries(call: CompilerCall) -> Iterator[str]:
    for name in call.values.get("l", []):
        folders = call.values.get("L", [])
        paths = (Path(folder, f"lib{name}{kind}") for folder in folders for kind in (".so", ".a"))
        found = next((path for path in paths if path.is_file()), None)
        if _OF_THE_SYSTEM.fullmatch(name) and not (found and objects_in(found.read_bytes(), name)):
            continue
        if not found:
            raise CommandFailure(f"ld: cannot find -l{name}")
        yield str(found)


def _read(name: str) -> tuple[list[Object], bool]:
    """The objects in a file, and whether that file is a library."""
    data = Path(name).read_bytes()
    if not (objects := objects_in(data, name)) and data != _ARCHIVE:
        raise CommandFailure(
            f"ld: {name}: file format not recognized. simphi's icc did not compile it: "
            "run `make clean`, and build again in this shell"
        )
    return objects, data.startswith((_ARCHIVE, _SHARED))


def _with_members(needed: list[Object], members: list[Object]) -> list[Object]:
    """A member is taken if it defines something new whose name the program has so far."""
    taken, words, defined = [], {"main"}, set[str]()
    pending = list(needed)
    while pending or (pending := _first_wanted(members, words, defined)):
        taken.append(found := pending.pop(0))
        words.update(found.words)
        defined.update(found.defines)
    return sorted(taken, key=lambda x: "main" not in x.defines)


def _first_wanted(members: list[Object], words: set[str], defined: set[str]) -> list[Object]:
    wanted = (
        member
        for member in members
        if any(word in words and name not in defined for name, word in member.defines.items())
    )
    return list(filter(None, [next(wanted, None)]))


def _program(objects: list[Object], call: CompilerCall, computer: Computer) -> BuiltProgram:
    if not objects or "main" not in objects[0].defines:
        raise CommandFailure("ld: undefined reference to `main'")
    files = [x.seen_from_here() for x in objects]
    if twice := next(
        (x.path for k, x in enumerate(files) if x.path in (y.path for y in files[:k])), None
    ):
        raise CommandFailure(
            f"ld: {twice} is linked twice, and simphi takes one object of each source"
        )
    if profiling := " ".join(x for x in call.options if x.startswith("-profile-")):
        files[0] = replace(files[0], command=f"{files[0].command} {profiling}")
    return computer.program(files)


def _check(program: BuiltProgram) -> None:
    try:
        undefined = translated(program)[1].undefined
    except InputError as error:
        twice = re.compile(r"'(.*)' is defined already, at (.*)\.")
        lines = (
            f"ld: {x.position}: multiple definition of `{found[1]}'; first defined at {found[2]}"
            if (found := twice.fullmatch(x.message))
            else str(x)
            for x in error.diagnostics
        )
        raise CommandFailure("\n".join(lines)) from None
    own = {name: at for name, at in undefined.items() if at.file != LIBRARY_FILE}
    if own:
        raise CommandFailure(
            "\n".join(f"{at}: undefined reference to `{x}'" for x, at in own.items())
        )
