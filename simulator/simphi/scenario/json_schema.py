"""The JSON Schema of scenario files: their keys, a machine written in place, and a sweep.

Whether a file, a param or a kind of memory exists, only the loader can check.
"""

from simphi.documents.json_schema import (
    NULL,
    Schema,
    any_case,
    any_of,
    definitions,
    file_schema,
    reference,
)
from simphi.languages import FILE_KINDS, is_program_source
from simphi.machine.affinity import KMP_TYPES, OMP_TYPES, affinity_pattern
from simphi.machine.compilers import compiler_names
from simphi.machine.json_schema import machine_parts
from simphi.machine.schedule import SCHEDULE_KINDS
from simphi.scenario.scenario import ScenarioKeys
from simphi.scenario.settings import OffloadSettings
from simphi.units import NUMBER_PATTERN

_TEXT: Schema = {"type": "string"}
_OPEN_KEYS = ("params", "env", "check", "machine", "argv", "workload")  # swept in too many forms
_RANGE: Schema = {"type": "string", "pattern": r"[0-9]\s*\.\."}
_LIST_AS_TEXT: Schema = {"type": "string", "pattern": r"""[,\['"]|^\s*(?:null|~)\s*$"""}


def scenario_json_schema() -> Schema:
    parts = scenario_parts()
    swept = {"required": ["sweep"], "properties": {"sweep": _naming_workloads()}}
    parts["ScenarioKeys"]["anyOf"] = [{"required": parts["ScenarioKeys"].pop("required")}, swept]
    return file_schema("ScenarioKeys", parts)


def scenario_parts() -> dict[str, Schema]:
    """The definitions that describe a scenario, in a file or inside an exercise."""
    parts = definitions(ScenarioKeys)
    for key, forms in _parsed_later().items():
        parts["ScenarioKeys"]["properties"][key]["anyOf"] = forms
    return parts | machine_parts()


def _parsed_later() -> dict[str, list[Schema]]:
    """The forms of the keys that pydantic takes as any text or mapping."""
    suffixes = [suffix for suffix in FILE_KINDS if is_program_source(f"file{suffix}")]
    source = {"type": "string", "pattern": f"{any_case(suffixes)}$"}
    has_a_base = [{"required": [key]} for key in ("extends", "core", "caches", "memories")]
    modifier = rf"(?:{any_case(['monotonic', 'nonmonotonic'])}\s*:\s*)?"
    chunk = rf"(?:\s*,\s*(?=\+?[0-9_]*[1-9])(?![0-9_]*\.[0-9_]*\s*$){NUMBER_PATTERN})?"
    patterns = {
        "affinity": affinity_pattern(KMP_TYPES + OMP_TYPES),
        "schedule": rf"^\s*{modifier}{any_case(SCHEDULE_KINDS)}{chunk}\s*$",
        "compiler": rf"""^$|^[\s\\]*["']?(?:.*/)?(?:{compiler_names()})["']?(?:[\s\\#]|$)""",
    }
    return {key: [_TEXT | {"pattern": pattern}, NULL] for key, pattern in patterns.items()} | {
        "workload": [_TEXT, {"type": "array", "items": source, "minItems": 1}],
        "machine": [_TEXT, NULL, reference("Machine") | any_of({"maxProperties": 0}, *has_a_base)],
        "sweep": [
            _dotted_keys(swept=True),
            {"type": "array", "items": _dotted_keys(swept=False)},
            {"enum": [None, False, 0, ""]},
        ],
    }


def _dotted_keys(swept: bool) -> Schema:
    """A sweep's mapping of keys to several values each or, unless `swept`, one of its points."""

    def values(model: str, key: str) -> Schema:
        one = reference(model, "properties", key)
        if not swept:
            return any_of(one, NULL)
        listed = {"type": "array", "items": any_of(one, _RANGE, NULL), "minItems": 1}
        return any_of(one | {"not": NULL}, listed, _RANGE, _LIST_AS_TEXT)

    plain = [key for key in ScenarioKeys.model_fields if key not in (*_OPEN_KEYS, "sweep")]
    keys = {key: values("ScenarioKeys", key) for key in plain}
    inner = {key: values("OffloadSettings", key) for key in OffloadSettings.model_fields}
    keys["offload"]["anyOf"].append(_mapping(inner))
    keys |= {f"offload.{key}": schema for key, schema in inner.items()}
    return _mapping(keys) | {"patternProperties": {rf"^(?:{'|'.join(_OPEN_KEYS)})(?:\.|$)": True}}


def _mapping(keys: dict[str, Schema]) -> Schema:
    return {"type": "object", "properties": keys, "additionalProperties": False}


def _naming_workloads() -> Schema:
    """A sweep that gives each of its points a workload."""
    named = {"type": "object", "required": ["workload"]}
    return any_of(named, {"type": "array", "items": named, "minItems": 1})
