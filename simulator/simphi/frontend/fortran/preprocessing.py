"""Decides whether a Fortran file is preprocessed, and prepares its text for the preprocessor."""

import re
from pathlib import PurePath

from simphi.frontend.c.sources import Options

_BROKEN_STRING = re.compile(
    r"""(?m)^((?:[^'"!#\n]|'[^'\n]*'|"[^"\n]*")*(?:'[^'\n]*|"[^"\n]*))& *\n(\n*) *&(.*)"""
)
_MACRO = re.compile(r"(?m)^([ \t]*#[ \t]*define[ \t]+\w+\()((?:.*\\\r?\n)*.*)")


def is_preprocessed(path: PurePath, options: Options) -> bool:
    is_asked = {"-fpp", "-cpp"} & {*options.words}
    return bool(is_asked) or path.suffix[1] == "F" or path.suffix == ".fpp"


def marked_macros(text: str) -> str:
    """Respells a text for `Sources`, as the traditional preprocessor is to get it."""

    def marked(macro: re.Match[str]) -> str:
        body = re.sub(r"\s*##\s*", "@@", macro[2])
        return macro[1] + re.sub(
            r"""(".*?"|'.*?')|#\s*(\w+)""", lambda x: x[1] or f"@<{x[2]}>@", body
        )

    text, count = _MACRO.sub(marked, text), 1
    while count:  # a string that goes on in the next line would hide the end of a macro's call
        text, count = _BROKEN_STRING.subn(r"\1\3\n\2", text)
    return text
