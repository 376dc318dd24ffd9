import pickle
import random
import re
from importlib import resources
from pathlib import Path

import pytest

from seeds import seeds
from simphi.diagnostics import InputError, Position
from simphi.documents import Document
from simphi.machine.loading import bundled_machines, load_machine

HERE = Position("scenario.yaml", 2)
MODELS = Path(str(resources.files("simphi.machine_models")))


def bundled(name):
    return load_machine(name, HERE, Path())


@pytest.fixture
def load(tmp_path):
    def load(text):
        (tmp_path / "mine.yaml").write_text(text)
        return load_machine("mine.yaml", HERE, tmp_path)

    return load


def numbers(data, prefix=""):
    for key, value in data.items():
        if isinstance(value, dict) and key != "provenance":
            yield from numbers(value, f"{prefix}{key}.")
        elif isinstance(value, int | float) and key != "cards":
            yield prefix + key


# Cores x clock x 16 or 32 float64 operations a cycle (8 on the Xeon), in GFLOP/s.
PEAKS = {
    "knc-3120a": 1003,
    "knc-5110p": 1011,
    "knc-7120p": 1208,
    "knl-7210": 2662,
    "knl-7230": 2662,
    "knl-7250": 3046,
    "knl-7290": 3456,
    "knl-pcie": 3046,
    "xeon-e5-2670": 333,
}


def test_bundled_machines_have_their_nominal_peaks():
    def peak(m):
        return round(m.cores * m.clock * m.vector_bits / 64 * m.vector_units * (1 + m.fma) / 1e9)

    assert {name: peak(bundled(name)) for name in bundled_machines()} == PEAKS


@pytest.mark.parametrize("name", PEAKS)
def test_every_bundled_number_has_its_provenance(name):
    machine = bundled(name)
    assert machine.name == name
    for key in numbers(machine.model_dump()):
        kind, source = machine.provenance[key]
        if kind == "assumed":
            assert " " in source and not source.startswith("set at"), key
        else:
            assert re.search(r"github\.com/|https://|datasheet", source), key


def test_fields_are_in_base_units():
    card = bundled("KNL-PCIe")
    assert (card.clock, card.line_size, card.caches["L2"].size) == (1.4e9, 64, 2**20)
    assert list(card.memories) == ["MCDRAM", "DDR"]
    assert card.memories["MCDRAM"].latency == 154e-9
    assert card.offload.allocation_small_pages == 1.95e-9
    assert card.core.operations["divide"].scalar64.latency == 42
    assert (card.cards, bundled("knl-7250").cards) == (1, 0)
    assert card.host == bundled("xeon-e5-2670")
    assert len({card, pickle.loads(pickle.dumps(card))}) == 1


def test_an_override_is_assumed_and_the_rest_is_inherited():
    spec = Document.of({"extends": "knl-7250", "cores": 34, "clock": "1.2 GHz"}, HERE)
    machine = load_machine(spec, HERE, Path())
    assert (machine.name, machine.cores, machine.clock) == ("knl-7250 (modified)", 34, 1.2e9)
    assert machine.provenance["cores"] == ("assumed", "set at scenario.yaml:2")
    assert machine.provenance["caches.L2.fill_cost"].kind == "fitted"
    assert bundled("knl-7250").cores == 68


def test_provenance_of_a_value_and_of_a_group(load):
    machine = load(
        "extends: knl-7250\nsources: {log: my own run}\nmiss_ramp:\n"
        "  from: [Measured, log]\n  start: 0.5\n  end: [2, fitted, a curve]\n"
    )
    assert machine.name == "mine"
    assert machine.provenance["miss_ramp.start"] == ("measured", "my own run")
    assert machine.provenance["miss_ramp.end"] == ("fitted", "a curve")


def test_shorthand_overrides_the_forms_that_it_covers(load):
    machine = load(
        "extends: knl-7250\n"
        "core: {operations: {divide: {cost: 1, vector: {cost: 2}, vector64: {cost: 3 cycles}}}}"
    )
    forms = [(form.cost, form.latency) for _, form in machine.core.operations["divide"]]
    assert forms == [(1, 27), (1, 42), (2, 26), (3, 43)]


def test_null_removes_a_part(load):
    machine = load("extends: knl-pcie\nmemories: {DDR: null}\nlink: null\nhost: null\n")
    assert (list(machine.memories), machine.cards, machine.host) == (["MCDRAM"], 0, None)


def test_a_host_is_changed_or_replaced(load):
    changed = load("extends: knc-7120p\ncards: 2\nhost: {clock: 3 GHz}\n")
    assert (changed.cards, changed.host.clock, changed.host.cores) == (2, 3e9, 16)
    assert changed.provenance["host.clock"] == changed.host.provenance["clock"]
    assert load("extends: knc-7120p\nhost: knl-7210\n").host == bundled("knl-7210")
    replaced = load("extends: knc-7120p\nhost: {extends: knl-7210, cores: 2}\n").host
    assert (replaced.cores, list(replaced.caches)) == (2, ["L1", "L2"])


def test_paths_are_relative_to_the_file_that_holds_them(load, tmp_path):
    (tmp_path / "мои машины").mkdir()
    (tmp_path / "мои машины/card.yaml").write_text("extends: knc-3120a\nhost: host.yaml\n")
    (tmp_path / "мои машины/host.yaml").write_text("extends: xeon-e5-2670\ncores: 32\n")
    assert load("extends: мои машины/card.yaml\n").host.cores == 32


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("clock: 1.4", "no unit.*GHz"),
        ("clock: 1,4 GHz", "comma"),
        ("clock: [1,4 GHz, measured, me]", "decimals with a point"),
        ("clock: [1.4 GHz, guessed, me]", "Unknown provenance"),
        ("clock: 0 GHz", "limits of 1 MHz"),
        ("clok: 1 GHz", "Did you mean 'clock'"),
        ("cores: true", "a number is needed"),
        ("cores: 1e9", "at most 1024"),
        ("cores: 35", "multiple of 2"),
        ("cores_per_tile: 3", "multiple of 3"),
        ("vector_bits: 500", "128, 256 or 512"),
        ("caches: {L2: {size: 512 KB}}", "KiB"),
        ("caches: {L2: {latency: 12}}", "cycles"),
        ("caches: {L2: {ways: 7}}", "whole number of sets"),
        ("caches: {L2: {way: 8}}", "Did you mean 'ways'"),
        ("caches: {L2: null}", "needs the caches"),
        ("memories: {mcdram: {size: 8 GiB}}", "Did you mean 'MCDRAM'"),
        ("memories: {MCDRAM: null, DDR: null}", "has one of the memories"),
        ("core: {operations: {divid: {cost: 3}}}", "Did you mean 'divide'"),
        ("miss_ramp: {end: 0.5}", "start below"),
        ("host: null", "needs 'host' and 'offload'"),
        ("host: {cores: 9}", "In the host"),
        ("host: knc-3120a", "cannot be a host"),
        ("host: mine.yaml", "mine.yaml -> mine.yaml"),
        ("cards: 0", "at least one card"),
    ],
)
def test_a_bad_override_gets_one_message_at_its_own_line(load, text, cause):
    with pytest.raises(InputError, match=rf"mine\.yaml:2: .*{cause}") as caught:
        load(f"extends: knl-pcie\n{text}\n")
    assert len(caught.value.diagnostics) == 1


def test_bad_references(load, tmp_path):
    with pytest.raises(InputError, match=r"scenario.yaml:2: .*Did you mean 'knl-7250'"):
        bundled("knl7250")
    with pytest.raises(InputError, match="extends none"):
        load("cores: 4\n")
    (tmp_path / "other.yaml").write_text("extends: ./mine.yaml\n")
    with pytest.raises(InputError, match=r"other.yaml:1: .*mine.yaml -> other.yaml -> mine.yaml"):
        load("extends: other.yaml\n")


@pytest.mark.random
@pytest.mark.parametrize("name", ["knl-pcie", "xeon-e5-2670"])
def test_a_damaged_file_loads_or_is_refused(load, name):
    text = (MODELS / f"{name}.yaml").read_text()
    pieces = re.split(r"(\[.*?\]|\{.*?\}|[\w.-]+)", text)
    junk = [
        "",
        "[]",
        "{}",
        "null",
        "-1",
        "0",
        "1e300",
        "true",
        "{a: 1}",
        "[[1], a, b]",
        "host",
        "\t",
    ]
    refused = 0
    for seed in seeds(100):
        print("seed", seed)  # a failure's output ends with its seed
        chance, damaged = random.Random(seed), list(pieces)
        damaged[chance.randrange(1, len(pieces), 2)] = chance.choice(junk)
        try:
            load("".join(damaged))
        except InputError as error:
            assert all(found.position.line for found in error.diagnostics)
            refused += 1
    assert refused > 20
