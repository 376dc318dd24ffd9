"""Says why a processor cannot run an intrinsic, and which of its own is the nearest.

The nearest does the same operation, or the one that took its place, on the same element with the
same masking, at the closest width.
"""

import re
from collections.abc import Collection, Iterable
from difflib import SequenceMatcher, get_close_matches
from typing import NamedTuple

_TITLES = {
    **{"sse": "SSE", "avx": "AVX", "avx2": "AVX2", "fma": "FMA", "knc": "Knights Corner"},
    **{f"avx512{x}": f"AVX-512{x.upper()}" for x in ("f", "cd", "er", "pf", "bw", "dq", "vl")},
}
# Operations that stand in for each other.
_ALIKE = (
    "loadu loadunpacklo loadunpackhi extloadunpacklo extloadunpackhi lddqu expandloadu",
    "storeu packstorelo packstorehi extpackstorelo extpackstorehi compressstoreu",
    "load extload maskload stream_load",
    "store extstore maskstore",
    "stream storenrngo storenr",
    "setr4 set4 set_4to16 set_4to8",
    "set1 load1 broadcast broadcastss broadcastsd set_1to16 set_1to8",
    "permute swizzle shuffle",
    "permute4f128 shuffle_f32x4 shuffle_i32x4 permute2f128",
    "permutexvar permutevar permutevar8x32",
    "rcp28 rcp23 rcp14 rcp",
    "rsqrt28 rsqrt23 rsqrt14 rsqrt",
    "exp2a23 exp223",
    "log2 log2ae23",
    "max gmax",
    "min gmin",
    "reduce_max reduce_gmax",
    "reduce_min reduce_gmin",
    "reduce_add hadd dp",
    "blend blendv",
    "i32gather i32extgather i32logather i32loextgather",
    "i32scatter i32extscatter i32loscatter i32loextscatter",
    "roundscale round roundfxpnt_adjust",
    "scalef scale",
    "sub subr",
    "cvtps cvtfxpnt_round_adjustps",
    "cvtepi32 cvtfxpnt_round_adjustepi32 cvtepi32lo",
    "mullox mullo",
)
_GROUPS = {name: names.split() for names in _ALIKE for name in names.split()}
_NAME = re.compile(r"_mm(\d*)_(?:(maskz?\d?)_)?(\w*?)(?:_([ps][sd]|ep[iu]\d+x?|si\d+))?(?:_mask)?")
_SIMD_CLASS = re.compile(r"[FI][su]?\d+vec\d+")
# Parts of AVX-512 that no Xeon Phi has, and simphi neither.
_FOREIGN = {
    "avx512vl": r"_mm(256)?_(maskz?\d?_\w+_(p[sd]|ep[iu]\d+)|\w+_(p[sd]|ep[iu]\d+)_mask)",
    "avx512bw": r"_mm512_\w*ep[iu](8|16)(_mask)?|_mm512_k\w+[dq]|__mmask(32|64)",
    "avx512dq": (
        r"_mm512_(maskz?_)?((and|or|xor|andnot|range|reduce|fpclass)_p[sd]\w*|mullo_epi64"
        r"|\w+(32x8|64x2|32x2)\w*|cvtt?(p[sd]_ep[iu]64|ep[iu]64_p[sd])|mov(epi\d+_mask|m_epi\d+))"
    ),
}


class _Name(NamedTuple):
    bits: int
    masking: str
    operation: str
    element: str

    @classmethod
    def of(cls, name: str) -> "_Name":
        found = _NAME.fullmatch(name)
        bits, masking, operation, element = found.groups("") if found else ("", "", name, "")
        return cls(int(bits or 128), masking, operation, re.sub(r"si\d+", "si", element))


def nearest(name: str, candidates: Iterable[str]) -> str | None:
    wanted, candidates = _Name.of(name), list(candidates)
    group = _GROUPS.get(wanted.operation, [wanted.operation])
    alike = {x: parts for x in candidates if (parts := _Name.of(x)).operation in group}

    def distance(candidate: str) -> tuple[float, ...]:
        own = alike[candidate]
        return (
            -SequenceMatcher(None, own.element, wanted.element).ratio(),
            own.operation != wanted.operation,
            -SequenceMatcher(None, own.masking, wanted.masking).ratio(),
            abs(own.bits - wanted.bits),
            group.index(own.operation),
        )

    return (
        min(alike, key=distance) if alike else next(iter(get_close_matches(name, candidates)), None)
    )


def extension_of(name: str) -> str | None:
    """Of an intrinsic that simphi lacks, if its name tells."""
    return next((x for x, pattern in _FOREIGN.items() if re.fullmatch(pattern, name)), None)


def _nearest_class(name: str, has: Collection[str]) -> str | None:
    """The SIMD class of the same element that fills the widest register, unless it is this one."""
    element, _, lanes = name.partition("vec")
    size, is_float = int(element.lstrip("FIsu")), element[0] == "F"
    is_wide = "knc" in has or "avx512f" in has
    if is_wide and size < 32:
        return None
    bits = 512 if is_wide else 256 if is_float and "avx" in has else 128
    return f"{element}vec{bits // size}" if bits // size != int(lanes) else None


def refusal(
    name: str, needs: Collection[str], has: Collection[str], candidates: Iterable[str], caller: str
) -> str:
    """For an intrinsic that `needs` one of some extensions, none of which the processor `has`.

    If the `caller` is a member of a SIMD class, the refusal is about that class.
    """
    owner = " and ".join(sorted(_TITLES[x] for x in needs))
    processor = "Knights Corner" if "knc" in has else "Knights Landing" if "avx512er" in has else ""
    lack = f"belongs to {owner}, and {processor or 'this processor'} does not have it."
    if not needs or any(x in has for x in needs):
        lack = "is not among simphi's intrinsics."
    subject, other = name, nearest(name, candidates)
    if found := _SIMD_CLASS.match(caller):
        subject = f"{found[0]} uses {name} here. That"
        other = _nearest_class(found[0], has) or other
    return f"{subject} {lack}" + f" The nearest that it has is {other}." * bool(other)
