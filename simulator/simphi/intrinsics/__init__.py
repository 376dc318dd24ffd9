"""The vector intrinsics, as a table of families: what each takes, computes and costs."""

import re
from collections.abc import Collection
from functools import cache
from importlib import import_module

from simphi.intrinsics.availability import extension_of, refusal
from simphi.intrinsics.families import IntrinsicTable
from simphi.intrinsics.records import Intrinsic, IntrinsicAccess, IntrinsicOperator, Operand

__all__ = ["Intrinsic", "IntrinsicAccess", "IntrinsicOperator", "Operand"]

# What is named like one, but is a function of the C library.
_NAME = re.compile(r"_mm\d*_(?!(malloc|free|prefetch)$)\w+")
# The modules that define families. They are imported late, as most programs have no intrinsics.
_PARTS = (
    "arithmetic estimates svml integers comparisons conversions shuffles knc_registers moves "
    "knc_moves gathers hints"
)
# The operations that also take a rounding mode: on any processor, and with AVX-512 alone.
_ROUNDED = "addn?|subr?|mul|fn?m(add|sub)+|fmadd233|scale|getexp|getmant|cmp"
_ROUNDED_BY_AVX512 = "div|sqrt|max|min|scalef|roundscale|cvtt?|rcp28|rsqrt28|exp2a23"
MASK_OF = ":mask"  # ends the operator that says which lanes of memory an intrinsic uses


@cache
def catalog() -> dict[str, Intrinsic]:
    table = IntrinsicTable()
    for part in _PARTS.split():
        import_module(f"{__name__}.{part}").define(table)
    table.add_rounding(_ROUNDED, on_knc=True)
    table.add_rounding(_ROUNDED_BY_AVX512, on_knc=False)
    return table.intrinsics


def is_intrinsic_name(name: str) -> bool:
    """Whether simphi has it or not."""
    return bool(_NAME.fullmatch(name))


def intrinsic(name: str) -> Intrinsic | None:
    return catalog().get(name) if is_intrinsic_name(name) else None


def why_unavailable(name: str, extensions: Collection[str], caller: str = "") -> str | None:
    """A sentence or two, unless simphi has it and a processor with these extensions can run it."""
    if (found := intrinsic(name)) and not found.extensions.isdisjoint(extensions):
        return None
    needs = found.extensions if found else [*filter(None, [extension_of(name)])]
    own = (x.name for x in catalog().values() if not x.extensions.isdisjoint(extensions))
    return refusal(name, needs, extensions, own, caller)


def stage_of(operator: str) -> IntrinsicOperator:
    """What an operator of the IR stands for."""
    found = catalog()[operator.removesuffix(MASK_OF)]
    stage = found.memory_mask if operator.endswith(MASK_OF) else found.stage
    assert stage
    return stage
