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
from simphi.machine.schema import PROVENANCE_KINDS, OperationCosts, Provenance

LABELS = ("name", "description")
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
        if value is None or path[-1] in LABELS:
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
