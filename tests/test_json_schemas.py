"""The schemas that `simphi schema` prints accept what the loaders accept, and little else."""

import json
import re
from functools import cache, partial
from pathlib import Path
from typing import get_args

import pytest
from jsonschema import Draft202012Validator
from pydantic import BaseModel

from simphi.course.exercise import Exercise
from simphi.course.json_schema import exercise_json_schema
from simphi.course.schema import ExerciseKeys, Target
from simphi.diagnostics import InputError, Position
from simphi.documents import Document
from simphi.machine.json_schema import machine_json_schema
from simphi.machine.loading import load_machine
from simphi.machine.schema import Machine
from simphi.scenario.draft import read_scenario
from simphi.scenario.json_schema import scenario_json_schema
from simphi.scenario.scenario import ScenarioBuilder, ScenarioKeys, validated
from simphi.scenario.settings import OffloadSettings
from simphi.sweeps.study import Study

ROOT = Path(__file__).parents[1]
HERE = Position("test")
SCHEMAS = {
    "scenario": scenario_json_schema,
    "machine": machine_json_schema,
    "exercise": exercise_json_schema,
}

ANYTHING = [None, True, False, 0, 1, 2, -1, 0.25, 1.5, 10**15, "", "x", "1", "yes", [], ["x"], {}]
SETTINGS = [
    *(15, 16, 128, 512, 4096, 100_000, 100_001, "1_000", " 4 ", "0.25", "3%", "2 %", "%"),
    *("ON", "Off", " no ", "y", "true", "DDR", "mcdram ", "sram", "Auto", "512", "never"),
    *("EXACT", "serial", "Unlimited", "4 KiB", "4kb", "2M", "2048 K", "8 KiB", "1G"),
    *("Compact", "scater", "granularity = Fine, compact,1,0", "granularity=x", "close,"),
    *("explicit,proclist=[0,4-16:4,{20,21}]", "proclist=0", "compact scatter"),
    *("Dynamic", "guided, 8", "static,0", "static,", "static,1.5", "monotonic:dynamic,1e2"),
    *("icc -O3", "/opt/bin/ifort", "g++-12 -O2", "'gcc' -O2", "clang -O2", "iccx", "-O3"),
    *([1, "a", True, 0.5], [None], [[]], {"N": 4, "ON": True, "S": "a"}, {"N": None}, {"N": []}),
    *({"chunks": 4, "resident": "yes"}, {"chunks": 0}, {"chunk": 4}),
    *("compact,scatter", "explicit", "close,1", "gran=L2", "1,balanced"),
]
FIGURES = [
    *(8, 9, 16, 64, 65, 256, 1024, 1025, 0.01, "32", "1e1", "All", "all", "knc", "Scatter"),
    *("1.4 GHz", "1400mhz", "1.4", "64 B", "32KiB", "32 KB", "16 GB", "16 Gb", "90 GB / s"),
    *("150 ns", "5 \N{MICRO SIGN}s", "0.1 ms/MB", "4 cycles", "1,5 GHz", "GHz", {"x": 1}),
]

# What no JSON Schema can say: the size of a number inside text, and whatever needs other files.
LIMIT_IN_TEXT = r"outside the limits|must be (at|from|more|less|a whole number from)|fractional"
ELSEWHERE = {"unknown-machine", "unknown-workload", "missing-file", "bad-machine"}


@cache
def validator(kind):
    return Draft202012Validator(SCHEMAS[kind]())


def disagreements(kind, load, cases):
    """Each case is a value, and the data of a file that holds it."""
    for value, data in cases:
        is_valid = validator(kind).is_valid(data)
        try:
            load(data)
        except InputError as error:
            has_a_limit = re.search(r"'[^']*\d", repr(value)) and not isinstance(value, dict)
            if is_valid and not all(
                x.id in ELSEWHERE
                or (x.id == "missing-key" and kind == "machine")  # it may be inherited
                or (has_a_limit and re.search(LIMIT_IN_TEXT, x.message))
                for x in error.diagnostics
            ):
                yield f"only the schema accepts {value!r}: {error}"
        else:
            if not is_valid:
                yield f"only the loader accepts {value!r}"


def with_each(values, base, key):
    return ((x, Document.of(base, HERE).with_value(key, x, HERE).data) for x in values)


@pytest.mark.parametrize("kind", SCHEMAS)
def test_the_command_prints_the_schema(command, kind):
    status, output, _ = command("schema", kind)
    assert (status, json.loads(output)) == (0, validator(kind).schema)


def test_the_schemas_are_json_schemas():
    Draft202012Validator.check_schema(exercise_json_schema())  # which holds the other two


def kind_of(data):
    if "workload" in data:
        return "scenario"
    if "handout" in data:
        return "exercise"
    return "machine" if {"extends", "cores", "caches", "link"} & data.keys() else None


def test_the_bundled_and_released_files_and_the_manuals_examples_are_valid(tmp_path):
    folders = "scenarios", "machine_models", "tests/released", "tests/machine/data", "docs"
    files = [x for name in folders for x in (ROOT / name).rglob("*.yaml") if x.stem != "defaults"]
    for page in (ROOT / "README.md", *ROOT.glob("docs/**/*.md")):
        examples = re.findall(r"^```yaml\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)
        for number, text in enumerate(examples):
            files.append(tmp_path / f"{page.stem}-{number}.yaml")
            files[-1].write_text(text, "utf-8")
    documents = {file: Document.read(file).data for file in files}
    kinds = {file: kind for file, data in documents.items() if (kind := kind_of(data))}
    assert set(kinds.values()) == set(SCHEMAS) and len(kinds) > 70
    for file, kind in kinds.items():
        assert not [x.json_path for x in validator(kind).iter_errors(documents[file])], file


def load_scenario(data):
    """As far as it goes without the workload's code."""
    study = Study(read_scenario(data))
    study.grid.count()
    for _, choice in study.grid.samples():
        draft, builder = study.at(choice), ScenarioBuilder()
        builder.workload(draft, validated(draft.document).workload)
        builder.machine(draft)


SETTING_KEYS = [*ScenarioKeys.model_fields, *(f"offload.{x}" for x in OffloadSettings.model_fields)]


@pytest.mark.parametrize("key", [*SETTING_KEYS, "unknown"])
def test_a_scenarios_key(key):
    cases = with_each(ANYTHING + SETTINGS, {"workload": "triad"}, key)
    assert not list(disagreements("scenario", load_scenario, cases))


@pytest.mark.parametrize(
    ("keys", "is_valid"),
    [
        ({"offload": False, "memory": "DDR", "env": {"OMP_NUM_THREADS": 4}}, True),
        ({"threads": 0}, False),
        ({"machine": {"extends": "knl-7250", "clock": ["1 GHz", "Assumed", "why"]}}, True),
        ({"machine": {"extends": "knl-7250", "clock": 1}}, False),
        ({"machine": {"cores": 4}}, False),
        ({"workload": ["a.py", "b.py"]}, False),
        ({"sweep": {"threads": "4..272:4", "affinity": ["compact", None], "simd": "off"}}, True),
        ({"sweep": {"threads": [1, "2..8*2"], "schedule": "static,'dynamic,4'"}}, True),
        ({"sweep": {"offload": {"chunks": [1, 2]}, "offload.buffers": "1,2"}}, True),
        ({"sweep": {"offload": [False, {"chunks": 2}], "params": {"n": [1, 2]}}}, True),
        ({"sweep": {"machine.cores": [2, 4], "env.A": 1}}, True),
        ({"sweep": [{"threads": 4, "offload.chunks": 2}, {"threads": None}]}, True),
        ({"sweep": {"thread": [1]}}, False),
        ({"sweep": {"threads": [1, 0]}}, False),
        ({"sweep": {"threads": []}}, False),
        ({"sweep": {"threads": None}}, False),
        ({"sweep": {"affinity": "scater"}}, False),
        ({"sweep": {"offload": {"chunk": [1]}}}, False),
        ({"sweep": [{"threads": [1, 2]}]}, False),
        ({"sweep": [4]}, False),
    ],
)
def test_a_scenario(keys, is_valid):
    data = {"workload": "triad"} | keys
    assert validator("scenario").is_valid(data) == is_valid
    assert not list(disagreements("scenario", load_scenario, [(keys, data)]))


def test_a_scenario_needs_a_workload_unless_its_sweep_has_them():
    sweeps = [None, {"threads": 1}, {"workload": "triad"}, [{"workload": "triad"}], [{"simd": 128}]]
    cases = [(x, {"sweep": x}) for x in sweeps]
    assert not list(disagreements("scenario", load_scenario, cases))


ENTRIES = {"caches": "L2", "memories": "DDR", "operations": "divide", "cluster_modes": "snc-4"}


def machine_keys(model, path=""):
    """Each dotted key, with its type. All sections count as of one type."""
    for name, field in model.model_fields.items():
        key, forms = path + name, (field.annotation, *get_args(field.annotation))
        yield key, re.sub(r"machine\.schema\.\w+", "", repr((field.annotation, field.metadata)))
        if name in ENTRIES:
            key += f".{ENTRIES[name]}"
            yield key, name
        for inner in forms:
            if isinstance(inner, type) and issubclass(inner, BaseModel) and inner is not Machine:
                yield from machine_keys(inner, f"{key}.")


ONE_KEY_OF_EACH_TYPE = list({type: key for key, type in machine_keys(Machine)}.values())
NOTATION = [
    *("from", "sources", "extends", "unknown", "host.cores", "host.link", "caches.L4"),
    *("caches.from", "cluster_modes.from", "core.operations.divide.cost", "core.operations.x"),
]
CLAIMS = [
    *([2, "measured", "x"], ["x", "assumed", "x"], [None, "assumed", "x"], [2, "guessed", "x"]),
    *([2, "assumed"], [2, "assumed", 3], ["Fitted", "x"], ["guessed", "x"]),
]


def load_own_machine(data):
    load_machine(Document.of(data, HERE), HERE, ROOT)


@pytest.mark.parametrize("key", ONE_KEY_OF_EACH_TYPE + NOTATION)
def test_a_machines_key(key):
    base = "knl-pcie" if re.match("link|offload|host|cards", key) else "knl-7250"
    cases = with_each(ANYTHING + FIGURES + CLAIMS, {"extends": base}, key)
    assert not list(disagreements("machine", load_own_machine, cases))


EXERCISE = {
    **dict.fromkeys(["title", "goal", "handout", "seed"], "seed"),
    "scenario": {"workload": "work.py"},
    "targets": [{"figure": "warm_call_s", "at_most": 1}],
}
OF_AN_EXERCISE = [
    *(1000, 1001, "2 ms", "1 GB", "5%", "Flops", "gb_per_s", ["threads", "offload.chunks"], [{}]),
    *(["check"], {"workload": "a.c", "threads": 0}, {"workload": "a.c", "sweep": {"threads": 1}}),
]


def load_exercise(folder, data):
    (folder / "exercise.yaml").write_text(json.dumps(data), "utf-8")
    Exercise.read(folder)


@pytest.fixture
def exercise_loader(tmp_path):
    (tmp_path / "starter").mkdir()
    (tmp_path / "starter/work.py").touch()
    return partial(load_exercise, tmp_path)


@pytest.mark.parametrize("key", [*ExerciseKeys.model_fields, "unknown"])
def test_an_exercises_key(exercise_loader, key):
    exercise_loader(EXERCISE)
    cases = with_each(ANYTHING + OF_AN_EXERCISE, EXERCISE, key)
    assert not list(disagreements("exercise", exercise_loader, cases))


@pytest.mark.parametrize("figure", ["warm_call_s", "gb_per_s"])
@pytest.mark.parametrize("key", [*Target.model_fields, "unknown"])
def test_a_targets_key(exercise_loader, key, figure):
    targets = with_each(ANYTHING + OF_AN_EXERCISE, {"figure": figure, "at_most": 1}, key)
    cases = ((value, EXERCISE | {"targets": [target]}) for value, target in targets)
    assert not list(disagreements("exercise", exercise_loader, cases))
