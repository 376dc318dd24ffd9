"""Lets a file in any language find the definitions in the program's C and in the library."""

from dataclasses import dataclass, field
from typing import NamedTuple

from simphi.frontend.c.definitions import Definitions
from simphi.frontend.c.tree import Node
from simphi.frontend.directives.language import Language
from simphi.frontend.lowering.image import ImageBuilder
from simphi.frontend.lowering.values import Symbol


class ForeignFunction(NamedTuple):
    """One that C may call, but that is written in another language."""

    link: str
    parameters: int


@dataclass
class Linking:
    """What all the files of one pass have in common."""

    image: ImageBuilder
    definitions: Definitions
    wanted: dict[Node, None] = field(default_factory=dict)  # definitions that are used
    pending: list[Node] = field(default_factory=list)  # those that are not yet translated
    # For each: the method, and the shift of `this`
    adjusters: dict[str, tuple[str, int]] = field(default_factory=dict)
    # By their linker's names
    foreign_functions: dict[str, ForeignFunction] = field(default_factory=dict)
    foreign_variables: dict[str, Symbol] = field(default_factory=dict)

    def want(self, definition: Node) -> str:
        """Queues a definition for translation, and returns its symbol."""
        if definition not in self.wanted:
            self.wanted[definition] = None
            self.pending.append(definition)
        return self.definitions.link(definition)


class Linked(Language):
    def __init__(self, linking: Linking, file: str) -> None:
        super().__init__(linking.image, file)
        self.linking = linking
