"""Searches and reorders the ways of one set of the exact cache model, for code that numba compiles.

A set is a row of words in `held`, from `first` on. Each operation loads it as one LLVM vector, so
it takes the same few instructions whichever way it concerns. The plain loops below define the
operations, and serve for sets that are too wide for a vector.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic

_MOST_LANES = 32
_WORD, _LANE_NUMBER = ir.IntType(64), ir.IntType(32)

inlined: Callable[[Any], Any] = partial(
    numba.njit, _nrt=False, error_model="numpy", forceinline=True
)


class Ways(NamedTuple):
    """The operations on sets of one width. A way is an unsigned number."""

    find: Any  # (held, first, key): the way whose word has this key, or else the number of ways
    push: Any  # (held, first, way, word): puts the word in front, and drops that of this way
    promote: Any  # (held, first, way): moves this way's word to the front


def ways_of(count: int, key_shift: int) -> Ways:
    """A word's key is what remains when it is shifted right by `key_shift` bits."""
    return (_as_loops if count > _MOST_LANES else _as_vectors)(count, key_shift)


def _as_loops(count: int, key_shift: int) -> Ways:
    @inlined
    def find(held: Any, first: Any, key: int) -> Any:
        for way, word in enumerate(held[first : first + np.uint64(count)]):
            if word >> key_shift == key:
                return np.uint64(way)
        return np.uint64(count)

    @inlined
    def push(held: Any, first: Any, way: Any, word: int) -> None:
        for place in range(first, first + way + np.uint64(1)):
            held[place], word = word, held[place]

    @inlined
    def promote(held: Any, first: Any, way: Any) -> None:
        push(held, first, way, held[first + way])

    return Ways(find, push, promote)


def _as_vectors(count: int, key_shift: int) -> Ways:
    words, lane_numbers = ir.VectorType(_WORD, count), ir.VectorType(_LANE_NUMBER, count)

    def loaded(context: Any, builder: Any, signature: Any, held: Any, first: Any) -> Any:
        """The set's address and its words."""
        data = context.make_array(signature.args[0])(context, builder, held).data
        address = builder.bitcast(builder.gep(data, [first]), words.as_pointer())
        return address, builder.load(address, align=8)

    def in_all_lanes(builder: Any, word: Any) -> Any:
        single = builder.insert_element(words(ir.Undefined), word, _LANE_NUMBER(0))
        return builder.shuffle_vector(single, single, lane_numbers([0] * count))

    def find(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        held, first, key = arguments
        _, old = loaded(context, builder, signature, held, first)
        keys = builder.ashr(old, words([key_shift] * count))
        found = builder.icmp_signed("==", keys, in_all_lanes(builder, key))
        way = builder.cttz(builder.bitcast(found, ir.IntType(count)), ir.IntType(1)(0))
        return builder.zext(way, _WORD)

    def push(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        held, first, way, word = arguments
        address, old = loaded(context, builder, signature, held, first)
        order = lane_numbers([count, *range(count - 1)])
        moved = builder.shuffle_vector(old, in_all_lanes(builder, word), order)
        moves = builder.icmp_unsigned("<=", words(list(range(count))), in_all_lanes(builder, way))
        builder.store(builder.select(moves, moved, old), address, align=8)

    def promote(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        """It branches on the way, so the set's next use does not have to wait for the search."""
        held, first, way = arguments
        address, old = loaded(context, builder, signature, held, first)
        done = builder.append_basic_block()
        switch = builder.switch(way, done)
        for number in range(1, count):
            switch.add_case(_WORD(number), case := builder.append_basic_block())
            builder.position_at_end(case)
            order = lane_numbers([number, *range(number), *range(number + 1, count)])
            builder.store(builder.shuffle_vector(old, old, order), address, align=8)
            builder.branch(done)
        builder.position_at_end(done)

    unsigned, signed, void = numba.uint64, numba.int64, numba.void
    return Ways(
        intrinsic(lambda _, held, first, key: (unsigned(held, unsigned, signed), find)),
        intrinsic(lambda _, held, first, way, word: (void(held, unsigned, unsigned, signed), push)),
        intrinsic(lambda _, held, first, way: (void(held, unsigned, unsigned), promote)),
    )
