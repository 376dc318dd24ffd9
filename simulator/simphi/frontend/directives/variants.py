"""Reads the clauses of a SIMD-enabled function: `declare simd`, or the vector attribute."""

import re
from collections.abc import Mapping, Sequence

from simphi.diagnostics import suggest
from simphi.frontend.lowering.problems import bad_pragma
from simphi.frontend.lowering.types import DataType, Pointer, fixed_size

_CLAUSE = re.compile(r"(\w+)(?:\(([^()]*)\))?,?")
_NAMING = ["uniform", "linear", "aligned"]
_OTHERS = ["simdlen", "vectorlength", "vectorlengthfor", "processor"]
_OTHERS += ["inbranch", "notinbranch", "mask", "nomask"]


def steps(
    words: Sequence[str], function: str, parameters: Mapping[str, DataType]
) -> dict[str, int]:
    """From lane to lane, of each uniform or linear parameter. A pointer's is in bytes."""
    text = re.sub(r" (?!\w)|(?<!\w) ", "", " ".join(words)).replace(" ", ",")
    if _CLAUSE.sub("", text):
        raise bad_pragma("Write this function's clauses as in uniform(a) linear(i:1).")
    found = {}
    for clause, items in _CLAUSE.findall(text):
        if clause not in _NAMING + _OTHERS:
            hint = suggest(clause, _NAMING + _OTHERS)
            raise bad_pragma(f"'{clause}' is no clause of a SIMD-enabled function. {hint}")
        for name, _, step in (x.partition(":") for x in items.split(",") if clause in _NAMING):
            if (type := parameters.get(name)) is None:
                raise bad_pragma(f"{clause}({name}): {function} has no such parameter.")
            if clause == "uniform":
                found[name] = 0
            elif clause == "linear" and re.fullmatch(r"-?\d{0,9}", step) and step != "-":
                size = fixed_size(type.to) if isinstance(type, Pointer) else 1
                found[name] = int(step or 1) * (size or 1)
    return found
