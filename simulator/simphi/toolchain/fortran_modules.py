"""The `.mod` files of ifort. Each holds the object of the source that defines its module."""

from collections.abc import Iterator
from pathlib import Path

from simphi.frontend.lowering.problems import Problems
from simphi.toolchain.command_line import CompilerCall
from simphi.toolchain.objects import MODULE, Object, objects_in


def module_files(made: Object, call: CompilerCall) -> Iterator[str]:
    """The paths of the `.mod` files to write for an object."""
    folder = Path(call.last("module") or call.last("J") or "")
    own = (name.removeprefix(MODULE) for name in made.defines if name.startswith(MODULE))
    return (str(folder / f"{name}.mod") for name in own)


def _files_of(module: str, call: CompilerCall) -> list[Path]:
    folders = ["", *(x for option in ("I", "module", "J") for x in call.values.get(option, []))]
    paths = (Path(folder, f"{module}.mod") for folder in folders)
    return [path for path in paths if path.is_file()]


def _used_by(made: Object) -> list[str]:
    others = (x for x in made.words if x.startswith(MODULE) and x not in made.defines)
    return [name.removeprefix(MODULE) for name in others]


def missing_modules(made: Object, call: CompilerCall) -> list[str]:
    """The modules that an object uses, and that are neither compiled yet nor simphi's own."""
    if not (absent := [name for name in _used_by(made) if not _files_of(name, call)]):
        return []
    from simphi.frontend.fortran.resolving import own_module

    return [name for name in absent if not own_module(name, Problems())]


def with_modules(made: Object, call: CompilerCall) -> list[Object]:
    """The object, and those whose modules it uses, as far as their files are there."""
    found = {made.file.path: made}
    for each in (pending := [made]):  # grows
        for path in (x for name in _used_by(each) for x in _files_of(name, call)):
            for other in objects_in(path.read_bytes(), str(path)):
                if found.setdefault(other.file.path, other) is other:
                    pending.append(other)
    return pending
