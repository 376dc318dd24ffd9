"""Groups the accesses of a loop that share a small stride, such as the fields of `p[i]`.

A compiler moves such a group as whole vectors, and sorts the elements into lanes with shuffles.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from typing import NamedTuple

from simphi.vectorize.analysis.accesses import Form, Stride


class Interleaved(NamedTuple):
    """Loads, or stores, of some of the elements in each stretch of `stride`."""

    stride: int  # in elements
    places: dict[int, int]  # for each site, its element's place in the stretch

    @property
    def members(self) -> int:
        return len(set(self.places.values()))


def stream_of(form: Form) -> tuple[Hashable, int]:
    """What an affine access shares with those a constant distance away, and its own bytes."""
    assert form.address
    terms = dict(form.address.first.terms)
    offset = terms.pop((), 0)
    return (frozenset(terms.items()), frozenset(form.address.slope.terms.items())), offset


def interleaved(forms: Iterable[Form], largest: int) -> list[Interleaved]:
    """The groups whose stride is at most `largest` elements."""
    streams: dict[tuple[Hashable, int, int, bool], dict[int, int]] = defaultdict(dict)
    for form in forms:
        step = form.address and form.stride is Stride.CONSTANT and form.address.slope.constant
        if step and 0 < step <= largest * form.size and not step % form.size:
            stream, offset = stream_of(form)
            streams[stream, step, form.size, form.is_store][form.access.site] = offset
    groups = []
    for (_, step, size, _), offsets in streams.items():
        while offsets:
            first = min(offsets.values())
            own = {site: (x - first) // size for site, x in offsets.items() if x < first + step}
            offsets = {site: x for site, x in offsets.items() if site not in own}
            groups.append(Interleaved(step // size, own))
    return groups
