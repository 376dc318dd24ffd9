"""Rewords what simphi says about a line of Fortran. The other layers speak of C's constructs."""

import re
from dataclasses import replace

from simphi.diagnostics import Diagnostic
from simphi.languages import is_fortran

_ALIGN = "`!dir$ attributes align:64`"
# Each pattern, in this order, and what Fortran says for it.
_PHRASES = {
    r"(#pragma omp(?: [a-z]+)*?) for\b": r"\1 do",
    r"#pragma omp": "!$omp",
    r"(?<![#-])\bpragma\b(?!-)": "directive",
    r"OpenMP's pragmas": "OpenMP's directives",
    r"(?<=flush, )for(?=,)|(?<=Did you mean ')for(?=')": "do",
    r"simd=False, or #pragma|restrict or #pragma|#pragma": "!dir$",
    r"(alloc_if|free_if)\(0\)": r"\1(.false.)",
    r"(alloc_if|free_if)\(1\)": r"\1(.true.)",
    r"^restrict promises that there is no dependence": "Dummy arguments must not overlap",
    r"^array notation promises that there is no dependence": "These arrays must not overlap",
    r"Remove restrict\.|Remove array notation\.": "Pass a copy of one, or give both `target`.",
    r"Arithmetic on int overflows": "Arithmetic on integer(4) overflows",
    r"Arithmetic on long overflows": "Arithmetic on integer(8) overflows",
    r"which C leaves undefined": "which Fortran does not allow",
    r"Compute in long, or unsigned if it is meant to wrap": "Compute in integer(8)",
    r"Compute in double, or unsigned if it is meant to wrap": "Compute in real(8)",
    r"The pointer is promised": "The array is promised",
    r"where malloc would put it": "where it would without `fastmem`",
    r"malloc uses MCDRAM": "`allocate` uses MCDRAM",
    r"malloc had left": "`allocate` had left",
    r"malloc\(\) and free\(\)": "`allocate` and `deallocate`",
    r"This frees a pointer into (the card's buffer of \S+), which no allocator returned": (
        r"This would deallocate \1. An array that the host has sent keeps its shape on the card"
    ),
    r"returns double\b": "returns real(8)",
    r"returns float\b": "returns real(4)",
    r"returns int\b": "returns integer(4)",
    r"^'&' does not apply": "iand does not apply",
    r"^'\|' does not apply": "ior does not apply",
    r"^'\^' does not apply": "ieor does not apply",
    r"Allocate it with _mm_malloc": f"Give it {_ALIGN}",
    r"put large arrays on the heap": "make large arrays allocatable",
    r"^([\w%]+)(.* uses a host pointer .* Copy the data with) in\(p : length.*": (
        r"\1\2 in(\1) or map(to: \1)."
    ),
    r"data with in\(p : length\(n\)\) or map.*": "data with in(p) or map(to: p).",
    r"__attribute__\(\(target\(mic\)\)\), `declare target` or _Cilk_shared": (
        "`!dir$ attributes offload:mic`, or `!$omp declare target`"
    ),
    r"_Offload_status, from offload.h": "offload_status, from the module mic_lib",
    r"Define its function `static inline` in this file": "Define its procedure in this file",
    r"Write `2.0f` for `2.0`, and `sqrtf` for `sqrt`": "Write `2.0` for `2d0`, and declare `real`",
    r"A parallel loop must have the form .*": "A parallel loop must have an integer counter.",
    r"Rows evict": "Columns evict",
    r"The rows of (.*) Pad the rows": r"The columns of \1 Pad the columns",
    r"Rows start in": "Columns start in",
    r"Make each row": "Make each column",
    r"A block in braces must follow": "A block must follow",
}


def reworded(text: str, file: str) -> str:
    for pattern, own in _PHRASES.items() if is_fortran(file) else ():
        text = re.sub(pattern, own, text)
    return text


def in_own_words(found: Diagnostic) -> Diagnostic:
    if not is_fortran(found.position.file):
        return found
    id = {"invalid-c": "invalid-fortran", "unsupported-c": "unsupported-fortran"}.get(found.id)
    return replace(found, id=id or found.id, message=reworded(found.message, found.position.file))
