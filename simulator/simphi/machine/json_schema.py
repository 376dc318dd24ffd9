"""The JSON Schema of machine files: the machine's keys, with the notation that a file may add.

No key is required, since any may be inherited. That values fit together, and that a quantity is
within its limits, only the loader can check.
"""

from simphi.documents.json_schema import (
    NULL,
    Schema,
    any_of,
    definitions,
    file_schema,
    reference,
    word_of,
)
from simphi.machine.notation import LABELS
from simphi.machine.schema import PROVENANCE_KINDS, Machine

_TEXT: Schema = {"type": "string"}
_REMOVABLE = ("caches", "memories")  # null takes an inherited entry away


def machine_json_schema() -> Schema:
    return file_schema("Machine", machine_parts())


def machine_parts() -> dict[str, Schema]:
    """The definitions that describe a machine, in a file or inside a scenario."""
    parts = definitions(Machine)
    del parts["Provenance"], parts["Machine"]["properties"]["provenance"]
    claim, group = (reference("ProvenanceKind"), _TEXT), {"from": reference("From")}
    for part in parts.values():
        part.pop("required", None)
        for key, field in part["properties"].items():
            if key not in LABELS:
                field.pop("default", None)
                if "additionalProperties" in field:
                    field |= _with_entries(field, group, may_be_null=key in _REMOVABLE)
                part["properties"][key] = any_of(field, _list_of(field, *claim))
        part["properties"] |= group
    cost = reference("Cost")
    parts["OperationCosts"]["properties"] |= parts["Cost"]["properties"]
    parts["OperationCosts"]["properties"] |= {"scalar": cost, "vector": cost}
    no_card = {"properties": {"host": NULL, "link": NULL}}
    parts["Machine"]["properties"] |= {
        "extends": _TEXT,
        "sources": {"type": ["object", "null"]},
        "host": any_of(_TEXT, NULL, reference("Machine") | no_card),
    }
    return parts | {"From": _list_of(*claim), "ProvenanceKind": word_of(PROVENANCE_KINDS)}


def _with_entries(table: Schema, group: Schema, may_be_null: bool) -> Schema:
    """The keys of a table such as `caches`. If it has fixed names, they replace the rule."""
    entry = table["additionalProperties"]
    if not (names := table.pop("propertyNames", None)):
        return {"properties": group}
    entries = dict.fromkeys(names["enum"], any_of(entry, NULL) if may_be_null else entry)
    return {"properties": entries | group, "additionalProperties": may_be_null and NULL}


def _list_of(*items: Schema) -> Schema:
    return {"type": "array", "prefixItems": list(items), "minItems": len(items), "items": False}
