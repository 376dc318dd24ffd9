"""Properties of random host programs that use signals, two cards and every direction."""

import random
from itertools import pairwise

import numpy as np
import pytest

from host_programs import faults, seconds, spans
from seeds import seeds

pytestmark = pytest.mark.random
ARRAYS, CARDS, SIZE = 4, 2, 20_000
LINKS = [("0.01 GB/s", 1e7, False), ("5 GB/s", 5e9, True), ("900 GB/s", 9e11, False)]


class RandomProgram:
    """Keeps a copy of each array on each card, and waits only where two steps conflict."""

    def __init__(self, seed, forgets_a_wait=False):
        self.random, self.forgets_a_wait = random.Random(seed), forgets_a_wait
        self.lines, self.pending, self.sent, self.returned = [], {}, 0, 0
        self.harmless = set()  # tags of transfers that bring the values which the host has
        self.values = {(None, k): np.arange(SIZE) + k * 1.0 for k in range(ARRAYS)}
        self.lines.append(f"a = [np.arange({SIZE}) + k * 1.0 for k in range({ARRAYS})]")
        for card in range(CARDS):
            self.lines.append(f"host.transfer(in_=a, free_if=False, target={card})")
            self.values |= {(card, k): self.values[None, k] for k in range(ARRAYS)}
            self.sent += ARRAYS * SIZE * 8
        for tag in range(40):
            self.random.choice([self.send, self.fetch, self.compute, self.both, self.on_host])(
                tag, self.random.randrange(CARDS), *self.random.sample(range(ARRAYS), 2)
            )
        for tag in list(self.pending):
            self.wait(tag)
        for card in range(CARDS):
            self.lines.append(f"host.transfer(nocopy=a, free_if=True, target={card})")
        self.text = "\n".join([*self.lines, "return a"])

    def wait(self, tag):
        self.lines.append(f"host.wait({tag}, target={self.pending.pop(tag)[0]})")

    def clear_way(self, reads, writes):
        for tag, (_, read, written) in list(self.pending.items()):
            if written & (reads | writes) or read & writes:
                self.wait(tag)

    def issue(self, call, tag, card, reads, writes):
        self.clear_way(reads, writes)
        signal = self.random.choice([tag, tag, tag, None])
        self.lines.append(f"host.{call}, target={card}, signal={signal}, **KEPT)")
        if signal is not None:
            self.pending[tag] = card, reads, writes

    def send(self, tag, card, i, j):
        self.issue(f"transfer(in_=a[{i}], into=a[{j}]", tag, card, {(None, i)}, {(card, j)})
        self.values[card, j] = self.values[None, i]
        self.sent += SIZE * 8

    def fetch(self, tag, card, i, j):
        self.issue(f"transfer(out=a[{i}], into=a[{j}]", tag, card, {(card, i)}, {(None, j)})
        if np.array_equal(self.values[None, j], self.values[card, i]):
            self.harmless.add(tag)
        self.values[None, j] = self.values[card, i]
        self.returned += SIZE * 8

    def compute(self, tag, card, i, j):
        call = f"offload(double, a[{j}], a[{i}], nocopy=[a[{j}], a[{i}]]"
        self.issue(call, tag, card, {(card, i)}, {(card, j)})
        self.values[card, j] = 2 * self.values[card, i]

    def both(self, tag, card, i, _):
        self.issue(f"offload(bump, a[{i}], inout=a[{i}]", tag, card, set(), {(card, i), (None, i)})
        self.values[None, i] = self.values[card, i] = self.values[None, i] + 1
        self.sent, self.returned = self.sent + SIZE * 8, self.returned + SIZE * 8

    def on_host(self, tag, _, i, j):
        in_flight = [t for t, (_, _, written) in self.pending.items() if (None, i) in written]
        is_last = in_flight and in_flight[0] == max(self.pending)
        if self.forgets_a_wait and is_last and in_flight[0] not in self.harmless:
            self.lines.append(f"a[{i}].sum()")
        self.clear_way({(None, i)}, {(None, j)})
        self.lines.append(
            f"host.run(double, a[{j}], a[{i}])" if tag % 2 else f"a[{j}][:] = 2 * a[{i}]"
        )
        self.values[None, j] = 2 * self.values[None, i]


def machine(bandwidth, duplex):
    link = {"bandwidth_to_card": bandwidth, "bandwidth_to_host": bandwidth, "duplex": duplex}
    return {"extends": "knc-7120p", "cards": CARDS, "link": link}


def overlap(some):
    ordered = sorted(some, key=lambda span: span.start_s)
    return any(b.start_s < a.end_s - 1e-12 for a, b in pairwise(ordered))


@pytest.mark.parametrize(("bandwidth", "rate", "duplex"), LINKS)
@pytest.mark.parametrize("seed", seeds(24))
def test_a_program_free_of_hazards(program, seed, bandwidth, rate, duplex):
    expected = RandomProgram(seed)
    result = program(expected.text, machine=machine(bandwidth, duplex))
    # It leaves results on the cards at random, which is no hazard.
    assert {id for id, _ in faults(result)} <= {"result-not-returned", "stale-result"}
    for k, array in enumerate(result.value):
        np.testing.assert_array_equal(array, expected.values[None, k])
    offload = result.offload
    assert (offload.to_card_bytes, offload.to_host_bytes) == (expected.sent, expected.returned)
    assert seconds(result, "transfer") >= (expected.sent + expected.returned) / rate
    for card in range(CARDS):
        ways = [spans(result, "transfer", f"{way} card {card}") for way in ("to", "from")]
        exclusive = ways if duplex else [ways[0] + ways[1]]
        for resource in [*exclusive, spans(result, "compute", f"card {card}")]:
            assert resource and not overlap(resource)
            assert result.time_s >= sum(span.end_s - span.start_s for span in resource)


@pytest.mark.parametrize(("bandwidth", "duplex"), [(name, duplex) for name, _, duplex in LINKS])
@pytest.mark.parametrize("seed", seeds(24, 358_454_192, 971_707_978))
def test_a_forgotten_wait_is_found_at_any_link_speed(program, seed, bandwidth, duplex):
    # Not every program has a wait to forget, so the seed starts a series of them.
    texts = (RandomProgram(f"{seed}.{k}", forgets_a_wait=True).text for k in range(100))
    wrong = next(text for text in texts if ".sum()" in text)
    result = program(wrong, machine=machine(bandwidth, duplex))
    assert ("read-before-wait", "error") in faults(result)
