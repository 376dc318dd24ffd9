"""The controls. Each shows one key of the scenario, and writes its changes into that text."""

from collections.abc import Iterable
from typing import Any

from nicegui import ui

from simphi.lab.jobs import ScenarioOutline
from simphi.lab.page.parts import box, refusals_told
from simphi.lab.state import Lab
from simphi.machine.loading import bundled_machines
from simphi.scenario.draft import DEFAULT_MACHINE
from simphi.scenario.settings import switch
from simphi.units import parse_number

_DEFAULT = "default"
_CHOICES = {
    "affinity": ("Affinity", ("compact", "scatter", "balanced")),
    "schedule": ("Schedule", ("static", "static,1", "dynamic", "dynamic,16", "guided")),
    "memory": ("Memory", ()),
    "simd": ("SIMD", ("auto", "off", "128", "256", "512")),
}
_CHUNKS = [2**k for k in range(9)]
_FIELD = "dense outlined options-dense stack-label"
_TYPING_PAUSE_MS = 400


class ControlPanel:
    """`refresh` makes them follow the text, and what they then report is no change."""

    def __init__(self, lab: Lab) -> None:
        self._lab, self._is_following = lab, False
        self._values: dict[str, str] = {}
        self._chunk_counts = _CHUNKS
        self._inputs: dict[str, ui.input] = {}
        with box("controls") as self._root:
            self._threads_label, self._threads = self._slider("Threads")
            self._threads.on_value_change(lambda x: self._set("threads", str(x.value)))
            self._selects = {"machine": self._select("machine", "Machine")}
            self._selects |= {key: self._select(key, name) for key, (name, _) in _CHOICES.items()}
            with box("offload") as self._offload:
                self._switch = ui.switch("Offload", on_change=self._switch_offload).props("dense")
                self._chunks_label, self._chunks = self._slider("Chunks")
                self._chunks.on_value_change(self._set_chunks)
                self._selects["offload.buffers"] = self._select("offload.buffers", "Buffers")
            with box("fields") as self._fields:
                self._input("compiler", "Compiler options").classes("compiler")
                self._inputs["compiler"].props["placeholder"] = "such as icc -O3 -qopenmp"
        self.refresh()

    def refresh(self) -> None:
        values = self._lab.project.values
        if ("inert" in self._root.props) != (values is None):
            self._root.props.set_bool("inert", values is None)
        self._values, self._is_following = self._values if values is None else values, True
        try:
            self._follow(self._lab.outline)
        finally:
            self._is_following = False

    def _follow(self, outline: ScenarioOutline | None) -> None:
        values = self._values
        machine = values.get("machine.extends") or values.get("machine") or DEFAULT_MACHINE
        self._offer("machine", bundled_machines(), machine)
        for key, (_, choices) in _CHOICES.items():
            own = outline.memories if key == "memory" and outline else choices
            self._offer(key, (_DEFAULT, *own), values.get(key, _DEFAULT))
        threads = _count(values.get("threads")) or (outline.threads if outline else 1)
        most = outline.cores * outline.threads_per_core if outline else 1
        _place(self._threads, 1, max(most, threads, 2), threads)
        self._threads.enabled = outline is not None
        self._threads_label.text = f"Threads: {threads}" if outline else "Threads"
        self._follow_offload(outline)
        self._follow_fields(outline.params if outline else {})

    def _follow_offload(self, outline: ScenarioOutline | None) -> None:
        values, chunks = self._values, _count(self._values.get("offload.chunks")) or 1
        project_has = self._lab.project.has_offload or any(x.startswith("offload.") for x in values)
        is_on = project_has and switch(values.get("offload")) is not False
        self._offload.visible = is_on or bool(outline and outline.can_offload)
        self._switch.value = self._chunks.enabled = self._selects["offload.buffers"].enabled = is_on
        if chunks not in self._chunk_counts:
            self._chunk_counts = sorted([*_CHUNKS, chunks])
        _place(self._chunks, 0, len(self._chunk_counts) - 1, self._chunk_counts.index(chunks))
        self._chunks_label.text = f"Chunks: {chunks}"
        self._offer("offload.buffers", "1234", values.get("offload.buffers", "1"))

    def _follow_fields(self, defaults: dict[str, str]) -> None:
        """An empty field leaves its param at the default, which it shows faintly."""
        keys = [
            *(f"params.{x}" for x in defaults),
            *(x for x in self._values if x.startswith("params.")),
        ]
        for key in self._inputs.keys() - {"compiler", *keys}:
            self._inputs.pop(key).delete()
        for key in keys:
            name = key.removeprefix("params.")
            if key not in self._inputs:
                with self._fields:
                    self._input(key, name)
            if self._inputs[key].props.get("placeholder") != defaults.get(name, ""):
                self._inputs[key].props["placeholder"] = defaults.get(name, "")
        for key, field in self._inputs.items():
            if field.value.strip() != self._values.get(key, ""):
                field.value = self._values.get(key, "")

    def _slider(self, name: str) -> tuple[ui.label, ui.slider]:
        with box("slider"):
            label, slider = ui.label(name), ui.slider(min=0, max=1, value=0).props("dense")
        slider.props["aria-label"] = name
        return label, slider

    def _select(self, key: str, name: str) -> ui.select:
        return ui.select([], label=name, on_change=lambda x: self._set(key, x.value)).props(_FIELD)

    def _input(self, key: str, name: str) -> ui.input:
        field = ui.input(name, on_change=lambda x: self._set(key, x.value.strip() or None))
        self._inputs[key] = field.props(f"{_FIELD} debounce={_TYPING_PAUSE_MS} spellcheck=false")
        return field

    def _offer(self, key: str, choices: Iterable[str], value: str) -> None:
        """The text may have a value that is none of the usual ones."""
        select, options = self._selects[key], list(dict.fromkeys([*choices, value]))
        if (select.options, select.value) != (options, value):
            select.set_options(options, value=value)

    def _switch_offload(self, change: Any) -> None:
        self._set("offload", "true" if change.value else None)

    def _set_chunks(self, change: Any) -> None:
        self._set("offload.chunks", str(self._chunk_counts[change.value]))

    def _set(self, key: str, value: str | None) -> None:
        if self._is_following:
            return
        if key == "machine" and "machine.extends" in self._values:
            key = "machine.extends"
        with refusals_told():
            self._lab.set(key, None if key in _CHOICES and value == _DEFAULT else value)
        self._lab.notify()  # a control whose change was refused goes back


def _count(spelling: str | None) -> int | None:
    number = parse_number(spelling or "")
    return number if isinstance(number, int) and number > 0 else None


def _place(slider: ui.slider, least: int, most: int, value: int) -> None:
    if (slider.props["min"], slider.props["max"]) != (least, most):
        slider.props.update(min=least, max=most)
    slider.value = value
