"""Lays out plain text for a terminal of 80 columns."""

import json
import re
import textwrap
import unicodedata
from collections.abc import Iterable, Sequence

from simphi.diagnostics import Diagnostic
from simphi.result.plain import plain

WIDTH = 80
CODE = re.compile("`([^`]+)`")  # in a message
_GAP = "  "
_COLOURS = re.compile(r"\x1b\[[\d;:]*[mK]|\x1b\(B|\r(?=\n)")


def printable(text: str) -> str:
    """`text` with escapes in place of the characters that a terminal would obey."""
    if text.isprintable():
        return text
    return "".join(
        ascii(char)[1:-1] if unicodedata.category(char) in ("Cc", "Cf") and char != "\n" else char
        for char in text.expandtabs()
    )


def without_colours(output: str) -> str:
    """A program's output without the codes that only colour its lines or end them."""
    return _COLOURS.sub("", output)


def with_quotes(message: str) -> str:
    """For a place on a page that cannot set code apart in another way."""
    return CODE.sub(
        "\N{LEFT DOUBLE QUOTATION MARK}\\1\N{RIGHT DOUBLE QUOTATION MARK}", without_colours(message)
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
    texts = (without_colours(str(found)) for found in diagnostics)  # one may quote the output
    return [line for text in texts for line in wrapped(text, indent, indent + "    ")]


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


def share_text(share: float) -> str:
    """A percentage that says none or all only if that is so."""
    return "<1%" if 0 < share <= 0.005 else ">99%" if 0.995 <= share < 1 - 1e-9 else f"{share:.0%}"


def document(sections: Iterable[list[str]]) -> str:
    """The sections that have lines, with a blank line between them."""
    return printable("\n\n".join("\n".join(lines) for lines in sections if lines)) + "\n"
