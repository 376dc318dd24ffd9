"""The intrinsics that load, store and prefetch.

A load's stage gets what was loaded, and then the arguments. A store's stage gives what to store.
The stage that gives a mask for memory gets the arguments, of which it may use only masks, constants
and the pointer. Knights Corner converts and broadcasts on the way, as its constants say.
"""

from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any

from simphi.intrinsics.conversions import clamped
from simphi.intrinsics.families import FLOATS, Member, Table, members, steps_of
from simphi.intrinsics.integers import saturated
from simphi.intrinsics.records import Access, Compute, Intrinsic, Lanes, Operand, Stage
from simphi.intrinsics.shuffles import WHOLE, compressed, first_lanes, ranks
from simphi.ir.nodes import VectorAccess
from simphi.ir.types import Type

LINE = 64  # bytes, at whose multiples Knights Corner cuts an unaligned vector in two
_OLDER, _WIDE = (128, 256), (512,)
_NARROW = (Type.U8, Type.I8, Type.U16, Type.I16)
# What lies in memory, by `_MM_UPCONV_PS_NONE` and its kin. None: it is not converted.
_STORED_AS = {Type.F32: (None, None, *_NARROW), Type.I32: (None, *_NARROW)}
_CONVERSIONS = {"ps": "#conversion", "epi32": "#narrowing", "pd": "#none", "epi64": "#none"}
_BITS = Operand("mask", "", Type.I64, Type.BOOL, 64)
_RAW = Operand("vector", "", Type.V512, Type.U8, 0)  # whose type follows from the access

_Shape = Callable[..., VectorAccess]


def _define(
    table: Table,
    member: Member,
    name: str,
    signature: str,
    shape: VectorAccess | _Shape,
    compute: Compute | None = None,
    mask: Compute | None = None,
    steps: str = "",
    **where: Any,
) -> None:
    """It is a store if it returns nothing. `where` has the rest of its `Access`."""
    result, parameters = member.signature(signature)
    pointer = next(k for k, parameter in enumerate(parameters) if parameter.kind == "pointer")
    kind = where.pop("kind", "store" if result.kind == "void" else "load")
    if kind == "store":
        parameters = tuple(
            x._replace(spelling=x.spelling.removeprefix("const ")) for x in parameters
        )
    access = Access(kind, pointer, shape if callable(shape) else lambda *_: shape, **where)
    stage = partial(Stage, element=member.element, lanes=member.lanes, name=name.split("_")[-2])
    taken, given = ((_RAW, *parameters), result) if kind == "load" else (parameters, _RAW)
    masks = (k for k, x in enumerate(parameters) if x.kind == "mask")
    extensions = member.extensions - {"knc"} if "maskz" in name else member.extensions
    table.add(
        Intrinsic(
            name,
            result,
            parameters,
            extensions,
            compute and stage(taken, given, compute, steps_of(steps)),
            access,
            mask
            and stage(parameters, _BITS, mask, (), mask=next(masks, _place_of_signs(name, access))),
        )
    )


def _place_of_signs(name: str, access: Access) -> int | None:
    """Before AVX-512, a mask is the signs of the vector after the pointer or the indices."""
    return (access.indices or access.pointer) + 1 if "_mask" in name else None


def _whole(member: Member, is_aligned: bool = False, **more: Any) -> VectorAccess:
    return VectorAccess(member.element, member.lanes, member.bits // 8 if is_aligned else 1, **more)


def _only_mask(*given: Any) -> Lanes:
    return next(x for x in given if getattr(x, "element", None) is Type.BOOL)


def _merged(found: Lanes, source: Lanes, k: Lanes, *_: Any) -> Lanes:
    return k.where(found.view(source.element), source)


def _plain(table: Table) -> None:
    for member in (
        *members("ps pd si", (128, 256, 512), False, "avx if wide"),
        *members("epi32 epi64", _WIDE, False, None),
    ):
        for letter in ("", "u"):
            shared = {"knc"} if member.bits == 512 and not letter else set()
            own = replace(member, extensions=member.extensions | shared)
            add, whole = partial(_define, table, own), _whole(own, is_aligned=not letter)
            add(own.name(f"load{letter}"), "v = p", whole)
            add(own.name(f"store{letter}"), "void = p v", whole)
            if own.bits == 512 and own.suffix != "si":
                add = partial(add, shape=replace(whole, masked=True), mask=_only_mask)
                add(own.name(f"load{letter}", "mask"), "v = v k p", compute=_merged)
                add(own.name(f"load{letter}", "maskz"), "v = k p")
                add(own.name(f"store{letter}", "mask"), "void = p k v")
    for member in members("ps pd si", (128, 256, 512), False, "avx if wide"):
        _define(
            table,
            member,
            member.name("stream"),
            "void = p v",
            _whole(member, True, manner="stream"),
        )
    for member in members("si", (128, 256, 512), False, None):
        _define(table, member, member.name("stream_load"), "v = p", _whole(member, True))
    for member in members("si", _OLDER, False, "avx if wide"):
        _define(table, member, member.name("lddqu"), "v = p", _whole(member))
    for member in (
        *members(FLOATS, _OLDER, False, "avx"),
        *members("epi32 epi64", _OLDER, False, "avx2"),
    ):
        add = partial(_define, table, member, shape=_whole(member, masked=True), steps="select")
        add(member.name("maskload"), "v = p i", mask=lambda _, k: k < 0, compute=lambda x, *_: x)
        add(
            member.name("maskstore"),
            "void = p i v",
            mask=lambda _, k, a: k < 0,
            compute=lambda *x: x[-1],
        )
    for member in members(FLOATS, _WIDE, False, "knc"):
        add = partial(_define, table, member, signature="void = p v")
        add(member.name("storenr"), shape=_whole(member, True, manner="no-read"))
        add(member.name("storenrngo"), shape=_whole(member, True, manner="stream"))


def _repeated(member: Member, found: Lanes, *_: Any) -> Lanes:
    own = found.view(member.element)
    return own.pick([k % own.count for k in range(member.lanes)])


def _reversed(a: Lanes) -> Lanes:
    return a[::-1]


def _in_part(table: Table) -> None:
    """One element, half a register, or lanes in another order."""
    for member in members(FLOATS, (128,), False, None):
        add, element, lanes = partial(_define, table, member), member.element, member.lanes
        one, letters = VectorAccess(element, 1), "ss" if element is Type.F32 else "sd"
        half, aligned = VectorAccess(Type.F64, 1), _whole(member, is_aligned=True)
        add(f"_mm_load_{letters}", "v = p", one, lambda x, _: x)
        add(f"_mm_store_{letters}", "void = p v", one, lambda _, a: a[:1])
        for name in (member.name("load1"), member.name("load_{e}1")):
            add(name, "v = p", one, partial(_repeated, member), steps="broadcast")
        for name in (member.name("store1"), member.name("store_{e}1")):
            add(name, "void = p v", aligned, lambda _, a: a.pick([0] * a.count), steps="permute")
        turned = partial(add, shape=aligned, steps="permute")
        turned(member.name("loadr"), "v = p", compute=lambda x, _, e=element: _reversed(x.view(e)))
        turned(member.name("storer"), "void = p v", compute=lambda _, a: _reversed(a))
        ending = "pi" if lanes == 4 else "pd"
        for place, letter in enumerate("lh"):
            add(
                f"_mm_load{letter}_{ending}",
                "v = v p",
                half,
                partial(_half, place),
                steps="shuffle",
            )
            add(
                f"_mm_store{letter}_{ending}",
                "void = p v",
                half,
                lambda _, a, k=place: a.view(Type.F64).pick([k]),
            )
    (integers,), (doubles,) = (members(x, (128,), False, None) for x in ("epi64", "pd"))
    word = VectorAccess(Type.I64, 1)
    _define(table, integers, "_mm_loadl_epi64", "v = p", word, lambda x, _: x)
    _define(table, integers, "_mm_storel_epi64", "void = p v", word, lambda _, a: a[:1])
    spread = partial(_define, table, signature="v = p", steps="broadcast")
    spread(
        doubles,
        "_mm_loaddup_pd",
        shape=VectorAccess(Type.F64, 1),
        compute=partial(_repeated, doubles),
    )
    for member in members(FLOATS, _OLDER, False, "avx"):
        letters, repeat = "ss" if member.suffix == "ps" else "sd", partial(_repeated, member)
        if member.lanes > 2:
            one = VectorAccess(member.element, 1)
            spread(member, member.name(f"broadcast_{letters}$"), shape=one, compute=repeat)
        if member.bits == 256:
            half = VectorAccess(member.element, member.lanes // 2)
            spread(member, member.name("broadcast"), shape=half, compute=repeat)


def _half(place: int, found: Lanes, a: Lanes, _: Lanes) -> Lanes:
    return a.view(Type.F64).pick([0, 2] if place else [2, 1], found.view(Type.F64).pick([0, 0]))


def _expanded(found: Lanes, source: Lanes | int, k: Lanes, element: Type) -> Lanes:
    return k.where(found.view(element).permuted(ranks(k)), source)


def _packed(table: Table) -> None:
    """The active lanes lie next to each other in memory."""
    for member in members(WHOLE, _WIDE, False, None):
        shape, element = _whole(member, masked=True), member.element
        add = partial(_define, table, member, shape=shape, steps="permute")
        add = partial(add, mask=lambda *given: first_lanes(_only_mask(*given)))
        add(
            member.name("expandloadu", "mask"),
            "v = v k p",
            compute=lambda x, a, k, _, e=element: _expanded(x, a, k, e),
        )
        add(
            member.name("expandloadu", "maskz"),
            "v = k p",
            compute=lambda x, k, _, e=element: _expanded(x, 0, k, e),
        )
        add(
            member.name("compressstoreu", "mask"),
            "void = p k v",
            compute=lambda _, k, a: compressed(k, a),
        )


def _narrowing(table: Table) -> None:
    """AVX-512's stores that convert as the intrinsic of the same name in registers does."""
    for member in members("epi32 epi64", _WIDE, False, None):
        for size, how in product((8, 16, 32), ("", "s", "us")):
            if found := table.intrinsics.get(member.name(f"cvt{how}{{e}}_epi{size}")):
                assert found.stage
                shape = VectorAccess(found.result.element, member.lanes, masked=True)
                name, convert = (
                    member.name(f"cvt{how}{{e}}_storeu_epi{size}", "mask"),
                    found.stage.compute,
                )
                signature = f"void = p k {'u' if how == 'us' else 'v'}"
                _define(
                    table,
                    member,
                    name,
                    signature,
                    shape,
                    lambda *x, f=convert: f(x[-1]),
                    _only_mask,
                    "permute",
                )


def _stored_as(member: Member, conversion: int) -> Type:
    return _STORED_AS.get(member.element, (None,))[conversion] or member.element


def _narrowed(a: Lanes, type: Type) -> Lanes:
    if type is a.element:
        return a
    if a.element.is_float:
        return clamped(type, a)
    return saturated(a if type.is_signed else a.as_unsigned, type)


def _extended(table: Table, member: Member) -> None:
    """Knights Corner's loads and stores that convert, and its loads that broadcast."""
    add, constant = partial(_define, table, member), _CONVERSIONS[member.suffix]

    def shape(conversion: int, broadcast: int = 0, *_: int, masked: bool = False) -> VectorAccess:
        stored, lanes = _stored_as(member, conversion), (member.lanes, 1, 4)[broadcast]
        return VectorAccess(stored, lanes, stored.size * lanes, masked and not broadcast)

    def loaded(found: Lanes, _: Lanes, conversion: int, *__: int) -> Lanes:
        return _repeated(member, found.view(_stored_as(member, conversion)).to(member.element))

    def merged(found: Lanes, source: Lanes, k: Lanes, *rest: Any) -> Lanes:
        return k.where(loaded(found, *rest), source)

    def stored(*given: Any) -> Lanes:
        return _narrowed(given[-3], _stored_as(member, given[-2]))

    def stored_shape(conversion: int, _: int, masked: bool = False) -> VectorAccess:
        return shape(conversion, masked=masked)

    add(member.name("extload"), f"v = p {constant} #three #", shape, loaded)
    add(
        member.name("extload", "mask"),
        f"v = v k p {constant} #three #",
        partial(shape, masked=True),
        merged,
        _only_mask,
    )
    add(member.name("extstore"), f"void = p v {constant} #", stored_shape, stored)
    add(
        member.name("extstore", "mask"),
        f"void = p k v {constant} #",
        partial(stored_shape, masked=True),
        stored,
        _only_mask,
    )


def _in_two_parts(table: Table, member: Member, half: str, prefix: str, masking: str) -> None:
    """Knights Corner's unaligned vectors. The active lanes lie next to each other in memory.

    "lo" moves those before the next line. "hi" gets the address a line further on, and moves the
    rest.
    """
    constants = f"{_CONVERSIONS[member.suffix]} #" * bool(prefix)
    k = "k" * bool(masking)

    def shape(conversion: int = 0, *_: int) -> VectorAccess:
        stored = _stored_as(member, conversion)
        return VectorAccess(stored, member.lanes, stored.size, masked=True, manner="half")

    def parts(given: tuple[Any, ...], pointer: Lanes) -> tuple[Type, Lanes, Lanes]:
        """What lies in memory, the active lanes, and the places in memory that this half has."""
        stored = _stored_as(member, given[-2] if prefix else 0)
        places = pointer.pick([0] * member.lanes)
        is_low = (places & LINE - 1) + places.like(
            [j * stored.size for j in range(member.lanes)]
        ) < LINE
        active = _only_mask(*given) if masking else is_low | ~is_low
        return stored, active, is_low if half == "lo" else ~is_low

    def mask(place: int, *given: Any) -> Lanes:
        _, active, own = parts(given, given[place])
        return first_lanes(active) & own if masking else own

    def loaded(found: Lanes, source: Lanes, *given: Any) -> Lanes:
        stored, active, own = parts(given, given[len(k)])
        found = found.view(stored).to(member.element)
        if not masking:
            return own.where(found, source)
        is_own = own.to(Type.I32).permuted(ranks(active)) != 0
        return (active & is_own).where(found.permuted(ranks(active)), source)

    def stored(pointer: Lanes, *given: Any) -> Lanes:
        type, active, _ = parts(given, pointer)
        a = _narrowed(given[len(k)], type)
        return compressed(active, a) if masking else a

    add = partial(_define, table, member, shape=shape, offset=-LINE * (half == "hi"))
    name = member.name(f"{prefix}loadunpack{half}", masking)
    add(name, f"v = v {k} p {constants}", compute=loaded, mask=partial(mask, 1 + len(k)))
    name = member.name(f"{prefix}packstore{half}", masking)
    add(name, f"void = p {k} v {constants}", compute=stored, mask=partial(mask, 0))


def _indexed(member: Member, indices: Type, lanes: int, masked: bool) -> _Shape:
    def shape(*constants: int) -> VectorAccess:
        stored = _stored_as(member, constants[0] if len(constants) > 1 else 0)
        return VectorAccess(stored, lanes, masked=masked, indices=indices)

    return shape


def _gathers_of_avx2(table: Table, member: Member, indices: Type) -> None:
    size = max(member.element.size, indices.size)
    lanes, word = member.bits // 8 // size, f"i{8 * indices.size}"
    v, index = f"v@{8 * lanes * member.element.size}", f"{word}@{8 * lanes * indices.size}"
    add, shape = partial(_define, table, member), partial(_indexed, member, indices, lanes)

    def mask(*given: Any) -> Lanes:
        return given[3].as_integers < 0

    def merged(found: Lanes, *given: Any) -> Lanes:
        return _merged(found, given[0], mask(*given))

    name = partial(member.name, f"{word}gather")
    add(name(), f"{v} = p {index} #scale", shape(False), lambda x, *_: x, indices=1, scale=2)
    add(
        name("mask"),
        f"{v} = {v} p {index} {v} #scale",
        shape(True),
        merged,
        mask,
        indices=2,
        scale=4,
    )


def _gathers(table: Table, member: Member, indices: Type, infix: str = "") -> None:
    """With "lo" in the `infix`, the indices are the lower half of a vector. "ext" converts."""
    lanes, word = 64 // max(member.element.size, indices.size), f"i{8 * indices.size}"
    v, k = f"v@{8 * lanes * member.element.size}", f"k{lanes}"
    index = f"{word}@{512 if 'lo' in infix else 8 * lanes * indices.size}"
    converts = "ext" in infix
    rest = f"{_CONVERSIONS[member.suffix]} #scale #" if converts else "#scale"

    def loaded(found: Lanes, *given: Any) -> Lanes:
        return found.view(_stored_as(member, given[-3] if converts else 0)).to(member.element)

    def merged(found: Lanes, source: Lanes, k: Lanes, *given: Any) -> Lanes:
        return k.where(loaded(found, *given), source)

    def stored(*given: Any) -> Lanes:
        return _narrowed(given[-4], _stored_as(member, given[-3])) if converts else given[-2]

    for masking in ("", "mask"):
        shape, more = _indexed(member, indices, lanes, bool(masking)), bool(masking)
        add = partial(_define, table, member, shape=shape, mask=_only_mask if masking else None)
        before, first = f"{v} {k}" * more, 2 * more
        add(
            member.name(f"{word}{infix}gather", masking),
            f"{v} = {before} {index} p {rest}",
            compute=merged if masking else loaded,
            indices=first,
            scale=first + 2 + converts,
        )
        add(
            member.name(f"{word}{infix}scatter", masking),
            f"void = p {k * more} {index} {v} {rest}",
            compute=stored,
            indices=1 + more,
            scale=3 + more + converts,
        )


def _prefetches(table: Table, member: Member, indices: Type) -> None:
    lanes, word = 64 // max(member.element.size, indices.size), f"i{8 * indices.size}"
    index, k = f"{word}@{8 * lanes * indices.size}", f"k{lanes}"
    shape = _indexed(member, indices, lanes, masked=False)
    add = partial(_define, table, member, shape=shape, kind="prefetch")
    gather, scatter = (partial(member.name, f"prefetch_{word}{x}") for x in ("gather", "scatter"))
    add(gather(), f"void = {index} p #scale #", indices=0)
    add(gather("mask"), f"void = {index} {k} p #scale #", indices=0)
    add(scatter(), f"void = p {index} #scale #", indices=1)
    add(scatter("mask"), f"void = p {k} {index} #scale #", indices=2)


def _each(
    elements: str, widths: Collection[int], needs: str | None, knc: str | bool = False
) -> list[Member]:
    return list(members(elements, widths, knc, needs))


def _hints(table: Table) -> None:
    """They change no value."""
    add = partial(table.family, elements="ps", compute=None, widths=[128])
    for name in ("sfence", "lfence", "mfence", "pause"):
        add(f"{name}$", "void =")
    add("clflush$", "void = p")
    add("zeroupper$", "void =", widths=[256])
    add("zeroall$", "void =", widths=[256])
    add("clevict$", "void = p #", needs="knc")
    add("delay_32$", "void = unsigned", needs="knc")


def define(table: Table) -> None:
    _hints(table)
    _plain(table)
    _in_part(table)
    _packed(table)
    _narrowing(table)
    for indices in (Type.I32, Type.I64):
        is_shared = indices is Type.I32
        for member in _each(WHOLE, _OLDER, "avx2"):
            _gathers_of_avx2(table, member, indices)
        for member in _each(WHOLE, _WIDE, None, "ps epi32" * is_shared):
            _gathers(table, member, indices)
        for member in _each(FLOATS, _WIDE, "avx512pf", "ps" * is_shared):
            _prefetches(table, member, indices)
    for member in _each("pd epi64", _WIDE, None, knc=True):
        _gathers(table, member, Type.I32, "lo")
    for member in _each(WHOLE, _WIDE, "knc"):
        _extended(table, member)
        _gathers(table, member, Type.I32, "loext" if member.element.size == 8 else "ext")
        for half in ("lo", "hi"):
            for prefix in ("", "ext"):
                _in_two_parts(table, member, half, prefix, "")
                _in_two_parts(table, member, half, prefix, "mask")
