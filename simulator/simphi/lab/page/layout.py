"""One window on the lab: the bar at its top, and the editor, controls and results below."""

from contextlib import suppress

from nicegui import ui
from nicegui.events import GenericEventArguments

from simphi.lab.opening import examples
from simphi.lab.page.controls import ControlPanel
from simphi.lab.page.editor import Editor
from simphi.lab.page.keeping import Keeping
from simphi.lab.page.parts import box, button, icon_button, refusals_told, tell, view
from simphi.lab.page.results import Results
from simphi.lab.state import Lab
from simphi.lab.views.answer import is_stale, state_of
from simphi.lab.views.changes import offer
from simphi.lab.views.rendering import render

_STATES = {
    "running": "Running\N{HORIZONTAL ELLIPSIS}",
    "checking": "Checking the values\N{HORIZONTAL ELLIPSIS}",
    "refused": "Did not run",
    "ready": "Up to date",
}
_SHORTCUTS = """<script>
addEventListener("keydown", event => {
    if ((event.ctrlKey || event.metaKey) && ["s", "Enter"].includes(event.key)) {
        event.preventDefault();
        event.stopPropagation();
        emitEvent("shortcut", event.key);
    }
}, true);
</script>"""


class LabPage:
    """It follows the lab for as long as its browser is there."""

    def __init__(self, lab: Lab) -> None:
        self._lab, self._client = lab, ui.context.client
        self._dark, self._is_dark = ui.dark_mode(lab.is_dark), bool(lab.is_dark)
        self._keeping = Keeping(lab)
        with ui.dialog() as self._picker, ui.card().classes("dialog wide"):
            self._examples = view(self._clicked)
        self._make_top()
        self._main = box("work")
        self._make_main()
        self.refresh(details=True)
        ui.add_head_html(_SHORTCUTS)
        ui.on("shortcut", self._shortcut)
        lab.listeners.append(self.refresh)
        self._client.on_connect(self._follow_system)
        self._client.on_delete(lambda: lab.listeners.remove(self.refresh))

    def _make_top(self) -> None:
        lab = self._lab
        with ui.element("header").classes("top"):
            ui.label("simphi lab").classes("title")
            button("Examples", self._pick, "apps")
            self._name = ui.label().classes("faint name")
            ui.space()
            self._status = ui.label().props("id=status role=status")
            self._stop = button("Stop", lab.runner.stop, "stop")
            self._again = button("Run again", lambda: lab.run(), "replay")
            self._undo = icon_button("Undo", lab.undo, "undo")
            self._redo = icon_button("Redo", lab.redo, "redo")
            self._pin = button("Pin", self._switch_pin, "push_pin")
            self._pin.props["title"] = "Keep this run, and see what a change does"
            button("Save", self._keeping.save, "save").props["title"] = "Ctrl-S"
            button("Export", self._keeping.export, "ios_share")
            icon_button("Light or dark", self._switch_dark, "contrast")

    def _make_main(self) -> None:
        self._project = self._lab.project
        with self._main.clear():
            with box("half"):
                with box("card source"):
                    self._editor = Editor(self._lab)
                with box("card"):
                    self._controls = ControlPanel(self._lab)
            with box("half results"):
                self._results = Results(self._lab, self._clicked)
        self._editor.set_dark(self._is_dark)

    def refresh(self, details: bool) -> None:
        lab = self._lab
        with self._client:
            if lab.project is not self._project:
                self._make_main()
            if details:
                self._refresh_top()
                for part in (self._editor, self._controls, self._results):
                    part.refresh()
            self._results.refresh_answer()
            self._editor.refresh_texts()
            fading = " stale" * is_stale(lab.runner) + " running" * (not lab.runner.current)
            self._main.classes(replace=f"work{fading}")

    def _refresh_top(self) -> None:
        lab, project, state = self._lab, self._lab.project, state_of(self._lab.runner)
        swept = " and ".join(key for key in project.settings if key != "sweep")
        self._name.text = project.name + f", at the first {swept} of its sweep" * bool(swept)
        self._status.text = _STATES[state]
        self._stop.visible = state in ("running", "checking")
        self._again.visible = not self._stop.visible
        self._pin.text = "Unpin" if lab.pinned else "Pin"
        self._pin.enabled = bool(lab.pinned or lab.runner.timed)
        for own, changes in ((self._undo, project.done), (self._redo, project.undone)):
            own.enabled = bool(changes)
            title = own.props["aria-label"] + (f" {changes[-1].label}" if changes else "")
            if own.props["title"] != title:
                own.props["title"] = title

    def _clicked(self, data: dict[str, str]) -> None:
        with self._client, refusals_told():
            match data.get("action"):
                case "open":
                    self._picker.close()
                    self._lab.open(data["name"])
                case "threads":
                    self._lab.set("threads", data["threads"])
                case "apply":
                    self._apply(int(data["run"]), int(data["index"]))
                case _:
                    self._editor.go_to(data["file"], int(data["line"]))

    def _apply(self, run_id: int, index: int) -> None:
        run = self._lab.runner.current
        advice = run.surveyed("advice") if run and id(run) == run_id else None
        if run and advice and offer(run, index, found := advice.recommendations[index]).can_apply:
            self._lab.apply(found)
            tell("Applied. Undo, in the bar above, takes it back.")
        else:
            tell("That advice was for an older text.", is_bad=True)

    def _pick(self) -> None:
        groups = examples()
        bundled = {name for own in groups.values() for name in own}
        opened = {
            name: f"Edited: {', '.join(own.edited)}" if own.edited else str(own.folder)
            for name, own in self._lab.projects.items()
            if own.edited or name not in bundled
        }
        self._examples.content = render("examples", groups={"Your work": opened, **groups})
        self._picker.open()

    def _switch_pin(self) -> None:
        self._lab.pin(None if self._lab.pinned else self._lab.runner.timed)

    def _shortcut(self, event: GenericEventArguments) -> None:
        if event.args == "s":
            self._keeping.save()
        else:
            self._lab.run()

    async def _follow_system(self) -> None:
        if self._lab.is_dark is None:
            asked = "matchMedia('(prefers-color-scheme: dark)').matches"
            with suppress(TimeoutError):  # the window was closed
                self._set_dark(await ui.run_javascript(asked, timeout=60))

    def _switch_dark(self) -> None:
        self._lab.is_dark = not self._is_dark
        self._set_dark(self._lab.is_dark)

    def _set_dark(self, is_dark: bool) -> None:
        self._dark.value = self._is_dark = is_dark
        self._editor.set_dark(is_dark)
