"""One step of an offload program: its directive, who holds each array, and what is in flight."""

from collections.abc import Iterable, Iterator

from simphi.lab.views.rendering import render
from simphi.offload.steps import CardBuffer, DirectiveRequest, HostArray, Stepping
from simphi.units import format_bytes

_MOST_ARRAYS = 40
_PLAIN = {
    "wait": "The host waits",
    "on host": "The host runs this itself",
    "skipped": "This directive does nothing",
    "end": "The program ends",
}


def step_view(stepping: Stepping, index: int) -> str:
    step = stepping.steps[index]
    used = {x.directive.card for x in stepping.steps if x.directive.card is not None}
    return render(
        "step",
        step=step,
        arrays=step.arrays[-_MOST_ARRAYS:],
        omitted=stepping.omitted,
        count=len(stepping.steps),
        cards=sorted(used),
        sentence=sentence,
        on_host=_on_host,
        on_card=_on_card,
    )


def _names(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def sentence(directive: DirectiveRequest) -> str:
    """Says what a directive does, with names in backquotes."""
    waits = _names(directive.waits)
    if directive.kind in _PLAIN:
        return f"{_PLAIN[directive.kind]}{f' for {waits}' * bool(waits)}."
    deeds = (
        "; ".join([*[f"waits for {waits}"] * bool(waits), *_deeds(directive)]) or "moves nothing"
    )
    signal = f", and may later wait for `{directive.signal}`" * bool(directive.signal)
    ending = f" The host goes on meanwhile{signal}." * directive.is_asynchronous
    subject = "An offload to" if directive.kind == "offload" else "A transfer with"
    return f"{subject} card {directive.card} {deeds}.{ending}"


def _deeds(directive: DirectiveRequest) -> Iterator[str]:
    if directive.allocated:
        yield f"allocates {_names(directive.allocated)}"
    if directive.sent:
        yield f"sends {_names(directive.sent)} ({format_bytes(directive.sent_bytes)})"
    if directive.kind == "offload":
        yield "runs its code"
    if directive.returned:
        yield f"returns {_names(directive.returned)} ({format_bytes(directive.returned_bytes)})"
    if directive.freed:
        yield f"frees {_names(directive.freed)}"


def _on_host(array: HostArray) -> tuple[str, str]:
    """A word for its state, and the details."""
    about = "" if array.is_exact else "up to "
    if array.stale_bytes:
        state = "stale" if array.is_exact else "perhaps stale"
        return state, f"{about}{format_bytes(array.stale_bytes)} are newer on a card"
    if array.lost_bytes:
        state = "stale" if array.is_exact else "perhaps stale"
        return state, f"{about}{format_bytes(array.lost_bytes)} of results were freed on a card"
    return "current", ""


def _on_card(buffer: CardBuffer, array: HostArray) -> tuple[str, str]:
    details = []
    if buffer.newer_bytes:
        details += [f"{'up to ' * (not buffer.is_exact)}{format_bytes(buffer.newer_bytes)} written"]
    if buffer.is_stale:
        details += ["the host has changed some values since"]
    if others := [name for name in buffer.copy_of if name != array.name]:
        details += [f"has values of {_names(others)}"]
    if buffer.is_shared or buffer.size != array.size:
        details += [f"holds {format_bytes(buffer.size)}" + " of shared pages" * buffer.is_shared]
    if 0 < buffer.valued_bytes < buffer.size:
        details += [f"only {format_bytes(buffer.valued_bytes)} have values"]
    states = {
        "partly stale": buffer.is_stale and buffer.newer_bytes,
        "stale": buffer.is_stale,
        "newer" if buffer.is_exact else "perhaps newer": buffer.newer_bytes,
        "empty": not buffer.valued_bytes,
        "current": buffer.copy_of or buffer.is_shared,
        "never sent": True,
    }
    return next(state for state, holds in states.items() if holds), "; ".join(details)
