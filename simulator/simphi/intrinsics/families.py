"""Expands a family of intrinsics into its members: each element, width and way of masking.

A pattern such as `add` gives the names `_mm_add_ps`, `_mm512_mask_add_pd` and so on. The element
goes at the end, or where the pattern has `{e}`, or nowhere if it ends in `$`. `{w}` is the width.

A signature such as `k = v v #` lists the result and the parameters:

    v           a vector of the member's element and width
    i, u        the same with signed or unsigned integers
    i32, f64    a vector of those, with as many lanes as `v`
    i16*        or with as many as fill the width
    v/2, v@128  half of the width, or so many bits
    f32:512     the lowest lanes of a register of so many bits
    e, k, p     one element, the mask of `v`'s lanes, a pointer
    #, #name    a constant, perhaps one of those in `CONSTANTS`
    int, ...    what `SCALARS` has
"""

import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from simphi.intrinsics.records import Compute, Intrinsic, IntrinsicOperator, Lanes, Operand, Steps
from simphi.ir.types import Type

ALL_WIDTHS, NARROW, WIDE = (128, 256, 512), (128, 256), (512,)
AVX_AT_256 = "avx at 256 bits"  # as `needs`: any element has SSE, AVX and AVX-512F, by its width
FLOATS = "ps pd"
WHOLE = "ps pd epi32 epi64"  # the elements that AVX-512F moves and masks
INTEGERS = "epi8 epi16 epi32 epi64"
ELEMENTS = {
    **{"ps": Type.F32, "pd": Type.F64, "ss": Type.F32, "sd": Type.F64, "si": Type.I32},
    **{f"epi{bits}": Type(f"int{bits}") for bits in (8, 16, 32, 64)},
    **{f"epu{bits}": Type(f"uint{bits}") for bits in (8, 16, 32, 64)},
}
SCALARS = {
    **{"char": Type.I8, "short": Type.I16, "int": Type.I32, "long long": Type.I64},
    **{"unsigned char": Type.U8, "unsigned short": Type.U16, "unsigned": Type.U32},
    **{"unsigned long long": Type.U64, "float": Type.F32, "double": Type.F64},
}
CONSTANTS: dict[str, Collection[int]] = {
    "": range(-(2**31), 2**31),
    "byte": range(256),
    "scale": (1, 2, 4, 8),
    "nearest": (0, 4, 8, 12),  # the ways to round to the nearest number
    "rounding": range(16),
    "predicate": range(32),
    "zero": (0,),
    **{"three": range(3), "four": range(4), "five": range(5), "six": range(6), "eight": range(8)},
}
VOID = Operand("void", "void", Type.I32, Type.I32, 0)

_NICKNAMES = {"long": "long long", "ulong": "unsigned long long"}
_SPELLINGS = {type: spelling for spelling, type in SCALARS.items()}
_VECTOR = re.compile(r"(?:([viu])|([fiu])(\d+))(\*?)(?:/(\d)|@(\d+))?(?::(\d+))?")
_KINDS = {"f": "float", "i": "int", "u": "uint"}


@cache
def operand(token: str, element: Type, bits: int) -> Operand:
    lanes = bits // (8 * element.size)
    if token[0] == "#":
        return Operand("constant", "int", Type.I32, Type.I32, 1, CONSTANTS[token[1:]])
    if token in ("p", "void"):
        return Operand("pointer", "const void *", Type.I64, Type.I64, 1) if token == "p" else VOID
    if token[0] == "k":
        lanes = int(token[1:] or lanes)
        type = Type.U16 if lanes > 8 else Type.U8
        return Operand("mask", _SPELLINGS[type], type, Type.BOOL, lanes)
    if not (found := _VECTOR.fullmatch(token)):
        type = element if token == "e" else SCALARS[_NICKNAMES.get(token, token)]
        return Operand("scalar", _SPELLINGS[type], type, type, 1)
    same, kind, size, fills, divisor, fixed, within = found.groups()
    own = element if same == "v" else Type(f"{_KINDS[same or kind]}{size or 8 * element.size}")
    used = int(fixed or (bits if fills else 8 * own.size * lanes)) // int(divisor or 1)
    register = max(used, int(within or 128))
    suffix = {Type.F32: "", Type.F64: "d"}.get(own, "i")
    type = Type.of_bytes(register // 8)
    return Operand("vector", f"__m{register}{suffix}", type, own, used // (8 * own.size))


def steps_of(text: str) -> Steps:
    """Parses a text such as `permute arithmetic*2` into kinds of step and their counts."""
    words = (word.partition("*") for word in text.split())
    return tuple((kind, float(count or 1)) for kind, _, count in words)


@dataclass(frozen=True)
class FamilyMember:
    """One element and width of a family."""

    suffix: str
    bits: int
    extensions: frozenset[str]

    @property
    def element(self) -> Type:
        return ELEMENTS[self.suffix]

    @property
    def is_scalar(self) -> bool:
        return self.suffix in ("ss", "sd")

    @property
    def lanes(self) -> int:
        return 1 if self.is_scalar else self.bits // (8 * self.element.size)

    def name(self, pattern: str, masking: str = "") -> str:
        suffix = f"si{self.bits}" if self.suffix == "si" else self.suffix
        stem = pattern.removesuffix("$") if "{" in pattern or "$" in pattern else pattern + "_{e}"
        prefix = f"_mm{self.bits if self.bits > 128 else ''}_{masking}{'_' * bool(masking)}"
        return prefix + stem.format(e=suffix, w=self.bits)

    def signature(self, text: str) -> tuple[Operand, tuple[Operand, ...]]:
        result, _, *parameters = text.split()
        found = [operand(token, self.element, self.bits) for token in (result, *parameters)]
        return found[0], tuple(found[1:])

    def operand(self, token: str) -> Operand:
        return operand(token, self.element, self.bits)


def members(
    elements: str, widths: Collection[int], knc: str | bool = False, needs: str | None = None
) -> Iterator[FamilyMember]:
    """Knights Corner has those of 512 bits with the elements in `knc`, or with any if it is True.

    `needs` lists the extensions that have them, if not the usual one for the width and the element.
    """
    for suffix in elements.split():
        element = ELEMENTS[suffix]
        is_on_knc = knc if isinstance(knc, bool) else suffix in knc.split()
        for bits in (128,) if suffix in ("ss", "sd") else widths:
            if bits == 512 and element.size < 4 and needs != AVX_AT_256:  # AVX-512BW has those
                continue
            extensions = _extensions(element, bits, needs).split()
            if is_on_knc and bits == 512:
                extensions.append("knc")
            yield FamilyMember(suffix, bits, frozenset(extensions))


def _extensions(element: Type, bits: int, needs: str | None) -> str:
    if bits == 512:  # what came with a narrower extension is in AVX-512F
        return "avx512f" if needs in (None, AVX_AT_256, "avx", "avx2", "fma") else str(needs)
    if needs == AVX_AT_256:
        return "avx" if bits == 256 else "sse"
    return needs or ("sse" if bits == 128 else "avx" if element.is_float else "avx2")


class IntrinsicTable:
    def __init__(self) -> None:
        self.intrinsics: dict[str, Intrinsic] = {}

    def add(self, found: Intrinsic) -> None:
        assert found.name not in self.intrinsics, found.name
        self.intrinsics[found.name] = found

    def family(
        self,
        pattern: str,
        signature: str,
        elements: str,
        compute: Compute | None,
        steps: str | Callable[[FamilyMember], str] = "simple",
        *,
        widths: Collection[int] = ALL_WIDTHS,
        knc: str | bool = False,
        needs: str | None = None,
        masks: str = "mask maskz",
        has_plain: bool = True,
        flops: float = 0,
    ) -> None:
        """Its members of 512 bits also come with the `masks`, which are keys of `_MASKINGS`.

        `flops` are those of one lane. `knc` and `needs` are as for `members`.
        """
        for member in members(elements, widths, knc, needs):
            result, parameters = member.signature(signature)
            stage = compute and IntrinsicOperator(
                parameters,
                result,
                _in_lowest_lane(compute) if member.is_scalar and "v =" in signature else compute,
                steps_of(steps if isinstance(steps, str) else steps(member)),
                member.element,
                member.lanes,
                re.sub(r"_?\{\w\}|\$", "", pattern),
                flops * member.lanes,
            )
            plain = Intrinsic(member.name(pattern), result, parameters, member.extensions, stage)
            if has_plain:
                self.add(plain)
            for masking in masks.split() if member.bits == 512 else ():
                self._add_masked(plain, member, pattern, masking)

    def add_rounding(self, operations: str, *, on_knc: bool) -> None:
        """Gives those of 512 bits a twin with a rounding mode, which has to be the nearest."""
        named = re.compile(rf"_mm512_(mask\w?_)?({operations})(?=(_p[sd]|p[sd]_|ep[iu]32_ps))")
        for plain in list(self.intrinsics.values()):
            found = named.match(plain.name)
            if found and plain.stage and not plain.name.endswith(("lo", "_ph")):
                name = f"{found[0]}_round{plain.name[found.end() :]}"
                parameters = (*plain.parameters, operand("#nearest", Type.I32, 512))
                compute = _ignoring_last(plain.stage.compute)
                stage = replace(plain.stage, parameters=parameters, compute=compute)
                extensions = plain.extensions if on_knc else plain.extensions - {"knc"}
                twin = Intrinsic(name, plain.result, parameters, extensions, stage)
                self.intrinsics.setdefault(name, twin)

    def _add_masked(
        self, plain: Intrinsic, member: FamilyMember, pattern: str, masking: str
    ) -> None:
        """Knights Corner cannot zero the lanes that are masked off."""
        word, rearranged = _MASKINGS[masking]
        extensions = member.extensions - {"knc"} if word == "maskz" else member.extensions
        if extensions:
            assert plain.stage
            mask = member.operand(
                f"k{plain.result.lanes}" if plain.result.kind == "vector" else "k"
            )
            parameters, compute = rearranged(plain, mask, plain.stage.compute)
            at = next(k for k, parameter in enumerate(parameters) if parameter is mask)
            stage = replace(plain.stage, parameters=parameters, compute=compute, mask=at)
            self.add(
                Intrinsic(member.name(pattern, word), plain.result, parameters, extensions, stage)
            )


def _ignoring_last(compute: Compute) -> Compute:
    return lambda *given: compute(*given[:-1])


def _in_lowest_lane(compute: Compute) -> Compute:
    """The other lanes are those of the first operand."""
    return lambda first, *rest: first.with_lowest(compute(first, *rest))


def _kept(k: Lanes, found: Lanes, others: Lanes) -> Lanes:
    return k[: found.count].where(found.view(others.element), others[: found.count])


_Variant = tuple[tuple[Operand, ...], Compute]


def _merging(plain: Intrinsic, mask: Operand, compute: Compute) -> _Variant:
    if plain.result.kind == "mask":
        return (mask, *plain.parameters), lambda k, *rest: k & compute(*rest)
    return (
        (plain.result, mask, *plain.parameters),
        lambda source, k, *rest: _kept(k, compute(*rest), source),
    )


def _zeroing(plain: Intrinsic, mask: Operand, compute: Compute) -> _Variant:
    return (mask, *plain.parameters), lambda k, *rest: _zeroed(k, compute(*rest))


def _zeroed(k: Lanes, found: Lanes) -> Lanes:
    return k[: found.count].where(found, 0)


def _keeping(place: int) -> Callable[[Intrinsic, Operand, Compute], _Variant]:
    """Inactive lanes come from the operand at this place, and the mask follows it."""

    def rearranged(plain: Intrinsic, mask: Operand, compute: Compute) -> _Variant:
        def masked(*given: Any) -> Lanes:
            found = compute(*given[: place + 1], *given[place + 2 :])
            return _kept(given[place + 1], found, given[place])

        return (*plain.parameters[: place + 1], mask, *plain.parameters[place + 1 :]), masked

    return rearranged


def _passing(plain: Intrinsic, mask: Operand, compute: Compute) -> _Variant:
    """`compute` takes the mask first, and deals with it."""
    return (mask, *plain.parameters), compute


def _passing_second(plain: Intrinsic, mask: Operand, compute: Compute) -> _Variant:
    """The masked variant of an intrinsic that takes the mask as its second parameter."""
    return (plain.parameters[0], mask, *plain.parameters[1:]), compute


# For each, the word in its names, and how it changes the plain intrinsic.
_MASKINGS = {
    "mask": ("mask", _merging),
    "maskz": ("maskz", _zeroing),
    "keep_1st": ("mask", _keeping(0)),
    "keep_2nd": ("mask2", _keeping(1)),
    "keep_3rd": ("mask3", _keeping(2)),
    "own_mask": ("mask", _passing),
    "own_maskz": ("maskz", _passing),
    "own_mask_2nd": ("mask", _passing_second),
}
