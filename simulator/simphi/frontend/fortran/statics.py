"""Defines the variables that live as long as the program, with their `data`.

A member of a common block is a global of its own if every declaration of the block agrees about it.
Otherwise it lies in the block's one global, as do variables that `equivalence` joins.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import product

from simphi.frontend.fortran import arrays, constants, constructors, storage, syntax
from simphi.frontend.fortran.forms import (
    MOST_ELEMENTS,
    constant_integer,
    folded,
    form_of,
    has_component,
    variable_type,
)
from simphi.frontend.fortran.problems import invalid, unsupported
from simphi.frontend.fortran.scopes import PROCEDURES, DataSet, Entity, Scope
from simphi.frontend.fortran.storage import STATIC, path_of
from simphi.frontend.fortran.unit import Overlay, Unit
from simphi.frontend.fortran.values import Array, Operand, Scalar, known
from simphi.frontend.lowering import types
from simphi.frontend.lowering.types import CHAR, alignment, fixed_size
from simphi.frontend.lowering.values import integer
from simphi.ir.build import TRUE
from simphi.ir.nodes import Expr, Op
from simphi.ir.program import Global

_AT_MOST = f"at most {MOST_ELEMENTS:,}"
_LARGEST_ON_STACK = 2**16  # bytes of a local array, in a program that has no OpenMP


def _size(cx: Unit, entity: Entity) -> int:
    return fixed_size(variable_type(cx, form_of(cx, entity))) or 0


def save_locals(cx: Unit, scope: Scope, has_threads: bool) -> None:
    """All under a bare `save`, and the large ones of a procedure that only one call can be in."""
    is_shared = has_threads or scope.attributes & {"recursive", "pure", "elemental"}
    for entity in scope.entities.values() if scope.unit.kind in PROCEDURES else ():
        if entity.is_variable and not (entity.is_dummy or entity.is_result or scope.kind == "type"):
            with cx.at(entity.position):
                form = form_of(cx, entity)
                is_automatic = form.is_indirect and not entity.is_dynamic
                is_set_up = has_component(cx, form.type, lambda x: x.is_dynamic or x.initializer)
                is_large = not (is_shared or is_set_up) and _size(cx, entity) > _LARGEST_ON_STACK
                is_saved = "save" in scope.attributes or cx.dialect.saves
                if not is_automatic and (is_large or is_saved):
                    entity.attributes.add(STATIC)


def _split(pointer: Expr) -> tuple[Expr, int | None]:
    """Its base, and its offset if that is a constant."""
    if not (isinstance(pointer, Op) and pointer.operator == "add"):
        return pointer, 0
    (base, offset), step = _split(pointer.operands[0]), pointer.operands[1]
    assert isinstance(step, Op)
    index, stride = map(known, step.operands)
    return (
        base,
        None if offset is None or index is None or stride is None else offset + index * stride,
    )


def _offset_of(cx: Unit, node: syntax.Node, operand: Scalar | Array) -> int:
    place = (operand.first() if isinstance(operand, Array) else operand).place
    if not (operand.is_variable and place) or (offset := _split(place.pointer)[1]) is None:
        raise invalid(f"{node} must be a variable, with constant subscripts within its bounds.")
    return offset


def lay_out(cx: Unit, scopes: Sequence[Scope]) -> None:
    """Gives each variable of a common block or an equivalence its overlay."""
    places: dict[Entity, tuple[str, int]] = {}
    for scope in scopes:
        for name, members in scope.commons.items():
            offset = 0
            for entity in members:
                with cx.at(entity.position):
                    if entity.is_dynamic:
                        raise unsupported(
                            f"The pointer or allocatable '{entity.name}' in a common block"
                        )
                    offset += -offset % alignment(variable_type(cx, form_of(cx, entity)))
                    places[entity], offset = (f"{name}_", offset), offset + _size(cx, entity)
        _join(cx, scope, places)
    blocks = defaultdict[str, list[Entity]](list)
    for entity, (block, _) in places.items():
        blocks[block].append(entity)
    for block, members in blocks.items():
        _overlay(cx, block, {x: places[x][1] for x in members})


def _join(cx: Unit, scope: Scope, places: dict[Entity, tuple[str, int]]) -> None:
    for objects, position in scope.equivalences:
        with cx.at(position), cx.within(scope), cx.inside(cx.scratch()):
            own = [
                (scope.entities.get(str(syntax.root_of(x))), _offset_of(cx, x, cx.designated(x)))
                for x in objects
            ]
            members = [(entity, offset) for entity, offset in own if entity]
            for entity, _ in members:
                entity.attributes.add(STATIC)
                places.setdefault(entity, (f"{entity.name}#{path_of(scope)}", 0))
            (first, start), *others = sorted(members, key=lambda x: "#" in places[x[0]][0])
            for entity, offset in others:
                (block, base), (old, place) = places[first], places[entity]
                shift = base + start - place - offset
                places |= {
                    x: (block, at + shift) for x, (name, at) in places.items() if name == old
                }


def _overlay(cx: Unit, block: str, offsets: dict[Entity, int]) -> None:
    lowest = min(0, *offsets.values())
    spans = {
        x: (range(at - lowest, at - lowest + _size(cx, x)), str(form_of(cx, x).type))
        for x, at in offsets.items()
    }
    is_joined = (
        "#" in block or any(not x.has("common") for x in offsets) or block in cx.program.words_of_c
    )
    kinds = set(spans.values())
    for entity, (span, type) in spans.items():
        rivals = (
            x for x in kinds - {(span, type)} if x[0].start < span.stop and span.start < x[0].stop
        )
        is_shared = is_joined or any(rivals)
        link = f"/{block}" if is_shared else f"{block}#{span.start}"
        cx.program.overlays[entity] = Overlay(link, span.start, is_shared)
        if is_shared and link not in cx.image.symbols:
            size = max(x.stop for x, _ in kinds)
            symbol = cx.image.symbol(
                link,
                entity.name if "#" in block else f"/{block[:-1]}/",
                types.Array(CHAR, size),
                entity.position,
            )
            cx.linking.foreign_variables[block] = symbol
            cx.program.globals[symbol] = None


def define(cx: Unit, scopes: Sequence[Scope]) -> None:
    """Makes the globals of those that are used."""
    contents = defaultdict[str, bytearray](bytearray)

    def write(entity: Entity, offset: int, data: bytes) -> None:
        own = contents[storage.link_of(cx, entity)]
        own.extend(bytes(max(offset + len(data) - len(own), 0)))
        own[offset : offset + len(data)] = data

    for scope in scopes:
        for entity in (x for x in scope.entities.values() if x.has(STATIC)):
            with cx.at(entity.position):
                overlay = cx.program.overlays.get(entity)
                if data := constants.initial_bytes(cx, entity):
                    write(entity, overlay.offset if overlay and overlay.is_shared else 0, data)
        for data_set in scope.data:
            with cx.at(data_set.position), cx.within(scope), cx.inside(cx.scratch()):
                for entity, offset, data in _data(cx, data_set):
                    write(entity, offset, data)
    for symbol in cx.program.globals:
        link, size = str(symbol.link), fixed_size(symbol.type) or 0
        cx.image.globals[link] = Global(
            link, symbol.name, size, symbol.position, bytes(contents[link])
        )


def _runs(cx: Unit, objects: Sequence[syntax.Node]) -> Iterator[tuple[Entity, int, Operand]]:
    """The pieces of variables whose elements lie side by side, each with its offset."""
    for node in constructors.unrolled(cx, objects):
        if node is None:
            raise invalid(f"The loops of `data` need constant bounds, and {_AT_MOST} trips.")
        target, entity = cx.designated(node), cx.names.find(str(syntax.root_of(node)))
        if not (isinstance(entity, Entity) and entity.has(STATIC)) or entity.is_dynamic:
            raise invalid(f"`data` cannot set {node}.")
        pieces: Iterable[Operand] = [target]
        if isinstance(target, Array) and arrays.is_packed(cx, target) != TRUE:
            if (known(arrays.size(cx, target.extents)) or 0) > MOST_ELEMENTS:
                raise invalid(f"A section in `data` needs no gaps, or {_AT_MOST} elements.")
            axes = (range(known(x) or 0) for x in reversed(target.extents))
            pieces = map(
                target.at, ([*map(integer, reversed(x))] for x in cx.uncounted(product(*axes)))
            )
        yield from ((entity, _offset_of(cx, node, x), x) for x in pieces)


def _data(cx: Unit, own: DataSet) -> Iterator[tuple[Entity, int, bytes]]:
    """Runs of equal values go to runs of elements, so a large array is filled at once."""
    counts = (max(constant_integer(cx, n), 0) if n else 1 for n, _ in own.values)
    values = [(n, folded(cx, x)) for n, (_, x) in zip(counts, own.values, strict=True) if n]
    values.reverse()
    for entity, offset, target in _runs(cx, own.objects):
        left = known(arrays.size(cx, target.extents)) or 0 if isinstance(target, Array) else 1
        while left:
            if not values:
                raise invalid("This `data` has more variables than values.")
            count, value = values[-1]
            if not (isinstance(value, Scalar) and value.is_constant):
                raise invalid("The values of `data` must be single constants.")
            taken = min(count, left)
            data = constants.encoded(
                cx, constants.fitted(cx, value, target.type, known(target.length) or 0)
            )
            if offset + taken * len(data) > constants.MOST_BYTES and any(data):
                raise invalid(f"Initial values may take {constants.MOST_BYTES >> 20} MiB.")
            if any(data):
                yield entity, offset, data * taken
            offset, left = offset + taken * len(data), left - taken
            values[-1:] = [(count - taken, value)] if count > taken else []
    if values:
        raise invalid("This `data` has more values than variables.")
