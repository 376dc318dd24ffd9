"""Runs the user's Python files, so that their faults are messages and nothing is left behind.

A file may import its neighbours. They are forgotten afterwards and no bytecode is cached, so a
second run in the same process sees every edit.
"""

import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from importlib.machinery import (
    EXTENSION_SUFFIXES,
    ExtensionFileLoader,
    FileFinder,
    SourceFileLoader,
)
from pathlib import Path
from types import CodeType, ModuleType

from simphi.diagnostics import InputError, Position, refusal


def load_module(path: Path) -> ModuleType:
    """Run a file as a new module, from its source as it is now."""
    import numba  # noqa: F401  # before the user's folder can shadow anything that it imports

    taken = path.stem in sys.modules or path.stem in sys.stdlib_module_names
    module = ModuleType(f"simphi_{path.stem}" if taken else path.stem)
    module.__file__ = str(path.absolute())
    module.__loader__ = _SourceOnlyLoader(module.__name__, str(path))
    with beside(path), faults_refused(Position(str(path))):
        sys.modules[module.__name__] = module
        module.__loader__.exec_module(module)
    return module


@contextmanager
def beside(path: Path) -> Iterator[None]:
    """Let code import the neighbours of `path`, and forget them afterwards."""
    folder = str(path.absolute().parent)
    known, search_path = set(sys.modules), list(sys.path)
    skips_bytecode, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    sys.path.insert(0, folder)
    sys.path_importer_cache[folder] = FileFinder(
        folder, (ExtensionFileLoader, EXTENSION_SUFFIXES), (_SourceOnlyLoader, [".py"])
    )
    try:
        with chdir(os.curdir):  # undoes any change of folder
            yield
    finally:
        added = [name for name in sys.modules if name not in known]
        for name in [name for name in added if _is_neighbour(name, folder)]:
            del sys.modules[name]
        sys.path[:] = search_path
        sys.path_importer_cache.pop(folder, None)
        sys.dont_write_bytecode = skips_bytecode


@contextmanager
def faults_refused(entry: Position) -> Iterator[None]:
    """Turn whatever the user's code raises into a refusal at its line; it starts at `entry`."""
    try:
        yield
    except InputError:
        raise
    except SyntaxError as error:
        position = Position(error.filename or entry.file, error.lineno or 0)
        raise refusal("python-syntax", position, f"{error.msg}.") from error
    except (Exception, SystemExit) as error:
        raise refusal("python-error", _raised_at(error, entry), _explain(error)) from error


class _SourceOnlyLoader(SourceFileLoader):
    """Ignores cached bytecode, which misses an edit made within the same second."""

    def get_code(self, fullname: str) -> CodeType:
        return compile(self.get_data(self.path), self.path, "exec", dont_inherit=True)


def _is_neighbour(name: str, folder: str) -> bool:
    top = name.partition(".")[0]
    namespace = getattr(sys.modules.get(top), "__dict__", {})
    own_file = isinstance(namespace.get("__loader__"), _SourceOnlyLoader)
    return own_file or os.path.join(folder, top) in list(namespace.get("__path__") or ())


def _raised_at(error: BaseException, entry: Position) -> Position:
    """The innermost line of the traceback that is in the entry file or beside it."""
    folder = Path(entry.file).absolute().parent
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        if frame.filename.endswith(".py") and Path(frame.filename).absolute().parent == folder:
            return Position(frame.filename, frame.lineno or 0)
    return entry


def _explain(error: BaseException) -> str:
    if isinstance(error, SystemExit):
        return (
            f"The file ends the program with exit({error.code!r}). "
            "Put its script under `if __name__ == '__main__':`."
        )
    kind = "MemoryError" if isinstance(error, MemoryError) else type(error).__name__
    cause = f"{kind}: {error}" if str(error) else kind
    if isinstance(error, MemoryError):
        return f"{cause}. Describe large arrays with simphi.array(), which allocates nothing."
    return cause
