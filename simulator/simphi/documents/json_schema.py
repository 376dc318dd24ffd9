"""Describes in JSON Schema what a YAML file may hold, in every spelling that its loader takes.

By itself pydantic describes a value as it is once read: `true`, but not `yes`, and `ddr`, but not
`DDR`. So each function that reads a value is paired here with the forms that it accepts.

Patterns use only what the regular expressions of Python and JavaScript share.
"""

import re
from collections.abc import Callable, Iterable
from typing import Any

from pydantic import BaseModel, GetPydanticSchema
from pydantic.json_schema import GenerateJsonSchema
from pydantic_core import SchemaValidator, core_schema

from simphi.units import NUMBER_PATTERN, Dimension

Schema = dict[str, Any]

NULL: Schema = {"type": "null"}
_TRUTH_WORDS = "true", "false", "on", "off", "yes", "no", "t", "f", "y", "n", "1", "0"
_WHOLE_PATTERN = r"[-+]?[0-9]+(?:_[0-9]+)*(?:\.0+)?"


def reading(convert: Callable[[Any], Any], forms: Schema | Callable[[Schema], Schema]) -> Any:
    """An annotation that converts a value before its type is checked.

    `forms` is what `convert` accepts, or a function that derives it from the schema of the type.
    """
    return GetPydanticSchema(
        lambda type, handler: core_schema.no_info_before_validator_function(convert, handler(type)),
        lambda core, handler: forms(handler(core)) if callable(forms) else dict(forms),
    )


def any_of(*forms: Schema) -> Schema:
    return {"anyOf": list(forms)}


def text_like(pattern: str) -> Schema:
    """Text that matches as a whole, apart from spaces around it."""
    return {"type": "string", "pattern": rf"^\s*(?:{pattern})\s*$"}


def any_case(words: Iterable[object], between: str = "") -> str:
    """A pattern for one of the words, in any letter case and with `between` inside it."""

    def letter(x: str) -> str:
        return f"[{x.lower()}{x.upper()}]" if x.isalpha() else re.sub(r"[.+]", r"\\\g<0>", x)

    return f"(?:{'|'.join(between.join(map(letter, str(word))) for word in words)})"


def word_of(words: Iterable[str]) -> Schema:
    """One of the words in any letter case. They are also listed, for an editor to offer."""
    listed = list(words)
    return any_of({"enum": listed}, {"type": "string", "pattern": f"^{any_case(listed)}$"})


def quantity_of(dimension: Dimension) -> Schema:
    """A number with a unit, as `units.parse_quantity` reads it."""
    micro = "[uU\N{MICRO SIGN}\N{GREEK SMALL LETTER MU}]"
    unit = any_case(dimension.units, between=r"\s*").replace("[uU]", micro)
    in_bits = {"pattern": r"[KMGT]\s*i?\s*b"}
    return text_like(rf"{NUMBER_PATTERN}\s*{unit}") | {"not": in_bits}


class _AsWritten(GenerateJsonSchema):
    """Adds what pydantic converts by itself: numbers in quotes, and other words for true."""

    def bool_schema(self, schema: core_schema.BoolSchema) -> Schema:
        plain = super().bool_schema(schema)
        words = {"type": "string", "pattern": f"^{any_case(_TRUTH_WORDS)}$"}
        return plain if schema.get("strict") else any_of(plain, {"enum": [0, 1]}, words)

    def int_schema(self, schema: core_schema.IntSchema) -> Schema:
        return any_of(super().int_schema(schema), text_like(_WHOLE_PATTERN), *_truths(schema))

    def float_schema(self, schema: core_schema.FloatSchema) -> Schema:
        return any_of(super().float_schema(schema), text_like(NUMBER_PATTERN), *_truths(schema))

    def literal_schema(self, schema: core_schema.LiteralSchema) -> Schema:
        plain, truths = super().literal_schema(schema), _truths(schema)
        return any_of(plain, *truths) if truths else plain

    def dict_schema(self, schema: core_schema.DictSchema) -> Schema:
        """Older versions of pydantic leave out which keys there may be."""
        keys: Any = schema.get("keys_schema", {})
        names = {"propertyNames": {"enum": keys["expected"]}} if "expected" in keys else {}
        return super().dict_schema(schema) | names

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def _truths(schema: core_schema.CoreSchema) -> list[Schema]:
    """False and true, where pydantic takes them for 0 and 1."""
    taken = list(filter(SchemaValidator(schema).isinstance_python, (False, True)))
    return [{"enum": taken}] if taken else []


def definitions(model: type[BaseModel]) -> dict[str, Schema]:
    """The schemas of a model and of those inside it, by name, as `reference` points to them."""
    whole = model.model_json_schema(schema_generator=_AsWritten)
    inner: dict[str, Schema] = whole.pop("$defs", {})
    return {model.__name__: whole} | inner


def reference(*path: str) -> Schema:
    return {"$ref": "/".join(("#/$defs", *path))}


def file_schema(root: str, parts: dict[str, Schema]) -> Schema:
    """The schema of a file that holds the part named `root`."""
    dialect = "https://json-schema.org/draft/2020-12/schema"
    return {"$schema": dialect, **reference(root), "$defs": parts}
