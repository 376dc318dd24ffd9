"""Seeded slips in a Fortran source, of fixed or free form.

`mutated` makes one or two slips. Most drop, double, swap or replace a token; the others drop,
double, swap, shift or break off a line, or cut the file. Comment lines are left alone, and
directives are hit more often than their share. The result may still be a valid program, and may
then run for ever or out of bounds.
"""

import random
import re

TOKEN = re.compile(
    r"""'[^'\n]*'|"[^"\n]*"|!\$\w*|\.[a-z]+\.|\d+\.\d*(?:[ed][-+]?\d+)?|\w+"""
    r"|::|=>|\*\*|//|[=/<>]=|\(/|/\)|\S",
    re.IGNORECASE,
)
DIRECTIVE = re.compile(r"\s*!\$|[c*]\$|#", re.IGNORECASE)
# A C in the first column opens a comment in fixed form, but `contains` or `c = 1` in free form.
COMMENT = re.compile(r"\s*!|\*|c(\s+[^\s=(]|\s*$)", re.IGNORECASE)
ODD = ["0", "-1", "1e99", "1d999", "2147483647", "99999999999", "1_3", "z'FG'", "9Hab", "99999"]
ODD += ["''", "'", '"', "&", ";", "!", "#", "$", "\\", "\t", "é", "%", ":", "::", "*", "=>", "="]
ODD += ["(", ")", "(/", "]", ",", "()", "(:)", "(*)", "(:,:)", "[1, 2]", "(0, 1)", ".x.", ".true."]
ODD += ["end", "contains", "else", "do", "exit", "return", "null()", "kind=", "real", "pointer"]


def is_code(line):
    return bool(DIRECTIVE.match(line) or (line.strip() and not COMMENT.match(line)))


def token_slip(chance, line, words):
    """The line with one token dropped, doubled, replaced or swapped with another."""
    tokens = list(TOKEN.finditer(line))
    found = chance.choice(tokens)
    before, after = line[: found.start()], line[found.end() :]
    if found is not tokens[-1] and chance.random() < 0.15:
        other = TOKEN.search(after)
        return before + other[0] + after[: other.start()] + found[0] + after[other.end() :]
    # A name for a name or a number for a number tends to get past the parser.
    alike = [word for word in words if sort_of(word) == sort_of(found[0])]
    others = [chance.choice(words), chance.choice(ODD), *chance.choices(alike, k=3)]
    added = [f"{found[0]} {word}" for word in (found[0], chance.choice(ODD))]
    return before + chance.choice(["", *added, *others]) + after


def sort_of(token):
    return token[0].isalpha(), token[0].isdigit(), token[0] in "'\""


def slip(chance, lines):
    """The lines after one slip."""
    code = [k for k, line in enumerate(lines) if is_code(line)]
    if not code:
        return [*lines, chance.choice(ODD)]
    directives = [k for k in code if DIRECTIVE.match(lines[k])]
    k = chance.choice(directives if directives and chance.random() < 0.3 else code)
    before, line, after = lines[:k], lines[k], lines[k + 1 :]
    if chance.random() < 0.7:
        words = [word for j in code for word in TOKEN.findall(lines[j])]
        return [*before, token_slip(chance, line, words), *after]
    start, other = line[: chance.randrange(len(line))], chance.choice(code)
    swapped = lines.copy()
    swapped[k], swapped[other] = lines[other], line
    return chance.choice(
        [
            [*before, *after],
            [*before, line, line, *after],
            [*before, *after[:1], line, *after[1:]],
            swapped,
            [*before, chance.choice([line.lstrip(), line[1:], " " * 5 + line]), *after],
            [*before, start, *after],
            [*before, start],
        ]
    )


def mutated(text: str, seed: int) -> str:
    """The text after one or two slips, and never the same text."""
    chance = random.Random(seed)
    lines = original = text.splitlines()
    for _ in range(chance.randint(1, 2)):
        lines = slip(chance, lines)
    while lines == original:
        lines = slip(chance, lines)
    return "\n".join(lines) + "\n"
