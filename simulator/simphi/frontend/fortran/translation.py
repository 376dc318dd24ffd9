"""Translates all of a program's Fortran files into the image that its C files are then added to."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace

from simphi.frontend.c.linked import ForeignFunction, Linking
from simphi.frontend.c.linker import Linker
from simphi.frontend.c.preprocessor import Macros
from simphi.frontend.fortran import callees, procedures, statics, storage
from simphi.frontend.fortran.language import FortranUnit
from simphi.frontend.fortran.lifetimes import StridedPointer
from simphi.frontend.fortran.parsing.reading import FortranFile
from simphi.frontend.fortran.parsing.trees import Converter
from simphi.frontend.fortran.problems import invalid
from simphi.frontend.fortran.scopes import PROCEDURES, Scope
from simphi.frontend.fortran.syntax import Literal, Name, Node
from simphi.frontend.fortran.unit import FortranProgram, Version
from simphi.frontend.fortran.values import Data
from simphi.frontend.lowering.problems import SourceError
from simphi.ir.nodes import Expr, Load
from simphi.ir.program import Image
from simphi.ir.rewrite import Rewriter


def param_value(text: str) -> Node:
    """Reads a param as the value of a named constant.

    A real has double precision, and what is no Fortran is a string.
    """
    if re.fullmatch(r"[-+]?(\d+\.\d*|\.\d+|\d+(?=e))(e[-+]?\d+)?", text):
        text = text.replace("e", "d") if "e" in text else f"{text}d0"
    try:
        found = (
            Converter([]).expression(text.lower()) if "'" not in text and '"' not in text else None
        )
    except SourceError:
        found = None
    return (
        Literal("character", text.strip("'\""))
        if found is None or isinstance(found, Name)
        else found
    )


def linked(
    new_linker: Callable[[], Linker], files: Mapping[str, FortranFile], params: Macros
) -> tuple[Linker, Image]:
    """The files have been resolved. Pointers count as contiguous until one is seen not to be."""
    strided = set[tuple[Data, int]]()
    while True:
        linker = new_linker()
        with suppress(StridedPointer):
            _translate(linker.linking, files, params, linker.names, strided)
            return linker, _with_unique_sites(linker.image(), files, linker.builder.numbers)


def _translate(
    linking: Linking,
    files: Mapping[str, FortranFile],
    params: Macros,
    words_of_c: set[str],
    strided_pointers: set[tuple[Data, int]],
) -> None:
    values = {name.lower(): param_value(text or "") for name, text in params.items()}
    program = FortranProgram(linking, files, values, strided_pointers, words_of_c)
    units = {
        file: FortranUnit(program, file, own.units[0]) for file, own in files.items() if own.units
    }
    scopes = [x for own in files.values() for unit in own.units for x in unit.inner()]
    defined = [x for x in scopes if x.kind in ("program", *PROCEDURES) and not x.is_interface]
    for scope in defined:
        _enter(units[scope.file], scope)
    has_threads = any(x.has_openmp for x in files.values())
    for scope in (x for x in scopes if not x.is_interface):
        with units[scope.file].within(scope):
            statics.save_locals(units[scope.file], scope, has_threads)
    if not units:
        return
    statics.lay_out(cx := next(iter(units.values())), scopes)
    for entity in (
        x for scope in scopes for x in scope.entities.values() if x.binding and x.is_variable
    ):
        with cx.at(entity.position):
            linking.foreign_variables[entity.binding] = storage.data_symbol(cx, entity)
    if cx.problems.errors:
        raise cx.problems.refusal()
    program.wanted += (Version(x, False) for x in defined)
    for version in program.wanted:  # grows
        procedures.define(units[version.procedure.file], version)
    statics.define(cx, scopes)


def _enter(cx: FortranUnit, scope: Scope) -> None:
    """Makes an external procedure known to the other files, and to C."""
    if scope.host and not scope.binding:
        return
    name = "main" if scope.kind == "program" else callees.linker_name(scope)
    with cx.at(scope.position), cx.within(scope):
        first, in_c = (
            cx.program.externals.setdefault(name, scope),
            cx.linking.definitions.named(name),
        )
        if first is not scope or in_c:
            raise invalid(f"'{scope.name}' is defined already, at {(in_c or first).position}.")
        if name in cx.program.words_of_c and scope.kind != "program":
            link = callees.link_of(Version(scope, False))
            cx.linking.foreign_functions[name] = ForeignFunction(
                link, procedures.parameter_count(cx, scope)
            )


def _with_unique_sites(
    image: Image, files: Mapping[str, FortranFile], numbers: Iterator[int]
) -> Image:
    """The load of a bound is used wherever it is needed. Each use now gets a site of its own."""

    class Renumbered(Rewriter):
        def load(self, load: Load) -> Expr:
            return Load(
                load.type, self.address(load.address), next(numbers), load.position, load.is_checked
            )

    own = {
        link: replace(f, body=Renumbered().block(f.body))
        for link, f in image.functions.items()
        if f.unit in files
    }
    return replace(image, functions=image.functions | own)
