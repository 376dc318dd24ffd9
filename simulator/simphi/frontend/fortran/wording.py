"""Rewords what simphi says about a line of Fortran. The other layers speak of C's constructs."""

import re
from dataclasses import replace

from simphi.diagnostics import Diagnostic
from simphi.frontend.fortran.suffixes import is_fortran

_ALIGN = "`!dir$ attributes align:64`"
# Each pattern, in this order, and what Fortran says for it.
_PHRASES = {
    r"(#pragma omp(?: [a-z]+)*?) for\b": r"\1 do",
    r"#pragma omp": "!$omp",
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
    r"Allocate it with _mm_malloc": f"Give it {_ALIGN}",
    r"put large arrays on the heap": "make large arrays allocatable",
    r"data with in\(p : length\(n\)\) or map.*": "data with in(p) or map(to: p).",
    r"__attribute__\(\(target\(mic\)\)\), `declare target` or _Cilk_shared": (
        "`!dir$ attributes offload:mic`, or `!$omp declare target`"
    ),
    r"_Offload_status, from offload.h": "offload_status, from the module mic_lib",
    r"Define its function `static inline` in this file": "Define its procedure in this file",
    r"Write `2.0f` for `2.0`, and `sqrtf` for `sqrt`": "Write `2.0` for `2d0`, and declare `real`",
    r"Rows evict": "Columns evict",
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
