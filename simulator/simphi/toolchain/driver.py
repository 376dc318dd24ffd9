"""icc and its kin: each source is compiled, and then all is linked unless an option stops that."""

import os
import sys
from pathlib import Path
from tempfile import NamedTemporaryFile

from simphi.languages import is_compiled_alone, is_fortran, is_program_source
from simphi.toolchain import computer as computers
from simphi.toolchain.command_line import CompilerCall, read_call
from simphi.toolchain.computer import Computer
from simphi.toolchain.fortran_modules import missing_modules, module_files
from simphi.toolchain.objects import Compilation, Object

VERSION = "16.0.0"  # as __INTEL_COMPILER has it


def compiler(name: str, arguments: list[str]) -> int:
    computer = computers.required(name)
    call = read_call(name, arguments, computer)
    for option in call.unknown:
        print(f"{name}: command line warning: ignoring unknown option '{option}'", file=sys.stderr)
    if call.flags & {"--version", "-V", "-v", "-dumpversion"} and not call.files:
        print(VERSION if "-dumpversion" in call.flags else f"{name} (simphi's stand-in) {VERSION}")
        return 0
    sources = _checked_sources(call)
    if call.stage in ("-E", "-M", "-MM"):
        _preprocess(sources, call, computer)
        return 0
    objects = {path: _compile(path, call, computer) for path in sources}
    if not call.stage:
        from simphi.toolchain.linking import link

        data, is_program = link(objects, call, computer)
        write_output(call.last("o") or "a.out", data, is_program)
    return 0


def _checked_sources(call: CompilerCall) -> list[str]:
    if not call.files:
        raise call.failure("no files specified")
    if call.stage == "-S":
        raise call.failure("simphi makes no assembly. `perf annotate` shows a loop's instructions")
    for path in call.files:
        if not os.path.exists(path):
            raise call.failure(f"no such file: '{path}'")
        if is_fortran(path) and call.name != "ifort":
            raise call.failure(f"'{path}' is Fortran. Compile it with ifort")
    is_any = call.last("x") in ("c", "c++") or call.stage == "-E"
    sources = [path for path in call.files if is_any or is_compiled_alone(path)]
    if (output := call.last("o")) is not None:
        is_input = os.path.exists(output) and any(os.path.samefile(output, x) for x in call.files)
        if is_input or (is_program_source(output) and call.stage != "-E"):
            raise call.failure(f"the output would overwrite the source file '{output}'")
        if call.stage and len(sources) > 1:
            raise call.failure(f"-o with {call.stage} takes only one source file")
    for path in call.files if call.stage else ():
        if path not in sources:
            print(
                f"{call.name}: warning: '{path}' is unused, as nothing is linked", file=sys.stderr
            )
    return sources


def _object_name(path: str, call: CompilerCall) -> str:
    return (call.stage == "-c" and call.last("o")) or f"{Path(path).stem}.o"


def _rule(compilation: Compilation, call: CompilerCall) -> bytes:
    """The rule for make, by which the object depends on its source and on its headers."""
    file = compilation.file
    headers = [path.replace(" ", "\\ ") for path in file.texts if path != file.path]
    target = call.last("MT") or call.last("MQ") or _object_name(file.path, call)
    empty = "".join(f"{header}:\n" for header in headers) * ("-MP" in call.flags)
    return os.fsencode(f"{target}: {' '.join([file.path, *headers])}\n{empty}")


def _preprocess(sources: list[str], call: CompilerCall, computer: Computer) -> None:
    for path in sources:
        text = (compilation := Compilation(path, call, computer)).preprocessed()
        _warn(compilation)
        text = text if call.stage == "-E" else _rule(compilation, call)
        if output := call.last("MF") or call.last("o"):
            write_output(output, text)
        else:
            sys.stdout.buffer.write(text)


def _warn(compilation: Compilation) -> None:
    for warning in compilation.warnings():
        print(warning, file=sys.stderr)


def _compile(path: str, call: CompilerCall, computer: Computer) -> Object:
    made = (compilation := Compilation(path, call, computer)).compiled()
    _warn(compilation)
    for module in missing_modules(made, call) if call.stage != "-fsyntax-only" else ():
        message = f"{module}.mod is not found, and a real ifort would stop. Compile it first"
        print(f"{path}: warning: {message}, or give its folder with -I.", file=sys.stderr)
    name = _object_name(path, call)
    if call.reports:
        from simphi.toolchain.reports import write_reports

        write_reports(made, Path(name), call, computer)
    if call.flags & {"-MD", "-MMD"}:
        write_output(call.last("MF") or str(Path(name).with_suffix(".d")), _rule(compilation, call))
    for module in module_files(made, call) if call.stage != "-fsyntax-only" else ():
        write_output(module, made.as_bytes())
    if call.stage == "-c":
        write_output(name, made.as_bytes())
    return made


def write_output(name: str, data: bytes, is_program: bool = False) -> None:
    """A file appears whole or not at all. A device such as /dev/null is only written to."""
    if os.path.exists(name) and not os.path.isfile(name):
        Path(name).write_bytes(data)
        return
    os.umask(mask := os.umask(0))
    try:
        with NamedTemporaryFile(dir=Path(name).parent, prefix=".", delete=False) as file:
            file.write(data)
    except OSError as error:
        raise OSError(error.errno, error.strerror, name) from None
    os.chmod(file.name, (0o777 if is_program else 0o666) & ~mask)
    os.replace(file.name, name)
