"""The `.mod` files of ifort. Each holds the object of the source that defines its module."""

from collections.abc import Iterator
from pathlib import Path

from simphi.toolchain.command_line import Call
from simphi.toolchain.objects import MODULE, Object, objects_in


def module_files(made: Object, call: Call) -> Iterator[str]:
    """Those to write for an object."""
    folder = Path(call.last("module") or call.last("J") or "")
    own = (name.removeprefix(MODULE) for name in made.defines if name.startswith(MODULE))
    return (str(folder / f"{name}.mod") for name in own)


def with_modules(made: Object, call: Call) -> list[Object]:
    """The object, and those whose modules it uses, as far as their files are there."""
    folders = ["", *(x for option in ("I", "module", "J") for x in call.values.get(option, []))]
    found = {made.file.path: made}
    for each in (pending := [made]):  # grows
        wanted = (name.removeprefix(MODULE) for name in each.words if name.startswith(MODULE))
        for path in (Path(folder, f"{name}.mod") for name in wanted for folder in folders):
            for other in objects_in(path.read_bytes(), str(path)) if path.is_file() else ():
                pending += [other] * (found.setdefault(other.file.path, other) is other)
    return pending
