"""Parses the statements that declare, and enters what they say in a scope."""

import re
from collections.abc import Callable
from dataclasses import replace
from string import ascii_lowercase

from simphi.frontend.fortran.parsing.lines import Line
from simphi.frontend.fortran.parsing.trees import (
    Converter,
    Tree,
    generic_name,
    kind_of,
    listed,
    parsed,
    skeleton,
    split,
    syntax_error,
)
from simphi.frontend.fortran.problems import invalid, unsupported
from simphi.frontend.fortran.scopes import DataSet, Entity, Scope, UseStatement
from simphi.frontend.fortran.syntax import Name, Operation, TypeSpec, integer_literal

TYPES = (
    r"integer|real|double ?(?:precision|complex)|complex|logical|character|byte|(?:type|class) ?\("
)
_ATTRIBUTES = "allocatable|pointer|target|optional|external|intrinsic|value|volatile|protected"
_ATTRIBUTES += "|asynchronous|contiguous|dimension|save|intent ?\\([a-z ]*\\)|bind ?\\([^()]*\\)"


class Specifications:
    """Parses one line of declarations into a scope."""

    def __init__(self, scope: Scope, line: Line) -> None:
        self._scope, self._line, self._trees = scope, line, Converter(line.strings)
        self._text, self._position = line.text, line.position

    def enter(self) -> bool:
        """Enters what the line declares in the scope, and says whether it is a declaration."""
        parsers: dict[str, Callable[[re.Match[str]], object]] = {
            TYPES: self._declaration,
            r"use": self._use,
            r"implicit": self._implicit,
            r"parameter ?\(": self._parameters,
            r"common": self._common,
            r"data": self._data,
            r"equivalence": self._equivalence,
            r"namelist": self._namelist,
            r"public|private": self._access,
            r"procedure ?\(": self._procedures,
            r"enumerator": self._enumerators,
            r"end ?enum": self._end_enumerators,
            r"import\b|sequence$|enum ?,": lambda found: None,
            r"codimension": self._coarray,
            rf"({_ATTRIBUTES}) ?(?:::)?(.*)": self._attribute_statement,
        }
        for pattern, parse in parsers.items():
            if found := re.match(pattern, self._text):
                parse(found)
                return True
        return False

    def _entity(self, name: Tree) -> Entity:
        return self._scope.entity(str(name).lower(), self._position)

    def _coarray(self, found: re.Match[str]) -> None:
        raise unsupported("A coarray")

    def _declaration(self, found: re.Match[str]) -> None:
        text = self._text
        if re.search(r"\bcodimension\b", text):
            self._coarray(found)
        initialized: list[str] = []  # in the old way, as in `integer n /3/`
        if "::" not in text and "/" in skeleton(text):
            pieces = split(text, "/")
            for before, values in zip(pieces[::2], pieces[1::2], strict=False):
                names = re.findall(r"[a-z]\w*", skeleton(before))
                initialized += (f"{name} /{values}/" for name in names[-1:])
            text = "".join(pieces[::2])
        spec, attributes, items = parsed("Type_Declaration_Stmt", text).items
        type = self._trees.type(spec)
        for item in listed(items):
            name, dimensions, length, initializer = item.items
            if (entity := self._entity(name)).spec:
                raise invalid(f"'{entity.name}' has a type already.")
            entity.spec, entity.position = type, self._position
            if own := self._trees.optional(length):
                is_text = type.category == "character"
                entity.spec = replace(type, length=own) if is_text else replace(type, kind=own)
            for attribute in listed(attributes):
                self._attribute(entity, attribute)
            entity.dimensions = self._trees.dimensions(dimensions) or entity.dimensions
            entity.initializer = initializer and self._trees.node(initializer.items[1])
        for data in initialized:
            Specifications(self._scope, replace(self._line, text=f"data {data}")).enter()

    def _attribute(self, entity: Entity, tree: Tree) -> None:
        word = str(tree).lower().replace(" ", "")
        if word.startswith("dimension"):
            entity.dimensions = self._trees.dimensions(tree.items[1])
        elif word in ("public", "private"):
            self._scope.is_public[entity.name] = word == "public"
        elif word.startswith("bind"):
            entity.binding = binding(tree, self._trees) or entity.name
        else:
            entity.attributes.add(word)

    def _attribute_statement(self, found: re.Match[str]) -> None:
        word, rest = found[1].replace(" ", ""), found[2].strip()
        if word == "pointer" and rest.startswith("("):
            raise unsupported("A Cray pointer")
        if word == "save" and not rest:
            self._scope.attributes.add("save")
            return
        for text in (x for x in split(rest) if not x.strip().startswith("/")):
            name, dimensions, *others = parsed("Entity_Decl", text).items
            if any(others):
                raise syntax_error(self._text)
            entity = self._entity(name)
            entity.dimensions = self._trees.dimensions(dimensions) or entity.dimensions
            if word.startswith("bind"):
                self._attribute(entity, parsed("Language_Binding_Spec", word))
            entity.attributes.add(word)

    def _procedures(self, found: re.Match[str]) -> None:
        interface, attributes, items = parsed("Procedure_Declaration_Stmt", self._text).items
        words = {str(x).lower() for x in listed(attributes)}
        if "pointer" in words or self._scope.kind == "type":
            raise unsupported("A pointer to a procedure")
        for entity in map(self._entity, listed(items)):
            entity.attributes |= {"external", *words}
            if kind_of(interface) == "Name":
                entity.interface = str(interface)
            elif interface:
                entity.spec = self._trees.type(interface)

    def _use(self, found: re.Match[str]) -> None:
        *_, module, word, items = parsed("Use_Stmt", self._text).items
        names = {}
        for item in listed(items):
            pair = item.items[1:] if kind_of(item) == "Rename" else (item, item)
            names[generic_name(pair[0])] = generic_name(pair[1])
        self._scope.uses.append(UseStatement(str(module), names, "ONLY" in word, self._position))

    def _implicit(self, found: re.Match[str]) -> None:
        if re.match(r"implicit ?none", self._text):
            self._scope.implicit = dict.fromkeys(ascii_lowercase)
            return
        for rule in listed(parsed("Implicit_Stmt", self._text).items[0]):
            for first, last in (x.items for x in listed(rule.items[1])):
                letters = (x for x in ascii_lowercase if first <= x.upper() <= (last or first))
                self._scope.implicit |= dict.fromkeys(letters, self._trees.type(rule.items[0]))

    def _parameters(self, found: re.Match[str]) -> None:
        for name, value in (x.items for x in listed(parsed("Parameter_Stmt", self._text).items[1])):
            entity = self._entity(name)
            entity.attributes.add("parameter")
            entity.initializer = self._trees.node(value)

    def _enumerators(self, found: re.Match[str]) -> None:
        """One without a value follows the one before it."""
        for item in listed(parsed("Enumerator_Def_Stmt", self._text).items[1]):
            name, *_, value = (item, None) if kind_of(item) == "Name" else item.items
            last = next(reversed(self._scope.entities.values()), None)
            entity = self._entity(name)
            entity.spec, entity.attributes = TypeSpec("integer"), {"parameter", "enumerator"}
            entity.initializer = self._trees.optional(value) or integer_literal(0)
            if value is None and last and last.has("enumerator"):
                entity.initializer = Operation("+", (Name(last.name), integer_literal(1)))

    def _end_enumerators(self, found: re.Match[str]) -> None:
        for entity in self._scope.entities.values():
            entity.attributes.discard("enumerator")

    def _common(self, found: re.Match[str]) -> None:
        for block, items in parsed("Common_Stmt", self._text).items[0]:
            for item in listed(items):
                name, dimensions = (item, None) if kind_of(item) == "Name" else item.items
                entity = self._entity(name)
                entity.dimensions = self._trees.dimensions(dimensions) or entity.dimensions
                entity.attributes.add("common")
                self._scope.commons.setdefault(str(block or ""), []).append(entity)

    def _data(self, found: re.Match[str]) -> None:
        for objects, listing in (x.items for x in parsed("Data_Stmt", self._text).items):
            pairs = (
                x.items if kind_of(x) == "Data_Stmt_Value" else (None, x) for x in listed(listing)
            )
            values = tuple((self._trees.optional(n), self._trees.node(x)) for n, x in pairs)
            self._scope.data.append(DataSet(self._trees.nodes(objects), values, self._position))

    def _equivalence(self, found: re.Match[str]) -> None:
        for group in listed(parsed("Equivalence_Stmt", self._text).items[1]):
            objects = self._trees.node(group.items[0]), *self._trees.nodes(group.items[1])
            self._scope.equivalences.append((objects, self._position))

    def _namelist(self, found: re.Match[str]) -> None:
        for name, items in parsed("Namelist_Stmt", self._text).items:
            self._scope.namelists.setdefault(str(name), []).extend(map(str, listed(items)))

    def _access(self, found: re.Match[str]) -> None:
        names = map(generic_name, listed(parsed("Access_Stmt", self._text).items[1]))
        self._scope.is_public |= dict.fromkeys([*names] or [""], found[0] == "public")


def binding(tree: Tree, trees: Converter) -> str:
    """The name that `bind(c, name=...)` gives, if it gives one."""
    return trees.string(tree.items[0]) if tree.items[0] is not None else ""
