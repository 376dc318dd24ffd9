"""Lays out plain text for a terminal of 80 columns."""

import json
import textwrap
import unicodedata
from collections.abc import Iterable, Sequence

from simphi.diagnostics import Diagnostic
from simphi.result.plain import plain

WIDTH = 80
_GAP = "  "


def printable(text: str) -> str:
    """`text` with escapes in place of the characters that a terminal would obey."""
    return "".join(
        ascii(char)[1:-1] if unicodedata.category(char) in ("Cc", "Cf") and char != "\n" else char
        for char in text.expandtabs()
    )


def wrapped(text: str, first: str = "", rest: str | None = None) -> list[str]:
    """Lines of `text` that start with `first`, then with `rest` or as many spaces."""
    rest = " " * len(first) if rest is None else rest
    return textwrap.wrap(
        printable(text),
        WIDTH,
        initial_indent=first,
        subsequent_indent=rest,
        break_long_words=False,
        break_on_hyphens=False,
    )


def labelled(facts: Iterable[tuple[str, str]]) -> list[str]:
    """Facts in two columns, the second wrapped."""
    return [line for label, text in facts for line in wrapped(text, f"  {label:<11} ")]


def table(rows: Sequence[Sequence[str]], align: str) -> list[str]:
    """Rows in columns, each aligned by its `<` or `>` in `align`."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    formats = [f"{side}{width}" for side, width in zip(align, widths, strict=True)]
    return [_GAP.join(map(format, row, formats)).rstrip() for row in rows]


def diagnostic_lines(diagnostics: Iterable[Diagnostic], indent: str = "") -> list[str]:
    return [line for found in diagnostics for line in wrapped(str(found), indent, indent + "    ")]


def setting_text(value: object) -> str:
    """A setting's value as a scenario would spell it."""
    data = plain(value)
    return data if isinstance(data, str) else json.dumps(data, ensure_ascii=False).replace('"', "")


def counted(number: int, noun: str) -> str:
    """A number with its noun, as in "1 call" or "1,024 calls"."""
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def figure(number: float | None) -> str:
    """A number to three significant digits, or to all of its whole ones. None is a dash."""
    if number is None:
        return "-"
    return f"{number:.0f}" if number >= 99.95 or not number else f"{number:#.3g}"


def document(sections: Iterable[list[str]]) -> str:
    """The sections that have lines, with a blank line between them."""
    return printable("\n\n".join("\n".join(lines) for lines in sections if lines)) + "\n"
