"""The JSON Schema of an exercise's file, with that of the scenario inside it.

Whether the files that it names exist, only the loader can check.
"""

from simphi.course.figures import FIGURES
from simphi.course.schema import ExerciseKeys
from simphi.documents.json_schema import (
    NULL,
    Schema,
    any_of,
    definitions,
    file_schema,
    quantity_of,
    reference,
    text_like,
    word_of,
)
from simphi.scenario.json_schema import scenario_parts
from simphi.scenario.scenario import ScenarioKeys
from simphi.units import NUMBER_PATTERN

_LIMITS = "at_most", "at_least"


def exercise_json_schema() -> Schema:
    parts = definitions(ExerciseKeys)
    keys = parts["ExerciseKeys"]["properties"]
    one_run: Schema = {"properties": {"sweep": {"enum": [None, {}, []]}}}
    keys["scenario"] |= reference("ScenarioKeys") | one_run
    choosable = "|".join(key for key in ScenarioKeys.model_fields if key not in ("sweep", "check"))
    keys["choices"]["items"]["pattern"] = rf"^(?:{choosable})(?:\.|$)"
    _add_conditions(parts["Target"])
    return file_schema("ExerciseKeys", parts | scenario_parts())


def _add_conditions(target: Schema) -> None:
    """A target has exactly one condition, and a limit is in its figure's unit."""
    target["oneOf"] = [
        {"required": [key], "properties": {key: {"not": NULL}}}
        for key in (*_LIMITS, "predict_within")
    ]
    target["allOf"] = []
    for key in _LIMITS:
        target["properties"][key].pop("type", None)  # the figure decides
    for dimension in {id(x.dimension): x.dimension for x in FIGURES.values()}.values():
        names = [name for name, figure in FIGURES.items() if figure.dimension is dimension]
        text = quantity_of(dimension) if dimension else text_like(NUMBER_PATTERN)
        limit = any_of({"type": ["number", "boolean", "null"]}, text)
        target["allOf"].append(
            {
                "if": {"properties": {"figure": word_of(names)}},
                "then": {"properties": dict.fromkeys(_LIMITS, limit)},
            }
        )
