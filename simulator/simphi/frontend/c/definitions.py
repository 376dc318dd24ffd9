"""Finds the definition that a declaration stands for, in any file, and gives it its symbol.

A file sees its own definitions first, then those of the other files, and then the library's. The
library sees only its own, so that a program's names never meet them. Each file has its own copy of
an inline function or of a template's instance, and such a copy is translated only if it is used.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache

from simphi.frontend.c.tree import FUNCTIONS, RECORDS, VARIABLES, Node, Tree
from simphi.frontend.c.type_table import qualified_name
from simphi.frontend.lowering.problems import Problems, SourceError
from simphi.ir.program import LIBRARY_FILE


def linker_name(node: Node) -> str:
    return str(node.get("mangledName") or node.name).lstrip("\x01")


def is_local_variable(node: Node) -> bool:
    is_kept = node.get("storageClass") in ("static", "extern")
    return node.kind == "ParmVarDecl" or (node.owner.kind in FUNCTIONS and not is_kept)


def _is_internal(node: Node) -> bool:
    name = linker_name(node)
    is_static = any(version.get("storageClass") == "static" for version in node.versions)
    is_hidden = name.startswith("_ZL") or "_GLOBAL__N_" in name or "$_" in name
    return is_hidden or (is_static and node.context.kind not in RECORDS)


def _may_repeat(node: Node) -> bool:
    """Whether every file that uses it may define it."""
    scopes = [node]
    while scopes[-1].kind != "TranslationUnitDecl":
        scopes.append(scopes[-1].context)
    is_inline = any(x.get("inline") for x in node.versions) and node.get("storageClass") != "extern"
    is_instance = any(scope.parts("TemplateArgument") for scope in scopes)
    return is_inline or is_instance or node.owner.kind in RECORDS or node.is_library


def _defines(node: Node) -> bool:
    if "mangledName" not in node.data:
        return False
    if node.kind in FUNCTIONS:
        is_made = node.get("explicitlyDefaulted") == "default" and node.kind == "CXXDestructorDecl"
        return bool(node.body or is_made)
    if node.kind not in VARIABLES or is_local_variable(node):
        return False
    is_declared = node.get("storageClass") == "extern" or node.owner.kind in RECORDS
    return "init" in node.data or not is_declared


def exported(tree: Tree) -> dict[str, str]:
    """What a file defines for the others: each linker's name, with a word that its users need."""
    own = (x for x in tree.declarations.values() if _defines(x) and x.owner.kind not in FUNCTIONS)
    return {
        linker_name(node): re.findall(r"\w+", node.name)[0]
        for node in own
        if node.name and not (_is_internal(node) or _may_repeat(node))
    }


class Definitions:
    def __init__(self, problems: Problems, library: Callable[[str], Tree | None]) -> None:
        """`library` gives the library's file that defines a name."""
        self._problems, self._library = problems, library
        self._own: dict[Tree, dict[str, Node]] = {}
        self._files: dict[Tree, str] = {}
        self._external: dict[str, Node] = {}
        self.link = cache(self._link)

    def add(self, tree: Tree, file: str) -> None:
        own, self._files[tree] = self._own.setdefault(tree, {}), file
        for node in filter(_defines, tree.declarations.values()):
            if node.owner.kind not in FUNCTIONS:
                self._enter(own, node)
        for node in own.values() if file != LIBRARY_FILE else ():
            if not _is_internal(node):
                self._enter(self._external, node)

    def _enter(self, table: dict[str, Node], node: Node) -> None:
        """Of C's variables that are defined twice, the one with a value counts."""
        old = table.setdefault(name := linker_name(node), node)
        if old is node or (_may_repeat(node) and "init" in old.data):
            return
        is_tentative = old.kind in VARIABLES and "init" not in old.data
        if is_tentative or (_may_repeat(old) and not _may_repeat(node) and "init" not in old.data):
            table[name] = node
        elif not (
            _may_repeat(node)
            or _may_repeat(old)
            or (node.kind in VARIABLES and "init" not in node.data)
        ):
            message = f"'{qualified_name(node)}' is defined already, at {old.position}."
            self._problems.add(SourceError(message), node.position)

    def file_of(self, tree: Tree) -> str:
        return self._files[tree]

    def roots(self, tree: Tree) -> Iterator[Node]:
        """What is translated whether it is used or not."""
        return (node for node in self._own[tree].values() if not _may_repeat(node))

    def find(self, node: Node) -> Node | None:
        if node.owner.kind in FUNCTIONS and _defines(node):
            return node
        name, own = linker_name(node), self._own[node.tree].get(linker_name(node))
        if own and (own.kind in FUNCTIONS or _is_internal(own)):
            return own
        is_library = self._files[node.tree] == LIBRARY_FILE
        found = own if is_library else self._external.get(name)
        if found and (found.kind in FUNCTIONS) == (node.kind in FUNCTIONS):
            return found
        return self.in_library(name)

    def named(self, name: str) -> Node | None:
        return self._external.get(name)

    def by_name(self, name: str, tree: Tree) -> Node | None:
        """The definition of a function that C has declared implicitly, found by its name."""
        is_library = self._files[tree] == LIBRARY_FILE
        found = self._own[tree].get(name) or (None if is_library else self._external.get(name))
        return found if found and found.kind in FUNCTIONS else self.in_library(name)

    def in_library(self, name: str) -> Node | None:
        if (tree := self._library(name)) is None:
            return None
        if tree not in self._own:
            self.add(tree, LIBRARY_FILE)
        return self._own[tree].get(name)

    def _link(self, node: Node) -> str:
        """The name comes first. What follows a `#` only makes it unique."""
        name, mangled, file = qualified_name(node), linker_name(node), self._files[node.tree]
        if node.owner.kind in FUNCTIONS:  # a static variable
            same = [x for x in node.tree.members[node.owner] if x.name == node.name]
            home = linker_name(node.owner) + f"@{file}" * _is_internal(node.owner)
            return f"{node.name}#{home}#{same.index(node)}"
        is_copy = node.kind in FUNCTIONS and _may_repeat(node)
        is_own = is_copy or _is_internal(node) or file == LIBRARY_FILE
        suffix = "@".join(filter(None, (mangled * (mangled != name), file * is_own)))
        return f"{name}#{suffix}" if suffix else name
