"""Reads what a machine file may write beyond plain values: provenance, and shorthand.

While files are merged, each value travels together with its provenance, so that an override
replaces both. Afterwards the two are parted: the schema gets plain values, and a table of
provenance by dotted key.
"""

from dataclasses import dataclass
from typing import Any

from simphi.diagnostics import refusal, suggest
from simphi.documents import Document
from simphi.documents.values import KeyPath
from simphi.machine.schema import PROVENANCE_KINDS, Machine, OperationCosts, Provenance

_LABELS = ("name", "description")
_NOT_VALUES = ("extends", "host", "sources")


@dataclass(frozen=True)
class _Sourced:
    """A value tied to its provenance, so that overriding the one replaces the other."""

    value: Any
    provenance: Provenance


def attach_provenance(document: Document, sources: dict[str, str]) -> dict[str, Any]:
    """One file's own values, each with its provenance, and with shorthand written out."""

    def provenance(claim: Any, path: KeyPath) -> Provenance:
        if not (isinstance(claim, list) and [type(word) for word in claim] == [str, str]):
            form = "[kind, source]" if path[-1] == "from" else "a value or [value, kind, source]"
            message = (
                f"{'.'.join(map(str, path))!r} must be {form}. "
                "Write decimals with a point, and put a source that has a comma in quotes."
            )
            raise refusal("bad-value", document.position(path), message)
        kind, source = claim[0].lower(), str(claim[1])
        if kind not in PROVENANCE_KINDS:
            message = f"Unknown provenance {claim[0]!r}. {suggest(kind, PROVENANCE_KINDS)}"
            raise refusal("bad-value", document.position(path), message)
        return Provenance(kind, sources.get(source, source))

    def attach(value: Any, path: KeyPath, around: Provenance | None) -> Any:
        if isinstance(value, dict):
            if "from" in value:
                around = provenance(value["from"], (*path, "from"))
            data = {k: attach(v, (*path, k), around) for k, v in value.items() if k != "from"}
            return _written_out(data) if path[:-1] == ("core", "operations") else data
        if value is None or path[-1] in _LABELS:
            return value
        if isinstance(value, list):
            known = provenance(value[1:], path)
            return _Sourced(value[0], known)
        return _Sourced(value, around or Provenance("assumed", f"set at {document.position(path)}"))

    if "provenance" in document.data:
        message = "Provenance is written beside each value, as [value, kind, source]."
        raise refusal("unknown-key", document.position(("provenance",)), message)
    own = {key: value for key, value in document.data.items() if key not in _NOT_VALUES}
    data: dict[str, Any] = attach(own, (), None)
    return data


def _written_out(operation: dict[str, Any]) -> dict[str, Any]:
    """An operation with its four forms named: each falls back on its group, then on the whole."""
    whole = {key: operation[key] for key in ("cost", "latency") if key in operation}
    groups = {g: operation[g] for g in ("scalar", "vector") if isinstance(operation.get(g), dict)}
    forms = {key: value for key, value in operation.items() if key not in whole | groups}
    for form in OperationCosts.model_fields:
        if isinstance(own := forms.get(form, {}), dict):
            forms[form] = whole | groups.get(form[:-2], {}) | own
    return forms


def detach_provenance(machine: dict[str, Any]) -> dict[str, Any]:
    """Plain values, with their provenance by dotted key under `provenance`."""
    found: dict[str, Provenance] = {}

    def detach(value: Any, path: tuple[str, ...]) -> Any:
        if isinstance(value, _Sourced):
            found[".".join(path)] = value.provenance
            return value.value
        if not isinstance(value, dict):
            return value
        if path == ("host",):
            host = detach_provenance(value)
            found.update((f"host.{key}", known) for key, known in host["provenance"].items())
            return host
        removable = path in (("caches",), ("memories",))
        return {k: detach(v, (*path, k)) for k, v in value.items() if not (removable and v is None)}

    data: dict[str, Any] = detach(machine, ())
    return data | {"provenance": found}


def machine_json_schema() -> dict[str, Any]:
    """A JSON Schema of machine files. No key is required, since any may be inherited."""
    parts = Machine.model_json_schema()["$defs"]
    del parts["Provenance"], parts["Machine"]["properties"]["provenance"]
    text, kind = {"type": "string"}, {"enum": list(PROVENANCE_KINDS)}
    parts["From"] = _list_of(kind, text)
    group = {"from": {"$ref": "#/$defs/From"}}
    for part in parts.values():
        part.pop("required", None)
        for key, field in part.get("properties", {}).items():
            if "propertyNames" in field:
                entry = field["additionalProperties"]
                entry = entry if key == "operations" else {"anyOf": [entry, {"type": "null"}]}
                names = dict.fromkeys(field.pop("propertyNames")["enum"], entry)
                field.update(properties=names | group, additionalProperties=False)
            elif "type" in field.get("anyOf", [field])[0] and key not in _LABELS:
                field.pop("default", None)
                part["properties"][key] = {"anyOf": [field, _list_of(field, kind, text)]}
        part.get("properties", {}).update(group)
    cost = {"$ref": "#/$defs/Cost"}
    parts["OperationCosts"]["properties"].update(
        parts["Cost"]["properties"], scalar=cost, vector=cost
    )
    machine = parts["Machine"]["properties"]
    machine.update(extends=text, sources={"type": "object", "additionalProperties": text})
    machine["host"]["anyOf"].append(text)
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "$ref": "#/$defs/Machine",
        "$defs": parts,
    }


def _list_of(*items: dict[str, Any]) -> dict[str, Any]:
    return {"type": "array", "prefixItems": list(items), "minItems": len(items), "items": False}
