"""Reads a file's program units, with their procedures, interfaces and derived types."""

import re

from simphi.frontend.fortran.parsing.blocks import UNIT_END, Blocks
from simphi.frontend.fortran.parsing.lines import Line
from simphi.frontend.fortran.parsing.specifications import TYPES, Specifications, binding
from simphi.frontend.fortran.parsing.trees import (
    Converter,
    generic_name,
    kind_of,
    listed,
    parsed,
)
from simphi.frontend.fortran.problems import invalid, unsupported
from simphi.frontend.fortran.scopes import Scope
from simphi.frontend.lowering.values import ON_CARDS

_PREFIX = rf"(?:(?:recursive|pure|impure|elemental|{TYPES})[ *\d()]*)*"
_PROCEDURE = re.compile(rf"{_PREFIX}(?:(subroutine) ?[a-z]|(function) ?[a-z]\w* ?\()")
_UNIT = re.compile(r"(program|module|block ?data) ?(\w*)$")
_TYPE = re.compile(r"type(?: ?, ?(.*)::| ?::| ) ?(\w+)$")


class Structure(Blocks):
    def units(self) -> list[Scope]:
        units = []
        while self._opens_unnamed_program() or self._skip_directives():
            if self._matches(_PROCEDURE):
                scope = self._procedure(None)
            else:
                found, at = self._matches(_UNIT), self._line.position
                kind = found[1].replace("blockdata", "block data") if found else "program"
                scope = Scope(kind, (found and found[2]) or "main", at, file=self._file)
                self._place += bool(found)
                self._unit(scope)
            units.append(scope)
        for scope in units:
            scope.marks += (x for x in self._outside.marks if x.name == scope.name)
        return units

    def _opens_unnamed_program(self) -> bool:
        """Whether the next statement is no heading. The directives before it are then its own."""
        start = self._place
        while self._line.sentinel:
            self._place += 1
        is_left = self._place < len(self._lines)
        is_heading = self._matches(_PROCEDURE) or self._matches(_UNIT)
        self._place = start
        return is_left and not is_heading

    def _skip_directives(self) -> bool:
        """Between procedures. It says whether a line is left."""
        while self._line.sentinel:
            with self._taking() as line:
                if self._directives.read(line, self._scope):
                    raise invalid("This directive must stand among a procedure's statements.")
        return self._place < len(self._lines)

    def _procedure(self, host: Scope | None, is_interface: bool = False) -> Scope:
        found = self._matches(_PROCEDURE)
        assert found
        scope = Scope(found[1] or found[2], "", self._line.position, host, self._file)
        scope.attributes |= {"interface"} if is_interface else set()
        scope.attributes |= {ON_CARDS} if self._directives.is_for_cards else set()
        scope.vector_clauses, self._scope.vector_clauses = self._scope.vector_clauses, []
        with self._taking() as line:
            _enter_heading(scope, line)
        self._unit(scope)
        if host and host.scopes.setdefault(scope.name, scope) is not scope:
            self._problems.add(invalid(f"'{scope.name}' is defined twice."), scope.position)
        return scope

    def _unit(self, scope: Scope) -> None:
        outer, self._scope = self._scope, scope
        scope.body = self._block()
        if self._matches("contains$") and not self._end:
            self._place += 1
            while self._skip_directives() and self._matches(_PROCEDURE):
                self._procedure(scope)
        self._expect(UNIT_END, scope.position, f"end {scope.kind}")
        if scope.kind in ("module", "block data") and scope.body:
            message = f"An executable statement cannot stand in a {scope.kind}."
            self._problems.add(invalid(message), scope.body[0].position)
        self._scope = outer

    def _definition(self) -> bool:
        if self._matches(r"(abstract ?)?interface"):
            self._interface()
            return True
        if found := self._matches(_TYPE):
            self._derived_type(found)
        return bool(found)

    def _interface(self) -> None:
        names, start = [], self._line.position
        with self._taking() as line:
            (name,) = parsed("Interface_Stmt", line.text).items
            if name not in (None, "ABSTRACT"):
                names = self._scope.generics.setdefault(generic_name(name), [])
        while self._skip_directives():
            if found := self._matches(r"(?:module ?)?procedure ?(?:::)?(.+)"):
                names += found[1].replace(" ", "").split(",")
                self._place += 1
            elif self._matches(_PROCEDURE):
                names.append(self._procedure(self._scope, is_interface=True).name)
            else:
                break
        self._expect(r"end ?interface", start, "end interface")

    def _derived_type(self, found: re.Match[str]) -> None:
        scope = Scope("type", found[2], self._line.position, self._scope, self._file)
        self._scope.scopes[scope.name] = scope
        with self._taking():
            for word in re.findall(r"\w+", found[1] or ""):
                if word in ("extends", "abstract"):
                    raise unsupported(f"Polymorphism, as in `{word}`,")
                if word in ("public", "private"):
                    self._scope.is_public[scope.name] = word == "public"
        outer, self._scope = self._scope, scope
        while self._skip_directives() and not self._matches("end"):
            with self._taking() as line:
                if re.match(r"contains|procedure|generic|final", line.text):
                    raise unsupported("Polymorphism, as in a type's own procedures,")
                if not Specifications(scope, line).enter():
                    raise self._unended(scope.position, "end type")
        self._expect(r"end ?type", scope.position, "end type")
        self._scope = outer


def _enter_heading(scope: Scope, line: Line) -> None:
    trees, type = Converter(line.strings), None
    prefix, name, dummies, suffix = parsed(f"{scope.kind.capitalize()}_Stmt", line.text).items
    scope.name, scope.dummies = str(name), [str(x) for x in listed(dummies)]
    scope.attributes |= {"alternate returns"} if "*" in scope.dummies else set()
    scope.dummies = [x for x in scope.dummies if x != "*"]
    for word in listed(prefix):
        if kind_of(word) == "Prefix_Spec":
            scope.attributes.add(str(word).lower())
        else:
            type = trees.type(word)
    result, bound = suffix.items if kind_of(suffix) == "Suffix" else (None, suffix)
    scope.binding = (binding(bound, trees) or scope.name) if bound else ""
    if scope.kind == "function":
        scope.result = str(result or name)
        scope.entity(scope.result, line.position).spec = type
    for dummy in scope.dummies:
        scope.entity(dummy, line.position)
