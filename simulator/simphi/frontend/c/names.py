"""Finds the shapes of types, by looking up the names in them where they were written.

At the top of a type, clang prints a class by its full name. Under a pointer or in an array it
prints what the source has, so that name is looked up through the blocks, classes and namespaces
around it. An instantiation also knows the classes that are its template's arguments.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from typing import Any

from simphi.frontend.c.shapes import (
    BASIC_WORDS,
    NamePart,
    Shape,
    opaque,
    parse,
    reference_to,
    turned,
)
from simphi.frontend.c.tree import FUNCTIONS, RECORDS, TYPEDEFS, VARIABLES, Node, Tree
from simphi.libc import why_refused

_TAGS = {*RECORDS, "EnumDecl"}
_NAMED = {*_TAGS, *TYPEDEFS, "NamespaceDecl", "NamespaceAliasDecl", "EnumConstantDecl"}
_NAMED |= {"ClassTemplateDecl", "UsingShadowDecl"}
_LOCATION = re.compile(r"\(.* at .*:(\d+):(\d+)\)")
_WIDTHS = (1, 8, 16, 32, 64)
_WRAPPERS = {"PointerType": "*", "ComplexType": "complex"}
_REFERENCES = {"LValueReferenceType": "&", "RValueReferenceType": "&&"}
_SUGAR = re.compile(
    r"(Elaborated|Typedef|Subst.*|Paren|Using|Auto|Decltype|TypeOf.*|Decayed|Template.*|Unary.*)Type"
)


def definition(tag: Node) -> Node:
    """Of a class or an enum, if the file has it."""
    return next((x for x in tag.versions if x.get("completeDefinition")), tag.versions[-1])


def enumerators(enum: Node) -> dict[Node, int]:
    values, following = {}, 0
    for item in enum.parts("EnumConstantDecl"):
        given = (x.get("value") for x in item.descendants() if x.kind == "ConstantExpr")
        text = str(next(given, following))
        values[item] = following = int({"true": "1", "false": "0"}.get(text, text))
        following += 1
    return values


def template_arguments(node: Node) -> Iterator[Node]:
    for argument in node.parts("TemplateArgument"):
        yield from template_arguments(argument) if argument.get("isPack") else [argument]


class Names:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._known: dict[object, Shape] = {}
        self._instances: dict[Node, list[Shape]] = {}  # with their arguments
        self._tables: dict[Node, dict[str, list[Node]]] = {}

    def shape(self, node: Node, key: str = "type") -> Shape:
        """Of a declaration, an expression, or the type under another of a node's keys."""
        found = self.of_type(node.data[key], node)
        is_open = self._tree.is_cpp and key == "type" and found.kind in ("[]", "()")
        return turned(found) if is_open and _is_misprinted(found, node) else found

    def of_type(self, type: dict[str, Any], at: Node) -> Shape:
        text = type.get("desugaredQualType", type["qualType"])
        alias = self._tree.declarations.get(type.get("typeAliasDeclId", ""))
        if (found := self._known.get(text)) and not (alias and alias.parts("MayAliasAttr")):
            return found
        if alias and alias is not at:
            shape = self._of_typedef(alias)
            is_const = text.startswith("const ") and shape.bare.kind != "*"
            shape = shape.qualified("const") if is_const or text.endswith("*const") else shape
            return shape.qualified("restrict") if text.endswith("restrict") else shape
        key = text, at if at.owner in self._with_local_types or at.kind in FUNCTIONS else at.owner
        if key not in self._known:
            is_full = not re.search(r"[*&\])]$|\*(const|\w*restrict|volatile)", text)
            self._known[key] = parse(text, partial(self._resolve, at, is_full))
            if BASIC_WORDS.issuperset(re.findall(r"\b(?!const\b)[^\W\d]\w*", text)):
                self._known[text] = self._known[key]
        return self._known[key]

    @cached_property
    def _with_local_types(self) -> set[Node]:
        declared = self._tree.declarations.values()
        local = (x for x in declared if x.owner.kind in FUNCTIONS)
        return {x.owner for x in local if x.kind in _NAMED or x.kind.startswith("Using")}

    def _of_typedef(self, typedef: Node) -> Shape:
        if typedef not in self._known:
            self._known[typedef] = opaque(typedef.name)
            if typedef.is_library and why_refused(typedef.name):
                return self._known[typedef]
            shape = self.of_tree(typedef.inner[0]) if typedef.inner else self.shape(typedef)
            is_marked = typedef.parts("MayAliasAttr")
            self._known[typedef] = shape.qualified("may_alias") if is_marked else shape
        return self._known[typedef]

    def of_tree(self, type: Node) -> Shape:
        """A typedef and a template's argument come with their types as trees."""
        parts = [x for x in type.inner if x.kind.endswith("Type")]
        if tag := self._tree.declarations.get(type.data.get("decl", {}).get("id", "")):
            if tag.kind in _TAGS:
                return Shape("tag", None, definition(tag))
            if tag.kind in TYPEDEFS:
                return self._of_typedef(tag)
        if type.kind in _WRAPPERS:
            return Shape(_WRAPPERS[type.kind], self.of_tree(parts[0]))
        if type.kind in _REFERENCES:
            return reference_to(self.of_tree(parts[0]), _REFERENCES[type.kind])
        if type.kind == "ConstantArrayType":
            return Shape("[]", self.of_tree(parts[0]), type.get("size"))
        if type.kind == "QualType":
            shape = self.of_tree(parts[0])
            for word in set(re.findall("const|restrict", type.get("qualifiers"))):
                shape = shape.qualified(word)
            return shape
        return (
            self.of_tree(parts[-1]) if parts and _SUGAR.fullmatch(type.kind) else self.shape(type)
        )

    def bases(self, record: Node) -> list[Node]:
        shapes = (self.of_type(base["type"], record).bare for base in record.get("bases") or ())
        return [shape.detail for shape in shapes if shape.kind == "tag"]

    # Lookup

    def _resolve(
        self, at: Node, is_full: bool, parts: Sequence[NamePart], is_tag: bool, text: str
    ) -> Shape:
        """If no lookup finds a name, it may still have stood for only one thing in the file."""
        if parts[-1].name in ("__va_list_tag", "nullptr_t"):
            return Shape("*", Shape("basic", None, "void"))
        parts = parts if self._tree.is_cpp else parts[-1:]  # C has no scopes in names
        for scope in self._scopes(at, is_full):
            if shape := self._inside(scope, at, parts, is_tag):
                return shape
        meanings = self._tree.spellings.get(text, set()) - {text}
        if len(meanings) == 1 and not is_full:
            return self.of_type({"qualType": meanings.pop()}, at)
        owners = {
            tag.context for tag in self._tags_by_name[_location_key(parts[0].name, self._tree)]
        }
        found = {shape for x in owners if (shape := self._inside(x, x, parts, is_tag))}
        return found.pop() if len(found) == 1 else opaque(text)

    @cached_property
    def _tags_by_name(self) -> dict[str, list[Node]]:
        found = defaultdict(list)
        for node in self._tree.declarations.values():
            if node.kind in _TAGS and not _is_own_name(node):
                found[self._name_of(node)].append(node)
        return found

    def _name_of(self, tag: Node) -> str:
        return tag.name or f"({tag.span.start if tag.parent.kind == 'LambdaExpr' else tag.index})"

    def _scopes(self, at: Node, is_full: bool) -> Iterator[Node]:
        """The scopes around a node, from the inside out.

        A template's argument stands for the class that it names.
        """
        node = at
        while True:
            yield from template_arguments(node)
            if node.kind == "TranslationUnitDecl":
                yield node
                return
            if node.kind in FUNCTIONS or (node.kind in (*RECORDS, "NamespaceDecl") and not is_full):
                yield node
            node = node.context

    def _inside(
        self, scope: Node, at: Node, parts: Sequence[NamePart], is_tag: bool
    ) -> Shape | None:
        if scope.kind == "TemplateArgument":
            return self._named_by(scope, parts)
        shape = None
        for part in (x for x in parts if x.name != "(anonymous namespace)"):
            if not part.name:
                scope = self._tree.root
                continue
            found = self._members(scope, part, is_tag and part is parts[-1], at)
            if not (entity := self._chosen(found, part)):
                return None
            shape = self._shape_of(entity)
            scope = shape.bare.detail if shape.bare.kind == "tag" else entity
        return shape if (shape and shape.kind != "opaque") or scope.kind in TYPEDEFS else None

    def _named_by(self, argument: Node, parts: Sequence[NamePart]) -> Shape | None:
        """Only an argument tells a local class from others of the same name."""
        for type in argument.descendants() if len(parts) == 1 and not parts[0].arguments else ():
            shape = self.of_tree(type) if type.kind in ("RecordType", "EnumType") else None
            if shape and shape.kind == "tag" and type.data["type"]["qualType"] == parts[0].name:
                return shape
        return None

    def _shape_of(self, entity: Node) -> Shape:
        if entity.kind in TYPEDEFS:
            return self._of_typedef(entity)
        if entity.kind == "EnumConstantDecl":
            return Shape("value", None, enumerators(entity.parent)[entity])
        return (
            Shape("tag", None, definition(entity)) if entity.kind in _TAGS else opaque(entity.name)
        )

    def _members(self, scope: Node, part: NamePart, is_tag: bool, at: Node) -> list[Node]:
        """The innermost and latest first."""
        found = self._table(scope).get(_location_key(part.name, self._tree), [])
        if scope.kind in FUNCTIONS and at is not scope and not part.name.startswith("("):
            around = set(at.ancestors())
            own = [x for x in found[::-1] if _block_of(x) in around and x.index <= at.span.stop]
            own.sort(key=lambda x: -_block_of(x).span.start)
            found = own + [x for x in found if x.context is not scope]
        found = [y for x in found for y in (self._used(x) if x.kind == "UsingDecl" else [x])]
        if not self._tree.is_cpp and not part.name.startswith("("):
            found = [x for x in found if (x.kind in _TAGS) == is_tag] or found * is_tag
        if not found and scope.kind in RECORDS:
            inherited = (self._members(base, part, is_tag, at) for base in self.bases(scope))
            return next(filter(None, inherited), [])
        return found

    def _used(self, using: Node) -> list[Node]:
        """What `using a::b` in a function stands for. Elsewhere clang's tree says it."""
        *outer, last = (NamePart(name, None) for name in using.name.split("::"))
        for scope in self._scopes(using.owner.context, is_full=False):
            for part in outer if scope.kind != "TemplateArgument" else ():
                inside = (
                    self._members(scope, part, False, using) if part.name else [self._tree.root]
                )
                if not inside:
                    break
                scope = inside[0]
            else:
                if found := self._members(scope, last, False, using):
                    return found
        return []

    def _table(self, scope: Node) -> dict[str, list[Node]]:
        if scope not in self._tables:
            table = self._tables[scope] = defaultdict(list)
            for node in self._visible(scope, set()):
                table[self._name_of(node).rpartition("::")[2]].append(self._meaning(node))
        return self._tables[scope]

    def _meaning(self, node: Node) -> Node:
        named = node.get("target") or node.get("aliasedNamespace") or {}
        return (
            node.parent
            if _is_own_name(node)
            else self._tree.declarations.get(named.get("id", ""), node)
        )

    def _visible(self, scope: Node, seen: set[Node]) -> Iterator[Node]:
        """Its own names, and then those of the namespaces that it uses."""
        opened: list[Node] = []
        seen.update(parts := self._openings(scope))
        for node in (node for part in parts for node in self._tree.members.get(part, ())):
            is_local = node.kind == "UsingDecl" and scope.kind in FUNCTIONS
            if is_local or (node.kind in _NAMED and node.parent.kind != "ClassTemplateDecl"):
                yield node
            if used := node.get("nominatedNamespace"):
                opened += filter(None, [self._tree.declarations.get(used["id"])])
            elif node.get("isInline") or (node.kind in RECORDS and not self._tree.is_cpp):
                opened.append(node)
        for inner in opened:
            yield from self._visible(inner, seen) if inner not in seen else ()

    def _openings(self, scope: Node) -> list[Node]:
        return scope.versions if scope.kind == "NamespaceDecl" else [scope]

    # Templates

    def _chosen(self, found: list[Node], part: NamePart) -> Node | None:
        if part.arguments is None:
            return next((x for x in found if x.kind != "ClassTemplateDecl"), None)
        if not found:
            return None
        scopes, name = self._openings(found[0].context), found[0].name
        alike = [x for scope in scopes for x in self._tree.members[scope] if x.name == name]
        instances = {definition(x) for x in alike if x.kind in RECORDS}
        fitting = [x for x in instances if self._fits(x, part.arguments)]
        for template in (x for x in alike if x.kind == "ClassTemplateDecl" and len(fitting) > 1):
            fitting = [x for x in fitting if self._has_defaults(x, template, len(part.arguments))]
        return fitting[0] if len(fitting) == 1 else None

    def _arguments(self, instance: Node) -> list[Shape]:
        def of(argument: Node) -> Shape:
            if "value" in argument.data:
                return Shape("value", None, argument.get("value"))
            return self.of_tree(argument.inner[0]) if "type" in argument.data else opaque("")

        if instance not in self._instances:
            self._instances[instance] = []  # for an argument that names the same template
            self._instances[instance] = list(map(of, template_arguments(instance)))
        return self._instances[instance]

    def _fits(self, instance: Node, given: Sequence[Shape]) -> bool:
        own = self._arguments(instance)
        is_instance = bool(instance.parts("TemplateArgument"))
        return is_instance and len(given) <= len(own) and all(map(_is_same, own, given))

    def _has_defaults(self, instance: Node, template: Node, given: int) -> bool:
        """Whether the arguments after the first few are the defaults, which clang leaves out."""
        parameters = [x for x in template.data["inner"] if x["kind"].endswith("ParmDecl")]
        own = self._arguments(instance)
        named = {x.get("name"): shape for x, shape in zip(parameters, own, strict=False)}

        def resolve(parts: Sequence[NamePart], is_tag: bool, text: str) -> Shape:
            return named.get(text) or self._resolve(template, False, parts, is_tag, text)

        defaults = (_default_text(x, self._tree) for x in parameters[given:])
        return len(own) <= max(len(parameters), given) and all(
            text and _is_same(shape, parse(text, resolve))
            for shape, text in zip(own[given:], defaults, strict=False)
        )


def _default_text(parameter: dict[str, Any], tree: Tree) -> str | None:
    if not (default := parameter.get("defaultArg")):
        return None
    if "type" in default:
        return str(default["type"]["qualType"])
    tokens = Node(parameter["inner"][-1], tree.root, tree).tokens
    return " ".join(token.text for token in tokens)


def _location_key(name: str, tree: Tree) -> str:
    place = _LOCATION.fullmatch(name)
    return f"({tree.text.index(tree.text.offset(int(place[1]), int(place[2])))})" if place else name


def _is_misprinted(shape: Shape, node: Node) -> bool:
    """Whether what reads as an array or a function has to be a pointer or a reference to one."""
    result = next((x for x in shape.layers()[1:] if x.kind != "[]"), shape.of)
    if result.bare.kind not in ("*", "&", "&&"):
        return False
    if node.kind not in (*VARIABLES, "ParmVarDecl", "FieldDecl"):
        return node.get("valueCategory") == "prvalue" and "Init" not in node.kind
    if node.kind == "ParmVarDecl" or shape.kind == "()":
        return True
    before = (x.text for x in node.tree.text.tokens[node.span.start : node.index][::-1])
    last = next((x for x in before if x != "const" and "restrict" not in x), "")
    is_array = node.tree.text.tokens[node.index + 1].text == "["
    return last in ("*", "auto", "") and not is_array


def _is_own_name(node: Node) -> bool:
    """Inside a class, its name is declared once more."""
    return node.kind in RECORDS and bool(node.get("isImplicit") and node.name)


def _block_of(declaration: Node) -> Node:
    blocks = (x for x in declaration.ancestors() if x.kind in ("CompoundStmt", "ForStmt"))
    return next(blocks, declaration.owner)


def _is_same(own: Shape, given: Shape) -> bool:
    if own.kind == given.kind == "value":  # clang's tree has true as -1, and unsigned as signed
        return given.detail - own.detail in (0, *(2**bits for bits in _WIDTHS if own.detail < 0))
    return own == given or own.kind in ("opaque", "value") or given.kind == "opaque"
