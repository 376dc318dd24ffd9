"""Finds and loads the workload that a scenario names: a bundled one, Python, C or Fortran."""

import importlib
import inspect
import os
from importlib.resources import files
from pathlib import Path
from types import CodeType, ModuleType

from simphi.diagnostics import Position, refusal, suggest
from simphi.languages import is_compiled_alone, is_program_source, language_of
from simphi.scenario.built_program import is_built_program, read_built_program
from simphi.scenario.c_workload import CWorkload, built_workload
from simphi.scenario.user_code import load_module
from simphi.scenario.workload import Function, Workload, python_function


def bundled_workloads() -> dict[str, Path]:
    """The kernels, the host programs, and the programs in C and Fortran."""
    return _modules("simphi.workloads") | bundled_programs() | bundled_compiled_programs()


def bundled_compiled_programs() -> dict[str, Path]:
    """The bundled programs in C and in Fortran, by name."""
    folder = Path(str(files("simphi.workloads")))
    return {
        x.stem: x for pattern in ("c/*.c", "fortran/*.f90") for x in sorted(folder.glob(pattern))
    }


def bundled_programs() -> dict[str, Path]:
    """The bundled host programs, which are in Python, by name."""
    return _modules("simphi.workloads.programs")


def _modules(package: str) -> dict[str, Path]:
    return {path.stem: path for path in sorted(Path(str(files(package))).glob("[!_]*.py"))}


def split_spec(spec: str) -> tuple[str, str]:
    """The file or bundled name, and the function if one is named."""
    file, _, function = (part.strip() for part in spec.rpartition(":"))
    return (file, function) if _has_source_suffix(file) else (spec.strip(), "")


def is_source_file(spec: str) -> bool:
    return _has_source_suffix(split_spec(spec)[0])


def load_workload(spec: str | list[str], position: Position, folder: Path) -> Workload | CWorkload:
    """A bundled name, FILE.py, FILE.py:FUNCTION, or C files, relative to `folder`."""
    if isinstance(spec, list):
        return _c_program(spec, position, folder)
    if is_built_program(path := folder / os.path.expanduser(spec)):
        return built_workload(spec, read_built_program(path), folder)
    file, function = split_spec(spec)
    if is_program_source(file):
        return _c_program([spec.strip()], position, folder)
    if not is_source_file(spec):
        return _bundled(file, position, folder)
    path = _existing(file, position, folder)
    module = load_module(path)
    function = function or _only_kernel(module, path, position)
    return _workload(f"{path.name}:{function}", module, function, position)


def _existing(file: str, position: Position, folder: Path) -> Path:
    path = folder / os.path.expanduser(file)
    if not os.path.isfile(path):
        neighbours = [neighbour.name for neighbour in path.parent.glob(f"*{path.suffix}")]
        hint = suggest(path.name, neighbours) if neighbours else "Paths start at the scenario file."
        raise refusal("missing-file", position, f"There is no file {path}. {hint}")
    return path


def _c_program(names: list[str], position: Position, folder: Path) -> CWorkload:
    if not names or not all(map(is_program_source, names)):
        message = (
            "A compiled program is a file of C, C++ or Fortran, or a list of them. "
            "To compare several workloads, list them under `sweep`."
        )
        raise refusal("unsupported-workload", position, message)
    paths = tuple(dict.fromkeys(_existing(name, position, folder) for name in names))
    sources = tuple(filter(is_compiled_alone, paths)) or paths
    is_near = sources[0].resolve().is_relative_to(folder.resolve())
    return CWorkload(sources[0].name, sources, folder if is_near else sources[0].parent)


def _has_source_suffix(file: str) -> bool:
    return language_of(file) == "Python" or is_program_source(file)


def _bundled(spec: str, position: Position, folder: Path) -> Workload | CWorkload:
    name = spec.lower().replace("-", "_")
    if name in bundled_compiled_programs():
        return CWorkload(name, (bundled_compiled_programs()[name],), folder)
    if name in bundled_programs():
        module = importlib.import_module(f"simphi.workloads.programs.{name}")
        return _workload(name, module, "main", position)
    if name in bundled_workloads():
        return _workload(name, importlib.import_module(f"simphi.workloads.{name}"), name, position)
    stem, colon, function = spec.partition(":")
    if os.path.isfile(folder / f"{stem}.py"):
        hint = f"Did you mean '{stem}.py{colon}{function}'?"
    else:
        hint = f"{suggest(name, bundled_workloads())} Name your own as FILE.py:FUNCTION."
    raise refusal("unknown-workload", position, f"There is no bundled workload '{spec}'. {hint}")


def _workload(name: str, module: ModuleType, function_name: str, position: Position) -> Workload:
    functions = _functions(module)
    if function_name not in functions:
        file = Path(str(module.__file__)).name
        message = (
            f"{file} has no function '{function_name}'. {suggest(function_name, _kernels(module))}"
        )
        raise refusal("unknown-function", position, message)
    function = functions[function_name]
    if _is_program(function):
        return Workload(name, function, is_program=True)
    others = set(_kernels(module)) - {function_name}
    return Workload(name, function, functions.get("inputs"), shares_inputs=bool(others))


def _only_kernel(module: ModuleType, path: Path, position: Position) -> str:
    """The function that FILE.py stands for."""
    functions, kernels = _functions(module), _kernels(module)
    if "main" in functions and _is_program(functions["main"]):
        return "main"
    if path.stem in functions and path.stem not in ("inputs", "main"):
        return path.stem
    if len(kernels) == 1:
        return kernels[0]
    if not kernels:
        raise refusal("no-kernel", position, f"{path.name} defines no kernel function.")
    message = (
        f"{path.name} has several kernels: {', '.join(kernels)}. "
        f"Name one, as {path.name}:{kernels[0]}."
    )
    raise refusal("several-kernels", position, message)


def _functions(module: ModuleType) -> dict[str, Function]:
    from simphi.frontend.ufuncs import as_kernel

    members = ((name, as_kernel(value)) for name, value in vars(module).items())
    return {name: value for name, value in members if inspect.isfunction(python_function(value))}


def _kernels(module: ModuleType) -> list[str]:
    """The public functions written in the file that are not helpers of another."""
    own = ((name, python_function(x)) for name, x in _functions(module).items())
    written = {
        name: function.__code__
        for name, function in own
        if getattr(function, "home", function.__globals__) is vars(module) and name != "main"
    }
    # A function without parameters is a script or a test: what it calls is no helper.
    callers = {name: code for name, code in written.items() if code.co_argcount or name == "inputs"}
    helpers = {used for name, code in callers.items() for used in _names_in(code) if used != name}
    candidates = [name for name in written if name != "inputs" and not name.startswith("_")]
    outermost = [name for name in candidates if name not in helpers]
    return [name for name in outermost if name in callers] or outermost


def _names_in(code: CodeType) -> set[str]:
    nested = (_names_in(constant) for constant in code.co_consts if isinstance(constant, CodeType))
    return set(code.co_names).union(*nested)


def _is_program(function: Function) -> bool:
    code = python_function(function).__code__
    return bool(code.co_name == "main" and code.co_varnames[: code.co_argcount][:1] == ("host",))
