"""Extends pycparser with attributes, array notation, Cilk's keywords and recovery from errors."""

from collections.abc import Callable
from functools import partial
from typing import Any

from pycparser import c_ast, c_parser

from simphi.diagnostics import Position
from simphi.frontend.c.problems import CError, Problems, unsupported
from simphi.frontend.c.syntax import Attribute, Cilk, Clause, Directive, Node, Section
from simphi.frontend.c.tokens import position_of

REFERENCE = "&"  # the qualifier of a pointer that stands for a C++ reference

_SPELLINGS = {"SEMI": "';'", "RPAREN": "')'", "LPAREN": "'('", "RBRACE": "'}'", "LBRACE": "'{'"}
_SPELLINGS |= {"RBRACKET": "']'", "COLON": "':'", "ID": "a name", "END_PRAGMA": "the pragma's end"}
_OFFLOADS = ("_Cilk_offload", "_Cilk_offload_to")


class Parser(c_parser.CParser):
    def __init__(self, tokens: list[Any], is_cpp: bool, problems: Problems) -> None:
        super().__init__()
        self._all, self._is_cpp, self.problems = tokens, is_cpp, problems
        self._tokens = c_parser._TokenStream(partial(next, iter(tokens), None))
        self._references: set[int] = set()
        self._blamed: Any = None

    def unit(self) -> list[Node]:
        nodes = []
        while self._peek() is not None:
            nodes += self._recovering(self._parse_external_declaration)
        return nodes

    def argument(self) -> Node:
        """Of an attribute."""
        return self._parse_expression()

    # Errors

    def _near(self, back: int = 0) -> Any:
        return self._all[max(min(self._mark() - back, len(self._all) - 1), 0)]

    @property
    def here(self) -> Position:
        return position_of(self._near())

    def _spelling(self) -> str:
        token = self._peek()
        if token is None or token.type in ("END_PRAGMA", "PPPRAGMA"):
            return "#pragma" if token and token.type == "PPPRAGMA" else "the end"
        return repr(token.value[:40])

    def _parse_error(self, message: str, coord: Any) -> None:
        message = "Syntax error" if message.startswith(("before", "At end")) else message
        raise CError(f"{message} before {self._spelling()}.", "syntax")

    def _expect(self, kind: str) -> Any:
        if self._peek_type() == kind:
            return self._advance()
        previous = self._blamed = self._near(1)
        if previous.type == "ID" and self._peek_type() == "ID":
            raise CError(f"'{previous.value}' is no type, or a ';' is missing after it.", "syntax")
        wanted = _SPELLINGS.get(kind, f"'{kind.lower()}'")
        raise CError(f"Expected {wanted} before {self._spelling()}.", "syntax")

    def _recovering(self, parse: Callable[[], Any]) -> Any:
        """After an error it goes on behind the statement."""
        start, scopes = self._mark(), len(self._scope_stack)
        try:
            return parse()
        except CError as error:
            self.problems.add(error, position_of(self._blamed or self._near()))
        except (AssertionError, AttributeError, IndexError, TypeError, ValueError):
            self.problems.add(CError("Syntax error.", "syntax"), self.here)  # pycparser's own slips
        self._blamed, failed, depth = None, self._mark(), 0
        del self._scope_stack[scopes:]
        self._reset(start)
        while (kind := self._peek_type()) and not (kind == "RBRACE" and not depth and scopes > 1):
            self._advance()
            depth += (kind == "LBRACE") - (kind == "RBRACE")
            if depth <= 0 and kind in ("SEMI", "RBRACE", "END_PRAGMA") and self._mark() >= failed:
                break
        return []

    def _parse_block_item(self) -> Any:
        return self._recovering(super()._parse_block_item)

    # Declarations

    def _attributes(self) -> list[Attribute]:
        found = []
        while (token := self._peek()) and isinstance(token.value, Attribute):
            found.append(self._advance().value)
        return found

    def _parse_decl_suffixes(self, declarator: Node) -> Node:
        """Attributes that follow a declarator are kept in the `align` of its name."""
        declarator = innermost = super()._parse_decl_suffixes(declarator)
        while not isinstance(innermost, c_ast.TypeDecl):
            innermost = innermost.type
        innermost.align = [*(innermost.align or ()), *self._attributes()]
        return declarator

    def _parse_struct_or_union_specifier(self) -> Node:
        keyword = self._advance()
        attributes = self._attributes()
        self._reset(self._mark() - 1)
        self._tokens._buffer[self._mark()] = keyword
        if self._is_cpp and (name := self._peek(2)) and name.type == "ID":
            self._add_typedef_name(name.value, None)
        node = super()._parse_struct_or_union_specifier()
        node.attributes = attributes + (self._attributes() if node.decls is not None else [])
        return node

    def _parse_enum_specifier(self) -> Node:
        if self._is_cpp and (name := self._peek(2)) and name.type == "ID":
            self._add_typedef_name(name.value, None)
        return super()._parse_enum_specifier()

    def _starts_declarator(self, id_only: bool = False) -> bool:
        token = self._peek()
        if self._is_cpp and token and token.type == "AND":
            token.type = "TIMES"
            self._references.add(token.column)
        return bool(super()._starts_declarator(id_only))

    def _parse_pointer(self) -> Node:
        pointer = super()._parse_pointer()
        if pointer and pointer.coord.column in self._references:
            pointer.quals.append(REFERENCE)
        return pointer

    # Statements

    def _parse_pragmacomp_or_statement(self) -> Node:
        return self._parse_statement()

    def _parse_statement(self) -> Node:
        token = self._peek()
        word, coord = (token.value, self._tok_coord(token)) if token else ("", None)
        if word == "_Cilk_for":
            token.type = "FOR"
            return Directive(("_Cilk_for",), [], self._parse_iteration_statement(), coord)
        if word == "_Cilk_sync":
            self._advance()
            self._expect("SEMI")
            return Directive(("omp", "taskwait"), [], None, coord)
        if word in _OFFLOADS:
            start, card = self._mark(), self._offload_keyword()
            if (following := self._peek()) and following.value == "_Cilk_for":
                clauses = [] if card is None else [Clause("target", items=[card])]
                return Directive(("_Cilk_offload",), clauses, self._parse_statement(), coord)
            self._reset(start)
        if word in ("asm", "__asm", "__asm__"):
            raise unsupported("Assembly is not supported.")
        return super()._parse_statement()

    # Expressions

    def _offload_keyword(self) -> Node:
        """The card, if it names one."""
        if self._advance().value != "_Cilk_offload_to":
            return None
        self._expect("LPAREN")
        card = self._parse_expression()
        self._expect("RPAREN")
        return card

    def _parse_expression(self) -> Node:
        if not self._mark() or self._near(1).type != "LBRACKET":
            return super()._parse_expression()
        coord, parts = self._tok_coord(self._near()), list[Node]()
        while True:
            is_missing = self._peek_type() in ("COLON", "RBRACKET") and (
                parts or self._peek_type() == "COLON"
            )
            parts.append(None if is_missing else super()._parse_expression())
            if len(parts) == 3 or not self._accept("COLON"):
                break
        if len(parts) == 1:
            return parts[0]
        return Section(parts[0], parts[1], parts[2] if parts[2:] else None, coord)

    def _parse_unary_expression(self) -> Node:
        token = self._peek()
        word = token.value if token and token.type == "ID" else ""
        if word == "_Cilk_spawn" or word in _OFFLOADS:
            spawns = word == "_Cilk_spawn" and bool(self._advance())
            offloads = bool(following := self._peek()) and following.value in _OFFLOADS
            card = self._offload_keyword() if offloads else None
            call = self._parse_postfix_expression()
            if not (isinstance(call, c_ast.FuncCall) and isinstance(call.name, c_ast.ID)):
                raise CError(f"{word} needs a call of a function by its name.", "syntax")
            return Cilk(call, spawns, offloads, card, self._tok_coord(token))
        if self._is_cpp and word in ("new", "delete"):
            return self._new_or_delete(self._tok_coord(self._advance()), word)
        return super()._parse_unary_expression()

    def _new_or_delete(self, coord: Any, word: str) -> Node:
        def call(name: str, *arguments: Node) -> Node:
            listed = c_ast.ExprList(list(arguments), coord)
            return c_ast.FuncCall(c_ast.ID(name, coord), listed, coord)

        if word == "delete":
            if self._accept("LBRACKET"):
                self._expect("RBRACKET")
            return call("free", self._parse_cast_expression())
        made = self._parse_type_name()
        element = made.type.type if isinstance(made.type, c_ast.ArrayDecl) else made.type
        pointer = c_ast.Typename(None, [], None, c_ast.PtrDecl([], element, coord), coord)
        return c_ast.Cast(pointer, call("malloc", c_ast.UnaryOp("sizeof", made, coord)), coord)
