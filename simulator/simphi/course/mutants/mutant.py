"""A mutant: a source file with one small mistake put in on purpose."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Mutant:
    """`old` has become `new` at a line, which gives the file's whole `text`."""

    line: int
    old: str
    new: str  # empty if `old` is dropped
    text: str
    # It drops only something such as `simd` or `private`, which right code may not need.
    may_be_right: bool = False

    @property
    def change(self) -> str:
        old, new = (" ".join(x.replace("\\\n", " ").split()) for x in (self.old, self.new))
        return f"{new} for {old}" if new else f"without {old}"


def spliced(text: str, start: int, end: int, new: str = "", may_be_right: bool = False) -> Mutant:
    """The mutant that has `new` in place of `text[start:end]`."""
    line = text.count("\n", 0, start) + 1
    return Mutant(line, text[start:end], new, text[:start] + new + text[end:], may_be_right)
